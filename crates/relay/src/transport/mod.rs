//! The three ways in which datagrams travel: QUIC, WebTransport and WebSocket.

mod lazy_acks;
mod quic;
mod rate;
pub(crate) mod tuning;
mod websocket;
mod webtransport;

use std::time::Instant;

use bytes::Bytes;
pub(crate) use quic::Quic;
pub(crate) use rate::RateLimit;
use tickloom_io::udp::Sender;
pub(crate) use websocket::WebSocket;

use crate::mail::Notice;

/// One client's connection, of any kind.
#[expect(clippy::large_enum_variant, reason = "nearly every connection is the large one")]
pub(crate) enum Transport {
    Quic(Quic),
    WebSocket(Box<WebSocket>),
}

/// How a transport stands after it has sent what it could.
pub(crate) enum Status {
    /// It next needs attention at this time, if nothing happens before.
    Open(Option<Instant>),
    /// It carries nothing more, but is still saying goodbye.
    Closing(Option<Instant>),
    Gone,
}

impl Transport {
    /// The next datagram that has arrived.
    pub(crate) fn receive(&mut self, now: Instant) -> Option<Bytes> {
        match self {
            Self::Quic(quic) => quic.receive(now),
            Self::WebSocket(socket) => socket.receive(now),
        }
    }

    /// Queues a datagram. A full queue loses one, as a network would.
    pub(crate) fn send(&mut self, datagram: Bytes) {
        match self {
            Self::Quic(quic) => quic.send(datagram),
            Self::WebSocket(socket) => socket.send(datagram),
        }
    }

    /// Closes the connection, after the next flush has sent what is queued.
    pub(crate) fn close(&mut self) {
        match self {
            Self::Quic(quic) => quic.close(),
            Self::WebSocket(socket) => socket.close(),
        }
    }

    pub(crate) fn flush(
        &mut self,
        now: Instant,
        sender: &mut Sender,
        notices: &mut Vec<Notice>,
    ) -> Status {
        match self {
            Self::Quic(quic) => quic.flush(now, sender, notices),
            Self::WebSocket(socket) => socket.flush(now),
        }
    }
}

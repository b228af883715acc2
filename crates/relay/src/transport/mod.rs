//! The three ways in which datagrams travel: QUIC, WebTransport and WebSocket.

mod endpoint;
mod quic;
mod tuning;
mod websocket;
mod webtransport;

use std::time::Duration;

use bytes::Bytes;
pub(crate) use endpoint::{Decline, Endpoints, Inbound};
use mio::Registry;
pub(crate) use quic::Quic;
use tickloom_io::udp::Sender;
pub(crate) use websocket::WebSocket;

use crate::clock::Now;

/// One client's connection, of any kind.
#[expect(clippy::large_enum_variant, reason = "nearly every connection is the large one")]
pub(crate) enum Transport {
    Quic(Quic),
    WebSocket(Box<WebSocket>),
}

/// How a transport stands after it has sent what it could.
pub(crate) enum Status {
    /// It next needs attention at this time, if nothing happens before.
    Open(Option<Duration>),
    /// It carries nothing more, but is still saying goodbye.
    Closing(Option<Duration>),
    Gone,
}

impl Transport {
    /// The next datagram that has arrived.
    pub(crate) fn receive(&mut self, now: Now) -> Option<Bytes> {
        match self {
            Self::Quic(quic) => quic.receive(now.instant),
            Self::WebSocket(socket) => socket.receive(now.time),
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

    pub(crate) fn flush(&mut self, now: Now, sender: &mut Sender, registry: &Registry) -> Status {
        match self {
            Self::Quic(quic) => quic.flush(now, sender),
            Self::WebSocket(socket) => socket.flush(now.time, registry),
        }
    }
}

//! One race between QUIC and a WebSocket, which ends when one is known to reach the relay.
//!
//! A WebSocket has shown that by opening. A QUIC handshake shows too little, since some firewalls
//! let it pass and drop what follows. So the client greets the relay over QUIC while the race goes
//! on, and QUIC wins with the relay's first datagram, which is only ever sent in answer to one.

use std::time::Duration;

use crate::transport::{Event, Failure, Transport};
use crate::{RelayUrl, TransportKind};

/// The least time between two connections, so that a relay that hangs up at once is not hammered.
pub(super) const RECONNECT_GAP: Duration = Duration::from_millis(250);
/// How long QUIC is tried alone, for its handshake and again for its first answer. Most networks
/// that block UDP do so in silence.
pub(super) const HEAD_START: Duration = Duration::from_millis(1_500);
/// The head start over a simulated link, which slows QUIC's handshake and not the WebSocket's.
pub(super) const SHAPED_HEAD_START: Duration = Duration::from_secs(5);
/// How long an open WebSocket waits for QUIC, if that carried the last connection. Either may be
/// first to notice the end of an outage, and the winner is kept.
pub(super) const SECOND_CHANCE: Duration = Duration::from_secs(2);

pub(super) struct Race {
    url: RelayUrl,
    quic: Quic,
    socket: Socket,
    /// Until then the WebSocket neither starts nor wins. It is `None` while an open QUIC connection
    /// has sent nothing, and so is owed no answer.
    quic_alone_until: Option<Duration>,
    head_start: Duration,
    second_chance: Duration,
    quic_failure: Option<String>,
    socket_failure: Option<String>,
    winner: Option<TransportKind>,
}

#[derive(Clone, Copy, PartialEq)]
enum Quic {
    Waiting { until: Duration },
    Trying,
    Open,
}

#[derive(Clone, Copy, PartialEq)]
enum Socket {
    Waiting,
    Trying,
    Open { wins_at: Duration },
}

impl Race {
    /// QUIC has just been told to connect.
    pub(super) fn new(
        now: Duration,
        url: RelayUrl,
        head_start: Duration,
        last_winner: Option<TransportKind>,
    ) -> Self {
        let (alone_for, second_chance) = match last_winner {
            None => (head_start, Duration::ZERO),
            Some(TransportKind::Quic) => (head_start, SECOND_CHANCE),
            Some(TransportKind::WebSocket) => (Duration::ZERO, Duration::ZERO),
        };
        Self {
            url,
            quic: Quic::Trying,
            socket: Socket::Waiting,
            quic_alone_until: Some(now + alone_for),
            head_start,
            second_chance,
            quic_failure: None,
            socket_failure: None,
            winner: None,
        }
    }

    pub(super) fn url(&self) -> &RelayUrl {
        &self.url
    }

    pub(super) fn winner(&self) -> Option<TransportKind> {
        self.winner
    }

    /// Whether the client has a QUIC connection, on which it has yet to hear anything.
    pub(super) fn is_quic_open(&self) -> bool {
        self.quic == Quic::Open
    }

    /// The client has sent a datagram over QUIC.
    pub(super) fn note_sent(&mut self, now: Duration) {
        self.quic_alone_until.get_or_insert(now + self.head_start);
    }

    /// Replaces an open QUIC connection. The WebSocket keeps its progress, or a slow one would
    /// never get through beside QUIC connections that open at once and carry nothing.
    pub(super) fn retry_quic(&mut self, now: Duration, quic: &mut dyn Transport) {
        if self.is_quic_open() {
            quic.disconnect();
            self.quic = Quic::Waiting { until: now + RECONNECT_GAP };
            self.quic_alone_until.get_or_insert(now + self.head_start);
        }
    }

    pub(super) fn poll(
        &mut self,
        now: Duration,
        quic: &mut dyn Transport,
        socket: &mut dyn Transport,
    ) -> Option<Event> {
        self.poll_quic(now, quic).or_else(|| self.poll_socket(now, socket))
    }

    fn poll_quic(&mut self, now: Duration, quic: &mut dyn Transport) -> Option<Event> {
        if matches!(self.quic, Quic::Waiting { until } if until <= now) {
            quic.connect(&self.url);
            self.quic = Quic::Trying;
        }
        let event = quic.poll()?;
        match &event {
            Event::Connected => (self.quic, self.quic_alone_until) = (Quic::Open, None),
            Event::Datagram { .. } => self.winner = Some(TransportKind::Quic),
            Event::Disconnected => {
                self.quic = Quic::Waiting { until: now + RECONNECT_GAP };
                self.quic_alone_until = Some(now);
            }
            Event::AttemptFailed(failure) if failure.is_mismatch => {}
            Event::AttemptFailed(failure) => {
                self.quic_failure = Some(failure.cause.clone());
                self.quic_alone_until = Some(now);
                return Some(self.failure());
            }
        }
        Some(event)
    }

    fn poll_socket(&mut self, now: Duration, socket: &mut dyn Transport) -> Option<Event> {
        self.quic_alone_until.filter(|&until| until <= now)?;
        if self.socket == Socket::Waiting {
            socket.connect(&self.url);
            self.socket = Socket::Trying;
        }
        if self.socket == Socket::Trying {
            match socket.poll()? {
                Event::Connected => {
                    self.socket = Socket::Open { wins_at: now + self.second_chance };
                }
                // A proxy may stand in for the relay on TCP, so a mismatch there rules nothing out.
                Event::AttemptFailed(failure) => {
                    self.socket_failure = Some(failure.cause);
                    return Some(self.failure());
                }
                Event::Datagram { .. } | Event::Disconnected => self.socket = Socket::Waiting,
            }
        }
        matches!(self.socket, Socket::Open { wins_at } if wins_at <= now).then(|| {
            self.winner = Some(TransportKind::WebSocket);
            Event::Connected
        })
    }

    fn failure(&self) -> Event {
        let [quic, socket] = [&self.quic_failure, &self.socket_failure]
            .map(|cause| cause.as_deref().unwrap_or(Failure::SILENCE));
        let cause =
            format!("{} failed ({quic}), and so did WebSocket ({socket})", TransportKind::Quic);
        Event::AttemptFailed(Failure::passing(cause))
    }
}

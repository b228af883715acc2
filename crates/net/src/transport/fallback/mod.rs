//! Prefers QUIC, and falls back to WebSocket where that does not get through.

mod race;
#[cfg(test)]
mod tests;

use std::io;
use std::time::Duration;

use tickloom::check::LinkProfile;

use self::race::{HEAD_START, RECONNECT_GAP, Race, SHAPED_HEAD_START};
use super::{Event, Transport, TransportKind};
use crate::RelayUrl;

/// Races two transports for each connection. Only one carries datagrams at a time, so the relay
/// never has two greetings to choose between.
pub(crate) struct Fallback {
    quic: Box<dyn Transport>,
    socket: Box<dyn Transport>,
    forced: Option<TransportKind>,
    last_winner: Option<TransportKind>,
    is_quic_shaped: bool,
    stage: Stage,
    now: Duration,
    next_start_at: Duration,
}

enum Stage {
    Idle,
    /// The next connection is not due yet.
    Resting(RelayUrl),
    /// The only transport that is allowed is connecting.
    Dialing(TransportKind),
    Racing(Box<Race>),
    Carrying(TransportKind),
}

impl Fallback {
    pub(crate) fn new([quic, socket]: [Box<dyn Transport>; 2]) -> Self {
        Self {
            quic,
            socket,
            forced: None,
            last_winner: None,
            is_quic_shaped: false,
            stage: Stage::Idle,
            now: Duration::ZERO,
            next_start_at: Duration::ZERO,
        }
    }

    pub(crate) fn set_time(&mut self, now: Duration) {
        self.now = now;
    }

    /// What carries the present connection.
    pub(crate) fn kind(&self) -> Option<TransportKind> {
        match &self.stage {
            Stage::Racing(race) if race.is_quic_open() => Some(TransportKind::Quic),
            Stage::Carrying(kind) => Some(*kind),
            _ => None,
        }
    }

    /// Whether there is a simulated link under QUIC.
    pub(crate) fn is_quic_shaped(&self) -> bool {
        self.is_quic_shaped
    }

    /// Whether that link is under the present connection, or else under the last.
    pub(crate) fn is_shaped(&self) -> bool {
        self.is_quic_shaped && self.kind().or(self.last_winner) == Some(TransportKind::Quic)
    }

    /// Allows only `kind`, or both. Returns whether that has ended a connection or an attempt.
    pub(crate) fn force(&mut self, kind: Option<TransportKind>) -> bool {
        let must_end = match self.stage {
            Stage::Idle | Stage::Resting(_) => false,
            Stage::Dialing(_) | Stage::Racing(_) => kind != self.forced,
            Stage::Carrying(present) => kind.is_some_and(|kind| kind != present),
        };
        self.forced = kind;
        if must_end {
            self.disconnect();
        }
        must_end
    }

    fn transport(&mut self, kind: TransportKind) -> &mut dyn Transport {
        match kind {
            TransportKind::Quic => &mut *self.quic,
            TransportKind::WebSocket => &mut *self.socket,
        }
    }

    fn start_if_due(&mut self) {
        let Stage::Resting(url) = &self.stage else { return };
        if self.now < self.next_start_at {
            return;
        }
        let url = url.clone();
        self.next_start_at = self.now + RECONNECT_GAP;
        // A simulated outage stops only UDP, and a WebSocket must not go around it.
        let only = self.forced.or(self.is_shaped().then_some(TransportKind::Quic));
        self.stage = match only {
            Some(kind) => {
                self.transport(kind).connect(&url);
                Stage::Dialing(kind)
            }
            None => {
                self.quic.connect(&url);
                let head_start = if self.is_quic_shaped { SHAPED_HEAD_START } else { HEAD_START };
                Stage::Racing(Box::new(Race::new(self.now, url, head_start, self.last_winner)))
            }
        };
    }

    fn declare(&mut self, winner: TransportKind) {
        match winner {
            TransportKind::Quic => self.socket.disconnect(),
            TransportKind::WebSocket => self.quic.disconnect(),
        }
        (self.stage, self.last_winner) = (Stage::Carrying(winner), Some(winner));
    }
}

impl Transport for Fallback {
    fn connect(&mut self, url: &RelayUrl) {
        match &mut self.stage {
            Stage::Racing(race) if race.url() == url => race.retry_quic(self.now, &mut *self.quic),
            _ => {
                self.disconnect();
                self.stage = Stage::Resting(url.clone());
                self.start_if_due();
            }
        }
    }

    fn send(&mut self, datagram: &[u8]) {
        let Some(kind) = self.kind() else { return };
        self.transport(kind).send(datagram);
        if let Stage::Racing(race) = &mut self.stage {
            race.note_sent(self.now);
        }
    }

    fn disconnect(&mut self) {
        self.quic.disconnect();
        self.socket.disconnect();
        self.stage = Stage::Idle;
    }

    fn poll(&mut self) -> Option<Event> {
        self.start_if_due();
        match self.stage {
            Stage::Idle | Stage::Resting(_) => None,
            Stage::Racing(ref mut race) => {
                let event = race.poll(self.now, &mut *self.quic, &mut *self.socket);
                if let Some(winner) = race.winner() {
                    self.declare(winner);
                }
                event
            }
            Stage::Dialing(kind) | Stage::Carrying(kind) => {
                let event = self.transport(kind).poll()?;
                match event {
                    Event::Connected => self.declare(kind),
                    Event::Disconnected => self.stage = Stage::Idle,
                    Event::Datagram { .. } | Event::AttemptFailed(_) => {}
                }
                Some(event)
            }
        }
    }

    fn rebind(&mut self) -> io::Result<()> {
        self.kind().map_or(Ok(()), |kind| self.transport(kind).rebind())
    }

    fn shape_packets(&mut self, profile: &LinkProfile, seed: u64) -> bool {
        self.is_quic_shaped = self.quic.shape_packets(profile, seed);
        self.is_quic_shaped
    }

    fn shut_down(self: Box<Self>) {
        self.quic.shut_down();
        self.socket.shut_down();
    }
}

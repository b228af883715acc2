//! Prefers QUIC, and falls back to WebSocket where that does not get through.

#[cfg(test)]
mod tests;

use std::io;
use std::time::Duration;

use super::{Event, Failure, Transport, TransportKind};
use crate::RelayUrl;

/// The least time between two connections, so that a relay that hangs up at once is not hammered.
const RECONNECT_GAP: Duration = Duration::from_millis(250);
/// How long QUIC is tried alone. Most networks that block UDP do so in silence.
const HEAD_START: Duration = Duration::from_millis(1_500);
/// How long an open WebSocket waits for QUIC, if that carried the last connection. Either may be
/// first to notice the end of an outage, and the winner is kept.
const SECOND_CHANCE: Duration = Duration::from_secs(2);

/// Races two transports for each connection. The loser never carries a byte, so the relay sees one
/// greeting.
pub(crate) struct Fallback {
    quic: Box<dyn Transport>,
    socket: Box<dyn Transport>,
    forced: Option<TransportKind>,
    last_winner: Option<TransportKind>,
    stage: Stage,
    now: Duration,
    next_race_at: Duration,
}

enum Stage {
    Idle,
    /// The next race is not due yet.
    Resting(RelayUrl),
    Racing(Box<Race>),
    Carrying(TransportKind),
}

struct Race {
    url: RelayUrl,
    socket: Socket,
    quic_failure: Option<String>,
    socket_failure: Option<String>,
}

/// The WebSocket's part in a race.
#[derive(Clone, Copy)]
enum Socket {
    Barred,
    Waiting { until: Duration },
    Trying,
    Open { wins_at: Duration },
}

impl Fallback {
    pub(crate) fn new([quic, socket]: [Box<dyn Transport>; 2]) -> Self {
        Self {
            quic,
            socket,
            forced: None,
            last_winner: None,
            stage: Stage::Idle,
            now: Duration::ZERO,
            next_race_at: Duration::ZERO,
        }
    }

    pub(crate) fn set_time(&mut self, now: Duration) {
        self.now = now;
    }

    /// What carries the present connection.
    pub(crate) fn kind(&self) -> Option<TransportKind> {
        if let Stage::Carrying(kind) = self.stage { Some(kind) } else { None }
    }

    /// Allows only `kind`, or both. Returns whether that has ended a connection or an attempt.
    pub(crate) fn force(&mut self, kind: Option<TransportKind>) -> bool {
        let must_end = match self.stage {
            Stage::Idle | Stage::Resting(_) => false,
            Stage::Racing(_) => kind != self.forced,
            Stage::Carrying(present) => kind.is_some_and(|kind| kind != present),
        };
        self.forced = kind;
        if must_end {
            self.disconnect();
        }
        must_end
    }

    fn carrier(&mut self) -> Option<&mut dyn Transport> {
        Some(match self.kind()? {
            TransportKind::Quic => &mut *self.quic,
            TransportKind::WebSocket => &mut *self.socket,
        })
    }

    fn start_race(&mut self, url: RelayUrl) {
        self.next_race_at = self.now + RECONNECT_GAP;
        if self.forced != Some(TransportKind::WebSocket) {
            self.quic.connect(&url);
        }
        let socket = match (self.forced, self.forced.or(self.last_winner)) {
            (Some(TransportKind::Quic), _) => Socket::Barred,
            (_, Some(TransportKind::WebSocket)) => Socket::Waiting { until: self.now },
            _ => Socket::Waiting { until: self.now + HEAD_START },
        };
        let race = Race { url, socket, quic_failure: None, socket_failure: None };
        self.stage = Stage::Racing(Box::new(race));
    }

    fn run_race(&mut self) -> Option<Event> {
        if let Stage::Resting(url) = &self.stage
            && self.now >= self.next_race_at
        {
            self.start_race(url.clone());
        }
        let Stage::Racing(race) = &mut self.stage else { return None };
        match self.quic.poll() {
            Some(Event::Connected) => return Some(self.declare(TransportKind::Quic)),
            Some(Event::AttemptFailed(failure)) if self.forced.is_some() || failure.is_mismatch => {
                return Some(Event::AttemptFailed(failure));
            }
            Some(Event::AttemptFailed(failure)) => {
                race.quic_failure = Some(failure.cause);
                if let Socket::Waiting { until } = &mut race.socket {
                    *until = self.now;
                }
                return Some(race.failure());
            }
            _ => {}
        }

        if matches!(race.socket, Socket::Waiting { until } if until <= self.now) {
            self.socket.connect(&race.url);
            race.socket = Socket::Trying;
        }
        if matches!(race.socket, Socket::Trying) {
            match self.socket.poll()? {
                Event::Connected => {
                    let waits =
                        self.forced.is_none() && self.last_winner == Some(TransportKind::Quic);
                    let wait = if waits { SECOND_CHANCE } else { Duration::ZERO };
                    race.socket = Socket::Open { wins_at: self.now + wait };
                }
                // A proxy may stand in for the relay on TCP, so a mismatch there rules nothing out.
                Event::AttemptFailed(failure) if self.forced.is_none() => {
                    race.socket_failure = Some(failure.cause);
                    return Some(race.failure());
                }
                event => return Some(event),
            }
        }
        matches!(race.socket, Socket::Open { wins_at } if wins_at <= self.now)
            .then(|| self.declare(TransportKind::WebSocket))
    }

    fn declare(&mut self, winner: TransportKind) -> Event {
        match winner {
            TransportKind::Quic => self.socket.disconnect(),
            TransportKind::WebSocket => self.quic.disconnect(),
        }
        (self.stage, self.last_winner) = (Stage::Carrying(winner), Some(winner));
        Event::Connected
    }
}

impl Race {
    fn failure(&self) -> Event {
        let [quic, socket] = [&self.quic_failure, &self.socket_failure]
            .map(|cause| cause.as_deref().unwrap_or(Failure::SILENCE));
        let cause = format!("{quic} over {}, and {socket} over WebSocket", TransportKind::Quic);
        Event::AttemptFailed(Failure::passing(cause))
    }
}

impl Transport for Fallback {
    fn connect(&mut self, url: &RelayUrl) {
        self.disconnect();
        if self.now >= self.next_race_at {
            self.start_race(url.clone());
        } else {
            self.stage = Stage::Resting(url.clone());
        }
    }

    fn send(&mut self, datagram: &[u8]) {
        if let Some(carrier) = self.carrier() {
            carrier.send(datagram);
        }
    }

    fn disconnect(&mut self) {
        self.quic.disconnect();
        self.socket.disconnect();
        self.stage = Stage::Idle;
    }

    fn poll(&mut self) -> Option<Event> {
        let Some(carrier) = self.carrier() else { return self.run_race() };
        let event = carrier.poll()?;
        if matches!(event, Event::Disconnected) {
            self.stage = Stage::Idle;
        }
        Some(event)
    }

    fn rebind(&mut self) -> io::Result<()> {
        self.carrier().map_or(Ok(()), Transport::rebind)
    }

    fn shut_down(self: Box<Self>) {
        self.quic.shut_down();
        self.socket.shut_down();
    }
}

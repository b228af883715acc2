//! The match's clock.

use std::time::Duration;

use crate::wire::{ClockReading, Phase};
use crate::{PlayerId, PlayerSet, Speed};

/// Who has stopped the clock, and since when.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pause {
    /// Nobody, if the relay was restarted.
    pub(super) by: Option<PlayerId>,
    pub(super) since: Duration,
}

/// The time since tick 0. It stops for pauses, and when the match waits for a promise.
#[derive(Debug, Default)]
pub(super) struct Clock {
    time: Duration,
    speed: Speed,
    running_time: Duration,
    stops: u32,
    pause: Option<Pause>,
    waiting_for: PlayerSet,
}

impl Clock {
    pub(super) fn new(time: Duration, speed: Speed) -> Self {
        Self { time, speed, ..Self::default() }
    }

    pub(super) fn time(&self) -> Duration {
        self.time
    }

    pub(super) fn speed(&self) -> Speed {
        self.speed
    }

    /// The real time for which it has run. Players' timeouts go by this, so that no speed shortens them.
    pub(super) fn running_time(&self) -> Duration {
        self.running_time
    }

    pub(super) fn pause(&self) -> Option<Pause> {
        self.pause
    }

    pub(super) fn phase(&self) -> Phase {
        match self.pause {
            Some(Pause { by, .. }) => Phase::Paused { by },
            None if self.waiting_for.is_empty() => Phase::Running,
            None => Phase::Waiting { players: self.waiting_for },
        }
    }

    pub(super) fn reading(&self) -> ClockReading {
        ClockReading { time: self.time, stops: self.stops, phase: self.phase(), speed: self.speed }
    }

    /// Runs for `elapsed` of real time, but not past `limit`. Returns how long the limit held it up.
    pub(super) fn run(&mut self, elapsed: Duration, limit: Option<Duration>) -> Duration {
        let unhindered = self.time + self.speed.match_time(elapsed);
        self.time = limit.map_or(unhindered, |limit| unhindered.min(limit.max(self.time)));
        let waited = self.speed.real_time(unhindered - self.time);
        self.running_time += elapsed.saturating_sub(waited);
        waited
    }

    pub(super) fn set_speed(&mut self, speed: Speed) {
        if std::mem::replace(&mut self.speed, speed) != speed {
            self.stops = self.stops.saturating_add(1);
        }
    }

    pub(super) fn set_pause(&mut self, pause: Option<Pause>) {
        self.stops = self.stops.saturating_add(1);
        self.pause = pause;
    }

    pub(super) fn set_waiting_for(&mut self, players: PlayerSet) {
        if self.waiting_for.is_empty() != players.is_empty() {
            self.stops = self.stops.saturating_add(1);
        }
        self.waiting_for = players;
    }
}

//! Tells a player who withholds its votes from one who is slow, loading or running the log again.
//!
//! A clock runs against a player while its next ballot is overdue. Only a ballot in a vote that it
//! has never voted in sets that clock back to zero, so no way of reconnecting does. A slow machine
//! casts such ballots, however far behind it is. A client that loads a state or runs old ticks again
//! cannot, so it is excused for that work, a bounded number of times.

use std::time::Duration;

use super::schedule::Schedule;
use crate::codec::wire_struct;
use crate::{Tick, limits};

/// A machine may take this many times a span's length to run it, and not seem to stand still.
const SLOWEST: u32 = 10;
/// How many loads of a state are excused between two new ballots.
const MAX_LOADS: u8 = 16;
/// How often going back to an older state is excused between two new ballots.
const MAX_REWINDS: u8 = 3;

/// What a player is doing, as far as the room can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::room) enum Activity {
    Present,
    /// A state is being fetched for it, or is moving toward it.
    Loading,
    /// It cannot vote, since it is not there, or must heal and has nothing to heal from.
    Away,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    /// The latest vote that it has ever cast a ballot in.
    voted: Tick,
    /// How far its simulation is. It is behind `voted` while the client runs old ticks again.
    reached: Tick,
    loads: u8,
    rewinds: u8,
    /// For how long a ballot has been overdue while the player was there, and while it was away.
    present_for: Duration,
    away_for: Duration,
}

wire_struct!(Progress { voted, reached, loads, rewinds, present_for, away_for });

impl Progress {
    /// For a player whose first ballot is due in the vote after `tick`.
    pub(super) fn new(tick: Tick) -> Self {
        Self { voted: tick, reached: tick, ..Self::default() }
    }

    pub(super) fn voted(&self) -> Tick {
        self.voted
    }

    pub(super) fn note_ballot(&mut self, vote: Tick, schedule: &Schedule) {
        if vote > self.voted {
            *self = Self::new(vote);
        } else if vote > self.reached {
            let earned = SLOWEST * schedule.span(self.reached, vote);
            (self.reached, self.present_for) = (vote, self.present_for.saturating_sub(earned));
        }
    }

    pub(super) fn note_load(&mut self) {
        self.loads = self.loads.saturating_add(1);
    }

    /// Notes that the client goes on from the state at `tick`.
    pub(super) fn note_rewind(&mut self, tick: Tick) {
        if tick < self.reached && self.rewinds < MAX_REWINDS {
            (self.reached, self.rewinds) = (tick, self.rewinds + 1);
        }
    }

    /// Lets time pass in which a ballot is overdue.
    pub(super) fn wait(&mut self, elapsed: Duration, activity: Activity) {
        let clock = match activity {
            Activity::Loading if self.loads <= MAX_LOADS => return,
            Activity::Loading | Activity::Present => &mut self.present_for,
            Activity::Away => &mut self.away_for,
        };
        *clock = clock.saturating_add(elapsed);
    }

    /// Whether a ballot has been overdue for any time at all.
    pub(super) fn is_behind(&self) -> bool {
        !self.present_for.is_zero() || !self.away_for.is_zero() || self.reached < self.voted
    }

    /// Whether it has been there without voting for too long, with `extra` time allowed.
    pub(super) fn withholds(&self, schedule: &Schedule, extra: Duration) -> bool {
        let patience = (limits::WITHHOLDING - limits::VOTE_WINDOW).max(SLOWEST * schedule.period());
        self.present_for >= patience + extra
    }

    /// Whether it shows itself just often enough to keep its seat, and never votes.
    pub(super) fn stays_away(&self, seat_hold: Duration) -> bool {
        self.away_for > 2 * seat_hold
    }
}

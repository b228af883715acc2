//! Which ticks are voted on, and when each vote closes.

use std::time::Duration;

use crate::wire::Ballot;
use crate::{Header, Tick, TickRate, limits};

#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule {
    first_tick: Tick,
    /// The last tick by the rules.
    time_limit: Tick,
    /// The last tick that will be run. It is before the time limit once the match is halted.
    last_tick: Tick,
    interval: u32,
    rate: TickRate,
    grace: Duration,
}

impl Schedule {
    pub(super) fn new(header: &Header) -> Self {
        Self {
            first_tick: header.first_tick(),
            time_limit: header.last_tick(),
            last_tick: header.last_tick(),
            interval: header.rules.hash_interval,
            rate: header.rate(),
            grace: header.rules.grace,
        }
    }

    pub(super) fn halt(&mut self, tick: Tick) {
        self.last_tick = tick;
    }

    /// The vote in which the state at `tick` is cast.
    pub(super) fn vote_of(&self, tick: Tick) -> Tick {
        tick.round_up_to(self.interval).min(self.time_limit)
    }

    /// Whether a ballot says that the match is over.
    pub(super) fn is_final(&self, ballot: &Ballot) -> bool {
        ballot.outcome.is_some() || ballot.tick == self.last_tick
    }

    /// Whether an honest client can have cast this, with the log sealed through `sealed`.
    pub(super) fn allows(&self, ballot: &Ballot, sealed: Tick) -> bool {
        let is_sealed = self.first_tick < ballot.tick && ballot.tick <= sealed;
        is_sealed && (ballot.tick == self.vote_of(ballot.tick) || self.is_final(ballot))
    }

    /// The vote that follows `vote`, unless that was the last.
    pub(super) fn next_after(&self, vote: Tick) -> Option<Tick> {
        (vote < self.last_tick).then(|| self.vote_of(vote + 1))
    }

    /// Whether the vote has had its time, with the match's clock at `time`.
    pub(super) fn is_overdue(&self, vote: Tick, time: Duration) -> bool {
        time >= self.rate.time_of(vote.min(self.last_tick)) + self.grace + limits::VOTE_WINDOW
    }

    /// The last tick whose vote is overdue at `time`, give or take one.
    pub(super) fn overdue_through(&self, time: Duration) -> Tick {
        self.rate.tick_at(time.saturating_sub(self.grace + limits::VOTE_WINDOW))
    }

    /// The match's time from one tick to a later one.
    pub(super) fn span(&self, from: Tick, to: Tick) -> Duration {
        self.rate.time_of(Tick::new(to.since(from)))
    }

    /// The match's time between two votes.
    pub(super) fn period(&self) -> Duration {
        self.rate.time_of(Tick::new(self.interval))
    }
}

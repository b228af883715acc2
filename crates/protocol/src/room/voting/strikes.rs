//! The votes that one player has lost, and when they add up to an eviction.

use std::time::Duration;

use crate::codec::wire_struct;
use crate::{Tick, limits};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Strikes {
    /// The latest vote that it lost.
    lost: Option<Tick>,
    /// It has lost a vote, and not been with the winners since.
    is_healing: bool,
    /// Ballots up to this tick were cast before it could know of its last loss, and cost nothing.
    pardoned: Tick,
    /// When its last strike and the one before were counted, on the match's clock.
    last: Option<Duration>,
    second_last: Option<Duration>,
}

wire_struct!(Strikes { lost, is_healing, pardoned, last, second_last });

const _: () = assert!(limits::STRIKES == 3, "two strikes are remembered, and the third evicts");

impl Strikes {
    /// Whether it has lost `vote` or a later one.
    pub(super) fn has_lost(&self, vote: Tick) -> bool {
        self.lost >= Some(vote)
    }

    pub(super) fn is_healing(&self) -> bool {
        self.is_healing
    }

    /// Notes a ballot that was with the winners. Returns whether the player has just healed.
    pub(super) fn win(&mut self, vote: Tick) -> bool {
        let has_healed = self.is_healing && Some(vote) >= self.lost;
        self.is_healing &= !has_healed;
        has_healed
    }

    /// Notes a ballot that was not. Returns whether that is news.
    pub(super) fn lose(&mut self, vote: Tick) -> bool {
        let is_news = !self.has_lost(vote);
        if is_news {
            (self.lost, self.is_healing) = (Some(vote), true);
        }
        is_news
    }

    /// Whether losing `vote` follows from the last strike, and so costs none.
    ///
    /// One fault spoils every ballot until the client reads the verdict. It has read the verdict by
    /// the time it reads a later seal, so only ballots past the seal of that time are new faults.
    pub(super) fn pardons(&self, vote: Tick) -> bool {
        vote <= self.pardoned
    }

    /// Counts a strike for losing `vote`. Returns whether it evicts.
    pub(super) fn strike(&mut self, vote: Tick, time: Duration, sealed: Tick) -> bool {
        self.pardoned = sealed.max(vote);
        let oldest = std::mem::replace(&mut self.second_last, self.last.replace(time));
        oldest.is_some_and(|struck| time.saturating_sub(struck) < limits::STRIKE_WINDOW)
    }
}

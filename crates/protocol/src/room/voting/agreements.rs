//! The hashes that votes have settled on.

use crate::Tick;
use crate::log::{Basis, StateHash};

/// The state that one vote settled on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::room) struct Agreement {
    pub(in crate::room) vote: Tick,
    /// The state's tick. It is before the vote's if the match ended between two votes.
    pub(in crate::room) tick: Tick,
    pub(in crate::room) hash: StateHash,
    pub(in crate::room) basis: Basis,
}

/// Every agreement so far, in order. There is at most one for each vote, whatever players send.
#[derive(Debug)]
pub(in crate::room) struct Agreements {
    first_tick: Tick,
    all: Vec<Agreement>,
}

impl Agreements {
    pub(super) fn new(first_tick: Tick) -> Self {
        Self { first_tick, all: Vec::new() }
    }

    pub(super) fn push(&mut self, agreement: Agreement) {
        self.all.push(agreement);
    }

    pub(in crate::room) fn latest(&self) -> Option<Agreement> {
        self.all.last().copied()
    }

    /// The latest vote that was decided. An agreed state makes every earlier question moot.
    pub(in crate::room) fn settled(&self) -> Tick {
        self.latest().map_or(self.first_tick, |agreement| agreement.vote)
    }

    /// The agreement on the state at exactly `tick`.
    pub(in crate::room) fn on_tick(&self, tick: Tick) -> Option<Agreement> {
        self.all.binary_search_by_key(&tick, |it| it.tick).ok().map(|index| self.all[index])
    }

    pub(super) fn in_vote(&self, vote: Tick) -> Option<Agreement> {
        self.all.binary_search_by_key(&vote, |it| it.vote).ok().map(|index| self.all[index])
    }
}

//! The defeats that a game has declared, by tick, so that a rollback can take them back.

use crate::{PlayerSet, Tick};

/// Each tick on which another seat was defeated, with all that were by then. So it has at most 64.
#[derive(Default)]
pub(crate) struct Defeats(Vec<(Tick, PlayerSet)>);

impl Defeats {
    /// Notes what `tick` has declared. It is later than every tick that is noted.
    #[inline]
    pub(crate) fn note(&mut self, tick: Tick, declared: PlayerSet) {
        let before = self.0.last().map_or(PlayerSet::EMPTY, |&(_, seats)| seats);
        if !declared.difference(before).is_empty() {
            self.0.push((tick, before.union(declared)));
        }
    }

    pub(super) fn forget_after(&mut self, tick: Tick) {
        self.0.retain(|&(declared_on, _)| declared_on <= tick);
    }

    pub(crate) fn through(&self, tick: Tick) -> PlayerSet {
        let latest = self.0.iter().rfind(|&&(declared_on, _)| declared_on <= tick);
        latest.map_or(PlayerSet::EMPTY, |&(_, seats)| seats)
    }
}

//! Follows who is in which seat, for a save.

use tickloom_protocol::Occupancy;

use crate::{PlayerId, Presence, Tick};

#[derive(Debug)]
pub(super) struct Presences {
    /// The sum of those on confirmed ticks.
    confirmed: Occupancy,
    /// The rest, in the order of the log. It is read only so far ahead, which bounds them.
    recent: Vec<(Tick, PlayerId, Presence)>,
}

impl Presences {
    pub(super) fn new(at_start: Occupancy) -> Self {
        Self { confirmed: at_start, recent: Vec::new() }
    }

    pub(super) fn note(
        &mut self,
        tick: Tick,
        player: PlayerId,
        presence: Presence,
        confirmed: Tick,
    ) {
        if self.recent.first().is_some_and(|&(oldest, ..)| oldest <= confirmed) {
            self.confirmed = self.occupancy_at(confirmed);
            self.recent.retain(|&(tick, ..)| tick > confirmed);
        }
        self.recent.push((tick, player, presence));
    }

    /// Who is there at `tick`, which is the confirmed one or later.
    pub(super) fn occupancy_at(&self, tick: Tick) -> Occupancy {
        self.confirmed.followed_by(&self.recent, tick)
    }
}

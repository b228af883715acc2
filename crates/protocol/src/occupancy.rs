//! Who is in which seats, as a game has been told.

use crate::codec::wire_struct;
use crate::{PlayerId, PlayerSet, Presence, Tick};

/// The sum of the presences up to some tick. A seat in none of the sets has never been taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Occupancy {
    present: PlayerSet,
    away: PlayerSet,
    left: PlayerSet,
}

wire_struct!(Occupancy { present, away, left });

impl Occupancy {
    /// Who is there after those of the later `presences` that are on `tick` or before it.
    #[must_use]
    pub fn followed_by(mut self, presences: &[(Tick, PlayerId, Presence)], tick: Tick) -> Self {
        for &(_, player, presence) in presences.iter().filter(|(on, ..)| *on <= tick) {
            self.apply(player, presence);
        }
        self
    }

    fn apply(&mut self, player: PlayerId, presence: Presence) {
        let Self { present, away, left } = self;
        [&mut *present, away, left].into_iter().for_each(|seats| seats.remove(player));
        match presence {
            Presence::Joined | Presence::Back => present.insert(player),
            Presence::Away => away.insert(player),
            Presence::Quit | Presence::TimedOut | Presence::Evicted(_) => left.insert(player),
        }
    }

    /// A presence that leaves a seat as it is here.
    pub(crate) fn presence_of(self, player: PlayerId) -> Option<Presence> {
        let kinds = [
            (self.left, Presence::Quit),
            (self.away, Presence::Away),
            (self.present, Presence::Joined),
        ];
        kinds.into_iter().find(|(seats, _)| seats.contains(player)).map(|(_, presence)| presence)
    }

    /// The seats that were given up.
    pub(crate) fn left(self) -> PlayerSet {
        self.left
    }
}

//! Has the sync test's bots come and go, so that the game's code for that is run too.

use crate::{PlayerId, Presence, Rng, SeatKind};

/// The mean seconds for which a player stays, and for which a seat is silent or empty.
const STAY_SECONDS: f32 = 5.0;
const ABSENCE_SECONDS: f32 = 1.0;

/// What has become of one seat.
pub(super) struct Attendance {
    pub player: PlayerId,
    kind: SeatKind,
    /// The first seat is never left, so that the match always has a player.
    is_first: bool,
    latest: Option<Presence>,
}

impl Attendance {
    pub fn new(player: PlayerId, kind: SeatKind, is_first: bool) -> Self {
        Self { player, kind, is_first, latest: None }
    }

    pub fn is_present(&self) -> bool {
        matches!(self.latest, Some(Presence::Joined | Presence::Back))
    }

    /// What happens on the next tick. Only a drop-in seat is filled late, or given up.
    pub fn next(&mut self, rng: &mut Rng, tick_rate: u32) -> Option<Presence> {
        let seconds = if self.is_present() { STAY_SECONDS } else { ABSENCE_SECONDS };
        let is_due = rng.chance(1.0 / (seconds * tick_rate as f32));
        let leaves = rng.chance(0.5) && self.kind == SeatKind::DropIn;
        let presence = match self.latest {
            None if self.is_first || self.kind == SeatKind::Required => Presence::Joined,
            _ if self.is_first || !is_due => return None,
            Some(Presence::Joined | Presence::Back) if leaves => Presence::Quit,
            Some(Presence::Joined | Presence::Back) => Presence::Away,
            Some(Presence::Away) if leaves => Presence::TimedOut,
            Some(Presence::Away) => Presence::Back,
            _ => Presence::Joined,
        };
        self.latest = Some(presence);
        self.latest
    }
}

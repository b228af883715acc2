//! What a room tells its clients about its people, and what each tells it in return.
//!
//! Both say how things stand, and not what has changed, so the newest is all that matters after a
//! lost connection.

use crate::codec::{Enclosed, wire_enum, wire_struct};
use crate::{Locks, Participant, PlayerSet, Setup};

/// A room as one of its clients sees it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RoomInfo {
    /// How far it has come.
    pub stage: RoomStage,
    /// How often its terms have changed.
    pub revision: u32,
    /// The setup, if it has changed since this client was last told.
    pub setup: Option<Setup>,
    /// Who is in it, by their first seats.
    pub participants: Vec<Enclosed<Participant>>,
    /// This client's seats.
    pub own: PlayerSet,
    /// What this client may not change.
    pub locks: Locks,
    /// Whether the matchmaker put its players together.
    pub is_quick_match: bool,
}

wire_struct!(RoomInfo { stage, revision, setup, participants, own, locks, is_quick_match });

/// How far a room has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RoomStage {
    /// It waits for players, or for them to be ready.
    #[default]
    Gathering,
    /// Its terms are final, unless somebody leaves, and it waits for players to load.
    Loading,
    /// Its match has started, and may have ended.
    Started,
    /// Its match has ended, and its players can stay to chat.
    PostGame {
        /// Whether enough of them are left to play again.
        can_rematch: bool,
    },
}

wire_enum!(RoomStage, "a stage of a room" {
    0 => Gathering, 1 => Loading, 2 => Started, 3 => PostGame { can_rematch },
});

/// How ready a player is to play.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Readiness {
    /// The revision of the terms that this is about.
    pub revision: u32,
    /// Whether it agrees to them, with any changes of its own that it has sent since.
    pub is_ready: bool,
    /// How much of their match it has loaded, in percent.
    pub loaded: u8,
    /// Whether it wants another match after this one.
    pub wants_rematch: bool,
}

wire_struct!(Readiness { revision, is_ready, loaded, wants_rematch });

impl Readiness {
    /// The value of `loaded` for a player who has loaded all.
    pub const LOADED: u8 = 100;
}

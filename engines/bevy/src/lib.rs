//! Rollback netcode for Bevy: write ordinary systems, and play them online with [Tickloom](tickloom).
//!
//! A game's rules are a [`SimPlugin`]. Its systems run in a world of their own, the simulation,
//! which is saved, restored and sent to late joiners. Your app never sees a rollback: for each
//! simulated entity it has a *view*, an entity with the same components, to which you add sprites
//! and sounds.
//!
//! | To | Use |
//! |---|---|
//! | Write the rules | [`SimPlugin`], [`SimApp`], [`SimId`], [`PlayerCommand`] |
//! | Play | [`TickloomPlugin`], [`Session`], [`GiveCommands`], [`MatchPhase`] |
//! | Draw | [`Views`], [`SimEvent`], [`SimTransform`] |
//! | Test, and use Tickloom's tools | [`BevyGame`], [`SimState`] |
//!
//! `docs/bevy.md` in Tickloom's repository leads from an empty project to a match.

mod game;
mod id;
mod raw;
mod session;
mod sim;
mod state;
mod transform;
mod view;

pub use game::{BevyGame, SimPlugin, SimState};
pub use id::SimId;
pub use session::{
    GiveCommands, Lobby, MatchPhase, Session, SessionNotice, SessionStatus, SimEvent,
    TickloomPlugin, TickloomSystems,
};
pub use sim::SimSchedule::{self, SimStartup, SimUpdate};
pub use sim::{
    Defeat, Finish, MatchInfo, NoEvent, PlayerCommand, PlayerPresence, ServerCommand, SimApp,
    SimIds,
};
pub use transform::SimTransform;
pub use view::{Views, show};

/// What most games need. None of its names is in Bevy's prelude, apart from `State`, which is a
/// derive here and a type there.
pub mod prelude {
    pub use tickloom::{
        EventStage, GameInfo, Join, Outcome, PlayerId, Presence, Rng, Seat, SeatKind, Setup,
    };
    pub use tickloom_derive::State;

    pub use crate::{
        BevyGame, Defeat, Finish, GiveCommands, Lobby, MatchInfo, MatchPhase, NoEvent,
        PlayerCommand, PlayerPresence, Session, SessionNotice, SessionStatus, SimApp, SimEvent,
        SimId, SimIds, SimPlugin, SimStartup, SimState, SimTransform, SimUpdate, TickloomPlugin,
        Views,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;

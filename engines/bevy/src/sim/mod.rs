//! The world in which a game's systems run, and how it is kept equal to the state.

mod app;
mod checks;
mod io;
mod naming;
mod order;
mod runner;
mod table;
mod world;

pub use self::app::{SimApp, SimSchedule};
pub use self::io::{
    Defeat, Finish, MatchInfo, NoEvent, PlayerCommand, PlayerPresence, ServerCommand,
};
pub use self::naming::SimIds;
pub(crate) use self::runner::Runner;
pub(crate) use self::world::SimWorld;

//! What a game implements, and what it sees in a step.

pub(crate) mod command;
mod inputs;
mod preview;
mod simulation;
mod step;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use inputs::Inputs;
pub use preview::Preview;
pub(crate) use preview::{View, Viewer};
pub(crate) use simulation::Simulation;
pub use simulation::StartError;
pub use step::Step;
pub(crate) use step::StepResult;

use crate::{GameInfo, Setup, State};

/// The rules of a game: how it starts, and how one tick follows from the last.
///
/// Both must be deterministic. They may read `self`, their arguments and constants, and nothing
/// else: no clock, no file, no `static` that changes. [`step`](Self::step) runs more than once for
/// a tick whenever a prediction was wrong.
pub trait Game: Sized + Send + Sync + 'static {
    /// Everything that changes during a match.
    type State: State;

    /// What a player can order. It travels encoded with `postcard`, and its sender runs the decoded
    /// bytes like everyone else. Keep `usize` and hash containers out of it.
    #[doc(alias = "Input")]
    type Command: Serialize + DeserializeOwned + Send + Sync + 'static;

    /// What a step tells sounds and effects. Use `()` for none.
    type Event: Clone + PartialEq + Send + Sync + 'static;

    /// The game's name, version, tick rate and default rules.
    fn info(&self) -> GameInfo;

    /// Refuses a setup that the game cannot play, with a message for the player. Setups come from
    /// other machines, so refuse whatever [`start`](Self::start) would panic on. In a
    /// [lobby](crate::Rules::lobby) it judges every change.
    fn accept(&self, setup: &Setup) -> Result<(), String> {
        let _ = setup;
        Ok(())
    }

    /// The state at tick 0.
    fn start(&self, setup: &Setup) -> Self::State;

    /// Advances `state` by one tick. Commands come from other machines and may have been overtaken
    /// by events: one that makes no sense must do nothing.
    fn step(&self, state: &mut Self::State, step: &mut Step<'_, Self>);
}

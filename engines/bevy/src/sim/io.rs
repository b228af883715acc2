//! What a tick is told, and what it can answer.

use bevy_ecs::prelude::*;
use tickloom::{Outcome, PlayerId, Presence, Setup, Tick};

use crate::id::SimId;

/// A command of this tick. They come by seat, then in the order in which that seat gave them.
///
/// It is from another machine, and events may have overtaken it: one that makes no sense must do
/// nothing.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct PlayerCommand<C: Send + Sync + 'static> {
    /// Who gave it.
    pub player: PlayerId,
    /// An id for what it makes. No other command has it, and it stays if the command comes late.
    pub id: SimId,
    /// What was given.
    pub command: C,
}

/// A command of this tick from the game's [backend](tickloom::Rules::server_commands).
#[derive(Message, Clone, Debug)]
pub struct ServerCommand<C: Send + Sync + 'static>(pub C);

/// A player comes or goes on this tick. Those who were there from the start join on tick 1.
#[derive(Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PlayerPresence {
    /// Who.
    pub player: PlayerId,
    /// How.
    pub presence: Presence,
}

/// Write this to make the tick the match's last. The first outcome stands.
#[derive(Message, Clone, Debug)]
pub struct Finish(pub Outcome);

/// Write this to declare that a player [can no longer win](tickloom::Step::defeat).
#[derive(Message, Clone, Copy, Debug)]
pub struct Defeat(pub PlayerId);

/// The [`Event`](crate::SimPlugin::Event) of a game that has none.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoEvent {}

/// The match, as the simulation's systems see it. They have a `Time` too, which counts ticks.
#[derive(Resource, Debug)]
pub struct MatchInfo {
    pub(crate) setup: Setup,
    pub(crate) tick: Tick,
    pub(crate) last_tick: Option<Tick>,
}

impl MatchInfo {
    /// What the match started from: its seed, seats and options.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The tick that is being run. The first is 1, after [`SimStartup`](crate::SimStartup)'s 0.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// Whether the match runs out of time on this tick. Write [`Finish`] to name a winner on points.
    pub fn is_last_tick(&self) -> bool {
        self.last_tick == Some(self.tick)
    }
}

//! Games that every engine can run, with the very same code for a step.

mod army;
mod fighter;
mod flat;
mod orders;
mod war;

use std::time::Duration;

pub use army::{ColumnArmy, PlainArmy};
pub use fighter::{Controller, Fighter};
pub use flat::Flat;
pub use orders::Orders;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tickloom::{Game, GameInfo, Setup, State, Step};

pub use self::war::War;
use crate::system::charge;

/// What one player does on one tick.
pub trait Input:
    Copy + Default + Eq + Serialize + DeserializeOwned + Send + Sync + 'static
{
    /// What follows this one if the player does nothing. It is every engine's prediction.
    fn idle(self) -> Self;
}

/// What a peer saves and loads whole. For a plain `Vec`, that is one `memcpy`.
pub trait Snapshot {
    fn duplicate(&self) -> Self;

    fn overwrite(&mut self, source: &Self);
}

impl<S: State> Snapshot for S {
    fn duplicate(&self) -> Self {
        self.copy()
    }

    fn overwrite(&mut self, source: &Self) {
        self.copy_from(source);
    }
}

/// A game's state and its rules.
pub trait World: Snapshot + Sized {
    type Input: Input;

    /// Must change nothing if `input` is [idle](Input::idle).
    fn obey(&mut self, player: usize, input: &Self::Input);

    fn advance(&mut self);

    /// XXH3 of the raw memory.
    fn checksum(&self) -> u64;
}

/// A world as a Tickloom game.
pub struct WorldGame<W> {
    pub info: GameInfo,
    pub start: W,
    pub step_cost: Duration,
}

impl<W: World + State> Game for WorldGame<W> {
    type State = W;
    type Command = W::Input;
    type Event = ();

    fn info(&self) -> GameInfo {
        self.info.clone()
    }

    fn start(&self, _: &Setup) -> W {
        self.start.copy()
    }

    fn step(&self, world: &mut W, step: &mut Step<'_, Self>) {
        step.commands().for_each(|(player, input)| world.obey(player.index(), input));
        world.advance();
        charge(self.step_cost);
    }
}

//! A unit's orders.

use serde::{Deserialize, Serialize};
use tickloom::{Name, State};
use tickloom_nav::Tile;

/// What a unit can be told to do.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Order {
    /// Stay, and fight whoever comes into sight. Workers do not fight unless they are told to.
    Stop,
    /// Go there, and heed no enemy.
    Move(Tile),
    /// Go there, and fight whoever is met on the way.
    Assault(Tile),
    /// Fight this unit or building, for as long as the team can see it.
    Attack(Name),
    /// Carry gold from the mine on this tile to the nearest hall, until none is left. Only workers do.
    Gather(Tile),
}

//! Paths, flow fields, crowds and fog of war for strategy games on a tile map. They give the same
//! bits on every machine, and the same after any rollback.
//!
//! | Type | Does | Keep it in |
//! |---|---|---|
//! | [`Terrain`] | The tiles, which buildings change | The state |
//! | [`Agent`] | One unit's body and order | Your own unit, in any container |
//! | [`Crowd`] | Finds the agents' ways and moves them | The state |
//! | [`Fog`] | What one team sees and has seen | The state, one for each team |
//! | [`Pathfinder`], [`FlowField`] | Shortest paths, for movement of your own | A `Scratch` field |
//!
//! Lengths are in tiles and times in ticks. Tile (3, 5) reaches from (3.0, 5.0) to (4.0, 6.0).
//!
//! ```
//! use tickloom::State;
//! use tickloom::math::Vec2;
//! use tickloom_nav::{Agent, AgentStatus, Area, Crowd, Fog, Ground, Terrain, Tile};
//!
//! #[derive(State)]
//! struct World {
//!     terrain: Terrain,
//!     crowd: Crowd,
//!     units: Vec<Agent>,
//!     fog: Fog,
//! }
//!
//! let terrain = Terrain::from_fn(64, 64, |_| Ground::OPEN)?;
//! let units = (0..20).map(|row| Agent::new(Tile::new(5, 20 + row).center(), 0.4, 0.2)).collect();
//! let mut world = World { terrain, crowd: Crowd::new(), units, fog: Fog::new() };
//!
//! // Commands put up a building and give an order.
//! world.terrain.set(Area::new(Tile::new(30, 24), 4, 12), Ground::BLOCKED);
//! world.units.iter_mut().for_each(|unit| unit.go_to(Vec2::new(55.0, 30.0)));
//!
//! // Each step moves the units and lets them look around.
//! for _ in 0..400 {
//!     world.crowd.step(&world.terrain, &mut world.units);
//!     world.fog.update(&world.terrain, world.units.iter().map(|unit| (unit.tile(), 8)));
//! }
//! assert!(world.units.iter().all(|unit| unit.status() == AgentStatus::Arrived));
//! assert!(world.fog.is_explored(Tile::new(5, 20)) && !world.fog.is_visible(Tile::new(5, 20)));
//! # Ok::<(), tickloom_nav::TerrainError>(())
//! ```

#![forbid(unsafe_code)]

mod bits;
mod crowd;
mod field;
mod fog;
pub mod moving_ai;
mod path;
mod terrain;
mod tile;

pub use crowd::{Agent, AgentStatus, Crowd};
pub use field::FlowField;
pub use fog::Fog;
pub use path::{Path, Pathfinder};
pub use terrain::{Terrain, TerrainError};
pub use tile::{Area, Ground, Size, Tile};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/navigation.md")]
struct Manual;

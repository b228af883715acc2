//! Deterministic lockstep and rollback netcode.

// Lets `#[derive(State)]` name this crate from the inside.
extern crate self as tickloom;

// The match.
pub use tickloom_protocol::{PlayerId, PlayerSet, Tick};

// Numbers.
pub mod math;
pub use math::Rng;

// The state.
pub mod state;
pub use state::{Arena, Column, Id, Scratch, State, Static};

//! The log, the wire format and the room: all that a relay and its clients share.
//!
//! Nothing here knows a game, a socket or a clock. This crate's Rust API is internal, apart from
//! what `tickloom` re-exports.

#![forbid(unsafe_code)]

mod ids;

pub use ids::{PlayerId, PlayerSet, Tick};

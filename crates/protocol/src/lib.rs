//! The log, the wire format and the room: all that a relay and its clients share.
//!
//! Nothing here knows a game, a socket or a clock. This crate's Rust API is internal, apart from
//! what `tickloom` re-exports.

#![forbid(unsafe_code)]

mod ids;
pub mod limits;
mod outcome;
mod terms;
pub mod wire;

pub use ids::{PlayerId, PlayerSet, Tick};
pub use outcome::{Ending, MatchResult, Offence, Outcome, Presence};
pub use terms::{
    GameId, GameInfo, Header, InvalidTerms, Mode, Rules, SavedMatch, Seat, SeatKind, Setup,
    TickRate,
};

//! Deterministic lockstep and rollback netcode.

// Lets `#[derive(State)]` name this crate from the inside.
extern crate self as tickloom;

// The match.
mod game;
pub use game::{Game, StartError, Step};
pub use tickloom_protocol::{
    Ending, FileError, GameInfo, MatchResult, Mode, Offence, Outcome, PlayerId, PlayerSet,
    Presence, Replay, Rules, Seat, SeatKind, Setup, Tick, limits,
};

// Playing it.
mod client;
mod timeline;
pub use client::{
    Action, Client, Failure, InputDelay, Join, Notice, Offline, Stats, Status, SubmitError,
};
pub use tickloom_protocol::wire::Secret;
pub use tickloom_protocol::{Refusal, RefusalReason};
pub use timeline::{Clock, Event, EventId, EventStage, Tampering};

// Testing.
pub mod check;
mod rerun;

// Numbers.
pub mod math;
pub use math::Rng;

// The state.
pub mod state;
pub use state::{Arena, Column, Id, Scratch, State, Static};

// Parts for games.
pub mod kit;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/formats.md")]
struct FormatsPage;

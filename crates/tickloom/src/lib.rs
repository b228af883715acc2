//! Deterministic lockstep and rollback netcode.
//!
//! Every player's machine runs the whole game, and only commands travel. You write a [`Game`]: a
//! [`State`], a command and a step. A [`Client`] does the saving, restoring, pacing, voting, healing
//! and reconnecting. This crate has no socket, clock or thread; `tickloom-net` supplies those.
//!
//! ```
//! use std::time::Duration;
//! use tickloom::{Game, GameInfo, Offline, Outcome, Setup, Step};
//!
//! struct Race;
//!
//! impl Game for Race {
//!     type State = Vec<u32>;
//!     type Command = u8;
//!     type Event = ();
//!
//!     fn info(&self) -> GameInfo {
//!         GameInfo::new("race", 1)
//!     }
//!
//!     fn start(&self, setup: &Setup) -> Vec<u32> {
//!         vec![0; setup.player_count()]
//!     }
//!
//!     fn step(&self, distances: &mut Vec<u32>, step: &mut Step<'_, Self>) {
//!         for (player, &stride) in step.commands() {
//!             distances[player.index()] += u32::from(stride.min(6));
//!             if distances[player.index()] >= 100 {
//!                 step.finish(Outcome::winner(player));
//!             }
//!         }
//!     }
//! }
//!
//! tickloom::check::sync_test(Race, |_, _, rng| rng.below(7) as u8)?;
//!
//! // A frame is submit, update, draw.
//! let (mut client, mut now) = (Offline::new(Race, Setup::new(7, 1))?, Duration::ZERO);
//! while !client.status().is_over() {
//!     client.submit(5)?;
//!     now += Duration::from_millis(16);
//!     client.update(now);
//! }
//! assert!(client.state().is_some_and(|distances| distances[0] >= 100));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Module | Has |
//! |---|---|
//! | [`state`] | Containers whose snapshots cost only what changed; hashing, encoding and diffs |
//! | [`math`] | Functions, fixed point and an [`Rng`] that give the same bits on every processor |
//! | [`kit`] | A spatial grid, physics, a state machine and smoothing |
//! | [`check`] | The sync test, the replay player and a simulated network |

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
mod clock;
mod timeline;
mod worker;
pub use client::{
    Action, Client, Failure, InputDelay, Join, Notice, Offline, Stats, Status, SubmitError,
};
pub use clock::Clock;
pub use tickloom_protocol::wire::Secret;
pub use tickloom_protocol::{Refusal, RefusalReason};
pub use timeline::{Event, EventId, EventStage, Tampering};

// For dear steps: previews, and a second thread.
pub use game::Preview;
pub use worker::Task;

// For fighting games: the other players' links, a player who hosts, and training.
pub use client::{Checkpoint, Guest, Host, PeerStats, Recording, Training};

// Around it: lobbies, saves and a backend's commands.
pub use client::Save;
pub use tickloom_protocol::{
    LobbyChange, LobbyError, Locks, Participant, ServerCommandError, SpeedControl,
};

// Testing.
pub mod check;
mod rerun;

// Numbers.
pub mod math;
pub use math::Rng;

// The state.
pub mod state;
pub use state::{Arena, Column, Id, Name, NameMap, NameSet, Scratch, State, Static};

// Parts for games.
pub mod kit;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/formats.md")]
struct FormatsPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/seats.md")]
struct SeatsPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/sessions.md")]
struct SessionsPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/heavy-games.md")]
struct HeavyGamesPage;

//! The subcommands that any Tickloom game gets, from one line:
//!
//! ```no_run
//! # use tickloom::{Game, PlayerId, Rng};
//! # fn example<G: Game>(game: G, bot: fn(&G::State, PlayerId, &mut Rng) -> G::Command)
//! # -> std::process::ExitCode {
//! tickloom_tools::main(game, bot)
//! # }
//! ```
//!
//! `examples/tug_of_war.rs` is a whole game that does so.

mod bot;
mod command;
mod diff;
mod history;
mod play;
mod referee;
mod replay;
mod sides;
mod stored;
mod synctest;
mod tools;
mod wording;

use std::process::ExitCode;

pub use command::Command;
use tickloom::{Game, PlayerId, Rng};
pub use tools::{MatchRequest, Tools};

/// Runs the subcommand that the process's arguments name, on `game`.
///
/// `bot` is asked for a player's next command, and may answer with an `Option`. It sees a predicted
/// state and need not be deterministic, though `sim` repeats itself only if it is.
///
/// The exit code is 0 if all is well, 1 if a check found a fault, and 2 for bad usage or input.
pub fn main<G: Game, C: Into<Option<G::Command>>>(
    game: G,
    bot: impl Fn(&G::State, PlayerId, &mut Rng) -> C + Send + Sync + 'static,
) -> ExitCode {
    Tools::new(game, bot).main()
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/cli.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/first-game.md")]
struct FirstGamePage;

//! The list of subcommands, and how one's ending becomes an exit code.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use tickloom::Game;

use crate::output::{BAD, Console};
use crate::{Error, Finding, Tools, bot, diff, history, play, referee, replay, synctest};

/// A subcommand that works on any game.
#[derive(Clone, Debug, clap::Subcommand)]
#[command(about = None, long_about = None)]
pub enum Command {
    /// Plays a match between bots through a real relay on loopback, in real time
    Demo(play::Demo),
    /// Plays a match between bots under a virtual clock, as fast as it goes
    Sim(play::Sim),
    /// Joins a relay as one headless player
    Bot(bot::Bot),
    /// Stands by at a relay and decides its disputes
    Referee(referee::Referee),
    /// Inspects or verifies a replay
    #[command(subcommand)]
    Replay(replay::Action),
    /// Looks for nondeterminism, with no network
    Synctest(synctest::Synctest),
    /// Writes a replay's hash or state for every tick, to compare two builds
    History(history::WriteHistory),
    /// Finds the first tick and the fields at which two recordings, or a desync's sides, part
    Diff(diff::Diff),
}

impl Command {
    /// Runs it on a game.
    pub fn run<G: Game>(&self, tools: &Tools<G>, console: Console) -> Result<Finding, Error> {
        match self {
            Self::Demo(demo) => demo.run(tools, console),
            Self::Sim(sim) => sim.run(tools, console),
            Self::Bot(bot) => bot.run(tools, console),
            Self::Referee(referee) => referee.run(tools, console),
            Self::Replay(action) => action.run(tools, console),
            Self::Synctest(synctest) => synctest.run(tools, console),
            Self::History(history) => history.run(tools, console),
            Self::Diff(diff) => diff.run(tools, console),
        }
    }

    /// The file that says which game this is about, if there is one.
    pub fn recording(&self) -> Option<&Path> {
        match self {
            Self::Replay(action) => Some(action.file()),
            Self::Synctest(synctest) => synctest.replay.as_deref(),
            Self::History(history) => Some(&history.file),
            Self::Diff(diff) => diff.binary_file(),
            _ => None,
        }
    }
}

#[derive(Parser)]
#[command(about = "Plays, records and checks matches of this game", long_about = None)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    console: Console,
}

impl<G: Game> Tools<G> {
    /// Runs the subcommand that the process's arguments name.
    pub fn main(self) -> ExitCode {
        let Arguments { command, console } = Arguments::parse();
        conclude(console, || command.run(&self, console))
    }
}

/// Runs a subcommand, prints its error if it has one, and returns its exit code.
pub fn conclude(console: Console, run: impl FnOnce() -> Result<Finding, Error>) -> ExitCode {
    let (error, code) = match catch_unwind(AssertUnwindSafe(run)) {
        Ok(Ok(Finding::AllWell)) => return ExitCode::SUCCESS,
        Ok(Ok(Finding::Fault)) => return ExitCode::from(1),
        Ok(Err(error)) => (error, 2),
        // A game that panics is a fault that the check has found.
        Err(_) => (Error::new("stopped by the panic above"), 1),
    };
    console.note(format_args!("{BAD}error:{BAD:#} {error}"));
    console.json_failure(&error);
    ExitCode::from(code)
}

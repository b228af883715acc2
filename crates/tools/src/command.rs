//! The list of subcommands, and the command line that offers them.

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use tickloom::Game;
use tickloom_cli_common::conclude;
use tickloom_cli_common::output::Console;

use crate::{Tools, bot, diff, history, play, referee, replay, synctest};

/// The subcommands, for a program that has a `clap` command line of its own.
///
/// Flatten it into your top-level subcommands, and give the program a global `--json` flag:
/// `synctest` and `diff` start the running program again, as `PROGRAM history … --json`.
#[derive(Clone, Debug, clap::Subcommand)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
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
    /// Runs it on a game, prints its result or its error, and returns its exit code. With `json`,
    /// the result is one JSON object.
    pub fn run<G: Game>(&self, tools: &Tools<G>, json: bool) -> ExitCode {
        let console = Console::new(json);
        conclude(console, || match self {
            Self::Demo(demo) => demo.run(tools, console),
            Self::Sim(sim) => sim.run(tools, console),
            Self::Bot(bot) => bot.run(tools, console),
            Self::Referee(referee) => referee.run(tools, console),
            Self::Replay(action) => action.run(tools, console),
            Self::Synctest(synctest) => synctest.run(tools, console),
            Self::History(history) => history.run(tools, console),
            Self::Diff(diff) => diff.run(tools, console),
        })
    }

    /// The replay or desync report that it works on, from which a program with several games can
    /// tell which one is meant.
    pub fn recording(&self) -> Option<&Path> {
        match self {
            Self::Replay(action) => Some(action.file()),
            Self::Synctest(synctest) => synctest.replay.as_deref(),
            Self::History(history) => Some(&history.file),
            Self::Diff(diff) => diff.binary_file(),
            _ => None,
        }
    }

    /// The URL at which it plays, which may name a game too.
    pub fn url(&self) -> Option<&str> {
        if let Self::Bot(bot) = self { Some(&bot.url) } else { None }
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
        command.run(&self, console.is_json())
    }
}

//! The `tickloom` command.

mod doctor;
mod games;
mod paths;
mod relay;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use tickloom_cli_common::conclude;
use tickloom_cli_common::output::Console;

/// A relay's packets go to thousands of connections in no order. This allocator puts those on huge
/// pages, and saves a tenth of the relay's time. It has been measured only on this platform.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Deterministic lockstep and rollback netcode. Start with `tickloom demo`
#[derive(Parser)]
#[command(name = "tickloom", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,

    /// The game to play [default: outposts, or the one that a replay names]
    #[arg(long, global = true, ignore_case = true, display_order = 999)]
    game: Option<games::Name>,

    #[command(flatten)]
    console: Console,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    OnGame(Box<tickloom_tools::Command>),
    #[command(flatten)]
    OnRelay(relay::Command),
    /// Prints this machine's arithmetic fingerprint, and what is wrong if it is not the standard one
    Doctor,
    /// Finds the shortest paths of a Moving AI scenario, and checks their lengths
    Paths(paths::Arguments),
}

fn main() -> ExitCode {
    let matches = games::add_flags(Arguments::command()).get_matches();
    let Arguments { command, game, console } =
        Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    match command {
        Command::OnGame(command) => games::run(game, &matches, &command, console),
        Command::OnRelay(command) => conclude(console, || command.run(&games::info(game), console)),
        Command::Doctor => conclude(console, || doctor::run(console)),
        Command::Paths(arguments) => conclude(console, || paths::run(&arguments, console)),
    }
}

//! The subcommands for those who run relays.

mod keys;
mod load;
mod logging;
mod ping;
mod serve;
mod settings;
mod token;

use tickloom::GameInfo;
use tickloom_cli_common::output::Console;
use tickloom_cli_common::{Error, Finding};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Runs the server that carries matches, and prints its URL
    Relay(Box<serve::Serve>),
    /// Mints a join token for a relay that has a key
    Token(token::Mint),
    /// Measures the round trip to some relays, and names the nearest
    Ping(ping::Ping),
    /// Puts many players on a relay, checks every delivery, and reports what that cost
    Load(load::Load),
}

impl Command {
    /// `game` is the one that `--game` names.
    pub(crate) fn run(self, game: &GameInfo, console: Console) -> Result<Finding, Error> {
        match self {
            Self::Relay(serve) => serve.run(console),
            Self::Token(mint) => mint.run(game, console),
            Self::Ping(ping) => ping.run(console),
            Self::Load(load) => load.run(game, console),
        }
    }
}

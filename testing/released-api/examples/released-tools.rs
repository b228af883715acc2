//! Gives a game the subcommands, plainly or, with `QUARRY_TEAMS` set, on terms of its own.

use std::process::ExitCode;

use tickloom::{Seat, Setup};
use tickloom_released_api::{Quarry, bot};
use tickloom_tools::{MatchRequest, Tools};

fn two_teams(request: &MatchRequest) -> Setup {
    Setup::from_seats(request.seed, (0..request.players).map(|seat| Seat::new(seat % 2)))
}

fn main() -> ExitCode {
    if std::env::var_os("QUARRY_TEAMS").is_none() {
        return tickloom_tools::main(Quarry, bot);
    }
    Tools::new(Quarry, bot).with_setup(two_teams).with_command_rate(12.0).main()
}

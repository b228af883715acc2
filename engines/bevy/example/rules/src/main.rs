//! `sim`, `synctest`, `bot`, `replay`, `diff`, `referee` and the rest, for Comets.

use std::process::ExitCode;

use bevy_tickloom::BevyGame;
use comets::{Comets, bot};
use tickloom_tools::Tools;

fn main() -> ExitCode {
    Tools::new(BevyGame::new(Comets), bot).with_command_rate(8.0).main()
}

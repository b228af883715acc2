//! The sample games, and the choice between them.

use std::path::Path;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, ValueEnum, value_parser};
use duel::Duel;
use outposts::Outposts;
use tickloom::{Game, GameInfo, Replay};
use tickloom_cli_common::output::Console;
use tickloom_cli_common::{Error, conclude, files};
use tickloom_protocol::DesyncReport;
use tickloom_tools::{Command, Tools};

const UNITS: &str = "units";
/// The changes of a fighter's controller in a second.
const DUEL_RATE: f32 = 12.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Name {
    Outposts,
    Duel,
}

/// Gives the games' own flags to each subcommand that sets a match up.
pub(crate) fn add_flags(command: clap::Command) -> clap::Command {
    let range = outposts::Options::UNITS;
    let units = Arg::new(UNITS)
        .long(UNITS)
        .value_name("N")
        .value_parser(value_parser!(u32).range(i64::from(*range.start())..=i64::from(*range.end())))
        .help("For outposts: about this many units alive, throughout the match [default: 5000]");
    command.mut_subcommands(|subcommand| {
        let players = subcommand.get_arguments().find(|flag| flag.get_id() == "players");
        let heading = players.map(|players| players.get_help_heading().is_some());
        match heading
            .filter(|_| <Command as clap::Subcommand>::has_subcommand(subcommand.get_name()))
        {
            Some(is_grouped) => {
                subcommand.arg(units.clone().help_heading(is_grouped.then_some("Match")))
            }
            None => subcommand,
        }
    })
}

pub(crate) fn run(
    chosen: Option<Name>,
    matches: &ArgMatches,
    command: &Command,
    console: Console,
) -> ExitCode {
    let units = matches.subcommand().and_then(|(_, flags)| flags.try_get_one(UNITS).ok()?.copied());
    match chosen.or_else(|| named_in(command.recording()?)).unwrap_or(Name::Outposts) {
        Name::Outposts => command.run(&outposts(units), console.is_json()),
        Name::Duel if units.is_some() => {
            conclude(console, || Err(Error::new("`--units` is only for outposts")))
        }
        Name::Duel => command.run(&duel(), console.is_json()),
    }
}

pub(crate) fn info(chosen: Option<Name>) -> GameInfo {
    match chosen.unwrap_or(Name::Outposts) {
        Name::Outposts => Outposts.info(),
        Name::Duel => Duel.info(),
    }
}

/// The game of a replay or a desync report. The subcommand says what is wrong with any other file.
fn named_in(path: &Path) -> Option<Name> {
    // A pipe can be read only once.
    let bytes = files::read("file", path.is_file().then_some(path)?).ok()?;
    let report = |_| DesyncReport::from_bytes(&bytes).map(|report| report.replay);
    Name::from_str(Replay::from_bytes(&bytes).or_else(report).ok()?.game_name(), false).ok()
}

fn outposts(units: Option<u32>) -> Tools<Outposts> {
    Tools::new(Outposts, outposts::bot).with_setup(move |request| {
        let options = outposts::Options::default().with_endless(request.fills_time);
        request.setup().with_options(options.with_units(units.unwrap_or(options.units)).encode())
    })
}

fn duel() -> Tools<Duel> {
    Tools::new(Duel, duel::bot).with_command_rate(DUEL_RATE).with_setup(|request| {
        let options = duel::Options::default().with_endless(request.fills_time);
        request.setup().with_options(options.encode())
    })
}

//! The sample games, and the choice between them.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgMatches, ValueEnum, value_parser};
use duel::Duel;
use frontier::{Faction, Frontier, Map};
use outposts::Outposts;
use tickloom::{Game, GameInfo, Replay, Seat, Setup};
use tickloom_cli_common::output::Console;
use tickloom_cli_common::{Error, conclude, files};
use tickloom_nav::moving_ai;
use tickloom_protocol::DesyncReport;
use tickloom_tools::{Command, Tools};

const UNITS: &str = "units";
const MAP: &str = "map";
/// The changes of a fighter's controller in a second.
const DUEL_RATE: f32 = 12.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Name {
    Outposts,
    Duel,
    Frontier,
}

/// Gives the games' own flags to each subcommand that sets a match up.
pub(crate) fn add_flags(command: clap::Command) -> clap::Command {
    let range = outposts::Options::UNITS;
    let units = Arg::new(UNITS)
        .long(UNITS)
        .value_name("N")
        .value_parser(value_parser!(u32).range(i64::from(*range.start())..=i64::from(*range.end())))
        .help("For outposts: about this many units alive [default: 5000]. For frontier: this many at the start [default: 400]");
    let map = Arg::new(MAP)
        .long(MAP)
        .value_name("FILE")
        .value_parser(value_parser!(PathBuf))
        .help("For frontier: a map in the Moving AI format [default: the built-in one]");
    command.mut_subcommands(|subcommand| {
        let players = subcommand.get_arguments().find(|flag| flag.get_id() == "players");
        let heading = players.map(|players| players.get_help_heading().is_some());
        match heading
            .filter(|_| <Command as clap::Subcommand>::has_subcommand(subcommand.get_name()))
        {
            Some(is_grouped) => {
                let heading = is_grouped.then_some("Match");
                subcommand.args([&units, &map].map(|flag| flag.clone().help_heading(heading)))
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
    let flags = matches.subcommand().map(|(_, flags)| flags);
    let units = flags.and_then(|flags| flags.try_get_one(UNITS).ok()?.copied());
    let map = flags.and_then(|flags| flags.try_get_one::<PathBuf>(MAP).ok()?);
    let refuse = |error| conclude(console, || Err(error));
    let chosen = chosen.or_else(|| named_in(command.recording()?));
    match chosen.or_else(|| linked_in(command.url()?)).unwrap_or(Name::Outposts) {
        Name::Outposts | Name::Duel if map.is_some() => {
            refuse(Error::new("`--map` is only for frontier; add `--game frontier`"))
        }
        Name::Outposts => command.run(&outposts(units), console.is_json()),
        Name::Duel if units.is_some() => {
            refuse(Error::new("`--units` is only for outposts and frontier"))
        }
        Name::Duel => command.run(&duel(), console.is_json()),
        Name::Frontier => match map.map(|path| read_map(path, console)).transpose() {
            Ok(map) => command.run(&frontier(units, map), console.is_json()),
            Err(error) => refuse(error),
        },
    }
}

pub(crate) fn info(chosen: Option<Name>) -> GameInfo {
    match chosen.unwrap_or(Name::Outposts) {
        Name::Outposts => Outposts.info(),
        Name::Duel => Duel.info(),
        Name::Frontier => Frontier.info(),
    }
}

/// The game of a replay or a desync report. The subcommand says what is wrong with any other file.
fn named_in(path: &Path) -> Option<Name> {
    // A pipe can be read only once.
    let bytes = files::read("file", path.is_file().then_some(path)?).ok()?;
    let report = |_| DesyncReport::from_bytes(&bytes).map(|report| report.replay);
    Name::from_str(Replay::from_bytes(&bytes).or_else(report).ok()?.game_name(), false).ok()
}

/// The game in a link from the playground.
fn linked_in(url: &str) -> Option<Name> {
    let name = url.trim().split(['?', '&']).find_map(|part| part.strip_prefix("game="))?;
    Name::from_str(name, false).ok()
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

/// Each bot is a team, and the factions take turns.
fn frontier(units: Option<u32>, map: Option<Map>) -> Tools<Frontier> {
    let mut options = frontier::Options::default();
    (options.units, options.map) = (units.unwrap_or(options.units), map);
    Tools::new(Frontier, frontier::bot).with_setup(move |request| {
        let factions = [Faction::Settlers, Faction::Raiders].into_iter().cycle();
        let seats = (0..request.players).zip(factions);
        let seats = seats.map(|(team, faction)| Seat::new(team).with_loadout(faction.encode()));
        let options = options.clone().with_endless(request.fills_time);
        Setup::from_seats(request.seed, seats).with_options(options.encode())
    })
}

fn read_map(path: &Path, console: Console) -> Result<Map, Error> {
    let terrain = moving_ai::read_map(&files::read_text("map", path)?)
        .map_err(|error| Error::in_file("map", path, format_args!("has a fault on {error}")))?;
    let map = Map::new(&terrain);
    let (width, height) = map.size();
    if (width, height) != (terrain.width(), terrain.height()) {
        console.note(format_args!(
            "The map has too much detail to fit in a match's options, so it is shrunk to {width} \
             by {height} tiles."
        ));
    }
    Ok(map)
}

//! The game's rules and setups, and its matches over a network.

mod lobby;
mod matches;
mod previews;
mod rules;
mod setups;

use frontier::{Command, Event, Faction, Frontier, Options, Order, UnitKind};
use tickloom::check::Run;
use tickloom::{Name, PlayerId, Presence, Seat, Setup};

const RED: PlayerId = PlayerId::new(0);
const BLUE: PlayerId = PlayerId::new(1);

fn small() -> Options {
    Options::default().with_units(100)
}

/// The factions take turns.
fn setup(seed: u64, teams: &[u8], options: &Options) -> Setup {
    let factions = [Faction::Settlers, Faction::Raiders].into_iter().cycle();
    let seat = |(&team, faction): (&u8, Faction)| Seat::new(team).with_loadout(faction.encode());
    Setup::from_seats(seed, teams.iter().zip(factions).map(seat)).with_options(options.encode())
}

/// A match in which people hold all seats, so that nothing happens unless a test says so.
fn humans(teams: &[u8], options: &Options) -> Run<Frontier> {
    let setup = setup(1, teams, options);
    let mut run = Run::new(Frontier, setup.clone()).unwrap();
    setup.players().for_each(|player| run.presence(player, Presence::Joined));
    run.step();
    run
}

fn wait(run: &mut Run<Frontier>, ticks: u32) -> Vec<Event> {
    (0..ticks).flat_map(|_| run.step().to_vec()).collect()
}

fn troops(run: &Run<Frontier>, player: PlayerId) -> Vec<Name> {
    let troops = run.state().units_of(player).filter(|(_, unit)| unit.kind != UnitKind::Worker);
    troops.map(|(name, _)| name).collect()
}

fn order(units: &[Name], order: Order) -> Command {
    Command::Order { units: units.iter().copied().collect(), order }
}

//! Options, factions, seats and maps.

use frontier::{Frontier, Map, Options, UnitKind};
use tickloom::check::Run;
use tickloom::{Game, Rng, Seat, Setup, limits};
use tickloom_nav::{Ground, Size, Terrain, Tile};

use crate::{BLUE, RED, setup, small};

fn map(side: u16, mut is_open: impl FnMut(Tile) -> bool) -> Map {
    let ground = |tile| if is_open(tile) { Ground::OPEN } else { Ground::WALL };
    Map::new(&Terrain::from_fn(side, side, ground).unwrap())
}

#[test]
fn a_setup_that_cannot_be_played_is_refused_with_its_cause() {
    let two = |options: &Options| setup(1, &[0, 1], options);
    let mut torn = small().with_map(map(64, |_| true)).encode();
    *torn.last_mut().unwrap() ^= 0xff;
    for (setup, cause) in [
        (Setup::new(1, 9), "at most 8 seats"),
        (setup(1, &[3, 3], &small()), "two teams"),
        (Setup::new(1, 2).with_options([1]), "not options"),
        (Setup::new(1, 2).with_options(torn), "not options"),
        (Setup::from_seats(1, [Seat::new(0), Seat::new(1).with_loadout([9])]), "not a faction"),
        (two(&small().with_units(50_001)), "100 to 50000 units"),
        (two(&small().with_map(map(64, |_| false))), "too little open ground"),
        (two(&small().with_map(map(200, |at| at.x % 9 > 0 && at.y % 9 > 0))), "too little open"),
    ] {
        let refusal = Frontier.accept(&setup).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn each_faction_starts_with_its_own_troops() {
    let run = Run::new(Frontier, setup(1, &[0, 1], &small())).unwrap();
    let has = |player, kind| run.state().units_of(player).any(|(_, unit)| unit.kind == kind);
    assert_eq!([RED, BLUE].map(|it| has(it, UnitKind::Cannon)), [true, false]);
    assert_eq!([RED, BLUE].map(|it| has(it, UnitKind::Rider)), [false, true]);
}

/// Everyone has its share of the units, on open ground from which all others can be reached.
fn assert_playable(options: &Options, players: u8) {
    let setup = Setup::new(1, players).with_options(options.encode());
    let run = Run::new(Frontier, setup.clone()).unwrap();
    let (world, first) = (run.state(), run.state().units.values()[0].agent.tile());
    for player in setup.players() {
        assert_eq!(world.units_of(player).count() as u32, options.units / u32::from(players));
    }
    let is_connected = |tile| world.terrain.is_reachable(first, tile, Size::One);
    assert!(world.units.values().iter().all(|unit| is_connected(unit.agent.tile())));
}

#[test]
fn the_built_in_map_holds_any_number_of_players_and_units() {
    for (players, units) in (2..=8).flat_map(|players| [(players, 100), (players, 1_000)]) {
        assert_playable(&small().with_units(units), players);
    }
    assert_playable(&small().with_units(10_000), 4);
}

#[test]
fn any_map_fits_in_the_options_and_is_played_on_its_mainland() {
    let mut rng = Rng::new(1);
    let maps = [
        (map(9, |at| at.x != 4 || at.y > 5), 9),
        (map(128, |at| at.x != 30), 128),
        (map(300, |at| at.x < 60 && at.y < 60), 300),
        (map(256, |_| rng.chance(0.8)), 256),
        (map(512, |_| rng.chance(0.7)), 256),
    ];
    for (map, side) in maps {
        assert_eq!(map.size(), (side, side));
        let options = small().with_map(map);
        assert!(options.encode().len() <= limits::OPTIONS_BYTES);
        assert_playable(&options, 4);
    }
    let corridor = Terrain::from_fn(900, 12, |_| Ground::OPEN).unwrap();
    assert_playable(&small().with_map(Map::new(&corridor)), 8);
}

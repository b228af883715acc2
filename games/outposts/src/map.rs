//! Lays out a map that looks the same from every player's home.

use std::f32::consts::TAU;

use tickloom::math::{self, Vec2};
use tickloom::{PlayerId, Rng};

use crate::terms::Terms;
use crate::{Building, BuildingId, Owner};

/// The width and height of the map. Positions run from 0 to this.
pub const MAP_SIZE: f32 = 1400.0;
/// The plot in the middle of every map. Anyone can afford to build on it from the first tick.
pub const CENTER_PLOT: BuildingId = 0;

/// How far from the middle a building can stand.
const LAND_RADIUS: f32 = 580.0;
const HOME_RADIUS: f32 = 540.0;
/// The extra room around a home, whose camp starts out the largest.
const HOME_MARGIN: f32 = 60.0;
/// About how many sites surround the middle one.
const SITES: usize = 28;
/// Of every so many sites one is an empty plot, and the rest are neutral buildings.
const SITES_PER_PLOT: usize = 4;
/// How many places are tried for each site. More give a more even map.
const CANDIDATES: usize = 80;

/// The buildings at the start of a round: the middle plot, each seat's home in order, and the rest.
/// Their garrisons add up to all the units of the match.
pub(crate) fn generate(terms: &Terms, round: u32) -> Vec<Building> {
    let mut rng = Rng::with_stream(terms.seed, u64::from(round) + 1);
    let players = terms.teams.len();
    let turns: Vec<_> = (0..players).map(|seat| heading(seat as f32 / players as f32)).collect();

    let mut sites = vec![Building::default()];
    for (seat, &turn) in (0..).zip(&turns) {
        let position = turn * -HOME_RADIUS;
        let owner = Owner::Player(PlayerId::new(seat));
        sites.push(Building { position, owner, level: 1, ..Building::default() });
    }
    for ring in 1..SITES.div_ceil(players) {
        let place = roomiest_place(&sites, &turns, &mut rng);
        let level = if ring % SITES_PER_PLOT == 2 { 0 } else { 1 + u8::from(rng.chance(0.3)) };
        let copies = turns.iter().map(|&turn| place.rotate(turn));
        sites.extend(copies.map(|position| Building { position, level, ..Building::default() }));
    }

    for site in &mut sites {
        site.position += Vec2::splat(MAP_SIZE / 2.0);
    }
    share_out_units(&mut sites, terms);
    sites
}

/// The unit vector at this share of a full turn.
pub(crate) fn heading(turns: f32) -> Vec2<f32> {
    Vec2::from_radians(turns * TAU)
}

/// Of some random places, the one that is furthest from all sites and from its own copies.
fn roomiest_place(sites: &[Building], turns: &[Vec2<f32>], rng: &mut Rng) -> Vec2<f32> {
    let mut best = (f32::MIN, Vec2::ZERO);
    for _ in 0..CANDIDATES {
        let place = heading(rng.f32()) * (LAND_RADIUS * math::sqrt(rng.f32()));
        let copies = turns.iter().skip(1).map(|&turn| place.rotate(turn));
        let gaps = sites.iter().map(|site| {
            let margin = if site.owner == Owner::Neutral { 0.0 } else { HOME_MARGIN };
            site.position.distance(place) - margin
        });
        let room = gaps.chain(copies.map(|copy| copy.distance(place))).fold(f32::MAX, math::min);
        if room > best.0 {
            best = (room, place);
        }
    }
    best.1
}

/// Gives the players equal armies, and the neutral buildings the rest by level.
fn share_out_units(sites: &mut [Building], terms: &Terms) {
    let players = terms.teams.len() as u32;
    let army = terms.per_mille(150.min(600 / players));
    let is_neutral = |site: &Building| site.owner == Owner::Neutral;
    let mut units = terms.options.units - army * players;
    let mut levels: u32 =
        sites.iter().filter(|site| is_neutral(site)).map(|site| u32::from(site.level)).sum();
    for site in sites.iter_mut().filter(|site| !site.is_plot()) {
        if is_neutral(site) {
            site.garrison = units * u32::from(site.level) / levels;
            units -= site.garrison;
            levels -= u32::from(site.level);
        } else {
            site.garrison = army;
        }
    }
}

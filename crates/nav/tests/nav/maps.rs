//! Random maps, and the plain search that the others are held to.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::f64::consts::SQRT_2;

use tickloom::Rng;
use tickloom_nav::{Area, Ground, Size, Terrain, Tile};

pub fn open(width: u16, height: u16) -> Terrain {
    Terrain::from_fn(width, height, |_| Ground::OPEN).unwrap()
}

pub fn any_tile(terrain: &Terrain, rng: &mut Rng) -> Tile {
    Tile::new(rng.below(terrain.width().into()) as u16, rng.below(terrain.height().into()) as u16)
}

pub fn any_area(terrain: &Terrain, rng: &mut Rng, side: u32) -> Area {
    Area::new(any_tile(terrain, rng), 1 + rng.below(side) as u16, 1 + rng.below(side) as u16)
}

/// A map with specks and blocks of wall, and in one case of three, costly ground. Some are longer
/// than a word of bits, either way.
pub fn random(rng: &mut Rng) -> Terrain {
    let (long, short) = (1 + rng.below(140) as u16, 1 + rng.below(30) as u16);
    let (width, height) = if rng.chance(0.5) { (long, short) } else { (short, long) };
    let specks = *rng.choose(&[0.0, 0.005, 0.05, 0.3]).unwrap();
    let ground = |_| if rng.chance(specks) { Ground::WALL } else { Ground::OPEN };
    let mut terrain = Terrain::from_fn(width, height, ground).unwrap();
    let has_costs = rng.chance(0.33);
    for _ in 0..rng.below(12) {
        let cost = if has_costs { *rng.choose(&[0, 2, 3, 255]).unwrap() } else { 0 };
        terrain.set(any_area(&terrain, rng, 9), Ground::with_cost(cost));
    }
    terrain
}

/// What a unit of this size pays at `corner`, if it fits.
pub fn cost_at(terrain: &Terrain, corner: Tile, size: Size) -> Option<f64> {
    let costs =
        || Area::new(corner, size.side(), size.side()).tiles().map(|it| terrain.ground(it).cost);
    (costs().min()? > 0).then(|| costs().max().unwrap().into())
}

/// What a step between two tiles costs, if it is allowed.
pub fn step_cost(terrain: &Terrain, from: Tile, to: Tile, size: Size) -> Option<f64> {
    for tile in [from, Tile::new(from.x, to.y), Tile::new(to.x, from.y)] {
        cost_at(terrain, tile, size)?;
    }
    let length = match (from.x.abs_diff(to.x), from.y.abs_diff(to.y)) {
        (0, 1) | (1, 0) => 1.0,
        (1, 1) => SQRT_2,
        _ => return None,
    };
    Some(length * cost_at(terrain, to, size)?)
}

/// The cost to `goal` from every tile that has a way, by Dijkstra's algorithm.
pub fn costs_to(terrain: &Terrain, goal: Tile, size: Size) -> BTreeMap<Tile, f64> {
    let (mut costs, mut queue) = (BTreeMap::new(), BinaryHeap::new());
    queue.extend(cost_at(terrain, goal, size).map(|_| Reverse((0, goal))));
    while let Some(Reverse((bits, tile))) = queue.pop() {
        if costs.contains_key(&tile) {
            continue;
        }
        let cost = f64::from_bits(bits);
        costs.insert(tile, cost);
        for from in Area::new(Tile::new(tile.x.max(1) - 1, tile.y.max(1) - 1), 3, 3).tiles() {
            let step = step_cost(terrain, from, tile, size);
            queue.extend(step.map(|step| Reverse(((cost + step).to_bits(), from))));
        }
    }
    costs
}

/// Whether the line between the middles of two tiles touches a third, by separating axes.
pub fn touches(from: Tile, to: Tile, tile: Tile) -> bool {
    let [from, to, middle] = [from, to, tile].map(Tile::center);
    let sides = [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)]
        .map(|(x, y)| (to - from).cross(middle + [x, y].into() - from));
    middle.clamp(from.min(to), from.max(to)) == middle
        && sides.iter().any(|&side| side <= 0.0)
        && sides.iter().any(|&side| side >= 0.0)
}

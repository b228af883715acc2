//! Shortest paths and flow fields, against the `pathfinding` crate.

use std::hint::black_box;
use std::path::Path;

use pathfinding::prelude::{astar, dijkstra_all};
use tickloom::Rng;
use tickloom_cli_common::files;
use tickloom_nav::{FlowField, Ground, Pathfinder, Size, Terrain, Tile, moving_ai};

use crate::measure::race;
use crate::report::Row;
use crate::{Options, Result};

const PROBLEMS: usize = 100;
const ARMY: usize = 1_000;
const GOALS: usize = 4;
/// How far the two sides' lengths may be apart.
const TOLERANCE: f64 = 0.01;

/// One path between each of some pairs of tiles from all over the map.
pub fn one(options: &Options) -> Result<Vec<Row>> {
    let terrain = load(options.map.as_deref())?;
    let (graph, places) = (Graph::new(&terrain), places(&terrain, 2 * PROBLEMS)?);
    let (problems, _) = places.as_chunks::<2>();

    let (mut pathfinder, mut our_lengths, mut their_lengths) = (Pathfinder::new(), vec![], vec![]);
    let mut ours = || {
        let paths =
            problems.iter().map(|&[from, to]| pathfinder.find(&terrain, from, to, Size::One));
        our_lengths = paths.map(|path| Some(black_box(path)?.cost())).collect();
    };
    let mut peer = || {
        let paths = problems.iter().map(|&[from, to]| graph.shortest_path(from, to));
        their_lengths = paths.map(|path| Some(length(black_box(path)?.1))).collect();
    };
    let [ours, peer] = race(PROBLEMS * 1_000, [&mut ours, &mut peer]);
    compare(&our_lengths, &their_lengths)?;
    Ok(vec![Row::new("path-one", "µs", ours).against("pathfinding, A*", peer).target(20.0)])
}

/// A new field for each of some goals, and from it each unit's next step and the length of its way.
pub fn army(options: &Options) -> Result<Vec<Row>> {
    let terrain = load(options.map.as_deref())?;
    let (graph, places) = (Graph::new(&terrain), places(&terrain, GOALS + ARMY)?);
    let (goals, units) = places.split_at(GOALS);

    let (mut our_lengths, mut their_lengths) = (vec![], vec![]);
    let mut ours = || {
        our_lengths.clear();
        for &goal in goals {
            let field = FlowField::new(&terrain, goal, Size::One);
            let ways = units.iter().map(|&unit| black_box((field.next(unit), field.cost(unit))));
            our_lengths.extend(ways.map(|(_, cost)| cost.map(f64::from)));
        }
    };
    let mut peer = || {
        their_lengths.clear();
        for &goal in goals {
            let mut field = dijkstra_all(&node(goal), |&from| graph.successors(from));
            field.insert(node(goal), (node(goal), 0));
            let ways = units.iter().map(|&unit| black_box(field.get(&node(unit))));
            their_lengths.extend(ways.map(|way| way.map(|&(_, cost)| length(cost))));
        }
    };
    let [ours, peer] = race(GOALS * 1_000_000, [&mut ours, &mut peer]);
    compare(&our_lengths, &their_lengths)?;
    Ok(vec![Row::new("path-army", "ms", ours).against("pathfinding, Dijkstra", peer).target(5.0)])
}

fn compare(ours: &[Option<f64>], theirs: &[Option<f64>]) -> Result<()> {
    let agree = |(ours, theirs): (&Option<f64>, &Option<f64>)| {
        ours.zip(*theirs).is_some_and(|(ours, theirs)| (ours - theirs).abs() <= TOLERANCE)
    };
    if ours.iter().zip(theirs).all(agree) { Ok(()) } else { Err("the lengths differ".into()) }
}

/// The map in a Moving AI file, or else a generated one.
pub fn load(file: Option<&Path>) -> Result<Terrain> {
    let Some(file) = file else { return Ok(generate()) };
    moving_ai::read_map(&files::read_text("map", file)?)
        .map_err(|error| format!("the map {file:?} has a fault in {error}").into())
}

/// 512 by 512 tiles of plains between ridges with ragged edges, from three octaves of value noise.
fn generate() -> Terrain {
    let noise = |tile: Tile, spacing: u16| {
        let height = |right: u16, down: u16| {
            let (x, y) = (tile.x / spacing + right, tile.y / spacing + down);
            Rng::new(u64::from(spacing) << 32 | u64::from(x) << 16 | u64::from(y)).f32()
        };
        let mix = |low: f32, high: f32, at: u16| {
            low + (high - low) * f32::from(at % spacing) / f32::from(spacing)
        };
        let row = |down| mix(height(0, down), height(1, down), tile.x);
        mix(row(0), row(1), tile.y)
    };
    let ground = |tile| {
        let height = 0.7 * noise(tile, 32) + 0.2 * noise(tile, 12) + 0.1 * noise(tile, 3);
        if height > 0.57 { Ground::WALL } else { Ground::OPEN }
    };
    Terrain::from_fn(512, 512, ground).expect("the size is possible")
}

/// Random tiles of the region that holds most of the open ground.
fn places(terrain: &Terrain, count: usize) -> Result<Vec<Tile>> {
    let rng = &mut Rng::new(1);
    let open: Vec<_> = terrain.area().tiles().filter(|&tile| terrain.is_passable(tile)).collect();
    let region = |&seed: &Tile| -> Vec<Tile> {
        open.iter().copied().filter(|&it| terrain.is_reachable(seed, it, Size::One)).collect()
    };
    let seeds = (0..10).filter_map(|_| rng.choose(&open));
    let largest = seeds.map(region).max_by_key(Vec::len).ok_or("the map has no open tile")?;
    Ok((0..count).filter_map(|_| rng.choose(&largest).copied()).collect())
}

/// The map as the peer searches it fastest: a node is one integer, a cost is another, and each
/// tile's legal steps are worked out beforehand.
struct Graph {
    /// For each node, a bit for each of [`STEPS`] that is allowed.
    exits: Vec<u8>,
}

/// A node has the row above this many bits, which hold the column.
const COLUMN_BITS: u32 = Terrain::MAX_SIDE.ilog2();
const STEPS: [(i16, i16); 8] =
    [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
/// Their ratio is √2 to within 2 parts in a million.
const STRAIGHT: u32 = 408;
const DIAGONAL: u32 = 577;

fn node(tile: Tile) -> u32 {
    u32::from(tile.y) << COLUMN_BITS | u32::from(tile.x)
}

fn length(cost: u32) -> f64 {
    f64::from(cost) / f64::from(STRAIGHT)
}

impl Graph {
    fn new(terrain: &Terrain) -> Self {
        let mut exits = vec![0; usize::from(terrain.height()) << COLUMN_BITS];
        for tile in terrain.area().tiles() {
            let is_open = |x, y| {
                let (x, y) = (tile.x.wrapping_add_signed(x), tile.y.wrapping_add_signed(y));
                terrain.is_passable(Tile::new(x, y))
            };
            for (bit, (x, y)) in STEPS.into_iter().enumerate() {
                let is_allowed = is_open(x, y) && is_open(x, 0) && is_open(0, y);
                exits[node(tile) as usize] |= u8::from(is_allowed) << bit;
            }
        }
        Self { exits }
    }

    fn successors(&self, from: u32) -> impl Iterator<Item = (u32, u32)> + use<> {
        let exits = self.exits[from as usize];
        (0..STEPS.len()).filter(move |bit| exits >> bit & 1 == 1).map(move |bit| {
            let (x, y) = STEPS[bit];
            let to = from.wrapping_add_signed((i32::from(y) << COLUMN_BITS) + i32::from(x));
            (to, if bit < 4 { STRAIGHT } else { DIAGONAL })
        })
    }

    /// By A* with the octile distance, which is exact on open ground.
    fn shortest_path(&self, from: Tile, to: Tile) -> Option<(Vec<u32>, u32)> {
        let estimate = |&node: &u32| {
            let across = (node % (1 << COLUMN_BITS)).abs_diff(to.x.into());
            let down = (node >> COLUMN_BITS).abs_diff(to.y.into());
            across.abs_diff(down) * STRAIGHT + across.min(down) * DIAGONAL
        };
        astar(&node(from), |&from| self.successors(from), estimate, |&it| it == node(to))
    }
}

//! How crowded each part of the map is, so that an army can spread out.
//!
//! Shortest paths all brush the same corners, so an army that followed them would file past each
//! corner in ones and twos. Instead, its agents bear toward the emptier side as they go.

use tickloom::math::Vec2;

use super::agent::{Agent, bound};
use crate::terrain::Layer;
use crate::{Terrain, Tile};

/// The side of a cell, in tiles.
const CELL: u16 = 4;
/// Below this density there is room for all, and an agent keeps to the shortest path.
const CROWDED: f32 = 0.3;
/// An agent compares the two points that are this many tiles ahead, and this many to each side.
const PROBE_AHEAD: f32 = 1.0;
const PROBE_ASIDE: f32 = 3.0;
/// A wall counts as this many times as dense as the agent's own place, which keeps an army off corners.
const WALL_DENSITY: f32 = 1.2;
/// The tangent of the turn for each unit of difference in density, and its limit.
const TURN_PER_DENSITY: f32 = 4.0;
const MAX_TURN: f32 = 1.5;

#[derive(Default)]
pub(super) struct Density {
    columns: usize,
    /// The share of each cell that the squares around bodies cover, row by row inside a border.
    cells: Vec<f32>,
}

impl Density {
    pub fn measure(&mut self, terrain: &Terrain, agents: &[&mut Agent]) {
        let cells = |tiles: u16| usize::from(tiles / CELL) + 3;
        self.columns = cells(terrain.width());
        self.cells.clear();
        self.cells.resize(self.columns * cells(terrain.height()), 0.0);
        for agent in agents {
            let Tile { x, y } = agent.tile();
            let cell = usize::from(y / CELL + 1) * self.columns + usize::from(x / CELL + 1);
            let side = 2.0 * agent.radius() / f32::from(CELL);
            self.cells[cell] += side * side;
        }
    }

    /// The direction to take in place of `heading`, if the agent at `from` is in a crowd.
    #[inline]
    pub fn deflect(&self, layer: &Layer, from: Vec2<f32>, heading: Vec2<f32>) -> Option<Vec2<f32>> {
        let here = Some(self.at(from)).filter(|&here| here >= CROWDED)?;
        let probe = |aside: f32| {
            let point = from + heading * PROBE_AHEAD + heading.perp() * aside;
            let is_open = point.x > 0.0 && point.y > 0.0 && layer.is_open(Tile::at(point));
            if is_open { self.at(point) } else { here * WALL_DENSITY }
        };
        let turn = TURN_PER_DENSITY * (probe(-PROBE_ASIDE) - probe(PROBE_ASIDE));
        Some((heading + heading.perp() * bound(turn, -MAX_TURN, MAX_TURN)).normalize_or_zero())
    }

    /// Interpolates between the middles of the four cells around a point on the map.
    #[inline]
    fn at(&self, point: Vec2<f32>) -> f32 {
        let point = point / f32::from(CELL) + Vec2::splat(0.5);
        let Tile { x, y } = Tile::at(point);
        let mix = |low: f32, high: f32, share: f32| low + (high - low) * share;
        let row = |y: u16| {
            let cell = usize::from(y) * self.columns + usize::from(x);
            mix(self.cells[cell], self.cells[cell + 1], point.x - f32::from(x))
        };
        mix(row(y), row(y + 1), point.y - f32::from(y))
    }
}

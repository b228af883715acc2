//! Finds the bodies near a point, at a cost that does not grow with the map.

use std::ops::Range;

use tickloom::math::{self, Vec2};

use super::Agent;
use crate::Size;

/// How far beyond its reach an agent looks for bodies, in tiles.
pub(super) const MARGIN: f32 = 0.3;
/// The most bodies that one agent heeds. Only in a heap are there more.
pub(super) const MAX_NEIGHBORS: usize = 31;
/// The most bodies of one row of cells that an agent looks at, which bounds the cost of a heap.
const MAX_CANDIDATES: usize = 96;
/// The rows of cells are laid end to end this far apart, and wound round a table that is sized by
/// the number of bodies. Cells that meet there are far apart on the map.
const ROW_STRIDE: u32 = 181;
/// Enough that no search meets a cell twice.
const MIN_CELLS: usize = 4096;

/// Gives each agent a place, in an order by size and then by cell. Each size has cells of its own,
/// so that one large body does not widen every search.
#[derive(Default)]
pub(super) struct Neighbors {
    pub positions: Vec<Vec2<f32>>,
    /// For each size its cells, and its largest radius or 0.
    sizes: [(Cells, f32); Size::ALL.len()],
}

impl Neighbors {
    /// Makes room for these agents. Each must then be given to [`Self::place`].
    pub fn count(&mut self, agents: &[&mut Agent]) {
        let mut census = [(0, 0.0); Size::ALL.len()];
        for agent in agents {
            let (count, radius) = &mut census[agent.size() as usize];
            (*count, *radius) = (*count + 1, math::max(*radius, agent.radius()));
        }
        let mut first = 0;
        for (size, (count, radius)) in Size::ALL.into_iter().zip(census) {
            let (cells, largest) = &mut self.sizes[size as usize];
            *largest = radius;
            if count > 0 {
                let points = agents.iter().filter(|it| it.size() == size).map(|it| it.position);
                cells.count(2.0 * (radius + MARGIN), first, count, points);
                first += count;
            }
        }
        self.positions.resize(agents.len(), Vec2::ZERO);
    }

    #[inline]
    pub fn place(&mut self, agent: &Agent) -> usize {
        let place = self.sizes[agent.size() as usize].0.take_place(agent.position);
        self.positions[place] = agent.position;
        place
    }

    /// The places of the other bodies whose edges are within about `distance` of the one at `place`.
    #[inline]
    pub fn near<'a>(
        &self,
        place: usize,
        distance: f32,
        found: &'a mut [u32; MAX_NEIGHBORS + 1],
    ) -> &'a [u32] {
        let (position, mut count) = (self.positions[place], 0);
        for (cells, radius) in self.sizes.iter().filter(|(_, radius)| *radius > 0.0) {
            let range = distance + radius + MARGIN;
            cells.near(position, range, |places| {
                for (other, at) in places.clone().zip(&self.positions[places]).take(MAX_CANDIDATES)
                {
                    found[count] = other as u32;
                    let is_near =
                        (at.distance_squared(position) < range * range) & (other != place);
                    count = (count + usize::from(is_near)).min(MAX_NEIGHBORS);
                }
            });
        }
        &found[..count]
    }
}

/// Sorts points by square cells.
#[derive(Default)]
struct Cells {
    per_tile: f32,
    /// Where each cell's points start in the sorted order, and where the last one's end.
    starts: Vec<u32>,
    mask: u32,
}

impl Cells {
    /// Counts the points of each cell. Their places, which start at `first`, are then to be taken
    /// with [`Self::take_place`].
    fn count(
        &mut self,
        side: f32,
        first: usize,
        count: usize,
        points: impl Iterator<Item = Vec2<f32>>,
    ) {
        let cells = (2 * count).next_power_of_two().max(MIN_CELLS);
        (self.per_tile, self.mask) = (1.0 / side, cells as u32 - 1);
        self.starts.clear();
        self.starts.resize(cells + 1, 0);
        for point in points {
            let cell = self.cell(self.locate(point));
            self.starts[cell] += 1;
        }
        let mut end = first as u32;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
    }

    /// The place of a point that was counted.
    #[inline]
    fn take_place(&mut self, point: Vec2<f32>) -> usize {
        let cell = self.cell(self.locate(point));
        self.starts[cell] -= 1;
        self.starts[cell] as usize
    }

    /// Calls `visit` with places that include those of all points within `range` of `point`.
    #[inline]
    fn near(&self, point: Vec2<f32>, range: f32, mut visit: impl FnMut(Range<usize>)) {
        let (low, high) =
            (self.locate(point - Vec2::splat(range)), self.locate(point + Vec2::splat(range)));
        for y in low.y..high.y + 1 {
            let (first, last) = (self.cell(Vec2::new(low.x, y)), self.cell(Vec2::new(high.x, y)));
            let mut start = self.starts[first] as usize;
            if last < first {
                visit(start..self.starts[self.mask as usize + 1] as usize);
                start = self.starts[0] as usize;
            }
            visit(start..self.starts[last + 1] as usize);
        }
    }

    #[inline]
    fn locate(&self, point: Vec2<f32>) -> Vec2<u32> {
        point.map(|coordinate| u32::from((coordinate * self.per_tile) as u16))
    }

    #[inline]
    fn cell(&self, at: Vec2<u32>) -> usize {
        ((at.y * ROW_STRIDE + at.x) & self.mask) as usize
    }
}

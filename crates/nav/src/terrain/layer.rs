//! The map as units of one size see it: a unit is a point, and the walls have grown to make up.

use std::sync::OnceLock;

use tickloom::math::Vec2;

use super::regions::Regions;
use crate::Tile;
use crate::bits::BitRows;
use crate::tile::STEPS;

/// A line is traced in whole numbers, with this many to a tile.
const SUBTILES: i32 = 256;

pub(crate) struct Layer {
    pub width: u16,
    pub height: u16,
    /// Row by row inside a blocked border, so that every tile has eight neighbours.
    pub costs: Vec<u8>,
    /// In the same order, a bit for each of [`STEPS`] that ends on a passable tile.
    pub surroundings: Vec<u8>,
    /// The passable tiles.
    pub rows: BitRows,
    /// The same, with x and y exchanged.
    pub columns: BitRows,
    /// How many tiles cost more than 1.
    costly_tiles: u32,
    regions: OnceLock<Regions>,
}

/// A layer is cloned in order to be changed, so its regions are left behind.
impl Clone for Layer {
    fn clone(&self) -> Self {
        Self {
            costs: self.costs.clone(),
            surroundings: self.surroundings.clone(),
            rows: self.rows.clone(),
            columns: self.columns.clone(),
            regions: OnceLock::new(),
            ..*self
        }
    }
}

impl Layer {
    pub(super) fn blocked(width: u16, height: u16) -> Self {
        let tiles = (usize::from(width) + 2) * (usize::from(height) + 2);
        Self {
            width,
            height,
            costs: vec![0; tiles],
            surroundings: vec![0; tiles],
            rows: BitRows::new(width, height),
            columns: BitRows::new(height, width),
            costly_tiles: 0,
            regions: OnceLock::new(),
        }
    }

    pub(super) fn set(&mut self, tile: Tile, cost: u8) {
        let index = self.index(tile);
        let old = std::mem::replace(&mut self.costs[index], cost);
        self.costly_tiles = self.costly_tiles + u32::from(cost > 1) - u32::from(old > 1);
        if (old > 0) != (cost > 0) {
            self.rows.set(tile.x, tile.y, cost > 0);
            self.columns.set(tile.y, tile.x, cost > 0);
            for (bit, (x, y)) in STEPS.into_iter().enumerate() {
                let neighbor = self.neighbor(index, (-x, -y));
                self.surroundings[neighbor] ^= 1 << bit;
            }
            self.regions.take();
        }
    }

    /// Whether every passable tile costs 1.
    #[inline]
    pub fn is_uniform(&self) -> bool {
        self.costly_tiles == 0
    }

    pub fn regions(&self) -> &Regions {
        self.regions.get_or_init(|| Regions::of_rows(&self.rows, self.width, self.height))
    }

    /// How far apart two rows are in [`Self::costs`].
    #[inline]
    pub fn stride(&self) -> usize {
        usize::from(self.width) + 2
    }

    /// A tile's place in [`Self::costs`]. One that is off the map is taken to the border.
    #[inline]
    pub fn index(&self, tile: Tile) -> usize {
        let (x, y) = (tile.x.min(self.width), tile.y.min(self.height));
        (usize::from(y) + 1) * self.stride() + usize::from(x) + 1
    }

    /// The place of the tile that is `step` away from the one at `index`.
    #[inline]
    pub fn neighbor(&self, index: usize, (x, y): (i32, i32)) -> usize {
        index.wrapping_add_signed(y as isize * self.stride() as isize + x as isize)
    }

    #[inline]
    pub fn cost(&self, tile: Tile) -> u8 {
        self.costs[self.index(tile)]
    }

    /// The cost of the open tile at `index`. On most maps, that needs no look at memory.
    #[inline]
    pub fn cost_of_open(&self, index: usize) -> u8 {
        if self.is_uniform() { 1 } else { self.costs[index].max(1) }
    }

    #[inline]
    pub fn is_open(&self, tile: Tile) -> bool {
        self.rows.get(tile.x, tile.y)
    }

    /// Whether all eight neighbours of the tile at `index` are open.
    #[inline]
    pub fn is_amid_open(&self, index: usize) -> bool {
        self.surroundings[index] == u8::MAX
    }

    /// A bit for each of [`STEPS`] that a unit on the open tile at `index` may take.
    #[inline]
    pub fn exits(&self, index: usize) -> u8 {
        // Diagonal 4 + n lies between the straight steps n and n + 1.
        let open = self.surroundings[index];
        let next = (open & 0b1110) >> 1 | (open & 1) << 3;
        open & (0b1111 | (open & next) << 4)
    }

    /// Whether a unit on the open tile at `index` may take `step`. A diagonal cuts no corner.
    #[inline]
    pub fn allows(&self, index: usize, (x, y): (i32, i32)) -> bool {
        let is_open = |step| self.costs[self.neighbor(index, step)] > 0;
        is_open((x, y)) && is_open((x, 0)) && is_open((0, y))
    }

    /// Whether the line from a point on an open tile to the middle of `to` enters only open tiles
    /// that cost at most `max_cost`. It looks no farther than `max_tiles`. A line through a corner
    /// enters the tiles on both sides.
    pub fn is_clear(&self, from: Vec2<f32>, to: Tile, max_cost: u8, max_tiles: u32) -> bool {
        let axis = |from: f32, to: u16| {
            let start = (from * SUBTILES as f32) as i32;
            let span = i32::from(to) * SUBTILES + SUBTILES / 2 - start;
            let to_edge = if span < 0 { start % SUBTILES } else { SUBTILES - start % SUBTILES };
            (span.signum(), i64::from(span.abs()), i64::from(to_edge))
        };
        let ((step_x, span_x, edge_x), (step_y, span_y, edge_y)) =
            (axis(from.x, to.x), axis(from.y, to.y));
        let is_fit = |index: usize| self.costs[index].wrapping_sub(1) < max_cost;

        let start = Tile::at(from);
        let mut index = self.index(start);
        let tiles = u32::from(start.x.abs_diff(to.x)) + u32::from(start.y.abs_diff(to.y));
        // Negative while the next column comes before the next row.
        let mut lead = edge_x * span_y - edge_y * span_x;
        for _ in 0..tiles.min(max_tiles) {
            if lead == 0 && !is_fit(self.neighbor(index, (step_x, 0))) {
                return false;
            }
            let (step, change) =
                if lead < 0 { ((step_x, 0), span_y) } else { ((0, step_y), -span_x) };
            (index, lead) = (self.neighbor(index, step), lead + change * i64::from(SUBTILES));
            if !is_fit(index) {
                return false;
            }
        }
        true
    }
}

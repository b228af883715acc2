//! Every tile of a terrain at one time, with the tables that follow from them.

use std::sync::{Arc, OnceLock};

use twox_hash::XxHash3_64;

use super::layer::Layer;
use crate::bits::BitRows;
use crate::{Area, Ground, Size, Tile};

/// Snapshots share a layout, and a change is made to a copy. So a table that is built late still
/// belongs to these very tiles, whatever was rolled back in between.
#[derive(Clone)]
pub(super) struct Layout {
    pub width: u16,
    pub height: u16,
    costs: Vec<u8>,
    pub opaque: BitRows,
    /// The sum of a hash of each tile, so equal maps have equal digests however they came about.
    pub digest: u64,
    layers: [OnceLock<Arc<Layer>>; Size::ALL.len()],
}

impl Layout {
    pub fn new(width: u16, height: u16, mut ground: impl FnMut(Tile) -> Ground) -> Self {
        let mut costs = Vec::with_capacity(usize::from(width) * usize::from(height));
        let (mut opaque, mut digest) = (BitRows::new(width, height), 0_u64);
        for tile in Area::new(Tile::new(0, 0), width, height).tiles() {
            let ground = ground(tile);
            costs.push(ground.cost);
            opaque.set(tile.x, tile.y, ground.is_opaque);
            digest = digest.wrapping_add(hash(tile, ground));
        }
        Self { width, height, costs, opaque, digest, layers: Default::default() }
    }

    #[inline]
    fn index(&self, tile: Tile) -> usize {
        usize::from(tile.y) * usize::from(self.width) + usize::from(tile.x)
    }

    #[inline]
    pub fn ground(&self, tile: Tile) -> Ground {
        if tile.x >= self.width || tile.y >= self.height {
            return Ground::WALL;
        }
        Ground { cost: self.costs[self.index(tile)], is_opaque: self.opaque.get(tile.x, tile.y) }
    }

    /// Changes a tile that is on the map.
    pub fn set(&mut self, tile: Tile, ground: Ground) {
        let (index, old) = (self.index(tile), self.ground(tile));
        self.digest = self.digest.wrapping_sub(hash(tile, old)).wrapping_add(hash(tile, ground));
        self.costs[index] = ground.cost;
        self.opaque.set(tile.x, tile.y, ground.is_opaque);

        for size in Size::ALL {
            if let Some(mut layer) = self.layers[size as usize].take() {
                self.update(Arc::make_mut(&mut layer), tile, size);
                self.layers[size as usize] = layer.into();
            }
        }
    }

    /// The layer of `size`. If it is not there yet, it is made from that of `original`, which
    /// differs from this layout in the `changed` tiles.
    #[inline]
    pub fn layer_from(
        &self,
        original: &Self,
        changed: impl Iterator<Item = Tile>,
        size: Size,
    ) -> &Arc<Layer> {
        if std::ptr::eq(self, original) {
            return self.layer(size);
        }
        self.layers[size as usize].get_or_init(|| {
            let mut layer = Arc::clone(original.layer(size));
            changed.for_each(|tile| self.update(Arc::make_mut(&mut layer), tile, size));
            layer
        })
    }

    fn layer(&self, size: Size) -> &Arc<Layer> {
        self.layers[size as usize].get_or_init(|| {
            let mut layer = Layer::blocked(self.width, self.height);
            for tile in Area::new(Tile::new(0, 0), self.width, self.height).tiles() {
                layer.set(tile, self.cost_of_square(tile, size));
            }
            Arc::new(layer)
        })
    }

    /// Corrects every square of `layer` that covers `tile`.
    fn update(&self, layer: &mut Layer, tile: Tile, size: Size) {
        let back = size.side() - 1;
        for y in tile.y.saturating_sub(back)..=tile.y {
            for corner in (tile.x.saturating_sub(back)..=tile.x).map(|x| Tile::new(x, y)) {
                layer.set(corner, self.cost_of_square(corner, size));
            }
        }
    }

    /// The highest cost in a square, or 0 if any of it is blocked or off the map.
    fn cost_of_square(&self, corner: Tile, size: Size) -> u8 {
        let side = size.side();
        if corner.x + side > self.width || corner.y + side > self.height {
            return 0;
        }
        let rows = (corner.y..corner.y + side).map(|y| self.index(Tile::new(corner.x, y)));
        let costs = rows.flat_map(|start| &self.costs[start..start + usize::from(side)]);
        // Less one, a blocked tile is the highest of all.
        costs.fold(0, |highest, cost| cost.wrapping_sub(1).max(highest)).wrapping_add(1)
    }
}

fn hash(tile: Tile, ground: Ground) -> u64 {
    let ([x0, x1], [y0, y1]) = (tile.x.to_le_bytes(), tile.y.to_le_bytes());
    XxHash3_64::oneshot(&[x0, x1, y0, y1, ground.cost, ground.is_opaque.into()])
}

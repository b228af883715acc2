//! Keeps agents out of walls.
//!
//! On its size's layer, an agent is a circle no wider than a tile. So it can touch only the three
//! tiles around the nearest corner of the tile that it is on.

use tickloom::math::Vec2;

use super::Agent;
use crate::terrain::Layer;
use crate::{Terrain, Tile};

/// The longest move that cannot skip a wall, or the corner between two.
const MAX_STRIDE: f32 = 0.25;
/// The least that a circle keeps from a wall, so that rounding never puts its middle inside.
const MIN_CLEARANCE: f32 = 1.0 / 64.0;

/// Moves an agent that is inside a wall or off the map to the nearest tile at which it fits. False
/// if there is none.
#[inline]
pub(super) fn free(terrain: &Terrain, agent: &mut Agent) -> bool {
    let point = agent.on_layer(agent.position);
    let layer = terrain.layer(agent.size());
    if point.x >= 0.0 && point.y >= 0.0 && layer.is_open(Tile::at(point)) {
        return true;
    }
    let open = terrain.nearest_open(Tile::at(point), agent.size());
    open.inspect(|&open| agent.teleport(agent.standing_at(open))).is_some()
}

/// The walls as one agent meets them.
pub(super) struct Walls<'a> {
    layer: &'a Layer,
    inset: Vec2<f32>,
    clearance: f32,
}

impl<'a> Walls<'a> {
    #[inline]
    pub fn of(terrain: &'a Terrain, agent: &Agent) -> Self {
        let (layer, inset) = (terrain.layer(agent.size()), agent.size().inset());
        let clearance = (agent.radius() - inset).clamp(MIN_CLEARANCE, 0.5);
        Self { layer, inset: Vec2::splat(inset), clearance }
    }

    /// Where a move from an open tile ends, when it slides along the walls that it meets.
    #[inline]
    pub fn slide(&self, from: Vec2<f32>, offset: Vec2<f32>) -> Vec2<f32> {
        let mut point = from - self.inset;
        let strides = 1 + ((offset.x.abs() + offset.y.abs()) / (2.0 * MAX_STRIDE)) as u8;
        let stride = offset / f32::from(strides);
        for _ in 0..strides {
            point = self.push_out(Tile::at(point), point + stride);
        }
        point + self.inset
    }

    /// Moves a point that is on or beside the open `tile` clear of the walls around that tile.
    #[inline]
    fn push_out(&self, tile: Tile, point: Vec2<f32>) -> Vec2<f32> {
        let (middle, index) = (tile.center(), self.layer.index(tile));
        let side = (point - middle).map(|it| if it < 0.0 { -1 } else { 1 });
        let is_wall = |x, y| self.layer.costs[self.layer.neighbor(index, (x, y))] == 0;
        let walls = [is_wall(side.x, 0), is_wall(0, side.y), is_wall(side.x, side.y)];
        if walls == [false; 3] {
            return point;
        }

        // From here on, the corner is the origin, and the tile has positive coordinates.
        let side = side.map(|it| it as f32);
        let corner = middle + side * 0.5;
        let mut gap = Vec2::new((corner.x - point.x) * side.x, (corner.y - point.y) * side.y);
        let clearance = self.clearance;
        let keep_off = |gap: &mut f32| *gap = if *gap < clearance { clearance } else { *gap };
        let round = |gap: &mut Vec2<f32>| {
            let length = gap.length_squared().sqrt();
            if length < clearance {
                *gap *= clearance / length;
            }
        };
        match walls {
            [true, true, _] => [&mut gap.x, &mut gap.y].into_iter().for_each(keep_off),
            [true, false, _] => keep_off(&mut gap.x),
            [false, true, _] => keep_off(&mut gap.y),
            _ if gap.x > 0.0 && gap.y > 0.0 => round(&mut gap),
            _ if gap.x > gap.y => keep_off(&mut gap.x),
            _ => keep_off(&mut gap.y),
        }
        Vec2::new(corner.x - gap.x * side.x, corner.y - gap.y * side.y)
    }
}

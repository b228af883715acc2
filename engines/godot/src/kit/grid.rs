//! The spatial grid.

use godot::prelude::*;
use tickloom::kit::{Aabb, Grid, GridPoint};

use super::ours;

const ALL_LAYERS: u32 = u32::MAX;

/// Finds the points near a place, in the same order on every machine. Make one in each step that needs
/// it. Its answers are indices into the points that it was made of.
#[derive(GodotClass)]
#[class(no_init)]
pub struct TickloomGrid {
    grid: Grid<f32>,
}

#[godot_api]
impl TickloomGrid {
    /// A grid of `points`. The `area` that they are mostly in, and the `cell_size`, change only its
    /// speed: cells about as wide as a search's radius are best.
    #[func]
    fn of(points: PackedVector2Array, area: Rect2, cell_size: f32) -> Gd<Self> {
        let (mut grid, area) = (Grid::default(), Aabb::new(ours(area.position), ours(area.end())));
        let points =
            (0..).zip(points.as_slice()).map(|(id, &point)| GridPoint::new(id, ours(point)));
        grid.rebuild(area, cell_size, points);
        Gd::from_object(Self { grid })
    }

    /// The nearest point within `radius`, or -1. Of equals it is the first.
    #[func]
    fn nearest(&self, center: Vector2, radius: f32) -> i64 {
        self.grid.nearest(ours(center), radius, ALL_LAYERS).map_or(-1, |point| point.id.into())
    }

    /// All the points within `radius`, in rising order.
    #[func]
    fn within(&self, center: Vector2, radius: f32) -> PackedInt32Array {
        let mut ids = Vec::new();
        self.grid.within(ours(center), radius, ALL_LAYERS, &mut ids);
        ids.into_iter().map(|id| id as i32).collect()
    }

    /// Every two points that are within `distance` of each other, in rising order.
    #[func]
    fn pairs(&self, distance: f32) -> Array<Vector2i> {
        let mut pairs = Vec::new();
        self.grid.pairs(distance, &mut pairs);
        pairs.into_iter().map(|(low, high)| Vector2i::new(low as i32, high as i32)).collect()
    }
}

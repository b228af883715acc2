//! Which part of the map a view shows.

use eframe::egui::{Pos2, Rect, Vec2, pos2, vec2};
use tickloom::math;
use tickloom_nav::{Area, Terrain, Tile};

/// The most points for a tile.
const MAX_SCALE: f32 = 40.0;

#[derive(Clone, Copy)]
pub struct Camera {
    pub view: Rect,
    /// The map's size and the middle of the view, in tiles.
    map: Vec2,
    center: Vec2,
    /// Points for each tile.
    pub scale: f32,
}

impl Camera {
    /// Shows the whole map.
    pub fn over(terrain: &Terrain, view: Rect) -> Self {
        let map = vec2(terrain.width().into(), terrain.height().into());
        Self { view, map, center: map / 2.0, scale: (view.size() / map).min_elem() }
    }

    /// Shows `point` in the middle at this scale, or as near to that as the map's edges allow.
    pub fn aim(&mut self, point: math::Vec2<f32>, scale: f32) {
        self.scale = scale.min(MAX_SCALE).max((self.view.size() / self.map).min_elem());
        let half = (self.view.size() / self.scale).min(self.map) / 2.0;
        self.center = vec2(point.x, point.y).max(half).min(self.map - half);
    }

    /// Drags the map by `points`, and zooms by `factor`.
    pub fn drag(&mut self, points: Vec2, factor: f32) {
        self.aim(self.point_at(self.view.center() - points), self.scale * factor);
    }

    #[inline]
    pub fn place(&self, point: math::Vec2<f32>) -> Pos2 {
        self.view.center() + (vec2(point.x, point.y) - self.center) * self.scale
    }

    pub fn place_area(&self, area: Area) -> Rect {
        let size = vec2(area.width.into(), area.height.into());
        Rect::from_center_size(self.place(area.center()), size * self.scale)
    }

    pub fn point_at(&self, screen: Pos2) -> math::Vec2<f32> {
        let point = self.center + (screen - self.view.center()) / self.scale;
        math::Vec2::new(point.x, point.y)
    }

    /// The tiles that are in view.
    pub fn tiles(&self) -> Area {
        let [from, to] = [self.view.min, self.view.max].map(|it| Tile::at(self.point_at(it)));
        Area::new(from, to.x.saturating_sub(from.x) + 1, to.y.saturating_sub(from.y) + 1)
    }

    /// The camera of the small map, in a corner of this one's view.
    pub fn minimap(&self) -> Self {
        let scale = (self.view.size().min_elem() * 0.27).clamp(60.0, 170.0) / self.map.max_elem();
        let size = self.map * scale;
        let corner = pos2(self.view.left() + 6.0, self.view.bottom() - 6.0 - size.y);
        Self { view: Rect::from_min_size(corner, size), center: self.map / 2.0, scale, ..*self }
    }
}

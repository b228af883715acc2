//! Draws every unit, in one batch.

use eframe::egui::{Color32, ColorImage, Mesh, Painter, Rect, TextureHandle, TextureOptions};
use eframe::egui::{Pos2, Vec2, pos2};
use outposts::{Outposts, UnitId};
use tickloom::kit::Smoother;

use super::{Camera, color_of};
use crate::games::Scene;

/// Further than this, a unit that was mispredicted does not glide to its place.
const SNAP_DISTANCE: f32 = 160.0;
/// The smallest radius in points at which a unit can still be seen.
const MIN_RADIUS: f32 = 0.9;
const DOT_PIXELS: usize = 8;
const WHOLE_TEXTURE: Rect = Rect { min: Pos2::ZERO, max: pos2(1.0, 1.0) };

pub struct Troops {
    smoother: Smoother<UnitId>,
    dot: Option<TextureHandle>,
}

impl Default for Troops {
    fn default() -> Self {
        Self { smoother: Smoother::new(SNAP_DISTANCE), dot: None }
    }
}

impl Troops {
    pub fn draw(&mut self, painter: &Painter, camera: Camera, scene: &Scene<'_, Outposts>) {
        let load = || painter.ctx().load_texture("unit", dot(), TextureOptions::LINEAR);
        let mut mesh = Mesh::with_texture(self.dot.get_or_insert_with(load).id());
        let most = scene.state.options().units as usize;
        mesh.reserve_vertices(4 * most);
        mesh.reserve_triangles(2 * most);

        let radius = scene.state.unit_radius() * camera.scale;
        let size = Vec2::splat(2.6 * radius.max(MIN_RADIUS));
        // Units that are drawn too large are drawn fainter, or every camp would be one blot.
        let opacity = (radius / MIN_RADIUS).clamp(0.3, 1.0);
        self.smoother.begin_frame(scene.moment, scene.elapsed);
        for unit in scene.state.units() {
            let center = camera.place(self.smoother.place(unit.id, unit.position));
            let color = color_of(unit.owner);
            let color = match (unit.fighting, unit.marching) {
                (true, _) => color.lerp_to_gamma(Color32::WHITE, 0.4 * unit.health),
                (false, true) => color,
                (false, false) => color.gamma_multiply(0.8 * opacity),
            };
            mesh.add_rect_with_uv(Rect::from_center_size(center, size), WHOLE_TEXTURE, color);
        }
        painter.add(mesh);
    }
}

/// A white disc with a soft edge.
fn dot() -> ColorImage {
    let radius = DOT_PIXELS as f32 / 2.0;
    let pixels = (0..DOT_PIXELS * DOT_PIXELS).map(|index| {
        let pixel = pos2((index % DOT_PIXELS) as f32 + 0.5, (index / DOT_PIXELS) as f32 + 0.5);
        let cover = (radius - pixel.distance(pos2(radius, radius))) / 1.5;
        Color32::WHITE.gamma_multiply(cover.clamp(0.0, 1.0))
    });
    ColorImage::new([DOT_PIXELS; 2], pixels.collect())
}

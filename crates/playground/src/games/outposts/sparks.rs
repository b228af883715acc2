//! Draws the events: blows, captures and new buildings.

use eframe::egui::{Align2, Color32, Painter, Stroke, vec2};
use outposts::{Event, Outposts};

use super::{Camera, color_of};
use crate::games::Scene;
use crate::{paint, theme};

const HIT_SECONDS: f32 = 0.25;
const NEWS_SECONDS: f32 = 1.2;
const RAYS: u8 = 12;

pub fn draw_hits(painter: &Painter, camera: Camera, scene: &Scene<'_, Outposts>) {
    for effect in scene.effects.iter() {
        let Event::Hit { from, at, by, fatal } = effect.event else { continue };
        let Some((progress, opacity)) = effect.playing(HIT_SECONDS) else { continue };
        let color = color_of(by).lerp_to_gamma(Color32::WHITE, 0.6).gamma_multiply(opacity);
        let (from, at) = (camera.place(from), camera.place(at));
        painter.line_segment([from.lerp(at, progress), at], Stroke::new(1.2, color));
        if fatal {
            let radius = (3.0 + 9.0 * paint::ease_out(progress)) * camera.scale;
            painter.circle_stroke(at, radius, Stroke::new(1.0, color));
        }
    }
}

pub fn draw_news(
    painter: &Painter,
    camera: Camera,
    scene: &Scene<'_, Outposts>,
    is_detailed: bool,
) {
    for effect in scene.effects.iter() {
        let (building, by, reach, word) = match effect.event {
            Event::Captured { building, by, .. } => (building, by, 150.0, "Captured"),
            Event::Built { building, by, level: 1 } => (building, by, 90.0, "Built"),
            Event::Built { building, by, .. } => (building, by, 90.0, "Upgraded"),
            _ => continue,
        };
        let Some((progress, opacity)) = effect.playing(NEWS_SECONDS) else { continue };
        let Some(building) = scene.state.buildings.get(usize::from(building)) else { continue };
        let (center, spread) = (camera.place(building.position), paint::ease_out(progress));
        let (radius, color) = (reach * camera.scale * spread, theme::livery(by).color);

        paint::glow(
            painter,
            center,
            radius,
            Color32::WHITE.gamma_multiply(0.7 * (1.0 - spread) * opacity),
        );
        let stroke = Stroke::new(1.0 + 3.0 * (1.0 - progress), color.gamma_multiply(opacity));
        painter.circle_stroke(center, radius, stroke);
        for ray in (0..RAYS).map(|ray| paint::heading(f32::from(ray) / f32::from(RAYS)) * radius) {
            painter.line_segment([center + ray * (0.7 + 0.5 * spread), center + ray * 1.2], stroke);
        }
        if is_detailed {
            let (above, color) =
                (center - vec2(0.0, 18.0 + 22.0 * spread), theme::TEXT.gamma_multiply(opacity));
            paint::title(painter, above, Align2::CENTER_CENTER, word, 14.0, color);
        }
    }
}

//! Draws the buildings and the empty plots.

use eframe::egui::{Align2, Color32, Painter, Pos2, Stroke, vec2};
use outposts::{BUILDING_RADIUS, Building, Outposts};

use super::Camera;
use crate::games::Scene;
use crate::{paint, theme};

/// The radius of a building on the screen, which is never too small to make out its shape.
pub fn radius(camera: Camera, building: &Building) -> f32 {
    let base = (BUILDING_RADIUS * camera.scale).max(5.0);
    base * (0.9 + 0.13 * f32::from(building.level))
}

pub fn draw(painter: &Painter, camera: Camera, scene: &Scene<'_, Outposts>, is_detailed: bool) {
    let world = scene.state;
    for (id, building) in (0..).zip(&world.buildings) {
        let (center, radius) = (camera.place(building.position), radius(camera, building));
        if building.is_plot() {
            let is_open = scene.me.is_some_and(|me| world.can_build(me, id));
            draw_plot(painter, center, radius * 1.25, is_open, scene.time);
            continue;
        }
        draw_tower(painter, center, radius, building);
        if building.capture_progress() > 0.0 {
            let turns = [0.0, building.capture_progress()];
            paint::arc(painter, center, radius * 1.7, turns, Stroke::new(2.5, Color32::WHITE));
        }
        if !is_detailed {
            continue;
        }
        if scene.me.is_some_and(|me| world.can_upgrade(me, id)) {
            let tip = center - vec2(0.0, radius + 9.0 + 1.5 * (scene.time * 4.0).sin());
            let chevron = vec![tip + vec2(-4.0, 4.0), tip, tip + vec2(4.0, 4.0)];
            painter.line(chevron, Stroke::new(2.0, Color32::WHITE));
        }
        let (below, garrison) = (center + vec2(0.0, radius + 3.0), building.garrison.to_string());
        let color = if building.owner.player().is_some() { theme::TEXT } else { theme::MUTED };
        let size = (26.0 * camera.scale).clamp(10.0, 14.0);
        paint::tag(painter, below, Align2::CENTER_TOP, garrison, size, color);
    }
}

/// Its owner's emblem, with a pip for each level.
fn draw_tower(painter: &Painter, center: Pos2, radius: f32, building: &Building) {
    let outline = Stroke::new(radius / 6.0, theme::BACKDROP);
    match building.owner.player() {
        Some(owner) => paint::emblem(painter, center, radius, theme::livery(owner), outline),
        None => drop(painter.circle(center, radius * 0.9, theme::NEUTRAL, outline)),
    }
    let spread = if building.level == 1 { 0.0 } else { radius * 0.33 };
    for pip in 0..building.level {
        let offset = paint::heading(f32::from(pip) / f32::from(building.level)) * spread;
        painter.circle_filled(center + offset, radius * 0.19, theme::BACKDROP);
    }
}

fn draw_plot(painter: &Painter, center: Pos2, radius: f32, is_open: bool, time: f32) {
    let strength = if is_open { 0.75 + 0.2 * (time * 3.0).sin() } else { 0.3 };
    let stroke = Stroke::new((radius / 8.0).max(1.0), theme::TEXT.gamma_multiply(strength));
    for dash in 0..8 {
        let from = dash as f32 / 8.0 + if is_open { time / 20.0 } else { 0.0 };
        paint::arc(painter, center, radius, [from, from + 0.07], stroke);
    }
    for arm in [vec2(0.45, 0.0), vec2(0.0, 0.45)] {
        painter.line_segment([center - arm * radius, center + arm * radius], stroke);
    }
}

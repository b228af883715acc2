//! Shapes that the games have in common.

use std::f32::consts::TAU;

use eframe::egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};

use crate::theme::{self, Livery};

/// The unit vector at this share of a turn, clockwise from straight up.
pub fn heading(turns: f32) -> Vec2 {
    Vec2::angled((turns - 0.25) * TAU)
}

/// Starts fast and ends slowly, from 0 to 1.
pub fn ease_out(progress: f32) -> f32 {
    1.0 - (1.0 - progress.clamp(0.0, 1.0)).powi(3)
}

/// A number from 0 to 1 that looks random, and is the same for the same `seed`.
pub fn noise(seed: u32) -> f32 {
    tickloom::Rng::new(seed.into()).f32()
}

/// Fills the outline around `center`, from one colour in the middle to another at the edge.
pub fn fan(painter: &Painter, center: Pos2, outline: &[Pos2], [inner, outer]: [Color32; 2]) {
    let (mut mesh, corners) = (Mesh::default(), outline.len() as u32);
    mesh.colored_vertex(center, inner);
    for (corner, &point) in (0..).zip(outline) {
        mesh.colored_vertex(point, outer);
        mesh.add_triangle(0, 1 + corner, 1 + (corner + 1) % corners);
    }
    painter.add(mesh);
}

/// A light that fades to nothing at `radius`.
pub fn glow(painter: &Painter, center: Pos2, radius: f32, color: Color32) {
    let outline: [Pos2; 24] = std::array::from_fn(|it| center + heading(it as f32 / 24.0) * radius);
    fan(painter, center, &outline, [color, Color32::TRANSPARENT]);
}

/// Fills `rect` from one colour at its top to another at its bottom.
pub fn gradient(painter: &Painter, rect: Rect, [top, bottom]: [Color32; 2]) {
    let mut mesh = Mesh::default();
    mesh.add_colored_rect(rect, top);
    mesh.vertices.iter_mut().filter(|it| it.pos.y > rect.top()).for_each(|it| it.color = bottom);
    painter.add(mesh);
}

/// The part of a circle between two [headings](heading).
pub fn arc(painter: &Painter, center: Pos2, radius: f32, [from, to]: [f32; 2], stroke: Stroke) {
    let segments = ((to - from).abs() * 40.0).ceil().max(2.0);
    let turns = (0..=segments as u32).map(|step| from + (to - from) * step as f32 / segments);
    painter.line(turns.map(|turn| center + heading(turn) * radius).collect(), stroke);
}

/// A seat's shape, with the area of a circle of `radius`.
pub fn emblem(painter: &Painter, center: Pos2, radius: f32, livery: Livery, outline: Stroke) {
    let (corners, turn) = livery.emblem;
    let side = 1.0 / corners as f32;
    let radius = radius * (TAU * side / (TAU * side).sin()).sqrt();
    let points = (0..corners).map(|it| center + heading((it as f32 + turn) * side) * radius);
    painter.add(Shape::convex_polygon(points.collect(), livery.color, outline));
}

/// Heavy text with a shadow, which can be read on anything.
pub fn title(painter: &Painter, at: Pos2, anchor: Align2, text: &str, size: f32, color: Color32) {
    // Every size is rasterised on its own, so animations must not ask for fractions.
    let galley = painter.layout_no_wrap(text.into(), FontId::proportional(size.round()), color);
    let (corner, weight) = (anchor.anchor_size(at, galley.size()).min, (size / 28.0).max(0.6));
    let shadow = theme::BACKDROP.gamma_multiply(f32::from(color.a()) / 320.0);
    painter.galley_with_override_text_color(
        corner + vec2(weight, weight + 1.0),
        galley.clone(),
        shadow,
    );
    painter.galley(corner, galley.clone(), color);
    painter.galley(corner + vec2(weight, 0.0), galley, color);
}

/// Text on a dark, rounded plate.
pub fn tag(painter: &Painter, at: Pos2, anchor: Align2, text: String, size: f32, color: Color32) {
    let galley = painter.layout_no_wrap(text, FontId::proportional(size.round()), color);
    let padding = vec2(size * 0.4, size * 0.08);
    let plate = anchor.anchor_size(at, galley.size() + 2.0 * padding);
    painter.rect_filled(plate, plate.height() / 2.0, theme::BACKDROP.gamma_multiply(0.8));
    painter.galley(plate.min + padding, galley, color);
}

/// News along the bottom of `view`, on as many lines as it needs.
pub fn banner(painter: &Painter, view: Rect, text: String, color: Color32) {
    let font = FontId::proportional(if view.width() < 500.0 { 14.0 } else { 17.0 });
    let (galley, padding) =
        (painter.layout(text, font, color, view.width() - 40.0), vec2(12.0, 6.0));
    let at = view.center_bottom() - vec2(0.0, 10.0);
    let plate = Align2::CENTER_BOTTOM.anchor_size(at, galley.size() + 2.0 * padding);
    painter.rect_filled(plate, 10, theme::BACKDROP.gamma_multiply(0.9));
    painter.galley(plate.min + padding, galley, color);
}

/// The largest rectangle of this width over height, in the middle of `area`.
pub fn fit(area: Rect, aspect: f32) -> Rect {
    let width = area.width().min(area.height() * aspect).max(1.0);
    Rect::from_center_size(area.center(), vec2(width, width / aspect))
}

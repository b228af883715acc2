//! Draws the place of the duel: a terrace in the mountains, at dusk.

use duel::STAGE_WIDTH;
use eframe::egui::{Color32, Mesh, Painter, Rect, Stroke, lerp, pos2, vec2};

use super::Camera;
use crate::{paint, theme};

const SKY: [Color32; 2] = [Color32::from_rgb(11, 14, 36), Color32::from_rgb(104, 58, 92)];
const FLOOR: [Color32; 2] = [Color32::from_rgb(46, 42, 62), Color32::from_rgb(17, 17, 28)];
const MOON: Color32 = Color32::from_rgb(246, 228, 205);
/// From the furthest: the colour, the height, and the distance between peaks and passes.
const RIDGES: [(Color32, f32, f32); 3] = [
    (Color32::from_rgb(66, 44, 82), 230.0, 95.0),
    (Color32::from_rgb(43, 33, 66), 160.0, 70.0),
    (Color32::from_rgb(26, 23, 47), 90.0, 55.0),
];
/// The floor begins this far behind the fighters' feet.
const HORIZON: f32 = 26.0;
const STARS: u32 = 60;

pub fn draw(painter: &Painter, rect: Rect, camera: Camera, time: f32) {
    let (sky, floor) = rect.split_top_bottom_at_y(camera.place(vec2(0.0, HORIZON)).y);
    paint::gradient(painter, sky, SKY);
    for star in 0..STARS {
        let [x, y, phase] = [0, 1, 2].map(|part| paint::noise(3 * star + part));
        let light = (0.55 + 0.3 * (time * 1.5 + phase * 20.0).sin()) * (1.0 - y);
        let at = pos2(lerp(sky.x_range(), x), lerp(sky.y_range(), 0.7 * y));
        painter.circle_filled(at, 0.6 + phase * camera.scale, MOON.gamma_multiply(light));
    }
    let moon = camera.place(vec2(235.0, 265.0));
    paint::glow(painter, moon, 190.0 * camera.scale, MOON.gamma_multiply(0.22));
    painter.circle_filled(moon, 46.0 * camera.scale, MOON);

    let half_width = rect.width() / 2.0 / camera.scale;
    for (seed, (color, height, gap)) in (1..).zip(RIDGES) {
        let (mut ridge, reach) = (Mesh::default(), (half_width / gap) as i32 + 2);
        for (index, step) in (0..).zip(-reach..=reach) {
            let luck = paint::noise((1000 * seed + step) as u32);
            let peak = height * (0.45 + 0.35 * luck + if step % 2 == 0 { 0.2 } else { 0.0 });
            ridge.colored_vertex(camera.place(vec2(step as f32 * gap, peak)), color);
            ridge.colored_vertex(
                camera.place(vec2(step as f32 * gap, 0.0)),
                color.lerp_to_gamma(SKY[1], 0.25),
            );
            if index > 0 {
                ridge.add_triangle(2 * index - 2, 2 * index - 1, 2 * index);
                ridge.add_triangle(2 * index - 1, 2 * index, 2 * index + 1);
            }
        }
        painter.add(ridge);
    }
    draw_terrace(painter, floor, camera, time);
}

fn draw_terrace(painter: &Painter, floor: Rect, camera: Camera, time: f32) {
    paint::gradient(painter, floor, FLOOR);
    let (seam, depth) =
        (Stroke::new(1.0, Color32::from_black_alpha(70)), floor.height() / camera.scale);
    for x in (-12..=12).map(|board| board as f32 * 75.0) {
        let ends = [vec2(x, HORIZON), vec2(x * (1.0 + depth / 220.0), HORIZON - depth)];
        painter.line_segment(ends.map(|end| camera.place(end)), seam);
    }
    painter.hline(floor.x_range(), floor.top(), Stroke::new(1.0, MOON.gamma_multiply(0.25)));

    // Lantern posts mark the walls.
    for side in [-1.0, 1.0] {
        let x = side * (STAGE_WIDTH as f32 / 2.0 + 14.0);
        let block = |y: f32, width: f32, height: f32, color| {
            let block = Rect::from_center_size(
                camera.place(vec2(x, y)),
                vec2(width, height) * camera.scale,
            );
            painter.rect_filled(block, 3.0 * camera.scale, color);
        };
        let light = theme::WARNING.gamma_multiply(0.3 + 0.04 * (time * 7.0 + side).sin());
        paint::glow(painter, camera.place(vec2(x, 168.0)), 85.0 * camera.scale, light);
        block(74.0, 12.0, 160.0, theme::BACKDROP);
        block(0.0, 28.0, 14.0, theme::BACKDROP);
        block(168.0, 22.0, 28.0, theme::WARNING);
        block(185.0, 34.0, 8.0, theme::BACKDROP);
    }
}

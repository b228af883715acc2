//! Draws the island, and all that is on it in order.

use std::f32::consts::TAU;

use eframe::egui::{Align2, Color32, Painter, Pos2, Rect, Shape, Stroke, vec2};
use outposts::{MAP_SIZE, Outposts, Owner, World};
use tickloom::PlayerId;
use tickloom::math::Vec2;

use super::troops::Troops;
use super::{Camera, buildings, color_of, sparks};
use crate::games::{Scene, View};
use crate::{paint, theme};

const SEA: Color32 = Color32::from_rgb(9, 20, 34);
const SURF: Color32 = Color32::from_rgb(70, 130, 160);
const LAND: [Color32; 2] = [Color32::from_rgb(31, 45, 53), Color32::from_rgb(21, 32, 41)];
const SHORE_RADIUS: f32 = 672.0;
const SHORE_CORNERS: u16 = 120;
/// A map smaller than this leaves out its numbers.
const DETAIL_SIZE: f32 = 240.0;

#[derive(Default)]
pub struct Board {
    troops: Troops,
}

impl View<Outposts> for Board {
    fn draw(&mut self, painter: &Painter, rect: Rect, scene: &Scene<'_, Outposts>) {
        let camera = Camera::new(rect);
        let is_detailed = rect.size().min_elem() >= DETAIL_SIZE;
        painter.rect_filled(rect, 0, SEA);
        draw_island(painter, camera, scene.time);
        draw_roads(painter, camera, scene.state);
        for building in scene.state.buildings.iter().filter(|it| it.owner != Owner::Neutral) {
            let radius = (130.0 + 25.0 * f32::from(building.level)) * camera.scale;
            let tint = color_of(building.owner).gamma_multiply(0.26);
            paint::glow(painter, camera.place(building.position), radius, tint);
        }
        self.troops.draw(painter, camera, scene);
        sparks::draw_hits(painter, camera, scene);
        buildings::draw(painter, camera, scene, is_detailed);
        sparks::draw_news(painter, camera, scene, is_detailed);
        draw_armies(painter, rect, scene, is_detailed);
    }
}

fn draw_island(painter: &Painter, camera: Camera, time: f32) {
    let center = camera.place(Vec2::splat(MAP_SIZE / 2.0));
    let shore = |offset: f32| -> Vec<Pos2> {
        let corner = |corner| {
            let turn = f32::from(corner) / f32::from(SHORE_CORNERS);
            let wave = |count: f32, phase: f32| (turn * TAU * count + phase).sin();
            let bays = 11.0 * wave(5.0, 1.0) + 7.0 * wave(9.0, 4.0) + 3.0 * wave(17.0, 0.0);
            center + paint::heading(turn) * (SHORE_RADIUS + bays + offset) * camera.scale
        };
        (0..SHORE_CORNERS).map(corner).collect()
    };
    for wave in 0..3 {
        let nearness = (time / 12.0 + wave as f32 / 3.0).fract();
        let stroke = Stroke::new(1.0, SURF.gamma_multiply(0.35 * nearness));
        painter.add(Shape::closed_line(shore(110.0 * (1.0 - nearness)), stroke));
    }
    paint::fan(painter, center, &shore(0.0), LAND);
    painter.add(Shape::closed_line(shore(0.0), Stroke::new(1.5, SURF.gamma_multiply(0.6))));
}

/// Joins each pair of sites that has no third one between them.
fn draw_roads(painter: &Painter, camera: Camera, world: &World) {
    let stroke = Stroke::new((4.0 * camera.scale).max(1.0), Color32::from_white_alpha(11));
    let sites = || world.buildings.iter().map(|building| building.position);
    for (index, from) in sites().enumerate() {
        for to in sites().skip(index + 1) {
            if sites().all(|other| (from - other).dot(to - other) >= 0.0) {
                painter.line_segment([camera.place(from), camera.place(to)], stroke);
            }
        }
    }
}

/// A bar along the top that shows each army's share of the units, and a legend under it.
fn draw_armies(painter: &Painter, rect: Rect, scene: &Scene<'_, Outposts>, is_detailed: bool) {
    let world = scene.state;
    let players = || (0..world.players.len() as u8).map(PlayerId::new);
    let owners = || players().map(Owner::Player).chain([Owner::Neutral]);
    let total = owners().map(|owner| world.army_size(owner) as f32).sum::<f32>().max(1.0);
    let mut corner = rect.min;
    for owner in owners() {
        let size = vec2(rect.width() * world.army_size(owner) as f32 / total, 5.0);
        painter.rect_filled(Rect::from_min_size(corner, size), 0, color_of(owner));
        corner.x += size.x;
    }
    for player in players().filter(|_| is_detailed) {
        let (livery, units) = (theme::livery(player), world.army_size(Owner::Player(player)));
        let at = rect.min + vec2(14.0, 20.0 + 18.0 * player.index() as f32);
        let name = if scene.me == Some(player) { "You" } else { livery.name };
        paint::emblem(painter, at, 5.0, livery, Stroke::NONE);
        let text = format!("{name}  {units}");
        paint::title(painter, at + vec2(11.0, 0.0), Align2::LEFT_CENTER, &text, 12.0, livery.color);
    }
}

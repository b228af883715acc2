//! Draws what one team can see of the war, and the small map.

use eframe::egui::{Color32, Mesh, Painter, Rect, Stroke, StrokeKind, Vec2, vec2};
use frontier::{Building, BuildingKind, Frontier, Unit, UnitKind};
use tickloom::Name;
use tickloom::kit::Smoother;
use tickloom_nav::Tile;

use super::camera::Camera;
use super::ground::Ground;
use crate::games::{Scene, View};
use crate::{paint, theme};

/// Further than this, in tiles, a unit that was mispredicted does not glide to its place.
const SNAP_DISTANCE: f32 = 6.0;
/// At first a player sees this many tiles along the view's shorter side.
const FIRST_TILES: f32 = 30.0;
/// With fewer points for a tile than this, every unit is a square.
const DETAIL_SCALE: f32 = 7.0;
/// A view that is smaller than this has no small map.
const MINIMAP_FROM: f32 = 200.0;
const GOLD: Color32 = Color32::from_rgb(250, 214, 90);

pub struct Field {
    /// It is there from the first frame on.
    pub camera: Option<Camera>,
    smoother: Smoother<Name>,
    ground: Ground,
}

impl Default for Field {
    fn default() -> Self {
        Self { camera: None, smoother: Smoother::new(SNAP_DISTANCE), ground: Ground::default() }
    }
}

impl View<Frontier> for Field {
    fn draw(&mut self, painter: &Painter, rect: Rect, scene: &Scene<'_, Frontier>) {
        let (world, mut camera) = (scene.state, Camera::over(&scene.state.terrain, rect));
        let home = scene.me.and_then(|me| world.buildings_of(me).next());
        match (self.camera.filter(|_| scene.me.is_some()), home) {
            (Some(last), _) => camera.aim(last.point_at(last.view.center()), last.scale),
            (None, Some((_, home))) => {
                camera.aim(home.area.center(), rect.size().min_elem() / FIRST_TILES);
            }
            (None, None) => {}
        }
        self.camera = Some(camera);
        self.ground.renew(painter, world, scene.me, scene.time);
        self.smoother.begin_frame(scene.moment, scene.elapsed);

        painter.rect_filled(rect, 0, theme::BACKDROP);
        self.draw_map(painter, &camera, scene, true);
        if scene.me.is_some() && rect.size().min_elem() >= MINIMAP_FROM {
            let minimap = camera.minimap();
            self.draw_map(painter, &minimap, scene, false);
            let shown = minimap.place_area(camera.tiles()).intersect(minimap.view);
            painter.rect_stroke(shown, 0, Stroke::new(1.0, Color32::WHITE), StrokeKind::Inside);
            painter.rect_stroke(
                minimap.view,
                2,
                Stroke::new(2.0, theme::RAISED),
                StrokeKind::Outside,
            );
        }
    }
}

impl Field {
    fn draw_map(
        &mut self,
        painter: &Painter,
        camera: &Camera,
        scene: &Scene<'_, Frontier>,
        is_smooth: bool,
    ) {
        let (world, fog) = (scene.state, scene.me.map(|me| scene.state.fog(me)));
        let is_explored = |tile| fog.is_none_or(|fog| fog.is_explored(tile));
        self.ground.draw(painter, camera, &world.terrain);
        for mine in world.mines.iter().filter(|mine| is_explored(mine.area.corner)) {
            let color = if mine.gold > 0 { GOLD } else { theme::NEUTRAL };
            painter.rect_filled(camera.place_area(mine.area), camera.scale * 0.6, color);
        }
        for building in world.buildings.values() {
            if is_explored(Tile::at(building.area.center())) {
                draw_building(painter, camera, building);
            }
        }

        let (near, mut squares) = (camera.view.expand(camera.scale * 2.0), Mesh::default());
        for (name, unit) in world.units.iter() {
            let position = unit.agent.position();
            let is_ours = scene.me.is_none_or(|me| !world.are_enemies(me, unit.owner));
            let is_seen = is_ours || fog.is_none_or(|fog| fog.is_visible(unit.agent.tile()));
            if !is_seen || !near.contains(camera.place(position)) {
                continue;
            }
            let position = if is_smooth { self.smoother.place(name, position) } else { position };
            let size = (2.0 * unit.agent.radius() * camera.scale).max(1.5);
            let body = Rect::from_center_size(camera.place(position), Vec2::splat(size));
            match camera.scale < DETAIL_SCALE {
                true => squares.add_colored_rect(body, theme::livery(unit.owner).color),
                false => draw_unit(painter, body, unit),
            }
        }
        painter.add(squares);
    }
}

/// Its colour is its owner's, and its shape its kind's.
fn draw_unit(painter: &Painter, body: Rect, unit: &Unit) {
    let (center, radius) = (body.center(), body.width() / 2.0);
    let mut livery = theme::livery(unit.owner);
    if unit.is_fighting {
        livery.color = livery.color.lerp_to_gamma(Color32::WHITE, 0.4);
    }
    livery.emblem = match unit.kind {
        UnitKind::Worker => (10, 0.0),
        UnitKind::Guard => (4, 0.5),
        UnitKind::Archer => (3, 0.0),
        UnitKind::Rider => (4, 0.0),
        UnitKind::Cannon => (6, 0.0),
    };
    paint::emblem(painter, center, radius * 0.85, livery, Stroke::new(1.0, theme::BACKDROP));
    if unit.is_laden {
        painter.circle_filled(center, radius * 0.45, GOLD);
    }
    draw_bar(
        painter,
        body,
        f32::from(unit.health) / f32::from(unit.kind.stats().health),
        theme::GOOD,
    );
}

fn draw_building(painter: &Painter, camera: &Camera, building: &Building) {
    let (rect, livery) = (camera.place_area(building.area), theme::livery(building.owner));
    let stats = building.kind.stats();
    let built = 1.0 - f32::from(building.construction) / f32::from(stats.construction);
    let fill = theme::BACKDROP.lerp_to_gamma(livery.color, 0.15 + 0.3 * built);
    let wall = Stroke::new((camera.scale * 0.15).max(1.0), livery.color);
    painter.rect(rect, camera.scale * 0.3, fill, wall, StrokeKind::Inside);
    if camera.scale < DETAIL_SCALE {
        return;
    }
    let size = if building.kind == BuildingKind::Hall { 0.25 } else { 0.15 };
    paint::emblem(painter, rect.center(), rect.width() * size, livery, Stroke::NONE);
    draw_bar(painter, rect, building.health as f32 / stats.health as f32, theme::GOOD);
    let trained = building.queue.front().map(|(_, kind)| kind.stats().training);
    let work = trained.map_or(1.0, |ticks| f32::from(building.training) / f32::from(ticks));
    let below = rect.translate(vec2(0.0, rect.height() + 5.0));
    draw_bar(painter, below, if built < 1.0 { built } else { work }, theme::TEXT);
}

/// A bar over `body`, unless it would be full.
fn draw_bar(painter: &Painter, body: Rect, share: f32, color: Color32) {
    if share < 1.0 {
        let bar = Rect::from_min_size(body.min - vec2(0.0, 4.0), vec2(body.width(), 2.0));
        painter.rect_filled(bar, 0, theme::BACKDROP);
        painter.rect_filled(bar.with_max_x(bar.left() + bar.width() * share), 0, color);
    }
}

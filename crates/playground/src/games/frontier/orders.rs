//! Turns drags and taps into a selection, orders and scrolling.

use eframe::egui::{Color32, Event, Key, Painter, PointerButton, Pos2, Rect, Response, Stroke};
use eframe::egui::{StrokeKind, Ui, vec2};
use frontier::{BuildingKind, Command, Frontier, Order, Unit, UnitKind, World};
use tickloom::math::Vec2;
use tickloom::{Name, PlayerId};
use tickloom_nav::{Area, Tile};

use super::camera::Camera;
use super::field::Field;
use super::toolbar;
use crate::games::Controls;
use crate::{paint, theme};

/// A press that moves less than this many points is a tap.
const SLOP: f32 = 10.0;
/// How far from a unit a tap still means it, in tiles.
const REACH: f32 = 0.8;
/// In points a second.
const KEY_SPEED: f32 = 700.0;
/// How long the place of an order is marked, in seconds.
const MARK_TIME: f32 = 0.5;

#[derive(Default)]
pub struct Orders {
    selected: Vec<Name>,
    placing: Option<BuildingKind>,
    press: Option<Press>,
    /// Where the last order was for, and when.
    mark: Option<(Vec2<f32>, f64)>,
}

/// A button or a finger that is down.
#[derive(Clone, Copy)]
enum Press {
    OnMap(Pos2),
    OnMinimap,
}

impl Controls<Frontier> for Orders {
    fn toolbar(&mut self, ui: &mut Ui, world: &World, me: PlayerId) -> Option<Command> {
        let command = toolbar::show(ui, world, me, &mut self.placing);
        if theme::button(ui, "Army") {
            self.select(world, me, |unit| unit.kind != UnitKind::Worker);
        }
        command
    }

    /// Follows the pointer's events one by one, so that none is lost when frames are slow.
    fn steer(
        &mut self,
        ui: &Ui,
        area: &Response,
        field: &mut Field,
        world: &World,
        me: PlayerId,
    ) -> Vec<Command> {
        let Some(camera) = &mut field.camera else { return Vec::new() };
        self.selected.retain(|&name| world.units.get(name).is_some());
        self.scroll(ui, area, camera);
        let is_on_map = |point| {
            area.rect.contains(point)
                && ui.ctx().layer_id_at(point).is_none_or(|it| it == area.layer_id)
        };

        let (mut commands, minimap) = (Vec::new(), camera.minimap());
        for event in ui.input(|input| input.events.clone()) {
            let (pos, button, pressed) = match event {
                Event::PointerButton { pos, button, pressed, .. } => (pos, Some(button), pressed),
                Event::PointerMoved(pos) => (pos, None, false),
                _ => continue,
            };
            let point = if minimap.view.contains(pos) { &minimap } else { &*camera }.point_at(pos);
            let mut command = None;
            match (button, pressed) {
                (Some(PointerButton::Secondary), true) if is_on_map(pos) => {
                    command = self.order(world, me, point);
                }
                (Some(PointerButton::Primary), true) if is_on_map(pos) => {
                    let is_on_minimap = minimap.view.contains(pos);
                    self.press =
                        Some(if is_on_minimap { Press::OnMinimap } else { Press::OnMap(pos) });
                }
                (Some(PointerButton::Primary), false) => match self.press.take() {
                    Some(Press::OnMap(from)) if from.distance(pos) < SLOP => {
                        command = self.tap(world, me, point);
                    }
                    Some(Press::OnMap(from)) => {
                        let lasso = Rect::from_two_pos(from, pos);
                        self.select(world, me, |it| {
                            lasso.contains(camera.place(it.agent.position()))
                        });
                    }
                    _ => {}
                },
                _ => {}
            }
            if matches!(self.press, Some(Press::OnMinimap)) {
                camera.aim(minimap.point_at(pos), camera.scale);
            }
            if let Some(command) = command {
                self.mark = Some((point, ui.input(|input| input.time)));
                commands.push(command);
            }
        }
        self.draw(ui, &ui.painter_at(area.rect), camera, world, me);
        commands
    }
}

impl Orders {
    fn scroll(&mut self, ui: &Ui, area: &Response, camera: &mut Camera) {
        let is_hovered = area.contains_pointer();
        ui.input(|input| {
            let axis =
                |less, more| f32::from(input.key_down(less)) - f32::from(input.key_down(more));
            let keys =
                vec2(axis(Key::ArrowLeft, Key::ArrowRight), axis(Key::ArrowUp, Key::ArrowDown));
            camera.drag(keys * KEY_SPEED * input.stable_dt.min(0.1), 1.0);
            if let Some(fingers) = input.multi_touch() {
                self.press = None;
                camera.drag(fingers.translation_delta, fingers.zoom_delta);
            } else if is_hovered {
                camera.drag(input.smooth_scroll_delta, input.zoom_delta());
            }
        });
    }

    fn select(&mut self, world: &World, me: PlayerId, is_meant: impl Fn(&Unit) -> bool) {
        let meant = world.units_of(me).filter(|(_, unit)| is_meant(unit));
        self.selected = meant.map(|(name, _)| name).collect();
    }

    fn tap(&mut self, world: &World, me: PlayerId, point: Vec2<f32>) -> Option<Command> {
        if let Some(kind) = self.placing {
            let corner = site_at(kind, point).corner;
            self.placing.take_if(|_| world.can_build(me, kind, corner))?;
            return Some(Command::Build { kind, corner });
        }
        match unit_at(world.units_of(me), point) {
            Some(own) => self.selected = vec![own],
            None => return self.order(world, me, point),
        }
        None
    }

    fn order(&self, world: &World, me: PlayerId, point: Vec2<f32>) -> Option<Command> {
        let (tile, fog) = (Tile::at(point), world.fog(me));
        let building = world.buildings.iter().find(|(_, it)| {
            it.area.contains(tile) && world.are_enemies(me, it.owner) && fog.is_any_visible(it.area)
        });
        let enemy = unit_at(world.enemies_seen_by(me), point).or(building.map(|(name, _)| name));
        let order = match (enemy, world.mines.iter().find(|mine| mine.area.contains(tile))) {
            (Some(enemy), _) => Order::Attack(enemy),
            (_, Some(mine)) => Order::Gather(mine.area.corner),
            _ => Order::Assault(tile),
        };
        let units = self.selected.iter().copied().collect();
        (!self.selected.is_empty()).then_some(Command::Order { units, order })
    }

    fn draw(&self, ui: &Ui, painter: &Painter, camera: &Camera, world: &World, me: PlayerId) {
        let white = Stroke::new(1.0, Color32::from_white_alpha(200));
        for unit in self.selected.iter().filter_map(|&name| world.units.get(name)) {
            let center = camera.place(unit.agent.position());
            let radius = unit.agent.radius() * camera.scale + 1.5;
            let covers_minimap = camera.minimap().view.expand(radius).contains(center);
            if camera.view.contains(center) && !covers_minimap {
                painter.circle_stroke(center, radius, white);
            }
        }
        let (pointer, time) = ui.input(|input| (input.pointer.latest_pos(), input.time));
        if let (Some(kind), Some(pointer)) = (self.placing, pointer) {
            let site = site_at(kind, camera.point_at(pointer));
            let color =
                if world.can_build(me, kind, site.corner) { theme::GOOD } else { theme::DANGER };
            painter.rect_filled(camera.place_area(site), 3, color.gamma_multiply(0.5));
        } else if let (Some(Press::OnMap(from)), Some(pointer)) = (self.press, pointer) {
            let fill = Color32::from_white_alpha(16);
            painter.rect(Rect::from_two_pos(from, pointer), 0, fill, white, StrokeKind::Inside);
        }
        if let Some((point, given_at)) = self.mark {
            let left = 1.0 - paint::ease_out((time - given_at) as f32 / MARK_TIME);
            let stroke = Stroke::new(2.0, theme::GOOD.gamma_multiply(left));
            painter.circle_stroke(camera.place(point), 4.0 + 18.0 * left, stroke);
        }
    }
}

/// The tiles of a building whose middle is at `point`.
fn site_at(kind: BuildingKind, point: Vec2<f32>) -> Area {
    let side = kind.stats().side;
    Area::new(Tile::at(point - Vec2::splat(f32::from(side - 1) / 2.0)), side, side)
}

fn unit_at<'a>(units: impl Iterator<Item = (Name, &'a Unit)>, point: Vec2<f32>) -> Option<Name> {
    let distances = units.map(|(name, unit)| (name, unit.agent.position().distance(point)));
    let nearest = distances.min_by(|one, other| one.1.total_cmp(&other.1));
    nearest.filter(|&(_, distance)| distance <= REACH).map(|(name, _)| name)
}

#[cfg(test)]
mod tests {
    use tickloom::{Game, Setup};

    use super::*;

    #[test]
    fn taps_select_march_and_gather() {
        let (world, me) = (Frontier.start(&Setup::new(7, 2)), PlayerId::new(0));
        let (name, unit) = world.units_of(me).next().unwrap();
        let far = world.buildings_of(PlayerId::new(1)).next().unwrap().1.area.center();
        let mut orders = Orders::default();
        assert_eq!(orders.tap(&world, me, far), None, "nothing is selected");
        assert_eq!(orders.tap(&world, me, unit.agent.position()), None);

        let of = |order| Some(Command::Order { units: [name].into_iter().collect(), order });
        // The enemy's hall is in the fog, so it is only a place to march to.
        assert_eq!(orders.tap(&world, me, far), of(Order::Assault(Tile::at(far))));
        let mine = world.mines[0].area;
        assert_eq!(orders.order(&world, me, mine.center()), of(Order::Gather(mine.corner)));
    }
}

//! Turns taps and drags into orders.

use eframe::egui::{Button, Color32, CursorIcon, Event, Painter, Pos2, Response};
use eframe::egui::{PointerButton, Shape, Stroke, Ui};
use outposts::{BuildingId, Command, Outposts, Owner, World};
use tickloom::PlayerId;

use super::board::Board;
use super::{Camera, buildings};
use crate::games::Controls;
use crate::{paint, theme};

/// How far from a building a pointer still means it: on the map, and at least in points.
const REACH: f32 = 75.0;
const FINGER: f32 = 24.0;

pub struct Orders {
    selected: Vec<BuildingId>,
    percent: u8,
    press: Option<Press>,
}

/// A button or a finger that is down.
struct Press {
    on: Option<BuildingId>,
    /// Until it leaves where it began it is a tap, however long it lasts.
    has_left: bool,
}

impl Default for Orders {
    fn default() -> Self {
        Self { selected: Vec::new(), percent: 75, press: None }
    }
}

impl Controls<Outposts> for Orders {
    fn toolbar(&mut self, ui: &mut Ui, world: &World, me: PlayerId) -> Option<Command> {
        ui.weak("Send");
        theme::choice(ui, &mut self.percent, &[(50, "50%"), (75, "75%"), (100, "All")]);
        if ui.button("Select all").clicked() {
            self.selected = (0..=BuildingId::MAX).filter(|&id| owns(world, me, id)).collect();
        }
        let ready = self.selected.iter().copied().find(|&id| world.can_upgrade(me, id));
        let own = self.selected.iter().filter_map(|&id| world.buildings.get(usize::from(id)));
        let own = own.chain(world.buildings.iter().filter(|it| it.owner == Owner::Player(me)));
        let cost = own.filter_map(|building| world.upgrade_cost(building)).next();
        let label = cost.map_or("Upgrade".into(), |cost| format!("Upgrade for {cost}"));
        let button = ui
            .add_enabled(ready.is_some(), Button::new(label))
            .on_hover_text("Or tap the selected outpost again.")
            .on_disabled_hover_text("Select an outpost that shows an arrow.");
        ui.weak(format!("Build on a + for {}", world.build_cost()));
        ready.filter(|_| button.clicked()).map(|building| Command::Upgrade { building })
    }

    /// Follows the pointer's events one by one. egui's own clicks and drags are judged by the
    /// frame, and get lost when frames are slow.
    fn steer(
        &mut self,
        ui: &Ui,
        view: &Response,
        _: &mut Board,
        world: &World,
        me: PlayerId,
    ) -> Vec<Command> {
        self.selected.retain(|&id| owns(world, me, id));
        let camera = Camera::new(view.rect);
        let is_on_map = |point| {
            view.rect.contains(point)
                && ui.ctx().layer_id_at(point).is_none_or(|it| it == view.layer_id)
        };
        let site_at = |point| nearest_site(world, camera, point).filter(|_| is_on_map(point));

        let mut commands = Vec::new();
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::PointerMoved(point) => self.drag(world, me, site_at(point)),
                Event::PointerButton {
                    pos, button: PointerButton::Primary, pressed: true, ..
                } => {
                    self.press =
                        is_on_map(pos).then(|| Press { on: site_at(pos), has_left: false });
                }
                Event::PointerButton { pos, button: PointerButton::Primary, .. } => {
                    commands.extend(self.release(world, me, site_at(pos)));
                }
                _ => {}
            }
        }

        let pointer = view.interact_pointer_pos().or(view.hover_pos());
        let site = pointer.and_then(site_at);
        if site.is_some() {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
        }
        self.draw(&ui.painter_at(view.rect), camera, world, pointer, site);
        commands
    }
}

impl Orders {
    /// A drag selects the player's buildings that it passes.
    fn drag(&mut self, world: &World, me: PlayerId, site: Option<BuildingId>) {
        if let Some(press) = self.press.as_mut().filter(|press| press.on != site) {
            press.has_left = true;
            let passed = [press.on, site];
            self.select(world, me, passed);
        }
    }

    fn release(
        &mut self,
        world: &World,
        me: PlayerId,
        site: Option<BuildingId>,
    ) -> Option<Command> {
        self.drag(world, me, site);
        if self.press.take()?.has_left {
            self.send(world, site?)
        } else {
            self.tap(world, me, site)
        }
    }

    fn select(&mut self, world: &World, me: PlayerId, sites: [Option<BuildingId>; 2]) {
        for id in sites.into_iter().flatten() {
            if owns(world, me, id) && !self.selected.contains(&id) {
                self.selected.push(id);
            }
        }
    }

    fn tap(&mut self, world: &World, me: PlayerId, site: Option<BuildingId>) -> Option<Command> {
        let Some(id) = site else {
            self.selected.clear();
            return None;
        };
        if world.buildings[usize::from(id)].is_plot() {
            world.can_build(me, id).then_some(Command::Build { plot: id })
        } else if self.selected == [id] {
            self.selected.clear();
            world.can_upgrade(me, id).then_some(Command::Upgrade { building: id })
        } else if self.selected.is_empty() {
            self.select(world, me, [site, None]);
            None
        } else {
            self.send(world, id)
        }
    }

    fn send(&mut self, world: &World, to: BuildingId) -> Option<Command> {
        let from: Vec<_> = self.selected.iter().copied().filter(|&id| id != to).collect();
        if from.is_empty() || world.buildings[usize::from(to)].is_plot() {
            return None;
        }
        self.selected.clear();
        Some(Command::Send { from, to, percent: self.percent })
    }

    /// Rings the selection, and shows where it would march.
    fn draw(
        &self,
        painter: &Painter,
        camera: Camera,
        world: &World,
        pointer: Option<Pos2>,
        site: Option<BuildingId>,
    ) {
        let ring = |id: BuildingId, stroke: Stroke| {
            let building = &world.buildings[usize::from(id)];
            let (center, radius) =
                (camera.place(building.position), 1.4 * buildings::radius(camera, building) + 4.0);
            // It is open at the bottom, where the garrison is written.
            paint::arc(painter, center, radius, [-0.36, 0.36], stroke);
            (center, radius)
        };
        let faint = Stroke::new(1.5, Color32::from_white_alpha(150));
        let target = site.map(|id| ring(id, faint)).or(pointer.map(|point| (point, 0.0)));
        for &id in &self.selected {
            let (from, gap) = ring(id, Stroke::new(2.0, Color32::WHITE));
            if let Some((to, end_gap)) =
                target.filter(|(to, end_gap)| from.distance(*to) > gap + end_gap)
            {
                let way = (to - from).normalized();
                painter.extend(Shape::dashed_line(
                    &[from + way * gap, to - way * end_gap],
                    faint,
                    7.0,
                    5.0,
                ));
            }
        }
    }
}

fn owns(world: &World, me: PlayerId, id: BuildingId) -> bool {
    world.buildings.get(usize::from(id)).is_some_and(|it| it.owner == Owner::Player(me))
}

fn nearest_site(world: &World, camera: Camera, point: Pos2) -> Option<BuildingId> {
    let distances =
        (0..).zip(&world.buildings).map(|(id, it)| (id, camera.place(it.position).distance(point)));
    let (id, distance) = distances.min_by(|one, other| one.1.total_cmp(&other.1))?;
    (distance <= (REACH * camera.scale).max(FINGER)).then_some(id)
}

#[cfg(test)]
mod tests {
    use tickloom::{Game, Setup};

    use super::*;

    #[test]
    fn taps_select_send_build_and_upgrade() {
        let (world, me, home, enemy) = (Outposts.start(&Setup::new(7, 2)), PlayerId::new(0), 1, 2);
        let mut orders = Orders::default();
        let mut taps = |sites: &[Option<BuildingId>]| -> Vec<Command> {
            sites.iter().filter_map(|&site| orders.tap(&world, me, site)).collect()
        };
        assert_eq!(taps(&[Some(enemy), Some(enemy)]), []);
        assert_eq!(taps(&[Some(home), None, Some(enemy)]), []);
        let attack = Command::Send { from: vec![home], to: enemy, percent: 75 };
        assert_eq!(taps(&[Some(home), Some(enemy), Some(enemy)]), [attack]);
        assert_eq!(taps(&[Some(home), Some(home)]), [Command::Upgrade { building: home }]);
        assert_eq!(taps(&[Some(outposts::CENTER_PLOT)]), [Command::Build { plot: 0 }]);
    }

    #[test]
    fn a_drag_sends_only_from_the_players_own_buildings() {
        let (world, me, home, enemy) = (Outposts.start(&Setup::new(7, 2)), PlayerId::new(0), 1, 2);
        let drag = |from, to| {
            let press = Some(Press { on: Some(from), has_left: false });
            let mut orders = Orders { press, ..Orders::default() };
            orders.drag(&world, me, None);
            orders.release(&world, me, Some(to))
        };
        let attack = Command::Send { from: vec![home], to: enemy, percent: 75 };
        assert_eq!(drag(home, enemy), Some(attack));
        assert_eq!((drag(enemy, home), drag(home, home)), (None, None));
    }
}

//! The units whose turn it is fight, gather, or go on with their orders.

use tickloom::Tick;
use tickloom::kit::{Aabb, GridPoint};
use tickloom::math::Vec2;
use tickloom_nav::{AgentStatus, Area, Tile};

use crate::{BEAT, BuildingKind, Order, Unit, UnitKind, World};

/// The gold that a worker carries.
const LOAD: u32 = 10;
/// About twice the usual sight, which is what searches are fastest with.
const CELL_SIZE: f32 = 12.0;

/// A unit or a building, by its position in the world's list. That holds until the dead are buried.
#[derive(Clone, Copy)]
enum Target {
    Unit(usize),
    Building(usize),
}

/// Units that do not `take_part` neither act nor are found as targets.
pub(crate) fn act(world: &mut World, tick: Tick, takes_part: impl Fn(&Unit) -> bool) {
    list_targets(world, &takes_part);
    let turn = (tick.get() % BEAT) as u8;
    for position in 0..world.units.len() {
        let unit = &world.units.values()[position];
        if unit.turn != turn || !takes_part(unit) {
            continue;
        }
        let mut unit = *unit;
        match (choose_target(world, &unit), unit.order) {
            (Some(target), _) => fight(world, &mut unit, target),
            (None, Order::Gather(_)) if unit.is_laden => deliver(world, &mut unit),
            (None, Order::Gather(mine)) => dig(world, &mut unit, mine),
            (None, Order::Attack(_)) => unit.obey(Order::Stop),
            // Its fight is over, so it takes its order up again.
            (None, order) if unit.is_fighting => unit.obey(order),
            // It has arrived, and keeps the place that it has found among its group.
            (None, _) if unit.agent.status() != AgentStatus::Moving => unit.order = Order::Stop,
            (None, _) => {}
        }
        *world.units.at_mut(position) = unit;
    }
}

/// Fills the grid with the units and then the buildings, each on the layer of its side.
fn list_targets(world: &mut World, takes_part: impl Fn(&Unit) -> bool) {
    let World { terms, terrain, units, buildings, targets, .. } = world;
    let buildings = (units.len() as u32..).zip(buildings.values());
    let buildings = buildings.map(|(id, it)| (id, it.area.center(), it.owner));
    let units = (0..).zip(units.values()).filter(|(_, it)| takes_part(it));
    let units = units.map(|(id, it)| (id, it.agent.position(), it.owner));
    let points = units.chain(buildings).map(|(id, position, owner)| {
        GridPoint::new(id, position).on_layers(1 << terms.side(owner))
    });
    targets.rebuild(Aabb::new(Vec2::ZERO, terrain.area().center() * 2.0), CELL_SIZE, points);
}

fn choose_target(world: &World, unit: &Unit) -> Option<Target> {
    let fog = world.fog(unit.owner);
    let is_fair_game = |target: &Target| match *target {
        Target::Unit(position) => {
            let it = &world.units.values()[position];
            it.health > 0
                && world.are_enemies(unit.owner, it.owner)
                && fog.is_visible(it.agent.tile())
        }
        Target::Building(position) => {
            let it = &world.buildings.values()[position];
            world.are_enemies(unit.owner, it.owner) && fog.is_any_visible(it.area)
        }
    };
    match unit.order {
        Order::Attack(name) => (world.units.position(name).map(Target::Unit))
            .or_else(|| world.buildings.position(name).map(Target::Building))
            .filter(is_fair_game),
        Order::Move(_) | Order::Gather(_) => None,
        Order::Stop if unit.kind == UnitKind::Worker => None,
        Order::Stop | Order::Assault(_) => {
            let target = |id: u32| match (id as usize).checked_sub(world.units.len()) {
                Some(position) => Target::Building(position),
                None => Target::Unit(id as usize),
            };
            let (sight, enemies) = (unit.kind.stats().sight, !(1 << world.terms.side(unit.owner)));
            let accept = |id| is_fair_game(&target(id));
            let found =
                world.targets.nearest_where(unit.agent.position(), sight.into(), enemies, accept);
            found.map(|point| target(point.id))
        }
    }
}

fn fight(world: &mut World, unit: &mut Unit, target: Target) {
    let stats = unit.kind.stats();
    unit.is_fighting = true;
    match target {
        Target::Unit(position) => {
            let victim = world.units.at_mut(position);
            let reach = stats.radius + stats.range + victim.agent.radius();
            if unit.agent.position().distance(victim.agent.position()) <= reach {
                halt(unit);
                victim.health = victim.health.saturating_sub(stats.damage);
            } else {
                unit.agent.approach(victim.agent.position(), reach);
            }
        }
        Target::Building(position) => {
            if close_in(unit, world.buildings.values()[position].area) {
                halt(unit);
                let victim = world.buildings.at_mut(position);
                victim.health = victim.health.saturating_sub(stats.damage.into());
            }
        }
    }
}

/// Those who shoot make way for others. If they stood firm, a row of them would cork a narrow pass.
fn halt(unit: &mut Unit) {
    if unit.kind.stats().range > 1.0 { unit.agent.stop() } else { unit.agent.hold() }
}

fn dig(world: &mut World, worker: &mut Unit, tile: Tile) {
    let mine = world.mines.iter_mut().find(|it| it.area.contains(tile) && it.gold >= LOAD);
    let Some(mine) = mine else { return worker.obey(Order::Stop) };
    if close_in(worker, mine.area) {
        (mine.gold, worker.is_laden) = (mine.gold - LOAD, true);
    }
}

fn deliver(world: &mut World, worker: &mut Unit) {
    let buildings = world.buildings_of(worker.owner).map(|(_, building)| building);
    let halls = buildings.filter(|it| it.kind == BuildingKind::Hall && it.construction == 0);
    let distance = |area: &Area| area.center().distance(worker.agent.position()) as u32;
    let Some(hall) = halls.map(|hall| hall.area).min_by_key(distance) else {
        return worker.obey(Order::Stop);
    };
    if close_in(worker, hall)
        && let Some(owner) = world.players.get_mut(worker.owner.index())
    {
        (owner.gold, worker.is_laden) = (owner.gold.saturating_add(LOAD), false);
    }
}

/// Whether `area` is in the unit's reach. If not, the unit walks to the nearest place beside it.
fn close_in(unit: &mut Unit, area: Area) -> bool {
    let (stats, position) = (unit.kind.stats(), unit.agent.position());
    let half = Vec2::new(area.width, area.height).map(|side| f32::from(side) / 2.0 + stats.radius);
    let beside = position.clamp(area.center() - half, area.center() + half);
    let is_in_reach = beside.distance(position) <= stats.range;
    if !is_in_reach {
        unit.agent.approach(beside, stats.range / 2.0);
    }
    is_in_reach
}

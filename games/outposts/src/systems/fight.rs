//! Gives units their turns, on which they arrive in camp and strike the nearest enemy.

use tickloom::kit::{Aabb, GridPoint};
use tickloom::math::Vec2;
use tickloom::{Step, Tick};

use crate::owner::Army;
use crate::unit::Unit;
use crate::{Event, MAP_SIZE, MAX_HITS_PER_TICK, Outposts, World};

/// Units take turns, so only one in so many searches the grid on a tick.
const TICKS_PER_TURN: u32 = 8;
/// A blow takes this much health, and up to 3 more by luck.
const DAMAGE: u8 = 3;
/// How many of a match's slots tell of their hits. Choosing by slot, and not the first few of a
/// tick, keeps a correction in one battle from changing the events of another.
const TELLING_SLOTS: u32 = MAX_HITS_PER_TICK as u32 * TICKS_PER_TURN;

pub(crate) fn fight(world: &mut World, step: &mut Step<'_, Outposts>) {
    fill_grid(world);
    let tick = step.tick();
    let slots = world.units.len().min(world.positions.len()) as u32;
    // The first turn of each run of this many slots tells.
    let turns_per_teller = slots.div_ceil(TELLING_SLOTS).max(1);

    let turns = (tick.get() % TICKS_PER_TURN..slots).step_by(TICKS_PER_TURN as usize);
    for (turn, slot) in (0_u32..).zip(turns) {
        let before = world.units[slot as usize];
        if !before.is_alive() {
            continue;
        }
        let position = world.positions[slot as usize];
        let mut unit = arrive(world, before, position);
        let enemies = world.terms.enemies(unit.army);
        let victim = world.grid.nearest(position, world.terms.reach, enemies);
        unit.fighting = victim.is_some();
        // A row that is not written is not saved.
        if unit != before {
            world.units[slot as usize] = unit;
        }

        let Some(victim) = victim else { continue };
        let damage = DAMAGE + luck(slot, tick) + home_advantage(world, &unit);
        let health = &mut world.units[victim.id as usize].health;
        let fatal = (1..=damage).contains(health);
        *health = health.saturating_sub(damage);
        if turn.is_multiple_of(turns_per_teller) {
            let by = unit.army.into();
            step.emit(Event::Hit { from: position, at: victim.position, by, fatal });
        }
    }
}

fn fill_grid(world: &mut World) {
    let map = Aabb::new(Vec2::ZERO, Vec2::splat(MAP_SIZE));
    let slots = (0..).zip(world.units.iter().zip(world.positions.iter()));
    let points = slots
        .filter(|(_, (unit, _))| unit.is_alive())
        .map(|(slot, (unit, &at))| GridPoint::new(slot, at).on_layers(unit.army.layer()));
    world.grid.rebuild(map, 2.0 * world.terms.reach, points);
}

/// Ends the march of a unit that has reached its camp, and hands it to a teammate who owns that.
fn arrive(world: &World, mut unit: Unit, position: Vec2<f32>) -> Unit {
    let Some(building) = world.building(unit.camp) else { return unit };
    if unit.marching {
        let edge = world.terms.camp_radius(building.crowd()) + world.terms.reach;
        unit.marching = position.distance_squared(building.position) > edge * edge;
    }
    let host = Army::from(building.owner);
    if !unit.marching && !world.terms.are_enemies(unit.army, host) {
        unit.army = host;
    }
    unit
}

/// The extra damage of a unit that defends an upgraded building.
fn home_advantage(world: &World, unit: &Unit) -> u8 {
    let home = world.building(unit.camp).filter(|camp| unit.is_camping_for(camp.owner.into()));
    home.map_or(0, |building| building.level.clamp(1, crate::MAX_LEVEL) - 1)
}

/// From 0 to 3. A shared generator would let one corrected blow change every later one on the map.
fn luck(slot: u32, tick: Tick) -> u8 {
    let mixed = (slot ^ tick.get().wrapping_mul(0x85eb_ca6b)).wrapping_mul(0x9e37_79b1);
    (mixed >> 30) as u8
}

#[cfg(test)]
mod tests {
    use tickloom::check::Run;
    use tickloom::{PlayerId, Setup};

    use super::*;

    #[test]
    fn of_two_targets_at_the_same_distance_the_lower_id_is_struck() {
        for (low, high) in [(-1.0, 1.0), (1.0, -1.0)] {
            let mut run = Run::new(Outposts, Setup::new(0, 2)).unwrap();
            let world = run.state_mut();
            // Nobody walks, so the distances stay exactly equal.
            let mut terms = crate::terms::Terms::new(&Setup::new(0, 2));
            terms.posts.iter_mut().for_each(|post| post.pace = 0.0);
            world.terms = tickloom::Static::new(terms);
            for (slot, seat, x) in [(1, 0, 0.0), (2, 1, low), (3, 1, high)] {
                world.units[slot].army = PlayerId::new(seat).into();
                world.positions[slot] = Vec2::new(8.0 + x, 8.0);
            }
            run.step();
            let is_hurt = |slot: usize| run.state().units[slot].health < Unit::FULL_HEALTH;
            assert_eq!([is_hurt(2), is_hurt(3)], [true, false]);
        }
    }
}

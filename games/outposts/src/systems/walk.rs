//! Moves every unit toward its post in the camp that it is bound for.

use tickloom::Step;
use tickloom::math::{self, Vec2};

use crate::{BuildingId, Outposts, TICK_RATE, World, map};

/// In map units a second.
const SPEED: f32 = 75.0;
/// Fighters push on slowly. If they stood still, a whole army would pile up on one line.
const FIGHTING_SPEED: f32 = 18.0;
/// How long a garrison takes to patrol once round its building.
const PATROL_TICKS: u32 = 40 * TICK_RATE;

pub(crate) fn walk(world: &mut World, step: &Step<'_, Outposts>) {
    // A row for every id spares the loop a bounds check.
    let mut camps = [(Vec2::ZERO, 0.0); 1 << BuildingId::BITS];
    for (camp, building) in camps.iter_mut().zip(&world.buildings) {
        *camp = (building.position, world.terms.camp_radius(building.crowd()));
    }
    let heading = map::heading((step.tick().get() % PATROL_TICKS) as f32 / PATROL_TICKS as f32);
    let strides = [SPEED * step.dt(), FIGHTING_SPEED * step.dt()];

    let units = world.units.iter().zip(&world.terms.posts);
    for (position, (unit, post)) in world.positions.iter_mut().zip(units) {
        let (center, radius) = camps[usize::from(unit.camp)];
        let way = post.place(center, radius, heading) - *position;
        let stride = strides[usize::from(unit.fighting)] * post.pace;
        let distance = math::sqrt(way.length_squared());
        *position += way * (stride / if distance > stride { distance } else { stride });
    }
}

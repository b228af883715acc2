//! Keeps the fighters out of each other, and lands their attacks.

use tickloom::math::Fixed;
use tickloom::{PlayerId, Step};

use crate::stage::{WALLS, pillar, point};
use crate::{Bout, Duel, Event, FIGHTER_SIZE, Fighter, Phase};

/// Damage is a roll below this.
const DAMAGE_BOUND: u32 = 20;
/// A block lets one in so many points of damage through.
const BLOCK_DIVISOR: u8 = 4;
const HIT_KNOCKBACK: Fixed = Fixed::from_int(620);
const BLOCK_KNOCKBACK: Fixed = Fixed::from_int(160);

/// Pushes them apart sideways only, so that neither ends up standing on the other.
pub(crate) fn push_apart([first, second]: &mut [Fighter; 2]) {
    if !first.body.placed().overlaps(&second.body.placed()) {
        return;
    }
    let shapes = (first.body.shape, second.body.shape);
    (first.body.shape, second.body.shape) = (pillar(FIGHTER_SIZE.x), pillar(FIGHTER_SIZE.x));
    // A pillar is sunk in the floor, so only the side walls can be in its way.
    first.body.resolve(&mut second.body, &WALLS[1..]);
    (first.body.shape, second.body.shape) = shapes;
}

/// Both attacks are judged on the state before either lands, so neither seat has the edge.
pub(crate) fn strike(bout: &mut Bout, step: &mut Step<'_, Duel>) {
    if bout.phase != Phase::Fight {
        return;
    }
    let lands = |attacker: &Fighter, victim: &Fighter| {
        attacker.armed && attacker.faces(victim) && attacker.distance(victim) <= attacker.reach()
    };
    let [first, second] = &bout.fighters;
    let landed = [lands(first, second), lands(second, first)];

    for by in (0..2).map(PlayerId::new).filter(|by| landed[by.index()]) {
        let roll = bout.rng.below(DAMAGE_BOUND) as u8;
        let [first, second] = &mut bout.fighters;
        let (attacker, victim) = if by.index() == 0 { (first, second) } else { (second, first) };
        let blocked = victim.stance.current().is_blocking() && victim.faces(attacker);
        let (damage, knockback) =
            if blocked { (roll / BLOCK_DIVISOR, BLOCK_KNOCKBACK) } else { (roll, HIT_KNOCKBACK) };

        attacker.armed = false;
        victim.health = victim.health.saturating_sub(damage);
        victim.body.velocity.x = knockback * attacker.facing();
        victim.reel(blocked);
        // Against the wall the victim has nowhere to go, and would be hit without end.
        attacker.body.velocity.x = -knockback * attacker.facing() / 4;

        let chest = point(-attacker.facing() * FIGHTER_SIZE.x / 2, FIGHTER_SIZE.y * 2 / 3);
        let at = victim.body.position + chest;
        step.emit(if blocked {
            Event::Blocked { by, damage, at }
        } else {
            Event::Hit { by, damage, at }
        });
    }
}

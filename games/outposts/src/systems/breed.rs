//! Keeps the number of units steady: the old retire, and buildings breed in place of the fallen.
//!
//! Births go to the buildings by their fertility, whoever lost the units. So over time a player's
//! share of all units follows their share of the land.

use tickloom::Tick;

use crate::owner::Army;
use crate::{Building, TICK_RATE, World};

/// Each slot's unit retires this often, so that armies follow the land even in peace.
const LIFE_TICKS: u32 = 60 * TICK_RATE;
/// One in so many vacant slots is filled on each tick.
const TICKS_TO_REFILL: u64 = 6;
/// The brood that makes one unit.
const BIRTH: u32 = 256;

pub(crate) fn breed(world: &mut World) {
    let slots = world.units.len().min(world.positions.len());
    let alive: u64 = Army::all().map(|army| u64::from(world.army_size(army.into()))).sum();
    let vacancies = (slots as u64).saturating_sub(alive);
    let fertility: u64 = world.buildings.iter().map(Building::fertility).map(u64::from).sum();
    let brood = vacancies * u64::from(BIRTH) / TICKS_TO_REFILL;

    let mut unsearched = 0;
    for (camp, building) in (0..=u8::MAX).zip(&mut world.buildings) {
        building.works = building.works.saturating_sub(1);
        let share = (brood * u64::from(building.fertility())).div_ceil(fertility.max(1));
        building.brood = building.brood.saturating_add(share as u32);
        while building.brood >= BIRTH
            && let Some(skipped) =
                world.units[unsearched..slots].iter().position(|unit| !unit.is_alive())
        {
            let slot = unsearched + skipped;
            unsearched = slot + 1;
            let army = Army::from(building.owner);
            world.units[slot] = world.units[slot].successor(army, camp);
            world.positions[slot] = building.position;
            building.brood -= BIRTH;
            building.garrison = building.garrison.saturating_add(1);
            building.committed[army.index()] = building.committed[army.index()].saturating_add(1);
        }
    }
}

/// Ends the lives of the players' units whose slots are due.
pub(crate) fn retire(world: &mut World, tick: Tick) {
    // A stride with no factor in common with a life spreads a garrison's turns over all of it.
    let first = tick.get() % LIFE_TICKS * 667 % LIFE_TICKS;
    for slot in (first as usize..world.units.len()).step_by(LIFE_TICKS as usize) {
        if world.units[slot].army != Army::NEUTRAL {
            world.units[slot].health = 0;
        }
    }
}

//! Counts who is in each camp, and hands buildings to attackers who hold them.

use tickloom::Step;

use crate::building::CAPTURE_TICKS;
use crate::owner::Army;
use crate::terms::Terms;
use crate::{Building, BuildingId, Event, Outposts, Owner, World};

/// Attackers hold a camp when they outnumber its garrison by more than this to one.
const ODDS_TO_HOLD: u32 = 3;
/// More than any map has.
const COUNTED_CAMPS: usize = 64;

/// The units of each army that belong to one camp.
#[derive(Clone, Copy, Default)]
struct Census {
    /// Those that have arrived, then those on their way.
    by_marching: [[u32; Army::COUNT]; 2],
}

pub(crate) fn besiege(world: &mut World, step: &mut Step<'_, Outposts>) {
    let mut camps = [Census::default(); COUNTED_CAMPS];
    for unit in world.units.iter() {
        let census = &mut camps[usize::from(unit.camp) % COUNTED_CAMPS];
        census.by_marching[usize::from(unit.marching)][unit.army.index()] +=
            u32::from(unit.is_alive());
    }

    for ((id, building), census) in (0..).zip(&mut world.buildings).zip(&camps) {
        let [present, marching] = &census.by_marching;
        building.committed = std::array::from_fn(|army| present[army] + marching[army]);
        count(building, present, &world.terms);
        if let Some(event) = advance_siege(id, building, present, &world.terms) {
            count(building, present, &world.terms);
            step.emit(event);
        }
    }
}

fn count(building: &mut Building, present: &[u32; Army::COUNT], terms: &Terms) {
    let host = Army::from(building.owner);
    let enemies = Army::all().filter(|&army| terms.are_enemies(host, army));
    building.garrison = present[host.index()];
    building.besiegers = enemies.map(|army| present[army.index()]).sum();
}

fn advance_siege(
    id: BuildingId,
    building: &mut Building,
    present: &[u32; Army::COUNT],
    terms: &Terms,
) -> Option<Event> {
    if building.besiegers <= building.garrison.saturating_mul(ODDS_TO_HOLD) {
        building.siege = building.siege.saturating_sub(1);
        return None;
    }
    building.siege = building.siege.saturating_add(1).min(CAPTURE_TICKS);
    if building.siege < CAPTURE_TICKS {
        return None;
    }

    // The largest army takes it, and of equal ones the lowest seat.
    let from = building.owner;
    let enemies = Army::all().filter(|&army| terms.are_enemies(from.into(), army));
    let largest = enemies.min_by_key(|army| std::cmp::Reverse(present[army.index()]))?;
    let by = Owner::from(largest).player()?;
    building.owner = Owner::Player(by);
    building.level = building.level.saturating_sub(u8::from(from != Owner::Neutral)).max(1);
    (building.siege, building.brood) = (0, 0);
    Some(Event::Captured { building: id, by, from })
}

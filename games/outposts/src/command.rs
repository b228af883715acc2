//! What a player can order, and what each order does.

use serde::{Deserialize, Serialize};
use tickloom::PlayerId;

use crate::building::WORKS_TICKS;
use crate::owner::Army;
use crate::{BuildingId, Event, Owner, World};

/// An order. One that makes no sense, or that events have overtaken, does nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Command {
    /// Sends a share of some garrisons to attack or reinforce a building. Units that reach a
    /// teammate's building become the teammate's.
    Send {
        /// The buildings to send from. Those that are not the player's are passed over.
        from: Vec<BuildingId>,
        /// Any building, but no empty plot.
        to: BuildingId,
        /// The share of each garrison, from 1 to 100. It is rounded up to whole units.
        percent: u8,
    },
    /// Raises a building's level, for [`World::upgrade_cost`] units of its garrison.
    Upgrade {
        /// One of the player's buildings.
        building: BuildingId,
    },
    /// Builds on an empty plot at once, for [`World::build_cost`] units from the player's nearest
    /// building that has them.
    Build {
        /// Any empty plot.
        plot: BuildingId,
    },
    /// Plants the player's flag, to point something out. Even a beaten player can.
    Flag {
        /// Any building or plot.
        at: BuildingId,
    },
}

impl Command {
    /// Carries the order out if it can be, and returns what there is to tell.
    pub(crate) fn run(&self, world: &mut World, player: PlayerId) -> Option<Event> {
        match *self {
            Self::Send { ref from, to, percent } => send(world, player, from, to, percent),
            Self::Upgrade { building } => return upgrade(world, player, building),
            Self::Build { plot } => return build(world, player, plot),
            Self::Flag { at } => {
                world.building(at)?;
                world.players.get_mut(player.index())?.flag = Some(at);
            }
        }
        None
    }
}

fn send(world: &mut World, player: PlayerId, from: &[BuildingId], to: BuildingId, percent: u8) {
    if !(1..=100).contains(&percent) || world.building(to).is_none_or(|site| site.is_plot()) {
        return;
    }
    // Each unit adds `percent` to its camp's debt and leaves when that passes 100, which takes
    // units evenly from all over the camp.
    let mut debts = [None; 1 << BuildingId::BITS];
    for &source in from.iter().filter(|&&source| source != to) {
        debts[usize::from(source)] = world.building_of(player, source).map(|_| 99_u8);
    }
    if debts.iter().all(Option::is_none) {
        return;
    }

    let army = Army::from(player);
    for slot in 0..world.units.len() {
        let unit = world.units[slot];
        let Some(debt) = &mut debts[usize::from(unit.camp)] else { continue };
        if !unit.is_camping_for(army) {
            continue;
        }
        *debt += percent;
        if *debt >= 100 {
            *debt -= 100;
            let source = &mut world.buildings[usize::from(unit.camp)];
            source.garrison = source.garrison.saturating_sub(1);
            let unit = &mut world.units[slot];
            (unit.camp, unit.marching) = (to, true);
        }
    }
}

fn upgrade(world: &mut World, player: PlayerId, building: BuildingId) -> Option<Event> {
    let cost = world.upgrade_cost(world.building(building)?)?;
    world.can_upgrade(player, building).then(|| {
        pay(world, building, cost);
        raise(world, player, building)
    })
}

fn build(world: &mut World, player: PlayerId, plot: BuildingId) -> Option<Event> {
    let sponsor = world.sponsor(player, plot)?;
    pay(world, sponsor, world.build_cost());
    Some(raise(world, player, plot))
}

/// Uses up `cost` units of a garrison that has them.
fn pay(world: &mut World, camp: BuildingId, mut cost: u32) {
    let building = &mut world.buildings[usize::from(camp)];
    building.garrison -= cost;
    let army = Army::from(building.owner);
    for slot in 0..world.units.len() {
        let unit = world.units[slot];
        if cost > 0 && unit.camp == camp && unit.is_camping_for(army) {
            world.units[slot].health = 0;
            cost -= 1;
        }
    }
}

fn raise(world: &mut World, by: PlayerId, id: BuildingId) -> Event {
    let building = &mut world.buildings[usize::from(id)];
    building.owner = Owner::Player(by);
    building.level += 1;
    building.works = WORKS_TICKS;
    Event::Built { building: id, by, level: building.level }
}

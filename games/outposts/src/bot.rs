//! A player that expands, defends, and attacks where it has the numbers.

use tickloom::{PlayerId, Rng};

use crate::owner::Army;
use crate::world::least;
use crate::{Building, BuildingId, Command, Owner, World};

/// The share of a garrison that goes on an attack.
const ATTACK_PERCENT: u8 = 75;
/// The share of a garrison that moves up to the front at a time.
const ADVANCE_PERCENT: u8 = 25;
/// The odds that it wants before it attacks.
const ATTACK_ODDS: f32 = 1.6;
/// How far it marches troops to a fight.
const MARCH: f32 = 650.0;

/// A sensible next order for `me`. With nothing better to do it plants its flag, so the answer is
/// `None` only on a map with no buildings.
pub fn bot(world: &World, me: PlayerId, rng: &mut Rng) -> Option<Command> {
    let bot = Bot { world, me };
    let urgent = match rng.below(4) {
        0 => bot.build(rng).or_else(|| bot.upgrade(rng)),
        1 => bot.defend(),
        _ => None,
    };
    urgent
        .or_else(|| bot.attack(rng))
        .or_else(|| bot.upgrade(rng))
        .or_else(|| bot.advance(rng))
        .or_else(|| Some(Command::Flag { at: pick(world.sites(), rng)?.0 }))
}

struct Bot<'a> {
    world: &'a World,
    me: PlayerId,
}

impl Bot<'_> {
    /// Builds on a plot that no enemy player is much nearer to.
    fn build(&self, rng: &mut Rng) -> Option<Command> {
        let plots = self.world.sites().filter(|&(id, plot)| {
            let rivals = self.targets().filter(|(_, other)| other.owner != Owner::Neutral);
            self.world.can_build(self.me, id) && gap(plot, self.own()) < 1.2 * gap(plot, rivals)
        });
        Some(Command::Build { plot: pick(plots, rng)?.0 })
    }

    fn upgrade(&self, rng: &mut Rng) -> Option<Command> {
        let calm = self.own().filter(|(_, own)| self.forces(own).hostile == 0.0);
        let (building, _) = pick(calm.filter(|&(id, _)| self.world.can_upgrade(self.me, id)), rng)?;
        Some(Command::Upgrade { building })
    }

    /// Reinforces the building that can be saved with the fewest units.
    fn defend(&self) -> Option<Command> {
        let shortfalls = self.own().map(|(id, own)| (self.forces(own).shortfall(1.0), (id, own)));
        let (id, building) = least(shortfalls.filter(|&(shortfall, _)| shortfall > 0.0))?;
        self.muster(id, building, self.forces(building).shortfall(1.2))
    }

    /// Attacks a near and weak building, if it can gather enough units.
    fn attack(&self, rng: &mut Rng) -> Option<Command> {
        let token_force = self.world.terms.per_mille(8) as f32;
        let choices = self.targets().filter_map(|(id, target)| {
            let needed = self.forces(target).shortfall(ATTACK_ODDS) + token_force;
            let effort = (needed + 3.0 * token_force) * gap(target, self.own());
            (needed > token_force / 2.0)
                .then(|| (effort * (1.0 + rng.f32() / 2.0), (id, target, needed)))
        });
        let (id, target, needed) = least(choices)?;
        self.muster(id, target, needed)
    }

    /// Moves some of a calm garrison to the nearest fight that it has a part in, or to a building
    /// that is nearer to the enemy.
    fn advance(&self, rng: &mut Rng) -> Option<Command> {
        let calm = self.own().filter(|(_, own)| own.garrison > 0 && own.besiegers == 0);
        let (from, rear) = pick(calm, rng)?;
        let danger = gap(rear, self.targets());
        let fights = self.world.sites().filter(|&(id, site)| {
            let Forces { friendly, hostile } = self.forces(site);
            id != from && hostile > 0.0 && friendly > hostile / 2.0
        });
        let ahead = self.own().filter(|(_, own)| gap(own, self.targets()) < danger * 0.7);
        let to = least(fights.chain(ahead).map(|(id, site)| (site.distance_squared(rear), id)))?;
        Some(Command::Send { from: vec![from], to, percent: ADVANCE_PERCENT })
    }

    /// Sends at least `needed` units from the nearest calm buildings, if they have that many.
    fn muster(&self, to: BuildingId, target: &Building, mut needed: f32) -> Option<Command> {
        let mut from = Vec::new();
        while needed > 0.0 {
            let calm = self.own().filter(|&(id, own)| {
                id != to && !from.contains(&id) && own.besiegers <= own.garrison / 8
            });
            let distances = calm.map(|(id, own)| (own.distance_squared(target), (id, own)));
            let (id, source) = least(distances.filter(|&(gap, _)| gap < MARCH * MARCH))?;
            needed -= source.garrison as f32 * f32::from(ATTACK_PERCENT) / 100.0;
            from.push(id);
        }
        Some(Command::Send { from, to, percent: ATTACK_PERCENT })
    }

    fn own(&self) -> impl Iterator<Item = (BuildingId, &Building)> {
        self.world.buildings_of(self.me)
    }

    fn targets(&self) -> impl Iterator<Item = (BuildingId, &Building)> {
        let me = Owner::Player(self.me);
        let built = self.world.sites().filter(|(_, site)| !site.is_plot());
        built.filter(move |(_, building)| self.world.are_enemies(me, building.owner))
    }

    fn forces(&self, building: &Building) -> Forces {
        let mut forces = Forces { friendly: 0.0, hostile: 0.0 };
        for army in Army::all() {
            let is_hostile = self.world.terms.are_enemies(self.me.into(), army);
            let side = if is_hostile { &mut forces.hostile } else { &mut forces.friendly };
            *side += building.committed[army.index()] as f32;
        }
        forces
    }
}

/// The units that are at a building or on their way to it.
struct Forces {
    friendly: f32,
    hostile: f32,
}

impl Forces {
    /// How many more units it takes to have these odds.
    fn shortfall(&self, odds: f32) -> f32 {
        self.hostile * odds - self.friendly
    }
}

/// The square of the distance from `site` to the nearest of `others`.
fn gap<'a>(site: &Building, others: impl Iterator<Item = (BuildingId, &'a Building)>) -> f32 {
    others.map(|(_, other)| other.distance_squared(site)).fold(f32::INFINITY, tickloom::math::min)
}

/// One of `choices`, each equally likely.
fn pick<T>(choices: impl Iterator<Item = T>, rng: &mut Rng) -> Option<T> {
    (1..).zip(choices).filter(|&(seen, _)| rng.below(seen) == 0).last().map(|(_, choice)| choice)
}

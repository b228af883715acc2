//! A player that keeps its workers busy, spends its gold, defends its home, and attacks in waves.
//!
//! It remembers nothing. Each command follows from the state alone, so the same function serves as
//! a client's bot and, inside the step, as the computer.

use tickloom::math::Vec2;
use tickloom::{NameSet, PlayerId, Rng};
use tickloom_nav::{AgentStatus, Tile};

use crate::map::square_around;
use crate::terms::Camp;
use crate::{Building, BuildingKind, Command, Order, Unit, UnitKind, World};

/// The most units that it selects at once. An order for so many fits in one datagram.
const SELECTION: usize = 200;
const WORKERS_WANTED: usize = 12;
/// It saves for more barracks until it has this many buildings.
const BUILDINGS_WANTED: usize = 4;
/// New troops wait this share of the way from home to the middle of the map.
const RALLY: f32 = 0.3;
/// An enemy this many tiles from a building is a threat to it.
const ALARM: u16 = 10;

/// A sensible next command for `me`, if there is one. It sees no enemy unit through the fog.
pub fn bot(world: &World, me: PlayerId, rng: &mut Rng) -> Option<Command> {
    let bot = Bot { world, me, camp: world.terms.camp(me)? };
    let chore = match rng.below(4) {
        0 => bot.build(rng).or_else(|| bot.train(rng)),
        1 => bot.defend(rng),
        2 => bot.focus_fire(rng),
        _ => bot.gather(),
    };
    chore
        .or_else(|| bot.launch_a_wave(rng))
        .or_else(|| bot.rally(rng))
        .or_else(|| bot.train(rng))
        .or_else(|| bot.press_on(rng))
        .or_else(|| bot.repeat_an_order(rng))
}

struct Bot<'a> {
    world: &'a World,
    me: PlayerId,
    camp: &'a Camp,
}

impl Bot<'_> {
    /// Puts barracks near its home.
    fn build(&self, rng: &mut Rng) -> Option<Command> {
        let kind = BuildingKind::Barracks;
        let near = square_around(self.camp.home, 10);
        let sites = near.tiles().filter(|&corner| self.world.can_build(self.me, kind, corner));
        Some(Command::Build { kind, corner: pick(sites, rng)? })
    }

    fn train(&self, rng: &mut Rng) -> Option<Command> {
        let idle = self.world.buildings_of(self.me).filter(|(_, it)| it.queue.is_empty());
        let (building, chosen) = pick(idle, rng)?;
        let kind = *rng.choose(chosen.kind.trains(self.camp.faction))?;
        let is_wanted = match kind {
            UnitKind::Worker => self.units().filter(|it| it.kind == kind).count() < WORKERS_WANTED,
            _ => self.buildings().count() >= BUILDINGS_WANTED || rng.chance(0.2),
        };
        (is_wanted && self.world.can_train(self.me, building, kind))
            .then_some(Command::Train { building, kind })
    }

    /// Calls the nearest troops to a building that is threatened: two for each enemy there.
    fn defend(&self, rng: &mut Rng) -> Option<Command> {
        let near = square_around(pick(self.buildings(), rng)?.area.corner, ALARM);
        let enemies = self.world.enemies_seen_by(self.me).map(|(_, enemy)| enemy.agent.tile());
        let threats: Vec<_> = enemies.filter(|&tile| near.contains(tile)).collect();
        let goal = *rng.choose(&threats)?;

        let distance = |unit: &Unit| unit.agent.position().distance(goal.center()) as u32;
        let mut distances: Vec<_> = self.troops().map(distance).collect();
        distances.sort();
        let reach = *distances.get(2 * threats.len()).or(distances.last())?;
        let is_coming = |unit: &Unit| matches!(unit.order, Order::Assault(to) if near.contains(to));
        self.order(Order::Assault(goal), |it| {
            distance(it) <= reach && !it.is_fighting && !is_coming(it)
        })
    }

    /// Has some who are fighting turn on the weakest enemy near them.
    fn focus_fire(&self, rng: &mut Rng) -> Option<Command> {
        let fighter = pick(self.troops().filter(|it| it.is_fighting), rng)?;
        let near = square_around(fighter.agent.tile(), 2);
        let is_near = |unit: &Unit| near.contains(unit.agent.tile());
        let enemies = self.world.enemies_seen_by(self.me).filter(|(_, it)| is_near(it));
        let (weakest, _) = enemies.min_by_key(|(_, enemy)| enemy.health)?;
        self.order(Order::Attack(weakest), is_near)
    }

    /// Sends idle workers to the nearest mine that has gold left.
    fn gather(&self) -> Option<Command> {
        let mines = self.world.mines.iter().filter(|mine| mine.gold > 0).map(|it| it.area.corner);
        let mine = nearest(mines, self.camp.home.center())?;
        self.order(Order::Gather(mine), is_idle)
    }

    /// Rallies new troops, or sends on those that are idle abroad. New units are at the end of the
    /// list, so these have mostly only just come to be, or have only been predicted.
    fn rally(&self, rng: &mut Rng) -> Option<Command> {
        let is_free = |unit: &Unit| is_idle(unit) && !self.is_waiting(unit);
        let newest = self.troops().rfind(|unit| is_free(unit))?.agent.position();
        let goal = if self.is_home(newest) {
            self.rally_point()
        } else {
            self.objective(newest).unwrap_or_else(|| self.anywhere(rng))
        };
        let is_alike = |unit: &Unit| self.is_home(unit.agent.position()) == self.is_home(newest);
        self.order(Order::Assault(goal), |it| is_free(it) && is_alike(it))
    }

    /// Sends off the troops at home, once there are half an army of them, or on a whim.
    fn launch_a_wave(&self, rng: &mut Rng) -> Option<Command> {
        let at_home = self.troops().filter(|it| self.is_home(it.agent.position())).count();
        if 2 * at_home < self.world.terms.army as usize && !rng.chance(0.01) {
            return None;
        }
        // Half of the waves set out for any place, and so come at the enemy from another side.
        let goal = self.objective(self.camp.home.center()).filter(|_| rng.chance(0.5));
        let goal = goal.unwrap_or_else(|| self.anywhere(rng));
        let rally = Order::Assault(self.rally_point());
        self.order(Order::Assault(goal), |it| {
            (is_idle(it) || it.order == rally) && self.is_home(it.agent.position())
        })
    }

    /// Turns some troops that are on the attack toward the objective that is now nearest to them.
    fn press_on(&self, rng: &mut Rng) -> Option<Command> {
        let is_marching = |unit: &Unit| {
            let is_abroad = |tile: Tile| !self.is_home(tile.center());
            let is_outbound = matches!(unit.order, Order::Assault(goal) if is_abroad(goal));
            is_outbound && !unit.is_fighting && is_abroad(unit.agent.tile())
        };
        let leader = pick(self.troops().filter(|it| is_marching(it)), rng)?;
        let (near, place) = (square_around(leader.agent.tile(), 12), leader.agent.position());
        let order = Order::Assault(self.objective(place)?);
        self.order(order, |it| near.contains(it.agent.tile()) && is_marching(it))
    }

    /// Tells some marching troops again where to go. That changes nothing, but people do it all the
    /// time, and a bot is there to give the network their traffic.
    fn repeat_an_order(&self, rng: &mut Rng) -> Option<Command> {
        let is_marching = |unit: &Unit| unit.agent.goal().is_some() && !unit.is_fighting;
        let leader = pick(self.troops().filter(|it| is_marching(it)), rng)?;
        self.order(leader.order, |it| is_marching(it) && it.order == leader.order)
    }

    /// The nearest enemy building on ground that it has explored, or enemy home that it has not.
    fn objective(&self, from: Vec2<f32>) -> Option<Tile> {
        let (world, fog) = (self.world, self.world.fog(self.me));
        let buildings = world.buildings.values().iter().map(|it| (it.owner, it.area.corner));
        let homes = world.terms.camps().map(|camp| (camp.owner, camp.home));
        let places = (buildings.filter(|&(_, tile)| fog.is_explored(tile)))
            .chain(homes.filter(|&(_, tile)| !fog.is_explored(tile)))
            .filter_map(|(owner, tile)| world.are_enemies(self.me, owner).then_some(tile));
        nearest(places, from)
    }

    fn rally_point(&self) -> Tile {
        Tile::at(self.camp.home.center().lerp(self.world.terrain.area().center(), RALLY))
    }

    fn anywhere(&self, rng: &mut Rng) -> Tile {
        let terrain = &self.world.terrain;
        Tile::new(rng.range(0..terrain.width()), rng.range(0..terrain.height()))
    }

    /// Whether no other player's home is nearer to `place` than its own.
    fn is_home(&self, place: Vec2<f32>) -> bool {
        let distance = |camp: &Camp| camp.home.center().distance_squared(place);
        self.world.terms.camps().all(|camp| distance(camp) >= distance(self.camp))
    }

    /// Whether `unit` has gone to a place at home, and waits there for a wave.
    fn is_waiting(&self, unit: &Unit) -> bool {
        is_idle(unit)
            && unit.agent.status() != AgentStatus::Idle
            && self.is_home(unit.agent.position())
    }

    /// Gives `order` to the newest units that `select` agrees to: workers to gather, or else troops.
    fn order(&self, order: Order, select: impl Fn(&Unit) -> bool) -> Option<Command> {
        let suits =
            |unit: &Unit| (unit.kind == UnitKind::Worker) == matches!(order, Order::Gather(_));
        let selected = self.world.units_of(self.me).rev().filter(|(_, it)| suits(it) && select(it));
        let units: NameSet = selected.map(|(name, _)| name).take(SELECTION).collect();
        (!units.is_empty()).then_some(Command::Order { units, order })
    }

    fn units(&self) -> impl DoubleEndedIterator<Item = &Unit> {
        self.world.units_of(self.me).map(|(_, unit)| unit)
    }

    fn troops(&self) -> impl DoubleEndedIterator<Item = &Unit> {
        self.units().filter(|unit| unit.kind != UnitKind::Worker)
    }

    fn buildings(&self) -> impl Iterator<Item = &Building> {
        self.world.buildings_of(self.me).map(|(_, building)| building)
    }
}

fn is_idle(unit: &Unit) -> bool {
    unit.order == Order::Stop && !unit.is_fighting
}

fn nearest(tiles: impl Iterator<Item = Tile>, from: Vec2<f32>) -> Option<Tile> {
    tiles.min_by_key(|tile| tile.center().distance(from) as u32)
}

fn pick<T: Copy>(choices: impl Iterator<Item = T>, rng: &mut Rng) -> Option<T> {
    rng.choose(&choices.collect::<Vec<_>>()).copied()
}

//! Gems: ships race to collect what turns up on a small field. The C and C# games are the same.

use serde::{Deserialize, Serialize};
use tickloom::math::{atan2, cos, max, min, sin};
use tickloom::{Game, GameInfo, Outcome, PlayerId, Presence, Rng, Setup, State, Step, Tick};

const FIELD: f32 = 100.0;
const REACH: f32 = 6.0;
const MAX_SPEED: u16 = 200;
const MAX_GEMS: usize = 12;

#[derive(State)]
pub struct World {
    rng: Rng,
    ships: Vec<Ship>,
    gems: Vec<Gem>,
}

#[derive(Clone, Copy, Default, State)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Default, State)]
struct Ship {
    is_crewed: bool,
    position: Point,
    heading: f32,
    speed: u16,
    score: u32,
}

#[derive(State)]
struct Gem {
    position: Point,
    value: u8,
}

#[derive(Serialize, Deserialize)]
pub struct Steer {
    heading: f32,
    speed: u16,
}

#[derive(Clone, PartialEq)]
pub struct Collected {
    player: u8,
    value: u32,
}

pub struct Gems;

impl Game for Gems {
    type State = World;
    type Command = Steer;
    type Event = Collected;

    fn info(&self) -> GameInfo {
        GameInfo::new("gems", 1).with_rules(|rules| rules.last_tick = Some(Tick::new(180)))
    }

    fn start(&self, setup: &Setup) -> World {
        let mut rng = Rng::new(setup.seed());
        let ships =
            setup.players().map(|_| Ship { position: anywhere(&mut rng), ..Ship::default() });
        World { ships: ships.collect(), gems: Vec::new(), rng }
    }

    fn step(&self, world: &mut World, step: &mut Step<'_, Self>) {
        for (player, presence) in step.presences() {
            world.ships[player.index()].is_crewed =
                matches!(presence, Presence::Joined | Presence::Back);
        }
        for (player, steer) in step.commands() {
            // Commands come from other machines: one that makes no sense, or is NaN, does nothing.
            if steer.heading.abs() <= 4.0 && steer.speed <= MAX_SPEED {
                let ship = &mut world.ships[player.index()];
                (ship.heading, ship.speed) = (steer.heading, steer.speed);
            }
        }
        if step.tick().get().is_multiple_of(5) && world.gems.len() < MAX_GEMS {
            let position = anywhere(&mut world.rng);
            world.gems.push(Gem { position, value: 1 + world.rng.below(5) as u8 });
        }
        for (player, ship) in (0..).zip(&mut world.ships).filter(|(_, ship)| ship.is_crewed) {
            let distance = f32::from(ship.speed) * step.dt();
            ship.position.x = on_field(ship.position.x + cos(ship.heading) * distance);
            ship.position.y = on_field(ship.position.y + sin(ship.heading) * distance);
            if let Some(index) =
                world.gems.iter().position(|gem| is_near(ship.position, gem.position))
            {
                let value = world.gems.remove(index).value.into();
                ship.score += value;
                step.emit(Collected { player, value });
            }
        }
        if Some(step.tick()) == step.last_tick() {
            let ahead_of =
                |ship: &Ship| world.ships.iter().filter(|it| it.score > ship.score).count();
            step.finish(Outcome::ranked(world.ships.iter().map(|ship| 1 + ahead_of(ship) as u8)));
        }
    }
}

fn anywhere(rng: &mut Rng) -> Point {
    Point { x: rng.f32() * FIELD, y: rng.f32() * FIELD }
}

fn on_field(coordinate: f32) -> f32 {
    min(max(coordinate, 0.0), FIELD)
}

fn is_near(ship: Point, gem: Point) -> bool {
    let (x, y) = (gem.x - ship.x, gem.y - ship.y);
    x * x + y * y < REACH * REACH
}

/// Heads for the oldest gem.
pub fn bot(world: &World, player: PlayerId, rng: &mut Rng) -> Option<Steer> {
    let (from, to) = (world.ships[player.index()].position, world.gems.first()?.position);
    Some(Steer { heading: atan2(to.y - from.y, to.x - from.x), speed: 60 + rng.below(120) as u16 })
}

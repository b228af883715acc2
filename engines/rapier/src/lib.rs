//! A game on `rapier2d`: players drop crates into a pit, and take them out again.
//!
//! The whole physics world is in the state, with its contacts and its broad phase. Bodies alone
//! would not do, since the solver starts each step from the impulses of the last.

use rapier2d::prelude::*;
use serde::{Deserialize, Serialize};
use tickloom::state::Serde;
use tickloom::{Game, GameInfo, Name, NameMap, PlayerId, Rng, Setup, State, Step};

/// How many crates the pit holds.
pub const MAX_CRATES: usize = 500;
const HALF_WIDTH: f32 = 6.0;

/// The game.
pub struct Pit;

/// Its state.
#[derive(State)]
pub struct World {
    /// All that Rapier knows.
    pub physics: Serde<PhysicsWorld>,
    /// The parts of each crate's handle. A late command shifts Rapier's handles, so players use names.
    pub crates: NameMap<(u32, u32)>,
}

/// What a player can do.
#[derive(Serialize, Deserialize)]
pub enum Order {
    /// Drops a crate, from the left wall at -127 to the right one at 127.
    Drop(i8),
    /// Takes a crate out.
    Take(Name),
}

impl Game for Pit {
    type State = World;
    type Command = Order;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("pit", 1).with_tick_rate(60)
    }

    fn start(&self, _: &Setup) -> World {
        let mut physics = PhysicsWorld::new();
        physics.insert_collider(ColliderBuilder::cuboid(HALF_WIDTH, 1.0), None);
        for side in [-1.0, 1.0] {
            let place = Vector::new(side * (HALF_WIDTH + 1.0), 50.0);
            physics.insert_collider(ColliderBuilder::cuboid(1.0, 51.0).translation(place), None);
        }
        World { physics: Serde(physics), crates: NameMap::new() }
    }

    fn step(&self, World { physics, crates }: &mut World, step: &mut Step<'_, Self>) {
        for (_, name, order) in step.named_commands() {
            match *order {
                Order::Drop(_) if crates.len() == MAX_CRATES => {}
                Order::Drop(across) => {
                    let x = f32::from(across) / 128.0 * (HALF_WIDTH - 1.0);
                    let place = Vector::new(x, 3.0 + crates.len() as f32 / 10.0);
                    let body = RigidBodyBuilder::dynamic().translation(place).rotation(x);
                    let (handle, _) = physics.insert(body, ColliderBuilder::cuboid(0.5, 0.4));
                    crates.insert(name, handle.into_raw_parts());
                }
                Order::Take(name) => {
                    if let Some((index, generation)) = crates.remove(name) {
                        physics.remove_body(RigidBodyHandle::from_raw_parts(index, generation));
                    }
                }
            }
        }
        physics.integration_parameters.dt = step.dt();
        physics.step();
    }
}

/// A bot that drops three crates for each that it takes.
pub fn bot(world: &World, _: PlayerId, rng: &mut Rng) -> Order {
    match rng.choose(world.crates.names()) {
        Some(&name) if rng.chance(0.25) => Order::Take(name),
        _ => Order::Drop(rng.next_u32() as i8),
    }
}

//! The game that both sides play, and the time that its systems take.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use bevy::prelude::*;
use bevy_tickloom::prelude::State;
use cpu_time::ThreadTime;

pub const ENTITIES: u32 = 5_000;
pub const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// From one player to the other.
pub const LATENCY_FRAMES: u32 = 3;

#[derive(Component, State, Clone, Copy, PartialEq)]
pub struct Position(pub Vec2);

#[derive(Component, State, Clone, Copy, PartialEq)]
pub struct Velocity(Vec2);

#[derive(Component, State, Clone, Copy, PartialEq)]
pub struct Health(u32);

#[derive(Component, State, Clone, Copy, PartialEq)]
pub struct Target(u32);

#[derive(Component, State, Clone, Copy, PartialEq)]
pub struct Cooldown(u32);

#[derive(Component, State, Clone, Copy, PartialEq)]
pub struct Inventory([u16; 8]);

/// The input that each player holds.
#[derive(Resource, State, Clone, Copy, Default, PartialEq)]
pub struct Held(pub [u8; 2]);

pub fn unit(number: u32) -> (Position, Velocity, Health, Target, Cooldown, Inventory) {
    let place = Position(Vec2::splat(number as f32));
    (place, Velocity(Vec2::ONE), Health(100), Target(number), Cooldown(0), Inventory([0; 8]))
}

/// Each player's input changes five times a second, and the two take turns.
pub fn input(player: usize, frame: u32) -> u8 {
    ((frame + 6 * player as u32) / 12) as u8
}

pub type Units<'w, 's> = Query<
    'w,
    's,
    (
        &'static mut Position,
        &'static mut Velocity,
        &'static mut Health,
        &'static mut Target,
        &'static mut Cooldown,
        &'static mut Inventory,
    ),
>;

static STEPS: AtomicU64 = AtomicU64::new(0);
static NANOSECONDS: AtomicU64 = AtomicU64::new(0);

/// Moves every unit, and writes the other five components of one unit in a hundred.
pub fn step(units: &mut Units<'_, '_>, tick: u32, held: Held) {
    let began = ThreadTime::now();
    let push = f32::from(held.0[0]) - f32::from(held.0[1]);
    for (mut position, mut velocity, mut health, mut target, mut cooldown, mut inventory) in units {
        position.0 += velocity.0;
        if target.0 % 100 == tick % 100 {
            velocity.0 += Vec2::new(push, 1.0);
            health.0 += 1;
            target.0 += 100;
            cooldown.0 = tick;
            inventory.0[tick as usize % 8] += 1;
        }
    }
    STEPS.fetch_add(1, Relaxed);
    NANOSECONDS.fetch_add(began.elapsed().as_nanos() as u64, Relaxed);
}

/// The steps since the last call, and their time.
pub fn take_steps() -> (u64, Duration) {
    (STEPS.swap(0, Relaxed), Duration::from_nanos(NANOSECONDS.swap(0, Relaxed)))
}

//! What a tick costs outside the game's systems, with `bevy_tickloom` and with `bevy_ggrs`.
//!
//! Each side plays a match of two apps. They take turns of a second of play on one thread, and the
//! time is that thread's processor time, so other work on the machine counts for neither.
//!
//! Like `scripts/bench`, it fails if a side has not played the match, but not if the goal is missed.

mod game;
mod ours;
mod peer;

use std::time::Duration;

use bevy::prelude::World;
use cpu_time::ThreadTime;

use crate::game::{ENTITIES, Position};

const WARM_UP_FRAMES: u32 = 120;
const TURNS: u32 = 20;
const FRAMES_IN_A_TURN: u32 = 60;
/// The most that our cost may be of `bevy_ggrs`'s, in the better of its two modes.
const GOAL: f64 = 0.2;

/// A match of two apps.
trait Side {
    fn run_frame(&mut self);
    /// The sum of both apps' ticks.
    fn ticks(&self) -> u32;
    fn worlds(&mut self) -> [&mut World; 2];
}

#[derive(Default)]
struct Cost {
    ticks: u32,
    steps: u64,
    in_systems: Duration,
    outside: Duration,
}

impl Cost {
    fn add_turn(&mut self, side: &mut dyn Side) {
        game::take_steps();
        let (ticks_before, began) = (side.ticks(), ThreadTime::now());
        (0..FRAMES_IN_A_TURN).for_each(|_| side.run_frame());
        let (all, (steps, in_systems)) = (began.elapsed(), game::take_steps());
        self.ticks += side.ticks() - ticks_before;
        self.steps += steps;
        self.in_systems += in_systems;
        self.outside += all - in_systems;
    }

    fn micros_a_tick(&self, time: Duration) -> f64 {
        time.as_secs_f64() * 1e6 / f64::from(self.ticks)
    }
}

fn main() {
    let mut sides: [(&str, Box<dyn Side>, Cost); 3] = [
        ("bevy_tickloom", Box::new(ours::Ours::new()), Cost::default()),
        ("bevy_ggrs", Box::new(peer::Peer::new(false)), Cost::default()),
        ("bevy_ggrs, sparse saving", Box::new(peer::Peer::new(true)), Cost::default()),
    ];
    for (_, side, _) in &mut sides {
        (0..WARM_UP_FRAMES).for_each(|_| side.run_frame());
    }
    for _ in 0..TURNS {
        sides.iter_mut().for_each(|(_, side, cost)| cost.add_turn(&mut **side));
    }

    println!(
        "{:26}{:>14}{:>16}{:>14}",
        "a tick of one app", "steps", "µs in systems", "µs outside"
    );
    let [ours, plain, sparse] = sides.map(|(name, mut side, cost)| {
        let frames = 2 * TURNS * FRAMES_IN_A_TURN;
        assert!(cost.ticks > frames * 9 / 10, "{name} ran {} ticks of {frames}", cost.ticks);
        for world in side.worlds() {
            let mut positions = world.query::<&Position>();
            let moved = positions.iter(world).filter(|it| it.0.y > ENTITIES as f32).count();
            assert_eq!(moved, ENTITIES as usize, "{name} does not show the units where they are");
        }
        let steps = cost.steps as f64 / f64::from(cost.ticks);
        let [inside, outside] = [cost.in_systems, cost.outside].map(|it| cost.micros_a_tick(it));
        println!("{name:26}{steps:14.2}{inside:16.0}{outside:14.0}");
        outside
    });
    let ratio = ours / plain.min(sparse);
    let verdict = if ratio <= GOAL { "met" } else { "missed" };
    println!("ours / the better of theirs: {ratio:.3} (the goal of {GOAL} is {verdict})");
}

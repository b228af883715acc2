//! Hashing a state, against XXH3 on its raw bytes.

use std::hint::black_box;

use tickloom::{Rng, State, Tick, state};
use twox_hash::XxHash3_64;

use crate::measure::{Figure, race};
use crate::report::Row;
use crate::{Options, Result};

const BYTES: usize = 2_000_000;

#[derive(State)]
struct Unit {
    position: [f32; 3],
    velocity: [f32; 3],
    heading: f32,
    health: u32,
    target: u32,
    cooldown: u32,
}

/// The engine caches nothing between hashes, so every one is a first.
pub fn run(_: &Options) -> Result<Vec<Row>> {
    let rng = &mut Rng::new(1);
    let unit = |_| Unit {
        position: [(); 3].map(|()| rng.range(-1e3..1e3)),
        velocity: [(); 3].map(|()| rng.range(-5.0..5.0)),
        heading: rng.f32(),
        health: rng.below(100),
        target: rng.next_u32(),
        cooldown: rng.below(30),
    };
    let units: Vec<Unit> = (0..BYTES / size_of::<Unit>()).map(unit).collect();
    let bytes = state::encode(Tick::ZERO, &units);

    let (mut our_hash, mut their_hash) = (0, 0);
    let mut ours = || our_hash = black_box(state::hash(Tick::ZERO, black_box(&units)));
    let mut peer = || their_hash = black_box(XxHash3_64::oneshot(black_box(&bytes)));
    let [ours, peer] = race(BYTES, [&mut ours, &mut peer]);
    if our_hash != their_hash {
        return Err("the two hashes differ".into());
    }
    let rate = |time: Figure| Figure {
        low: time.high.recip(),
        median: time.median.recip(),
        high: time.low.recip(),
    };
    let row = Row::new("hash", "GB/s", rate(ours)).against("twox-hash", rate(peer));
    Ok(vec![row.more_is_better().target(1.0 / 3.0)])
}

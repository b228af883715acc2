//! Deterministic functions, against the crates that a game would otherwise use.

use std::f32::consts::TAU;
use std::hint::black_box;

use fixed::types::I32F32;
use tickloom::Rng;
use tickloom::math::{self, Fixed};

use crate::measure::race;
use crate::report::Row;
use crate::{Options, Result};

/// Too many for a branch predictor to learn, and few enough to stay in the cache.
const COUNT: usize = 50_000;

pub fn floats(_: &Options) -> Result<Vec<Row>> {
    let rng = &mut Rng::new(1);
    let [angles, ys, xs]: [Vec<f32>; 3] =
        [TAU, 1e3, 1e3].map(|limit| (0..COUNT).map(|_| rng.range(-limit..limit)).collect());
    let (mut ours, mut theirs) = (vec![0.0; COUNT], vec![0.0; COUNT]);
    let widened = |results: &[f32]| results.iter().copied().map(f64::from).collect::<Vec<_>>();

    let [sin, their_sin] = race(
        COUNT,
        [&mut || math::sin_slice(black_box(&angles), black_box(&mut ours)), &mut || {
            fill(&mut theirs, angles.iter().copied(), libm::sinf)
        }],
    );
    agree(&widened(&ours), &widened(&theirs), 1e-6)?;

    let points = ys.iter().zip(&xs);
    let [atan2, their_atan2] = race(
        COUNT,
        [&mut || math::atan2_slice(black_box(&ys), &xs, black_box(&mut ours)), &mut || {
            fill(&mut theirs, points.clone(), |(&y, &x)| libm::atan2f(y, x))
        }],
    );
    agree(&widened(&ours), &widened(&theirs), 1e-6)?;

    Ok(vec![
        Row::new("sin", "ns", sin).against("libm", their_sin).target(6.0),
        Row::new("atan2", "ns", atan2).against("libm", their_atan2).target(6.0),
    ])
}

pub fn fixed_point(_: &Options) -> Result<Vec<Row>> {
    let turn = I32F32::TAU.to_bits();
    Ok(vec![
        fixed_row("fixed-sqrt", 0..1_000_000 << 32, Fixed::sqrt, ("fixed", I32F32::sqrt))?,
        fixed_row("fixed-sin", -turn..turn, Fixed::sin, ("cordic", cordic::sin))?,
    ])
}

fn fixed_row(
    name: &str,
    raw_arguments: std::ops::Range<i64>,
    our_function: impl Fn(Fixed) -> Fixed,
    (peer, their_function): (&'static str, impl Fn(I32F32) -> I32F32),
) -> Result<Row> {
    let rng = &mut Rng::new(1);
    let raw: Vec<i64> = (0..COUNT).map(|_| rng.range(raw_arguments.clone())).collect();
    let (mut ours, mut theirs) = (vec![Fixed::ZERO; COUNT], vec![I32F32::ZERO; COUNT]);
    let mut our_side = || fill(&mut ours, raw.iter(), |&raw| our_function(Fixed::from_raw(raw)));
    let mut their_side =
        || fill(&mut theirs, raw.iter(), |&raw| their_function(I32F32::from_bits(raw)));
    let [our_time, their_time] = race(COUNT, [&mut our_side, &mut their_side]);

    let ours: Vec<f64> = ours.iter().map(|result| result.to_f64()).collect();
    let theirs: Vec<f64> = theirs.iter().map(|result| result.to_num()).collect();
    agree(&ours, &theirs, 1e-7)?;
    Ok(Row::new(name, "ns", our_time).against(peer, their_time).target(10.0))
}

fn fill<A, R>(results: &mut [R], arguments: impl Iterator<Item = A>, function: impl Fn(A) -> R) {
    for (result, argument) in results.iter_mut().zip(black_box(arguments)) {
        *result = function(argument);
    }
    black_box(results);
}

fn agree(ours: &[f64], theirs: &[f64], tolerance: f64) -> Result<()> {
    let is_close = |(ours, theirs): &(&f64, &f64)| (*ours - *theirs).abs() <= tolerance;
    match ours.iter().zip(theirs).find(|pair| !is_close(pair)) {
        Some((ours, theirs)) => Err(format!("we say {ours} where the peer says {theirs}").into()),
        None => Ok(()),
    }
}

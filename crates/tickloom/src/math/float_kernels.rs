//! `f32` sine, cosine and arctangent from basic operations and without branches, so that they vectorise.
//!
//! Each `quick_` function returns NaN for the rare arguments that it cannot serve, and the function
//! of the plain name then asks `libm`. So a slice can be done in one straight pass and mended after.

use std::f32::consts::{FRAC_PI_2, PI};
use std::f64::consts::FRAC_1_PI;

/// Up to here, the count of half turns times [`PI_HIGH`] is exact.
const LARGEST_QUICK_ANGLE: f32 = 1_048_576.0;
/// The leading 32 bits of π.
const PI_HIGH: f64 = 3.141_592_653_468_251_2;
/// The rest of π.
const PI_LOW: f64 = 1.215_420_101_301_238_4e-10;
/// Adding this rounds to a whole number, and leaves that number in the lowest bits of the sum.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// A Chebyshev fit of sin(r) / r in r², for |r| ≤ π/2, highest power first. It errs by 4.4e-9.
const SINE: [f64; 5] = [
    2.604_920_700_948_167e-6,
    -0.000_198_089_365_939_142_33,
    0.008_333_049_100_952_087,
    -0.166_666_579_037_806_8,
    0.999_999_995_671_566_5,
];

/// A Chebyshev fit of (atan(t) - t) / t³ in t², for |t| ≤ 1, highest power first. It errs by 1.6e-8.
const ARCTANGENT: [f32; 9] = [
    -0.002_386_997_2,
    0.013_507_771,
    -0.035_871_54,
    0.062_501_69,
    -0.086_568_8,
    0.110_337_645,
    -0.142_785_68,
    0.199_997_4,
    -0.333_333_3,
];

#[inline]
pub(super) fn sin(x: f32) -> f32 {
    or_else(quick_sin(x), || libm::sinf(x))
}

#[inline]
pub(super) fn cos(x: f32) -> f32 {
    or_else(quick_cos(x), || libm::cosf(x))
}

#[inline]
pub(super) fn atan2(y: f32, x: f32) -> f32 {
    or_else(quick_atan2(y, x), || libm::atan2f(y, x))
}

#[inline(always)]
fn or_else(quick: f32, general: impl FnOnce() -> f32) -> f32 {
    if quick.is_nan() { general() } else { quick }
}

#[inline(always)]
pub(super) fn quick_sin(x: f32) -> f32 {
    let rounded = f64::from(x) * FRAC_1_PI + ROUNDER;
    sine_past_half_turns(x, rounded - ROUNDER, rounded)
}

#[inline(always)]
pub(super) fn quick_cos(x: f32) -> f32 {
    // cos x = sin(|x| + π/2), and the quarter turn is folded into the reduction to keep it exact.
    let x = x.abs();
    let rounded = (f64::from(x) * FRAC_1_PI + 0.5) + ROUNDER;
    sine_past_half_turns(x, (rounded - ROUNDER) - 0.5, rounded)
}

/// sin(x - `half_turns` π), negated if the lowest bit of `parity` is set.
#[inline(always)]
fn sine_past_half_turns(x: f32, half_turns: f64, parity: f64) -> f32 {
    let rest = (f64::from(x) - half_turns * PI_HIGH) - half_turns * PI_LOW;
    let square = rest * rest;
    let [a, b, c, d, e] = SINE;
    let sine = rest * ((((a * square + b) * square + c) * square + d) * square + e);
    let signed = f64::from_bits(sine.to_bits() ^ parity.to_bits() << 63) as f32;
    if x.abs() <= LARGEST_QUICK_ANGLE { signed } else { f32::NAN }
}

/// NaN if an argument is NaN or both are infinite.
#[inline(always)]
pub(super) fn quick_atan2(y: f32, x: f32) -> f32 {
    let steep = y.abs() > x.abs();
    let (short, long) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    let slope = short / if long == 0.0 { 1.0 } else { long };

    let square = slope * slope;
    let [a, b, c, d, e, f, g, h, i] = ARCTANGENT;
    let series = (((a * square + b) * square + c) * square + d) * square + e;
    let series = (((series * square + f) * square + g) * square + h) * square + i;
    let in_octant = slope + slope * square * series;

    let in_quadrant = if steep { FRAC_PI_2 - in_octant } else { in_octant };
    let in_half = if x.is_sign_negative() { PI - in_quadrant } else { in_quadrant };
    in_half.copysign(y)
}

//! The float functions against f64, against published results, and at the special values.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use tickloom::Rng;
use tickloom::math::{self, Float};

const PROMISED_ULPS: f64 = 3.0;
const CANONICAL_NAN: u32 = 0x7fc0_0000;
const SPECIAL: [f32; 10] =
    [0.0, -0.0, 1.0, -1.0, 1e-45, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -f32::NAN];

/// A function's name, Tickloom's version and the platform's in f64. Most ignore the second argument.
type Function = (&'static str, fn(f32, f32) -> f32, fn(f64, f64) -> f64);

const FUNCTIONS: [Function; 12] = [
    ("sin", |x, _| math::sin(x), |x, _| x.sin()),
    ("cos", |x, _| math::cos(x), |x, _| x.cos()),
    ("atan2", math::atan2, f64::atan2),
    ("tan", |x, _| math::tan(x), |x, _| x.tan()),
    ("asin", |x, _| math::asin(x), |x, _| x.asin()),
    ("acos", |x, _| math::acos(x), |x, _| x.acos()),
    ("atan", |x, _| math::atan(x), |x, _| x.atan()),
    ("exp", |x, _| math::exp(x), |x, _| x.exp()),
    ("ln", |x, _| math::ln(x), |x, _| x.ln()),
    ("sqrt", |x, _| math::sqrt(x), |x, _| x.sqrt()),
    ("pow", math::pow, f64::powf),
    ("hypot", math::hypot, f64::hypot),
];

/// The error in units of the last place. A NaN, an infinity and the sign of a zero must be exact.
fn ulps(ours: f32, truth: f64) -> f64 {
    let nearest = truth as f32;
    if !nearest.is_finite() || truth == 0.0 || ours.is_nan() {
        let expected = if truth.is_nan() { CANONICAL_NAN } else { nearest.to_bits() };
        return if ours.to_bits() == expected { 0.0 } else { f64::INFINITY };
    }
    let power_of_two = f64::from_bits(truth.abs().to_bits() >> 52 << 52);
    let last_place = power_of_two.max(f32::MIN_POSITIVE.into()) * f64::from(f32::EPSILON);
    (f64::from(ours) - truth).abs() / last_place
}

fn assert_accurate(function: Function, arguments: impl Iterator<Item = (f32, f32)>) {
    let (name, ours, truth) = function;
    let mut worst = 0.0f64;
    for (a, b) in arguments {
        let error = ulps(ours(a, b), truth(a.into(), b.into()));
        assert!(error <= PROMISED_ULPS, "{name}({a:e}, {b:e}) = {:e}: {error} ULP", ours(a, b));
        worst = worst.max(error);
    }
    println!("{name}: at most {worst:.2} ULP");
}

/// Every pair of special values, then a mix of any bits at all and everyday sizes.
fn arguments(count: usize) -> impl Iterator<Item = (f32, f32)> {
    let mut rng = Rng::new(1);
    let mut draw = move |kind| match kind % 3 {
        // A signalling NaN is quieted on its way to f64, so the two sides would see different inputs.
        0 => Some(f32::from_bits(rng.next_u32())).filter(|x| !x.is_nan()).unwrap_or(f32::NAN),
        1 => rng.range(-1.0..1.0),
        _ => rng.range(-100.0..100.0),
    };
    let special = SPECIAL.into_iter().flat_map(|a| SPECIAL.map(|b| (a, b)));
    special.chain((0..count).map(move |kind| (draw(kind), draw(kind))))
}

#[test]
fn every_f32_function_is_within_three_ulps_of_f64() {
    for function in FUNCTIONS {
        assert_accurate(function, arguments(150_000));
    }
}

#[test]
fn sine_and_cosine_stay_accurate_where_they_cross_zero() {
    let crossings = (0..700_000).map(|quarter| f64::from(quarter) * std::f64::consts::FRAC_PI_2);
    for function in &FUNCTIONS[..2] {
        assert_accurate(*function, crossings.clone().map(|x| (x as f32, 0.0)));
    }
}

#[test]
#[ignore = "takes minutes even in a release build"]
fn sine_cosine_and_arctangent_are_accurate_for_every_f32() {
    let positive = || (0..=f32::INFINITY.to_bits()).map(f32::from_bits);
    for function in &FUNCTIONS[..3] {
        assert_accurate(*function, positive().map(|x| (x, 1.0)));
    }
    assert_accurate(FUNCTIONS[2], arguments(300_000_000));
}

#[test]
fn round_angles_give_round_results() {
    assert_eq!(math::sin_cos(0.0f32), (0.0, 1.0));
    assert_eq!((math::sin(FRAC_PI_2), math::cos(PI)), (1.0, -1.0));
    assert_eq!((math::atan2(0.0, -1.0), math::atan2(-0.0, -1.0)), (PI, -PI));
    assert_eq!((math::atan2(2.0, 0.0), math::atan2(2.0, 2.0)), (FRAC_PI_2, FRAC_PI_4));
}

#[test]
fn slices_give_the_same_bits_as_single_calls() {
    let (ys, xs): (Vec<f32>, Vec<f32>) = arguments(3_000).unzip();
    // Odd lengths leave every size of tail after the vector loop.
    for length in (0..70).chain([ys.len()]) {
        let (ys, xs) = (&ys[..length], &xs[..length]);
        let mut results = [(); 3].map(|()| vec![0.0; length]);
        math::sin_slice(ys, &mut results[0]);
        math::cos_slice(ys, &mut results[1]);
        math::atan2_slice(ys, xs, &mut results[2]);
        for ((name, single, _), results) in FUNCTIONS.into_iter().zip(results) {
            for ((&y, &x), result) in ys.iter().zip(xs).zip(results) {
                assert_eq!(result.to_bits(), single(y, x).to_bits(), "{name}({y:e}, {x:e})");
            }
        }
    }
}

#[test]
#[should_panic(expected = "the slices must be equally long")]
fn slices_of_different_lengths_are_refused() {
    math::sin_slice(&[0.0; 3], &mut [0.0; 2]);
}

#[test]
fn min_and_max_order_the_zeros_and_pass_over_nan() {
    let odd_nan = f32::from_bits(0xffc1_2345);
    for (a, b, low, high) in [
        (0.0, -0.0, -0.0, 0.0),
        (1.0, -2.0, -2.0, 1.0),
        (odd_nan, 5.0, 5.0, 5.0),
        (odd_nan, odd_nan, f32::from_bits(CANONICAL_NAN), f32::from_bits(CANONICAL_NAN)),
    ] {
        for (a, b) in [(a, b), (b, a)] {
            assert_eq!(math::min(a, b).to_bits(), low.to_bits(), "min({a}, {b})");
            assert_eq!(math::max(a, b).to_bits(), high.to_bits(), "max({a}, {b})");
        }
    }
}

fn call<T: Float>(name: &str, a: T, b: T) -> T {
    match name {
        "sin" => math::sin(a),
        "cos" => math::cos(a),
        "tan" => math::tan(a),
        "asin" => math::asin(a),
        "acos" => math::acos(a),
        "atan" => math::atan(a),
        "atan2" => math::atan2(a, b),
        "exp" => math::exp(a),
        "ln" | "log" => math::ln(a),
        "pow" => math::pow(a, b),
        "sqrt" => math::sqrt(a),
        "hypot" => math::hypot(a, b),
        _ => panic!("no function is called {name}"),
    }
}

/// How many representable values apart two f64 results are; NaNs must be canonical.
fn steps_apart(ours: f64, expected: f64) -> u64 {
    let expected = if expected.is_nan() { 0x7ff8 << 48 } else { expected.to_bits() };
    ours.to_bits().abs_diff(expected)
}

#[test]
fn every_f64_function_is_close_to_the_platforms() {
    for (name, _, platform) in FUNCTIONS {
        for (a, b) in arguments(30_000) {
            // The factor fills the low bits.
            let (a, b) = (f64::from(a) * 0.999_999_9, f64::from(b) * 0.999_999_9);
            assert!(steps_apart(call(name, a, b), platform(a, b)) <= 2, "{name}({a:e}, {b:e})");
        }
    }
}

/// Reads `function,type,a,b,expected`, each number as the hex of its bits, after a line of headings.
#[test]
fn results_match_a_file_of_correctly_rounded_ones() {
    let Some(path) = std::env::var_os("TICKLOOM_MATH_VECTORS") else {
        return eprintln!("not checked: TICKLOOM_MATH_VECTORS names no file of results");
    };
    let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    let mut rows_by_error = [0; 3];
    for row in text.lines().skip(1) {
        let fields: Vec<&str> = row.split(',').collect();
        let [name, width, a, b, expected] = fields[..] else { panic!("malformed row: {row}") };
        let b = if b.is_empty() { "0" } else { b };
        let bits = [a, b, expected].map(|hex| u64::from_str_radix(hex, 16).expect(row));
        let (error, must_be_exact) = if width == "f32" {
            let [a, b, expected] = bits.map(|bits| f32::from_bits(bits as u32));
            let wanted = if expected.is_nan() { CANONICAL_NAN } else { expected.to_bits() };
            let error = call(name, a, b).to_bits().abs_diff(wanted);
            (error.into(), !expected.is_finite() || expected == 0.0)
        } else {
            let [a, b, expected] = bits.map(f64::from_bits);
            (steps_apart(call(name, a, b), expected), !expected.is_finite() || expected == 0.0)
        };
        assert!(error <= if must_be_exact { 0 } else { 2 }, "{row}: {error} steps away");
        rows_by_error[error as usize] += 1;
    }
    assert_ne!(rows_by_error, [0; 3], "{path:?} has no rows");
    println!("rows that are 0, 1 and 2 steps away: {rows_by_error:?}");
}

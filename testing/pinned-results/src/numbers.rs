//! Hashes of many results of every function in `tickloom::math`.

use std::hint::black_box;

use tickloom::math::{
    self, Angle, ClassicRng, Decimal, Fixed, Millimetres, MillimetresPerSecond, Milliseconds, Real,
    Vec2, glam,
};
use tickloom::{Rng, State, Tick};

const SAMPLES: usize = 10_000;

/// The hash of what `sample` returns over many calls. It also puts the state's encoding to the test.
fn hash_of<T: State>(mut sample: impl FnMut(&mut Rng) -> T) -> u64 {
    let mut rng = Rng::new(black_box(1));
    let results: Vec<T> = (0..SAMPLES).map(|_| sample(&mut rng)).collect();
    tickloom::state::hash(Tick::default(), &results)
}

/// The platform's own sine, which is expected to differ somewhere.
pub fn control() -> u64 {
    hash_of(|rng| (rng.range(-100.0..100.0f32).sin(), rng.range(-100.0..100.0f64).sin()))
}

/// Special values, any bits at all (NaNs with payloads among them), and everyday sizes.
macro_rules! any_float {
    ($name:ident, $float:ident, $bits:ident) => {
        fn $name(rng: &mut Rng) -> $float {
            let sign = if rng.chance(0.5) { 1.0 } else { -1.0 };
            let special = [0.0, 1.0, $float::from_bits(7), $float::INFINITY, $float::NAN];
            match rng.below(5) {
                0 => special[rng.range(0..special.len())].copysign(sign),
                1 => $float::from_bits(rng.$bits()),
                2 => rng.range(-1.0..1.0),
                _ => rng.range(-100.0..100.0),
            }
        }
    };
}
any_float!(any_f32, f32, next_u32);
any_float!(any_f64, f64, next_u64);

fn any_i64(rng: &mut Rng) -> i64 {
    rng.next_u64().cast_signed() >> rng.below(64)
}

/// Each function in both widths. Results go in as bits, since a state's hash hides a NaN's.
macro_rules! float_hashes {
    ($($function:ident($($argument:ident),*)),*) => {
        vec![$((stringify!($function), hash_of(|rng| {
            $(let $argument = (any_f32(rng), any_f64(rng));)*
            (math::$function($($argument.0),*).to_bits(), math::$function($($argument.1),*).to_bits())
        }))),*]
    };
}

macro_rules! fixed_point_hash {
    ($number:ident) => {
        hash_of(|rng| {
            let [a, b] = [(); 2].map(|()| $number::from_raw(any_i64(rng)));
            let arithmetic = [a + b, a - b, a * b, a / b, a % b, a.round(), a.sqrt(), a.hypot(b)];
            let conversions = ($number::from_f64(any_f64(rng)), a.to_f32(), a.to_string());
            (arithmetic, [a.sin(), a.cos(), a.atan2(b)], conversions)
        })
    };
}

pub fn hashes() -> Vec<(&'static str, u64)> {
    let mut hashes = float_hashes! {
        sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(y, x), exp(x), ln(x), pow(x, y),
        sqrt(x), hypot(x, y), min(x, y), max(x, y)
    };
    hashes.extend([
        ("operators", hash_of(operators)),
        ("slices", hash_of(slices)),
        ("fixed", fixed_point_hash!(Fixed)),
        ("decimal", fixed_point_hash!(Decimal)),
        ("units", hash_of(units)),
        ("vectors", hash_of(|rng| (vectors::<f32>(rng), vectors::<Fixed>(rng)))),
        ("angles", hash_of(angles)),
        ("rng", hash_of(rolls)),
        ("glam", hash_of(transforms)),
        ("fingerprint", math::fingerprint()),
    ]);
    hashes
}

fn operators(rng: &mut Rng) -> impl State + use<> {
    let (a, b, c, d) = (any_f32(rng), any_f32(rng), any_f64(rng), any_f64(rng));
    let singles = [a + b, a - b, a * b + a, a / b, a % b, a.floor(), a.round(), c as f32];
    let doubles = [c + d, c - d, c * d + c, c / d, c % d, c.ceil(), c.round(), any_i64(rng) as f64];
    (singles, doubles, (a as i32, a as u8, c as i64))
}

/// Long enough for the widest vectors and a tail.
fn slices(rng: &mut Rng) -> impl State + use<> {
    let length = if rng.chance(0.02) { 150 } else { 3 };
    let [ys, xs] = [(); 2].map(|()| (0..length).map(|_| any_f32(rng)).collect::<Vec<_>>());
    let mut results = [(); 3].map(|()| vec![0.0; length]);
    math::sin_slice(&xs, &mut results[0]);
    math::cos_slice(&xs, &mut results[1]);
    math::atan2_slice(&ys, &xs, &mut results[2]);
    results.concat().into_iter().map(f32::to_bits).collect::<Vec<_>>()
}

fn units(rng: &mut Rng) -> impl State + use<> {
    let [a, b, c] = [(); 3].map(|()| rng.next_u32().cast_signed() >> rng.below(32));
    let (offset, speed) = (Vec2::new(a, b).map(Millimetres), MillimetresPerSecond(c));
    (
        offset.at_speed(speed) * Milliseconds(b),
        offset.x / speed,
        offset.length(),
        offset.dot(offset),
    )
}

fn vectors<T: Real>(rng: &mut Rng) -> impl State + use<T> {
    let [a, b, c, d] = [(); 4].map(|()| T::from_f64(rng.range(-1000.0..1000.0)));
    let (from, to) = (Vec2::new(a, b), Vec2::new(c, d));
    (from.move_toward(to, c.abs()), from.rotate(Vec2::from_radians(d)), to.to_radians())
}

fn angles(rng: &mut Rng) -> impl State + use<> {
    use std::f32::consts::PI;

    let angle = Angle::of(Vec2::new(any_f32(rng), any_f32(rng)));
    let half_turns = black_box([PI, -PI]).map(Angle::from_radians);
    (angle.direction::<f32>(), Angle::from_radians(any_f64(rng)), half_turns)
}

fn rolls(rng: &mut Rng) -> impl State + use<> {
    let mut cards = [1u8, 2, 3, 4, 5];
    rng.shuffle(&mut cards);
    let index = rng.range(0..4_000_000_000usize) as u64;
    let classic = ClassicRng::new(rng.next_u32()).next_u31();
    (cards, index, rng.range(-5..=i64::MAX), rng.f64(), rng.fork(), classic)
}

fn transforms(rng: &mut Rng) -> impl State + use<> {
    let [a, b] = [(); 2].map(|()| glam::Vec3::from([(); 3].map(|()| rng.range(-9.0..9.0))));
    let turn = glam::Quat::from_scaled_axis(a).slerp(glam::Quat::from_rotation_y(b.x), rng.f32());
    let matrix = glam::Mat4::from_rotation_translation(turn, b).inverse();
    let wide = glam::Vec3A::from(a);
    let zeros = black_box([glam::Vec3A::ZERO, -glam::Vec3A::ZERO]);
    (matrix, turn * wide, a.angle_between(b), wide.mul_add(wide, wide), zeros[0].min(zeros[1]))
}

//! The exported math is Rust's.

use tickloom::Rng;
use tickloom::math::{self, Fixed};
use tickloom_ffi::*;

use crate::caller::message;

#[test]
fn the_generator_draws_what_rusts_does() {
    let (mut ours, mut theirs) = (tickloom_rng_new(42), Rng::new(42));
    assert_eq!(tickloom_rng_next_u32(Some(&mut ours)), theirs.next_u32());
    assert_eq!(tickloom_rng_below(Some(&mut ours), 1000), theirs.below(1000));
    assert_eq!(tickloom_rng_range(Some(&mut ours), -500, 9), theirs.range(-500..9));
    assert_eq!(tickloom_rng_f32(Some(&mut ours)), theirs.f32());
    assert_eq!(tickloom_rng_f64(Some(&mut ours)), theirs.f64());
    let fork = tickloom_rng_fork(Some(&mut ours));
    let encoded = tickloom::state::encode(tickloom::Tick::ZERO, &theirs.fork());
    assert_eq!(encoded[4..], [fork.position.to_le_bytes(), fork.stream.to_le_bytes()].concat());

    assert_eq!(tickloom_rng_below(Some(&mut ours), 0), 0);
    assert_eq!(message(), "there is no number below 0 to draw");
}

#[test]
fn functions_of_two_numbers_take_them_in_order() {
    assert_eq!(tickloom_atan2f(1.0, -2.0), math::atan2(1.0, -2.0));
    assert_eq!(tickloom_atan2(1.0, -2.0), math::atan2(1.0, -2.0));
    assert_eq!((tickloom_powf(2.0, 5.0), tickloom_pow(2.0, 5.0)), (32.0, 32.0));
    let (one, four) = (tickloom_fixed_from_ratio(1, 1), tickloom_fixed_from_double(4.0));
    assert_eq!(tickloom_fixed_to_double(tickloom_fixed_divide(one, four)), 0.25);
    assert_eq!(tickloom_fixed_to_double(tickloom_fixed_subtract(one, four)), -3.0);
    assert_eq!(
        tickloom_fixed_atan2(one, four),
        Fixed::from_int(1).atan2(Fixed::from_int(4)).to_raw()
    );
    assert_eq!(tickloom_fixed_divide(one, 0), i64::MAX);
}

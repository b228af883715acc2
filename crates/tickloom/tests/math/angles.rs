//! Integer angles, above all where the circle closes.

use std::f32::consts::PI;

use tickloom::math::{self, Angle, Fixed, Vec2};

/// In C, this conversion overflows a 16-bit integer, which wraps on x86 and saturates on ARM.
#[test]
fn a_heading_of_exactly_pi_is_a_half_turn_from_either_side() {
    for sign in [1.0, -1.0] {
        let headings = [
            Angle::from_radians(sign * PI),
            Angle::from_radians(f64::from(sign) * std::f64::consts::PI),
            Angle::from_radians(Fixed::PI * sign as i32),
            Angle::from_radians(math::atan2(sign * 0.0, -1.0)),
            Angle::of(Vec2::new(-1.0, sign * 0.0)),
            Angle::from_degrees(sign as i32 * 180),
        ];
        assert_eq!(headings.map(Angle::steps), [0x8000; 6]);
    }
}

#[test]
fn what_has_no_heading_gives_zero() {
    assert_eq!([f32::NAN, f32::INFINITY].map(Angle::from_radians), [Angle::ZERO; 2]);
    assert_eq!(Angle::of(Vec2::new(-0.0, 0.0)), Angle::ZERO);
}

#[test]
fn every_angle_survives_radians_and_directions() {
    for angle in (0..=u16::MAX).map(Angle::from_steps) {
        assert_eq!(Angle::from_radians(angle.to_radians::<f32>()), angle);
        assert_eq!(Angle::of(angle.direction::<Fixed>()), angle);
        let (sin, cos) = angle.to_radians::<f64>().sin_cos();
        assert!(angle.direction().distance(Vec2::new(cos, sin)) < 1e-12, "{angle:?}");
    }
}

#[test]
fn the_axes_are_exact() {
    let axes = [0, 90, 180, -450].map(|degrees| Angle::from_degrees(degrees).direction::<f64>());
    assert_eq!(axes, [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y]);
}

#[test]
fn turning_takes_the_short_way_across_zero_and_does_not_overshoot() {
    let [from, to, limit] = [65_500, 40, 50].map(Angle::from_steps);
    assert_eq!((from.steps_to(to), to.steps_to(from)), (76, -76));
    assert_eq!(from.turn_toward(to, limit).steps(), 14);
    assert_eq!(from.turn_toward(to, limit + limit), to);
    assert_eq!(to.turn_toward(from, limit), to - limit);
}

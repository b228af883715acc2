//! Integer units at the edges of their ranges.

use tickloom::math::{Millimetres, MillimetresPerSecond, Milliseconds, Vec2};

#[test]
fn speed_times_time_truncates_toward_zero() {
    assert_eq!(MillimetresPerSecond(100_000) * Milliseconds(1_000), Millimetres(100_000));
    assert_eq!(MillimetresPerSecond(1_500) * Milliseconds(33), Millimetres(49));
    assert_eq!(Milliseconds(33) * MillimetresPerSecond(-1_500), Millimetres(-49));
    assert_eq!(Millimetres(-100) / Milliseconds(30), MillimetresPerSecond(-3_333));
    assert_eq!(Millimetres(100) / MillimetresPerSecond(30), Milliseconds(3_333));
}

#[test]
fn only_the_result_has_to_fit() {
    let hour = Milliseconds(3_600_000);
    assert_eq!(MillimetresPerSecond(100_000) * hour, Millimetres(360_000_000));
    assert_eq!(MillimetresPerSecond(-1_000_000) * hour, Millimetres(i32::MIN));
    assert_eq!(Millimetres(i32::MAX) + Millimetres(1), Millimetres(i32::MAX));
    assert_eq!(Millimetres(i32::MIN) / -1, Millimetres(i32::MAX));
}

#[test]
fn dividing_by_zero_gives_the_limit_of_the_dividends_sign() {
    let speeds = [5, 0, -5].map(|distance| (Millimetres(distance) / Milliseconds::ZERO).0);
    assert_eq!(speeds, [i32::MAX, 0, i32::MIN]);
}

#[test]
fn dot_products_and_lengths_widen() {
    let far = Vec2::new(1_500_000_000, -2_000_000_000).map(Millimetres);
    assert_eq!(far.length(), 2_500_000_000);
    assert_eq!(far.length_squared(), 6_250_000_000_000_000_000);
    let corner = Vec2::splat(Millimetres(i32::MIN));
    assert_eq!(corner.dot(corner), i64::MAX);
    assert_eq!(corner.cross(far), 3_500_000_000 << 31);
}

#[test]
fn a_velocity_toward_a_point_moves_a_position() {
    let velocity = Vec2::new(-3_000, 4_000).map(Millimetres).at_speed(MillimetresPerSecond(500));
    assert_eq!(velocity * Milliseconds(100), Vec2::new(-30, 40).map(Millimetres));
    assert_eq!(Vec2::default().at_speed(MillimetresPerSecond(500)), Vec2::default());
}

#[test]
fn an_exact_speed_holds_for_an_offset_of_any_length() {
    let mut rng = tickloom::Rng::new(1);
    let mut any = || match rng.below(9) {
        0 => [i32::MIN, 0, i32::MAX][rng.below(3) as usize],
        _ => rng.next_u32().cast_signed() >> rng.below(32),
    };
    for _ in 0..20_000 {
        let (offset, speed) = (Vec2::new(any(), any()), any());
        let found = offset.map(Millimetres).at_exact_speed(MillimetresPerSecond(speed));
        let truth = offset.map(f64::from).normalize_or_zero() * f64::from(speed);
        assert!(found.map(|it| f64::from(it.0)).distance(truth) < 2.0, "{offset:?} at {speed}");
    }
}

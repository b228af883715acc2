//! Vectors on every kind of real number.

use tickloom::Rng;
use tickloom::math::{Decimal, Fixed, Real, Vec2};

fn geometry_holds<T: Real>() {
    let at = |x, y| Vec2::new(x, y).map(T::from_int);
    let (a, b, whole) = (at(1, 2), at(4, -2), T::from_int);
    assert_eq!([a.dot(b), a.cross(b)], [whole(0), whole(-10)]);
    assert_eq!(
        [a.distance(b), a.distance_squared(b), a.manhattan_distance(b)],
        [5, 25, 7].map(whole)
    );
    assert_eq!([a + b, a - b, -a, a * whole(3)], [at(5, 0), at(-3, 4), at(-1, -2), at(3, 6)]);
    assert_eq!([a.perp(), a.rotate(Vec2::Y)], [at(-2, 1); 2]);
    assert_eq!(at(0, 8).lerp(at(4, 0), T::from_ratio(1, 4)), at(1, 6));
    assert_eq!(at(9, -9).clamp(a.min(b), a.max(b)), b);

    assert_eq!(at(0, -7).normalize_or_zero(), -Vec2::Y);
    assert_eq!(Vec2::<T>::ZERO.normalize_or_zero(), Vec2::ZERO);
    assert_eq!([at(8, 0), at(1, 1)].map(|v| v.clamp_length(whole(2))), [at(2, 0), at(1, 1)]);
    assert_eq!([a.move_toward(at(1, 9), whole(3)), a.move_toward(b, whole(6))], [at(1, 5), b]);

    let heading = Vec2::from_radians(T::ONE).to_radians();
    assert!((heading - T::ONE).abs() <= T::EPSILON * whole(2), "{heading}");
    let floors = [-3, -2, 0, 3].map(|halves| T::from_ratio(halves, 2).floor_to_i32());
    assert_eq!((floors, T::MIN.floor_to_i32()), ([-2, -1, 0, 1], i32::MIN));
}

#[test]
fn geometry_holds_in_floats_and_in_fixed_point() {
    geometry_holds::<f32>();
    geometry_holds::<f64>();
    geometry_holds::<Fixed>();
    geometry_holds::<Decimal>();
}

#[test]
fn a_fixed_length_is_right_where_its_square_overflows() {
    let far = Vec2::new(300_000_000, 400_000_000).map(Fixed::from_int);
    assert_eq!((far.length(), far.length_squared()), (Fixed::from_int(500_000_000), Fixed::MAX));
}

#[test]
fn a_vector_that_is_not_finite_has_no_direction() {
    for x in [f32::NAN, f32::INFINITY] {
        assert_eq!(Vec2::new(x, 1.0).normalize_or_zero(), Vec2::ZERO);
    }
}

/// Vectors of every size that `T` holds, from its smallest step to its limits.
fn of_every_size<T: Real>() -> impl Iterator<Item = Vec2<T>> {
    let mut rng = Rng::new(1);
    let sizes = (-1074..1024).map(|power| libm::ldexp(1.0, power));
    let vectors = sizes.flat_map(|size| [size; 30]).map(move |size| {
        Vec2::splat(size).map(|size| T::from_f64(rng.range(-1.0..1.0) * size).clamp(T::MIN, T::MAX))
    });
    vectors.filter(|&vector| vector != Vec2::ZERO)
}

/// The direction of `vector`, by a way that cannot overflow.
fn true_direction<T: Real>(vector: Vec2<T>) -> Vec2<f64> {
    let angle = vector.y.to_f64().atan2(vector.x.to_f64());
    Vec2::new(angle.cos(), angle.sin())
}

fn directions_and_lengths_hold_at_every_size<T: Real>(tolerance: f64) {
    for vector in of_every_size::<T>() {
        let (unit, truth) = (vector.normalize_or_zero().map(T::to_f64), true_direction(vector));
        assert!(unit.distance(truth) < tolerance, "{vector:?} gives {unit:?}");

        let length = T::from_f64(vector.x.to_f64().hypot(vector.y.to_f64()));
        let error = (vector.length() - length).abs() / length.max(T::ONE);
        assert!(vector.length() == length || error <= T::EPSILON * T::from_int(3), "{vector:?}");
        assert!(vector.length() > T::ZERO, "{vector:?}");

        if length > T::from_int(9) {
            let short = vector.clamp_length(T::ONE).map(T::to_f64);
            assert!(short.distance(truth) < tolerance, "{vector:?} is cut to {short:?}");
            // From here to there is twice the vector, which may not fit.
            let middle = (-vector).lerp(vector, T::HALF);
            assert!(middle.length() <= T::EPSILON * T::from_int(3), "{vector:?}: {middle:?}");
            let quarter = (vector * T::HALF * T::HALF).length();
            let moved = (-vector).move_toward(vector, quarter) + vector;
            assert!(true_direction(moved).distance(truth) < tolerance, "{vector:?}: {moved:?}");
        }
    }
}

#[test]
fn directions_and_lengths_hold_from_the_smallest_step_to_the_limits() {
    directions_and_lengths_hold_at_every_size::<f32>(2e-4);
    directions_and_lengths_hold_at_every_size::<f64>(2e-8);
    directions_and_lengths_hold_at_every_size::<Fixed>(1e-5);
    directions_and_lengths_hold_at_every_size::<Decimal>(0.01);
}

//! Where each kind of number runs out of digits, so that geometry can take another way there.

use super::{Decimal, Fixed};

/// It cannot be named outside the crate, which keeps [`Real`](super::Real) closed.
pub trait Precision: Sized {
    /// An error that leaves about half of the digits of 1 right.
    const HALF_DIGITS: Self;
    /// What truncation may take off a result of any size. For floats it is zero.
    const TRUNCATION: Self;
    /// A product or quotient with anything nearer to zero loses too many digits.
    const LEAST_FACTOR: Self;
    /// A sum of two products of anything larger may overflow.
    const GREATEST_FACTOR: Self;

    /// The square of a distance. It is exact in fixed point.
    type SquaredDistance: Copy + PartialOrd;

    fn squared_distance_between(from: [Self; 2], to: [Self; 2]) -> Self::SquaredDistance;
}

macro_rules! floats {
    ($($float:ident: $half_digits:literal, $least:literal, $greatest:literal;)*) => {$(
        impl Precision for $float {
            const HALF_DIGITS: Self = $half_digits;
            const TRUNCATION: Self = 0.0;
            const LEAST_FACTOR: Self = $least;
            const GREATEST_FACTOR: Self = $greatest;

            type SquaredDistance = Self;

            #[inline]
            fn squared_distance_between(from: [Self; 2], to: [Self; 2]) -> Self {
                let (x, y) = (to[0] - from[0], to[1] - from[1]);
                x * x + y * y
            }
        }
    )*};
}
floats! {
    f32: 1e-4, 1e-15, 1e18;
    f64: 1e-8, 1e-150, 1e150;
}

macro_rules! fixed_points {
    ($($name:ident: $half_digits:literal, $least:literal, $greatest:literal;)*) => {$(
        impl Precision for $name {
            const HALF_DIGITS: Self = Self::from_f64($half_digits);
            const TRUNCATION: Self = Self::DELTA;
            const LEAST_FACTOR: Self = Self::from_f64($least);
            const GREATEST_FACTOR: Self = Self::from_f64($greatest);

            type SquaredDistance = u128;

            #[inline]
            fn squared_distance_between(from: [Self; 2], to: [Self; 2]) -> u128 {
                let square = |axis: usize| {
                    let side = u128::from(from[axis].to_raw().abs_diff(to[axis].to_raw()));
                    side * side
                };
                square(0).saturating_add(square(1))
            }
        }
    )*};
}
fixed_points! {
    Fixed: 4e-6, 1e-3, 23_000.0;
    Decimal: 0.007, 0.5, 4e7;
}

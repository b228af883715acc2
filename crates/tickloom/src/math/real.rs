//! One trait over floats and fixed point, for code that serves both.

use std::fmt::{Debug, Display};
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use super::precision::Precision;
use super::{Decimal, Fixed};
use crate::State;

/// `f32`, `f64`, [`Fixed`] or [`Decimal`]. Every method gives the same bits everywhere.
///
/// On a value that is known to be a float, `x.sin()` is still std's method, which does not: write
/// [`math::sin(x)`](super::sin) there.
///
/// ```
/// use tickloom::math::{Fixed, Real};
///
/// fn jump_speed<T: Real>(gravity: T, height: T) -> T {
///     (T::from_int(2) * gravity * height).sqrt()
/// }
/// assert_eq!(jump_speed(9.0, 2.0), 6.0);
/// assert_eq!(jump_speed(Fixed::from_int(9), Fixed::from_int(2)), Fixed::from_int(6));
/// ```
pub trait Real:
    Precision
    + Copy
    + Default
    + Debug
    + Display
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + Sum
    + State
{
    /// 0.
    const ZERO: Self;
    /// 1/2.
    const HALF: Self;
    /// 1.
    const ONE: Self;
    /// The value nearest to π.
    const PI: Self;
    /// The most negative finite value.
    const MIN: Self;
    /// The largest finite value.
    const MAX: Self;
    /// The step from 1 to the next value.
    const EPSILON: Self;

    /// The value nearest to `whole`.
    fn from_int(whole: i32) -> Self;
    /// The value nearest to `value`.
    fn from_f64(value: f64) -> Self;
    /// This value as a float.
    fn to_f64(self) -> f64;
    /// The largest integer that is not above this value, or the nearest that fits. NaN gives 0.
    fn floor_to_i32(self) -> i32;
    /// The distance from zero.
    fn abs(self) -> Self;
    /// The smaller of the two.
    fn min(self, other: Self) -> Self;
    /// The larger of the two.
    fn max(self, other: Self) -> Self;
    /// The square root. That of a negative number is NaN for floats, and zero for fixed point.
    fn sqrt(self) -> Self;
    /// √(x² + y²), also where the squares are too large or too small for the type.
    fn length_of(x: Self, y: Self) -> Self;
    /// The sine of this many radians.
    fn sin(self) -> Self;
    /// The cosine of this many radians.
    fn cos(self) -> Self;
    /// The angle in -π..=π of the point (`x`, `self`).
    fn atan2(self, x: Self) -> Self;

    /// `numerator / denominator`.
    #[inline]
    fn from_ratio(numerator: i32, denominator: i32) -> Self {
        Self::from_int(numerator) / Self::from_int(denominator)
    }

    /// This value as a float, for display.
    #[inline]
    fn to_f32(self) -> f32 {
        self.to_f64() as f32
    }

    /// The nearest value in `low..=high`; `high` if that range is empty.
    #[inline]
    fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }
}

/// Implements methods of [`Real`] by the functions of the same names in a type or a module.
macro_rules! forward {
    ($owner:tt: $($method:ident($($argument:ident),*)),*) => {$(
        #[inline]
        fn $method(self $(, $argument: Self)*) -> Self {
            $owner::$method(self $(, $argument)*)
        }
    )*};
}

macro_rules! real_floats {
    ($($float:ident),*) => {$(
        impl Real for $float {
            const ZERO: Self = 0.0;
            const HALF: Self = 0.5;
            const ONE: Self = 1.0;
            const PI: Self = std::$float::consts::PI;
            const MIN: Self = $float::MIN;
            const MAX: Self = $float::MAX;
            const EPSILON: Self = $float::EPSILON;

            forward!($float: abs());
            forward!(super: min(other), max(other), sqrt(), sin(), cos(), atan2(x));

            #[inline]
            fn from_int(whole: i32) -> Self {
                whole as $float
            }

            #[inline]
            fn from_f64(value: f64) -> Self {
                value as $float
            }

            #[inline]
            fn to_f64(self) -> f64 {
                self.into()
            }

            #[inline]
            fn floor_to_i32(self) -> i32 {
                // Plain x86-64 has no instruction for `floor`, and grids call this for every unit.
                let truncated = self as i32;
                truncated.saturating_sub((self < truncated as $float).into())
            }

            #[inline]
            fn length_of(x: Self, y: Self) -> Self {
                let square = x * x + y * y;
                let fits = ($float::MIN_POSITIVE..=$float::MAX).contains(&square);
                if fits || (x == 0.0 && y == 0.0) { square.sqrt() } else { super::hypot(x, y) }
            }
        }
    )*};
}
real_floats!(f32, f64);

macro_rules! real_fixed_points {
    ($($name:ident),*) => {$(
        impl Real for $name {
            const ZERO: Self = $name::ZERO;
            const HALF: Self = $name::HALF;
            const ONE: Self = $name::ONE;
            const PI: Self = $name::PI;
            const MIN: Self = $name::MIN;
            const MAX: Self = $name::MAX;
            const EPSILON: Self = $name::DELTA;

            forward!($name: abs(), min(other), max(other), sqrt(), sin(), cos(), atan2(x));

            #[inline]
            fn from_int(whole: i32) -> Self {
                $name::from_int(whole)
            }

            #[inline]
            fn from_f64(value: f64) -> Self {
                $name::from_f64(value)
            }

            #[inline]
            fn to_f64(self) -> f64 {
                $name::to_f64(self)
            }

            #[inline]
            fn floor_to_i32(self) -> i32 {
                $name::floor_to_i32(self)
            }

            #[inline]
            fn length_of(x: Self, y: Self) -> Self {
                x.hypot(y)
            }
        }
    )*};
}
real_fixed_points!(Fixed, Decimal);

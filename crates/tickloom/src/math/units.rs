//! Distances, times and speeds as 32-bit integers whose units the compiler checks.

use std::fmt;
use std::ops::{Div, Mul, Neg};

use serde::{Deserialize, Serialize};

use super::scaled::operators;
use super::{Vec2, integer_kernels};
use crate::State;

const MILLISECONDS_PER_SECOND: i64 = 1_000;

macro_rules! unit {
    ($(#[$doc:meta])* $name:ident, $symbol:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, State)]
        #[state(display)]
        #[repr(transparent)]
        pub struct $name(pub i32);

        impl $name {
            /// None of this unit.
            pub const ZERO: Self = Self(0);

            /// The distance from zero.
            #[inline]
            pub const fn abs(self) -> Self {
                Self(self.0.saturating_abs())
            }
        }

        operators! { $name:
            Add add, AddAssign add_assign($name) = |a, b| Self(a.0.saturating_add(b.0));
            Sub sub, SubAssign sub_assign($name) = |a, b| Self(a.0.saturating_sub(b.0));
            Mul mul, MulAssign mul_assign(i32) = |a, b| Self(a.0.saturating_mul(b));
            Div div, DivAssign div_assign(i32) = |a, b| Self(scale(a.0, 1, b.into()));
        }

        impl Neg for $name {
            type Output = Self;

            #[inline]
            fn neg(self) -> Self {
                Self(self.0.saturating_neg())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{} {}", self.0, $symbol)
            }
        }

        impl Vec2<$name> {
            /// The dot product, in this unit squared. It is exact unless every coordinate is
            /// `i32::MIN`, where it saturates.
            #[inline]
            pub fn dot(self, other: Self) -> i64 {
                let (a, b) = (self.widen(), other.widen());
                (a.x * b.x).saturating_add(a.y * b.y)
            }

            /// The cross product, exactly, in this unit squared.
            #[inline]
            pub fn cross(self, other: Self) -> i64 {
                let (a, b) = (self.widen(), other.widen());
                a.x * b.y - a.y * b.x
            }

            /// The square of the length, in this unit squared.
            #[inline]
            pub fn length_squared(self) -> i64 {
                self.dot(self)
            }

            /// The length in this unit, rounded down. A diagonal can be too long for 32 bits.
            #[inline]
            pub fn length(self) -> i64 {
                integer_kernels::length(self.x.0.into(), self.y.0.into()) as i64
            }

            #[inline]
            fn widen(self) -> Vec2<i64> {
                self.map(|coordinate| coordinate.0.into())
            }
        }
    };
}

unit! {
    /// A distance, up to ±2,147 km.
    ///
    /// In all three units, results truncate toward zero and saturate at the ends of `i32`. Dividing
    /// by zero gives the end of the dividend's sign, and `0 / 0` is zero. Products are worked out in
    /// 64 bits, so only the result has to fit.
    ///
    /// ```
    /// use tickloom::math::{Millimetres, MillimetresPerSecond, Milliseconds};
    ///
    /// let travelled = MillimetresPerSecond(-1_500) * Milliseconds(33);
    /// assert_eq!(Millimetres(100) + travelled, Millimetres(51));
    /// ```
    ///
    /// A speed is not a distance:
    ///
    /// ```compile_fail,E0308
    /// # use tickloom::math::{Millimetres, MillimetresPerSecond};
    /// Millimetres(100) + MillimetresPerSecond(1_500);
    /// ```
    ///
    /// Nor is a bare number:
    ///
    /// ```compile_fail,E0308
    /// # use tickloom::math::Millimetres;
    /// Millimetres(100) + 5;
    /// ```
    ///
    /// And a distance times a time means nothing:
    ///
    /// ```compile_fail,E0308
    /// # use tickloom::math::{Millimetres, Milliseconds};
    /// Millimetres(100) * Milliseconds(33);
    /// ```
    Millimetres, "mm"
}

unit! {
    /// A time, up to ±24 days. See [`Millimetres`] for the rules.
    Milliseconds, "ms"
}

unit! {
    /// A speed, up to ±2,147 km/s. See [`Millimetres`] for the rules.
    ///
    /// Truncation loses up to a millimetre in every step: at 30 ticks a second, a body slower than
    /// 30 mm/s never moves.
    MillimetresPerSecond, "mm/s"
}

impl Vec2<Millimetres> {
    /// The velocity of the given `speed` in this direction, or zero if this vector is zero. It is
    /// within 2 mm/s of the true one, however short the vector is.
    #[inline]
    pub fn at_exact_speed(self, speed: MillimetresPerSecond) -> Vec2<MillimetresPerSecond> {
        let longest = self.x.0.unsigned_abs().max(self.y.0.unsigned_abs());
        let lengthened = self.widen().map(|it| it << (longest.leading_zeros() + 30));
        let length = integer_kernels::length(lengthened.x, lengthened.y) as i64;
        lengthened.map(|coordinate| {
            let velocity =
                integer_kernels::divide(i128::from(coordinate) * i128::from(speed.0), length);
            MillimetresPerSecond(velocity.min(i32::MAX.into()) as i32)
        })
    }

    /// Like [`at_exact_speed`](Self::at_exact_speed), but it divides by the [length](Self::length)
    /// in whole millimetres. That is up to 0.1% too fast for a metre, and 41% for (1 mm, 1 mm).
    /// It stays so because stored matches depend on its bits.
    #[inline]
    pub fn at_speed(self, speed: MillimetresPerSecond) -> Vec2<MillimetresPerSecond> {
        let length = self.length();
        self.map(|coordinate| MillimetresPerSecond(scale(coordinate.0, speed.0.into(), length)))
    }
}

impl Mul<Milliseconds> for MillimetresPerSecond {
    type Output = Millimetres;

    #[inline]
    fn mul(self, time: Milliseconds) -> Millimetres {
        Millimetres(scale(self.0, time.0.into(), MILLISECONDS_PER_SECOND))
    }
}

impl Mul<MillimetresPerSecond> for Milliseconds {
    type Output = Millimetres;

    #[inline]
    fn mul(self, speed: MillimetresPerSecond) -> Millimetres {
        speed * self
    }
}

impl Div<Milliseconds> for Millimetres {
    type Output = MillimetresPerSecond;

    #[inline]
    fn div(self, time: Milliseconds) -> MillimetresPerSecond {
        MillimetresPerSecond(scale(self.0, MILLISECONDS_PER_SECOND, time.0.into()))
    }
}

impl Div<MillimetresPerSecond> for Millimetres {
    type Output = Milliseconds;

    #[inline]
    fn div(self, speed: MillimetresPerSecond) -> Milliseconds {
        Milliseconds(scale(self.0, MILLISECONDS_PER_SECOND, speed.0.into()))
    }
}

/// `value * factor / divisor` by the units' rules. `factor` must fit in 32 bits.
#[inline]
fn scale(value: i32, factor: i64, divisor: i64) -> i32 {
    let quotient = integer_kernels::divide((i64::from(value) * factor).into(), divisor);
    quotient.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

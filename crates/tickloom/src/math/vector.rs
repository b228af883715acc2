//! Two-dimensional vectors over any of this module's numbers.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use serde::{Deserialize, Serialize};

use super::Real;
use crate::State;

/// A point or a direction in the plane, in a [`Real`] or in an integer unit.
///
/// ```
/// use tickloom::math::{Fixed, Vec2};
///
/// let offset = Vec2::new(3, 4).map(Fixed::from_int);
/// assert_eq!(offset.length(), Fixed::from_int(5));
/// assert_eq!((offset * 2).map(Fixed::to_f32), Vec2::new(6.0, 8.0));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, State)]
#[repr(C)]
pub struct Vec2<T> {
    /// The first coordinate.
    pub x: T,
    /// The second coordinate.
    pub y: T,
}

impl<T> Vec2<T> {
    /// The vector of these coordinates.
    #[inline]
    pub const fn new(x: T, y: T) -> Self {
        Self { x, y }
    }

    /// The vector with both coordinates `value`.
    #[inline]
    pub const fn splat(value: T) -> Self
    where
        T: Copy,
    {
        Self::new(value, value)
    }

    /// Applies `function` to each coordinate.
    #[inline]
    pub fn map<U>(self, mut function: impl FnMut(T) -> U) -> Vec2<U> {
        Vec2::new(function(self.x), function(self.y))
    }
}

impl<T: Real> Vec2<T> {
    /// The origin.
    pub const ZERO: Self = Self::splat(T::ZERO);
    /// One unit along the x axis.
    pub const X: Self = Self::new(T::ONE, T::ZERO);
    /// One unit along the y axis.
    pub const Y: Self = Self::new(T::ZERO, T::ONE);

    /// The unit vector at `radians` from the x axis toward the y axis.
    #[inline]
    pub fn from_radians(radians: T) -> Self {
        Self::new(radians.cos(), radians.sin())
    }

    /// The angle in -π..=π from the x axis to this vector.
    #[inline]
    pub fn to_radians(self) -> T {
        self.y.atan2(self.x)
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> T {
        self.x * other.x + self.y * other.y
    }

    /// The cross product: positive if `other` lies on the side that [`perp`](Self::perp) turns to.
    #[inline]
    pub fn cross(self, other: Self) -> T {
        self.x * other.y - self.y * other.x
    }

    /// The square of the length. In [`Fixed`](super::Fixed) it saturates above a length of 46,340.
    #[inline]
    pub fn length_squared(self) -> T {
        self.dot(self)
    }

    /// The length. It is right even where its square would not fit.
    #[inline]
    pub fn length(self) -> T {
        T::length_of(self.x, self.y)
    }

    /// The straight distance to `other`.
    #[inline]
    pub fn distance(self, other: Self) -> T {
        (other - self).length()
    }

    /// The square of the straight distance to `other`.
    #[inline]
    pub fn distance_squared(self, other: Self) -> T {
        (other - self).length_squared()
    }

    /// The distance to `other` along x plus that along y.
    #[inline]
    pub fn manhattan_distance(self, other: Self) -> T {
        (other.x - self.x).abs() + (other.y - self.y).abs()
    }

    /// The unit vector in this direction, however short or long this one is. It is zero if this
    /// one is zero or not finite. In [`Decimal`](super::Decimal) its length is within 1% of 1.
    #[inline]
    pub fn normalize_or_zero(self) -> Self {
        let unit = self / self.length();
        let is_unit = (unit.length_squared() - T::ONE).abs() <= T::HALF_DIGITS + T::HALF_DIGITS;
        if is_unit { unit } else { self.normalize_extreme() }
    }

    /// For a length that has overflowed, or is only a few of the type's steps.
    #[cold]
    fn normalize_extreme(self) -> Self {
        let Self { x, y } = self.abs();
        if self == Self::ZERO || !(x <= T::MAX && y <= T::MAX) {
            return Self::ZERO;
        }
        let scaled = self / x.max(y);
        scaled / scaled.length()
    }

    /// This vector, shortened to `limit` if it is longer.
    #[inline]
    pub fn clamp_length(self, limit: T) -> Self {
        if self.length() > limit { self.normalize_or_zero() * limit } else { self }
    }

    /// The point at most `distance` nearer to `target`. It arrives exactly, and never overshoots.
    #[inline]
    pub fn move_toward(self, target: Self, distance: T) -> Self {
        let offset = target - self;
        if offset.length() <= distance {
            target
        } else if offset.has_overflowed() {
            self + (target * T::HALF - self * T::HALF).normalize_or_zero() * distance
        } else {
            self + offset.normalize_or_zero() * distance
        }
    }

    /// The point `fraction` of the way to `target`. In floats, 1 may miss it by a rounding error.
    #[inline]
    pub fn lerp(self, target: Self, fraction: T) -> Self {
        let offset = target - self;
        if offset.has_overflowed() {
            self * (T::ONE - fraction) + target * fraction
        } else {
            self + offset * fraction
        }
    }

    /// Whether a coordinate is infinite or has saturated.
    #[inline]
    fn has_overflowed(self) -> bool {
        self.x.abs() >= T::MAX || self.y.abs() >= T::MAX
    }

    /// This vector after a quarter turn from the x axis toward the y axis.
    #[inline]
    pub fn perp(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// This vector turned by the angle of the unit vector `direction`.
    #[inline]
    pub fn rotate(self, direction: Self) -> Self {
        self * direction.x + self.perp() * direction.y
    }

    /// Each coordinate's distance from zero.
    #[inline]
    pub fn abs(self) -> Self {
        self.map(T::abs)
    }

    /// The smaller of each pair of coordinates.
    #[inline]
    pub fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y))
    }

    /// The larger of each pair of coordinates.
    #[inline]
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y))
    }

    /// The nearest point in the box from `low` to `high`.
    #[inline]
    pub fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }
}

macro_rules! vector_operators {
    ($($trait:ident $method:ident, $assign_trait:ident $assign:ident;)*) => {$(
        impl<T: $trait<Output = T>> $trait for Vec2<T> {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self::new(self.x.$method(other.x), self.y.$method(other.y))
            }
        }

        impl<T: $assign_trait> $assign_trait for Vec2<T> {
            #[inline]
            fn $assign(&mut self, other: Self) {
                self.x.$assign(other.x);
                self.y.$assign(other.y);
            }
        }
    )*};
}
vector_operators! {
    Add add, AddAssign add_assign;
    Sub sub, SubAssign sub_assign;
}

// The result may be in another unit: a velocity times a time is an offset.
macro_rules! scalar_operators {
    ($($trait:ident $method:ident, $assign_trait:ident $assign:ident;)*) => {$(
        impl<T: $trait<S>, S: Copy> $trait<S> for Vec2<T> {
            type Output = Vec2<T::Output>;

            #[inline]
            fn $method(self, scalar: S) -> Self::Output {
                self.map(|coordinate| coordinate.$method(scalar))
            }
        }

        impl<T: $assign_trait<S>, S: Copy> $assign_trait<S> for Vec2<T> {
            #[inline]
            fn $assign(&mut self, scalar: S) {
                self.x.$assign(scalar);
                self.y.$assign(scalar);
            }
        }
    )*};
}
scalar_operators! {
    Mul mul, MulAssign mul_assign;
    Div div, DivAssign div_assign;
}

impl<T: Neg<Output = T>> Neg for Vec2<T> {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self.map(T::neg)
    }
}

impl<T: Add<Output = T> + Default> Sum for Vec2<T> {
    fn sum<I: Iterator<Item = Self>>(vectors: I) -> Self {
        vectors.fold(Self::default(), Add::add)
    }
}

impl<T> From<[T; 2]> for Vec2<T> {
    #[inline]
    fn from([x, y]: [T; 2]) -> Self {
        Self::new(x, y)
    }
}

impl<T> From<Vec2<T>> for [T; 2] {
    #[inline]
    fn from(vector: Vec2<T>) -> Self {
        [vector.x, vector.y]
    }
}

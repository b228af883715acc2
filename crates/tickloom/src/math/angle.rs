//! A heading as a 16-bit integer.

use std::f64::consts::TAU;
use std::ops::Neg;

use serde::{Deserialize, Serialize};

use super::scaled::operators;
use super::{Real, Vec2, integer_kernels};
use crate::State;

/// A heading from the x axis toward the y axis, in steps of 1/65,536 of a turn. Sums wrap around.
///
/// Each direction has exactly one value: π and -π are both [`HALF_TURN`](Self::HALF_TURN).
///
/// ```
/// use tickloom::math::{Angle, Vec2};
///
/// let target = Angle::of(Vec2::new(0.0, -3.0));
/// let heading = Angle::ZERO.turn_toward(target, Angle::from_degrees(90));
/// assert_eq!(heading.direction::<f32>(), Vec2::new(0.0, -1.0));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, State)]
#[repr(transparent)]
pub struct Angle(u16);

impl Angle {
    /// Along the x axis.
    pub const ZERO: Self = Self(0);
    /// Along the y axis.
    pub const QUARTER_TURN: Self = Self(1 << 14);
    /// Against the x axis.
    pub const HALF_TURN: Self = Self(1 << 15);

    const STEPS_PER_TURN: f64 = 65_536.0;

    /// `steps` 65,536ths of a turn.
    #[inline]
    pub const fn from_steps(steps: u16) -> Self {
        Self(steps)
    }

    /// This angle in 65,536ths of a turn.
    #[inline]
    pub const fn steps(self) -> u16 {
        self.0
    }

    /// The nearest angle to any number of degrees.
    #[inline]
    pub const fn from_degrees(degrees: i32) -> Self {
        Self::from_turns(degrees as f64 / 360.0)
    }

    /// The nearest angle to any number of radians. NaN and the infinities give zero.
    #[inline]
    pub fn from_radians<T: Real>(radians: T) -> Self {
        Self::from_turns(radians.to_f64() / TAU)
    }

    /// The heading of `vector`, or zero if it has none.
    #[inline]
    pub fn of<T: Real>(vector: Vec2<T>) -> Self {
        // Through f64, since a `Decimal` of radians is ten times coarser than a step.
        let Vec2 { x, y } = vector.map(T::to_f64);
        if x == 0.0 && y == 0.0 { Self::ZERO } else { Self::from_radians(super::atan2(y, x)) }
    }

    /// This angle in radians, from -π up to but not including π.
    #[inline]
    pub fn to_radians<T: Real>(self) -> T {
        T::from_f64(f64::from(self.0.cast_signed()) / Self::STEPS_PER_TURN * TAU)
    }

    /// The unit vector of this heading, within 10^-12 or the type's precision, and exact on the axes.
    #[inline]
    pub fn direction<T: Real>(self) -> Vec2<T> {
        let phase = u64::from(self.0) << 48;
        let (cos, sin) = (integer_kernels::cos(phase), integer_kernels::sin(phase));
        // Rounding away the polynomial's error is what makes the axes exact in f64.
        const SCALE: i64 = 1 << 40;
        Vec2::new(cos, sin).map(|fine| T::from_f64(fine.round(SCALE) as f64 / SCALE as f64))
    }

    /// The steps of the shorter turn to `target`. For an exact half turn it is negative.
    #[inline]
    pub const fn steps_to(self, target: Self) -> i16 {
        target.0.wrapping_sub(self.0).cast_signed()
    }

    /// This heading after turning the shorter way toward `target`, by at most `limit`.
    #[inline]
    pub fn turn_toward(self, target: Self, limit: Self) -> Self {
        let limit = i32::from(limit.0);
        let turn = i32::from(self.steps_to(target)).clamp(-limit, limit);
        Self(self.0.wrapping_add(turn as u16))
    }

    const fn from_turns(turns: f64) -> Self {
        // A cast from a float saturates, and one between integers wraps, which is what a turn does.
        Self((turns.fract() * Self::STEPS_PER_TURN).round() as i32 as u16)
    }
}

operators! { Angle:
    Add add, AddAssign add_assign(Angle) = |a, b| Self(a.0.wrapping_add(b.0));
    Sub sub, SubAssign sub_assign(Angle) = |a, b| Self(a.0.wrapping_sub(b.0));
}

impl Neg for Angle {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(self.0.wrapping_neg())
    }
}

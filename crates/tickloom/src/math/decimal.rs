//! Decimal fixed point.

use std::fmt;
use std::str::FromStr;

use super::integer_kernels;
use super::scaled::{ParseNumberError, scaled_number, split_digits};
use crate::State;

/// A count of thousandths in 64 bits: about ±9.2 × 10^15, in steps of 0.001.
///
/// No operation panics, and debug and release builds agree:
///
/// - Products and quotients truncate toward zero.
/// - Overflow saturates at [`MIN`](Self::MIN) or [`MAX`](Self::MAX).
/// - Dividing by zero gives `MAX` or `MIN` by the dividend's sign; `0 / 0` and `x % 0` are zero.
///
/// ```
/// use tickloom::math::Decimal;
///
/// let sum = "100.5".parse::<Decimal>()? + "10.2".parse()?;
/// assert_eq!(sum.to_string(), "110.7");
/// assert_eq!(Decimal::from_raw(-15) * Decimal::HALF, Decimal::from_raw(-7));
/// # Ok::<(), tickloom::math::ParseNumberError>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, State)]
#[state(display)]
#[repr(transparent)]
pub struct Decimal(i64);

scaled_number!(Decimal);

impl Decimal {
    const PLACES: usize = 3;
    const SCALE: i64 = 1_000;

    #[inline]
    fn product(self, other: Self) -> Self {
        Self(match self.0.checked_mul(other.0) {
            Some(product) => product / Self::SCALE,
            None => integer_kernels::divide(i128::from(self.0) * i128::from(other.0), Self::SCALE),
        })
    }
}

/// Without trailing zeros; or to the precision asked for, with halves rounded away from zero.
impl fmt::Display for Decimal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = formatter.precision().unwrap_or(Self::PLACES);
        let last_place = 10u64.pow(Self::PLACES.saturating_sub(places) as u32);
        let magnitude = (self.0.unsigned_abs() + last_place / 2) / last_place * last_place;

        let scale = Self::SCALE.unsigned_abs();
        let digits = format!("{}.{:03}", magnitude / scale, magnitude % scale);
        let digits = digits.trim_end_matches('0');
        let point = digits.find('.').unwrap_or_default();
        let width = formatter.precision().map_or(0, |places| point + 1 + places);
        let zeros = "0".repeat(width.saturating_sub(digits.len()));
        formatter.pad_integral(self.0 >= 0, "", format!("{digits}{zeros}").trim_end_matches('.'))
    }
}

/// Reads plain decimal text, such as `-0.75`, exactly.
impl FromStr for Decimal {
    type Err = ParseNumberError;

    fn from_str(text: &str) -> Result<Self, ParseNumberError> {
        let (negative, whole, fraction) = split_digits(text)?;
        let fraction = fraction.trim_end_matches('0');
        if fraction.len() > Self::PLACES {
            return Err(ParseNumberError::TooPrecise);
        }
        let sign = if negative { "-" } else { "" };
        let thousandths = format!("{sign}{whole}{fraction:0<3}");
        thousandths.parse().map(Self).map_err(|_| ParseNumberError::OutOfRange)
    }
}

//! Binary fixed point.

use std::fmt;
use std::str::FromStr;

use ::fixed::types::I32F32;

use super::integer_kernels;
use super::scaled::{ParseNumberError, scaled_number, split_digits};
use crate::State;

/// A Q32.32 number: from -2^31 to just under 2^31, in steps of 2^-32.
///
/// No operation panics, and debug and release builds agree:
///
/// - Products and quotients truncate toward zero, so moving left mirrors moving right.
/// - Overflow saturates at [`MIN`](Self::MIN) or [`MAX`](Self::MAX). Squares do so above 46,340.
/// - Dividing by zero gives `MAX` or `MIN` by the dividend's sign; `0 / 0` and `x % 0` are zero.
///
/// ```
/// use tickloom::math::Fixed;
///
/// const GRAVITY: Fixed = Fixed::from_ratio(-39, 4);
/// assert_eq!((GRAVITY * 2).to_string(), "-19.5");
/// assert_eq!("6.25".parse::<Fixed>()?.sqrt(), Fixed::from_ratio(5, 2));
/// assert_eq!(GRAVITY / Fixed::ZERO, Fixed::MIN);
/// # Ok::<(), tickloom::math::ParseNumberError>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, State)]
#[state(display)]
#[repr(transparent)]
pub struct Fixed(i64);

scaled_number!(Fixed);

impl Fixed {
    const SCALE: i64 = 1 << I32F32::FRAC_NBITS;

    /// Not `I32F32`'s product, which rounds down: under it, friction never stops a body that
    /// moves in the negative direction.
    #[inline]
    fn product(self, other: Self) -> Self {
        let wide = i128::from(self.0) * i128::from(other.0);
        Self(integer_kernels::saturate(wide / i128::from(Self::SCALE)))
    }
}

/// The shortest decimal that parses back to the same value.
impl fmt::Display for Fixed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&I32F32::from_bits(self.0), formatter)
    }
}

/// Reads plain decimal text, such as `-0.75`, to the nearest value.
impl FromStr for Fixed {
    type Err = ParseNumberError;

    fn from_str(text: &str) -> Result<Self, ParseNumberError> {
        split_digits(text)?;
        let number = I32F32::from_str(text).map_err(|_| ParseNumberError::OutOfRange)?;
        Ok(Self(number.to_bits()))
    }
}

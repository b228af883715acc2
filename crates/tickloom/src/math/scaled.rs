//! What the fixed-point types share: each is an `i64` that counts some fraction of one.

/// Text that is not a number of the type asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseNumberError {
    /// It is not digits with an optional sign and decimal point.
    #[error("expected a number such as 12 or -0.75")]
    Malformed,
    /// It is too far from zero.
    #[error("the number is outside its type's range")]
    OutOfRange,
    /// It has digits that a [`Decimal`](super::Decimal) would lose.
    #[error("a Decimal keeps only three digits after the point")]
    TooPrecise,
}

/// Splits decimal text into whether it is negative, and its digits before and after the point.
pub(super) fn split_digits(text: &str) -> Result<(bool, &str, &str), ParseNumberError> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let mut digits = whole.bytes().chain(fraction.bytes()).peekable();
    if digits.peek().is_none() || !digits.all(|digit| digit.is_ascii_digit()) {
        return Err(ParseNumberError::Malformed);
    }
    Ok((text.starts_with('-'), whole, fraction))
}

/// Implements operators, with their assigning forms, by functions of the two sides.
macro_rules! operators {
    ($left:ty: $($trait:ident $method:ident, $assign_trait:ident $assign:ident ($right:ty) = $function:expr;)*) => {$(
        impl std::ops::$trait<$right> for $left {
            type Output = Self;

            #[inline]
            fn $method(self, other: $right) -> Self {
                let function: fn(Self, $right) -> Self = $function;
                function(self, other)
            }
        }

        impl std::ops::$assign_trait<$right> for $left {
            #[inline]
            fn $assign(&mut self, other: $right) {
                *self = std::ops::$trait::$method(*self, other);
            }
        }
    )*};
}
pub(super) use operators;

/// Gives a wrapper of `i64` its arithmetic. The type supplies `SCALE`, `product`, `Display` and
/// `FromStr`.
macro_rules! scaled_number {
    ($name:ident) => {
        impl $name {
            /// 0.
            pub const ZERO: Self = Self(0);
            /// 1/2.
            pub const HALF: Self = Self(Self::SCALE / 2);
            /// 1.
            pub const ONE: Self = Self(Self::SCALE);
            /// The step between neighbouring values.
            pub const DELTA: Self = Self(1);
            /// The most negative value.
            pub const MIN: Self = Self(i64::MIN);
            /// The largest value.
            pub const MAX: Self = Self(i64::MAX);
            /// The value nearest to π.
            pub const PI: Self = Self(integer_kernels::Fine::PI.round(Self::SCALE));

            /// `raw` times [`DELTA`](Self::DELTA).
            #[inline]
            pub const fn from_raw(raw: i64) -> Self {
                Self(raw)
            }

            /// How many times [`DELTA`](Self::DELTA) this is.
            #[inline]
            pub const fn to_raw(self) -> i64 {
                self.0
            }

            /// Exactly `whole`.
            #[inline]
            pub const fn from_int(whole: i32) -> Self {
                Self(whole as i64 * Self::SCALE)
            }

            /// `numerator / denominator`, by the rules of division: the way to write a constant.
            #[inline]
            pub const fn from_ratio(numerator: i32, denominator: i32) -> Self {
                let numerator = Self::from_int(numerator).0;
                Self(integer_kernels::divide(numerator as i128, denominator as i64))
            }

            /// The nearest value, the same on every machine. NaN becomes zero.
            #[inline]
            pub const fn from_f64(value: f64) -> Self {
                Self((value * Self::SCALE as f64).round() as i64)
            }

            /// The nearest value, the same on every machine. NaN becomes zero.
            #[inline]
            pub const fn from_f32(value: f32) -> Self {
                Self::from_f64(value as f64)
            }

            /// This value as a float, for display.
            #[inline]
            pub const fn to_f64(self) -> f64 {
                self.0 as f64 / Self::SCALE as f64
            }

            /// This value as a float, for display.
            #[inline]
            pub const fn to_f32(self) -> f32 {
                self.to_f64() as f32
            }

            /// The largest integer that is not above this value, or the nearest that fits.
            #[inline]
            pub fn floor_to_i32(self) -> i32 {
                self.0.div_euclid(Self::SCALE).clamp(i32::MIN.into(), i32::MAX.into()) as i32
            }

            /// The largest whole number that is not above this value.
            #[inline]
            pub const fn floor(self) -> Self {
                Self(self.0.saturating_sub(self.0.rem_euclid(Self::SCALE)))
            }

            /// The smallest whole number that is not below this value.
            #[inline]
            pub const fn ceil(self) -> Self {
                let above_floor = self.0.rem_euclid(Self::SCALE);
                Self(self.0.saturating_add((Self::SCALE - above_floor) % Self::SCALE))
            }

            /// The nearest whole number, with halves away from zero.
            #[inline]
            pub const fn round(self) -> Self {
                let away = (self.0 % Self::SCALE).abs() >= Self::HALF.0;
                if away == (self.0 > 0) { self.ceil() } else { self.floor() }
            }

            /// The distance from zero.
            #[inline]
            pub const fn abs(self) -> Self {
                Self(self.0.saturating_abs())
            }

            /// -1, 0 or 1.
            #[inline]
            pub const fn signum(self) -> Self {
                Self(self.0.signum() * Self::SCALE)
            }

            /// The smaller of the two.
            #[inline]
            pub const fn min(self, other: Self) -> Self {
                if self.0 < other.0 { self } else { other }
            }

            /// The larger of the two.
            #[inline]
            pub const fn max(self, other: Self) -> Self {
                if self.0 > other.0 { self } else { other }
            }

            /// The nearest value in `low..=high`; `high` if that range is empty.
            #[inline]
            pub const fn clamp(self, low: Self, high: Self) -> Self {
                self.max(low).min(high)
            }

            /// The square root, rounded down. That of a negative number is zero.
            #[inline]
            pub fn sqrt(self) -> Self {
                Self(integer_kernels::root_of_product(self.0.max(0), Self::SCALE) as i64)
            }

            /// √(self² + other²), rounded down, without overflow on the way.
            #[inline]
            pub fn hypot(self, other: Self) -> Self {
                Self(integer_kernels::saturate(integer_kernels::length(self.0, other.0).into()))
            }

            /// The sine of this many radians, within one [`DELTA`](Self::DELTA).
            #[inline]
            pub fn sin(self) -> Self {
                let phase = integer_kernels::phase(self.0.unsigned_abs(), Self::SCALE);
                Self(integer_kernels::sin(phase).round(Self::SCALE) * self.0.signum())
            }

            /// The cosine of this many radians, within one [`DELTA`](Self::DELTA).
            #[inline]
            pub fn cos(self) -> Self {
                let phase = integer_kernels::phase(self.0.unsigned_abs(), Self::SCALE);
                Self(integer_kernels::cos(phase).round(Self::SCALE))
            }

            /// The angle in -π..=π of the point (`x`, `self`), within one [`DELTA`](Self::DELTA).
            /// That of the origin is zero.
            #[inline]
            pub fn atan2(self, x: Self) -> Self {
                Self(integer_kernels::atan2(self.0, x.0).round(Self::SCALE))
            }
        }

        super::scaled::operators! { $name:
            Add add, AddAssign add_assign($name) = |a, b| Self(a.0.saturating_add(b.0));
            Sub sub, SubAssign sub_assign($name) = |a, b| Self(a.0.saturating_sub(b.0));
            Mul mul, MulAssign mul_assign($name) = Self::product;
            Mul mul, MulAssign mul_assign(i32) = |a, b| Self(a.0.saturating_mul(b.into()));
            Div div, DivAssign div_assign($name) = |a, b| {
                Self(integer_kernels::divide(i128::from(a.0) * i128::from(Self::SCALE), b.0))
            };
            Div div, DivAssign div_assign(i32) = |a, b| {
                Self(integer_kernels::divide(a.0.into(), b.into()))
            };
            Rem rem, RemAssign rem_assign($name) = |a, b| Self(a.0.checked_rem(b.0).unwrap_or(0));
        }

        impl std::ops::Neg for $name {
            type Output = Self;

            #[inline]
            fn neg(self) -> Self {
                Self(self.0.saturating_neg())
            }
        }

        impl std::iter::Sum for $name {
            fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
                values.fold(Self::ZERO, |sum, value| sum + value)
            }
        }

        impl From<i32> for $name {
            #[inline]
            fn from(whole: i32) -> Self {
                Self::from_int(whole)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, formatter)
            }
        }

        impl super::SampleRange<$name> for std::ops::Range<$name> {
            #[track_caller]
            fn sample(self, rng: &mut super::Rng) -> $name {
                $name(rng.range(self.start.0..self.end.0))
            }
        }

        impl super::SampleRange<$name> for std::ops::RangeInclusive<$name> {
            #[track_caller]
            fn sample(self, rng: &mut super::Rng) -> $name {
                $name(rng.range(self.start().0..=self.end().0))
            }
        }

        /// A string such as `"1.5"` in formats that people read, and the raw integer in others.
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if serializer.is_human_readable() {
                    serializer.collect_str(self)
                } else {
                    serializer.serialize_i64(self.0)
                }
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                if deserializer.is_human_readable() {
                    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
                } else {
                    i64::deserialize(deserializer).map(Self)
                }
            }
        }
    };
}
pub(super) use scaled_number;

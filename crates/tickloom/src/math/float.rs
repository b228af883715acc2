//! Float functions that return the same bits everywhere, unlike std's.

use super::float_kernels;

/// `f32` or `f64`. The functions that take one err by at most 3 units in the last place, and every
/// NaN that they return is the positive quiet NaN with no payload.
pub trait Float: Copy + PartialOrd + Functions + Bits {}

impl Float for f32 {}
impl Float for f64 {}

/// Each row gives a public function, and what computes it for `f32` and for `f64`.
macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($($argument:ident),*) = $single:path, $double:path;)*) => {
        $(
            $(#[$doc])*
            #[inline]
            pub fn $name<T: Float>($($argument: T),*) -> T {
                T::$name($($argument),*).canonical()
            }
        )*

        pub trait Functions: Sized {
            $(fn $name($($argument: Self),*) -> Self;)*
        }

        impl Functions for f32 {
            $(
                #[inline]
                fn $name($($argument: f32),*) -> f32 {
                    $single($($argument),*)
                }
            )*
        }

        impl Functions for f64 {
            $(
                #[inline]
                fn $name($($argument: f64),*) -> f64 {
                    $double($($argument),*)
                }
            )*
        }
    };
}

functions! {
    /// The sine of `x` radians.
    sin(x) = float_kernels::sin, libm::sin;
    /// The cosine of `x` radians.
    cos(x) = float_kernels::cos, libm::cos;
    /// The tangent of `x` radians.
    tan(x) = libm::tanf, libm::tan;
    /// The angle in -π/2..=π/2 whose sine is `x`; NaN outside -1..=1.
    asin(x) = libm::asinf, libm::asin;
    /// The angle in 0..=π whose cosine is `x`; NaN outside -1..=1.
    acos(x) = libm::acosf, libm::acos;
    /// The angle in -π/2..=π/2 whose tangent is `x`.
    atan(x) = libm::atanf, libm::atan;
    /// The angle in -π..=π from the positive x axis to the point (`x`, `y`).
    atan2(y, x) = float_kernels::atan2, libm::atan2;
    /// e to the power of `x`.
    exp(x) = libm::expf, libm::exp;
    /// The natural logarithm of `x`; NaN below zero.
    ln(x) = libm::logf, libm::log;
    /// `base` to the power of `exponent`. It replaces both `powf` and `powi`.
    pow(base, exponent) = libm::powf, libm::pow;
    /// The square root of `x`, correctly rounded; NaN below zero.
    sqrt(x) = f32::sqrt, f64::sqrt;
    /// √(x² + y²), without overflow on the way.
    hypot(x, y) = libm::hypotf, libm::hypot;
}

/// The [`sin`] and the [`cos`] of `x` radians.
#[inline]
pub fn sin_cos<T: Float>(x: T) -> (T, T) {
    (sin(x), cos(x))
}

/// The smaller of two numbers. -0 is below +0, and a NaN loses to any number.
#[inline]
pub fn min<T: Float>(a: T, b: T) -> T {
    let takes_a = a < b || b.is_nan() || (a == b && a.is_sign_negative());
    if takes_a { a.canonical() } else { b }
}

/// The larger of two numbers. +0 is above -0, and a NaN loses to any number.
#[inline]
pub fn max<T: Float>(a: T, b: T) -> T {
    let takes_a = a > b || b.is_nan() || (a == b && b.is_sign_negative());
    if takes_a { a.canonical() } else { b }
}

/// Like `Functions`, this cannot be named outside the crate, which keeps [`Float`] closed.
pub trait Bits {
    fn is_nan(&self) -> bool;
    fn is_sign_negative(&self) -> bool;
    fn canonical(self) -> Self;
}

macro_rules! bits {
    ($float:ident, $quiet_nan:literal) => {
        impl Bits for $float {
            #[inline]
            fn is_nan(&self) -> bool {
                $float::is_nan(*self)
            }

            #[inline]
            fn is_sign_negative(&self) -> bool {
                $float::is_sign_negative(*self)
            }

            #[inline]
            fn canonical(self) -> Self {
                // On integers, because the optimiser takes any float NaN to be as good as another.
                let is_nan = self.to_bits() << 1 > $float::INFINITY.to_bits() << 1;
                $float::from_bits(if is_nan { $quiet_nan } else { self.to_bits() })
            }
        }
    };
}
bits!(f32, 0x7fc0_0000);
bits!(f64, 0x7ff8_0000_0000_0000);

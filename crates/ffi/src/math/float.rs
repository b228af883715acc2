//! Functions of `float` and `double`, in place of the C library's, which differ between systems.
//!
//! They are written out because cbindgen does not expand macros.

use tickloom::math;

/// The sine of `x` radians.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_sinf(x: f32) -> f32 {
    math::sin(x)
}

/// The cosine of `x` radians.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_cosf(x: f32) -> f32 {
    math::cos(x)
}

/// The tangent of `x` radians.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_tanf(x: f32) -> f32 {
    math::tan(x)
}

/// The angle whose sine is `x`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_asinf(x: f32) -> f32 {
    math::asin(x)
}

/// The angle whose cosine is `x`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_acosf(x: f32) -> f32 {
    math::acos(x)
}

/// The angle whose tangent is `x`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_atanf(x: f32) -> f32 {
    math::atan(x)
}

/// The angle from the positive x axis to the point (`x`, `y`).
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_atan2f(y: f32, x: f32) -> f32 {
    math::atan2(y, x)
}

/// e to the power of `x`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_expf(x: f32) -> f32 {
    math::exp(x)
}

/// The natural logarithm of `x`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_lnf(x: f32) -> f32 {
    math::ln(x)
}

/// `x` to the power of `y`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_powf(x: f32, y: f32) -> f32 {
    math::pow(x, y)
}

/// The square root of `x`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_sqrtf(x: f32) -> f32 {
    math::sqrt(x)
}

/// The length of (`x`, `y`), without overflow on the way.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_hypotf(x: f32, y: f32) -> f32 {
    math::hypot(x, y)
}

/// The smaller number. -0 is below +0, and a NaN loses to any number.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_minf(x: f32, y: f32) -> f32 {
    math::min(x, y)
}

/// The larger number. +0 is above -0, and a NaN loses to any number.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_maxf(x: f32, y: f32) -> f32 {
    math::max(x, y)
}

/// The sine of `x` radians.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_sin(x: f64) -> f64 {
    math::sin(x)
}

/// The cosine of `x` radians.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_cos(x: f64) -> f64 {
    math::cos(x)
}

/// The tangent of `x` radians.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_tan(x: f64) -> f64 {
    math::tan(x)
}

/// The angle whose sine is `x`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_asin(x: f64) -> f64 {
    math::asin(x)
}

/// The angle whose cosine is `x`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_acos(x: f64) -> f64 {
    math::acos(x)
}

/// The angle whose tangent is `x`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_atan(x: f64) -> f64 {
    math::atan(x)
}

/// The angle from the positive x axis to the point (`x`, `y`).
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_atan2(y: f64, x: f64) -> f64 {
    math::atan2(y, x)
}

/// e to the power of `x`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_exp(x: f64) -> f64 {
    math::exp(x)
}

/// The natural logarithm of `x`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_ln(x: f64) -> f64 {
    math::ln(x)
}

/// `x` to the power of `y`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_pow(x: f64, y: f64) -> f64 {
    math::pow(x, y)
}

/// The square root of `x`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_sqrt(x: f64) -> f64 {
    math::sqrt(x)
}

/// The length of (`x`, `y`), without overflow on the way.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_hypot(x: f64, y: f64) -> f64 {
    math::hypot(x, y)
}

/// The smaller number. -0 is below +0, and a NaN loses to any number.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_min(x: f64, y: f64) -> f64 {
    math::min(x, y)
}

/// The larger number. +0 is above -0, and a NaN loses to any number.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_max(x: f64, y: f64) -> f64 {
    math::max(x, y)
}

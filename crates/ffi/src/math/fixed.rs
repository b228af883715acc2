//! Binary fixed point.

use tickloom::math::Fixed;

/// A Q32.32 number, as a count of 2^-32. Its functions saturate, and truncate toward zero.
pub type TickloomFixed = i64;

/// `numerator / denominator`: the way to write a constant.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_fixed_from_ratio(numerator: i32, denominator: i32) -> TickloomFixed {
    Fixed::from_ratio(numerator, denominator).to_raw()
}

/// The nearest value. NaN becomes zero.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_fixed_from_double(x: f64) -> TickloomFixed {
    Fixed::from_f64(x).to_raw()
}

/// The value as a `double`, for display.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_fixed_to_double(x: TickloomFixed) -> f64 {
    Fixed::from_raw(x).to_f64()
}

/// The sum.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_fixed_add(x: TickloomFixed, y: TickloomFixed) -> TickloomFixed {
    (Fixed::from_raw(x) + Fixed::from_raw(y)).to_raw()
}

/// The difference.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_fixed_subtract(x: TickloomFixed, y: TickloomFixed) -> TickloomFixed {
    (Fixed::from_raw(x) - Fixed::from_raw(y)).to_raw()
}

/// The product.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_fixed_multiply(x: TickloomFixed, y: TickloomFixed) -> TickloomFixed {
    (Fixed::from_raw(x) * Fixed::from_raw(y)).to_raw()
}

/// The quotient. Dividing by zero saturates, and 0 / 0 is zero.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_fixed_divide(x: TickloomFixed, y: TickloomFixed) -> TickloomFixed {
    (Fixed::from_raw(x) / Fixed::from_raw(y)).to_raw()
}

/// The square root, rounded down. That of a negative number is zero.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_fixed_sqrt(x: TickloomFixed) -> TickloomFixed {
    Fixed::from_raw(x).sqrt().to_raw()
}

/// The sine of `x` radians.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_fixed_sin(x: TickloomFixed) -> TickloomFixed {
    Fixed::from_raw(x).sin().to_raw()
}

/// The cosine of `x` radians.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_fixed_cos(x: TickloomFixed) -> TickloomFixed {
    Fixed::from_raw(x).cos().to_raw()
}

/// The angle from the positive x axis to the point (`x`, `y`).
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_fixed_atan2(y: TickloomFixed, x: TickloomFixed) -> TickloomFixed {
    Fixed::from_raw(y).atan2(Fixed::from_raw(x)).to_raw()
}

/// The length of (`x`, `y`), without overflow on the way.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_fixed_hypot(x: TickloomFixed, y: TickloomFixed) -> TickloomFixed {
    Fixed::from_raw(x).hypot(Fixed::from_raw(y)).to_raw()
}

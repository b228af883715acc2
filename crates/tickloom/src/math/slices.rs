//! The `f32` functions over whole slices, in vector instructions.

use super::float_kernels::{quick_atan2, quick_cos, quick_sin};

/// Sets each of `sines` to the [`sin`](super::sin) of its angle: the same bits, several times sooner.
///
/// # Panics
///
/// If the slices differ in length.
#[track_caller]
pub fn sin_slice(angles: &[f32], sines: &mut [f32]) {
    fill(angles, angles, sines, |x, _| quick_sin(x), |x, _| super::sin(x));
}

/// Sets each of `cosines` to the [`cos`](super::cos) of its angle: the same bits, several times sooner.
///
/// # Panics
///
/// If the slices differ in length.
#[track_caller]
pub fn cos_slice(angles: &[f32], cosines: &mut [f32]) {
    fill(angles, angles, cosines, |x, _| quick_cos(x), |x, _| super::cos(x));
}

/// Sets each of `angles` to the [`atan2`](super::atan2) of its `y` and `x`: the same bits, several
/// times sooner.
///
/// # Panics
///
/// If the slices differ in length.
#[track_caller]
pub fn atan2_slice(ys: &[f32], xs: &[f32], angles: &mut [f32]) {
    fill(ys, xs, angles, quick_atan2, super::atan2);
}

/// Runs `quick` on every pair, then `general` on those for which it gave NaN.
#[track_caller]
fn fill(
    first: &[f32],
    second: &[f32],
    results: &mut [f32],
    quick: impl Fn(f32, f32) -> f32,
    general: impl Fn(f32, f32) -> f32,
) {
    for arguments in [first, second] {
        assert_eq!(arguments.len(), results.len(), "the slices must be equally long");
    }
    if widest_pass(first, second, results, quick) {
        for ((result, &first), &second) in results.iter_mut().zip(first).zip(second) {
            if result.is_nan() {
                *result = general(first, second);
            }
        }
    }
}

/// Returns whether any result is NaN.
#[inline(always)]
fn pass(
    first: &[f32],
    second: &[f32],
    results: &mut [f32],
    function: impl Fn(f32, f32) -> f32,
) -> bool {
    let mut any_nan = false;
    for ((result, &first), &second) in results.iter_mut().zip(first).zip(second) {
        *result = function(first, second);
        any_nan |= result.is_nan();
    }
    any_nan
}

#[cfg(not(target_arch = "x86_64"))]
use pass as widest_pass;

/// Wider registers do the same operations on more lanes, and Rust never fuses a multiplication
/// with an addition, so the choice changes no bit.
#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code, reason = "there is no safe way to pick an instruction set at run time")]
fn widest_pass(
    first: &[f32],
    second: &[f32],
    results: &mut [f32],
    function: impl Fn(f32, f32) -> f32,
) -> bool {
    #[target_feature(enable = "avx2")]
    fn avx2_pass(
        first: &[f32],
        second: &[f32],
        results: &mut [f32],
        function: impl Fn(f32, f32) -> f32,
    ) -> bool {
        pass(first, second, results, function)
    }

    if is_x86_feature_detected!("avx2") {
        // SAFETY: this processor has AVX2, which is all that the function asks.
        unsafe { avx2_pass(first, second, results, function) }
    } else {
        pass(first, second, results, function)
    }
}

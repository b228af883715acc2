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
    if (Pass { first, second, results, function: quick }).run_widest() {
        for ((result, &first), &second) in results.iter_mut().zip(first).zip(second) {
            if result.is_nan() {
                *result = general(first, second);
            }
        }
    }
}

/// One loop over the slices, which the compiler vectorises for each instruction set in turn.
struct Pass<'a, F> {
    first: &'a [f32],
    second: &'a [f32],
    results: &'a mut [f32],
    function: F,
}

impl<F: Fn(f32, f32) -> f32> Pass<'_, F> {
    /// Returns whether any result is NaN.
    #[inline(always)]
    fn run(self) -> bool {
        let mut any_nan = false;
        for ((result, &first), &second) in self.results.iter_mut().zip(self.first).zip(self.second)
        {
            *result = (self.function)(first, second);
            any_nan |= result.is_nan();
        }
        any_nan
    }

    /// Wider registers do the same operations on more lanes, and Rust never fuses a multiplication
    /// with an addition, so the choice changes no bit.
    #[allow(unsafe_code, reason = "there is no safe way to pick an instruction set at run time")]
    fn run_widest(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512f") {
            // SAFETY: this processor has AVX-512F, which is all that the function asks.
            return unsafe { self.run_avx512() };
        } else if is_x86_feature_detected!("avx2") {
            // SAFETY: this processor has AVX2, which is all that the function asks.
            return unsafe { self.run_avx2() };
        }
        self.run()
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f")]
    fn run_avx512(self) -> bool {
        self.run()
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn run_avx2(self) -> bool {
        self.run()
    }
}

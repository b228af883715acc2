//! Numbers that give the same bits on every processor.
//!
//! | Need | Use |
//! |---|---|
//! | Speed, and the least to learn | `f32` or `f64`, with this module's [`sin`], [`pow`], [`min`] and so on in place of std's |
//! | The same precision across a large map | [`Fixed`] |
//! | Designers' numbers such as 10.2 to be exact | [`Decimal`] |
//! | Units that the compiler checks | [`Millimetres`], [`Milliseconds`], [`MillimetresPerSecond`] |
//! | Code that works on the first three | [`Real`] and [`Vec2`] |
//!
//! The bits that all of these and [`Rng`] return are a stored format: replays depend on them.

#[cfg(all(target_arch = "x86", not(target_feature = "sse2")))]
compile_error!(
    "x87 floats round differently from every other processor's, so this build could not stay in \
     sync; use a target with SSE2, such as i686-unknown-linux-gnu"
);

mod angle;
mod decimal;
mod fingerprint;
mod fixed;
mod float;
mod float_kernels;
#[cfg(any(feature = "glam", feature = "glam-0_32"))]
mod glam_states;
mod integer_kernels;
mod precision;
mod real;
mod rng;
mod scaled;
mod slices;
mod units;
mod vector;

pub use self::fixed::Fixed;
pub use angle::Angle;
pub use decimal::Decimal;
pub use fingerprint::{FingerprintPart, fingerprint, fingerprint_parts};
pub use float::{
    Float, acos, asin, atan, atan2, cos, exp, hypot, ln, max, min, pow, sin, sin_cos, sqrt, tan,
};
/// The `glam` whose types are `State`, set to scalar code and `libm` so that it is deterministic.
#[cfg(feature = "glam")]
pub use glam;
pub use real::Real;
pub use rng::{ClassicRng, Rng, SampleRange};
pub use scaled::ParseNumberError;
pub use slices::{atan2_slice, cos_slice, sin_slice};
pub use units::{Millimetres, MillimetresPerSecond, Milliseconds};
pub use vector::Vec2;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/determinism.md")]
struct DeterminismPage;

//! Numbers that give the same bits on every processor.

mod fingerprint;
mod rng;

pub use fingerprint::{FingerprintPart, fingerprint, fingerprint_parts};
pub use rng::{ClassicRng, Rng, SampleRange};

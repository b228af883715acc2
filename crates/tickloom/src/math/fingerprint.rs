//! A quick test of whether this thread computes as every other machine does.

use std::hint::black_box;

use twox_hash::XxHash3_64;

/// A hash of this thread's arithmetic, equal on every machine that can stay in sync.
pub fn fingerprint() -> u64 {
    digest(fingerprint_parts().iter().map(FingerprintPart::value))
}

/// The parts of the [`fingerprint`].
pub fn fingerprint_parts() -> Vec<FingerprintPart> {
    let (one, tiny) = black_box((1.0f32, f32::MIN_POSITIVE));
    let floats = |values: &[f32]| digest(values.iter().map(|value| value.to_bits().into()));
    vec![
        FingerprintPart { name: "rounding", value: floats(&[one / 3.0, -one / 3.0]) },
        FingerprintPart { name: "subnormals", value: floats(&[tiny / 4.0]) },
    ]
}

/// One aspect of the [`fingerprint`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FingerprintPart {
    name: &'static str,
    value: u64,
}

impl FingerprintPart {
    /// What this part covers.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The hash of its results on this thread.
    pub fn value(&self) -> u64 {
        self.value
    }
}

fn digest(values: impl Iterator<Item = u64>) -> u64 {
    values.fold(0, |hash, value| XxHash3_64::oneshot_with_seed(hash, &value.to_le_bytes()))
}

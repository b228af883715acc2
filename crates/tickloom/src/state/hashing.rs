//! Hashes of the canonical encoding.

use std::hash::Hasher;

use twox_hash::xxhash3_64::{RawHasher, SecretBuffer};

use super::State;
use super::encoder::stream;
use crate::Tick;

/// XXH3-64, with seed 0, of the bytes that [`encode`](super::encode) returns. It does not allocate.
pub fn hash<S: State>(tick: Tick, state: &S) -> u64 {
    hash_and_size(tick, state).0
}

/// The [`hash`], and the number of bytes that went into it.
pub fn hash_and_size<S: State>(tick: Tick, state: &S) -> (u64, usize) {
    let mut hasher = RawHasher::new(SecretBuffer::default());
    let written = stream(tick, state, &mut |block| hasher.write(block));
    (hasher.finish(), written.size)
}

/// A hash of `items` that tells whether two lists are equal, without allocating.
pub(super) fn fingerprint<'a, T: State>(items: impl Iterator<Item = &'a T>) -> u64 {
    let mut hasher = RawHasher::new(SecretBuffer::default());
    super::Encoder::run(&mut |block| hasher.write(block), |out| {
        items.for_each(|item| item.encode(out))
    });
    hasher.finish()
}

//! Hashes of the canonical encoding.

use std::fmt;
use std::hash::Hasher;
use std::str::FromStr;

use sha2::{Digest, Sha256};
use twox_hash::xxhash3_64::{DEFAULT_SECRET_LENGTH, RawHasher, SecretBuffer};

use super::State;
use super::encoder::{Written, stream};
use crate::Tick;

/// XXH3-64, with seed 0, of the bytes that [`encode`](super::encode) returns. It does not allocate.
#[doc(alias = "checksum")]
pub fn hash<S: State>(tick: Tick, state: &S) -> u64 {
    survey(tick, state).0
}

/// The [`hash`], and the number of bytes that went into it.
pub fn hash_and_size<S: State>(tick: Tick, state: &S) -> (u64, usize) {
    let (hash, written) = survey(tick, state);
    (hash, written.size)
}

/// The [`hash`], and what else one pass over the state tells.
pub(super) fn survey<S: State>(tick: Tick, state: &S) -> (u64, Written) {
    let mut hasher = Xxh3::new();
    let written = stream(tick, state, &mut |block| hasher.write(block));
    (hasher.finish(), written)
}

/// Compiled here, once. In a game's crate its speed would vary by half with what gets inlined.
struct Xxh3(RawHasher<&'static [u8; DEFAULT_SECRET_LENGTH]>);

impl Xxh3 {
    fn new() -> Self {
        Self(RawHasher::new(SecretBuffer::default()))
    }

    #[inline(never)]
    fn write(&mut self, block: &[u8]) {
        self.0.write(block);
    }

    #[inline(never)]
    fn finish(&self) -> u64 {
        self.0.finish()
    }
}

/// A choice of hash, for comparing runs offline with tools that lack XXH3. Matches always use XXH3.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HashAlgorithm {
    /// XXH3-64 with seed 0, the same as [`hash`].
    #[default]
    Xxh3,
    /// 64-bit FNV-1a.
    Fnv1a,
    /// SHA-256.
    Sha256,
}

impl HashAlgorithm {
    const NAMES: [(Self, &str); 3] =
        [(Self::Xxh3, "xxh3"), (Self::Fnv1a, "fnv1a"), (Self::Sha256, "sha256")];

    /// The hash of the bytes that [`encode`](super::encode) returns, in lower-case hexadecimal.
    pub fn hex<S: State>(self, tick: Tick, state: &S) -> String {
        self.hex_of(|sink| _ = stream(tick, state, sink))
    }

    fn hex_of(self, feed: impl FnOnce(&mut dyn FnMut(&[u8]))) -> String {
        match self {
            Self::Xxh3 => {
                let mut hasher = Xxh3::new();
                feed(&mut |block| hasher.write(block));
                format!("{:016x}", hasher.finish())
            }
            Self::Fnv1a => {
                let mix =
                    |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
                let mut hash = 0xcbf2_9ce4_8422_2325;
                feed(&mut |block| hash = block.iter().fold(hash, mix));
                format!("{hash:016x}")
            }
            Self::Sha256 => {
                let mut hasher = Sha256::new();
                feed(&mut |block| hasher.update(block));
                hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
            }
        }
    }
}

/// `xxh3`, `fnv1a` or `sha256`.
impl fmt::Display for HashAlgorithm {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(Self::NAMES[*self as usize].1)
    }
}

/// A name that is not that of a [`HashAlgorithm`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0:?} is not a hash that this build knows; use xxh3, fnv1a or sha256")]
pub struct UnknownHashAlgorithm(String);

impl FromStr for HashAlgorithm {
    type Err = UnknownHashAlgorithm;

    /// Ignores case and hyphens, so that `SHA-256` works too.
    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let plain = name.replace('-', "").to_ascii_lowercase();
        let known = Self::NAMES.into_iter().find(|&(_, known)| known == plain);
        known.map(|(algorithm, _)| algorithm).ok_or_else(|| UnknownHashAlgorithm(name.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::HashAlgorithm::{self, Fnv1a, Sha256, Xxh3};

    fn hex(algorithm: HashAlgorithm, bytes: &[u8]) -> String {
        algorithm.hex_of(|sink| bytes.chunks(7).for_each(sink))
    }

    /// The input and the results are those of xxHash's own `xsum_sanity_check.c`.
    #[test]
    fn xxh3_matches_the_published_vectors() {
        let seeds = std::iter::successors(Some(2_654_435_761_u64), |seed| {
            Some(seed.wrapping_mul(11_400_714_785_074_694_797))
        });
        let input: Vec<u8> = seeds.map(|seed| (seed >> 56) as u8).take(2367).collect();
        for (length, expected) in [
            (0, "2d06800538d394c2"),
            (1, "c44bdff4074eecdb"),
            (12, "a713daf0dfbb77e7"),
            (195, "cd94217ee362ec3a"),
            (2367, "cb37aeb9e5d361ed"),
        ] {
            assert_eq!(hex(Xxh3, &input[..length]), expected, "{length} bytes");
        }
    }

    #[test]
    fn fnv1a_matches_the_published_vectors() {
        assert_eq!(hex(Fnv1a, b""), "cbf29ce484222325");
        assert_eq!(hex(Fnv1a, b"a"), "af63dc4c8601ec8c");
        assert_eq!(hex(Fnv1a, b"foobar"), "85944171f73967e8");
    }

    #[test]
    fn sha256_matches_the_published_vectors() {
        assert_eq!(
            hex(Sha256, b"abc"),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
        );
        assert_eq!(
            hex(Sha256, b"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq"),
            "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"
        );
    }
}

//! Reads an input as a list of chunks, and a chunk as a series of choices.

use std::time::Duration;

use tickloom::Tick;
use tickloom_protocol::codec::{Frame, Wire};

/// A choice from this byte up is extreme: a number at a limit, or raw bytes instead of a message.
pub const FIRST_EXTREME: u8 = 0xf0;

/// Where arithmetic and limits tend to break.
pub const EXTREMES: [u64; 16] = [
    0,
    1,
    63,
    64,
    255,
    2_047,
    65_536,
    1 << 20,
    2_591_999,
    (1 << 31) - 1,
    1 << 31,
    u32::MAX as u64 - 1,
    u32::MAX as u64,
    1 << 32,
    1 << 63,
    u64::MAX,
];

/// The chunks of an input, each behind its length. What is left over is one more.
pub fn chunks(mut input: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let mut rest = input;
        match Wire::take(&mut rest) {
            Ok(chunk) => {
                input = rest;
                Some(chunk)
            }
            Err(_) => Some(std::mem::take(&mut input)).filter(|rest| !rest.is_empty()),
        }
    })
}

/// The input that is made of these chunks.
pub fn join(chunks: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    let mut input = Vec::new();
    chunks.into_iter().for_each(|chunk| chunk.as_ref().put(&mut input));
    input
}

/// The choices in one chunk. Past its end, each is the plainest one.
pub(crate) struct Choices<'a>(pub(crate) &'a [u8]);

impl<'a> Choices<'a> {
    pub(crate) fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub(crate) fn flag(&mut self) -> bool {
        self.byte() % 2 == 1
    }

    pub(crate) fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[usize::from(self.byte()) % options.len()].clone()
    }

    pub(crate) fn rest(&mut self) -> &'a [u8] {
        std::mem::take(&mut self.0)
    }

    /// An extreme number, if the choice is extreme.
    fn extreme(byte: u8) -> Option<u64> {
        byte.checked_sub(FIRST_EXTREME).map(|index| EXTREMES[usize::from(index)])
    }

    /// Up to `spread` more than what an honest machine would say, or an extreme.
    pub(crate) fn near(&mut self, honest: u64, spread: u8) -> u64 {
        let byte = self.byte();
        Self::extreme(byte).unwrap_or(honest.saturating_add((byte % (spread + 1)).into()))
    }

    pub(crate) fn near_u32(&mut self, honest: u32, spread: u8) -> u32 {
        self.near(honest.into(), spread).try_into().unwrap_or(u32::MAX)
    }

    pub(crate) fn tick(&mut self, honest: Tick, spread: u8) -> Tick {
        Tick::new(self.near_u32(honest.get(), spread))
    }

    /// One of `options` in milliseconds, or an extreme.
    pub(crate) fn time(&mut self, options: &[u64]) -> Duration {
        let byte = self.byte();
        let ordinary = Duration::from_millis(options[usize::from(byte) % options.len()]);
        Self::extreme(byte).map_or(ordinary, Duration::from_micros)
    }

    /// The rest of the chunk, or if the choice is extreme, padded to a size around a limit.
    pub(crate) fn blob(&mut self) -> Vec<u8> {
        let is_padded = self.byte() >= FIRST_EXTREME;
        let size = is_padded.then(|| self.pick(&[512, 513, 2_000, 20_000, 65_536, 65_537, 70_000]));
        let mut bytes = self.rest().to_vec();
        bytes.resize(size.unwrap_or(bytes.len()), 0);
        bytes
    }

    /// Appends a frame of any low kind, whose fields are small or extreme numbers.
    pub(crate) fn frame(&mut self, kinds: u8, out: &mut Vec<u8>) {
        Frame::put((self.byte() % kinds).into(), out, |body| {
            (0..self.byte() % 8).for_each(|_| self.near(0, 3).put(body));
        });
    }
}

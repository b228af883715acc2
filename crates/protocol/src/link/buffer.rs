//! A sliding piece of a byte stream.

use std::ops::Range;

/// Memory beyond this is given back once a buffer is empty, since a relay holds thousands.
const KEPT_CAPACITY: usize = 2048;

/// The bytes of a stream from `start` to `end`, addressed by their offsets in the stream.
#[derive(Debug, Default)]
pub(super) struct Buffer {
    /// Ends at the stream's end. The first `discarded` bytes are dead.
    pub(super) bytes: Vec<u8>,
    discarded: usize,
    start: u64,
}

impl Buffer {
    pub(super) fn start(&self) -> u64 {
        self.start
    }

    pub(super) fn end(&self) -> u64 {
        self.start + self.len() as u64
    }

    pub(super) fn len(&self) -> usize {
        self.bytes.len() - self.discarded
    }

    fn index(&self, offset: u64) -> usize {
        self.discarded + (offset - self.start) as usize
    }

    pub(super) fn slice(&self, range: Range<u64>) -> &[u8] {
        &self.bytes[self.index(range.start)..self.index(range.end)]
    }

    /// Writes at `offset`, which is not before the start, and fills any gap with zeros.
    pub(super) fn write(&mut self, offset: u64, bytes: &[u8]) {
        if offset == self.end() {
            return self.bytes.extend_from_slice(bytes);
        }
        let range = self.index(offset)..self.index(offset) + bytes.len();
        if self.bytes.len() < range.end {
            self.bytes.resize(range.end, 0);
        }
        self.bytes[range].copy_from_slice(bytes);
    }

    pub(super) fn discard_before(&mut self, offset: u64) {
        self.discarded = self.index(offset);
        self.start = offset;
        // Waiting until half is dead moves each byte at most once, on average.
        if self.discarded >= self.len() {
            self.bytes.drain(..self.discarded);
            self.discarded = 0;
            if self.bytes.is_empty() {
                self.bytes.shrink_to(KEPT_CAPACITY);
            }
        }
    }
}

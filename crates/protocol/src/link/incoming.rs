//! The receiving end of a byte stream.

use std::ops::Range;

use super::buffer::Buffer;
use crate::codec::{Frame, WireError};

/// The most separate runs of bytes that are held beyond a gap.
const MAX_HELD: usize = 32;

/// Puts bytes back in order, and hands them out as whole frames.
///
/// It holds at most one frame and one window. What does not fit is not acknowledged, so a reader
/// that stops reading slows its sender down.
#[derive(Debug)]
pub(super) struct Incoming {
    /// Starts at the first byte that has not been read.
    buffer: Buffer,
    /// Every byte before this has arrived.
    arrived: u64,
    /// Runs beyond `arrived`: sorted, and touching neither it nor each other.
    held: Vec<Range<u64>>,
    window: usize,
    pub(super) max_frame: usize,
}

impl Incoming {
    pub(super) fn new(window: usize, max_frame: usize) -> Self {
        Self { buffer: Buffer::default(), arrived: 0, held: Vec::new(), window, max_frame }
    }

    pub(super) fn arrived(&self) -> u64 {
        self.arrived
    }

    pub(super) fn held(&self) -> &[Range<u64>] {
        &self.held
    }

    /// Whether a sender that keeps to its window can have sent these bytes.
    pub(super) fn is_plausible(&self, offset: u64, length: usize) -> bool {
        offset.saturating_add(length as u64) <= self.arrived + self.window as u64
    }

    /// Takes bytes that are [plausible](Self::is_plausible).
    pub(super) fn receive(&mut self, offset: u64, bytes: &[u8]) {
        let (mut start, mut end) = (offset.max(self.arrived), offset + bytes.len() as u64);
        let has_space = end <= self.buffer.start() + (self.max_frame + self.window) as u64;
        if start >= end || !has_space || (start > self.arrived && self.held.len() >= MAX_HELD) {
            return;
        }
        self.buffer.write(start, &bytes[(start - offset) as usize..]);

        self.held.retain(|run| {
            let touches = run.start <= end && start <= run.end;
            if touches {
                (start, end) = (start.min(run.start), end.max(run.end));
            }
            !touches
        });
        if start == self.arrived {
            self.arrived = end;
        } else {
            let place = self.held.partition_point(|run| run.start < start);
            self.held.insert(place, start..end);
        }
    }

    /// Moves the next whole frame into `into`.
    #[inline]
    pub(super) fn read<'a>(
        &mut self,
        into: &'a mut Vec<u8>,
    ) -> Result<Option<Frame<'a>>, WireError> {
        let start = self.buffer.start();
        if start == self.arrived {
            return Ok(None);
        }
        let ready = self.buffer.slice(start..self.arrived);
        let Some(Frame { kind, body, size }) = Frame::first(ready, self.max_frame)? else {
            return Ok(None);
        };
        let body_start = size - body.len();
        into.clear();
        into.extend_from_slice(&ready[..size]);
        self.buffer.discard_before(start + size as u64);
        Ok(Some(Frame { kind, body: &into[body_start..], size }))
    }
}

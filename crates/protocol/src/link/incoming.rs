//! The receiving end of a byte stream.

use std::ops::{Range, RangeInclusive};

use super::buffer::Buffer;
use super::packet::{Part, Stream};
use super::runs::Runs;
use crate::codec::{Frame, Framed, Wire, WireError};

/// The most runs beyond a gap that one packet reports.
const RUNS_REPORTED: usize = 12;
/// In how many packets an arrival is reported, since some of those are lost too.
const REPORTS: u8 = 3;

/// Puts bytes back in order, and hands them out as whole frames.
///
/// It holds at most one frame and the least window. What does not fit is not acknowledged, so a
/// reader that stops reading slows its sender down.
#[derive(Debug)]
pub(super) struct Incoming {
    /// Starts at the first byte that has not been read.
    buffer: Buffer,
    arrived: Runs,
    /// The runs beyond a gap that grew last, newest last. As in RFC 2018, only those are reported,
    /// and the sender remembers the others.
    fresh_runs: Vec<Range<u64>>,
    reports_left: u8,
    window: RangeInclusive<usize>,
    pub(super) max_frame: usize,
}

impl Incoming {
    pub(super) fn new(window: RangeInclusive<usize>, max_frame: usize) -> Self {
        let (buffer, arrived, fresh_runs) = Default::default();
        Self { buffer, arrived, fresh_runs, reports_left: 0, window, max_frame }
    }

    /// Every byte before this has arrived.
    pub(super) fn arrived(&self) -> u64 {
        self.arrived.whole()
    }

    /// The window grows with what has arrived, so that a stray packet cannot claim much memory.
    fn window_end(&self) -> u64 {
        let (least, most) = (*self.window.start() as u64, *self.window.end() as u64);
        self.arrived() + (4 * self.arrived()).clamp(least, most)
    }

    fn space_end(&self) -> u64 {
        self.buffer.start() + (self.max_frame + self.window.start()) as u64
    }

    /// The end of what would be taken now.
    pub(super) fn credit(&self) -> u64 {
        self.window_end().min(self.space_end())
    }

    /// Takes bytes, unless no sender that keeps to its window can have sent them.
    pub(super) fn receive(&mut self, offset: u64, bytes: &[u8]) -> Result<(), WireError> {
        let (start, end) = (offset.max(self.arrived()), offset.saturating_add(bytes.len() as u64));
        if end > self.window_end() {
            return Err(WireError::Invalid("an offset"));
        }
        self.reports_left = REPORTS;
        if end <= self.space_end()
            && let Some(run) = self.arrived.insert(start..end)
        {
            self.buffer.write(start, &bytes[(start - offset) as usize..]);
            self.fresh_runs.retain(|other| !run.contains(&other.start));
            if run.start > self.arrived() {
                if self.fresh_runs.len() == RUNS_REPORTED {
                    self.fresh_runs.remove(0);
                }
                self.fresh_runs.push(run);
            }
        }
        Ok(())
    }

    /// Whether the sender may not know yet of something that has arrived.
    pub(super) fn has_news(&self) -> bool {
        self.reports_left > 0
    }

    /// Appends what has arrived to a packet.
    pub(super) fn report(&mut self, stream: Stream, packet: &mut Vec<u8>) {
        self.reports_left = self.reports_left.saturating_sub(1);
        Part::Ack { stream, end: self.arrived() }.put_frame(packet);
        for run in &self.fresh_runs {
            let length = (run.end - run.start) as u32;
            Part::Held { stream, start: run.start, length }.put_frame(packet);
        }
    }

    /// The share of the next frame that has arrived.
    pub(super) fn frame_share(&self) -> f32 {
        let ready = &mut self.buffer.slice(self.buffer.start()..self.arrived());
        let length = u64::take(ready).and_then(|_kind| u64::take(ready));
        length.map_or(0.0, |length| ready.len() as f32 / length.max(1) as f32)
    }

    /// Moves the next whole frame into `into`.
    #[inline]
    pub(super) fn read<'a>(
        &mut self,
        into: &'a mut Vec<u8>,
    ) -> Result<Option<Frame<'a>>, WireError> {
        let start = self.buffer.start();
        if start == self.arrived() {
            return Ok(None);
        }
        let ready = self.buffer.slice(start..self.arrived());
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

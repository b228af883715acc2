//! The sending end of a byte stream.

use std::ops::Range;
use std::time::Duration;

use super::buffer::Buffer;

/// Bytes that were sent and are not acknowledged.
#[derive(Debug)]
struct Flight {
    range: Range<u64>,
    resend_at: Duration,
}

/// Keeps bytes until they are acknowledged, and says which to send next.
#[derive(Debug)]
pub(super) struct Outgoing {
    /// Starts at the first byte that is not acknowledged.
    pub(super) buffer: Buffer,
    sent: u64,
    window: u64,
    flights: Vec<Flight>,
}

impl Outgoing {
    pub(super) fn new(window: usize) -> Self {
        Self { buffer: Buffer::default(), sent: 0, window: window as u64, flights: Vec::new() }
    }

    /// The end of what has been sent at least once.
    pub(super) fn sent(&self) -> u64 {
        self.sent
    }

    /// Whether there are bytes that were never sent, and the window has room for them.
    pub(super) fn has_new(&self) -> bool {
        self.sent < self.window_end()
    }

    fn window_end(&self) -> u64 {
        self.buffer.end().min(self.buffer.start() + self.window)
    }

    /// When the first flight times out.
    pub(super) fn resend_at(&self) -> Option<Duration> {
        self.flights.iter().map(|flight| flight.resend_at).min()
    }

    /// `end` must not be past [`sent`](Self::sent).
    pub(super) fn acknowledge(&mut self, end: u64) {
        if end > self.buffer.start() {
            self.buffer.discard_before(end);
            self.land(0..end);
        }
    }

    /// Stops resending the flights that are wholly within `range`.
    pub(super) fn acknowledge_held(&mut self, range: Range<u64>) {
        self.flights.retain(|it| it.range.start < range.start || it.range.end > range.end);
    }

    /// All that is unacknowledged, if it fits in `space`.
    pub(super) fn everything(&self, space: usize) -> Option<Range<u64>> {
        (self.buffer.len() <= space).then(|| self.buffer.start()..self.buffer.end())
    }

    /// The earliest bytes that have timed out, and as many after them as fit.
    pub(super) fn overdue(&self, now: Duration, space: usize) -> Option<Range<u64>> {
        let overdue = self.flights.iter().filter(|flight| flight.resend_at <= now);
        let start = overdue.map(|flight| flight.range.start).min()?;
        Some(start..self.window_end().min(start + space as u64))
    }

    /// The next bytes that were never sent.
    pub(super) fn unsent(&self, space: usize) -> Range<u64> {
        self.sent..self.window_end().min(self.sent + space as u64)
    }

    /// Notes that `range` is being sent, and returns its bytes.
    pub(super) fn launch(&mut self, range: Range<u64>, resend_at: Duration) -> &[u8] {
        self.land(range.clone());
        self.sent = self.sent.max(range.end);
        self.flights.push(Flight { range: range.clone(), resend_at });
        self.buffer.slice(range)
    }

    /// Takes `range` out of the flights that start within it.
    fn land(&mut self, range: Range<u64>) {
        self.flights.retain_mut(|flight| {
            if range.contains(&flight.range.start) {
                flight.range.start = range.end;
            }
            !flight.range.is_empty()
        });
    }
}

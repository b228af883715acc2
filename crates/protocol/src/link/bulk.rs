//! Sends the bulk stream, as fast as the path and the receiver allow.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::congestion::{CongestionWindow, Pacer};
use super::outgoing::Outgoing;
use super::packet::{Stream, put_data, space_in};
use super::{BULK_WINDOW, MAX_BULK_WINDOW, Path};

/// Probes back off until they are this far apart.
const MAX_PROBE_GAP: Duration = Duration::from_secs(1);
/// Whoever feeds the stream comes back within this time, so that much is kept ready to send.
const FEED_GAP: Duration = Duration::from_millis(250);
const MAX_READY_BYTES: usize = 1024 * 1024;

#[derive(Debug, Default)]
pub(super) struct BulkSender {
    /// The frames that are not wholly acknowledged, each with the offset of its end. They are sent
    /// from where they lie, so a snapshot is held once however many wait for it.
    frames: VecDeque<(u64, Arc<[u8]>)>,
    end: u64,
    /// The receiver has said that it takes the bytes before this.
    credit: u64,
    pub(super) outgoing: Outgoing,
    window: CongestionWindow,
    pacer: Pacer,
    /// Nothing could be sent when that was last looked at.
    is_blocked: bool,
    probe_at: Option<Duration>,
}

impl BulkSender {
    pub(super) fn queue(&mut self, frame: Arc<[u8]>) {
        if self.frames.is_empty() {
            // What an earlier transfer learned about the path may be long out of date.
            self.window = CongestionWindow::default();
        }
        self.end += frame.len() as u64;
        self.frames.push_back((self.end, frame));
    }

    /// The frames that have not wholly entered the window.
    pub(super) fn backlog(&self) -> usize {
        let entered = self.outgoing.sent().max(self.outgoing.acknowledged() + BULK_WINDOW as u64);
        self.frames.len() - self.frames.partition_point(|&(end, _)| end <= entered)
    }

    pub(super) fn is_idle(&self) -> bool {
        self.frames.is_empty()
    }

    /// How many more bytes should be queued. If it is none, there is a [`backlog`](Self::backlog).
    pub(super) fn room(&self, path: &Path) -> usize {
        let round_trip = path.round_trip().unwrap_or(FEED_GAP).max(Duration::from_micros(1));
        let wanted = (self.window.bytes() * FEED_GAP.div_duration_f32(round_trip)) as usize;
        wanted.clamp(2 * BULK_WINDOW, MAX_READY_BYTES).saturating_sub(self.unsent() as usize)
    }

    fn unsent(&self) -> u64 {
        self.end - self.outgoing.sent()
    }

    pub(super) fn handle_credit(&mut self, end: u64) {
        self.credit = self.credit.max(end);
    }

    /// Acts on a packet's acknowledgements. See [`Outgoing::settle`] for `echoed`.
    pub(super) fn settle(&mut self, now: Duration, echoed: Option<Duration>, path: &Path) {
        if self.frames.is_empty() {
            return;
        }
        if self.is_blocked {
            self.pacer.resume(now);
        }
        // A state that is passed on comes only as fast as its donor sends it. A window that grew
        // meanwhile would say nothing about this path (RFC 7661).
        let in_use = (self.outgoing.in_flight() + self.unsent()) as f32;
        let may_grow = 2.0 * in_use >= self.window.bytes();
        self.outgoing
            .settle(echoed, path, |fate| self.window.handle_fate(now, fate, may_grow, path));
        let acknowledged = self.outgoing.acknowledged();
        self.frames.drain(..self.frames.partition_point(|&(end, _)| end <= acknowledged));
        if self.frames.is_empty() {
            self.outgoing.shrink();
        }
        self.rearm(path);
    }

    #[inline]
    pub(super) fn due_at(&self) -> Option<Duration> {
        if self.frames.is_empty() {
            return None;
        }
        self.next_range().map(|_| self.pacer.next_at()).or(self.probe_at)
    }

    /// The bytes whose turn it is, if both windows have room.
    fn next_range(&self) -> Option<Range<u64>> {
        let acknowledged = self.outgoing.acknowledged();
        let (least, most) = (BULK_WINDOW as u64, MAX_BULK_WINDOW as u64);
        let allowed = self.credit.clamp(acknowledged + least, acknowledged + most);
        let unsent = self.outgoing.sent()..self.end.min(allowed);
        let range = self.outgoing.next_lost().unwrap_or(unsent);
        (!range.is_empty() && self.window.has_room(self.outgoing.in_flight())).then_some(range)
    }

    /// Fills a packet that is due, and that asks for an answer.
    pub(super) fn write(&mut self, now: Duration, path: &Path, packet: &mut Vec<u8>) {
        let next = self.next_range();
        let is_probe = next.is_none();
        let Range { start, end } =
            next.unwrap_or(self.outgoing.acknowledged()..self.outgoing.sent());
        let bytes = self.slice(start..end.min(start + space_in(packet)));
        let length = bytes.len() as u64;
        put_data(Stream::Bulk, start, bytes, packet);

        if !is_probe {
            self.outgoing.launch(now, start..start + length);
            self.pacer.spend(now, length, &self.window, path);
        }
        self.outgoing.note_ask(now, is_probe);
        self.rearm(path);
    }

    /// As much of `range` as lies in one frame.
    fn slice(&self, range: Range<u64>) -> &[u8] {
        let index = self.frames.partition_point(|&(end, _)| end <= range.start);
        let Some((end, frame)) = self.frames.get(index) else { return &[] };
        let rest = &frame[frame.len() - (end - range.start) as usize..];
        &rest[..rest.len().min((range.end - range.start) as usize)]
    }

    fn rearm(&mut self, path: &Path) {
        self.is_blocked = self.next_range().is_none();
        // Chance alone often takes a probe or two, so only every other one doubles the wait.
        let (timeout, doublings) = (path.timeout(), (self.outgoing.probes() / 2).min(5));
        let wait = (timeout * (1 << doublings)).min(MAX_PROBE_GAP).max(timeout);
        self.probe_at = self.outgoing.answer_due_at(Duration::ZERO).map(|due| due + wait);
    }
}

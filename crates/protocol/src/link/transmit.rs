//! Decides when a link sends, and writes the datagram.

use std::time::Duration;

use super::packet::Part;
use super::{Link, Stream};
use crate::codec::Framed;
use crate::limits;
use crate::wire::ClockReading;

/// How often a farewell is sent.
pub(super) const FAREWELL_PACKETS: u8 = 6;
const FAREWELL_GAP: Duration = Duration::from_millis(100);

/// After this much silence the other end is probably cut off, and a window of resends is wasted.
const SILENCE: Duration = Duration::from_millis(1_500);
const SILENT_RESEND_GAP: Duration = Duration::from_millis(200);

/// The stream bytes in one packet. The rest is for the other parts at their largest.
const PAYLOAD: usize = limits::DATAGRAM_BYTES - 160;
/// The most runs beyond a gap that one packet reports, for each stream.
const HELD_REPORTED: usize = 3;

impl Link {
    /// When the next packet is due. It may be in the past.
    #[inline]
    pub fn due_at(&self) -> Duration {
        if self.closing.is_some() {
            let at_once = self.owes_packet || self.is_closed();
            return if at_once { Duration::ZERO } else { self.live_sent_at + FAREWELL_GAP };
        }
        let live = self.live_due_at();
        self.bulk_due_at().map_or(live, |bulk| bulk.min(live))
    }

    #[inline]
    fn live_due_at(&self) -> Duration {
        let live = &self.live_out;
        let is_pressing = live.sent() < self.urgent_end || live.buffer.len() > PAYLOAD;
        if self.owes_packet || (is_pressing && live.has_new()) {
            return Duration::ZERO;
        }
        let repeats = self.repeats_left > 0 && live.buffer.start() < self.urgent_end;
        let gap = if repeats { self.pace.repeat_gap } else { self.pace.heartbeat };
        let next = self.live_sent_at + gap;
        live.resend_at().map_or(next, |resend| next.min(resend.max(self.resend_not_before)))
    }

    #[inline]
    fn bulk_due_at(&self) -> Option<Duration> {
        if self.bulk_out.has_new() {
            return Some(Duration::ZERO);
        }
        self.bulk_out.resend_at().map(|resend| resend.max(self.resend_not_before))
    }

    /// Replaces the content of `out` with the next datagram, if one is due. A room passes its clock.
    #[inline]
    pub fn poll_transmit(
        &mut self,
        now: Duration,
        clock: Option<ClockReading>,
        out: &mut Vec<u8>,
    ) -> bool {
        let is_due = self.due_at() <= now && !self.is_closed();
        if is_due {
            self.write_packet(now, clock, out);
        }
        is_due
    }

    fn write_packet(&mut self, now: Duration, clock: Option<ClockReading>, out: &mut Vec<u8>) {
        out.clear();
        if self.closing.is_some() {
            self.write_farewell(now, out);
        } else if self.live_due_at() <= now {
            self.write_live(now, clock, out);
        } else {
            self.write_bulk(now, clock, out);
        }
        self.owes_packet = false;
    }

    fn write_farewell(&mut self, now: Duration, out: &mut Vec<u8>) {
        self.write_head(now, false, out);
        self.live_sent_at = now;
        if let Some(closing) = &mut self.closing {
            closing.packets_left -= 1;
            let farewell = closing.farewell.as_deref().cloned();
            farewell.into_iter().for_each(|farewell| Part::Farewell { farewell }.put_frame(out));
        }
    }

    fn write_live(&mut self, now: Duration, clock: Option<ClockReading>, out: &mut Vec<u8>) {
        let live = &self.live_out;
        let overdue = live.overdue(now, PAYLOAD).filter(|_| self.resend_not_before <= now);
        let timed_out = overdue.is_some();
        let range = live.everything(PAYLOAD).or(overdue).unwrap_or_else(|| live.unsent(PAYLOAD));

        let is_first_try = live.sent() < self.urgent_end && range.end > live.sent();
        let is_urgent = self.pace.asks_for_acks && live.buffer.start() < self.urgent_end;
        // Past half a packet, waiting for the peer's heartbeat would soon stop everything fitting.
        let is_crowded = live.buffer.len() > PAYLOAD / 2 && !range.is_empty();
        let wants_ack = timed_out || is_crowded || (is_urgent && is_first_try);
        let ack_delay =
            if wants_ack || is_urgent { Duration::ZERO } else { self.pace.peer_heartbeat };

        self.repeats_left =
            if is_first_try { self.pace.repeats } else { self.repeats_left.saturating_sub(1) };
        self.live_sent_at = now;
        self.write_head(now, wants_ack, out);
        self.write_status(clock, out);
        self.write_data(Stream::Live, range, now + ack_delay, out);
        self.note_resend(now, timed_out);
    }

    fn write_bulk(&mut self, now: Duration, clock: Option<ClockReading>, out: &mut Vec<u8>) {
        let overdue = self.bulk_out.overdue(now, PAYLOAD).filter(|_| self.resend_not_before <= now);
        self.note_resend(now, overdue.is_some());
        let range = overdue.unwrap_or_else(|| self.bulk_out.unsent(PAYLOAD));
        self.write_head(now, true, out);
        self.write_status(clock, out);
        self.write_data(Stream::Bulk, range, now, out);
    }

    fn note_resend(&mut self, now: Duration, resent: bool) {
        if resent && now > self.heard_at + SILENCE {
            self.resend_not_before = now + SILENT_RESEND_GAP;
        }
    }

    fn write_head(&mut self, now: Duration, wants_ack: bool, out: &mut Vec<u8>) {
        self.packets_sent += 1;
        let sent_ms = now.saturating_sub(self.opened_at).as_millis() as u64;
        Part::Head { number: self.packets_sent, sent_ms, wants_ack }.put_frame(out);
        if let Some((sent_ms, arrived_at)) = self.probe.take() {
            let held_ms = now.saturating_sub(arrived_at).as_millis().try_into().unwrap_or(u32::MAX);
            Part::Echo { sent_ms, held_ms }.put_frame(out);
        }
    }

    fn write_status(&self, clock: Option<ClockReading>, out: &mut Vec<u8>) {
        if let Some(reading) = clock {
            Part::Clock { reading }.put_frame(out);
        }
        for (stream, incoming) in [(Stream::Live, &self.live_in), (Stream::Bulk, &self.bulk_in)] {
            Part::Ack { stream, end: incoming.arrived() }.put_frame(out);
            for run in incoming.held().iter().take(HELD_REPORTED) {
                let length = (run.end - run.start) as u32;
                Part::Held { stream, start: run.start, length }.put_frame(out);
            }
        }
    }

    /// `answer_from` is the earliest that the acknowledgement would leave, on a path with no delay.
    fn write_data(
        &mut self,
        stream: Stream,
        range: std::ops::Range<u64>,
        answer_from: Duration,
        out: &mut Vec<u8>,
    ) {
        // A peer can inflate the echo and the held runs, so the payload gives way if it must.
        let space = limits::DATAGRAM_BYTES.saturating_sub(out.len() + 16) as u64;
        let range = range.start..range.end.min(range.start + space);
        if !range.is_empty() {
            let (offset, resend_at) = (range.start, answer_from + self.path.timeout());
            let bytes = self.outgoing(stream).launch(range, resend_at);
            Part::Data { stream, offset, bytes }.put_frame(out);
        }
    }
}

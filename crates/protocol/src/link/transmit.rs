//! Decides which packet a link sends next, and writes the datagram.

use std::time::Duration;

use super::packet::Part;
use super::{Link, Stream};
use crate::codec::Framed;
use crate::wire::ClockReading;

/// How often a farewell is sent.
pub(super) const FAREWELL_PACKETS: u8 = 6;
const FAREWELL_GAP: Duration = Duration::from_millis(100);

impl Link {
    /// When the next packet is due. It may be in the past.
    #[inline]
    pub fn due_at(&self) -> Duration {
        if let Some(closing) = &self.closing {
            return closing.due_at;
        }
        let live = self.live_out.due_at(self.owes_packet);
        self.bulk_out.due_at().map_or(live, |bulk| bulk.min(live))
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
            self.write_head(now, false, out);
            self.write_farewell(now, out);
        } else if self.live_out.due_at(self.owes_packet) <= now {
            self.write_status(now, self.live_out.wants_ack(now), clock, out);
            self.live_out.write(now, &self.path, self.loss.redundancy(), out);
        } else {
            self.write_status(now, true, clock, out);
            self.bulk_out.write(now, &self.path, out);
        }
        self.owes_packet = false;
    }

    fn write_farewell(&mut self, now: Duration, out: &mut Vec<u8>) {
        if let Some(closing) = &mut self.closing {
            closing.packets_left -= 1;
            closing.due_at =
                if closing.packets_left > 0 { now + FAREWELL_GAP } else { Duration::ZERO };
            let farewell = closing.farewell.as_deref().cloned();
            farewell.into_iter().for_each(|farewell| Part::Farewell { farewell }.put_frame(out));
        }
    }

    fn write_head(&mut self, now: Duration, wants_ack: bool, out: &mut Vec<u8>) {
        self.packets_sent += 1;
        let sent_ms = now.saturating_sub(self.opened_at).as_millis() as u64;
        Part::Head { number: self.packets_sent, sent_ms, wants_ack }.put_frame(out);
        if let Some((sent_ms, arrived_at)) = self.to_echo.take() {
            let held_ms = now.saturating_sub(arrived_at).as_millis().try_into().unwrap_or(u32::MAX);
            Part::Echo { sent_ms, held_ms }.put_frame(out);
        }
    }

    /// Writes all that comes before the data, leaving out what would tell the other end nothing.
    fn write_status(
        &mut self,
        now: Duration,
        wants_ack: bool,
        clock: Option<ClockReading>,
        out: &mut Vec<u8>,
    ) {
        let echoes = self.to_echo.is_some();
        self.write_head(now, wants_ack, out);
        if let Some(reading) = clock {
            Part::Clock { reading }.put_frame(out);
        }
        if echoes && let Some(per_mille) = self.loss.report() {
            Part::Loss { per_mille }.put_frame(out);
        }
        // Beside an echo, an unchanged acknowledgement is how the other end learns of a loss.
        if echoes || self.live_in.has_news() {
            self.live_in.report(Stream::Live, out);
        }
        if self.bulk_in.has_news() {
            self.bulk_in.report(Stream::Bulk, out);
            Part::Credit { end: self.bulk_in.credit() }.put_frame(out);
        }
    }
}

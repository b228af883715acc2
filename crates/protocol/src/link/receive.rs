//! Reads a datagram into a link.

use std::time::Duration;

use super::outgoing::Outgoing;
use super::packet::Part;
use super::{Link, Stream};
use crate::codec::{Framed, WireError};
use crate::limits;
use crate::wire::{ClockReading, Farewell};

/// The least time between packets that are sent only to report a gap.
const GAP_REPORT_GAP: Duration = Duration::from_millis(20);

/// What a datagram held beside its streams' bytes.
#[derive(Debug, Default)]
pub struct Received {
    /// The match's clock, unless a newer packet has shown it already.
    pub clock: Option<ClockReading>,
    /// The round trip that it completed.
    pub round_trip: Option<Duration>,
    /// The other end is closing.
    pub farewell: Option<Box<Farewell>>,
}

/// What one packet says about those that went the other way.
#[derive(Default)]
struct Feedback {
    /// When the newest of them left that had arrived.
    echoed: Option<Duration>,
    /// Whether it acknowledges each stream. Only then does it show what was missing.
    acknowledges: [bool; 2],
    loss_per_mille: u32,
}

impl Feedback {
    fn echoed_on(&self, stream: Stream) -> Option<Duration> {
        self.echoed.filter(|_| self.acknowledges[stream as usize])
    }
}

impl Link {
    /// Takes a datagram that arrived at `now`. At the first part that is malformed, the rest is
    /// dropped, and nothing is concluded from what the packet seems to lack.
    pub fn handle_datagram(
        &mut self,
        now: Duration,
        datagram: &[u8],
    ) -> Result<Received, WireError> {
        if datagram.len() > limits::DATAGRAM_BYTES {
            return Err(WireError::Invalid("the size of a datagram"));
        }
        let parts = &mut &*datagram;
        let Some(Part::Head { number, sent_ms, wants_ack }) = Part::take_frame(parts)? else {
            return Err(WireError::Missing("the head of a packet"));
        };

        let is_newest = number > self.newest_received;
        let (mut received, mut feedback) = (Received::default(), Feedback::default());
        let mut live_end = 0;
        while let Some(part) = Part::take_frame(parts)? {
            match part {
                Part::Head { .. } => return Err(WireError::Invalid("the number of heads")),
                Part::Echo { sent_ms, held_ms } if is_newest => {
                    let left = Duration::from_millis(sent_ms.saturating_add(held_ms.into()));
                    // Times are rounded down, so a sample can be a millisecond too long.
                    received.round_trip = now.saturating_sub(self.opened_at).checked_sub(left);
                    feedback.echoed = received
                        .round_trip
                        .map(|_| self.opened_at + Duration::from_millis(sent_ms));
                }
                Part::Ack { stream, end } => {
                    self.outgoing(stream).acknowledge(0..end)?;
                    feedback.acknowledges[stream as usize] = true;
                }
                Part::Held { stream, start, length } => {
                    // A run that was never sent can do no harm, so the packet is not refused for it.
                    let end = start.saturating_add(length.into());
                    self.outgoing(stream).acknowledge(start..end).ok();
                }
                Part::Data { stream, offset, bytes } => {
                    self.incoming(stream).receive(offset, bytes)?;
                    if stream == Stream::Live {
                        live_end = live_end.max(offset + bytes.len() as u64);
                    }
                }
                Part::Loss { per_mille } => feedback.loss_per_mille = per_mille,
                Part::Credit { end } => {
                    self.bulk_out.handle_credit(end);
                    self.live_out.hears_of_gaps = true;
                }
                Part::Clock { reading } if is_newest => received.clock = Some(reading),
                Part::Farewell { farewell } => received.farewell = Some(Box::new(farewell)),
                Part::Echo { .. } | Part::Clock { .. } => {}
            }
        }

        if let Some(sample) = received.round_trip {
            self.path.measure(now, sample);
            self.loss.handle_report(feedback.loss_per_mille);
        }
        self.live_out.settle(now, feedback.echoed_on(Stream::Live), &self.path);
        self.bulk_out.settle(now, feedback.echoed_on(Stream::Bulk), &self.path);

        self.count_packet(number);
        if is_newest {
            self.to_echo = Some((sent_ms, now));
        }
        self.heard_at = self.heard_at.max(now);
        self.owes_packet |= wants_ack;
        if live_end > self.live_in.arrived() && now >= self.next_gap_report {
            (self.owes_packet, self.next_gap_report) = (true, now + GAP_REPORT_GAP);
        }
        Ok(received)
    }

    fn outgoing(&mut self, stream: Stream) -> &mut Outgoing {
        match stream {
            Stream::Live => &mut self.live_out.outgoing,
            Stream::Bulk => &mut self.bulk_out.outgoing,
        }
    }

    fn count_packet(&mut self, number: u64) {
        let shifted = |bits: u64, by: u64| if by < 64 { bits << by } else { 0 };
        if let Some(ahead @ 1..) = number.checked_sub(self.newest_received) {
            self.path.count_packet(ahead - 1);
            // What a full buffer drops calls for fewer copies, not for more.
            if !self.path.is_overloaded() {
                self.loss.count_packet(ahead - 1);
            }
            self.recently_received = shifted(self.recently_received, ahead) | 1;
            self.newest_received = number;
        } else {
            let bit = shifted(1, self.newest_received - number);
            if bit & !self.recently_received != 0 {
                self.path.count_straggler();
                self.loss.count_straggler();
                self.recently_received |= bit;
            }
        }
    }
}

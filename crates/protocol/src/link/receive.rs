//! Reads a datagram into a link.

use std::time::Duration;

use super::Link;
use super::packet::Part;
use crate::codec::{Framed, WireError};
use crate::limits;
use crate::wire::{ClockReading, Farewell};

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

impl Link {
    /// Takes a datagram that arrived at `now`. At the first part that is malformed, the rest is
    /// dropped; each part stands alone, so that leaves the link as a shorter packet would.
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
        let mut received = Received::default();
        while let Some(part) = Part::take_frame(parts)? {
            match part {
                Part::Head { .. } => return Err(WireError::Invalid("the number of heads")),
                Part::Echo { sent_ms, held_ms } if is_newest => {
                    let left = Duration::from_millis(sent_ms.saturating_add(held_ms.into()));
                    // Probes are rounded down, so a sample can be a millisecond too long.
                    received.round_trip = now.saturating_sub(self.opened_at).checked_sub(left);
                }
                Part::Ack { stream, end } if end <= self.outgoing(stream).sent() => {
                    self.outgoing(stream).acknowledge(end);
                }
                Part::Ack { .. } => return Err(WireError::Invalid("an acknowledgement")),
                Part::Held { stream, start, length } => {
                    let end = start.saturating_add(length.into());
                    self.outgoing(stream).acknowledge_held(start..end);
                }
                Part::Data { stream, offset, bytes } => {
                    if !self.incoming(stream).is_plausible(offset, bytes.len()) {
                        return Err(WireError::Invalid("an offset"));
                    }
                    self.incoming(stream).receive(offset, bytes);
                }
                Part::Clock { reading } if is_newest => received.clock = Some(reading),
                Part::Farewell { farewell } => received.farewell = Some(Box::new(farewell)),
                Part::Echo { .. } | Part::Clock { .. } => {}
            }
        }

        self.count_packet(number);
        if is_newest {
            self.probe = Some((sent_ms, now));
        }
        if let Some(sample) = received.round_trip {
            self.path.measure(sample);
        }
        self.heard_at = self.heard_at.max(now);
        self.resend_not_before = Duration::ZERO;
        self.owes_packet |= wants_ack && self.closing.is_none();
        self.refill_bulk();
        Ok(received)
    }

    fn count_packet(&mut self, number: u64) {
        let shifted = |bits: u64, by: u64| if by < 64 { bits << by } else { 0 };
        if let Some(ahead @ 1..) = number.checked_sub(self.newest_received) {
            self.path.count_packet(ahead - 1);
            self.recently_received = shifted(self.recently_received, ahead) | 1;
            self.newest_received = number;
        } else {
            let bit = shifted(1, self.newest_received - number);
            if bit & !self.recently_received != 0 {
                self.path.count_straggler();
                self.recently_received |= bit;
            }
        }
    }
}

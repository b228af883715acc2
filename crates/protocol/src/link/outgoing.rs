//! Follows the bytes that a stream has sent, and finds out which of them were lost.
//!
//! It works like RACK-TLP (RFC 8985). An acknowledgement comes with the echo of the newest packet
//! that had arrived, so whatever left well before that one and is still missing is lost. Silence
//! alone proves nothing, since the bytes may be waiting in a queue. It causes only a probe, whose
//! answer tells.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use super::Path;
use super::runs::Runs;
use crate::codec::WireError;

/// The longest that a resend is held back for having been in vain before.
const MAX_PATIENCE: Duration = Duration::from_millis(500);

/// Bytes that are on their way, as far as is known.
#[derive(Debug)]
struct Flight {
    range: Range<u64>,
    sent_at: Duration,
    /// What the stream had delivered when they left.
    delivered_before: u64,
}

/// What became of a flight.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fate {
    pub(super) is_lost: bool,
    pub(super) bytes: u64,
    pub(super) sent_at: Duration,
    /// The bytes that were delivered while it was out.
    pub(super) delivered_meanwhile: u64,
}

/// Each byte that has not arrived is in one flight or one lost range, so a window bounds both.
#[derive(Debug, Default)]
pub(super) struct Outgoing {
    arrived: Runs,
    sent: u64,
    /// Oldest first.
    flights: VecDeque<Flight>,
    in_flight: u64,
    /// What must be sent again, in the order in which that was found.
    lost: VecDeque<Range<u64>>,
    delivered: u64,
    /// When the other end was last given a reason to answer at once.
    asked_at: Duration,
    /// The probes since anything was delivered.
    probes: u32,
    /// How often the first missing byte was found lost since anything was delivered.
    setbacks: u32,
}

impl Outgoing {
    /// Every byte before this is acknowledged.
    pub(super) fn acknowledged(&self) -> u64 {
        self.arrived.whole()
    }

    /// The end of what has been sent at least once.
    pub(super) fn sent(&self) -> u64 {
        self.sent
    }

    pub(super) fn in_flight(&self) -> u64 {
        self.in_flight
    }

    pub(super) fn has_lost(&self) -> bool {
        !self.lost.is_empty()
    }

    pub(super) fn probes(&self) -> u32 {
        self.probes
    }

    pub(super) fn asked_at(&self) -> Duration {
        self.asked_at
    }

    /// The earliest bytes that must be sent again.
    pub(super) fn next_lost(&self) -> Option<Range<u64>> {
        self.lost.front().map(|range| range.start.max(self.acknowledged())..range.end)
    }

    /// Notes that `range` leaves. It begins the unsent bytes, or the [next lost](Self::next_lost).
    pub(super) fn launch(&mut self, now: Duration, range: Range<u64>) {
        if range.start == self.sent {
            self.sent = range.end;
        } else if let Some(lost) = self.lost.front_mut() {
            lost.start = range.end;
            self.drop_repaired();
        }
        self.in_flight += range.end - range.start;
        self.flights.push_back(Flight { range, sent_at: now, delivered_before: self.delivered });
    }

    /// Notes a packet that asks for an answer. A probe is one that silence has caused.
    pub(super) fn note_ask(&mut self, now: Duration, is_probe: bool) {
        self.asked_at = now;
        self.probes = self.probes.saturating_add(is_probe.into());
    }

    /// When the answer that is awaited should have left, on a path with no delay. Unless it was
    /// asked, the other end may wait for its heartbeat.
    pub(super) fn answer_due_at(&self, peer_heartbeat: Duration) -> Option<Duration> {
        let sent_at = self.oldest_sent_at()?;
        Some(if self.asked_at >= sent_at { self.asked_at } else { sent_at + peer_heartbeat })
    }

    /// When the oldest bytes left that are on their way.
    pub(super) fn oldest_sent_at(&self) -> Option<Duration> {
        self.flights.front().map(|flight| flight.sent_at)
    }

    /// Takes the other end's word that `range` has arrived.
    pub(super) fn acknowledge(&mut self, range: Range<u64>) -> Result<(), WireError> {
        if range.end > self.sent {
            return Err(WireError::Invalid("an acknowledgement"));
        }
        self.arrived.insert(range);
        self.drop_repaired();
        Ok(())
    }

    fn drop_repaired(&mut self) {
        while self.lost.pop_front_if(|lost| lost.is_empty() || self.arrived.covers(lost)).is_some()
        {
            // Bytes that were given up too early have got through after all.
        }
    }

    /// How much later a packet must have left for its arrival to prove an earlier one lost. It
    /// doubles while resends are in vain, as they are when the other end is not reading.
    pub(super) fn patience(&self, path: &Path) -> Duration {
        (path.reordering_window() * (1 << self.setbacks.min(8))).min(MAX_PATIENCE)
    }

    /// Settles the flights whose fate is known. `echoed` is when the newest packet left that the
    /// other end had seen when it last acknowledged.
    pub(super) fn settle(
        &mut self,
        echoed: Option<Duration>,
        path: &Path,
        mut handle: impl FnMut(Fate),
    ) {
        let mut index = 0;
        while let Some(flight) = self.flights.get(index) {
            let is_lost = !self.arrived.covers(&flight.range);
            if is_lost {
                // An echo is rounded down, so it may be of a packet from just after this one.
                let has_been_due = |&at: &Duration| flight.sent_at < at + Duration::from_millis(1);
                let Some(echoed) = echoed.filter(has_been_due) else { break };
                let lead = echoed.saturating_sub(flight.sent_at);
                if lead < self.patience(path) {
                    if !lead.is_zero() || self.arrived.has_gap() {
                        // It is probably lost, so a probe should not wait for the peer's heartbeat.
                        self.asked_at = self.asked_at.max(flight.sent_at);
                    }
                    index += 1;
                    continue;
                }
            }
            if let Some(flight) = self.flights.remove(index) {
                handle(self.land(flight, is_lost));
            }
        }
    }

    fn land(&mut self, flight: Flight, is_lost: bool) -> Fate {
        let Flight { range, sent_at, delivered_before } = flight;
        let bytes = range.end - range.start;
        self.in_flight -= bytes;
        if is_lost {
            self.note_lost(range);
        } else {
            self.delivered += bytes;
            (self.probes, self.setbacks) = (0, 0);
        }
        Fate { is_lost, bytes, sent_at, delivered_meanwhile: self.delivered - delivered_before }
    }

    fn note_lost(&mut self, range: Range<u64>) {
        self.setbacks = self.setbacks.saturating_add((range.start <= self.acknowledged()).into());
        match self.lost.back_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.lost.push_back(range),
        }
    }

    /// Gives back the memory of a long transfer, once all of it is acknowledged.
    pub(super) fn shrink(&mut self) {
        self.flights.shrink_to_fit();
        self.lost.shrink_to_fit();
    }
}

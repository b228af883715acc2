//! Sends the live stream: when a packet is worth it, and which bytes go in.

use std::ops::Range;
use std::time::Duration;

use super::buffer::Buffer;
use super::congestion::Spacing;
use super::outgoing::Outgoing;
use super::packet::{PAYLOAD, Stream, put_data, space_in};
use super::redundancy::Redundancy;
use super::{LIVE_WINDOW, Pace, Path};

/// Probes back off in size and not in time, so that the end of an outage is found within this.
const PROBE_GAP: Duration = Duration::from_millis(100);
/// How often a probe is halved. It must still reach past what arrived just before an outage.
const PROBE_HALVINGS: u32 = 3;
/// How often an answer is asked for when the other end's heartbeat is too rare to go by.
const ASK_GAP: Duration = Duration::from_millis(200);

/// Whether a message is worth a packet of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    /// It rides on the next packet.
    Lazy,
    /// It leaves at once, and is repeated if the path loses packets.
    Urgent,
}

#[derive(Debug)]
pub(super) struct LiveSender {
    pub(super) pace: Pace,
    /// The other end reports a gap without being asked.
    pub(super) hears_of_gaps: bool,
    /// Holds every byte that is not acknowledged.
    buffer: Buffer,
    pub(super) outgoing: Outgoing,
    /// The bytes before this offset are urgent.
    urgent_end: u64,
    /// Where the bytes began that each of the last packets was sent for, newest first.
    recent_starts: [u64; Redundancy::MAX_CARRIED_PACKETS],
    repeats_left: u8,
    sent_at: Duration,
    spacing: Spacing,
    probe_at: Duration,
    probed_at: Duration,
}

impl LiveSender {
    pub(super) fn new(now: Duration) -> Self {
        Self {
            pace: Pace::GREETING,
            hears_of_gaps: false,
            buffer: Buffer::default(),
            outgoing: Outgoing::default(),
            urgent_end: 0,
            recent_starts: Default::default(),
            repeats_left: 0,
            sent_at: now,
            spacing: Spacing::default(),
            probe_at: Duration::MAX,
            probed_at: now,
        }
    }

    /// Adds the whole frames that `write` appends.
    #[inline]
    pub(super) fn queue(&mut self, urgency: Urgency, write: impl FnOnce(&mut Vec<u8>)) {
        write(&mut self.buffer.bytes);
        if urgency == Urgency::Urgent {
            self.urgent_end = self.buffer.end();
        }
    }

    pub(super) fn backlog(&self) -> usize {
        self.buffer.len()
    }

    /// Acts on a packet's acknowledgements. See [`Outgoing::settle`] for `echoed`.
    pub(super) fn settle(&mut self, now: Duration, echoed: Option<Duration>, path: &Path) {
        self.outgoing.settle(echoed, path, drop);
        self.buffer.discard_before(self.outgoing.acknowledged());
        self.spacing.update(now, path);
        self.arm_probe(path);
    }

    /// The bytes that were never sent, as far as the window reaches.
    #[inline]
    fn unsent(&self) -> Range<u64> {
        let window_end = self.outgoing.acknowledged() + LIVE_WINDOW as u64;
        self.outgoing.sent()..self.buffer.end().min(window_end)
    }

    /// Whether urgent bytes can leave now for the first time.
    #[inline]
    fn has_urgent_news(&self) -> bool {
        self.outgoing.sent() < self.urgent_end && !self.unsent().is_empty()
    }

    fn is_urgent_unanswered(&self) -> bool {
        self.outgoing.acknowledged() < self.urgent_end
    }

    /// When the next packet is due, given whether the other end is owed one anyway.
    #[inline]
    pub(super) fn due_at(&self, is_owed: bool) -> Duration {
        let unsent = self.unsent();
        if unsent.end - unsent.start >= PAYLOAD as u64 {
            return Duration::ZERO;
        }
        let wanted_at = if is_owed || self.has_urgent_news() || self.outgoing.has_lost() {
            Duration::ZERO
        } else {
            let repeats = self.repeats_left > 0 && self.is_urgent_unanswered();
            let gap = if repeats { self.pace.repeat_gap } else { self.pace.heartbeat };
            self.probe_at.min(self.sent_at + gap)
        };
        match self.spacing.gap() {
            Duration::ZERO => wanted_at,
            gap => wanted_at.max(self.sent_at + gap),
        }
    }

    /// Whether the packet that leaves now should be answered at once.
    pub(super) fn wants_ack(&self, now: Duration) -> bool {
        let is_filling = self.backlog() > LIVE_WINDOW / 8 && !self.unsent().is_empty();
        let is_blind = !self.hears_of_gaps && self.is_urgent_unanswered();
        let needs_news = is_blind || !self.spacing.gap().is_zero();
        self.probe_at <= now
            || self.outgoing.has_lost()
            || is_filling
            || (self.pace.asks_for_acks && self.has_urgent_news())
            || (needs_news && now >= self.outgoing.asked_at() + ASK_GAP)
    }

    /// Fills a packet: first with repairs, then with new bytes, and then with copies.
    pub(super) fn write(
        &mut self,
        now: Duration,
        path: &Path,
        mut redundancy: Redundancy,
        packet: &mut Vec<u8>,
    ) {
        let is_probe = self.probe_at <= now && !self.outgoing.has_lost();
        let is_first_try = self.has_urgent_news() || self.outgoing.has_lost();
        if !self.spacing.gap().is_zero() {
            redundancy = redundancy.rationed();
        } else if self.repeats_left > 0 && !is_first_try {
            // A repeat is there for its copy, however big the message.
            redundancy.carried_bytes = PAYLOAD as u64;
        }
        let first = self.outgoing.next_lost().map_or(self.outgoing.sent(), |lost| lost.start);
        let wants_ack = self.wants_ack(now);

        let repaired =
            if is_probe { self.write_probe(packet) } else { self.write_lost(now, packet) };
        self.write_tail(now, repaired, redundancy, packet);

        if wants_ack {
            self.outgoing.note_ask(now, is_probe);
        }
        if is_probe {
            self.probed_at = now;
        }
        self.recent_starts.rotate_right(1);
        self.recent_starts[0] = first;
        self.repeats_left = if is_first_try {
            self.pace.repeats.min(redundancy.repeats)
        } else {
            self.repeats_left.saturating_sub(1)
        };
        self.sent_at = now;
        self.arm_probe(path);
    }

    /// Copies the first unacknowledged bytes, and returns their end.
    fn write_probe(&self, packet: &mut Vec<u8>) -> u64 {
        let size = space_in(packet) >> self.outgoing.probes().min(PROBE_HALVINGS);
        let start = self.outgoing.acknowledged();
        let end = self.outgoing.sent().min(start + size);
        self.put(start..end, packet);
        end
    }

    /// Resends what is known to be lost, and returns the furthest end of it.
    fn write_lost(&mut self, now: Duration, packet: &mut Vec<u8>) -> u64 {
        let mut furthest = 0;
        while let Some(lost) = self.outgoing.next_lost()
            && let space @ 1.. = space_in(packet)
        {
            let end = lost.end.min(lost.start + space);
            self.put(lost.start..end, packet);
            self.outgoing.launch(now, lost.start..end);
            furthest = furthest.max(end);
        }
        furthest
    }

    /// Writes the new bytes, behind copies of those just before them that come after `repaired`.
    fn write_tail(
        &mut self,
        now: Duration,
        repaired: u64,
        redundancy: Redundancy,
        packet: &mut Vec<u8>,
    ) {
        let (space, unsent) = (space_in(packet), self.unsent());
        let new = unsent.start..unsent.end.min(unsent.start + space);
        let budget = redundancy.carried_bytes.min(space - (new.end - new.start));
        let needed = self.outgoing.acknowledged().max(repaired);
        let starts = self.recent_starts[..redundancy.carried_packets].iter();
        let start = starts
            .map(|&start| start.max(needed))
            .filter(|start| new.start - start <= budget)
            .fold(new.start, u64::min);

        // Even with no bytes, the offset lets the other end see that the last packet is missing.
        if space > 0 && needed < new.end {
            self.put(start..new.end, packet);
        }
        if !new.is_empty() {
            self.outgoing.launch(now, new);
        }
    }

    fn put(&self, range: Range<u64>, packet: &mut Vec<u8>) {
        put_data(Stream::Live, range.start, self.buffer.slice(range), packet);
    }

    fn arm_probe(&mut self, path: &Path) {
        let wait = || match self.outgoing.probes() {
            0 => path.timeout(),
            _ => PROBE_GAP.max(self.outgoing.patience(path)),
        };
        // New commands ask too, but may not put a probe off for ever. Only a probe carries the
        // oldest bytes, and after an outage nothing can be read before those.
        let heartbeat = self.pace.peer_heartbeat;
        let latest = self.outgoing.oldest_sent_at().map(|at| self.probed_at.max(at + heartbeat));
        let answer = self.outgoing.answer_due_at(heartbeat).min(latest);
        self.probe_at = answer.map_or(Duration::MAX, |due| due + wait());
    }
}

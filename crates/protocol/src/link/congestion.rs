//! Keeps each stream to what the path carries.
//!
//! Loss says little here: a phone's link drops packets with room to spare, and a deep buffer ruins
//! a match long before it drops any. So the signal is the queue, which shows in the round trip.

use std::time::Duration;

use super::Path;
use super::outgoing::Fate;
use super::packet::PAYLOAD;

const PACKET: f32 = PAYLOAD as f32;
const INITIAL_WINDOW: f32 = 4.0 * PACKET;
/// Below one packet, the pacer leaves whole round trips empty.
const MIN_WINDOW: f32 = PACKET / 2.0;
const DENSE_WINDOW: f32 = 24.0 * PACKET;
const MAX_WINDOW: f32 = 2.0 * 1024.0 * 1024.0;

/// The queue that bulk data may cause, beyond the jitter.
const TARGET_QUEUE: Duration = Duration::from_millis(20);
/// The longest wait that is put down to a burst. One full packet needs this at 115 kbit/s.
const MAX_BURST_TIME: Duration = Duration::from_millis(80);
/// A burst is taken to drain this much faster than the window's rate, so that steady sending
/// explains no queue.
const DRAIN_GAIN: f32 = 1.25;
/// A cut leaves this share of what the path holds, so that the queue drains completely.
const CUT: f32 = 0.9;
/// The share by which the window grows in a round at full speed, which is how a transfer begins.
/// Doubling would queue a whole round trip before the first sign of it came back.
const FULL_GROWTH: f32 = 0.75;
/// After a cut, growth takes this many rounds to reach full speed again.
const FULL_SPEED_ROUNDS: u32 = 24;
const PACING_GAIN: f32 = 1.2;

/// Packets that cannot overtake each other all wait for the slowest, so a dense flow sees a longer
/// round trip with no queue of its own. This much of that is believed for each packet in the window.
const CROWDING: Duration = Duration::from_millis(2);
const MAX_CROWDING: Duration = Duration::from_millis(60);
/// No more loss than this is put down to chance.
const MAX_RANDOM_LOSS: f32 = 0.5;

/// How many bulk bytes may be in flight.
///
/// It grows until a queue forms or the loss rises, and is then cut to a little less than the path
/// has shown that it holds. The delay and the loss that remain after a cut are the path's own, and
/// become the baseline for the next.
#[derive(Debug)]
pub(super) struct CongestionWindow {
    bytes: f32,
    cut_at: Option<Duration>,
    rounds_since_cut: u32,
    round: Round,
    base_round_trip: Duration,
    base_loss: f32,
    burst: Burst,
}

/// How long a packet waits behind those that left with it, on a path that just holds the window.
///
/// A client sends once a frame, so at 30 frames a second the last packet of a frame waits 33 ms on
/// a path that is not overloaded at all. The commands go first, and never meet that queue.
#[derive(Debug, Default)]
struct Burst {
    sent_at: Duration,
    wait: Duration,
}

impl Burst {
    fn add(&mut self, sent_at: Duration, crossing_time: Duration) {
        let drained = sent_at.saturating_sub(self.sent_at).min(MAX_BURST_TIME).mul_f32(DRAIN_GAIN);
        self.wait = (self.wait.saturating_sub(drained) + crossing_time).min(MAX_BURST_TIME);
        self.sent_at = self.sent_at.max(sent_at);
    }
}

/// What was settled in one round trip.
#[derive(Debug)]
struct Round {
    began_at: Duration,
    shortest_round_trip: Duration,
    settled: f32,
    lost: f32,
}

impl Round {
    fn new(began_at: Duration) -> Self {
        Self { began_at, shortest_round_trip: Duration::MAX, settled: 0.0, lost: 0.0 }
    }
}

impl Default for CongestionWindow {
    fn default() -> Self {
        Self {
            bytes: INITIAL_WINDOW,
            cut_at: None,
            rounds_since_cut: FULL_SPEED_ROUNDS,
            round: Round::new(Duration::ZERO),
            base_round_trip: Duration::ZERO,
            base_loss: 0.0,
            burst: Burst::default(),
        }
    }
}

impl CongestionWindow {
    pub(super) fn bytes(&self) -> f32 {
        self.bytes
    }

    pub(super) fn has_room(&self, in_flight: u64) -> bool {
        in_flight == 0 || in_flight as f32 + PACKET / 2.0 <= self.bytes
    }

    pub(super) fn handle_fate(&mut self, now: Duration, fate: Fate, may_grow: bool, path: &Path) {
        // What left before a cut tells of the congestion that the cut has answered.
        if Some(fate.sent_at) <= self.cut_at {
            return;
        }
        if fate.sent_at >= self.round.began_at {
            self.begin_round(now);
        }
        let (bytes, round) = (fate.bytes as f32, &mut self.round);
        round.settled += bytes;
        round.lost += if fate.is_lost { bytes } else { 0.0 };
        round.shortest_round_trip = round.shortest_round_trip.min(path.standing_round_trip());

        let queue = self.own_queue(path);
        self.burst.add(fate.sent_at, path.standing_round_trip().mul_f32(bytes / self.bytes));
        let is_congested = queue > self.allowed_queue(path) || self.is_overflowing();
        if is_congested && !self.is_taking_baseline() {
            let overdue = if fate.is_lost { path.reordering_window() } else { Duration::ZERO };
            self.cut(now, fate, queue + overdue);
        } else if may_grow && !fate.is_lost {
            // As in CUBIC, it lingers near the size at which it was cut, and then speeds up.
            let speed = self.rounds_since_cut as f32 / FULL_SPEED_ROUNDS as f32;
            let growth = FULL_GROWTH * speed * speed.sqrt();
            self.bytes = (self.bytes + bytes * growth).min(MAX_WINDOW);
        }
    }

    /// What the pacer spreads over a round trip. That is a little more than the window, so that the
    /// window stays the limit (RFC 9002), except while a baseline needs the path left in peace.
    fn bytes_to_pace(&self) -> f32 {
        if self.rounds_since_cut <= 1 { self.bytes } else { self.bytes * PACING_GAIN }
    }

    fn is_taking_baseline(&self) -> bool {
        self.rounds_since_cut == 1
    }

    fn begin_round(&mut self, now: Duration) {
        if self.is_taking_baseline() {
            self.base_round_trip = self.round.shortest_round_trip;
            self.base_loss = (self.round.lost / self.round.settled).min(MAX_RANDOM_LOSS);
        }
        self.rounds_since_cut = (self.rounds_since_cut + 1).min(FULL_SPEED_ROUNDS);
        self.round = Round::new(now);
    }

    /// A dense flow takes so many samples that it meets the worst of the jitter in every round.
    fn allowed_queue(&self, path: &Path) -> Duration {
        let jitters = if self.bytes >= DENSE_WINDOW { 3 } else { 1 };
        TARGET_QUEUE.max(self.burst.wait) + jitters * path.jitter()
    }

    fn own_queue(&self, path: &Path) -> Duration {
        let crowding = (CROWDING * (self.bytes / PACKET) as u32).min(MAX_CROWDING);
        let others = self.base_round_trip.saturating_sub(path.shortest_round_trip());
        path.queue().saturating_sub(others.min(crowding))
    }

    /// A shallow buffer overflows before its queue shows. The margins are for chance.
    fn is_overflowing(&self) -> bool {
        self.round.lost > self.round.settled * (self.base_loss + 0.125) + 6.0 * PACKET
    }

    fn cut(&mut self, now: Duration, fate: Fate, waited: Duration) {
        // The path holds what it delivered during one flight, less the part that was only waiting.
        let flight_time = now.saturating_sub(fate.sent_at).max(Duration::from_millis(1));
        let moving = flight_time.saturating_sub(waited).div_duration_f32(flight_time);
        let held = fate.delivered_meanwhile as f32 * moving / (1.0 - self.base_loss);
        // After a stall that is next to nothing, though the path is as wide as before.
        self.bytes = (CUT * held.clamp(self.bytes / 3.0, self.bytes)).max(MIN_WINDOW);
        (self.cut_at, self.rounds_since_cut, self.round) = (Some(now), 0, Round::new(now));
    }
}

/// Spreads a window over its round trip, since a burst makes a queue even on a path with room.
#[derive(Debug, Default)]
pub(super) struct Pacer {
    next_at: Duration,
}

impl Pacer {
    /// About 27 Mbit/s, which leaves room for commands under a relay's default limit on packets.
    const MAX_BYTES_PER_SECOND: f32 = 3_200.0 * PACKET;
    /// A client sends only once a frame, so at least this much unused time is kept for later.
    const MIN_BURST: Duration = Duration::from_millis(20);

    pub(super) fn next_at(&self) -> Duration {
        self.next_at
    }

    /// Ends a wait for the window. That time is not kept, or a burst would follow every wait.
    pub(super) fn resume(&mut self, now: Duration) {
        self.next_at = self.next_at.max(now);
    }

    pub(super) fn spend(
        &mut self,
        now: Duration,
        bytes: u64,
        window: &CongestionWindow,
        path: &Path,
    ) {
        // A link within one process has no delay, and nothing to queue in.
        let Some(round_trip) = path.round_trip().filter(|it| !it.is_zero()) else { return };
        let rate = window.bytes_to_pace() / round_trip.as_secs_f32();
        let seconds = bytes as f32 / rate.min(Self::MAX_BYTES_PER_SECOND);
        let start = self.next_at.max(now.saturating_sub(Self::MIN_BURST.max(round_trip / 4)));
        self.next_at = start + Duration::from_secs_f32(seconds);
    }
}

/// The least time between live packets that are not full.
///
/// Commands cannot be sent more slowly than they are given, but most of a small packet is headers.
/// So an overloaded path gets the same messages in fewer packets.
#[derive(Debug, Default)]
pub(super) struct Spacing {
    gap: Duration,
    updated_at: Duration,
}

impl Spacing {
    const MAX: Duration = Duration::from_millis(100);

    pub(super) fn gap(&self) -> Duration {
        self.gap
    }

    /// Widens quickly and narrows slowly, so the queue has drained before the load returns.
    pub(super) fn update(&mut self, now: Duration, path: &Path) {
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.updated_at, now));
        if path.is_overloaded() {
            let most = Self::MAX.min(path.queue() / 2).max(self.gap);
            self.gap = (self.gap + elapsed.min(Self::MAX) / 16).min(most);
        } else if !self.gap.is_zero() {
            self.gap = self.gap.saturating_sub(elapsed / 48);
        }
    }
}

//! One direction of a simulated link.

use std::collections::VecDeque;
use std::time::Duration;

use super::trace::Bottleneck;
use super::{Direction, LinkProfile};
use crate::Rng;

/// The most packets on their way. More are dropped, as a router with a full buffer does.
const MAX_IN_FLIGHT: usize = 4_096;
/// What a datagram costs on a real link beyond its own bytes: IPv4 (20), UDP (8), QUIC's short
/// header (11), its datagram frame (3) and its authentication tag (16).
const OVERHEAD_BYTES: usize = 58;
/// The part of that which is IPv4's and UDP's.
const UDP_OVERHEAD_BYTES: usize = 28;
/// How long a reordered packet can be held back on even the fastest link.
const MIN_HOLD: Duration = Duration::from_millis(50);

/// Carries packets one way, as a [`LinkProfile`] says. The same seed gives the same fates.
///
/// Each packet has a tag of type `T`, such as the connection that it belongs to.
///
/// ```
/// use std::time::Duration;
/// use tickloom::check::{Direction, LinkProfile, Wire};
///
/// let profile = LinkProfile::default().with_round_trip(Duration::from_millis(100));
/// let mut wire = Wire::new(&profile, Direction::Up, 7);
/// wire.send(Duration::ZERO, (), b"hello");
/// assert_eq!(wire.receive(Duration::from_millis(49)), None);
/// assert_eq!(wire.due_at(), Some(Duration::from_millis(50)));
/// ```
#[derive(Clone, Debug)]
pub struct Wire<T = ()> {
    profile: LinkProfile,
    direction: Direction,
    overhead_bytes: usize,
    rng: Rng,
    bottleneck: Bottleneck,
    /// When the bandwidth has carried all that is queued.
    busy_until: Duration,
    lost_last: bool,
    /// When the newest packet that keeps its place in line arrives.
    line_ends_at: Duration,
    /// By time of arrival.
    in_flight: VecDeque<(Duration, T, Vec<u8>)>,
    bytes_sent: u64,
    packets_sent: u64,
}

impl<T: Clone> Wire<T> {
    /// An empty wire. The two directions of a link can share a seed: their luck still differs.
    pub fn new(profile: &LinkProfile, direction: Direction, seed: u64) -> Self {
        Self {
            profile: profile.clone(),
            direction,
            overhead_bytes: OVERHEAD_BYTES,
            rng: Rng::with_stream(seed, direction as u64).fork(),
            bottleneck: Bottleneck::default(),
            busy_until: Duration::ZERO,
            lost_last: false,
            line_ends_at: Duration::ZERO,
            in_flight: VecDeque::new(),
            bytes_sent: 0,
            packets_sent: 0,
        }
    }

    /// For packets that have QUIC's headers in them already, so that those are not counted twice.
    #[must_use]
    pub fn under_quic(mut self) -> Self {
        self.overhead_bytes = UDP_OVERHEAD_BYTES;
        self
    }

    /// Changes how later packets are treated. Those on their way arrive as they would have.
    pub fn set_profile(&mut self, profile: &LinkProfile) {
        if profile.trace(self.direction) != self.profile.trace(self.direction) {
            self.bottleneck = Bottleneck::default();
        }
        self.profile = profile.clone();
    }

    /// Puts a packet on the wire.
    pub fn send(&mut self, now: Duration, tag: T, bytes: &[u8]) {
        self.bytes_sent += bytes.len() as u64;
        self.packets_sent += 1;
        if self.profile.is_dead(self.direction, now)
            || self.in_flight.len() >= MAX_IN_FLIGHT
            || self.loses_next()
        {
            return;
        }
        let Some(departure) = self.enqueue(now, bytes.len() + self.overhead_bytes) else { return };
        if self.rng.chance(self.profile.duplication) {
            self.launch(departure, tag.clone(), bytes);
        }
        self.launch(departure, tag, bytes);
    }

    /// The next packet that has arrived by `now`, with its time of arrival and its tag.
    pub fn receive(&mut self, now: Duration) -> Option<(Duration, T, Vec<u8>)> {
        self.in_flight.pop_front_if(|(arrival, ..)| *arrival <= now)
    }

    /// When the next packet arrives, if any is on its way.
    pub fn due_at(&self) -> Option<Duration> {
        self.in_flight.front().map(|&(arrival, ..)| arrival)
    }

    /// The bytes given to [`send`](Self::send), whether or not they arrived.
    pub fn bytes_sent(&self) -> u64 {
        self.bytes_sent
    }

    /// The packets given to [`send`](Self::send), whether or not they arrived.
    pub fn packets_sent(&self) -> u64 {
        self.packets_sent
    }

    /// Queues a packet for the trace and then for the bandwidth, and returns when its last byte has
    /// crossed. A packet that finds the buffer full takes up neither.
    fn enqueue(&mut self, now: Duration, bytes: usize) -> Option<Duration> {
        let mut bottleneck = self.bottleneck;
        let trace = self.profile.trace(self.direction);
        let mut turn = trace.map_or(now, |trace| bottleneck.cross(trace, now, bytes));
        let mut crossing = Duration::ZERO;
        if let Some(kbits) = self.profile.bandwidth {
            turn = turn.max(self.busy_until);
            crossing = Duration::from_millis(8 * bytes as u64) / kbits;
        }
        if self.profile.buffer.is_some_and(|buffer| turn - now > buffer) {
            return None;
        }
        (self.bottleneck, self.busy_until) = (bottleneck, turn + crossing);
        Some(turn + crossing)
    }

    /// Gilbert's model: a chain of two states, whose share of time in the bad one is the loss.
    fn loses_next(&mut self) -> bool {
        let LinkProfile { loss, burst, .. } = self.profile;
        if loss == 0.0 || loss == 1.0 {
            return loss == 1.0;
        }
        let ends_burst = if burst * (1.0 - loss) > 1.0 { 1.0 / burst } else { 1.0 - loss };
        let starts_burst = ends_burst * loss / (1.0 - loss);
        let probability = if self.lost_last { 1.0 - ends_burst } else { starts_burst };
        self.lost_last = self.rng.chance(probability);
        self.lost_last
    }

    fn launch(&mut self, departure: Duration, tag: T, bytes: &[u8]) {
        let LinkProfile { round_trip, jitter, reordering, .. } = self.profile;
        let delay = (round_trip / 2 + self.part_of(jitter)).saturating_sub(jitter / 2);
        let mut arrival = self.line_ends_at.max(departure + delay);
        if self.rng.chance(reordering) {
            arrival += self.part_of(MIN_HOLD.max(round_trip / 2));
        } else {
            self.line_ends_at = arrival;
        }
        if self.in_flight.len() < MAX_IN_FLIGHT && !self.profile.is_dead(self.direction, arrival) {
            let place = self.in_flight.partition_point(|&(earlier, ..)| earlier <= arrival);
            self.in_flight.insert(place, (arrival, tag, bytes.to_vec()));
        }
    }

    /// A time from zero to `most`, in whole microseconds.
    fn part_of(&mut self, most: Duration) -> Duration {
        Duration::from_micros(((most.as_micros() * u128::from(self.rng.next_u32())) >> 32) as u64)
    }
}

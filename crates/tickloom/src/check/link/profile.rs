//! The description of a link between a player and the relay.

use std::ops::Range;
use std::time::Duration;

use super::Trace;

/// Which way a packet travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// From the player to the relay.
    Up,
    /// From the relay to the player.
    Down,
}

/// How a link treats packets. The default is perfect: all arrive, at once and in order.
///
/// ```
/// use std::time::Duration;
/// use tickloom::check::{Direction, LinkProfile};
///
/// let train = LinkProfile::default()
///     .with_round_trip(Duration::from_millis(120))
///     .with_jitter(Duration::from_millis(30))
///     .with_loss(0.05)
///     .with_burst(3.0)
///     .with_outage(Direction::Down, Duration::from_secs(10)..Duration::from_secs(15));
/// ```
///
/// Shares are from 0 to 1, and apply to each direction. One outside that range is clamped.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LinkProfile {
    pub(super) round_trip: Duration,
    pub(super) jitter: Duration,
    pub(super) loss: f32,
    pub(super) burst: f32,
    pub(super) duplication: f32,
    pub(super) reordering: f32,
    /// In kbit/s.
    pub(super) bandwidth: Option<u32>,
    pub(super) buffer: Option<Duration>,
    outages: Vec<(Direction, Range<Duration>)>,
    traces: Option<[Trace; 2]>,
}

impl LinkProfile {
    /// Sets the time there and back. Each direction takes half of it.
    #[must_use]
    pub fn with_round_trip(mut self, round_trip: Duration) -> Self {
        self.round_trip = round_trip;
        self
    }

    /// Lets a round trip be up to this much longer or shorter. Jitter alone reorders nothing.
    #[must_use]
    pub fn with_jitter(mut self, jitter: Duration) -> Self {
        self.jitter = jitter;
        self
    }

    /// Sets the share of packets that is lost in the long run.
    #[must_use]
    pub fn with_loss(mut self, share: f32) -> Self {
        self.loss = clamp_share(share);
        self
    }

    /// Gathers the losses into runs of this many packets on average, without adding to them. By
    /// default each packet is lost on its own account.
    #[must_use]
    pub fn with_burst(mut self, mean_length: f32) -> Self {
        self.burst = mean_length;
        self
    }

    /// Sets the share of packets that arrives twice.
    #[must_use]
    pub fn with_duplication(mut self, share: f32) -> Self {
        self.duplication = clamp_share(share);
        self
    }

    /// Sets the share of packets that is held back while later ones pass: for up to half a round
    /// trip, or 50 ms if that is longer.
    #[must_use]
    pub fn with_reordering(mut self, share: f32) -> Self {
        self.reordering = clamp_share(share);
        self
    }

    /// Lets each direction carry this many kbit/s, and makes the rest queue. A packet counts with
    /// its IP, UDP and QUIC headers. Zero sets no limit.
    #[must_use]
    pub fn with_bandwidth(mut self, kbits: u32) -> Self {
        self.bandwidth = (kbits > 0).then_some(kbits);
        self
    }

    /// Drops a packet that would queue for longer than this, for the
    /// [bandwidth](Self::with_bandwidth) or for a [trace](Self::with_trace). By default only the
    /// number of packets on their way is limited, to 4,096.
    #[must_use]
    pub fn with_buffer(mut self, longest_wait: Duration) -> Self {
        self.buffer = Some(longest_wait);
        self
    }

    /// Adds a time in which one direction is dead: what would leave or arrive in it is lost.
    #[must_use]
    pub fn with_outage(mut self, direction: Direction, during: Range<Duration>) -> Self {
        self.outages.push((direction, during));
        self
    }

    /// Makes packets queue for the capacity that was recorded on a real link. The recordings start
    /// at time zero and repeat. Delay and loss come on top.
    #[must_use]
    pub fn with_trace(mut self, up: Trace, down: Trace) -> Self {
        self.traces = Some([up, down]);
        self
    }

    pub(super) fn trace(&self, direction: Direction) -> Option<&Trace> {
        self.traces.as_ref().map(|traces| &traces[direction as usize])
    }

    pub(super) fn is_dead(&self, direction: Direction, time: Duration) -> bool {
        self.outages.iter().any(|(dead, during)| *dead == direction && during.contains(&time))
    }
}

fn clamp_share(share: f32) -> f32 {
    if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
}

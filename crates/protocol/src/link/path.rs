//! What the packets tell about the path between two ends: its round trip, queue and loss.

use std::time::Duration;

/// Longer samples come from a stalled link, and say nothing about it once it moves again.
const MAX_SAMPLE: Duration = Duration::from_secs(1);
/// A client answers on its next frame, not at once.
const ANSWER_ALLOWANCE: Duration = Duration::from_millis(40);
/// The weight of one packet in the loss rate.
const LOSS_GAIN: f32 = 1.0 / 64.0;
/// The shortest round trip is forgotten after one or two of these, so that a new route is followed.
const EPOCH: Duration = Duration::from_secs(5);
/// A larger step between two samples is a stall, and not jitter.
const MAX_JITTER: Duration = Duration::from_millis(100);
/// A queue longer than this, beyond the jitter, means that the path is given more than it carries.
const OVERLOAD: Duration = Duration::from_millis(50);

/// Running estimates for one connection.
#[derive(Clone, Copy, Debug, Default)]
pub struct Path {
    round_trip: Option<Duration>,
    deviation: Duration,
    loss: f32,
    /// The last few round trips, newest first.
    samples: [Duration; 4],
    /// The shortest round trips of this epoch and of the one before.
    shortest: [Duration; 2],
    epoch_ends_at: Duration,
    /// The mean step between samples, as in RFC 3550. Unlike the deviation, it hardly grows when a
    /// queue does.
    jitter: Duration,
    is_overloaded: bool,
}

impl Path {
    /// The smoothed round trip, once there has been one.
    pub fn round_trip(&self) -> Option<Duration> {
        self.round_trip
    }

    /// How much round trips vary.
    pub fn deviation(&self) -> Duration {
        self.deviation
    }

    /// The share of recent incoming packets that were lost.
    pub fn loss(&self) -> f32 {
        self.loss
    }

    /// How long to wait for an acknowledgement that was asked for.
    pub(super) fn timeout(&self) -> Duration {
        match self.round_trip {
            Some(round_trip) => round_trip + 2 * self.deviation + ANSWER_ALLOWANCE,
            None => Duration::from_millis(250),
        }
    }

    /// How long a packet that was overtaken may still take to arrive: RFC 8985's reordering window.
    pub(super) fn reordering_window(&self) -> Duration {
        self.round_trip.unwrap_or_default() / 8 + 2 * self.jitter + Duration::from_millis(4)
    }

    /// The mean step from one round trip to the next.
    pub fn jitter(&self) -> Duration {
        self.jitter
    }

    /// The round trip with every queue empty.
    pub(super) fn shortest_round_trip(&self) -> Duration {
        self.shortest[0].min(self.shortest[1])
    }

    /// The round trip with the queue that stands now. One slow packet does not raise it.
    pub(super) fn standing_round_trip(&self) -> Duration {
        self.samples.into_iter().fold(MAX_SAMPLE, Duration::min)
    }

    /// How long packets wait in queues, there and back.
    pub(super) fn queue(&self) -> Duration {
        self.standing_round_trip().saturating_sub(self.shortest_round_trip())
    }

    /// Whether the path is given more than it carries.
    pub fn is_overloaded(&self) -> bool {
        self.is_overloaded
    }

    /// Takes a round trip, and smooths with the gains of RFC 6298.
    pub fn measure(&mut self, now: Duration, sample: Duration) {
        let sample = sample.min(MAX_SAMPLE);
        if self.round_trip.is_none() {
            (self.samples, self.shortest) = ([sample; 4], [sample; 2]);
        }
        let smoothed = self.round_trip.unwrap_or(sample);
        self.deviation = (self.deviation * 3 + smoothed.abs_diff(sample)) / 4;
        self.round_trip = Some((smoothed * 7 + sample) / 8);

        let [last, second, third, _] = self.samples;
        self.samples = [sample, last, second, third];
        self.jitter = (self.jitter * 15 + last.abs_diff(sample).min(MAX_JITTER)) / 16;
        if now >= self.epoch_ends_at {
            (self.shortest, self.epoch_ends_at) = ([sample, self.shortest[0]], now + EPOCH);
        }
        self.shortest[0] = self.shortest[0].min(sample);
        self.is_overloaded = self.queue() > OVERLOAD + 3 * self.jitter;
    }

    /// A packet arrived, with `skipped` numbers missing before it.
    pub(super) fn count_packet(&mut self, skipped: u64) {
        for _ in 0..skipped.min(64) {
            self.loss += (1.0 - self.loss) * LOSS_GAIN;
        }
        // The floor keeps a clean link from decaying into slow subnormal numbers.
        self.loss = if self.loss < 1e-4 { 0.0 } else { self.loss * (1.0 - LOSS_GAIN) };
    }

    /// A packet that was counted as lost had only been overtaken.
    pub(super) fn count_straggler(&mut self) {
        self.loss = (self.loss - LOSS_GAIN).max(0.0);
    }
}

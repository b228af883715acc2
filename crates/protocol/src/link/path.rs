//! What the packets tell about the path between two ends: its round trip and its loss.

use std::time::Duration;

/// Longer samples come from a stalled link, and say nothing about it once it moves again.
const MAX_SAMPLE: Duration = Duration::from_secs(1);
/// A client answers on its next frame, not at once.
const ANSWER_ALLOWANCE: Duration = Duration::from_millis(40);
/// The weight of one packet in the loss rate.
const LOSS_GAIN: f32 = 1.0 / 64.0;

/// Running estimates for one connection.
#[derive(Clone, Copy, Debug, Default)]
pub struct Path {
    round_trip: Option<Duration>,
    deviation: Duration,
    loss: f32,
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

    /// Smooths with the gains of RFC 6298.
    pub(super) fn measure(&mut self, sample: Duration) {
        let sample = sample.min(MAX_SAMPLE);
        let smoothed = self.round_trip.unwrap_or(sample);
        self.deviation = (self.deviation * 3 + smoothed.abs_diff(sample)) / 4;
        self.round_trip = Some((smoothed * 7 + sample) / 8);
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

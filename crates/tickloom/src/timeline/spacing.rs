//! Chooses how many ticks lie between two snapshots, from what a snapshot and a step cost.
//!
//! With a snapshot every `k` ticks, the `n` steps from one rollback to the next pay for `n / k`
//! snapshots, and each rollback goes about `k / 2` steps further back than it had to. The sum is least
//! at `k = √(2 n · snapshot / step)`. So a step of 6 ms is saved every time, and one of 15 µs with a
//! snapshot of 30 µs on about every fourth tick.

use std::time::Duration;

use super::budget::Cost;

/// A snapshot that costs less than this is not worth avoiding.
const NEGLIGIBLE: Duration = Duration::from_micros(10);
/// The longest interval that is chosen. A longer one would show in the worst frame.
const MAX_INTERVAL: u32 = 6;
/// To learn what a step costs alone, a snapshot is left out now and then: at least once in this many.
const MAX_PROBE_GAP: u32 = 256;
/// More steps than this between two rollbacks count as this many.
const MAX_RUN: u32 = 32;

pub(super) struct Spacing {
    /// The interval that the game has chosen, if it has.
    fixed: Option<u32>,
    interval: u32,
    /// A column copies its rows in the step after a snapshot, so the two are measured together.
    step_with_snapshot: Cost,
    step_alone: Cost,
    /// The steps since the last rollback, and the average of such runs.
    run: u32,
    usual_run: f32,
    /// How many snapshots in a row have been taken, and after how many the next is left out.
    streak: u32,
    probe_gap: u32,
}

impl Spacing {
    pub(super) fn new(fixed: Option<u32>) -> Self {
        let (step_with_snapshot, step_alone) = Default::default();
        let interval = fixed.unwrap_or(1);
        Self {
            fixed,
            interval,
            step_with_snapshot,
            step_alone,
            run: 0,
            usual_run: 4.0,
            streak: 0,
            probe_gap: 4,
        }
    }

    pub(super) fn interval(&self) -> u32 {
        self.interval
    }

    /// Whether to take a snapshot that is `age` ticks after the last.
    #[inline]
    pub(super) fn is_due(&self, age: u32) -> bool {
        age >= self.interval + u32::from(self.streak >= self.probe_gap)
    }

    /// Notes what a step has cost, with the snapshot before it if there was one.
    #[inline]
    pub(super) fn note_step(&mut self, cost: Duration, has_saved: bool) {
        let is_after_restore = self.run == 0;
        self.run = self.run.saturating_add(1);
        let is_cheap = cost < NEGLIGIBLE && self.step_with_snapshot.0 < NEGLIGIBLE;
        if is_cheap || is_after_restore || self.fixed.is_some() {
            return;
        }
        if has_saved {
            self.step_with_snapshot.note(cost);
            self.streak += 1;
        } else {
            self.step_alone.note(cost);
            if std::mem::take(&mut self.streak) >= self.probe_gap {
                self.probe_gap = (2 * self.probe_gap).min(MAX_PROBE_GAP);
            }
        }
        let step = self.step_alone.0;
        let snapshot = self.step_with_snapshot.0.saturating_sub(step);
        self.interval = match snapshot < NEGLIGIBLE || step.is_zero() {
            true => 1,
            false => ((2.0 * self.usual_run * snapshot.div_duration_f32(step)).sqrt() as u32)
                .clamp(1, MAX_INTERVAL),
        };
    }

    #[inline]
    pub(super) fn note_rollback(&mut self) {
        let run = std::mem::take(&mut self.run).min(MAX_RUN);
        self.usual_run += (run as f32 - self.usual_run) / 8.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The interval after 2,000 steps, with a rollback after every eight.
    fn interval_for(step_us: u64, snapshot_us: u64) -> u32 {
        let (mut spacing, mut age) = (Spacing::new(None), 0);
        for step in 0..2_000 {
            if step % 8 == 0 {
                spacing.note_rollback();
                age = 0;
            }
            let saves = spacing.is_due(age);
            age = if saves { 1 } else { age + 1 };
            spacing
                .note_step(Duration::from_micros(step_us + u64::from(saves) * snapshot_us), saves);
        }
        spacing.interval()
    }

    #[test]
    fn snapshots_thin_out_only_where_they_are_dear_beside_a_step() {
        assert_eq!(interval_for(6_000, 200), 1);
        assert_eq!(interval_for(1, 5), 1);
        assert_eq!(interval_for(100, 110), 4);
        assert_eq!(interval_for(20, 2_000), MAX_INTERVAL);
    }
}

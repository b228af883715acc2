//! Bounds the work of one update.

use std::time::Duration;

use crate::Clock;

/// What is left of one update's time and steps.
pub(crate) struct Budget<'a, C> {
    clock: C,
    now: Duration,
    /// All the time that it began with.
    pub(super) time: Duration,
    deadline: Duration,
    steps_left: u32,
    has_stepped: bool,
    /// What a step costs at worst, lately. It outlives the update.
    step_cost: &'a mut Duration,
}

impl<'a, C: Clock> Budget<'a, C> {
    pub(crate) fn new(
        clock: C,
        now: Duration,
        (time, steps): (Duration, u32),
        step_cost: &'a mut Duration,
    ) -> Self {
        let deadline = now.saturating_add(time);
        Self { clock, now, time, deadline, steps_left: steps, has_stepped: false, step_cost }
    }

    #[inline]
    pub(super) fn is_spent(&self) -> bool {
        self.steps_left == 0 || self.now >= self.deadline
    }

    /// Whether no more is left than `steps` will take. An update's first step never waits for those.
    #[inline]
    pub(super) fn is_spent_but_for(&self, steps: u32) -> bool {
        let is_needed = || {
            let end = self.now.saturating_add(self.step_cost.saturating_mul(steps));
            self.steps_left <= steps || end >= self.deadline
        };
        self.is_spent() || (steps > 0 && self.has_stepped && is_needed())
    }

    /// Whether `steps` more steps will end in time, with a quarter to spare.
    #[inline]
    pub(super) fn covers(&self, steps: u32) -> bool {
        let cost = self.step_cost.saturating_mul(steps);
        steps <= self.steps_left && self.now.saturating_add(cost + cost / 4) <= self.deadline
    }

    /// Returns what the step has cost.
    #[inline]
    pub(super) fn count_step(&mut self) -> Duration {
        let cost = self.count_other_work();
        if cost != *self.step_cost {
            *self.step_cost = cost.max(*self.step_cost - *self.step_cost / 8);
        }
        (self.steps_left, self.has_stepped) = (self.steps_left.saturating_sub(1), true);
        cost
    }

    /// Counts the time that has gone on something other than a step, and returns it.
    #[inline]
    pub(crate) fn count_other_work(&mut self) -> Duration {
        let now = self.clock.now().max(self.now);
        now - std::mem::replace(&mut self.now, now)
    }
}

/// The average of some work's latest times. One that was held up counts as double the average at most.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cost(pub(super) Duration);

impl Cost {
    pub(super) fn note(&mut self, time: Duration) {
        self.0 =
            if self.0.is_zero() { time } else { self.0 - self.0 / 8 + time.min(2 * self.0) / 8 };
    }
}

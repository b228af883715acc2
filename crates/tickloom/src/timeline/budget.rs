//! Bounds the work of one update.

use std::time::Duration;

/// The time, as an update reads it. Any fixed starting point will do.
///
/// A [`Duration`] is a clock that stands still during the update, so that no time budget can run
/// out. A closure that returns one is read again after every step.
pub trait Clock {
    /// The time now. It must not go back.
    fn now(&mut self) -> Duration;
}

impl Clock for Duration {
    #[inline]
    fn now(&mut self) -> Duration {
        *self
    }
}

impl<F: FnMut() -> Duration> Clock for F {
    #[inline]
    fn now(&mut self) -> Duration {
        self()
    }
}

/// What is left of one update's time and steps.
pub(crate) struct Budget<'a, C> {
    clock: C,
    now: Duration,
    deadline: Duration,
    steps_left: u32,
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
        Self { clock, now, deadline: now.saturating_add(time), steps_left: steps, step_cost }
    }

    #[inline]
    pub(super) fn is_spent(&self) -> bool {
        self.steps_left == 0 || self.now >= self.deadline
    }

    /// Whether `steps` more steps will end in time, with a quarter to spare.
    #[inline]
    pub(super) fn covers(&self, steps: u32) -> bool {
        let cost = self.step_cost.saturating_mul(steps);
        steps <= self.steps_left && self.now.saturating_add(cost + cost / 4) <= self.deadline
    }

    #[inline]
    pub(super) fn count_step(&mut self) {
        let now = self.clock.now().max(self.now);
        let cost = now - std::mem::replace(&mut self.now, now);
        if cost != *self.step_cost {
            *self.step_cost = cost.max(*self.step_cost - *self.step_cost / 8);
        }
        self.steps_left = self.steps_left.saturating_sub(1);
    }

    /// Counts time that went on something other than a step.
    pub(crate) fn count_other_work(&mut self) {
        self.now = self.clock.now().max(self.now);
    }
}

//! A rate limit.

use std::time::Duration;

/// Charges work in time, and lets it run ahead of the clock by a burst.
#[derive(Clone, Copy, Debug, Default)]
pub struct Throttle {
    paid_off_at: Duration,
}

impl Throttle {
    pub(crate) fn has_credit(&self, now: Duration, burst: Duration) -> bool {
        self.paid_off_at < now + burst
    }

    pub(crate) fn charge(&mut self, now: Duration, cost: Duration) {
        self.paid_off_at = self.paid_off_at.max(now) + cost;
    }

    /// Charges `cost`, unless `burst` such charges are outstanding.
    pub fn try_charge(&mut self, now: Duration, cost: Duration, burst: u32) -> bool {
        let allowed = self.paid_off_at + cost <= now + cost * burst;
        if allowed {
            self.charge(now, cost);
        }
        allowed
    }
}

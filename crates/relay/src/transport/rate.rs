//! A cap on how often something happens.

use std::time::{Duration, Instant};

/// Allows a steady rate, and a burst of a tenth of a second's worth.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RateLimit {
    cost: Duration,
    /// When all that has happened so far is paid for.
    paid_at: Instant,
}

const BURST: Duration = Duration::from_millis(100);

impl RateLimit {
    pub(crate) fn new(now: Instant, per_second: u32) -> Self {
        Self { cost: Duration::from_secs(1) / per_second.max(1), paid_at: now }
    }

    /// When the next event is allowed, if it is not now.
    pub(crate) fn blocked_until(&self, now: Instant) -> Option<Instant> {
        (self.paid_at > now + BURST).then(|| self.paid_at - BURST)
    }

    pub(crate) fn charge(&mut self, now: Instant) {
        self.paid_at = self.paid_at.max(now) + self.cost;
    }

    pub(crate) fn allow(&mut self, now: Instant) -> bool {
        let is_allowed = self.blocked_until(now).is_none();
        if is_allowed {
            self.charge(now);
        }
        is_allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flood_gets_the_rate_and_one_burst() {
        let start = Instant::now();
        let mut limit = RateLimit::new(start, 100);
        let moments = (0..10_000).map(|millis| start + Duration::from_millis(millis));
        assert_eq!(moments.filter(|&now| limit.allow(now)).count(), 1_010);
    }
}

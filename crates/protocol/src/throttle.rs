//! The rate limiter of clients, rooms and the relay.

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

/// A [`Throttle`] for events that all cost the same, such as packets. It allows a steady rate, and
/// a burst of a tenth of a second's worth.
#[derive(Clone, Copy, Debug)]
pub struct RateLimit {
    throttle: Throttle,
    cost: Duration,
}

impl RateLimit {
    const BURST: Duration = Duration::from_millis(100);

    /// A limit of this many events a second, and at least one.
    pub fn per_second(events: u32) -> Self {
        Self { throttle: Throttle::default(), cost: Duration::from_secs(1) / events.max(1) }
    }

    /// When the next event is allowed, if it is not now.
    pub fn blocked_until(&self, now: Duration) -> Option<Duration> {
        self.throttle.paid_off_at.checked_sub(Self::BURST).filter(|&allowed_at| allowed_at > now)
    }

    /// Counts an event, even one that is over the limit.
    pub fn charge(&mut self, now: Duration) {
        self.throttle.charge(now, self.cost);
    }

    /// Counts an event if it is within the limit, and returns whether it is.
    pub fn allow(&mut self, now: Duration) -> bool {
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
        let mut limit = RateLimit::per_second(100);
        let moments = (0..10_000).map(Duration::from_millis);
        assert_eq!(moments.filter(|&now| limit.allow(now)).count(), 1_010);
    }
}

//! How ticks map to time.

use std::time::Duration;

use crate::Tick;
use crate::codec::wire_struct;

const MICROS_PER_SECOND: u64 = 1_000_000;

/// Ticks a second. Tick N is due N / rate seconds after tick 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TickRate(pub u32);

wire_struct!(TickRate { 0 });

impl TickRate {
    /// The last tick that is due at `time`.
    #[inline]
    pub fn tick_at(self, time: Duration) -> Tick {
        Tick::new(self.count(time, 0))
    }

    /// The whole number of ticks nearest to `duration`.
    #[inline]
    pub fn ticks_in(self, duration: Duration) -> u32 {
        self.count(duration, MICROS_PER_SECOND / 2)
    }

    /// The first microsecond at which `tick` is due.
    #[inline]
    pub fn time_of(self, tick: Tick) -> Duration {
        let micros = u64::from(tick.get()) * MICROS_PER_SECOND;
        Duration::from_micros(micros.div_ceil(u64::from(self.0.max(1))))
    }

    /// The length of one tick.
    #[inline]
    pub fn period(self) -> Duration {
        self.time_of(Tick::new(1))
    }

    #[inline]
    fn count(self, duration: Duration, rounding: u64) -> u32 {
        let rate = u64::from(self.0);
        let part = (u64::from(duration.subsec_micros()) * rate + rounding) / MICROS_PER_SECOND;
        let ticks = duration.as_secs().saturating_mul(rate).saturating_add(part);
        ticks.try_into().unwrap_or(u32::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tick_is_due_at_its_time_and_not_a_microsecond_before() {
        for rate in [1, 30, 60, 144, 240].map(TickRate) {
            for tick in (1..1000).chain([u32::MAX]).map(Tick::new) {
                let time = rate.time_of(tick);
                assert_eq!(rate.tick_at(time), tick);
                assert_eq!(rate.tick_at(time - Duration::from_micros(1)), tick - 1);
            }
        }
    }
}

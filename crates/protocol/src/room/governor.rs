//! Chooses the speed of the clock: the one that the players asked for, or in an adaptive lockstep
//! match the one that its weakest machine can keep.
//!
//! A match that waits a little on every tick stutters. So after each window with a wait, the clock
//! slows to what the match really achieved in it, and after each without, it tries a little faster.

use std::time::Duration;

use crate::Speed;

const WINDOW: Duration = Duration::from_millis(500);
/// One window takes at most this share off the speed, so that a hiccup is soon made up for.
const MAX_FALL: u32 = 5;
/// The rise doubles with each window that has no wait, up to this many percent.
const MAX_RISE: u32 = 8;
/// The longest wait that good progress can have paid for in advance.
const MAX_CREDIT: Duration = Duration::from_secs(1);

#[derive(Debug, Default)]
pub(super) struct Governor {
    chosen: Speed,
    speed: Speed,
    /// The real time of this window so far, and how much of it was spent waiting.
    window: (Duration, Duration),
    rise: u32,
    /// How long the match could wait, and still have kept to the lowest speed.
    credit: Duration,
}

impl Governor {
    pub(super) fn new(chosen: Speed) -> Self {
        Self { chosen, speed: chosen, ..Self::default() }
    }

    /// The speed that the players have asked for.
    pub(super) fn chosen(&self) -> Speed {
        self.chosen
    }

    pub(super) fn speed(&self) -> Speed {
        self.speed
    }

    /// Notes that of `elapsed`, the match has `waited` this long. Returns the part of that wait which
    /// even the lowest speed does not excuse.
    pub(super) fn adapt(&mut self, elapsed: Duration, waited: Duration) -> Duration {
        let played = self.speed.match_time(elapsed.saturating_sub(waited));
        let earned = self.credit + Speed::MIN.real_time(played);
        self.credit = earned.saturating_sub(elapsed).min(MAX_CREDIT);

        self.window = (self.window.0 + elapsed, self.window.1 + waited);
        if self.window.0 >= WINDOW {
            self.close_window();
        }
        elapsed.saturating_sub(earned).min(waited)
    }

    fn close_window(&mut self) {
        let ((length, waited), percent) = (std::mem::take(&mut self.window), self.speed.percent());
        let next = if waited.is_zero() {
            self.rise = (2 * self.rise).clamp(1, MAX_RISE);
            percent + self.rise
        } else {
            self.rise = 0;
            let lost = (percent as f32 * waited.div_duration_f32(length)).ceil() as u32;
            percent - (lost + 1).min(percent / MAX_FALL)
        };
        self.speed = Speed::nearest(next).min(self.chosen);
    }
}

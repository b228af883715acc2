//! The real clock, as the time since a session began.

use std::time::Duration;

// It is `std`'s own, except in a browser.
use web_time::Instant;

/// Copies share their zero, so that threads can compare their readings.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock(Instant);

impl Clock {
    pub(crate) fn start() -> Self {
        Self(Instant::now())
    }

    pub(crate) fn now(self) -> Duration {
        self.0.elapsed()
    }
}

//! The time of one turn of an event loop.

use std::time::{Duration, Instant};

/// One moment on both of a relay's clocks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Now {
    /// On the system's clock, which QUIC uses.
    pub(crate) instant: Instant,
    /// Since the relay started, which rooms, timers and rate limits use.
    pub(crate) time: Duration,
}

impl Now {
    pub(crate) fn read(epoch: Instant) -> Self {
        let instant = Instant::now();
        Self { instant, time: instant - epoch }
    }

    /// A deadline of QUIC's on the relay's clock. One that has passed is due now.
    pub(crate) fn time_of(self, deadline: Instant) -> Duration {
        self.time + deadline.saturating_duration_since(self.instant)
    }
}

//! How the time comes in, since this crate reads no clock of its own.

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

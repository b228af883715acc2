//! How fast a match's clock runs.

use std::time::Duration;

use crate::codec::{Wire, WireError};
use crate::limits::{MAX_SPEED, MIN_SPEED};

/// The match's time that passes in a given real time, in percent. It changes no step's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Speed(u32);

impl Speed {
    /// Real time.
    pub const NORMAL: Self = Self(100);
    /// The lowest.
    pub const MIN: Self = Self(MIN_SPEED);

    /// This speed, if it is within the limits.
    pub fn new(percent: u32) -> Option<Self> {
        (MIN_SPEED..=MAX_SPEED).contains(&percent).then_some(Self(percent))
    }

    /// The speed within the limits that is nearest to this one.
    pub(crate) fn nearest(percent: u32) -> Self {
        Self(percent.clamp(MIN_SPEED, MAX_SPEED))
    }

    /// The speed in percent.
    pub fn percent(self) -> u32 {
        self.0
    }

    /// How far the match's clock runs in this much real time.
    #[inline]
    pub fn match_time(self, real: Duration) -> Duration {
        if self == Self::NORMAL { real } else { real.saturating_mul(self.0) / 100 }
    }

    /// How long the match's clock takes to run this far.
    #[inline]
    pub(crate) fn real_time(self, played: Duration) -> Duration {
        if self == Self::NORMAL { played } else { played.saturating_mul(100) / self.0 }
    }
}

impl Default for Speed {
    fn default() -> Self {
        Self::NORMAL
    }
}

impl Wire<'_> for Speed {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
    }

    fn take(input: &mut &[u8]) -> Result<Self, WireError> {
        Self::new(u32::take(input)?).ok_or(WireError::Invalid("a speed"))
    }
}

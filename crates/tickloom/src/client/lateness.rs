//! Measures how late the other players' commands arrive, which is how deep a rollback they cause.

use crate::Tick;

/// The mean is over about this many commands.
const MEMORY: u32 = 64;
/// With fewer it is not worth acting on.
const ENOUGH: u32 = 16;
/// A command that is further from the mean was lost on its way, and counts as this far.
const OUTLIER: f32 = 2.0;

#[derive(Debug, Default)]
pub(super) struct Lateness {
    /// The client is at the present. What it reads while it catches up says nothing.
    pub(super) is_live: bool,
    mean: f32,
    count: u32,
}

impl Lateness {
    /// Notes a command for `tick` that has arrived while `drawn` is on the screen.
    #[inline]
    pub(super) fn note(&mut self, tick: Tick, drawn: Tick) {
        if self.is_live {
            let late = (i64::from(drawn.get()) + 1 - i64::from(tick.get())) as f32;
            let reach = if self.count < ENOUGH { f32::MAX } else { OUTLIER };
            self.count = (self.count + 1).min(MEMORY);
            self.mean += (late - self.mean).clamp(-reach, reach) / self.count as f32;
        }
    }

    /// Starts again, since a player has moved against the others.
    pub(super) fn forget(&mut self) {
        self.count = 0;
    }

    /// In ticks. It is negative if commands come before their time.
    pub(super) fn mean(&self) -> Option<f32> {
        (self.count >= ENOUGH).then_some(self.mean)
    }
}

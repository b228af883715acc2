//! Reads and resets Bevy's change ticks.
//!
//! Between ticks, everything in a simulation's world was last changed long ago. So what is newer
//! after a tick is what that tick has written, and no system can tell that a value was restored.

use bevy_ecs::change_detection::Tick;

use crate::raw::Ticks;

/// Change ticks wrap, so a tick that a world has not reached yet is far in its past.
pub(crate) const LONG_AGO: Tick = Tick::new(1 << 29);
/// A world must be replaced before its own tick comes near that.
pub(crate) const LAST_USABLE: Tick = Tick::new(1 << 28);

impl Ticks<'_> {
    /// Sets `changed` to the rows that were written or have `moved`, and resets those.
    pub fn take_changes(&mut self, moved: &[usize], changed: &mut Vec<usize>) {
        const CHUNK: usize = 16;
        moved.iter().for_each(|&row| self.changed[row] = Tick::new(0));
        changed.clear();
        let is_new = |tick: &Tick| tick.get() != LONG_AGO.get();
        let (chunks, rest) = self.changed.as_chunks::<CHUNK>();
        for (start, chunk) in (0..).step_by(CHUNK).zip(chunks) {
            // Counting vectorises, which a search does not.
            match chunk.iter().map(|tick| u32::from(is_new(tick))).sum::<u32>() as usize {
                0 => {}
                CHUNK => changed.extend(start..start + CHUNK),
                _ => changed.extend((start..).zip(chunk).filter(|it| is_new(it.1)).map(|it| it.0)),
            }
        }
        changed.extend((chunks.len() * CHUNK..).zip(rest).filter(|it| is_new(it.1)).map(|it| it.0));
        self.reset(changed);
    }

    pub fn reset(&mut self, rows: &[usize]) {
        if rows.len() == self.changed.len() {
            self.added.fill(LONG_AGO);
            self.changed.fill(LONG_AGO);
        } else {
            rows.iter()
                .for_each(|&row| (self.added[row], self.changed[row]) = (LONG_AGO, LONG_AGO));
        }
    }
}

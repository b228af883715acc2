//! When each slot of a table next needs attention.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::num::NonZeroU64;
use std::time::Duration;

/// An entry that was overtaken stays in the heap until its time. No entry is further ahead
/// than this, which bounds those.
const HORIZON_MS: u64 = 2_000;

/// A heap of timers, in whole milliseconds.
///
/// Most timers are put off many times before they are due, so that only changes a number. The old
/// entry is moved when it comes up, without a look at the slot's owner, whose memory is cold.
#[derive(Default)]
pub struct Timers {
    heap: BinaryHeap<Reverse<(u64, usize)>>,
    slots: Vec<Timer>,
}

#[derive(Clone, Copy, Default)]
struct Timer {
    due: u64,
    /// The time of its one entry that counts, which is never after `due`.
    queued: Option<NonZeroU64>,
}

impl Timers {
    /// Has `slot` fire in the millisecond of `due`, and not at any time that it was given before.
    pub fn arm(&mut self, slot: usize, now: Duration, due: Duration) {
        if self.slots.len() <= slot {
            self.slots.resize(slot + 1, Timer::default());
        }
        let now = now.as_millis() as u64;
        let rounded_up = due.saturating_add(Duration::from_nanos(999_999)).as_millis();
        self.slots[slot].due = u64::try_from(rounded_up).unwrap_or(u64::MAX).max(now + 1);
        self.queue(slot, now);
    }

    fn queue(&mut self, slot: usize, now: u64) {
        let timer = &mut self.slots[slot];
        let at = timer.due.min(now + HORIZON_MS);
        if timer.queued.is_none_or(|queued| at < queued.get()) {
            timer.queued = NonZeroU64::new(at);
            self.heap.push(Reverse((at, slot)));
        }
    }

    /// A slot whose timer is due. Its owner may be gone.
    pub fn pop(&mut self, now: Duration) -> Option<usize> {
        let now = now.as_millis() as u64;
        while self.heap.peek()?.0.0 <= now {
            let Reverse((at, slot)) = self.heap.pop()?;
            let timer = &mut self.slots[slot];
            if timer.queued.take_if(|queued| queued.get() == at).is_none() {
                continue;
            }
            if timer.due <= now {
                return Some(slot);
            }
            self.queue(slot, now);
        }
        None
    }

    /// No timer is due before this.
    pub fn next(&self) -> Option<Duration> {
        self.heap.peek().map(|&Reverse((due, _))| Duration::from_millis(due))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slot_fires_once_at_the_last_time_it_was_given() {
        let at = Duration::from_millis;
        for times in [[30, 10, 20], [10, 30, 20], [30, 20, 10], [10, 20, 3 * HORIZON_MS]] {
            let mut timers = Timers::default();
            times.iter().for_each(|&due| timers.arm(7, at(0), at(due)));
            let fired = (0..4 * HORIZON_MS).filter(|&now| timers.pop(at(now)) == Some(7));
            assert_eq!(Vec::from_iter(fired), [times[2]]);
            assert_eq!(timers.next(), None);
        }
    }
}

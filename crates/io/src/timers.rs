//! When each slot of a table next needs attention.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

/// An entry that was overtaken stays in the heap until its time. No timer is set further ahead
/// than this, which bounds those.
const HORIZON_MS: u64 = 2_000;

/// A heap of timers, in whole milliseconds. Putting a timer off costs nothing: it fires early,
/// and its owner sets it again.
#[derive(Default)]
pub struct Timers {
    heap: BinaryHeap<Reverse<(u64, usize)>>,
    /// For each slot, the time of the one entry that counts.
    armed: Vec<Option<u64>>,
}

impl Timers {
    /// Makes sure that `slot` fires no later than the millisecond of `due`.
    pub fn arm(&mut self, slot: usize, now: Duration, due: Duration) {
        let now = now.as_millis() as u64;
        let due = u64::try_from(due.as_micros()).unwrap_or(u64::MAX).div_ceil(1_000);
        let due = due.clamp(now + 1, now + HORIZON_MS);
        if self.armed.len() <= slot {
            self.armed.resize(slot + 1, None);
        }
        if self.armed[slot].is_none_or(|armed| due < armed) {
            self.armed[slot] = Some(due);
            self.heap.push(Reverse((due, slot)));
        }
    }

    /// A slot whose timer is due. Its owner may be gone, or have nothing to do yet.
    pub fn pop(&mut self, now: Duration) -> Option<usize> {
        while self.next()? <= now {
            let Reverse((due, slot)) = self.heap.pop()?;
            if self.armed[slot].take_if(|armed| *armed == due).is_some() {
                return Some(slot);
            }
        }
        None
    }

    /// When the earliest timer is due.
    pub fn next(&self) -> Option<Duration> {
        self.heap.peek().map(|&Reverse((due, _))| Duration::from_millis(due))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slot_fires_once_at_the_earliest_time_it_was_given() {
        let (mut timers, at) = (Timers::default(), Duration::from_millis);
        for due in [30, 10, 20] {
            timers.arm(7, at(0), at(due));
        }
        assert_eq!(timers.pop(at(9)), None);
        assert_eq!(timers.pop(at(10)), Some(7));
        assert_eq!(timers.pop(at(99)), None);
    }
}

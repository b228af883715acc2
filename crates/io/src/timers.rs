//! When each slot of a table next needs attention.

use std::time::Duration;

/// The milliseconds in one turn of the wheel. A later timer goes round more than once.
const WHEEL_MS: u64 = 1_024;

/// A timing wheel, in whole milliseconds.
///
/// Most timers are put off many times before they are due, so that only changes a number. The old
/// entry is moved when it comes up, without a look at the slot's owner, whose memory is cold.
pub struct Timers {
    /// The slots that are queued for each millisecond. An entry that was overtaken stays until then.
    wheel: Vec<Vec<usize>>,
    /// Every millisecond before this one has been emptied.
    hand: u64,
    slots: Vec<Timer>,
}

#[derive(Clone, Copy, Default)]
struct Timer {
    due: u64,
    /// The time of its one entry that counts, which is never after `due`.
    queued: Option<u64>,
}

impl Default for Timers {
    fn default() -> Self {
        Self { wheel: vec![Vec::new(); WHEEL_MS as usize], hand: 0, slots: Vec::new() }
    }
}

impl Timers {
    /// Has `slot` fire in the millisecond of `due`, and not at any time that it was given before.
    pub fn arm(&mut self, slot: usize, now: Duration, due: Duration) {
        if self.slots.len() <= slot {
            self.slots.resize(slot + 1, Timer::default());
        }
        let rounded_up = due.saturating_add(Duration::from_nanos(999_999)).as_millis();
        let earliest = self.hand.max(now.as_millis() as u64) + 1;
        self.slots[slot].due = u64::try_from(rounded_up).unwrap_or(u64::MAX).max(earliest);
        self.queue(slot);
    }

    fn queue(&mut self, slot: usize) {
        let timer = &mut self.slots[slot];
        let at = timer.due.min(self.hand + WHEEL_MS - 1);
        if timer.queued.is_none_or(|queued| at < queued) {
            timer.queued = Some(at);
            self.wheel[spoke(at)].push(slot);
        }
    }

    /// A slot whose timer is due. Its owner may be gone.
    pub fn pop(&mut self, now: Duration) -> Option<usize> {
        let now = now.as_millis() as u64;
        loop {
            while let Some(slot) = self.wheel[spoke(self.hand)].pop() {
                let timer = &mut self.slots[slot];
                match timer.queued.take_if(|queued| *queued == self.hand) {
                    Some(_) if timer.due <= now => return Some(slot),
                    Some(_) => self.queue(slot),
                    None => {}
                }
            }
            if self.hand >= now {
                return None;
            }
            self.hand += 1;
        }
    }

    /// No timer is due before this.
    pub fn next(&self) -> Option<Duration> {
        let mut times = self.hand..self.hand + WHEEL_MS;
        times.find(|&at| !self.wheel[spoke(at)].is_empty()).map(Duration::from_millis)
    }
}

fn spoke(at: u64) -> usize {
    (at % WHEEL_MS) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slot_fires_once_at_the_last_time_it_was_given() {
        let at = Duration::from_millis;
        for times in [[30, 10, 20], [10, 30, 20], [30, 20, 10], [10, 20, 3 * WHEEL_MS]] {
            let mut timers = Timers::default();
            times.iter().for_each(|&due| timers.arm(7, at(0), at(due)));
            let fired = (0..4 * WHEEL_MS).filter(|&now| timers.pop(at(now)) == Some(7));
            assert_eq!(Vec::from_iter(fired), [times[2]]);
            assert_eq!(timers.next(), None);
        }
    }

    #[test]
    fn loop_that_sleeps_until_the_next_timer_or_far_longer_misses_none() {
        let (mut timers, at) = (Timers::default(), Duration::from_millis);
        let (dues, mut fired) = ([5, 5 + WHEEL_MS, 700, 9 * WHEEL_MS, 11 * WHEEL_MS], Vec::new());
        dues.iter().enumerate().for_each(|(slot, &due)| timers.arm(slot, at(0), at(due)));
        while let Some(next) = timers.next() {
            let now = if fired.len() == 3 { at(10 * WHEEL_MS) } else { next };
            fired.extend(std::iter::from_fn(|| timers.pop(now)).map(|slot| (slot, now)));
        }
        let expected =
            [(0, 5), (2, 700), (1, 5 + WHEEL_MS), (3, 10 * WHEEL_MS), (4, 11 * WHEEL_MS)];
        assert_eq!(fired, expected.map(|(slot, now)| (slot, at(now))));
    }
}

//! The saved states that a rollback can return to.

mod method;

use std::collections::VecDeque;

pub use self::method::{FieldVisitor, OwnSnapshots, Snapshot, SnapshotMethod};
use super::State;
use crate::Tick;

/// Snapshots of one live state, by rising tick. Dropped ones are reused, so that saving does not
/// allocate once there have been as many as there are now.
pub(crate) struct Snapshots<S> {
    saved: VecDeque<Saved<S>>,
    spare: Vec<Snapshot<S>>,
    /// How many of the oldest snapshots have a `size`. What a column's version costs is known only
    /// once the next one is saved, so the newest is never among them.
    measured: usize,
    /// The sum of those sizes.
    size: usize,
}

struct Saved<S> {
    tick: Tick,
    state: Snapshot<S>,
    size: usize,
}

impl<S: State> Snapshots<S> {
    pub fn new() -> Self {
        Self { saved: VecDeque::new(), spare: Vec::new(), measured: 0, size: 0 }
    }

    /// Saves `state` as of `tick`, in place of any snapshots from that tick on.
    pub fn save(&mut self, tick: Tick, state: &mut S) {
        while self.saved.back().is_some_and(|newest| newest.tick >= tick) {
            self.remove(self.saved.len() - 1);
        }
        let mut snapshot = self.spare.pop().unwrap_or_default();
        snapshot.save(state);
        self.saved.push_back(Saved { tick, state: snapshot, size: 0 });
    }

    /// Returns `state` to the newest snapshot that is not after `at_or_before`, and drops the newer
    /// ones. If there is no such snapshot, nothing changes.
    pub fn restore(&mut self, at_or_before: Tick, state: &mut S) -> Option<Tick> {
        let position = self.position(at_or_before)?;
        // Newest first, and before the copy: columns can then undo instead of copying in full.
        while self.saved.len() > position + 1 {
            self.remove(self.saved.len() - 1);
        }
        self.saved[position].state.restore(state);
        Some(self.saved[position].tick)
    }

    /// The tick to which [`restore`](Self::restore) would return.
    pub fn tick_at_or_before(&self, tick: Tick) -> Option<Tick> {
        self.position(tick).map(|position| self.saved[position].tick)
    }

    /// Copies the snapshot of exactly `tick` into another state, if there is one.
    pub fn read(&self, tick: Tick, into: &mut S) -> bool {
        let snapshot = self.position(tick).map(|position| &self.saved[position]);
        let exact = snapshot.filter(|snapshot| snapshot.tick == tick);
        exact.map(|snapshot| snapshot.state.restore(into)).is_some()
    }

    /// Drops all that a restore to `tick` or later does not need.
    pub fn forget_before(&mut self, tick: Tick) {
        while self.saved.get(1).is_some_and(|next| next.tick <= tick) {
            self.remove(0);
        }
    }

    /// About how many bytes those before the newest take.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn clear(&mut self) {
        while !self.saved.is_empty() {
            self.remove(0);
        }
    }

    /// Drops snapshots until those before the newest fit in `budget_bytes`, or only the oldest, the
    /// newest and those that `keep` accepts are left.
    pub fn thin(&mut self, budget_bytes: usize, keep: impl Fn(Tick) -> bool) {
        while self.measured + 1 < self.saved.len() {
            self.measure(self.measured);
            self.measured += 1;
        }
        while self.size > budget_bytes
            && let Some(position) = self.least_missed(&keep)
        {
            // Memory is short, so keep only the one spare that the next save will take.
            self.spare.clear();
            self.remove(position);
            // Its columns' changes have passed to the snapshot before it.
            self.measure(position - 1);
        }
    }

    /// The snapshot whose loss leaves the smallest gap for its age. Dropping these keeps snapshots
    /// dense near the present, where most rollbacks land.
    fn least_missed(&self, keep: impl Fn(Tick) -> bool) -> Option<usize> {
        let newest = self.saved.back()?.tick;
        let gap_for_age = |position: usize| {
            let gap = self.saved[position + 1].tick.since(self.saved[position - 1].tick);
            (u64::from(gap) << 32) / u64::from(newest.since(self.saved[position].tick))
        };
        (1..self.saved.len() - 1)
            .filter(|&position| !keep(self.saved[position].tick))
            .min_by_key(|&position| gap_for_age(position))
    }

    fn position(&self, at_or_before: Tick) -> Option<usize> {
        // A rollback passes over no more snapshots than it then has ticks to run.
        self.saved.iter().rposition(|snapshot| snapshot.tick <= at_or_before)
    }

    fn measure(&mut self, position: usize) {
        let snapshot = &mut self.saved[position];
        self.size -= snapshot.size;
        snapshot.size = snapshot.state.heap_size();
        self.size += snapshot.size;
    }

    fn remove(&mut self, position: usize) {
        let removed = match position {
            0 => self.saved.pop_front(),
            _ if position + 1 == self.saved.len() => self.saved.pop_back(),
            _ => self.saved.remove(position),
        };
        let Some(Saved { mut state, size, .. }) = removed else { return };
        state.release();
        self.spare.push(state);
        self.size -= size;
        self.measured -= usize::from(position < self.measured);
        if let Some(newest) = self.saved.back_mut() {
            self.size -= std::mem::take(&mut newest.size);
            self.measured = self.measured.min(self.saved.len() - 1);
        }
    }
}

#[cfg(test)]
mod tests;

//! What it takes to turn one version of a column back into the version before.

use super::marks::{Marks, with_lookahead};
use crate::state::State;
use crate::state::cache::prefetch;
use crate::state::layout::{append_copies, replace_from};

/// The older version is the newer one's first `shared` rows, patched, and then `tail`.
///
/// With no shared rows, `tail` is simply the whole of the older version.
pub(super) struct Undo<T> {
    pub shared: usize,
    pub tail: Vec<T>,
    /// Whether this has taken over patches from newer undos.
    pub has_grown: bool,
    /// The patched rows, each once and below `shared`.
    positions: Vec<usize>,
    /// Their older values, followed by leftovers whose memory is there to be reused.
    values: Vec<T>,
}

impl<T> Undo<T> {
    pub const fn new() -> Self {
        Self {
            shared: 0,
            tail: Vec::new(),
            has_grown: false,
            positions: Vec::new(),
            values: Vec::new(),
        }
    }

    pub fn is_whole(&self) -> bool {
        self.shared == 0
    }

    pub fn clear_patches(&mut self) {
        self.positions.clear();
    }

    pub fn patched(&self) -> &[usize] {
        &self.positions
    }
}

impl<T: State> Undo<T> {
    #[inline]
    pub fn add_patch(&mut self, position: usize, value: &T) {
        match self.values.get_mut(self.positions.len()) {
            Some(leftover) => leftover.copy_from(value),
            None => append_copies(&mut self.values, std::slice::from_ref(value)),
        }
        self.positions.push(position);
    }

    /// Turns `rows` from the newer version into the older.
    pub fn apply(&self, rows: &mut Vec<T>) {
        let positions = with_lookahead(self.positions.iter().copied());
        for ((position, later), value) in positions.zip(&self.values) {
            prefetch(&rows[later]);
            rows[position].copy_from(value);
        }
        replace_from(rows, self.shared, &self.tail);
    }

    /// Takes in the undo that follows this one, so that the version between them is gone. That
    /// one is left fit only for recycling.
    pub fn absorb(&mut self, newer: &mut Self, seen: &mut Marks) {
        if newer.shared < self.shared {
            // Rows that this shared with the version between now lie in the newer one's tail.
            newer.tail.truncate(self.shared - newer.shared);
            newer.tail.append(&mut self.tail);
            std::mem::swap(&mut self.tail, &mut newer.tail);
            std::mem::swap(&mut self.shared, &mut newer.shared);
            for patch in (0..self.positions.len()).rev() {
                if let Some(offset) = self.positions[patch].checked_sub(self.shared) {
                    self.tail[offset].copy_from(&self.values[patch]);
                    self.positions.swap_remove(patch);
                    self.values.swap(patch, self.positions.len());
                }
            }
        }
        seen.reset(self.shared);
        self.positions.iter().for_each(|&position| seen.mark(position));
        for (&position, value) in newer.positions.iter().zip(&newer.values) {
            if position < self.shared && !seen.is_marked(position) {
                self.add_patch(position, value);
                self.has_grown = true;
            }
        }
    }

    pub fn heap_size(&self) -> usize {
        self.tail.heap_size()
            + self.values.heap_size()
            + self.positions.capacity() * size_of::<usize>()
    }
}

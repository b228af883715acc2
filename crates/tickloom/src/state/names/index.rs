//! A list of distinct names, with a hash table that finds each one's position.

use super::Name;
use crate::state::{Column, State};

const EMPTY: u32 = u32::MAX;
const MIN_SLOTS: usize = 8;

/// Only the list is encoded. The table's layout depends on its history, and no caller can see it.
#[derive(State, Clone)]
pub(super) struct Index {
    names: Column<Name>,
    /// Positions in `names`, under linear probing. At most half are taken.
    slots: Column<u32>,
    /// A hash of the names for which the table was built. Whoever writes a state cannot choose
    /// names that all collide, since that choice changes the seed.
    seed: u64,
}

impl Index {
    pub const fn new() -> Self {
        Self { names: Column::new(), slots: Column::new(), seed: 0 }
    }

    /// It is `None` if a name is there twice.
    pub fn of(names: Column<Name>) -> Option<Self> {
        let mut index = Self { names, ..Self::new() };
        index.rebuild().then_some(index)
    }

    pub fn names(&self) -> &Column<Name> {
        &self.names
    }

    /// A hash of the names in their order.
    pub fn digest(&self) -> u64 {
        self.names.iter().fold(0, |seed, name| name.digest(seed))
    }

    #[inline]
    pub fn position(&self, name: Name) -> Option<usize> {
        let position = (!self.slots.is_empty()).then(|| self.slots[self.slot_of(name)])?;
        (position != EMPTY).then_some(position as usize)
    }

    /// Adds a name that is not there yet.
    pub fn push(&mut self, name: Name) {
        let position = self.names.len().try_into().expect("under 2^32 names");
        self.names.push(name);
        if 2 * self.names.len() > self.slots.len() {
            self.rebuild();
        } else {
            let slot = self.slot_of(name);
            self.slots[slot] = position;
        }
    }

    /// Removes the name at `position`, and puts the last in its place.
    pub fn swap_remove(&mut self, position: usize) {
        let freed = self.slot_of(self.names[position]);
        let moved = self.slot_of(self.names[self.names.len() - 1]);
        self.slots[moved] = position as u32;
        self.names.swap_remove(position);
        self.free(freed);
    }

    /// Empties a slot, and moves up the entries after it that a search would no longer reach.
    fn free(&mut self, mut gap: usize) {
        let mask = self.slots.len() - 1;
        let mut slot = (gap + 1) & mask;
        while self.slots[slot] != EMPTY {
            let position = self.slots[slot];
            let since = |earlier: usize| slot.wrapping_sub(earlier) & mask;
            if since(self.home(self.names[position as usize])) >= since(gap) {
                self.slots[gap] = position;
                gap = slot;
            }
            slot = (slot + 1) & mask;
        }
        self.slots[gap] = EMPTY;
    }

    /// Returns whether the names are distinct.
    fn rebuild(&mut self) -> bool {
        self.seed = self.digest();
        self.slots.clear();
        self.slots.resize((2 * self.names.len()).next_power_of_two().max(MIN_SLOTS), EMPTY);
        (0..self.names.len()).all(|position| {
            let slot = self.slot_of(self.names[position]);
            std::mem::replace(&mut self.slots[slot], position as u32) == EMPTY
        })
    }

    /// The slot where the search for `name` begins.
    #[inline]
    fn home(&self, name: Name) -> usize {
        name.digest(self.seed) as usize & (self.slots.len() - 1)
    }

    /// The slot that holds `name`, or the empty one where it belongs.
    #[inline]
    fn slot_of(&self, name: Name) -> usize {
        let mut slot = self.home(name);
        while self.slots[slot] != EMPTY && self.names[self.slots[slot] as usize] != name {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }
}

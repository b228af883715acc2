//! The connections or rooms of one event loop, each under a small number: its slot.

use std::time::Duration;

use crate::timers::Timers;

/// Holds items, their timers, and which of them have something to do in this turn.
pub struct Table<T> {
    items: Vec<Option<Box<T>>>,
    is_touched: Vec<bool>,
    touched: Vec<usize>,
    len: usize,
    /// When each item next needs attention.
    pub timers: Timers,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        let timers = Timers::default();
        Self { items: Vec::new(), is_touched: Vec::new(), touched: Vec::new(), len: 0, timers }
    }
}

impl<T> Table<T> {
    /// Puts an item in a slot, in place of any other, and touches it.
    pub fn insert(&mut self, slot: usize, item: Box<T>) {
        if self.items.len() <= slot {
            self.items.resize_with(slot + 1, || None);
            self.is_touched.resize(slot + 1, false);
        }
        self.len += usize::from(self.items[slot].replace(item).is_none());
        self.touch(slot);
    }

    /// Takes an item out. Its timer may still fire.
    pub fn remove(&mut self, slot: usize) -> Option<Box<T>> {
        self.items.get_mut(slot)?.take().inspect(|_| self.len -= 1)
    }

    /// The item in a slot.
    pub fn get(&self, slot: usize) -> Option<&T> {
        self.items.get(slot)?.as_deref()
    }

    /// The item, for a change that gives it nothing to do.
    pub fn get_mut(&mut self, slot: usize) -> Option<&mut T> {
        self.items.get_mut(slot)?.as_deref_mut()
    }

    /// The item, for a change that gives it something to do.
    pub fn touch(&mut self, slot: usize) -> Option<&mut T> {
        let item = self.items.get_mut(slot)?.as_deref_mut()?;
        if !std::mem::replace(&mut self.is_touched[slot], true) {
            self.touched.push(slot);
        }
        Some(item)
    }

    /// Touches and changes every item.
    pub fn touch_all(&mut self, mut change: impl FnMut(&mut T)) {
        for slot in 0..self.items.len() {
            self.touch(slot).map(&mut change);
        }
    }

    /// A slot that was touched. Its item may have been removed since.
    pub fn pop_touched(&mut self) -> Option<usize> {
        self.touched.pop().inspect(|&slot| self.is_touched[slot] = false)
    }

    /// When any item next has something to do. It may be in the past.
    pub fn due_at(&self) -> Option<Duration> {
        if self.touched.is_empty() { self.timers.next() } else { Some(Duration::ZERO) }
    }

    /// How many items there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there is no item.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

//! A shard's connections or rooms, by the slots that the door gave them.

use std::time::Duration;

use super::Timers;

/// Holds items, their alarms, and which of them have something to do in this turn.
pub(crate) struct Table<T> {
    items: Vec<Option<Box<T>>>,
    is_touched: Vec<bool>,
    touched: Vec<usize>,
    len: usize,
    pub(crate) timers: Timers,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        let timers = Timers::default();
        Self { items: Vec::new(), is_touched: Vec::new(), touched: Vec::new(), len: 0, timers }
    }
}

impl<T> Table<T> {
    pub(crate) fn insert(&mut self, slot: usize, item: Box<T>) {
        if self.items.len() <= slot {
            self.items.resize_with(slot + 1, || None);
            self.is_touched.resize(slot + 1, false);
        }
        self.len += usize::from(self.items[slot].replace(item).is_none());
        self.touch(slot);
    }

    pub(crate) fn remove(&mut self, slot: usize) -> Option<Box<T>> {
        self.items.get_mut(slot)?.take().inspect(|_| self.len -= 1)
    }

    pub(crate) fn get(&self, slot: usize) -> Option<&T> {
        self.items.get(slot)?.as_deref()
    }

    pub(crate) fn get_mut(&mut self, slot: usize) -> Option<&mut T> {
        self.items.get_mut(slot)?.as_deref_mut()
    }

    /// The item, for a change that gives it something to do.
    pub(crate) fn touch(&mut self, slot: usize) -> Option<&mut T> {
        let item = self.items.get_mut(slot)?.as_deref_mut()?;
        if !std::mem::replace(&mut self.is_touched[slot], true) {
            self.touched.push(slot);
        }
        Some(item)
    }

    pub(crate) fn touch_all(&mut self, mut change: impl FnMut(&mut T)) {
        for slot in 0..self.items.len() {
            self.touch(slot).map(&mut change);
        }
    }

    pub(crate) fn pop_touched(&mut self) -> Option<usize> {
        self.touched.pop().inspect(|&slot| self.is_touched[slot] = false)
    }

    /// When any item next has something to do. It may be in the past.
    pub(crate) fn due_at(&self) -> Option<Duration> {
        if self.touched.is_empty() { self.timers.next() } else { Some(Duration::ZERO) }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }
}

//! The saved versions of one column: the newest in full, and an undo for each before it.
//!
//! The live column and its snapshots share this. Only the live column adds versions or rewinds,
//! so its marks always tell how it differs from the newest version, wherever a game has moved it.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::marks::{Marks, with_lookahead};
use super::undo::Undo;
use crate::state::State;
use crate::state::cache::{prefetch, save_whole};
use crate::state::layout::replace_from;

pub(super) struct History<T> {
    newest: Vec<T>,
    /// Oldest first. Those that no snapshot claims are at the back, awaiting a rewind or a save.
    versions: VecDeque<Version<T>>,
    next_number: u64,
    spare_undos: Vec<Undo<T>>,
    /// Kept apart from the undos, so that one sort does not leave every undo with a huge buffer.
    spare_wholes: Vec<Vec<T>>,
    seen: Marks,
}

struct Version<T> {
    number: u64,
    claimed: bool,
    /// How to get here from the next version. The newest has none.
    undo: Option<Undo<T>>,
}

/// A handle on a history. The lock is never contended: it only makes the sharing `Sync`.
pub(super) struct Shared<T>(Arc<Mutex<History<T>>>);

impl<T> Shared<T> {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(History {
            newest: Vec::new(),
            versions: VecDeque::new(),
            next_number: 0,
            spare_undos: Vec::new(),
            spare_wholes: Vec::new(),
            seen: Marks::new(),
        })))
    }

    fn lock(&self) -> MutexGuard<'_, History<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: State> Shared<T> {
    /// Makes `rows` the newest version.
    pub fn save(&self, rows: &Vec<T>, marks: &mut Marks) -> Claim<T> {
        let number = self.lock().save(rows, marks);
        Claim { history: Self(Arc::clone(&self.0)), number, release: History::release }
    }
}

/// Keeps one version in a history for as long as it lives. This is all that a snapshot holds.
pub(super) struct Claim<T> {
    history: Shared<T>,
    number: u64,
    /// A function, because `Drop` could ask for `T: State` only if `Column` itself did.
    release: fn(&mut History<T>, u64),
}

impl<T> Drop for Claim<T> {
    fn drop(&mut self) {
        // After a panic in a game's `copy`, the history may be half changed.
        if let Ok(mut history) = self.history.0.lock() {
            (self.release)(&mut history, self.number);
        }
    }
}

impl<T: State> Claim<T> {
    /// Sets a column's `rows` to this version: by undoing if `own` is this history, else in full.
    pub fn restore(&self, rows: &mut Vec<T>, marks: &mut Marks, own: Option<&Shared<T>>) {
        let mut history = self.history.lock();
        let position = history.position(self.number);
        let is_own = own.is_some_and(|own| Arc::ptr_eq(&own.0, &self.history.0));
        if is_own && !history.is_claimed(position + 1) {
            history.rewind(position, rows, marks);
        } else {
            history.read(position, rows);
            marks.mark_from(0);
        }
    }

    /// The memory that is held for this version alone.
    pub fn heap_size(&self) -> usize {
        let history = self.history.lock();
        let undo = history.versions[history.position(self.number)].undo.as_ref();
        undo.map_or_else(|| history.newest.heap_size(), Undo::heap_size)
    }
}

impl<T: State> History<T> {
    fn position(&self, number: u64) -> usize {
        self.versions.partition_point(|version| version.number < number)
    }

    fn is_claimed(&self, position: usize) -> bool {
        self.versions.get(position).is_some_and(|version| version.claimed)
    }

    /// The first version from `position` on that is stored in full: no undo after it matters.
    fn first_whole(&self, position: usize) -> usize {
        let is_patch =
            |version: &&Version<T>| version.undo.as_ref().is_some_and(|undo| !undo.is_whole());
        position + self.versions.range(position..).take_while(is_patch).count()
    }

    fn save(&mut self, rows: &Vec<T>, marks: &mut Marks) -> u64 {
        marks.simplify();
        let mut undo = self.spare_undos.pop().unwrap_or_else(Undo::new);
        undo.shared = marks.tracked();
        if undo.is_whole() {
            let spare = self.spare_wholes.pop().unwrap_or_default();
            undo.tail = mem::replace(&mut self.newest, spare);
            save_whole(&mut self.newest, rows);
        } else {
            for (row, later) in with_lookahead(marks.rows()) {
                prefetch(&self.newest[later]);
                undo.add_patch(row, &self.newest[row]);
                self.newest[row].copy_from(&rows[row]);
            }
            replace_from(&mut undo.tail, 0, &self.newest[undo.shared..]);
            replace_from(&mut self.newest, undo.shared, &rows[undo.shared..]);
        }
        marks.reset(rows.len());

        match self.versions.back_mut() {
            Some(previous) => previous.undo = Some(undo),
            None => self.recycle(undo),
        }
        while self.versions.back().is_some_and(|version| !version.claimed) {
            self.remove(self.versions.len() - 1);
        }
        let number = self.next_number;
        self.next_number += 1;
        self.versions.push_back(Version { number, claimed: true, undo: None });
        number
    }

    fn read(&self, position: usize, rows: &mut Vec<T>) {
        let whole = self.first_whole(position);
        rows.copy_from(self.versions[whole].undo.as_ref().map_or(&self.newest, |undo| &undo.tail));
        let undos = self.versions.range(position..whole).rev().flat_map(|version| &version.undo);
        undos.for_each(|undo| undo.apply(rows));
    }

    /// Makes the version at `position` the newest, and brings the live column's `rows` to it.
    fn rewind(&mut self, position: usize, rows: &mut Vec<T>, marks: &mut Marks) {
        let whole = self.first_whole(position);
        for current in (position..self.versions.len()).rev() {
            let Some(mut undo) = self.versions[current].undo.take() else { continue };
            if current == whole {
                mem::swap(&mut self.newest, &mut undo.tail);
            } else if current < whole {
                undo.apply(&mut self.newest);
                undo.patched().iter().for_each(|&row| marks.mark(row));
            }
            marks.mark_from(undo.shared);
            self.recycle(undo);
        }
        self.versions.truncate(position + 1);

        marks.simplify();
        for (row, later) in with_lookahead(marks.rows()) {
            prefetch(&rows[later]);
            rows[row].copy_from(&self.newest[row]);
        }
        replace_from(rows, marks.tracked(), &self.newest[marks.tracked()..]);
        marks.reset(rows.len());
    }

    fn release(&mut self, number: u64) {
        let position = self.position(number);
        self.versions[position].claimed = false;
        if self.is_claimed(position + 1) {
            self.remove(position);
        }
    }

    /// Removes a version that has an undo, handing the one before it what that still needs.
    fn remove(&mut self, position: usize) {
        let Some(Version { undo: Some(mut undo), .. }) = self.versions.remove(position) else {
            unreachable!("only the newest version has no undo, and it is never removed");
        };
        if let Some(older) = position.checked_sub(1)
            && let Some(older) = &mut self.versions[older].undo
        {
            older.absorb(&mut undo, &mut self.seen);
            // Versions leave from the middle when memory is short, so keep only what one save needs.
            self.spare_undos.clear();
            self.spare_wholes.clear();
        }
        self.recycle(undo);
    }

    fn recycle(&mut self, mut undo: Undo<T>) {
        if undo.is_whole() {
            self.spare_wholes.push(mem::take(&mut undo.tail));
        }
        // One that has absorbed others is far bigger than a single save needs.
        if !undo.has_grown {
            undo.clear_patches();
            self.spare_undos.push(undo);
        }
    }
}

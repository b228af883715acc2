//! A vector that knows which of its rows were written, so that snapshots cost only those.

mod history;
mod marks;
mod std_traits;
mod undo;

use std::ops::{Bound, RangeBounds};
use std::vec;

use self::history::{Claim, Shared};
use self::marks::Marks;
use super::{DecodeError, Decoder, Encoder, State, Value};

/// A `Vec` whose snapshots cost only the rows that were written.
///
/// Indexing, [`get_mut`](Self::get_mut), [`push`](Self::push), [`swap_remove`](Self::swap_remove)
/// and the like count the rows that they touch. Whatever borrows the whole slice mutably
/// (`iter_mut`, `sort_by_key`, …) counts them all, which then costs one `memcpy`, as a `Vec` does.
/// So give the fields that change on every tick a column of their own.
///
/// ```
/// use tickloom::{Column, State};
///
/// #[derive(State)]
/// struct Units {
///     positions: Column<[f32; 2]>,
///     inventories: Column<[u16; 64]>,
/// }
///
/// fn step(units: &mut Units) {
///     for position in &mut units.positions {
///         position[0] += 0.5;
///     }
///     units.inventories[17][3] += 1; // The next snapshot saves this one inventory.
/// }
/// ```
pub struct Column<T> {
    rows: Vec<T>,
    marks: Marks,
    role: Role<T>,
}

enum Role<T> {
    /// Has never been saved.
    Untracked,
    /// The one column that writes to this history.
    Live(Shared<T>),
    /// Part of a snapshot, whose rows are in the history. Games never see one.
    Saved(Claim<T>),
}

impl<T> Column<T> {
    /// A column with no rows.
    pub const fn new() -> Self {
        Self { rows: Vec::new(), marks: Marks::new(), role: Role::Untracked }
    }

    /// A column with no rows, and room for `capacity`.
    pub fn with_capacity(capacity: usize) -> Self {
        Vec::with_capacity(capacity).into()
    }

    /// Makes room for `additional` more rows.
    pub fn reserve(&mut self, additional: usize) {
        self.rows.reserve(additional);
    }

    /// All rows.
    pub fn as_slice(&self) -> &[T] {
        &self.rows
    }

    /// All rows, each of which counts as written.
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        self.marks.mark_from(0);
        &mut self.rows
    }

    /// The row at `index`, which counts as written.
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.marks.mark(index);
        self.rows.get_mut(index)
    }

    /// Several rows at once, or `None` if an index is repeated or out of bounds.
    pub fn get_disjoint_mut<const N: usize>(&mut self, indices: [usize; N]) -> Option<[&mut T; N]> {
        indices.iter().for_each(|&index| self.marks.mark(index));
        self.rows.get_disjoint_mut(indices).ok()
    }

    /// The first row, which counts as written.
    pub fn first_mut(&mut self) -> Option<&mut T> {
        self.get_mut(0)
    }

    /// The last row, which counts as written.
    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.get_mut(self.rows.len().checked_sub(1)?)
    }

    /// Swaps two rows. Panics if either is out of bounds.
    pub fn swap(&mut self, first: usize, second: usize) {
        self.marks.mark(first);
        self.marks.mark(second);
        self.rows.swap(first, second);
    }

    /// Adds a row at the end.
    #[inline]
    pub fn push(&mut self, row: T) {
        self.rows.push(row);
    }

    /// Removes the last row.
    pub fn pop(&mut self) -> Option<T> {
        self.marks.mark_from(self.rows.len().checked_sub(1)?);
        self.rows.pop()
    }

    /// Inserts a row, which moves all after it. Panics if `index` is past the end.
    pub fn insert(&mut self, index: usize, row: T) {
        self.marks.mark_from(index);
        self.rows.insert(index, row);
    }

    /// Removes a row, which moves all after it. Panics if `index` is out of bounds.
    pub fn remove(&mut self, index: usize) -> T {
        self.marks.mark_from(index);
        self.rows.remove(index)
    }

    /// Removes a row and puts the last in its place. Panics if `index` is out of bounds.
    pub fn swap_remove(&mut self, index: usize) -> T {
        let row = self.rows.swap_remove(index);
        self.marks.mark(index);
        self.marks.mark_from(self.rows.len());
        row
    }

    /// Keeps the first `length` rows.
    pub fn truncate(&mut self, length: usize) {
        self.marks.mark_from(length);
        self.rows.truncate(length);
    }

    /// Removes all rows.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Truncates to `length`, or grows to it with rows from `make`.
    pub fn resize_with(&mut self, length: usize, make: impl FnMut() -> T) {
        self.marks.mark_from(length);
        self.rows.resize_with(length, make);
    }

    /// Truncates to `length`, or grows to it with clones of `row`.
    pub fn resize(&mut self, length: usize, row: T)
    where
        T: Clone,
    {
        self.resize_with(length, || row.clone());
    }

    /// Keeps the rows that `keep` accepts, in order. All after the first removal count as written.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        let mut index = 0;
        self.rows.retain(|row| {
            let kept = keep(row);
            if !kept {
                self.marks.mark_from(index);
            }
            index += 1;
            kept
        });
    }

    /// Like [`retain`](Self::retain), but may change the rows, so all count as written.
    pub fn retain_mut(&mut self, keep: impl FnMut(&mut T) -> bool) {
        self.marks.mark_from(0);
        self.rows.retain_mut(keep);
    }

    /// Removes and yields the rows in `range`. Panics if it is out of bounds.
    pub fn drain(&mut self, range: impl RangeBounds<usize>) -> vec::Drain<'_, T> {
        self.marks.mark_from(match range.start_bound() {
            Bound::Included(&start) | Bound::Excluded(&start) => start,
            Bound::Unbounded => 0,
        });
        self.rows.drain(range)
    }
}

impl<T: State> State for Column<T> {
    fn copy(&self) -> Self {
        let mut copy = Self::new();
        copy.copy_from(self);
        copy
    }

    fn copy_from(&mut self, source: &Self) {
        if let Role::Saved(claim) = &source.role {
            let own = if let Role::Live(history) = &self.role { Some(history) } else { None };
            claim.restore(&mut self.rows, &mut self.marks, own);
        } else {
            self.marks.mark_from(0);
            self.rows.copy_from(&source.rows);
        }
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        self.rows.encode(out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Vec::decode(input).map(Self::from)
    }

    fn describe(&self) -> Value {
        self.rows.describe()
    }

    fn heap_size(&self) -> usize {
        match &self.role {
            Role::Saved(claim) => claim.heap_size(),
            Role::Untracked | Role::Live(_) => self.rows.heap_size(),
        }
    }

    fn to_snapshot(&mut self) -> Self {
        let Role::Live(history) = &self.role else {
            self.role = Role::Live(Shared::new());
            return self.to_snapshot();
        };
        Self { role: Role::Saved(history.save(&self.rows, &mut self.marks)), ..Self::new() }
    }

    fn save_snapshot(&mut self, snapshot: &mut Self) {
        *snapshot = self.to_snapshot();
    }

    fn release_snapshot(&mut self) {
        self.role = Role::Untracked;
    }
}

//! Lets a column stand in for a `Vec`: indexing, iterating, converting and serde.

use std::ops::{Bound, Deref, DerefMut, Index, IndexMut, RangeBounds};
use std::slice::SliceIndex;
use std::{fmt, ops, slice, vec};

use serde::{Deserialize, Serialize};

use super::Column;

impl<T> Deref for Column<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.rows
    }
}

/// Counts every row as written.
impl<T> DerefMut for Column<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        self.as_mut_slice()
    }
}

impl<T, I: SliceIndex<[T]>> Index<I> for Column<T> {
    type Output = I::Output;

    #[inline]
    fn index(&self, index: I) -> &I::Output {
        &self.rows[index]
    }
}

impl<T> IndexMut<usize> for Column<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.marks.mark(index);
        &mut self.rows[index]
    }
}

macro_rules! index_mut_by_range {
    ($($range:ty),*) => {$(
        impl<T> IndexMut<$range> for Column<T> {
            fn index_mut(&mut self, range: $range) -> &mut [T] {
                let start = if let Bound::Included(&start) = range.start_bound() { start } else { 0 };
                let rows = &mut self.rows[range];
                (start..start + rows.len()).for_each(|row| self.marks.mark(row));
                rows
            }
        }
    )*};
}

index_mut_by_range!(ops::Range<usize>, ops::RangeInclusive<usize>, ops::RangeFrom<usize>);
index_mut_by_range!(ops::RangeTo<usize>, ops::RangeToInclusive<usize>);

impl<T> IndexMut<ops::RangeFull> for Column<T> {
    fn index_mut(&mut self, _: ops::RangeFull) -> &mut [T] {
        self.as_mut_slice()
    }
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Clone> Clone for Column<T> {
    fn clone(&self) -> Self {
        self.rows.clone().into()
    }
}

impl<T: fmt::Debug> fmt::Debug for Column<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows.fmt(formatter)
    }
}

impl<T: PartialEq> PartialEq for Column<T> {
    fn eq(&self, other: &Self) -> bool {
        self.rows == other.rows
    }
}

impl<T: Eq> Eq for Column<T> {}

impl<T> From<Vec<T>> for Column<T> {
    fn from(rows: Vec<T>) -> Self {
        Self { rows, ..Self::new() }
    }
}

impl<T> From<Column<T>> for Vec<T> {
    fn from(column: Column<T>) -> Self {
        column.rows
    }
}

impl<T> FromIterator<T> for Column<T> {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        Vec::from_iter(rows).into()
    }
}

impl<T> Extend<T> for Column<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, rows: I) {
        self.rows.extend(rows);
    }
}

impl<T> IntoIterator for Column<T> {
    type Item = T;
    type IntoIter = vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.rows.into_iter()
    }
}

impl<'a, T> IntoIterator for &'a Column<T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.rows.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut Column<T> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.as_mut_slice().iter_mut()
    }
}

impl<T: Serialize> Serialize for Column<T> {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.rows.serialize(out)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Column<T> {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Vec::deserialize(input).map(Self::from)
    }
}

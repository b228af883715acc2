//! Things that come and go, under names that survive prediction.

use std::fmt;
use std::ops;

use super::Name;
use super::index::Index;
use crate::state::{Column, DecodeError, Decoder, Encoder, State, Value};

/// Values under [`Name`]s: the container for whatever a player can select, target or see.
///
/// The values lie side by side in the order in which they were inserted, except that a removal
/// moves the last value into the gap. That order is part of the state. A look-up is one hash, and
/// like a [`Column`], the map saves only the values that were written.
///
/// ```
/// use tickloom::{Name, NameMap};
///
/// let (barracks, mut units) = (Name::root(0), NameMap::new());
/// units.insert(barracks.child(0), "scout");
/// units.insert(barracks.child(1), "tank");
/// units.remove(barracks.child(0));
/// assert_eq!((units.get(barracks.child(0)), units[barracks.child(1)]), (None, "tank"));
/// ```
///
/// To keep what changes on every tick in a column of its own, `push` to that column with each
/// new name, and `swap_remove` from it at the [`position`](Self::position) of a name that you remove.
#[derive(Clone)]
pub struct NameMap<T> {
    index: Index,
    values: Column<T>,
}

impl<T> NameMap<T> {
    /// A map with no values.
    pub const fn new() -> Self {
        Self { index: Index::new(), values: Column::new() }
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Adds `value` at the end. If `name` has a value already, that is replaced and returned.
    pub fn insert(&mut self, name: Name, value: T) -> Option<T> {
        if let Some(earlier) = self.get_mut(name) {
            return Some(std::mem::replace(earlier, value));
        }
        self.index.push(name);
        self.values.push(value);
        None
    }

    /// Takes out the value of `name`, if it is there, and puts the last value in its place.
    pub fn remove(&mut self, name: Name) -> Option<T> {
        self.position(name).map(|position| self.remove_at(position))
    }

    fn remove_at(&mut self, position: usize) -> T {
        self.index.swap_remove(position);
        self.values.swap_remove(position)
    }

    /// Where `name` is in [`names`](Self::names) and [`values`](Self::values), until the next
    /// removal. A correction changes positions too, so keep them out of commands and the renderer.
    #[inline]
    pub fn position(&self, name: Name) -> Option<usize> {
        self.index.position(name)
    }

    /// Whether `name` has a value.
    pub fn contains(&self, name: Name) -> bool {
        self.position(name).is_some()
    }

    /// The value of `name`, if it is there.
    #[inline]
    pub fn get(&self, name: Name) -> Option<&T> {
        self.values.get(self.position(name)?)
    }

    /// The value of `name`, which counts as written.
    #[inline]
    pub fn get_mut(&mut self, name: Name) -> Option<&mut T> {
        self.values.get_mut(self.position(name)?)
    }

    /// The value at a [`position`](Self::position), which counts as written. Panics if there is none.
    #[inline]
    pub fn at_mut(&mut self, position: usize) -> &mut T {
        &mut self.values[position]
    }

    /// Two values at once, or `None` if either is gone or the names are the same.
    pub fn get_pair_mut(&mut self, first: Name, second: Name) -> Option<(&mut T, &mut T)> {
        let positions = [self.position(first)?, self.position(second)?];
        self.values.get_disjoint_mut(positions).map(Into::into)
    }

    /// The names, in the order of the values.
    pub fn names(&self) -> &[Name] {
        self.index.names()
    }

    /// The values.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The values. All count as written.
    pub fn values_mut(&mut self) -> &mut [T] {
        self.values.as_mut_slice()
    }

    /// The values with their names.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Name, &T)> + ExactSizeIterator + Clone {
        self.names().iter().copied().zip(self.values())
    }

    /// The values with their names. All count as written.
    pub fn iter_mut(
        &mut self,
    ) -> impl DoubleEndedIterator<Item = (Name, &mut T)> + ExactSizeIterator {
        self.index.names().iter().copied().zip(self.values.as_mut_slice())
    }

    /// Removes the values that `keep` rejects, going from the last to the first. Only the gaps
    /// count as written.
    pub fn retain(&mut self, mut keep: impl FnMut(Name, &T) -> bool) {
        for position in (0..self.len()).rev() {
            if !keep(self.names()[position], &self.values[position]) {
                self.remove_at(position);
            }
        }
    }

    /// Removes all values.
    pub fn clear(&mut self) {
        *self = Self::new();
    }
}

impl<T: State> State for NameMap<T> {
    fn copy(&self) -> Self {
        Self { index: self.index.copy(), values: self.values.copy() }
    }

    fn copy_from(&mut self, source: &Self) {
        self.index.copy_from(&source.index);
        self.values.copy_from(&source.values);
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        self.index.names().encode(out);
        self.values.encode(out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let (names, values) = (Column::<Name>::decode(input)?, Column::decode(input)?);
        if names.len() != values.len() {
            return Err(DecodeError::new("a name map has not one value for each name"));
        }
        let index = Index::of(names).ok_or_else(|| DecodeError::new("a name is there twice"))?;
        Ok(Self { index, values })
    }

    fn describe(&self) -> Value {
        let values = self.iter().map(|(name, value)| (name.describe(), value.describe()));
        // A diff matches entries by key, and would miss two maps that differ only in their order.
        let order = Value::display(format_args!("{:016x}", self.index.digest()));
        Value::Map(
            values.chain((self.len() > 1).then(|| (Value::display("order"), order))).collect(),
        )
    }

    fn heap_size(&self) -> usize {
        self.index.heap_size() + self.values.heap_size()
    }

    fn to_snapshot(&mut self) -> Self {
        Self { index: self.index.to_snapshot(), values: self.values.to_snapshot() }
    }

    fn save_snapshot(&mut self, snapshot: &mut Self) {
        *snapshot = self.to_snapshot();
    }

    fn release_snapshot(&mut self) {
        self.index.release_snapshot();
        self.values.release_snapshot();
    }
}

/// Panics if the value is gone. Use [`NameMap::get`] for a name from a command.
impl<T> ops::Index<Name> for NameMap<T> {
    type Output = T;

    fn index(&self, name: Name) -> &T {
        self.get(name).unwrap_or_else(|| panic!("the map has no value named {name}"))
    }
}

impl<T> ops::IndexMut<Name> for NameMap<T> {
    fn index_mut(&mut self, name: Name) -> &mut T {
        self.get_mut(name).unwrap_or_else(|| panic!("the map has no value named {name}"))
    }
}

/// Maps are equal if they hold the same entries in the same order.
impl<T: PartialEq> PartialEq for NameMap<T> {
    fn eq(&self, other: &Self) -> bool {
        self.names() == other.names() && self.values() == other.values()
    }
}

impl<T: Eq> Eq for NameMap<T> {}

impl<T> Default for NameMap<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: fmt::Debug> fmt::Debug for NameMap<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self.iter()).finish()
    }
}

impl<T> FromIterator<(Name, T)> for NameMap<T> {
    fn from_iter<I: IntoIterator<Item = (Name, T)>>(entries: I) -> Self {
        let mut map = Self::new();
        for (name, value) in entries {
            map.insert(name, value);
        }
        map
    }
}

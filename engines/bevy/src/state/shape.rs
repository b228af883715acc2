//! A set of components, named in the same way on every machine.

use std::cmp::{Ordering, Reverse};
use std::sync::Arc;

/// The components of an archetype, by their rising places in the [`Schema`](super::Schema). The
/// first is always 0, the `SimId`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Shape(Arc<[u16]>);

impl Shape {
    /// `None` if the places do not rise from 0.
    pub fn new(places: Vec<u16>) -> Option<Self> {
        let is_valid = places.first() == Some(&0) && places.is_sorted_by(|a, b| a < b);
        is_valid.then(|| Self(places.into()))
    }

    pub fn places(&self) -> &[u16] {
        &self.0
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|&place| place.into())
    }

    pub fn contains(&self, place: usize) -> bool {
        self.iter().any(|own| own == place)
    }
}

/// The order in which queries visit tables. Bigger shapes come first, because one that lacks a
/// required component can be made only by way of the shape that has it.
impl Ord for Shape {
    fn cmp(&self, other: &Self) -> Ordering {
        (Reverse(self.0.len()), &self.0).cmp(&(Reverse(other.0.len()), &other.0))
    }
}

impl PartialOrd for Shape {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

//! `State` for text and for containers that grow.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::state::cache::save_whole;
use crate::state::encoder::surely_equal;
use crate::state::layout::{append_copies, copy_slice, is_plain, replace_from};
use crate::state::{DecodeError, Decoder, Encoder, State, Value};

pub(super) fn decode_items<T: State>(
    input: &mut Decoder<'_>,
    count: usize,
) -> Result<Vec<T>, DecodeError> {
    (0..count).map(|index| T::decode(input).map_err(|error| error.in_item(index))).collect()
}

#[inline]
pub(super) fn heap_size_of_items<T: State>(items: &[T]) -> usize {
    if is_plain::<T>() { 0 } else { items.iter().map(T::heap_size).sum() }
}

#[inline]
pub(super) fn save_items<T: State>(items: &mut [T], snapshot: &mut [T]) {
    if is_plain::<T>() {
        copy_slice(snapshot, items);
    } else {
        items.iter_mut().zip(snapshot).for_each(|(item, snapshot)| item.save_snapshot(snapshot));
    }
}

#[inline]
pub(super) fn release_items<T: State>(items: &mut [T]) {
    if !is_plain::<T>() {
        items.iter_mut().for_each(T::release_snapshot);
    }
}

impl<T: State> State for Vec<T> {
    fn copy(&self) -> Self {
        let mut copy = Self::new();
        append_copies(&mut copy, self);
        copy
    }

    #[inline]
    fn copy_from(&mut self, source: &Self) {
        replace_from(self, 0, source);
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        out.length(self.len());
        out.items(self);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let count = input.length(size_of::<T>())?;
        input.nested(|input| decode_items(input, count))
    }

    fn describe(&self) -> Value {
        Value::List(self.iter().map(T::describe).collect())
    }

    fn heap_size(&self) -> usize {
        self.capacity() * size_of::<T>() + heap_size_of_items(self)
    }

    fn to_snapshot(&mut self) -> Self {
        let mut snapshot = Self::new();
        self.save_snapshot(&mut snapshot);
        snapshot
    }

    #[inline]
    fn save_snapshot(&mut self, snapshot: &mut Self) {
        if is_plain::<T>() {
            return save_whole(snapshot, self);
        }
        snapshot.truncate(self.len());
        let (reused, added) = self.split_at_mut(snapshot.len());
        save_items(reused, snapshot);
        snapshot.extend(added.iter_mut().map(T::to_snapshot));
    }

    #[inline]
    fn release_snapshot(&mut self) {
        release_items(self);
    }
}

impl<T: State> State for Box<[T]> {
    fn copy(&self) -> Self {
        self.iter().map(T::copy).collect()
    }

    fn copy_from(&mut self, source: &Self) {
        if self.len() == source.len() { copy_slice(self, source) } else { *self = source.copy() }
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        out.length(self.len());
        out.items(self);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Vec::decode(input).map(Self::from)
    }

    fn describe(&self) -> Value {
        Value::List(self.iter().map(T::describe).collect())
    }

    fn heap_size(&self) -> usize {
        size_of_val::<[T]>(self) + heap_size_of_items(self)
    }

    fn to_snapshot(&mut self) -> Self {
        self.iter_mut().map(T::to_snapshot).collect()
    }

    fn save_snapshot(&mut self, snapshot: &mut Self) {
        if self.len() == snapshot.len() {
            save_items(self, snapshot);
        } else {
            *snapshot = self.to_snapshot();
        }
    }

    fn release_snapshot(&mut self) {
        release_items(self);
    }
}

/// Where the ring wraps is not part of the state, so a game must not act on `as_slices`.
impl<T: State> State for VecDeque<T> {
    fn copy(&self) -> Self {
        self.iter().map(T::copy).collect()
    }

    fn copy_from(&mut self, source: &Self) {
        if is_plain::<T>() {
            self.clear();
        }
        let (front, back) = source.as_slices();
        let mut items = Vec::from(std::mem::take(self));
        replace_from(&mut items, 0, front);
        append_copies(&mut items, back);
        *self = items.into();
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        let (front, back) = self.as_slices();
        out.length(self.len());
        out.items(front);
        out.items(back);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Vec::decode(input).map(Self::from)
    }

    fn describe(&self) -> Value {
        Value::List(self.iter().map(T::describe).collect())
    }

    fn heap_size(&self) -> usize {
        let (front, back) = self.as_slices();
        self.capacity() * size_of::<T>() + heap_size_of_items(front) + heap_size_of_items(back)
    }
}

impl<K: State + Ord, V: State> State for BTreeMap<K, V> {
    fn copy(&self) -> Self {
        self.iter().map(|(key, value)| (key.copy(), value.copy())).collect()
    }

    fn copy_from(&mut self, source: &Self) {
        if same_keys(self.keys(), source.keys()) {
            self.values_mut()
                .zip(source.values())
                .for_each(|(value, source)| value.copy_from(source));
        } else {
            *self = source.copy();
        }
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        out.length(self.len());
        for (key, value) in self {
            key.encode(out);
            value.encode(out);
        }
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let entries = Vec::<(K, V)>::decode(input)?;
        require_rising(entries.iter().map(|(key, _)| key))?;
        Ok(entries.into_iter().collect())
    }

    fn describe(&self) -> Value {
        Value::Map(self.iter().map(|(key, value)| (key.describe(), value.describe())).collect())
    }

    fn heap_size(&self) -> usize {
        let owned = self.iter().map(|(key, value)| key.heap_size() + value.heap_size());
        self.len() * size_of::<(K, V)>() + owned.sum::<usize>()
    }

    fn to_snapshot(&mut self) -> Self {
        self.iter_mut().map(|(key, value)| (key.copy(), value.to_snapshot())).collect()
    }

    fn save_snapshot(&mut self, snapshot: &mut Self) {
        if same_keys(self.keys(), snapshot.keys()) {
            let pairs = self.values_mut().zip(snapshot.values_mut());
            pairs.for_each(|(value, snapshot)| value.save_snapshot(snapshot));
        } else {
            *snapshot = self.to_snapshot();
        }
    }

    fn release_snapshot(&mut self) {
        if !is_plain::<V>() {
            self.values_mut().for_each(V::release_snapshot);
        }
    }
}

impl<K: State + Ord> State for BTreeSet<K> {
    fn copy(&self) -> Self {
        self.iter().map(K::copy).collect()
    }

    fn copy_from(&mut self, source: &Self) {
        if !same_keys(self.iter(), source.iter()) {
            *self = source.copy();
        }
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        out.length(self.len());
        self.iter().for_each(|key| key.encode(out));
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let keys = Vec::<K>::decode(input)?;
        require_rising(keys.iter())?;
        Ok(keys.into_iter().collect())
    }

    fn describe(&self) -> Value {
        Value::Set(self.iter().map(K::describe).collect())
    }

    fn heap_size(&self) -> usize {
        self.len() * size_of::<K>() + self.iter().map(K::heap_size).sum::<usize>()
    }
}

/// Compares encodings, because a key's own `Eq` may ignore some of its fields.
fn same_keys<'a, K: State>(
    left: impl ExactSizeIterator<Item = &'a K>,
    right: impl ExactSizeIterator<Item = &'a K>,
) -> bool {
    left.len() == right.len() && left.zip(right).all(|(left, right)| surely_equal(left, right))
}

fn require_rising<'a, K: Ord + 'a>(keys: impl Iterator<Item = &'a K>) -> Result<(), DecodeError> {
    (keys.is_sorted_by(|earlier, later| earlier < later).then_some(()))
        .ok_or_else(|| DecodeError::new("keys are repeated or out of order"))
}

macro_rules! text {
    ($($text:ty),*) => {$(
        impl State for $text {
            fn copy(&self) -> Self {
                self.clone()
            }

            fn copy_from(&mut self, source: &Self) {
                self.clone_from(source);
            }

            fn encode(&self, out: &mut Encoder<'_>) {
                out.length(self.len());
                out.bytes(self.as_bytes());
            }

            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                let length = input.length(1)?;
                let text = str::from_utf8(input.bytes(length)?);
                text.map(Self::from).map_err(|_| DecodeError::new("text is not UTF-8"))
            }

            fn describe(&self) -> Value {
                Value::Text(self.to_string())
            }

            fn heap_size(&self) -> usize {
                self.len()
            }
        }
    )*};
}

text!(String, Box<str>);

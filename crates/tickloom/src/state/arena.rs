//! Things that come and go, under ids that are never reused.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use super::{Column, DecodeError, Decoder, Encoder, State, Value};

/// A slot that reaches this generation is never used again, so that generations do not wrap.
const RETIRED: u32 = u32::MAX;

/// Names a value in an [`Arena<T>`]. Once that is removed, the id names nothing, for good.
///
/// Ids in a final state are the same on every machine, and their order may break ties. **Keep them
/// out of commands and the renderer:** under rollback, a late command that inserts or removes
/// something shifts the ids of all that came after it. The id that a player saw then names another
/// value, and no hash shows it. Use a [`Name`](super::Name) there.
#[derive(State, Serialize, Deserialize)]
#[state(display)]
#[serde(bound = "")]
pub struct Id<T> {
    index: u32,
    generation: u32,
    #[serde(skip)]
    kind: PhantomData<fn() -> T>,
}

impl<T> Id<T> {
    const fn new(index: u32, generation: u32) -> Self {
        Self { index, generation, kind: PhantomData }
    }

    /// The slot's position, which no other living value shares. It can index a side table.
    pub const fn index(self) -> usize {
        self.index as usize
    }

    /// How many values the slot held before this one.
    pub const fn generation(self) -> u32 {
        self.generation
    }

    /// The id as one number, in the same order as ids.
    pub const fn to_bits(self) -> u64 {
        (self.index as u64) << 32 | self.generation as u64
    }

    /// The reverse of [`to_bits`](Self::to_bits). Any number is safe to look up.
    pub const fn from_bits(bits: u64) -> Self {
        Self::new((bits >> 32) as u32, bits as u32)
    }
}

// By hand, because deriving these would ask the same of `T`.
impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.to_bits() == other.to_bits()
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.to_bits().cmp(&other.to_bits())
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.to_bits().hash(hasher);
    }
}

/// The index and the generation, like `17v2`.
impl<T> fmt::Display for Id<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}v{}", self.index, self.generation)
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// Values under generational [`Id`]s, for things that only the state refers to. Whatever a player
/// can select, target or see belongs in a [`NameMap`](super::NameMap).
///
/// The generations and the list of free slots are part of the state, so a restored or decoded
/// arena hands out the same ids as the original. Like a [`Column`], it saves only the slots that
/// were written. It iterates in the order of the ids.
///
/// ```
/// let mut units = tickloom::Arena::new();
/// let scout = units.insert("scout");
/// units.remove(scout);
/// let tank = units.insert("tank");
/// assert_eq!((units.get(scout), units[tank]), (None, "tank"));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Arena<T> {
    slots: Column<Slot<T>>,
    /// Every empty slot that is not retired. The last is used first.
    free: Column<u32>,
    length: usize,
}

#[derive(State, Clone, PartialEq, Eq)]
struct Slot<T> {
    generation: u32,
    value: Option<T>,
}

impl<T> Arena<T> {
    /// An arena with no values.
    pub const fn new() -> Self {
        Self { slots: Column::new(), free: Column::new(), length: 0 }
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Adds `value`, in the slot that was emptied last if there is one.
    pub fn insert(&mut self, value: T) -> Id<T> {
        self.insert_with(|_| value)
    }

    /// Adds a value that needs to know its own id.
    pub fn insert_with(&mut self, make: impl FnOnce(Id<T>) -> T) -> Id<T> {
        let id = match self.free.last() {
            Some(&index) => Id::new(index, self.slots[index as usize].generation),
            None => Id::new(self.slots.len().try_into().expect("under 2^32 slots"), 0),
        };
        let slot = Slot { generation: id.generation, value: Some(make(id)) };
        match self.free.pop() {
            Some(_) => self.slots[id.index()] = slot,
            None => self.slots.push(slot),
        }
        self.length += 1;
        id
    }

    /// Takes out the value that `id` names, if it is still there.
    pub fn remove(&mut self, id: Id<T>) -> Option<T> {
        self.get(id)?;
        let slot = &mut self.slots[id.index()];
        slot.generation += 1;
        if slot.generation != RETIRED {
            self.free.push(id.index);
        }
        self.length -= 1;
        slot.value.take()
    }

    /// Whether `id` names a value.
    pub fn contains(&self, id: Id<T>) -> bool {
        self.get(id).is_some()
    }

    /// The value that `id` names, if it is still there.
    #[inline]
    pub fn get(&self, id: Id<T>) -> Option<&T> {
        self.slots.get(id.index()).filter(|slot| slot.generation == id.generation)?.value.as_ref()
    }

    /// The value that `id` names, which counts as written.
    #[inline]
    pub fn get_mut(&mut self, id: Id<T>) -> Option<&mut T> {
        let slot = self.slots.get_mut(id.index());
        slot.filter(|slot| slot.generation == id.generation)?.value.as_mut()
    }

    /// Two values at once, or `None` if either is gone or the ids are the same.
    pub fn get_pair_mut(&mut self, first: Id<T>, second: Id<T>) -> Option<(&mut T, &mut T)> {
        self.get(first).and(self.get(second))?;
        let [first, second] = self.slots.get_disjoint_mut([first.index(), second.index()])?;
        first.value.as_mut().zip(second.value.as_mut())
    }

    /// The values with their ids.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Id<T>, &T)> + Clone {
        self.slots.iter().enumerate().filter_map(|(index, slot)| {
            Some((Id::new(index as u32, slot.generation), slot.value.as_ref()?))
        })
    }

    /// The values with their ids. All count as written.
    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = (Id<T>, &mut T)> {
        self.slots.iter_mut().enumerate().filter_map(|(index, slot)| {
            Some((Id::new(index as u32, slot.generation), slot.value.as_mut()?))
        })
    }

    /// The ids of the values.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id<T>> + Clone {
        self.iter().map(|(id, _)| id)
    }

    /// The values.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.iter().map(|(_, value)| value)
    }

    /// The values. All count as written.
    pub fn values_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> {
        self.iter_mut().map(|(_, value)| value)
    }

    /// Removes the values that `keep` rejects. Only their slots count as written.
    pub fn retain(&mut self, mut keep: impl FnMut(Id<T>, &T) -> bool) {
        for index in 0..self.slots.len() {
            let id = Id::new(index as u32, self.slots[index].generation);
            if self.get(id).is_some_and(|value| !keep(id, value)) {
                self.remove(id);
            }
        }
    }

    /// Like [`retain`](Self::retain), but may change the values, so all count as written.
    pub fn retain_mut(&mut self, mut keep: impl FnMut(Id<T>, &mut T) -> bool) {
        for index in 0..self.slots.len() {
            let id = Id::new(index as u32, self.slots[index].generation);
            if self.get_mut(id).is_some_and(|value| !keep(id, value)) {
                self.remove(id);
            }
        }
    }

    /// Removes all values. Their ids stay dead.
    pub fn clear(&mut self) {
        self.retain(|_, _| false);
    }

    fn from_parts(slots: Column<Slot<T>>, free: Column<u32>) -> Result<Self, DecodeError> {
        if slots.iter().any(|slot| slot.generation == RETIRED && slot.value.is_some()) {
            return Err(DecodeError::new("an arena has a value in a retired slot"));
        }
        let mut listed = free.to_vec();
        listed.sort_unstable();
        let reusable = (slots.iter().zip(0..))
            .filter(|(slot, _)| slot.value.is_none() && slot.generation != RETIRED);
        if !reusable.map(|(_, index)| index).eq(listed) {
            return Err(DecodeError::new(
                "an arena's free list is not the list of its empty slots",
            ));
        }
        let length = slots.iter().filter(|slot| slot.value.is_some()).count();
        Ok(Self { slots, free, length })
    }
}

impl<T: State> State for Arena<T> {
    fn copy(&self) -> Self {
        Self { slots: self.slots.copy(), free: self.free.copy(), length: self.length }
    }

    fn copy_from(&mut self, source: &Self) {
        self.slots.copy_from(&source.slots);
        self.free.copy_from(&source.free);
        self.length = source.length;
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        self.slots.encode(out);
        self.free.encode(out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Self::from_parts(Column::decode(input)?, Column::decode(input)?)
    }

    fn describe(&self) -> Value {
        let values = self.iter().map(|(id, value)| (id.describe(), value.describe()));
        let next_ids = (self.free.iter().rev())
            .map(|&index| Id::<T>::new(index, self.slots[index as usize].generation).describe());
        let next_ids = (Value::display("free"), Value::List(next_ids.collect()));
        Value::Map(values.chain((!self.free.is_empty()).then_some(next_ids)).collect())
    }

    fn heap_size(&self) -> usize {
        self.slots.heap_size() + self.free.heap_size()
    }

    fn to_snapshot(&mut self) -> Self {
        Self { slots: self.slots.to_snapshot(), free: self.free.to_snapshot(), length: self.length }
    }

    fn save_snapshot(&mut self, snapshot: &mut Self) {
        *snapshot = self.to_snapshot();
    }

    fn release_snapshot(&mut self) {
        self.slots.release_snapshot();
        self.free.release_snapshot();
    }
}

/// Panics if the value is gone. Use [`Arena::get`] for one that may be.
impl<T> Index<Id<T>> for Arena<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        self.get(id).unwrap_or_else(|| panic!("the arena has no value {id}"))
    }
}

impl<T> IndexMut<Id<T>> for Arena<T> {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        self.get_mut(id).unwrap_or_else(|| panic!("the arena has no value {id}"))
    }
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: fmt::Debug> fmt::Debug for Arena<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self.iter()).finish()
    }
}

impl<T> FromIterator<T> for Arena<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let slots: Column<_> =
            values.into_iter().map(|value| Slot { generation: 0, value: Some(value) }).collect();
        Self { length: slots.len(), slots, free: Column::new() }
    }
}

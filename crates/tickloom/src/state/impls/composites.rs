//! `State` for types that hold a fixed number of other states.

use std::cmp::Reverse;
use std::num::{Saturating, Wrapping};
use std::ops::{Range, RangeInclusive};

use super::collections::{heap_size_of_items, release_items, save_items};
use crate::state::layout::copy_slice;
use crate::state::{DecodeError, Decoder, Encoder, Layout, Packer, SnapshotMethod, State, Value};

/// The methods that only forward to the public fields of a tuple or struct.
macro_rules! forward_to_fields {
    ($($field:tt)*) => {
        #[inline]
        fn copy_from(&mut self, source: &Self) {
            $(self.$field.copy_from(&source.$field);)*
        }

        #[inline]
        fn encode(&self, out: &mut Encoder<'_>) {
            $(self.$field.encode(out);)*
        }

        #[inline(always)]
        fn pack(&self, out: &mut Packer<'_>) {
            $(self.$field.pack(out);)*
        }

        fn decode_into(&mut self, input: &mut Decoder<'_>) -> Result<(), DecodeError> {
            $(self.$field.decode_into(input).map_err(|error| error.in_field(stringify!($field)))?;)*
            Ok(())
        }

        #[inline]
        fn heap_size(&self) -> usize {
            0 $(+ self.$field.heap_size())*
        }
    };
}

macro_rules! tuple {
    ($($item:ident $position:tt)*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple has no fields")]
        impl<$($item: State),*> State for ($($item,)*) {
            const LAYOUT: Layout<Self> = Layout::<Self>::STRUCT;
            const SNAPSHOTS: SnapshotMethod<Self> =
                SnapshotMethod::of_struct(true $(&& $item::SNAPSHOTS.is_copy())*, |tuple, visitor| {
                    $(tuple.$position.visit_as_field(visitor);)*
                });

            forward_to_fields!($($position)*);

            #[inline]
            fn copy(&self) -> Self {
                ($(self.$position.copy(),)*)
            }

            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                Ok(($($item::decode(input).map_err(|error| error.in_field(stringify!($position)))?,)*))
            }

            fn describe(&self) -> Value {
                Value::record("")$(.field(stringify!($position), self.$position.describe()))*
            }

            fn to_snapshot(&mut self) -> Self {
                ($(self.$position.to_snapshot(),)*)
            }

            fn save_snapshot(&mut self, snapshot: &mut Self) {
                $(self.$position.save_snapshot(&mut snapshot.$position);)*
            }

            fn release_snapshot(&mut self) {
                $(self.$position.release_snapshot();)*
            }
        }
    };
}

super::for_each_tuple!(tuple);

macro_rules! wrappers {
    ($($wrapper:ident),*) => {$(
        impl<T: State> State for $wrapper<T> {
            const LAYOUT: Layout<Self> = Layout::<Self>::STRUCT;

            forward_to_fields!(0);

            #[inline]
            fn copy(&self) -> Self {
                Self(self.0.copy())
            }

            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                T::decode(input).map(Self)
            }

            fn describe(&self) -> Value {
                self.0.describe()
            }
        }
    )*};
}

wrappers!(Wrapping, Saturating, Reverse);

impl<T: State> State for Range<T> {
    const LAYOUT: Layout<Self> = Layout::<Self>::STRUCT;

    forward_to_fields!(start end);

    fn copy(&self) -> Self {
        self.start.copy()..self.end.copy()
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Ok(T::decode(input)?..T::decode(input)?)
    }

    fn describe(&self) -> Value {
        Value::record("Range")
            .field("start", self.start.describe())
            .field("end", self.end.describe())
    }
}

/// A range that was iterated to its end differs from a new one with the same bounds, in a way that
/// only iterating can bring about again.
impl<T: State + PartialOrd> State for RangeInclusive<T>
where
    Self: Iterator,
{
    fn copy(&self) -> Self {
        inclusive_range(self.start().copy(), self.end().copy(), self.is_empty())
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        self.start().encode(out);
        self.end().encode(out);
        self.is_empty().encode(out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let (start, end, is_empty) = State::decode(input)?;
        let range = inclusive_range(start, end, is_empty);
        (range.is_empty() == is_empty)
            .then_some(range)
            .ok_or_else(|| DecodeError::new("a range's bounds do not fit its being empty"))
    }

    fn describe(&self) -> Value {
        (Value::record("RangeInclusive").field("start", self.start().describe()))
            .field("end", self.end().describe())
            .field("empty", self.is_empty().describe())
    }

    fn heap_size(&self) -> usize {
        0
    }
}

fn inclusive_range<T: PartialOrd>(start: T, end: T, is_empty: bool) -> RangeInclusive<T>
where
    RangeInclusive<T>: Iterator,
{
    let mut range = start..=end;
    if is_empty && range.start() == range.end() {
        range.next();
    }
    range
}

impl<T: State, const N: usize> State for [T; N] {
    const LAYOUT: Layout<Self> = Layout::<Self>::ARRAY;

    #[inline]
    fn copy(&self) -> Self {
        std::array::from_fn(|index| self[index].copy())
    }

    #[inline]
    fn copy_from(&mut self, source: &Self) {
        copy_slice(self, source);
    }

    #[inline]
    fn encode(&self, out: &mut Encoder<'_>) {
        out.items(self);
    }

    #[inline(always)]
    fn pack(&self, out: &mut Packer<'_>) {
        out.items(self);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let items = super::collections::decode_items(input, N)?;
        Ok(items.try_into().unwrap_or_else(|_| unreachable!("exactly {N} items were read")))
    }

    fn decode_into(&mut self, input: &mut Decoder<'_>) -> Result<(), DecodeError> {
        (self.iter_mut().enumerate()).try_for_each(|(index, item)| {
            item.decode_into(input).map_err(|error| error.in_item(index))
        })
    }

    fn describe(&self) -> Value {
        Value::List(self.iter().map(T::describe).collect())
    }

    #[inline]
    fn heap_size(&self) -> usize {
        heap_size_of_items(self)
    }

    fn to_snapshot(&mut self) -> Self {
        self.each_mut().map(T::to_snapshot)
    }

    #[inline]
    fn save_snapshot(&mut self, snapshot: &mut Self) {
        save_items(self, snapshot);
    }

    #[inline]
    fn release_snapshot(&mut self) {
        release_items(self);
    }
}

impl<T: State> State for Box<T> {
    fn copy(&self) -> Self {
        Self::new(T::copy(self))
    }

    fn copy_from(&mut self, source: &Self) {
        T::copy_from(self, source);
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        T::encode(self, out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        input.allocate(size_of::<T>())?;
        input.nested(T::decode).map(Self::new)
    }

    fn decode_into(&mut self, input: &mut Decoder<'_>) -> Result<(), DecodeError> {
        input.nested(|input| T::decode_into(self, input))
    }

    fn describe(&self) -> Value {
        T::describe(self)
    }

    fn heap_size(&self) -> usize {
        size_of::<T>() + T::heap_size(self)
    }

    fn to_snapshot(&mut self) -> Self {
        Self::new(T::to_snapshot(self))
    }

    fn save_snapshot(&mut self, snapshot: &mut Self) {
        T::save_snapshot(self, snapshot);
    }

    fn release_snapshot(&mut self) {
        T::release_snapshot(self);
    }
}

impl<T: State> State for Option<T> {
    const LAYOUT: Layout<Self> = Layout::<Self>::OPTION;

    #[inline]
    fn copy(&self) -> Self {
        self.as_ref().map(T::copy)
    }

    #[inline]
    fn copy_from(&mut self, source: &Self) {
        match (self, source) {
            (Some(value), Some(source)) => value.copy_from(source),
            (this, _) => *this = source.copy(),
        }
    }

    #[inline]
    fn encode(&self, out: &mut Encoder<'_>) {
        u32::from(self.is_some()).encode(out);
        if let Some(value) = self {
            value.encode(out);
        }
    }

    #[inline(always)]
    fn pack(&self, out: &mut Packer<'_>) {
        u32::from(self.is_some()).pack(out);
        if let Some(value) = self {
            value.pack(out);
        }
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        match u32::decode(input)? {
            0 => Ok(None),
            1 => T::decode(input).map(Some),
            tag => Err(DecodeError::unknown_variant("Option", tag)),
        }
    }

    fn describe(&self) -> Value {
        Value::Option(self.as_ref().map(|value| Box::new(value.describe())))
    }

    #[inline]
    fn heap_size(&self) -> usize {
        self.as_ref().map_or(0, T::heap_size)
    }

    fn to_snapshot(&mut self) -> Self {
        self.as_mut().map(T::to_snapshot)
    }

    #[inline]
    fn save_snapshot(&mut self, snapshot: &mut Self) {
        match (self, snapshot) {
            (Some(value), Some(snapshot)) => value.save_snapshot(snapshot),
            (this, snapshot) => *snapshot = this.to_snapshot(),
        }
    }

    #[inline]
    fn release_snapshot(&mut self) {
        release_items(self.as_mut_slice());
    }
}

impl<T: State, E: State> State for Result<T, E> {
    fn copy(&self) -> Self {
        self.as_ref().map(T::copy).map_err(E::copy)
    }

    fn copy_from(&mut self, source: &Self) {
        match (self, source) {
            (Ok(value), Ok(source)) => value.copy_from(source),
            (Err(error), Err(source)) => error.copy_from(source),
            (this, _) => *this = source.copy(),
        }
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        u32::from(self.is_err()).encode(out);
        match self {
            Ok(value) => value.encode(out),
            Err(error) => error.encode(out),
        }
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        match u32::decode(input)? {
            0 => T::decode(input).map(Ok),
            1 => E::decode(input).map(Err),
            tag => Err(DecodeError::unknown_variant("Result", tag)),
        }
    }

    fn describe(&self) -> Value {
        match self {
            Ok(value) => Value::variant("Ok").field("0", value.describe()),
            Err(error) => Value::variant("Err").field("0", error.describe()),
        }
    }

    fn heap_size(&self) -> usize {
        self.as_ref().map_or_else(E::heap_size, T::heap_size)
    }
}

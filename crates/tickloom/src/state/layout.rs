//! Facts about a type's memory, and the bulk operations that they make safe.
//!
//! This and `cache` are the only unsafe code in `state`. Safe Rust copies a slice with one `memcpy`
//! only if its items are `Copy`, which a state need not be, and cannot look at a struct as bytes at all.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::{needs_drop, offset_of};

use super::State;

/// What is known about the memory of `T`. Not for use outside the derive.
///
/// The parameter is invariant, so no impl can pass off another type's layout as its own.
#[doc(hidden)]
pub struct Layout<T>(Shape, PhantomData<fn(T) -> T>);

/// A [`Layout`] without its type.
#[derive(Clone, Copy)]
pub struct Shape {
    size: usize,
    /// Copying the bytes gives an equal value, and there is nothing to drop.
    pub(super) plain: bool,
    /// A bound on the size of the encoding. A type that has one implements [`State::pack`].
    pub(super) max_encoded: Option<usize>,
    /// Every byte belongs to a number: there is no padding, tag or pointer.
    pub(super) dense: bool,
    /// Dense, with the fields in declared order: on a little-endian machine, and NaNs apart, the
    /// memory is the encoding.
    pub(super) in_order: bool,
    pub(super) has_floats: bool,
    /// Bit N is set if 32-bit word N holds a float's exponent on a little-endian machine. Complete
    /// for types of up to [`Shape::MAPPED_SIZE`].
    pub(super) float_words: u128,
}

impl Shape {
    pub(super) const MAPPED_SIZE: usize = 4 * u128::BITS as usize;

    const fn empty(size: usize) -> Self {
        Self {
            size,
            plain: true,
            max_encoded: Some(0),
            dense: true,
            in_order: true,
            has_floats: false,
            float_words: 0,
        }
    }

    const fn float_words_at(self, offset: usize) -> u128 {
        if offset < Self::MAPPED_SIZE { self.float_words << (offset / 4) } else { 0 }
    }
}

const TAG_SIZE: Option<usize> = Some(size_of::<u32>());

const fn add(first: Option<usize>, second: Option<usize>) -> Option<usize> {
    match (first, second) {
        (Some(first), Some(second)) => first.checked_add(second),
        _ => None,
    }
}

impl<T> Layout<T> {
    /// Promises nothing.
    pub const OPAQUE: Self = Self::tagged(false, None);

    const fn new(shape: Shape) -> Self {
        Self(shape, PhantomData)
    }

    const fn tagged(plain: bool, max_encoded: Option<usize>) -> Self {
        let plain = plain && !needs_drop::<T>();
        let empty = Shape::empty(size_of::<T>());
        Self::new(Shape { plain, max_encoded, dense: false, in_order: false, ..empty })
    }

    pub const fn shape(self) -> Shape {
        self.0
    }

    /// # Safety
    ///
    /// `fields` holds the offset and shape of every field of the struct `T`, in declared order.
    pub const unsafe fn of_struct(mut fields: &[(usize, Shape)]) -> Self {
        let mut whole = Shape::empty(size_of::<T>());
        let mut covered = 0;
        while let [(offset, field), rest @ ..] = fields {
            whole.plain &= field.plain;
            whole.max_encoded = add(whole.max_encoded, field.max_encoded);
            whole.dense &= field.dense;
            whole.in_order &= field.in_order && (*offset == covered || field.size == 0);
            whole.has_floats |= field.has_floats;
            whole.float_words |= field.float_words_at(*offset);
            covered += field.size;
            fields = rest;
        }
        whole.plain &= !needs_drop::<T>();
        whole.dense &= covered == whole.size;
        whole.in_order &= whole.dense;
        Self::new(whole)
    }

    /// # Safety
    ///
    /// `fields` holds the shape of every field of every variant of the enum `T`.
    pub const unsafe fn of_enum(mut fields: &[Shape]) -> Self {
        let mut max_encoded = TAG_SIZE;
        let mut plain = true;
        while let [field, rest @ ..] = fields {
            plain &= field.plain;
            max_encoded = add(max_encoded, field.max_encoded);
            fields = rest;
        }
        Self::tagged(plain, max_encoded)
    }
}

impl<T: Copy> Layout<T> {
    /// For a value that holds no float and always encodes to `max_encoded` bytes.
    pub(super) const fn copied(max_encoded: usize) -> Self {
        Self::tagged(true, Some(max_encoded))
    }
}

macro_rules! numbers {
    ($($number:ty: $float_words:literal),*) => {$(
        impl Layout<$number> {
            pub(super) const NUMBER: Self = Self::new(Shape {
                max_encoded: Some(size_of::<$number>()),
                has_floats: $float_words != 0,
                float_words: $float_words,
                ..Shape::empty(size_of::<$number>())
            });
        }
    )*};
}

numbers!(u8: 0, u16: 0, u32: 0, u64: 0, u128: 0, i8: 0, i16: 0, i32: 0, i64: 0, i128: 0);
numbers!(bool: 0, char: 0, f32: 0b1, f64: 0b10);

impl<T: State, const N: usize> Layout<[T; N]> {
    pub(super) const ARRAY: Self = {
        let item = T::LAYOUT.shape();
        let mut whole = Shape { size: size_of::<[T; N]>(), float_words: 0, ..item };
        if let Some(size) = item.max_encoded {
            whole.max_encoded = size.checked_mul(N);
        }
        let mut index = 0;
        while index < N && index < u128::BITS as usize {
            whole.float_words |= item.float_words_at(index * item.size);
            index += 1;
        }
        Self::new(whole)
    };
}

impl<T: State> Layout<Option<T>> {
    pub(super) const OPTION: Self =
        Self::tagged(T::LAYOUT.shape().plain, add(TAG_SIZE, T::LAYOUT.shape().max_encoded));
}

macro_rules! struct_layout {
    ($type:ty, [$($parameter:ident)*], $($field:tt: $item:ident),*) => {
        impl<$($parameter: State),*> Layout<$type> {
            // SAFETY: each use of this macro below lists all of the type's fields, in order.
            pub(super) const STRUCT: Self = unsafe {
                Self::of_struct(&[$((offset_of!($type, $field), $item::LAYOUT.shape())),*])
            };
        }
    };
}

macro_rules! tuple_layout {
    ($($item:ident $position:tt)*) => {
        struct_layout!(($($item,)*), [$($item)*], $($position: $item),*);
    };
}

struct_layout!(std::cmp::Reverse<T>, [T], 0: T);
struct_layout!(std::num::Saturating<T>, [T], 0: T);
struct_layout!(std::num::Wrapping<T>, [T], 0: T);
struct_layout!(std::ops::Range<T>, [T], start: T, end: T);
super::impls::for_each_tuple!(tuple_layout);

/// Whether `T` can be copied as bytes.
pub(super) const fn is_plain<T: State>() -> bool {
    const { T::LAYOUT.shape().plain }
}

/// Copies each item of `source` over its counterpart, with one `memcpy` if they are plain.
#[inline]
pub(super) fn copy_slice<T: State>(target: &mut [T], source: &[T]) {
    assert_eq!(target.len(), source.len());
    if is_plain::<T>() {
        // SAFETY: the slices are equally long, and cannot overlap because one is exclusive. Plain
        // values may be duplicated, and overwritten without being dropped.
        unsafe { target.as_mut_ptr().copy_from_nonoverlapping(source.as_ptr(), source.len()) }
    } else {
        target.iter_mut().zip(source).for_each(|(target, source)| target.copy_from(source));
    }
}

/// Appends a copy of each item of `source`, with one `memcpy` if they are plain.
#[inline]
pub(super) fn append_copies<T: State>(target: &mut Vec<T>, source: &[T]) {
    if is_plain::<T>() {
        target.reserve(source.len());
        let end = target.len();
        // SAFETY: `reserve` made room past the end, which `source` cannot borrow. Plain values may
        // be duplicated, so the new items are initialised when the length comes to include them.
        unsafe {
            target.as_mut_ptr().add(end).copy_from_nonoverlapping(source.as_ptr(), source.len());
            target.set_len(end + source.len());
        }
    } else {
        target.extend(source.iter().map(T::copy));
    }
}

/// Replaces the items from `start` on with copies of `source`, reusing their memory.
#[inline]
pub(super) fn replace_from<T: State>(target: &mut Vec<T>, start: usize, source: &[T]) {
    target.truncate(if is_plain::<T>() { start } else { start + source.len() });
    let (reused, added) = source.split_at(target.len() - start);
    copy_slice(&mut target[start..], reused);
    append_copies(target, added);
}

/// The memory of `items`, if all of it is numbers.
#[inline]
pub(super) fn as_bytes<T: State>(items: &[T]) -> Option<&[u8]> {
    // SAFETY: a dense type consists of numbers alone, so every byte is initialised and none can
    // change behind a shared reference.
    const { T::LAYOUT.shape().dense }
        .then(|| unsafe { std::slice::from_raw_parts(items.as_ptr().cast(), size_of_val(items)) })
}

/// Runs `work`, compiled for AVX2 as far as it is inlined, if this processor has that.
#[inline]
pub(super) fn with_wide_vectors<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn wide<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor was just found to have the feature.
        return unsafe { wide(work) };
    }
    work()
}

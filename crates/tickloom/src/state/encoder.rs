//! Writes the canonical encoding, a block at a time, to a hasher or to memory.

use super::State;
use super::layout::{self, Shape};
use crate::Tick;

/// Small enough for the stack and the first-level cache, big enough to hide a call to the sink.
const BLOCK_SIZE: usize = 8192;

/// The canonical encoding of `state` at `tick`: the tick as a `u32`, then the fields in order.
pub fn encode<S: State>(tick: Tick, state: &S) -> Vec<u8> {
    let mut bytes = Vec::new();
    stream(tick, state, &mut |block| bytes.extend_from_slice(block));
    bytes
}

/// The encoding of `value` alone, with no tick.
pub(crate) fn encode_value<S: State>(value: &S) -> Vec<u8> {
    let mut bytes = Vec::new();
    Encoder::run(&mut |block| bytes.extend_from_slice(block), |out| value.encode(out));
    bytes
}

/// Hands `sink` the bytes that [`encode`] returns, without allocating.
pub(super) fn stream<S: State>(tick: Tick, state: &S, sink: &mut dyn FnMut(&[u8])) -> Written {
    Encoder::run(sink, |out| {
        tick.encode(out);
        state.encode(out);
    })
}

/// What an encoder has seen.
#[derive(Clone, Copy, Default)]
pub(super) struct Written {
    pub size: usize,
    pub nan: bool,
}

/// Where [`State::encode`] writes. Numbers and containers write themselves: `self.gold.encode(out)`.
pub struct Encoder<'a> {
    block: &'a mut [u8; BLOCK_SIZE],
    used: usize,
    sink: &'a mut dyn FnMut(&[u8]),
    written: Written,
}

impl Encoder<'_> {
    pub(super) fn run(
        sink: &mut dyn FnMut(&[u8]),
        write: impl FnOnce(&mut Encoder<'_>),
    ) -> Written {
        let block = &mut [0; BLOCK_SIZE];
        let mut out = Encoder { block, used: 0, sink, written: Written::default() };
        write(&mut out);
        out.flush();
        out.written
    }

    /// Writes `bytes` as they are, with no length.
    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        match self.block.get_mut(self.used..self.used + bytes.len()) {
            Some(room) => {
                room.copy_from_slice(bytes);
                self.used += bytes.len();
            }
            None => self.pass_on(bytes),
        }
    }

    /// Writes the length of a container, as a `u32`.
    ///
    /// # Panics
    ///
    /// If it does not fit.
    #[inline]
    pub fn length(&mut self, length: usize) {
        u32::try_from(length).expect("a container in a state holds under 2^32 items").encode(self);
    }

    /// Writes `items` one after another, with no length, in bulk if they are plain data.
    #[inline]
    pub fn items<T: State>(&mut self, items: &[T]) {
        match const { T::LAYOUT.shape() } {
            Shape { max_encoded: Some(0), .. } => {}
            Shape { max_encoded: Some(size @ ..=BLOCK_SIZE), .. } if items.len() >= 64 / size => {
                self.bounded_items(items);
            }
            _ => self.one_by_one(items),
        }
    }

    pub(super) fn note_nan(&mut self) {
        self.written.nan = true;
    }

    #[inline]
    fn one_by_one<T: State>(&mut self, items: &[T]) {
        items.iter().for_each(|item| item.encode(self));
    }

    /// Takes a block of items at once on the bet that it holds no NaN, and one by one if it does.
    fn bounded_items<T: State>(&mut self, items: &[T]) {
        let shape = const { T::LAYOUT.shape() };
        let is_encoding = shape.in_order && cfg!(target_endian = "little");
        if is_encoding
            && !shape.has_floats
            && let Some(bytes) = layout::as_bytes(items)
        {
            return self.bytes(bytes);
        }
        let sieve = NanSieve::worth_making(items);
        for items in items.chunks(BLOCK_SIZE / max_encoded::<T>()) {
            let done = match sieve.as_ref().zip(layout::as_bytes(items)) {
                Some((sieve, bytes)) if sieve.catches(bytes) => false,
                Some((_, bytes)) if is_encoding => {
                    self.pass_on(bytes);
                    true
                }
                Some(_) => self.pack::<T, false>(items),
                None => self.pack::<T, true>(items),
            };
            if !done {
                self.one_by_one(items);
            }
        }
    }

    /// Writes items that fit in a block, unless one turns out to need [`State::encode`].
    fn pack<T: State, const MAY_HOLD_NAN: bool>(&mut self, items: &[T]) -> bool {
        let size = items.len() * max_encoded::<T>();
        if size > BLOCK_SIZE - self.used {
            self.flush();
        }
        let room = &mut self.block[self.used..][..size];
        let (declined, unused) = layout::with_wide_vectors(
            #[inline(always)]
            move || {
                let mut out = Packer { room, declined: false };
                out.items(items);
                (MAY_HOLD_NAN && out.declined, out.room.len())
            },
        );
        if !declined {
            self.used += size - unused;
        }
        !declined
    }

    #[inline(never)]
    fn pass_on(&mut self, bytes: &[u8]) {
        self.flush();
        (self.sink)(bytes);
        self.written.size += bytes.len();
    }

    fn flush(&mut self) {
        if self.used > 0 {
            (self.sink)(&self.block[..self.used]);
            self.written.size += std::mem::take(&mut self.used);
        }
    }
}

/// Whether two small, plain values are equal in every field. For others, it says no.
#[inline]
pub(super) fn surely_equal<T: State>(left: &T, right: &T) -> bool {
    let pack = |value: &T| {
        let mut bytes = [0; 32];
        let room = bytes.get_mut(..const { T::LAYOUT.shape().max_encoded }?)?;
        let mut out = Packer { room, declined: false };
        value.pack(&mut out);
        (!out.declined).then_some(bytes)
    };
    pack(left).is_some_and(|left| Some(left) == pack(right))
}

const fn max_encoded<T: State>() -> usize {
    const {
        match T::LAYOUT.shape().max_encoded {
            Some(size) => size,
            None => 0,
        }
    }
}

/// Writes a value into memory that is known to fit it, so that offsets are constants and bounds
/// checks vanish. Not for use outside the derive.
#[doc(hidden)]
pub struct Packer<'a> {
    room: &'a mut [u8],
    declined: bool,
}

impl Packer<'_> {
    #[inline(always)]
    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        let (room, rest) = std::mem::take(&mut self.room).split_at_mut(bytes.len());
        room.copy_from_slice(bytes);
        self.room = rest;
    }

    #[inline(always)]
    pub(super) fn items<T: State>(&mut self, items: &[T]) {
        for item in items {
            let size = max_encoded::<T>();
            let room = std::mem::take(&mut self.room);
            let mut out = Packer { room: &mut room[..size], declined: false };
            item.pack(&mut out);
            self.declined |= out.declined;
            let used = size - out.room.len();
            self.room = &mut room[used..];
        }
    }

    /// Sends this value down the ordinary path instead, if `condition` holds.
    #[inline(always)]
    pub(super) fn decline_if(&mut self, condition: bool) {
        self.declined |= condition;
    }
}

/// Finds NaNs in a block of rows by masking its words, which vectorises whatever the rows' fields.
#[repr(align(64))]
struct NanSieve([u32; BLOCK_SIZE / 4]);

impl NanSieve {
    fn worth_making<T: State>(items: &[T]) -> Option<Self> {
        let shape = const { T::LAYOUT.shape() };
        let applies = shape.dense
            && shape.has_floats
            && size_of::<T>() <= Shape::MAPPED_SIZE
            && cfg!(target_endian = "little");
        (applies && size_of_val(items) >= 4 * BLOCK_SIZE).then(|| {
            Self(std::array::from_fn(|word| {
                let is_float = (shape.float_words >> (word % (size_of::<T>() / 4))) & 1 == 1;
                if is_float { u32::MAX >> 1 } else { 0 }
            }))
        })
    }

    /// Never misses a NaN. It also catches an `f64` beyond 2^1017, which costs only time.
    fn catches(&self, rows: &[u8]) -> bool {
        let words = rows.as_chunks().0.iter().zip(&self.0);
        let largest = layout::with_wide_vectors(
            #[inline(always)]
            || words.fold(0, |largest, (word, mask)| largest.max(u32::from_le_bytes(*word) & mask)),
        );
        largest > f32::INFINITY.to_bits()
    }
}

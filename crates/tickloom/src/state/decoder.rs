//! Reads the canonical encoding, from bytes that may be hostile.

use std::fmt;

use super::State;
use crate::{Tick, limits};

/// Decoding may allocate this much, and [`MEMORY_PER_INPUT_BYTE`] more for each byte of input. A
/// `None` takes 4 bytes to write and any amount to hold, so the input's size alone is no bound.
const BASE_MEMORY: usize = 16 << 20;
const MEMORY_PER_INPUT_BYTE: usize = 256;
/// What an item costs at least, so that zero-sized ones cannot be had by the billion.
const MIN_ITEM_COST: usize = 16;

/// Reads what [`encode`](super::encode) wrote into `state`, and returns the tick.
///
/// `state` should be fresh from the game's `start`, which is where its [`Static`](super::Static)
/// parts come from. After an error it holds a mix of old and new fields.
pub fn decode<S: State>(bytes: &[u8], state: &mut S) -> Result<Tick, DecodeError> {
    let memory = bytes.len().saturating_mul(MEMORY_PER_INPUT_BYTE).saturating_add(BASE_MEMORY);
    let mut input = Decoder { rest: bytes, levels_left: limits::NESTING, memory };
    let tick = Tick::decode(&mut input)?;
    state.decode_into(&mut input)?;
    match input.rest.len() {
        0 => Ok(tick),
        extra => Err(DecodeError::new(format_args!("{extra} bytes are left over at its end"))),
    }
}

/// Where [`State::decode`] reads. Numbers and containers read themselves: `u32::decode(input)?`.
pub struct Decoder<'a> {
    rest: &'a [u8],
    levels_left: usize,
    memory: usize,
}

impl<'a> Decoder<'a> {
    /// A decoder with no limits, for bytes that this process has just written.
    pub(crate) fn trusting(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, levels_left: usize::MAX, memory: usize::MAX }
    }

    /// The next `count` bytes.
    #[inline]
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], DecodeError> {
        self.rest.split_off(..count).ok_or_else(DecodeError::truncated)
    }

    /// The next `N` bytes.
    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or_else(DecodeError::truncated)?;
        self.rest = rest;
        Ok(*bytes)
    }

    /// The length of a container whose items take `item_size` bytes of memory each. A length far
    /// beyond what the input could describe is refused, so it is safe to allocate and loop by.
    pub fn length(&mut self, item_size: usize) -> Result<usize, DecodeError> {
        let length = u32::decode(self)? as usize;
        // An item that has bytes of its own in the input is already bounded by them.
        let is_backed = length <= self.rest.len() && item_size > 0;
        let cost = if is_backed { item_size } else { item_size.max(MIN_ITEM_COST) };
        self.allocate(length.saturating_mul(cost))?;
        Ok(length)
    }

    /// Runs `read` one level deeper. A type that can contain itself must decode through this.
    pub fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        if self.levels_left == 0 {
            return Err(DecodeError::too_deep());
        }
        self.levels_left -= 1;
        let result = read(self);
        self.levels_left += 1;
        result
    }

    pub(super) fn allocate(&mut self, size: usize) -> Result<(), DecodeError> {
        self.memory = self.memory.checked_sub(size).ok_or_else(DecodeError::too_many_items)?;
        Ok(())
    }
}

/// Why some bytes are not a state of this game, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    path: String,
    reason: String,
}

impl DecodeError {
    /// An error with a reason like "a speed is negative".
    #[cold]
    pub fn new(reason: impl fmt::Display) -> Self {
        Self(Box::new(Details { path: String::new(), reason: reason.to_string() }))
    }

    /// The error for a `tag` that names no variant of the enum `name`.
    #[cold]
    pub fn unknown_variant(name: &str, tag: u32) -> Self {
        Self::new(format_args!("`{name}` has no variant number {tag}"))
    }

    #[cold]
    pub(crate) fn truncated() -> Self {
        Self::new("it ends too early")
    }

    #[cold]
    pub(crate) fn too_deep() -> Self {
        Self::new(format_args!("it nests more than {} deep", limits::NESTING))
    }

    #[cold]
    pub(crate) fn too_many_items() -> Self {
        Self::new("it claims far more items than its bytes could hold")
    }

    pub(crate) fn reason(&self) -> &str {
        &self.0.reason
    }

    /// Records that this happened inside the field `name`.
    #[cold]
    #[must_use]
    pub fn in_field(mut self, name: &str) -> Self {
        self.0.path.insert_str(0, &format!(".{name}"));
        self
    }

    /// Records that this happened inside the item at `index`.
    #[cold]
    #[must_use]
    pub fn in_item(mut self, index: usize) -> Self {
        self.0.path.insert_str(0, &format!("[{index}]"));
        self
    }

    /// Where it happened, like `buildings[17].owner`. Empty for the state as a whole.
    pub fn path(&self) -> &str {
        self.0.path.trim_start_matches('.')
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path() {
            "" => write!(formatter, "cannot decode the state: {}", self.0.reason),
            path => write!(formatter, "cannot decode the state at `{path}`: {}", self.0.reason),
        }
    }
}

impl std::error::Error for DecodeError {}

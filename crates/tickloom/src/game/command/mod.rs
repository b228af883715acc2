//! Commands as bytes: written by `postcard`, and read within limits, since they may be hostile.
//!
//! Every machine must skip the same commands, so nothing here depends on the width of a pointer or
//! the size of a type. `postcard`'s own reader does: it takes longer lengths on 64 bits than on 32.

#[cfg(test)]
mod tests;

use serde::Serialize;
use serde::de::{DeserializeOwned, Visitor};

use crate::limits;
use crate::state::DecodeError;
use crate::state::with_serde::read::{Reader, Source};

/// Replaces the content of `bytes` with `command`, reusing its memory. It is an error if every
/// machine would skip the result.
#[inline]
pub(crate) fn encode<C>(command: &C, bytes: &mut Vec<u8>) -> Result<(), String>
where
    C: Serialize + DeserializeOwned,
{
    bytes.clear();
    *bytes = postcard::to_extend(command, std::mem::take(bytes)).map_err(|it| it.to_string())?;
    check::<C>(bytes).map_err(|reason| format!("nobody could decode it: {reason}"))
}

/// The command at the front of `bytes`. Every machine skips the same undecodable commands.
#[inline]
pub(crate) fn decode<C: DeserializeOwned>(bytes: &[u8]) -> Option<C> {
    read(bytes).ok()
}

/// Says why [`decode`] would skip `bytes`, if it would.
#[inline]
fn check<C: DeserializeOwned>(bytes: &[u8]) -> Result<(), String> {
    read::<C>(bytes).map(drop).map_err(|error| error.reason().to_owned())
}

#[inline]
fn read<C: DeserializeOwned>(bytes: &[u8]) -> Result<C, DecodeError> {
    let items_left = bytes.len().saturating_add(limits::EMPTY_ITEMS);
    C::deserialize(Reader(&mut Postcard { rest: bytes, levels_left: limits::NESTING, items_left }))
}

struct Postcard<'a> {
    rest: &'a [u8],
    levels_left: usize,
    /// For all containers together. Each item owns a byte of the command unless it is empty, like
    /// `()`, so this bounds time and memory by the command's size.
    items_left: usize,
}

impl<'a> Postcard<'a> {
    #[inline]
    fn bytes(&mut self) -> Result<&'a [u8], DecodeError> {
        let length = self.scalar::<u32>()? as usize;
        self.rest.split_off(..length).ok_or_else(DecodeError::truncated)
    }

    #[inline]
    fn str(&mut self) -> Result<&'a str, DecodeError> {
        str::from_utf8(self.bytes()?).map_err(|_| DecodeError::new("a text is not UTF-8"))
    }
}

impl Source for Postcard<'_> {
    const VOUCHES_FOR_LENGTHS: bool = true;

    #[inline]
    fn scalar<T: DeserializeOwned>(&mut self) -> Result<T, DecodeError> {
        let (value, rest) = postcard::take_from_bytes(self.rest).map_err(DecodeError::new)?;
        self.rest = rest;
        Ok(value)
    }

    fn character(&mut self) -> Result<char, DecodeError> {
        self.str()?.parse().map_err(DecodeError::new)
    }

    fn text<'de, V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value, DecodeError> {
        visitor.visit_str(self.str()?)
    }

    fn blob<'de, V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value, DecodeError> {
        visitor.visit_bytes(self.bytes()?)
    }

    #[inline]
    fn length(&mut self) -> Result<usize, DecodeError> {
        let length = self.scalar::<u32>()? as usize;
        self.items_left =
            self.items_left.checked_sub(length).ok_or_else(DecodeError::too_many_items)?;
        Ok(length)
    }

    #[inline]
    fn tag(&mut self, _count: usize) -> Result<u32, DecodeError> {
        self.scalar()
    }

    #[inline]
    fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        self.levels_left = self.levels_left.checked_sub(1).ok_or_else(DecodeError::too_deep)?;
        let result = read(self);
        self.levels_left += 1;
        result
    }
}

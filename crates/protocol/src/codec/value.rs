//! How values become bytes: integers as LEB128, everything else built from those.

use std::time::Duration;

use crate::{PlayerId, PlayerSet, Tick, limits};

/// Why bytes from the network or a file could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WireError {
    /// The bytes end in the middle of a value.
    #[error("the data ends in the middle of a value")]
    Truncated,
    /// A value is impossible.
    #[error("{0} is out of range")]
    Invalid(&'static str),
    /// A required part is absent.
    #[error("{0} is missing")]
    Missing(&'static str),
    /// A later version wrote something that this one may not skip.
    #[error(
        "{family} of kind {kind} is unknown to this version of Tickloom; a newer one is needed"
    )]
    Unknown {
        /// What was being read, such as "a log entry".
        family: &'static str,
        /// The number of its kind.
        kind: u64,
    },
}

/// A value with a form on the wire. It may borrow from the bytes that it was read from.
pub trait Wire<'a>: Sized {
    /// Appends the value.
    fn put(&self, out: &mut Vec<u8>);

    /// Reads a value from the front of `input`, and advances past it.
    fn take(input: &mut &'a [u8]) -> Result<Self, WireError>;
}

/// Splits `count` bytes off the front of `input`.
#[inline]
pub(crate) fn take_bytes<'a>(input: &mut &'a [u8], count: u64) -> Result<&'a [u8], WireError> {
    let count = usize::try_from(count).map_err(|_| WireError::Truncated)?;
    input.split_off(..count).ok_or(WireError::Truncated)
}

impl Wire<'_> for u64 {
    #[inline]
    fn put(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    #[inline]
    fn take(input: &mut &[u8]) -> Result<Self, WireError> {
        let (mut value, mut shift) = (0, 0);
        loop {
            let byte = *input.split_off_first().ok_or(WireError::Truncated)?;
            if shift == 63 && byte > 1 {
                return Err(WireError::Invalid("a number"));
            }
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
            shift += 7;
        }
    }
}

/// Puts a type on the wire as one number.
macro_rules! as_number {
    ($type:ty, $name:literal, $to:expr, $from:expr) => {
        impl Wire<'_> for $type {
            #[inline]
            fn put(&self, out: &mut Vec<u8>) {
                let to: fn(Self) -> u64 = $to;
                to(*self).put(out);
            }

            #[inline]
            fn take(input: &mut &[u8]) -> Result<Self, WireError> {
                let from: fn(u64) -> Option<Self> = $from;
                from(u64::take(input)?).ok_or(WireError::Invalid($name))
            }
        }
    };
}

as_number!(u8, "a number", u64::from, |number| number.try_into().ok());
as_number!(u32, "a number", u64::from, |number| number.try_into().ok());
// Zigzag, so that a small negative number is short too.
as_number!(i32, "a number", |signed| ((signed << 1 ^ signed >> 31) as u32).into(), |number| {
    u32::try_from(number).ok().map(|zigzag| (zigzag >> 1) as i32 ^ -((zigzag & 1) as i32))
});
as_number!(bool, "a flag", u64::from, |number| (number < 2).then_some(number == 1));
as_number!(Tick, "a tick", |tick| tick.get().into(), |number| {
    number.try_into().ok().map(Tick::new)
});
as_number!(PlayerId, "a seat", |player| player.get().into(), |number| {
    (number < limits::SEATS as u64).then(|| PlayerId::new(number as u8))
});
as_number!(PlayerSet, "a set of seats", |set| set.0, |bits| Some(PlayerSet(bits)));
as_number!(
    Duration,
    "a duration",
    |duration| duration.as_micros().try_into().unwrap_or(u64::MAX),
    |micros| Some(Duration::from_micros(micros))
);

impl<const N: usize> Wire<'_> for [u8; N] {
    fn put(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self);
    }

    fn take(input: &mut &[u8]) -> Result<Self, WireError> {
        take_bytes(input, N as u64)?.try_into().map_err(|_| WireError::Truncated)
    }
}

impl<'a> Wire<'a> for &'a [u8] {
    #[inline]
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u64).put(out);
        out.extend_from_slice(self);
    }

    #[inline]
    fn take(input: &mut &'a [u8]) -> Result<Self, WireError> {
        let length = u64::take(input)?;
        take_bytes(input, length)
    }
}

impl Wire<'_> for Vec<u8> {
    fn put(&self, out: &mut Vec<u8>) {
        self.as_slice().put(out);
    }

    fn take(input: &mut &[u8]) -> Result<Self, WireError> {
        <&[u8]>::take(input).map(<[u8]>::to_vec)
    }
}

impl Wire<'_> for String {
    fn put(&self, out: &mut Vec<u8>) {
        self.as_bytes().put(out);
    }

    fn take(input: &mut &[u8]) -> Result<Self, WireError> {
        Self::from_utf8(Wire::take(input)?).map_err(|_| WireError::Invalid("a character"))
    }
}

impl<'a, T: Wire<'a>> Wire<'a> for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        if let Some(value) = self {
            value.put(out);
        }
    }

    fn take(input: &mut &'a [u8]) -> Result<Self, WireError> {
        bool::take(input)?.then(|| T::take(input)).transpose()
    }
}

impl<'a, T: Wire<'a>> Wire<'a> for Box<T> {
    fn put(&self, out: &mut Vec<u8>) {
        T::put(self, out);
    }

    fn take(input: &mut &'a [u8]) -> Result<Self, WireError> {
        T::take(input).map(Box::new)
    }
}

/// A value behind its length, so that it can grow although other fields follow it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Enclosed<T>(pub T);

impl<'a, T: Wire<'a>> Wire<'a> for Enclosed<T> {
    fn put(&self, out: &mut Vec<u8>) {
        let mut bytes = Vec::new();
        self.0.put(&mut bytes);
        bytes.put(out);
    }

    fn take(input: &mut &'a [u8]) -> Result<Self, WireError> {
        T::take(&mut <&[u8]>::take(input)?).map(Self)
    }
}

/// A value that a list holds at most once for each seat, which bounds what a false count costs.
pub(crate) trait PerSeat {}

impl PerSeat for String {}
impl<T: PerSeat> PerSeat for Enclosed<T> {}

impl<'a, T: Wire<'a> + PerSeat> Wire<'a> for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u64).put(out);
        self.iter().for_each(|item| item.put(out));
    }

    fn take(input: &mut &'a [u8]) -> Result<Self, WireError> {
        match u64::take(input)? {
            count if count > limits::SEATS as u64 => Err(WireError::Invalid("the number of seats")),
            count => (0..count).map(|_| T::take(input)).collect(),
        }
    }
}

/// Reads a field that was added to the end of a body. An older writer ends the body before it.
#[inline]
pub(crate) fn take_added<'a, T: Wire<'a> + Default>(input: &mut &'a [u8]) -> Result<T, WireError> {
    if input.is_empty() { Ok(T::default()) } else { T::take(input) }
}

/// Whether an added field can be left out. While all can, the bytes are those of the first version.
#[inline]
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Puts a struct on the wire as the listed fields, in order.
///
/// Fields after a semicolon were added since the first version, and have their default if absent.
/// A struct with such fields must be the last thing in its body, or be [`Enclosed`].
macro_rules! wire_struct {
    ($type:ty { $($field:tt),* $(,)? $(; $($added:ident),+)? }) => {
        impl $crate::codec::Wire<'_> for $type {
            #[inline]
            fn put(&self, out: &mut Vec<u8>) {
                $($crate::codec::Wire::put(&self.$field, out);)*
                $(if $(!$crate::codec::is_default(&self.$added))||+ {
                    $($crate::codec::Wire::put(&self.$added, out);)+
                })?
            }

            #[inline]
            fn take(input: &mut &[u8]) -> Result<Self, $crate::codec::WireError> {
                Ok(Self {
                    $($field: $crate::codec::Wire::take(input)?,)*
                    $($($added: $crate::codec::take_added(input)?,)+)?
                })
            }
        }
    };
}

/// Puts an enum on the wire as a number and then the variant's fields.
macro_rules! wire_enum {
    ($type:ty, $family:literal { $($number:literal => $variant:ident $({ $($field:ident),* })?),* $(,)? }) => {
        impl $crate::codec::Wire<'_> for $type {
            #[inline]
            fn put(&self, out: &mut Vec<u8>) {
                match self {
                    $(Self::$variant $({ $($field),* })? => {
                        <u64 as $crate::codec::Wire>::put(&$number, out);
                        $($($crate::codec::Wire::put($field, out);)*)?
                    })*
                }
            }

            #[inline]
            fn take(input: &mut &[u8]) -> Result<Self, $crate::codec::WireError> {
                match <u64 as $crate::codec::Wire>::take(input)? {
                    $($number => Ok(Self::$variant $({
                        $($field: $crate::codec::Wire::take(input)?),*
                    })?),)*
                    kind => Err($crate::codec::WireError::Unknown { family: $family, kind }),
                }
            }
        }
    };
}

pub(crate) use {wire_enum, wire_struct};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_leb128() {
        // The examples of the DWARF 5 standard, table 7.7.
        for (number, bytes) in
            [(2_u64, &[2_u8][..]), (127, &[127]), (128, &[128, 1]), (12_857, &[185, 100])]
        {
            let mut out = Vec::new();
            number.put(&mut out);
            assert_eq!(out, bytes);
            assert_eq!(u64::take(&mut &out[..]), Ok(number));
        }
    }

    #[test]
    fn signed_numbers_are_zigzag() {
        // The examples of the Protocol Buffers guide to encoding.
        for (signed, unsigned) in
            [(0, 0), (-1, 1), (1, 2), (-2, 3), (i32::MAX, u32::MAX - 1), (i32::MIN, u32::MAX)]
        {
            let mut out = Vec::new();
            signed.put(&mut out);
            assert_eq!(u32::take(&mut &out[..]), Ok(unsigned));
            assert_eq!(i32::take(&mut &out[..]), Ok(signed));
        }
    }

    #[test]
    fn number_beyond_64_bits_is_refused() {
        let mut bytes = vec![0xff; 9];
        bytes.push(1);
        assert_eq!(u64::take(&mut &bytes[..]), Ok(u64::MAX));
        bytes[9] = 2;
        assert_eq!(u64::take(&mut &bytes[..]), Err(WireError::Invalid("a number")));
    }

    #[test]
    fn false_length_is_refused_before_anything_is_allocated() {
        let mut bytes = Vec::new();
        u64::MAX.put(&mut bytes);
        assert_eq!(Vec::<u8>::take(&mut &bytes[..]), Err(WireError::Truncated));
    }
}

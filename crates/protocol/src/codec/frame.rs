//! Frames: a kind, a length and a body. Header fields, log entries and messages are all frames.
//!
//! This is what lets formats grow. A reader skips an unknown odd kind, refuses an unknown even one,
//! and ignores bytes at the end of a body that it knows.

use super::value::{Wire, WireError, take_bytes};

/// One frame, not yet decoded.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// What the body is.
    pub kind: u64,
    /// The fields.
    pub body: &'a [u8],
    /// The whole frame's size in bytes.
    pub size: usize,
}

impl<'a> Frame<'a> {
    /// The frame at the front of `bytes`, or `None` while part of it is still to come. A body that
    /// claims more than `max_body` bytes is an error at once, so that nobody waits for it.
    #[inline(always)]
    pub fn first(bytes: &'a [u8], max_body: usize) -> Result<Option<Self>, WireError> {
        // Nearly every frame has a kind and a length of one byte each.
        if let [kind @ ..0x80, length @ ..0x80, rest @ ..] = bytes
            && let Some(body) = rest.get(..usize::from(*length))
            && body.len() <= max_body
        {
            return Ok(Some(Self { kind: u64::from(*kind), body, size: 2 + body.len() }));
        }
        Self::first_of_any_size(bytes, max_body)
    }

    fn first_of_any_size(bytes: &'a [u8], max_body: usize) -> Result<Option<Self>, WireError> {
        let mut rest = bytes;
        let mut read = || {
            let (kind, length) = (u64::take(&mut rest)?, u64::take(&mut rest)?);
            if length > max_body as u64 {
                return Err(WireError::Invalid("the length of a frame"));
            }
            Ok((kind, take_bytes(&mut rest, length)?))
        };
        match read() {
            Ok((kind, body)) => Ok(Some(Self { kind, body, size: bytes.len() - rest.len() })),
            Err(WireError::Truncated) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Appends a frame whose body `write` appends.
    #[inline]
    pub fn put(kind: u64, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
        kind.put(out);
        let length_at = out.len();
        out.push(0);
        write(out);
        match out.len() - (length_at + 1) {
            length @ ..0x80 => out[length_at] = length as u8,
            length => Self::put_long_length(length, length_at, out),
        }
    }

    /// Moves a body along, since the one byte that was left for its length is too little.
    fn put_long_length(length: usize, length_at: usize, out: &mut Vec<u8>) {
        let body_end = out.len();
        (length as u64).put(out);
        // The last byte of the length takes the one that was left, and the others go before it.
        out[length_at] = out.pop().expect("a length has bytes");
        let more = out.len() - body_end;
        out[length_at..].rotate_right(more);
    }
}

/// An enum whose variants are kinds of frame.
pub trait Framed<'a>: Sized {
    /// Appends the value as a frame.
    fn put_frame(&self, out: &mut Vec<u8>);

    /// Decodes a frame. It is `None` if its kind is unknown and optional.
    fn from_frame(frame: Frame<'a>) -> Result<Option<Self>, WireError>;

    /// Takes the next value from whole frames, skipping unknown optional ones.
    #[inline(always)]
    fn take_frame(input: &mut &'a [u8]) -> Result<Option<Self>, WireError> {
        while !input.is_empty() {
            let frame = Frame::first(input, usize::MAX)?.ok_or(WireError::Truncated)?;
            *input = &input[frame.size..];
            if let Some(value) = Self::from_frame(frame)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }
}

/// Declares an enum and its [`Framed`] form from one list. That is always inlined, so that a caller
/// which builds or matches a variant never holds the whole enum in memory.
///
/// Fields after a semicolon were added since the first version, and have their default if absent.
macro_rules! frames {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $name:ident $(<$life:lifetime>)? is $family:literal {
            $(
                $(#[$variant_meta:meta])*
                $kind:literal => $variant:ident $({
                    $($field:ident: $type:ty),* $(,)? $(; $($added:ident: $added_type:ty),+)?
                })?
            ),* $(,)?
        }
    ) => {
        $(#[$meta])*
        #[allow(missing_docs, reason = "each variant describes its fields")]
        $visibility enum $name $(<$life>)? {
            $($(#[$variant_meta])* $variant $({ $($field: $type,)* $($($added: $added_type,)+)? })?),*
        }

        impl<'a> $crate::codec::Framed<'a> for $name $(<$life>)? {
            #[inline(always)]
            fn put_frame(&self, out: &mut Vec<u8>) {
                match self {
                    $(Self::$variant $({ $($field,)* $($($added,)+)? })? => {
                        $crate::codec::Frame::put($kind, out, |_body| {
                            $(
                                $($crate::codec::Wire::put($field, _body);)*
                                $(if $(!$crate::codec::is_default($added))||+ {
                                    $($crate::codec::Wire::put($added, _body);)+
                                })?
                            )?
                        })
                    })*
                }
            }

            #[inline(always)]
            fn from_frame(
                frame: $crate::codec::Frame<'a>,
            ) -> Result<Option<Self>, $crate::codec::WireError> {
                let body = &mut &*frame.body;
                match frame.kind {
                    $($kind => Ok(Some(Self::$variant $({
                        $($field: $crate::codec::Wire::take(body)?,)*
                        $($($added: $crate::codec::take_added(body)?,)+)?
                    })?)),)*
                    kind if kind % 2 == 1 => Ok(None),
                    kind => Err($crate::codec::WireError::Unknown { family: $family, kind }),
                }
            }
        }
    };
}

pub(crate) use frames;

#[cfg(test)]
mod tests {
    use super::*;

    frames! {
        #[derive(Debug, PartialEq)]
        enum Sample<'a> is "a sample" {
            2 => Text { bytes: &'a [u8] },
        }
    }

    #[test]
    fn long_body_survives_the_round_trip() {
        let (bytes, mut out) = (vec![7; 300], Vec::new());
        Sample::Text { bytes: &bytes }.put_frame(&mut out);
        assert_eq!(out[..5], [2, 0xae, 2, 0xac, 2]);
        assert_eq!(Sample::take_frame(&mut &out[..]), Ok(Some(Sample::Text { bytes: &bytes })));
    }

    #[test]
    fn length_takes_as_many_bytes_as_it_needs() {
        for (size, length) in [(127, &[127][..]), (128, &[128, 1]), (16_384, &[128, 128, 1])] {
            let (body, mut out): (Vec<u8>, _) = ((0..size).map(|it| it as u8).collect(), vec![9]);
            Frame::put(2, &mut out, |out| out.extend(&body));
            assert_eq!(out, [&[9, 2], length, &body].concat());
            assert_eq!(Frame::first(&out[1..], size).unwrap().unwrap().body, body);
            assert!(Frame::first(&out[1..], size - 1).is_err());
        }
    }

    #[test]
    fn unknown_optional_kind_and_added_fields_are_skipped() {
        let bytes = [9, 2, 0, 0, 2, 3, 1, b'x', 99];
        assert_eq!(Sample::take_frame(&mut &bytes[..]), Ok(Some(Sample::Text { bytes: b"x" })));
    }

    #[test]
    fn unknown_required_kind_is_refused_by_name() {
        let error = Sample::take_frame(&mut &[8, 0][..]).unwrap_err();
        assert!(error.to_string().starts_with("a sample of kind 8 is unknown"), "{error}");
    }

    #[test]
    fn oversized_frame_is_refused_before_its_body_arrives() {
        assert!(matches!(Frame::first(&[2, 100], 100), Ok(None)));
        assert!(Frame::first(&[2, 101], 100).is_err());
    }
}

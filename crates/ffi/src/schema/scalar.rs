//! The numbers that a described struct is made of.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tickloom::State;
use tickloom::math::Fixed;
use tickloom::state::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    Fixed,
}

/// Evaluates `$body` with `$number` as the Rust type of `$scalar`.
macro_rules! with_number {
    ($scalar:expr, $number:ident => $body:expr) => {
        with_number!($scalar, $number, $body; Bool bool, U8 u8, U16 u16, U32 u32, U64 u64, I8 i8,
            I16 i16, I32 i32, I64 i64, F32 f32, F64 f64, Fixed i64)
    };
    ($scalar:expr, $number:ident, $body:expr; $($variant:ident $type:ty),*) => {
        match $scalar {
            $(Scalar::$variant => {
                type $number = $type;
                $body
            })*
        }
    };
}
pub(super) use with_number;

impl Scalar {
    pub(super) fn size(self) -> usize {
        with_number!(self, N => size_of::<N>())
    }

    /// Whether every pattern of its bits is encoded as it is.
    pub(super) fn is_integer(self) -> bool {
        !matches!(self, Self::Bool | Self::F32 | Self::F64)
    }

    pub(super) fn describe(self, memory: &[u8]) -> Value {
        match self {
            Self::Fixed => Fixed::from_raw(i64::load(memory)).describe(),
            _ => with_number!(self, N => N::load(memory).describe()),
        }
    }
}

/// A number at the front of some memory, in this processor's byte order and at any alignment.
///
/// Everything else is left to its `State` and serde impls, so that the bytes are a Rust game's.
pub(super) trait Number: State + Serialize + DeserializeOwned {
    fn load(memory: &[u8]) -> Self;
    fn store(self, memory: &mut [u8]);
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Number for $type {
            #[inline]
            fn load(memory: &[u8]) -> Self {
                Self::from_ne_bytes(*memory.first_chunk().expect("a field is inside its struct"))
            }

            #[inline]
            fn store(self, memory: &mut [u8]) {
                memory[..size_of::<Self>()].copy_from_slice(&self.to_ne_bytes());
            }
        }
    )*};
}
numbers!(u8, u16, u32, u64, i8, i16, i32, i64, f32, f64);

impl Number for bool {
    #[inline]
    fn load(memory: &[u8]) -> Self {
        memory[0] != 0
    }

    #[inline]
    fn store(self, memory: &mut [u8]) {
        memory[0] = self.into();
    }
}

//! `State` for numbers, and for small values that are encoded as numbers.

use std::cmp::Ordering;
use std::marker::PhantomData;
use std::num::NonZero;
use std::time::Duration;

use crate::state::{DecodeError, Decoder, Encoder, Layout, Packer, State, Value};
use crate::{PlayerId, PlayerSet, Tick};

/// The methods that are the same for every `Copy` type.
macro_rules! by_value {
    () => {
        #[inline]
        fn copy(&self) -> Self {
            *self
        }

        #[inline]
        fn heap_size(&self) -> usize {
            0
        }
    };
}

/// A type that is encoded as `$stored`, where not every stored value need be valid.
macro_rules! stored_as {
    ($type:ty, $stored:ty, $store:expr, $load:expr, $describe:expr) => {
        stored_as!($type, $stored, $store, $load, $describe, Layout::copied(size_of::<$stored>()));
    };
    ($type:ty, $stored:ty, $store:expr, $load:expr, $describe:expr, $layout:expr) => {
        impl State for $type {
            const LAYOUT: Layout<Self> = $layout;

            by_value!();

            #[inline]
            fn encode(&self, out: &mut Encoder<'_>) {
                <$stored>::encode(&$store(*self), out);
            }

            #[inline(always)]
            fn pack(&self, out: &mut Packer<'_>) {
                <$stored>::pack(&$store(*self), out);
            }

            #[inline]
            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                let stored = <$stored>::decode(input)?;
                $load(stored).ok_or_else(|| {
                    DecodeError::new(format_args!("{stored:?} is not a `{}`", stringify!($type)))
                })
            }

            fn describe(&self) -> Value {
                $describe(*self)
            }
        }
    };
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl State for $integer {
            const LAYOUT: Layout<Self> = Layout::<Self>::NUMBER;

            by_value!();

            #[inline]
            fn encode(&self, out: &mut Encoder<'_>) {
                out.bytes(&self.to_le_bytes());
            }

            #[inline(always)]
            fn pack(&self, out: &mut Packer<'_>) {
                out.bytes(&self.to_le_bytes());
            }

            #[inline]
            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                input.array().map(Self::from_le_bytes)
            }

            fn describe(&self) -> Value {
                Value::integer(*self)
            }
        }

        stored_as!(NonZero<$integer>, $integer, Self::get, Self::new, |number: Self| {
            number.get().describe()
        });
    )*};
}

integers!(u8, u16, u32, u64, u128, i8, i16, i32, i64, i128);

macro_rules! float {
    ($float:ty, $variant:ident, $canonical_nan:expr) => {
        impl State for $float {
            const LAYOUT: Layout<Self> = Layout::<Self>::NUMBER;

            by_value!();

            #[inline]
            fn encode(&self, out: &mut Encoder<'_>) {
                let mut bits = self.to_bits();
                if self.is_nan() {
                    out.note_nan();
                    bits = $canonical_nan;
                }
                bits.encode(out);
            }

            #[inline(always)]
            fn pack(&self, out: &mut Packer<'_>) {
                out.decline_if(self.is_nan());
                self.to_bits().pack(out);
            }

            #[inline]
            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                let bits = State::decode(input)?;
                let value = Self::from_bits(bits);
                // Another NaN would hash as the canonical one, and yet could act differently.
                if value.is_nan() && bits != $canonical_nan {
                    return Err(DecodeError::new("a NaN is not the canonical one"));
                }
                Ok(value)
            }

            fn describe(&self) -> Value {
                Value::$variant(*self)
            }
        }
    };
}

float!(f32, F32, super::F32_NAN);
float!(f64, F64, super::F64_NAN);

stored_as!(
    bool,
    u8,
    u8::from,
    |byte| (byte < 2).then_some(byte == 1),
    Value::Bool,
    Layout::<Self>::NUMBER
);
stored_as!(
    char,
    u32,
    u32::from,
    char::from_u32,
    |character: Self| Value::Text(character.into()),
    Layout::<Self>::NUMBER
);
stored_as!(Tick, u32, Tick::get, |steps| Some(Tick::new(steps)), |tick: Self| {
    Value::integer(tick.get())
});
stored_as!(PlayerId, u8, PlayerId::get, |seat| Some(PlayerId::new(seat)), |player: Self| {
    Value::integer(player.get())
});
stored_as!(
    PlayerSet,
    u64,
    |set: Self| set.iter().fold(0, |bits, player| bits | 1 << player.get()),
    |bits: u64| Some((0..64).filter(|seat| (bits >> seat) & 1 == 1).map(PlayerId::new).collect()),
    |set: Self| Value::Set(set.iter().map(|player| player.describe()).collect())
);
stored_as!(
    Duration,
    (u64, u32),
    |duration: Self| (duration.as_secs(), duration.subsec_nanos()),
    |(seconds, nanos)| (nanos < 1_000_000_000).then(|| Duration::new(seconds, nanos)),
    |duration| Value::display(format_args!("{duration:?}")),
    Layout::copied(size_of::<u64>() + size_of::<u32>())
);
stored_as!(
    Ordering,
    u32,
    |ordering| (ordering as i32 + 1) as u32,
    |tag: u32| (tag < 3).then(|| tag.cmp(&1)),
    |ordering| Value::variant(format!("{ordering:?}"))
);

impl<T: ?Sized + 'static> State for PhantomData<T>
where
    Self: Send + Sync,
{
    const LAYOUT: Layout<Self> = Layout::copied(0);

    by_value!();

    fn encode(&self, _: &mut Encoder<'_>) {}

    #[inline(always)]
    fn pack(&self, _: &mut Packer<'_>) {}

    fn decode(_: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Ok(Self)
    }

    fn describe(&self) -> Value {
        Value::Omitted
    }
}

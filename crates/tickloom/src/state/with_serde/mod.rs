//! Makes any serde type a state.

pub(crate) mod read;
pub(crate) mod write;

use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::read::Reader;
use super::{DecodeError, Decoder, Encoder, OwnSnapshots, SnapshotMethod, State, Value};

/// Makes a `State` of a type that has only serde's traits, such as a physics library's world.
///
/// It gets the same encoding as a derived state, with every NaN as one value, and diffs name its
/// fields. Its [snapshot](OwnSnapshots) is that encoding, so a save writes all of it and a restore
/// reads all of it. Inside an enum, an `Option`, a `Box` or a container, each does both.
///
/// ```
/// use tickloom::{State, state::Serde};
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct TheirWorld {
///     heights: Vec<f32>,
/// }
///
/// #[derive(State)]
/// struct Match {
///     physics: Serde<TheirWorld>,
/// }
/// ```
///
/// # What it cannot guard
///
/// The compiler no longer sees the fields, so only the sync test can find a `HashMap`, a clock, or
/// a `#[serde(skip)]` field that matters. A `usize` is encoded as a `u64`, which hides its width
/// but not `usize::MAX` or an overflow. Decoding checks only what `T`'s `Deserialize` checks.
///
/// # Panics
///
/// The first copy or restore panics, with the reason, if `T` fails to serialize or needs a self-describing
/// format: serde's `flatten`, `untagged`, `tag` and `skip_serializing_if`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Serde<T>(pub T);

impl<T> Deref for Serde<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Serde<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> State for Serde<T> {
    const SNAPSHOTS: SnapshotMethod<Self> = SnapshotMethod::OWN;

    fn copy(&self) -> Self {
        let encoded = expect::<T, _>(write::to_bytes(&self.0, Vec::new()));
        expect::<T, _>(Self::decode(&mut Decoder::trusting(&encoded.bytes)))
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        let encoded = expect::<T, _>(write::to_bytes(&self.0, Vec::new()));
        if encoded.has_nan {
            out.note_nan();
        }
        out.bytes(&encoded.bytes);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        T::deserialize(Reader(input)).map(Self)
    }

    fn describe(&self) -> Value {
        expect::<T, _>(write::to_value(&self.0))
    }
}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> OwnSnapshots for Serde<T> {
    type Snapshot = Vec<u8>;

    fn save(&mut self, bytes: &mut Vec<u8>) {
        *bytes = expect::<T, _>(write::to_bytes(&self.0, std::mem::take(bytes))).bytes;
    }

    fn restore(&mut self, bytes: &Vec<u8>) {
        *self = expect::<T, _>(Self::decode(&mut Decoder::trusting(bytes)));
    }

    fn heap_size_of(bytes: &Vec<u8>) -> usize {
        bytes.capacity()
    }
}

fn expect<T, R>(result: Result<R, impl fmt::Display>) -> R {
    let name = std::any::type_name::<T>();
    result.unwrap_or_else(|error| panic!("`Serde<{name}>` does not work as a state: {error}"))
}

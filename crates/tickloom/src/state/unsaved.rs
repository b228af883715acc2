//! The two ways to keep data out of snapshots and hashes.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::{DecodeError, Decoder, Encoder, State, Value};

/// Data that never changes during a match, such as a map. All snapshots share one copy.
///
/// It is not encoded or hashed: a machine that receives a state keeps the `Static` that its own
/// `start` made. So make it in `start`, from the setup alone, and leave it where it is. Its place
/// must be the same in every state: under structs, tuples, arrays and boxes. Inside an enum, an
/// `Option` or a growable container nothing says which value belongs where, and decoding fails with
/// an error that names the field. Keep one `Static` table there, and indices into it.
#[derive(Debug, Default)]
pub struct Static<T>(Arc<T>);

impl<T> Static<T> {
    /// Wraps `value`.
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

/// Shares data that outlives the match.
impl<T> From<Arc<T>> for Static<T> {
    fn from(value: Arc<T>) -> Self {
        Self(value)
    }
}

impl<T> Clone for Static<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for Static<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Send + Sync + 'static> State for Static<T> {
    fn copy(&self) -> Self {
        self.clone()
    }

    fn copy_from(&mut self, source: &Self) {
        if !Arc::ptr_eq(&self.0, &source.0) {
            *self = source.clone();
        }
    }

    fn encode(&self, _: &mut Encoder<'_>) {}

    fn decode(_: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Err(DecodeError::new(
            "a `Static` inside an enum, an `Option` or a growable container cannot be rebuilt by \
             `start`; move it to a field that is always there, and refer to it by index",
        ))
    }

    fn decode_into(&mut self, _: &mut Decoder<'_>) -> Result<(), DecodeError> {
        Ok(())
    }

    fn describe(&self) -> Value {
        Value::Omitted
    }

    fn heap_size(&self) -> usize {
        0
    }
}

/// Working memory, such as a spatial grid that each step rebuilds. Never saved, hashed or restored.
///
/// When a step begins, it holds the default value or whatever some other step left there, maybe
/// one that was rolled back. Clear it before use. The sync test finds code that does not.
#[derive(Clone, Debug, Default)]
pub struct Scratch<T>(T);

impl<T> Scratch<T> {
    /// Wraps `value`. Copies of the state get `T::default()` instead.
    pub fn new(value: T) -> Self {
        Self(value)
    }
}

impl<T> Deref for Scratch<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Scratch<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: Default + Send + Sync + 'static> State for Scratch<T> {
    fn copy(&self) -> Self {
        Self::default()
    }

    fn copy_from(&mut self, _: &Self) {}

    fn encode(&self, _: &mut Encoder<'_>) {}

    fn decode(_: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Ok(Self::default())
    }

    fn decode_into(&mut self, _: &mut Decoder<'_>) -> Result<(), DecodeError> {
        Ok(())
    }

    fn describe(&self) -> Value {
        Value::Omitted
    }

    fn heap_size(&self) -> usize {
        0
    }
}

//! A caller's commands and events, in the forms that the engine carries.

use std::ffi::c_void;
use std::fmt;

use serde::de::{SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

use super::ForeignGame;
use crate::boundary::{bytes, zeroed};
use crate::error::Result;

/// An event of up to this size takes no allocation.
pub const TICKLOOM_EVENT_BYTES: usize = 128;
/// The size of the largest event.
pub const TICKLOOM_MAX_EVENT_BYTES: usize = 65536;

/// A command's bytes as they travel. To postcard it is all of them, with no length in front.
pub(crate) struct Command(pub(crate) Vec<u8>);

impl Serialize for Command {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let mut tuple = out.serialize_tuple(self.0.len())?;
        self.0.iter().try_for_each(|byte| tuple.serialize_element(byte))?;
        tuple.end()
    }
}

impl<'de> Deserialize<'de> for Command {
    fn deserialize<D: Deserializer<'de>>(input: D) -> std::result::Result<Self, D::Error> {
        input.deserialize_tuple(usize::MAX, ToTheEnd)
    }
}

struct ToTheEnd;

impl<'de> Visitor<'de> for ToTheEnd {
    type Value = Command;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("bytes")
    }

    /// Reading a byte fails only at the end of the input.
    fn visit_seq<A: SeqAccess<'de>>(self, mut bytes: A) -> std::result::Result<Command, A::Error> {
        Ok(Command(std::iter::from_fn(|| bytes.next_element().ok().flatten()).collect()))
    }
}

/// An event's struct, with zeros for its padding, so that a rollback can compare it as bytes.
#[derive(Clone, PartialEq)]
pub(crate) struct Event(SmallVec<[u8; TICKLOOM_EVENT_BYTES]>);

impl ForeignGame {
    /// Replaces the content of `out` with a command's struct, encoded, and its tail.
    ///
    /// # Safety
    ///
    /// The pointers are the caller's, under the crate's contract.
    pub(crate) unsafe fn encode_command(
        &self,
        (value, value_size): (*const c_void, usize),
        (tail, tail_size): (*const c_void, usize),
        out: &mut Vec<u8>,
    ) -> Result {
        self.command.check_size(value_size, "command")?;
        // SAFETY: the same contract.
        let (value, tail) =
            unsafe { (bytes(value, value_size, "value")?, bytes(tail, tail_size, "tail")?) };
        out.clear();
        self.command.write_postcard(value, out);
        out.extend_from_slice(tail);
        Ok(())
    }

    /// # Safety
    ///
    /// The pointer is the caller's, under the crate's contract.
    pub(crate) unsafe fn take_event(&self, value: *const c_void, size: usize) -> Result<Event> {
        self.event.check_size(size, "event")?;
        let mut event = Event(SmallVec::from_elem(0, size));
        // SAFETY: the same contract.
        self.event.copy_fields(unsafe { bytes(value, size, "event") }?, &mut event.0);
        Ok(event)
    }

    /// # Safety
    ///
    /// The pointer is the caller's, under the crate's contract.
    pub(crate) unsafe fn give_event(
        &self,
        event: &Event,
        value: *mut c_void,
        size: usize,
    ) -> Result {
        self.event.check_size(size, "event")?;
        // SAFETY: the same contract.
        unsafe { zeroed(value, size, "value") }?.copy_from_slice(&event.0);
        Ok(())
    }
}

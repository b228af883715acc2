//! A captured state. It never changes, so a snapshot only shares it.

use std::sync::Arc;

use tickloom::State;
use tickloom::state::{DecodeError, Decoder, Encoder, Value};

use super::read::{Reader, Result, Source};
use super::schema::{ROOT, Schema};
use crate::kit::Map;

#[derive(Clone)]
pub struct ScriptState(Arc<Captured>);

struct Captured {
    schema: Arc<Schema>,
    bytes: Vec<u8>,
    /// In the order in which the bytes mention them. Their tiles are shared, and never encoded.
    maps: Vec<Map>,
}

impl ScriptState {
    pub(super) fn new(schema: Arc<Schema>, bytes: Vec<u8>, maps: Vec<Map>) -> Self {
        Self(Arc::new(Captured { schema, bytes, maps }))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    pub fn maps(&self) -> &[Map] {
        &self.0.maps
    }

    /// Whether both are the same capture.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    fn read(&self, source: &mut impl Source) -> Result<Value> {
        let miscount = || DecodeError::new("it has other maps than `_start` made");
        let mut maps = self.maps().iter();
        let next_map = &mut || maps.next().map(Map::describe).ok_or_else(miscount);
        let value = Reader { schema: &self.0.schema, source, next_map, is_command: false }
            .object(ROOT, 0)?;
        maps.next().map_or(Ok(value), |_| Err(miscount()))
    }
}

/// Keeps the bytes that are read.
struct Copying<'a, 'input>(&'a mut Decoder<'input>, Vec<u8>);

impl Source for Copying<'_, '_> {
    fn take(&mut self, count: usize) -> Result<&[u8]> {
        self.0.bytes(count).inspect(|bytes| self.1.extend_from_slice(bytes))
    }
}

impl State for ScriptState {
    fn copy(&self) -> Self {
        self.clone()
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        out.bytes(self.bytes());
        out.items(self.maps());
    }

    fn decode(_: &mut Decoder<'_>) -> Result<Self> {
        Err(DecodeError::new("a script's state can be read only into one from its `_start`"))
    }

    fn decode_into(&mut self, input: &mut Decoder<'_>) -> Result<()> {
        let mut source = Copying(input, Vec::new());
        self.read(&mut source)?;
        let (Copying(input, bytes), mut maps) = (source, self.0.maps.copy());
        maps.iter_mut().try_for_each(|map| map.decode_into(input))?;
        *self = Self::new(self.0.schema.clone(), bytes, maps);
        Ok(())
    }

    fn describe(&self) -> Value {
        self.read(&mut self.bytes()).expect("the bytes were captured or checked")
    }

    fn heap_size(&self) -> usize {
        self.0.bytes.capacity() + self.0.maps.heap_size()
    }
}

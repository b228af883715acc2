//! A state that the engine owns and a caller describes: flat structs, and growable arrays of them.

mod access;
mod rows;

use std::ffi::c_char;
use std::sync::Arc;

pub use access::*;
use tickloom::State;
use tickloom::state::{DecodeError, Decoder, Encoder, Value};

use self::rows::Rows;
use crate::boundary::text;
use crate::error::Result;
use crate::growable::take_all;
use crate::schema::{Schema, TickloomKind, TickloomType, refuse};

/// One part of a game's state. `TICKLOOM_VALUE` and `TICKLOOM_ARRAY` fill it in.
///
/// The parts hash as a Rust struct does whose fields they are, with each array as a `Vec`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomPart {
    /// `sizeof(TickloomPart)`.
    pub struct_size: u32,
    /// What the part, or each item of it, holds.
    pub kind: TickloomKind,
    /// The name in diffs.
    pub name: *const c_char,
    /// The struct, for `TICKLOOM_KIND_STRUCT`.
    pub r#type: *const TickloomType,
    /// Whether it is an array, which starts empty. Otherwise it is one value, which starts as zeros.
    pub is_array: bool,
}

pub(crate) struct Part {
    name: String,
    item: Schema,
    is_array: bool,
}

impl Part {
    /// # Safety
    ///
    /// `parts` and all that they point to are the caller's, under the crate's contract.
    pub(crate) unsafe fn read_all(parts: *const TickloomPart, count: usize) -> Result<Arc<[Self]>> {
        let mut read: Vec<Self> = Vec::new();
        // SAFETY: the same contract.
        for part in unsafe { take_all(parts, count) }? {
            // SAFETY: the same contract.
            let name = unsafe { text(part.name, "name") }?;
            if read.iter().any(|earlier| earlier.name == name) {
                return refuse(name, "names two parts of the state");
            }
            // SAFETY: the same contract.
            let item = unsafe { Schema::read(part.kind, part.r#type, name) }?;
            read.push(Self { name: name.into(), item, is_array: part.is_array });
        }
        Ok(read.into())
    }

    fn count(&self, rows: &Rows) -> usize {
        rows.bytes().len() / self.item.size()
    }

    fn decode(
        &self,
        input: &mut Decoder<'_>,
        rows: &mut Rows,
    ) -> std::result::Result<(), DecodeError> {
        if !self.is_array {
            return self.item.decode(input, rows.bytes_mut());
        }
        let size = self.item.size();
        let count = input.length(size)?;
        rows.resize(0);
        rows.resize(count * size);
        rows.bytes_mut().chunks_exact_mut(size).enumerate().try_for_each(|(index, item)| {
            self.item.decode(input, item).map_err(|error| error.in_item(index))
        })
    }

    fn describe(&self, rows: &Rows) -> Value {
        if !self.is_array {
            return self.item.describe(rows.bytes());
        }
        let items = rows.bytes().chunks_exact(self.item.size());
        Value::List(items.map(|item| self.item.describe(item)).collect())
    }
}

/// All that changes during a match. The engine saves, restores, hashes and sends it.
pub struct TickloomState {
    parts: Arc<[Part]>,
    rows: Vec<Rows>,
}

impl TickloomState {
    pub(crate) fn zeroed(parts: Arc<[Part]>) -> Self {
        let mut rows = vec![Rows::default(); parts.len()];
        for (part, rows) in parts.iter().zip(&mut rows).filter(|(part, _)| !part.is_array) {
            rows.resize(part.item.size());
        }
        Self { parts, rows }
    }

    /// Lends the state to a callback that may change it.
    pub(crate) fn lend(&mut self, borrower: impl FnOnce(&mut Self)) {
        borrower(self);
        self.rows.iter_mut().for_each(Rows::free_outgrown);
    }

    fn each_part(&self) -> impl Iterator<Item = (&Part, &Rows)> {
        self.parts.iter().zip(&self.rows)
    }
}

impl State for TickloomState {
    fn copy(&self) -> Self {
        Self { parts: Arc::clone(&self.parts), rows: self.rows.clone() }
    }

    fn copy_from(&mut self, source: &Self) {
        if Arc::ptr_eq(&self.parts, &source.parts) {
            self.rows
                .iter_mut()
                .zip(&source.rows)
                .for_each(|(rows, source)| rows.copy_from(source));
        } else {
            *self = source.copy();
        }
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        for (part, rows) in self.each_part() {
            if part.is_array {
                out.length(part.count(rows));
            }
            part.item.encode(rows.bytes(), out);
        }
    }

    /// The engine always decodes into a state from `start`, which has the description.
    fn decode(_: &mut Decoder<'_>) -> std::result::Result<Self, DecodeError> {
        Err(DecodeError::new("a described state can only be read into another"))
    }

    fn decode_into(&mut self, input: &mut Decoder<'_>) -> std::result::Result<(), DecodeError> {
        self.parts.iter().zip(&mut self.rows).try_for_each(|(part, rows)| {
            part.decode(input, rows).map_err(|error| error.in_field(&part.name))
        })
    }

    fn describe(&self) -> Value {
        self.each_part().fold(Value::record("State"), |record, (part, rows)| {
            record.field(part.name.clone(), part.describe(rows))
        })
    }

    fn heap_size(&self) -> usize {
        self.rows.iter().map(|rows| size_of::<Rows>() + rows.bytes().len()).sum()
    }
}

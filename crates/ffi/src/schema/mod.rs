//! A struct that is known only at run time, and what the derive and serde would do with it.

mod description;
mod scalar;

use std::ops::Range;

pub use description::*;
use tickloom::State;
use tickloom::state::{DecodeError, Decoder, Encoder, Value};

use self::scalar::{Number, Scalar, with_number};
use crate::error::{Error, Result};

/// Where a type keeps its numbers, under which names.
enum Shape {
    Scalar(Scalar),
    Array { item: Box<Shape>, stride: usize, count: usize },
    Record { name: String, fields: Vec<Field> },
}

struct Field {
    name: String,
    offset: usize,
    shape: Shape,
}

impl Shape {
    fn describe(&self, memory: &[u8]) -> Value {
        match self {
            Self::Scalar(scalar) => scalar.describe(memory),
            Self::Array { item, stride, count } => Value::List(
                memory.chunks(*stride).take(*count).map(|memory| item.describe(memory)).collect(),
            ),
            Self::Record { name, fields } => {
                fields.iter().fold(Value::record(name.clone()), |record, field| {
                    record.field(field.name.clone(), field.shape.describe(&memory[field.offset..]))
                })
            }
        }
    }

    fn visit(&self, offset: usize, visit: &mut impl FnMut(Scalar, Range<usize>)) {
        match self {
            Self::Scalar(scalar) => visit(*scalar, offset..offset + scalar.size()),
            Self::Array { item, stride, count } => {
                (0..*count).for_each(|index| item.visit(offset + index * stride, visit));
            }
            Self::Record { fields, .. } => {
                fields.iter().for_each(|field| field.shape.visit(offset + field.offset, visit));
            }
        }
    }

    /// The numbers in order, with neighbours joined where `class` gives them the same type.
    fn runs(&self, class: impl Fn(Scalar) -> Scalar) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        self.visit(0, &mut |scalar, bytes| match runs.last_mut() {
            Some(last) if last.scalar == class(scalar) && last.bytes.end == bytes.start => {
                last.bytes.end = bytes.end;
            }
            _ => runs.push(Run { scalar: class(scalar), bytes }),
        });
        runs
    }
}

/// Numbers of one type that follow each other, in memory and in the encoding.
struct Run {
    scalar: Scalar,
    bytes: Range<usize>,
}

/// A type whose description has been checked. `memory` is always a whole number of its values.
pub(crate) struct Schema {
    shape: Shape,
    size: usize,
    numbers: Vec<Run>,
    /// The same, with integers as plain bytes where the memory is their canonical encoding.
    canonical: Vec<Run>,
}

impl Schema {
    fn new(shape: Shape, size: usize) -> Self {
        let as_bytes = |scalar: Scalar| {
            if scalar.is_integer() && cfg!(target_endian = "little") { Scalar::U8 } else { scalar }
        };
        Self { size, numbers: shape.runs(|scalar| scalar), canonical: shape.runs(as_bytes), shape }
    }

    /// The type of a game that has no commands or events of that form.
    pub(crate) fn empty() -> Self {
        Self::new(Shape::Record { name: String::new(), fields: Vec::new() }, 0)
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    /// Refuses a caller who has another type in mind.
    pub(crate) fn check_size(&self, size: usize, what: &str) -> Result {
        if size == self.size {
            return Ok(());
        }
        let described = self.size;
        Err(Error::argument(format_args!(
            "`{what}` is described with {described} bytes, not {size}"
        )))
    }

    pub(crate) fn describe(&self, memory: &[u8]) -> Value {
        self.shape.describe(memory)
    }

    /// Writes the canonical encoding of any number of values.
    pub(crate) fn encode(&self, memory: &[u8], out: &mut Encoder<'_>) {
        if let [Run { scalar: Scalar::U8, bytes }] = &self.canonical[..]
            && bytes.len() == self.size
        {
            return out.bytes(memory);
        }
        for value in memory.chunks_exact(self.size) {
            for run in &self.canonical {
                let memory = &value[run.bytes.clone()];
                match run.scalar {
                    Scalar::U8 => out.bytes(memory),
                    scalar => with_number!(scalar, N => {
                        memory.chunks_exact(size_of::<N>()).for_each(|it| N::load(it).encode(out));
                    }),
                }
            }
        }
    }

    /// Reads the canonical encoding of one value.
    pub(crate) fn decode(
        &self,
        input: &mut Decoder<'_>,
        memory: &mut [u8],
    ) -> std::result::Result<(), DecodeError> {
        for run in &self.numbers {
            for place in memory[run.bytes.clone()].chunks_exact_mut(run.scalar.size()) {
                with_number!(run.scalar, N => N::decode(input)?.store(place));
            }
        }
        Ok(())
    }

    /// Appends one value as postcard encodes a Rust struct with the same fields.
    pub(crate) fn write_postcard(&self, memory: &[u8], out: &mut Vec<u8>) {
        for run in &self.numbers {
            for place in memory[run.bytes.clone()].chunks_exact(run.scalar.size()) {
                let mut room = [0; 10];
                let written =
                    with_number!(run.scalar, N => postcard::to_slice(&N::load(place), &mut room));
                out.extend_from_slice(written.expect("the longest varint has 10 bytes"));
            }
        }
    }

    /// Reads one value as postcard would, and returns the bytes that follow it.
    pub(crate) fn read_postcard<'a>(
        &self,
        mut bytes: &'a [u8],
        memory: &mut [u8],
    ) -> Option<&'a [u8]> {
        for run in &self.numbers {
            for place in memory[run.bytes.clone()].chunks_exact_mut(run.scalar.size()) {
                bytes = with_number!(run.scalar, N => {
                    let (number, rest) = postcard::take_from_bytes::<N>(bytes).ok()?;
                    number.store(place);
                    rest
                });
            }
        }
        Some(bytes)
    }

    /// Copies one value without its padding, so that equal values have equal bytes.
    pub(crate) fn copy_fields(&self, from: &[u8], to: &mut [u8]) {
        for Run { bytes, .. } in &self.canonical {
            to[bytes.clone()].copy_from_slice(&from[bytes.clone()]);
        }
    }
}

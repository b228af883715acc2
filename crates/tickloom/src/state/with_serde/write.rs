//! Turns a serde type into its canonical encoding, or into a [`Value`].

use std::fmt;

use serde::ser::{self, Serialize};

use crate::state::Value;

/// Why a value could not be written.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct WriteError(String);

impl ser::Error for WriteError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

type Done = Result<(), WriteError>;

/// The encoding of `value`, in the memory of `bytes`.
pub(super) fn to_bytes(value: &impl Serialize, mut bytes: Vec<u8>) -> Result<Encoded, WriteError> {
    bytes.clear();
    let mut encoded = Encoded { bytes, ..Encoded::default() };
    value.serialize(Writer(&mut encoded))?;
    Ok(encoded)
}

pub(crate) fn to_value(value: &impl Serialize) -> Result<Value, WriteError> {
    let mut tree = Tree { open: Vec::new(), root: Value::Omitted };
    value.serialize(Writer(&mut tree))?;
    Ok(tree.root)
}

/// Serde's data model, boiled down to leaves and the groups around them.
trait Sink {
    fn leaf(&mut self, encoding: &[u8], value: impl FnOnce() -> Value);
    fn open(&mut self, group: Group);
    fn close(&mut self);
    fn name_next(&mut self, _field: &'static str) {}
    fn note_nan(&mut self) {}
    fn skip(&mut self, _field: &'static str) -> Done {
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Group {
    Sequence,
    Map,
    Some,
    /// Serde does not tell arrays from tuples.
    Tuple,
    Struct(&'static str),
    Variant(&'static str, u32),
}

#[derive(Default)]
pub(super) struct Encoded {
    pub bytes: Vec<u8>,
    pub has_nan: bool,
    /// For each open group: where it starts, and how many children it has so far.
    open: Vec<(Group, usize, u32)>,
}

impl Encoded {
    #[inline]
    fn count_child(&mut self) {
        if let Some((_, _, children)) = self.open.last_mut() {
            *children += 1;
        }
    }
}

impl Sink for Encoded {
    #[inline]
    fn leaf(&mut self, encoding: &[u8], _: impl FnOnce() -> Value) {
        self.count_child();
        self.bytes.extend_from_slice(encoding);
    }

    #[inline]
    fn open(&mut self, group: Group) {
        self.count_child();
        self.open.push((group, self.bytes.len(), 0));
        let prefix = match group {
            Group::Tuple | Group::Struct(_) => return,
            // Serde need not know a length beforehand, so `close` fills it in.
            Group::Sequence | Group::Map => 0,
            Group::Some => 1,
            Group::Variant(_, tag) => tag,
        };
        self.bytes.extend_from_slice(&prefix.to_le_bytes());
    }

    #[inline]
    fn close(&mut self) {
        let (start, length) = match self.open.pop() {
            Some((Group::Sequence, start, children)) => (start, children),
            Some((Group::Map, start, children)) => (start, children / 2),
            _ => return,
        };
        self.bytes[start..][..4].copy_from_slice(&length.to_le_bytes());
    }

    fn note_nan(&mut self) {
        self.has_nan = true;
    }

    fn skip(&mut self, field: &'static str) -> Done {
        Err(WriteError(format!("its field `{field}` is written only sometimes")))
    }
}

struct Tree {
    /// For each open group: its children so far, and their names if they have any.
    open: Vec<(Group, Vec<Value>, Vec<&'static str>)>,
    root: Value,
}

impl Tree {
    fn add(&mut self, value: Value) {
        match self.open.last_mut() {
            Some((_, children, _)) => children.push(value),
            None => self.root = value,
        }
    }
}

impl Sink for Tree {
    fn leaf(&mut self, _: &[u8], value: impl FnOnce() -> Value) {
        self.add(value());
    }

    fn open(&mut self, group: Group) {
        self.open.push((group, Vec::new(), Vec::new()));
    }

    fn close(&mut self) {
        let Some((group, children, names)) = self.open.pop() else { return };
        let mut children = children.into_iter();
        let with_fields = |record: Value, children: std::vec::IntoIter<Value>| {
            children.enumerate().fold(record, |record, (position, child)| {
                match names.get(position) {
                    Some(&name) => record.field(name, child),
                    None => record.field(position.to_string(), child),
                }
            })
        };
        self.add(match group {
            Group::Sequence | Group::Tuple => Value::List(children.collect()),
            Group::Map => {
                Value::Map(std::iter::from_fn(|| children.next().zip(children.next())).collect())
            }
            Group::Some => Value::Option(children.next().map(Box::new)),
            Group::Struct(name) => with_fields(Value::record(name), children),
            Group::Variant(name, _) => with_fields(Value::variant(name), children),
        });
    }

    fn name_next(&mut self, field: &'static str) {
        if let Some((_, _, names)) = self.open.last_mut() {
            names.push(field);
        }
    }
}

struct Writer<'a, S>(&'a mut S);

impl<S: Sink> Writer<'_, S> {
    fn leaf(self, encoding: &[u8], value: impl FnOnce() -> Value) -> Done {
        self.0.leaf(encoding, value);
        Ok(())
    }

    fn with_length(self, bytes: &[u8], value: impl FnOnce() -> Value) -> Done {
        let length = u32::try_from(bytes.len()).map_err(ser::Error::custom)?;
        self.leaf(&[&length.to_le_bytes(), bytes].concat(), value)
    }

    fn open(self, group: Group) -> Result<Self, WriteError> {
        self.0.open(group);
        Ok(self)
    }

    fn child(&mut self, value: &(impl Serialize + ?Sized)) -> Done {
        value.serialize(Writer(self.0))
    }

    fn close(self) -> Done {
        self.0.close();
        Ok(())
    }

    fn around(self, group: Group, value: &(impl Serialize + ?Sized)) -> Done {
        let mut inside = self.open(group)?;
        inside.child(value)?;
        inside.close()
    }
}

macro_rules! integers {
    ($($method:ident: $integer:ty),*) => {$(
        fn $method(self, number: $integer) -> Done {
            self.leaf(&number.to_le_bytes(), || Value::integer(number))
        }
    )*};
}

macro_rules! float {
    ($method:ident, $float:ty, $variant:ident, $canonical_nan:expr) => {
        fn $method(self, number: $float) -> Done {
            let mut bits = number.to_bits();
            if number.is_nan() {
                self.0.note_nan();
                bits = $canonical_nan;
            }
            self.leaf(&bits.to_le_bytes(), || Value::$variant(number))
        }
    };
}

type Name = &'static str;

impl<S: Sink> ser::Serializer for Writer<'_, S> {
    type Ok = ();
    type Error = WriteError;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    integers!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);
    integers!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64);
    integers!(serialize_u128: u128, serialize_i128: i128);
    float!(serialize_f32, f32, F32, crate::state::impls::F32_NAN);
    float!(serialize_f64, f64, F64, crate::state::impls::F64_NAN);

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_bool(self, value: bool) -> Done {
        self.leaf(&[value.into()], || Value::Bool(value))
    }

    fn serialize_char(self, value: char) -> Done {
        self.leaf(&u32::from(value).to_le_bytes(), || Value::Text(value.into()))
    }

    fn serialize_str(self, text: &str) -> Done {
        self.with_length(text.as_bytes(), || Value::Text(text.into()))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Done {
        self.with_length(bytes, || Value::Bytes(bytes.into()))
    }

    fn serialize_none(self) -> Done {
        self.leaf(&[0; 4], || Value::Option(None))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        self.around(Group::Some, value)
    }

    fn serialize_unit(self) -> Done {
        self.serialize_unit_struct("")
    }

    fn serialize_unit_struct(self, name: Name) -> Done {
        self.open(Group::Struct(name))?.close()
    }

    fn serialize_unit_variant(self, _: Name, tag: u32, name: Name) -> Done {
        self.open(Group::Variant(name, tag))?.close()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: Name, tag: u32, name: Name, value: &T) -> Done
    where
        T: Serialize + ?Sized,
    {
        self.around(Group::Variant(name, tag), value)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, WriteError> {
        self.open(Group::Sequence)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, WriteError> {
        self.open(Group::Tuple)
    }

    fn serialize_tuple_struct(self, name: Name, _: usize) -> Result<Self, WriteError> {
        self.open(Group::Struct(name))
    }

    fn serialize_tuple_variant(
        self,
        _: Name,
        tag: u32,
        name: Name,
        _: usize,
    ) -> Result<Self, WriteError> {
        self.open(Group::Variant(name, tag))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, WriteError> {
        self.open(Group::Map)
    }

    fn serialize_struct(self, name: Name, _: usize) -> Result<Self, WriteError> {
        self.open(Group::Struct(name))
    }

    fn serialize_struct_variant(
        self,
        _: Name,
        tag: u32,
        name: Name,
        _: usize,
    ) -> Result<Self, WriteError> {
        self.open(Group::Variant(name, tag))
    }
}

macro_rules! groups {
    ($($group:ident),+ => $methods:tt) => { $(groups!($group $methods);)+ };
    ($group:ident { $($methods:tt)* }) => {
        impl<S: Sink> ser::$group for Writer<'_, S> {
            type Ok = ();
            type Error = WriteError;

            $($methods)*

            fn end(self) -> Done {
                self.close()
            }
        }
    };
}

groups!(SerializeSeq, SerializeTuple => {
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        self.child(value)
    }
});

groups!(SerializeTupleStruct, SerializeTupleVariant => {
    fn serialize_field<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        self.child(value)
    }
});

groups!(SerializeStruct, SerializeStructVariant => {
    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: Name, value: &T) -> Done {
        self.0.name_next(name);
        self.child(value)
    }

    fn skip_field(&mut self, name: Name) -> Done {
        self.0.skip(name)
    }
});

groups!(SerializeMap => {
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Done {
        self.child(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        self.child(value)
    }
});

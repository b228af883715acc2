//! A state as a tree with names, for people to read.

use std::borrow::Cow;
use std::fmt;

use serde::ser::{Serialize, Serializer};

/// A state, or part of one, as [`State::describe`](super::State::describe) shows it.
///
/// It displays as Rust's `Debug` would, and serializes in the shape that serde's derive gives.
/// Values are equal when their encodings would be: `-0.0` is not `0.0`, and all NaNs are one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// Something that is not part of the hashed state, such as a `Static`.
    Omitted,
    /// A truth value.
    Bool(bool),
    /// An integer. Make it with [`Value::integer`].
    Integer(i64),
    /// A 32-bit float.
    F32(f32),
    /// A 64-bit float.
    F64(f64),
    /// A string, which is shown in quotes.
    Text(String),
    /// A value that shows itself, such as a fixed-point number.
    Shown(String),
    /// Bytes with no known structure.
    Bytes(Vec<u8>),
    /// An `Option`.
    Option(Option<Box<Value>>),
    /// Items that are known by their position.
    List(Vec<Value>),
    /// Items that are known by their value.
    Set(Vec<Value>),
    /// Items that are known by their key.
    Map(Vec<(Value, Value)>),
    /// A struct, a tuple or an enum's variant.
    Record(Box<Record>),
}

/// The name and fields of a struct, a tuple or an enum's variant.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub(crate) name: Cow<'static, str>,
    pub(crate) is_variant: bool,
    pub(crate) fields: Vec<(Cow<'static, str>, Value)>,
}

impl Record {
    /// The name of the struct or the variant. A tuple's is empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The fields in order. Those of a tuple are named `0`, `1`, ….
    pub fn fields(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.fields.iter().map(|(name, value)| (&**name, value))
    }

    pub(crate) fn is_tuple(&self) -> bool {
        self.fields.first().is_none_or(|(name, _)| name.starts_with(|c: char| c.is_ascii_digit()))
    }
}

impl Value {
    /// An integer of any width.
    pub fn integer(number: impl TryInto<i64> + fmt::Display + Copy) -> Self {
        number.try_into().map_or_else(|_| Self::display(number), Self::Integer)
    }

    /// A value that is shown as its `Display` shows it.
    pub fn display(value: impl fmt::Display) -> Self {
        Self::Shown(value.to_string())
    }

    /// A struct, to which [`field`](Self::field) adds the fields.
    pub fn record(name: impl Into<Cow<'static, str>>) -> Self {
        Self::Record(Box::new(Record { name: name.into(), is_variant: false, fields: Vec::new() }))
    }

    /// An enum's variant, to which [`field`](Self::field) adds the fields.
    pub fn variant(name: impl Into<Cow<'static, str>>) -> Self {
        Self::Record(Box::new(Record { name: name.into(), is_variant: true, fields: Vec::new() }))
    }

    /// Adds a field, unless it is [`Omitted`](Self::Omitted).
    ///
    /// # Panics
    ///
    /// If `self` is not a [`record`](Self::record) or a [`variant`](Self::variant).
    #[must_use]
    pub fn field(mut self, name: impl Into<Cow<'static, str>>, value: Self) -> Self {
        let Self::Record(record) = &mut self else { panic!("only a record has fields") };
        if !matches!(value, Self::Omitted) {
            record.fields.push((name.into(), value));
        }
        self
    }

    /// Whether this reads best in one piece, like `Player(2)`, and not part by part.
    pub(crate) fn is_atom(&self) -> bool {
        match self {
            Self::List(_) | Self::Set(_) | Self::Map(_) => false,
            Self::Option(value) => value.as_deref().is_none_or(Self::is_atom),
            Self::Record(record) => match &record.fields[..] {
                [] => true,
                [(_, only)] => record.is_variant && record.is_tuple() && only.is_atom(),
                _ => false,
            },
            _ => true,
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Omitted, Self::Omitted) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Integer(a), Self::Integer(b)) => a == b,
            (Self::F32(a), Self::F32(b)) => a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan(),
            (Self::F64(a), Self::F64(b)) => a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan(),
            (Self::Text(a), Self::Text(b)) | (Self::Shown(a), Self::Shown(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::Option(a), Self::Option(b)) => a == b,
            (Self::List(a), Self::List(b)) | (Self::Set(a), Self::Set(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            (Self::Record(a), Self::Record(b)) => a == b,
            _ => false,
        }
    }
}

/// With `{:#}`, floats are followed by their bits.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Omitted => out.write_str("_"),
            Self::Bool(value) => write!(out, "{value}"),
            Self::Integer(value) => write!(out, "{value}"),
            Self::F32(value) if out.alternate() && !value.is_nan() => {
                write!(out, "{value:?} ({:#010x})", value.to_bits())
            }
            Self::F64(value) if out.alternate() && !value.is_nan() => {
                write!(out, "{value:?} ({:#018x})", value.to_bits())
            }
            Self::F32(value) => write!(out, "{value:?}"),
            Self::F64(value) => write!(out, "{value:?}"),
            Self::Text(text) => write!(out, "{text:?}"),
            Self::Shown(text) => out.write_str(&tickloom_protocol::text::plain(text)),
            Self::Bytes(bytes) => {
                write_each(out, ["<", " ", ">"], bytes, |byte, out| write!(out, "{byte:02x}"))
            }
            Self::Option(None) => out.write_str("None"),
            Self::Option(Some(value)) => write_each(out, ["Some(", "", ")"], [&**value], Self::fmt),
            Self::List(items) => write_each(out, ["[", ", ", "]"], items, Self::fmt),
            Self::Set(items) => write_each(out, ["{", ", ", "}"], items, Self::fmt),
            Self::Map(entries) => {
                write_each(out, ["{", ", ", "}"], entries, |(key, value), out| {
                    write!(out, "{key}: ")?;
                    value.fmt(out)
                })
            }
            Self::Record(record) => {
                out.write_str(&record.name)?;
                if record.fields.is_empty() && !record.name.is_empty() {
                    Ok(())
                } else if record.is_tuple() {
                    write_each(out, ["(", ", ", ")"], record.fields(), |(_, value), out| {
                        value.fmt(out)
                    })
                } else {
                    write_each(out, [" { ", ", ", " }"], record.fields(), |(name, value), out| {
                        write!(out, "{name}: ")?;
                        value.fmt(out)
                    })
                }
            }
        }
    }
}

fn write_each<T>(
    out: &mut fmt::Formatter<'_>,
    [open, separator, close]: [&str; 3],
    items: impl IntoIterator<Item = T>,
    write: impl Fn(T, &mut fmt::Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    out.write_str(open)?;
    for (position, item) in items.into_iter().enumerate() {
        out.write_str(if position == 0 { "" } else { separator })?;
        write(item, out)?;
    }
    out.write_str(close)
}

/// Suits JSON: keys are strings, and so are the floats that it lacks (`"NaN"`, `"inf"`, `"-inf"`).
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Omitted | Self::Option(None) => out.serialize_none(),
            Self::Bool(value) => out.serialize_bool(*value),
            Self::Integer(value) => out.serialize_i64(*value),
            Self::F32(value) if value.is_finite() => out.serialize_f32(*value),
            Self::F64(value) if value.is_finite() => out.serialize_f64(*value),
            Self::F32(_) | Self::F64(_) => out.collect_str(self),
            Self::Text(text) | Self::Shown(text) => out.serialize_str(text),
            Self::Bytes(bytes) => out.serialize_bytes(bytes),
            Self::Option(Some(value)) => out.serialize_some(value),
            Self::List(items) | Self::Set(items) => out.collect_seq(items),
            Self::Map(entries) => out.collect_map(entries.iter().map(|(key, value)| match key {
                Self::Text(text) => (text.clone(), value),
                _ => (key.to_string(), value),
            })),
            Self::Record(record) if !record.is_variant => Fields(record).serialize(out),
            Self::Record(record) if record.fields.is_empty() => out.serialize_str(&record.name),
            Self::Record(record) => out.collect_map([(&record.name, Fields(record))]),
        }
    }
}

struct Fields<'a>(&'a Record);

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match &self.0.fields[..] {
            [] => out.serialize_unit(),
            _ if !self.0.is_tuple() => out.collect_map(self.0.fields()),
            [(_, only)] => only.serialize(out),
            fields => out.collect_seq(fields.iter().map(|(_, value)| value)),
        }
    }
}

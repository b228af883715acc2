//! Reads encoded values, which may be hostile: checks them, and describes them for diffs.

use godot::builtin::VariantType;
use tickloom::state::{DecodeError, Value};
use tickloom::{Rng, State};

use super::plain::{Number, Plain};
use super::schema::*;

pub type Result<T> = std::result::Result<T, DecodeError>;

/// Where encoded bytes come from, and the parts that they are made of.
pub trait Source {
    fn take(&mut self, count: usize) -> Result<&[u8]>;

    fn length(&mut self) -> Result<usize> {
        Ok(u32::from_le_bytes(array(self.take(4)?)) as usize)
    }

    fn text(&mut self) -> Result<&str> {
        let length = self.length()?;
        let text = str::from_utf8(self.take(length)?).ok().filter(|text| !text.contains('\0'));
        text.ok_or_else(|| DecodeError::new("text is not UTF-8, or holds a NUL"))
    }

    /// The bytes of all the items of a plain value.
    fn items(&mut self, plain: &Plain) -> Result<&[u8]> {
        let count = if plain.is_packed { self.length()? } else { 1 };
        self.take(count.saturating_mul(plain.item_size()))
    }

    fn class(&mut self, schema: &Schema) -> Result<ClassId> {
        let name = self.text()?;
        schema
            .find(name)
            .ok_or_else(|| DecodeError::new(format_args!("the game has no class {name:?}")))
    }

    /// The class of an object that is usually of the class `usual`, or `None` for null.
    fn object(&mut self, schema: &Schema, usual: ClassId) -> Result<Option<ClassId>> {
        match self.length()? as u32 {
            NULL => Ok(None),
            OF_USUAL_CLASS => Ok(Some(usual)),
            OF_NAMED_CLASS => self.class(schema).map(Some),
            tag => Err(DecodeError::unknown_variant("Object", tag)),
        }
    }

    /// The type of a value that says its own.
    fn own_type(&mut self, schema: &Schema) -> Result<Type> {
        match self.take(1)?[0] {
            tag if kind_of(tag) == VariantType::ARRAY => {
                Ok(Type::Array(Box::new(self.item_type(schema)?)))
            }
            tag if kind_of(tag) == VariantType::DICTIONARY => {
                Ok(Type::Dictionary(Box::new([self.item_type(schema)?, self.item_type(schema)?])))
            }
            tag => self.flat_type(schema, tag),
        }
    }

    /// Godot's containers cannot say what the containers in them hold.
    fn item_type(&mut self, schema: &Schema) -> Result<Type> {
        const OPEN: [VariantType; 3] =
            [VariantType::NIL, VariantType::ARRAY, VariantType::DICTIONARY];
        match self.take(1)?[0] {
            tag if OPEN.contains(&kind_of(tag ^ Type::ANY_FLAG)) => {
                Ok(Type::Any(kind_of(tag ^ Type::ANY_FLAG)))
            }
            0 => Err(DecodeError::unknown_variant("Variant", 0)),
            tag => self.flat_type(schema, tag),
        }
    }

    fn flat_type(&mut self, schema: &Schema, tag: u8) -> Result<Type> {
        match kind_of(tag) {
            VariantType::OBJECT => self.class(schema).map(Type::Object),
            kind => Type::simple(kind)
                .ok_or_else(|| DecodeError::unknown_variant("Variant", tag.into())),
        }
    }
}

fn kind_of(tag: u8) -> VariantType {
    VariantType { ord: tag.into() }
}

pub fn array<const N: usize>(bytes: &[u8]) -> [u8; N] {
    bytes.try_into().expect("that many bytes were taken")
}

impl Source for &[u8] {
    fn take(&mut self, count: usize) -> Result<&[u8]> {
        self.split_off(..count).ok_or_else(|| DecodeError::new("it ends too early"))
    }
}

/// The size of an encoded [`Rng`].
pub const RNG_BYTES: usize = 16;

pub fn decode_rng(bytes: &[u8]) -> Result<Rng> {
    let mut rng = Rng::new(0);
    tickloom::state::decode(&[&[0; 4], bytes].concat(), &mut rng).map(|_| rng)
}

/// Refuses a command that could make a step fail: one with null for an object, an object of another
/// class than its variable's, or a number that is not finite.
pub fn check_command(schema: &Schema, of: &Type, mut bytes: &[u8]) -> Result<()> {
    let no_map = &mut || Err(DecodeError::new("a command cannot hold a map"));
    Reader { schema, source: &mut bytes, next_map: no_map, is_command: true }.value(of, 0)?;
    bytes.is_empty().then_some(()).ok_or_else(|| DecodeError::new("bytes are left over"))
}

pub struct Reader<'a, S> {
    pub schema: &'a Schema,
    pub source: &'a mut S,
    /// Maps are kept beside the bytes.
    pub next_map: &'a mut dyn FnMut() -> Result<Value>,
    pub is_command: bool,
}

impl<S: Source> Reader<'_, S> {
    fn value(&mut self, of: &Type, depth: u32) -> Result<Value> {
        if depth > MAX_DEPTH {
            return Err(DecodeError::new(format_args!("it nests more than {MAX_DEPTH} deep")));
        }
        match of {
            Type::Any(kind) => match self.source.own_type(self.schema)? {
                own if [VariantType::NIL, own.kind()].contains(kind) => self.value(&own, depth),
                _ => Err(DecodeError::new("it is of the wrong type")),
            },
            Type::Nil => Ok(Value::display("null")),
            Type::Plain(plain) => self.plain(plain),
            Type::Text(_) => Ok(Value::Text(self.source.text()?.into())),
            Type::PackedTexts => self.list(&Type::Text(VariantType::STRING), depth),
            Type::Array(item) => self.list(item, depth),
            Type::Dictionary(parts) => {
                let entries = (0..self.source.length()?).map(|position| {
                    let [key, value] =
                        parts.each_ref().map(|part| self.item(part, position, depth));
                    Ok((key?, value?))
                });
                entries.collect::<Result<_>>().map(Value::Map)
            }
            Type::Object(usual) => match self.source.object(self.schema, *usual)? {
                Some(class) if !self.is_command || self.schema.inherits(class, *usual) => {
                    self.object(class, depth)
                }
                None if !self.is_command => Ok(Value::display("null")),
                _ => {
                    let name = &self.schema.classes[*usual].name;
                    Err(DecodeError::new(format_args!(
                        "it must be of the class {name}, and not null"
                    )))
                }
            },
        }
    }

    fn item(&mut self, of: &Type, position: usize, depth: u32) -> Result<Value> {
        self.value(of, depth + 1).map_err(|error| error.in_item(position))
    }

    /// Every item has at least a byte, so a false length soon runs out of them.
    fn list(&mut self, of: &Type, depth: u32) -> Result<Value> {
        let items = (0..self.source.length()?).map(|position| self.item(of, position, depth));
        items.collect::<Result<_>>().map(Value::List)
    }

    pub fn object(&mut self, class: ClassId, depth: u32) -> Result<Value> {
        let Class { name, content, .. } = &self.schema.classes[class];
        match content {
            Content::Variables(variables) => {
                variables.iter().try_fold(Value::record(name.clone()), |record, (name, of)| {
                    let value = self.value(of, depth + 1).map_err(|error| error.in_field(name))?;
                    Ok(record.field(name.clone(), value))
                })
            }
            Content::Rng => Ok(decode_rng(self.source.take(RNG_BYTES)?)?.describe()),
            Content::Map => (self.next_map)(),
            Content::Refused(why) => {
                Err(DecodeError::new(format_args!("it holds a {name}, which {why}")))
            }
        }
    }

    fn plain(&mut self, plain: &Plain) -> Result<Value> {
        let is_command = self.is_command;
        let number = |bytes: &[u8]| match number(plain.number, bytes) {
            Value::F32(it) if is_command && !it.is_finite() => None,
            Value::F64(it) if is_command && !it.is_finite() => None,
            value => Some(value),
        };
        let item = |bytes: &[u8]| {
            let mut fields = plain.fields.iter().zip(bytes.chunks(plain.number.size()));
            match plain.fields {
                [] => number(bytes),
                _ => fields.try_fold(Value::record(plain.name), |record, (&name, bytes)| {
                    Some(record.field(name, number(bytes)?))
                }),
            }
        };
        let bytes = self.source.items(plain)?;
        let value = match plain.is_packed {
            true => {
                bytes.chunks(plain.item_size()).map(item).collect::<Option<_>>().map(Value::List)
            }
            false => item(bytes),
        };
        value.ok_or_else(|| DecodeError::new("a number is NaN or infinite"))
    }
}

fn number(number: Number, bytes: &[u8]) -> Value {
    match number {
        Number::Bool => Value::Bool(bytes == [1]),
        Number::U8 => Value::integer(bytes[0]),
        Number::I32 => Value::integer(i32::from_le_bytes(array(bytes))),
        Number::I64 => Value::integer(i64::from_le_bytes(array(bytes))),
        Number::F32 => Value::F32(f32::from_le_bytes(array(bytes))),
        Number::F64 => Value::F64(f64::from_le_bytes(array(bytes))),
    }
}

//! Builds a serde type from the canonical encoding, from a command, or from any other supply of plain values.

use std::fmt;

use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};

use crate::state::{DecodeError, Decoder, State};

type Result<T> = std::result::Result<T, DecodeError>;

impl de::Error for DecodeError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }
}

/// Where a [`Reader`] gets its values.
pub(crate) trait Source: Sized {
    /// Whether a container may reserve memory for the [`length`](Self::length) that it is given.
    const VOUCHES_FOR_LENGTHS: bool = false;

    /// An integer, a float or a `bool`.
    fn scalar<T: State + DeserializeOwned>(&mut self) -> Result<T>;
    fn character(&mut self) -> Result<char> {
        self.scalar()
    }
    fn text<'de, V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value>;
    fn blob<'de, V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value> {
        visitor.visit_byte_buf(de::Deserialize::deserialize(Reader(self))?)
    }
    fn length(&mut self) -> Result<usize>;
    /// Which of `count` variants comes next.
    fn tag(&mut self, count: usize) -> Result<u32>;
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T>;
    /// Accounts for an item that takes `size` bytes of memory.
    fn charge(&mut self, _size: usize) -> Result<()> {
        Ok(())
    }
}

impl Source for Decoder<'_> {
    fn scalar<T: State>(&mut self) -> Result<T> {
        T::decode(self)
    }

    fn text<'de, V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value> {
        visitor.visit_string(String::decode(self)?)
    }

    fn length(&mut self) -> Result<usize> {
        Decoder::length(self, 0)
    }

    fn tag(&mut self, _: usize) -> Result<u32> {
        u32::decode(self)
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        Decoder::nested(self, read)
    }

    fn charge(&mut self, size: usize) -> Result<()> {
        self.allocate(size)
    }
}

pub(crate) struct Reader<'a, S>(pub &'a mut S);

type Name = &'static str;
type Names = &'static [Name];

impl<S: Source> Reader<'_, S> {
    fn items<'de, V: Visitor<'de>>(
        self,
        count: usize,
        names: Names,
        visitor: V,
    ) -> Result<V::Value> {
        self.0.nested(|source| visitor.visit_seq(Items { source, names, indices: 0..count }))
    }
}

macro_rules! scalars {
    ($($method:ident => $visit:ident),* $(,)?) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.0.scalar()?)
        }
    )*};
}

impl<'de, S: Source> de::Deserializer<'de> for Reader<'_, S> {
    type Error = DecodeError;

    scalars! {
        deserialize_u8 => visit_u8, deserialize_i8 => visit_i8,
        deserialize_u16 => visit_u16, deserialize_i16 => visit_i16,
        deserialize_u32 => visit_u32, deserialize_i32 => visit_i32,
        deserialize_u64 => visit_u64, deserialize_i64 => visit_i64,
        deserialize_u128 => visit_u128, deserialize_i128 => visit_i128,
        deserialize_f32 => visit_f32, deserialize_f64 => visit_f64,
        deserialize_bool => visit_bool,
    }

    serde::forward_to_deserialize_any!(identifier ignored_any);

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(DecodeError::new(
            "serde's `flatten`, `untagged` and `tag` need a self-describing format",
        ))
    }

    fn deserialize_char<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_char(self.0.character()?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_string(visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.0.text(visitor)
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_byte_buf(visitor)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.0.blob(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.0.tag(2)? {
            0 => visitor.visit_none(),
            1 => self.0.nested(|source| visitor.visit_some(Reader(source))),
            tag => Err(DecodeError::unknown_variant("Option", tag)),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: Name, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: Name, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let count = self.0.length()?;
        self.items(count, &[], visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value> {
        self.items(count, &[], visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: Name,
        count: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.items(count, &[], visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: Name,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value> {
        self.items(fields.len(), fields, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let indices = 0..self.0.length()?;
        self.0.nested(|source| visitor.visit_map(Items { source, names: &[], indices }))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: Name,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value> {
        let tag = self.0.tag(variants.len())?;
        visitor.visit_enum(Variant { reader: self, tag })
    }
}

struct Items<'a, S> {
    source: &'a mut S,
    names: Names,
    indices: std::ops::Range<usize>,
}

impl<'de, S: Source> de::SeqAccess<'de> for Items<'_, S> {
    type Error = DecodeError;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some(index) = self.indices.next() else { return Ok(None) };
        self.source.charge(size_of::<T::Value>())?;
        seed.deserialize(Reader(self.source)).map(Some).map_err(|error| {
            match self.names.get(index) {
                Some(name) => error.in_field(name),
                None => error.in_item(index),
            }
        })
    }

    fn size_hint(&self) -> Option<usize> {
        S::VOUCHES_FOR_LENGTHS.then(|| self.indices.len())
    }
}

impl<'de, S: Source> de::MapAccess<'de> for Items<'_, S> {
    type Error = DecodeError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        self.source.charge(size_of::<V::Value>())?;
        seed.deserialize(Reader(self.source))
    }
}

struct Variant<'a, S> {
    reader: Reader<'a, S>,
    tag: u32,
}

impl<'de, 'a, S: Source> de::EnumAccess<'de> for Variant<'a, S> {
    type Error = DecodeError;
    type Variant = Reader<'a, S>;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self::Variant)> {
        let tag: de::value::U32Deserializer<DecodeError> = self.tag.into_deserializer();
        Ok((seed.deserialize(tag)?, self.reader))
    }
}

impl<'de, S: Source> de::VariantAccess<'de> for Reader<'_, S> {
    type Error = DecodeError;

    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value> {
        self.0.nested(|source| seed.deserialize(Reader(source)))
    }

    fn tuple_variant<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value> {
        self.items(count, &[], visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value> {
        self.items(fields.len(), fields, visitor)
    }
}

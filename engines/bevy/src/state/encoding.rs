//! The tables as bytes, and as a tree with names.
//!
//! The encoding is the number of tables that have entities. Each follows, in order: its shape as a
//! `Vec<u16>`, then each column as a `Vec`. Last, each resource is a `Vec` of one value or none.

use std::collections::BTreeSet;

use tickloom::State;
use tickloom::state::{DecodeError, Decoder, Encoder, Value};

use super::{MAX_SHAPES, Shape, Tables};
use crate::id::SimId;

impl Tables {
    pub fn encode(&self, out: &mut Encoder<'_>) {
        out.length(self.iter().count());
        for (shape, table) in self.iter() {
            out.length(shape.places().len());
            out.items(shape.places());
            table.columns.iter().for_each(|rows| rows.encode_values(out));
        }
        self.resources.iter().for_each(|rows| rows.encode_values(out));
    }

    /// The tables that `input` holds, with this one's schema.
    pub fn decode(&self, input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let mut tables = Self::new(self.schema.clone());
        let count = u32::decode(input)? as usize;
        ensure(count <= MAX_SHAPES, "its entities have too many different sets of components")?;
        let mut ids = BTreeSet::from([SimId::unnamed()]);
        for _ in 0..count {
            tables.decode_table(input, &mut ids).map_err(|error| error.in_field("entities"))?;
        }
        for (rows, resource) in tables.resources.iter_mut().zip(&self.schema.resources) {
            rows.decode_values(input)
                .and_then(|()| ensure(rows.len() <= 1, "there is more than one of it"))
                .map_err(|error| error.in_field(&resource.name).in_field("resources"))?;
        }
        Ok(tables)
    }

    fn decode_table(
        &mut self,
        input: &mut Decoder<'_>,
        ids: &mut BTreeSet<SimId>,
    ) -> Result<(), DecodeError> {
        let schema = self.schema.clone();
        let shape = Shape::new(Vec::decode(input)?)
            .filter(|shape| shape.iter().all(|place| place < schema.components.len()))
            .ok_or_else(|| DecodeError::new("a set of components is not one of this game's"))?;
        let is_next = self.by_shape.last_key_value().is_none_or(|(last, _)| *last < shape);
        ensure(is_next, "its tables are out of order")?;

        let table = self.get_or_create(&shape);
        let mut length = None;
        for (rows, place) in table.columns.iter_mut().zip(shape.iter()) {
            rows.decode_values(input)
                .and_then(|()| {
                    let fits = rows.len() == *length.get_or_insert(rows.len());
                    ensure(fits, "it has another number of values than there are entities")
                })
                .map_err(|error| error.in_field(&schema.components[place].name))?;
        }
        ensure(!table.is_empty(), "a table is empty")?;
        ensure(table.ids().iter().all(|&id| ids.insert(id)), "an id is missing or used twice")
    }

    /// Paths in it are like `entities[seat1.4][Health].points` and `resources[Score].0`.
    pub fn describe(&self) -> Value {
        let mut entities = Vec::new();
        for (shape, table) in self.iter() {
            for (row, &id) in table.ids().iter().enumerate() {
                let components = (shape.iter().zip(&table.columns).skip(1))
                    .map(|(place, rows)| {
                        (
                            Value::display(&self.schema.components[place].name),
                            rows.describe_row(row),
                        )
                    })
                    .filter(|(_, value)| *value != Value::Omitted);
                entities.push((Value::display(id), Value::Map(components.collect())));
            }
        }
        let order = entities.iter().map(|(id, _)| id.clone()).collect();
        let resources = (self.resources.iter().zip(&self.schema.resources))
            .filter(|(rows, _)| rows.len() > 0)
            .map(|(rows, resource)| (Value::display(&resource.name), rows.describe_row(0)));
        Value::record("World")
            .field("entities", Value::Map(entities))
            .field("resources", Value::Map(resources.collect()))
            .field("query_order", Value::List(order))
    }
}

fn ensure(holds: bool, otherwise: &str) -> Result<(), DecodeError> {
    if holds { Ok(()) } else { Err(DecodeError::new(otherwise)) }
}

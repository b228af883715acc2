//! The simulation's state: Bevy's tables as plain columns, with no `World` and no `Entity`.
//!
//! This is what is saved, hashed and sent. It holds the order of each table's rows, and the tables
//! have a fixed order, so it also decides the order of every query. Worlds are caches of it.

mod component;
mod encoding;
mod resource;
mod rows;
mod shape;
mod snapshot;
mod ticks;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use self::component::{
    AsItself, AsNothing, AsSimTransform, ComponentKind, Insertion, ShownComponent, Storage, Stored,
};
pub(crate) use self::resource::{ResourceKind, ShowResource, show_resource};
pub(crate) use self::rows::{AnyRows, Seen};
pub(crate) use self::shape::Shape;
pub use self::snapshot::TablesSnapshot;
pub(crate) use self::ticks::{LAST_USABLE, LONG_AGO};
use crate::id::SimId;

/// The most shapes that a state's entities may have at once.
pub(crate) const MAX_SHAPES: usize = 4096;

/// The types that a game has registered, in that order.
#[derive(Default)]
pub(crate) struct Schema {
    pub components: Vec<Registered<Box<dyn ComponentKind>, ShownComponent>>,
    pub resources: Vec<Registered<ResourceKind, ShowResource>>,
}

pub(crate) struct Registered<K, S> {
    pub name: String,
    pub kind: K,
    /// `None` if the app does not get it.
    pub shown: Option<S>,
}

pub(crate) struct Tables {
    pub schema: Arc<Schema>,
    /// A table that has become empty stays for its memory, and counts as absent.
    by_shape: BTreeMap<Shape, Table>,
    pub resources: Vec<Box<dyn AnyRows>>,
}

/// The entities of one shape, with a column for each of its components.
pub(crate) struct Table {
    pub columns: Vec<Box<dyn AnyRows>>,
}

impl Table {
    pub fn ids(&self) -> &[SimId] {
        self.columns[0].values()
    }

    fn is_empty(&self) -> bool {
        self.columns[0].len() == 0
    }
}

impl Tables {
    pub fn new(schema: Arc<Schema>) -> Self {
        let resources = schema.resources.iter().map(|it| (it.kind.new_rows)()).collect();
        Self { schema, by_shape: BTreeMap::new(), resources }
    }

    /// The tables that have entities, in the order in which queries visit them.
    pub fn iter(&self) -> impl Iterator<Item = (&Shape, &Table)> {
        self.by_shape.iter().filter(|(_, table)| !table.is_empty())
    }

    pub fn get(&self, shape: &Shape) -> Option<&Table> {
        self.by_shape.get(shape).filter(|table| !table.is_empty())
    }

    pub fn get_or_create(&mut self, shape: &Shape) -> &mut Table {
        self.by_shape.entry(shape.clone()).or_insert_with(|| Table {
            columns: shape.iter().map(|it| self.schema.components[it].kind.new_rows()).collect(),
        })
    }

    /// `source` must have the same schema.
    pub fn copy_from(&mut self, source: &Self) {
        let copy = |own: &mut [Box<dyn AnyRows>], source: &[Box<dyn AnyRows>]| {
            own.iter_mut().zip(source).for_each(|(own, source)| own.copy_rows_from(&**source));
        };
        self.clear_all_but(|shape| source.get(shape).is_some());
        for (shape, table) in source.iter() {
            copy(&mut self.get_or_create(shape).columns, &table.columns);
        }
        copy(&mut self.resources, &source.resources);
    }

    fn clear_all_but(&mut self, keep: impl Fn(&Shape) -> bool) {
        for (shape, table) in &mut self.by_shape {
            if !table.is_empty() && !keep(shape) {
                table.columns.iter_mut().for_each(|rows| rows.clear());
            }
        }
    }
}

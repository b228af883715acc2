//! Snapshots of the tables, which cost only the rows that were written.

use std::collections::BTreeMap;

use super::rows::{AnyRows, AnySnapshot};
use super::{Shape, Tables};

/// The snapshot of a [`SimState`](crate::SimState).
#[derive(Default)]
pub struct TablesSnapshot {
    by_shape: BTreeMap<Shape, Columns>,
    resources: Columns,
}

#[derive(Default)]
struct Columns {
    snapshots: Vec<Option<Box<dyn AnySnapshot>>>,
    /// Otherwise they are left over from an earlier tick, for their memory.
    are_saved: bool,
}

impl Columns {
    fn save(&mut self, columns: &mut [Box<dyn AnyRows>]) {
        self.snapshots.resize_with(columns.len(), || None);
        columns.iter_mut().zip(&mut self.snapshots).for_each(|(rows, place)| rows.save(place));
        self.are_saved = true;
    }

    fn restore(&self, columns: &mut [Box<dyn AnyRows>]) {
        let snapshots = self.snapshots.iter().flatten();
        columns.iter_mut().zip(snapshots).for_each(|(rows, snapshot)| rows.restore(&**snapshot));
    }
}

impl TablesSnapshot {
    pub(crate) fn save(&mut self, tables: &mut Tables) {
        self.release();
        for (shape, table) in tables.by_shape.iter_mut().filter(|(_, table)| !table.is_empty()) {
            self.by_shape.entry(shape.clone()).or_default().save(&mut table.columns);
        }
        self.resources.save(&mut tables.resources);
    }

    pub(crate) fn restore(&self, tables: &mut Tables) {
        tables.clear_all_but(|shape| self.by_shape.get(shape).is_some_and(|it| it.are_saved));
        for (shape, saved) in self.by_shape.iter().filter(|(_, it)| it.are_saved) {
            saved.restore(&mut tables.get_or_create(shape).columns);
        }
        self.resources.restore(&mut tables.resources);
    }

    pub(crate) fn release(&mut self) {
        for columns in self.by_shape.values_mut().chain([&mut self.resources]) {
            if std::mem::take(&mut columns.are_saved) {
                columns.snapshots.iter_mut().flatten().for_each(|snapshot| snapshot.release());
            }
        }
    }

    pub(crate) fn heap_size(&self) -> usize {
        let all = self.by_shape.values().chain([&self.resources]);
        all.flat_map(|columns| &columns.snapshots).flatten().map(|it| it.heap_size()).sum()
    }
}

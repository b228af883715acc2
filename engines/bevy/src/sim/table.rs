//! One table of a simulation's world, and how it stands to the state's.
//!
//! The state knows no `Entity`, so any entity can stand for any row. A restore therefore moves
//! nothing: it makes the table as long as the state's, and overwrites the rows that differ, their
//! ids included. Queries then yield the rows in the state's order, whatever has happened before.

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::storage::TableId;

use super::naming::SimIds;
use crate::id::SimId;
use crate::raw::{self, Bundle};
use crate::state::{ComponentKind, Schema, Seen, Shape, Table};

pub(super) struct WorldTable {
    shape: Shape,
    id: TableId,
    components: Vec<ComponentId>,
    /// The entity in each row, as of the last load or store.
    entities: Vec<Entity>,
    /// What each column holds.
    seen: Vec<Seen>,
    /// The rows that another entity has come to.
    moved: Vec<usize>,
    changed: Vec<usize>,
}

impl WorldTable {
    /// Has the world make the table, with no rows.
    pub fn new(world: &mut World, shape: Shape, schema: &Schema, ids: &[ComponentId]) -> Self {
        let components: Vec<_> = shape.iter().map(|place| ids[place]).collect();
        let sample = spawn(world, &components, |bundle| {
            kinds(schema, &shape).for_each(|kind| kind.push_sample(bundle));
        });
        let id = world.entity(sample).location().table_id;
        world.despawn(sample);
        let seen = vec![Seen::default(); components.len()];
        let (entities, moved, changed) = Default::default();
        Self { shape, id, components, entities, seen, moved, changed }
    }

    pub fn was_empty(&self) -> bool {
        self.entities.is_empty()
    }

    pub fn is_empty(&self, world: &World) -> bool {
        world.storages().tables[self.id].is_empty()
    }

    /// Forgets the ids that [`load`](Self::load) will overwrite. All tables must do so before any
    /// loads, since an id may have gone from one to another.
    pub fn prepare_load(&mut self, table: &Table, world: &mut World) {
        if !self.seen[0].catch_up(&*table.columns[0], &mut self.moved) {
            return;
        }
        let old = raw::column::<SimId>(world, self.id, self.components[0]).values;
        let rows = self.moved.iter().copied().chain(table.ids().len()..old.len());
        let leaving: Vec<_> = rows.filter_map(|row| old.get(row).copied()).collect();
        let mut ids = world.resource_mut::<SimIds>();
        leaving.iter().for_each(|id| _ = ids.entities.remove(id));
    }

    pub fn load(&mut self, table: &Table, schema: &Schema, world: &mut World) {
        let length = table.ids().len();
        // From the back, so that no row moves.
        for entity in self.entities.drain(length.min(self.entities.len())..).rev() {
            world.despawn(entity);
        }
        for row in self.entities.len()..length {
            self.entities.push(spawn(world, &self.components, |bundle| {
                for (kind, rows) in kinds(schema, &self.shape).zip(&table.columns) {
                    kind.push_row(&**rows, row, bundle);
                }
            }));
        }

        for (column, kind) in kinds(schema, &self.shape).enumerate() {
            let rows = &*table.columns[column];
            let stale = if column == 0 {
                &self.moved
            } else {
                self.seen[column].catch_up(rows, &mut self.changed);
                &self.changed
            };
            if !stale.is_empty() {
                kind.load(rows, stale, world, (self.id, self.components[column]));
            }
        }
        if !self.moved.is_empty() {
            let arrivals = self.moved.iter().map(|&row| (table.ids()[row], self.entities[row]));
            world.resource_mut::<SimIds>().entities.extend(arrivals);
        }
    }

    /// Records what a tick has changed.
    pub fn store(&mut self, table: &mut Table, schema: &Schema, world: &mut World) {
        let entities = world.storages().tables[self.id].entities();
        self.moved.clear();
        if !are_same(entities, &self.entities) {
            let has_moved = |&row: &usize| self.entities.get(row) != Some(&entities[row]);
            self.moved.extend((0..entities.len()).filter(has_moved));
            entities.clone_into(&mut self.entities);
        }
        for (column, kind) in kinds(schema, &self.shape).enumerate() {
            let rows = (&mut *table.columns[column], &mut self.seen[column]);
            let place = (self.id, self.components[column]);
            kind.store(rows, &self.moved, &mut self.changed, world, place);
        }
    }
}

/// Like `==`, which stops at the first difference and so does not vectorise.
fn are_same(left: &[Entity], right: &[Entity]) -> bool {
    let differences = left.iter().zip(right).map(|(left, right)| left.to_bits() ^ right.to_bits());
    left.len() == right.len() && differences.fold(0, |any, bits| any | bits) == 0
}

fn kinds<'a>(schema: &'a Schema, shape: &'a Shape) -> impl Iterator<Item = &'a dyn ComponentKind> {
    shape.iter().map(|place| &*schema.components[place].kind)
}

/// Spawns an entity with just these `components`, even if they require others.
fn spawn(
    world: &mut World,
    components: &[ComponentId],
    fill: impl FnOnce(&mut Bundle<'_>),
) -> Entity {
    let entity = world.spawn_empty().id();
    raw::insert(world, entity, fill);
    let mut spawned = world.entity_mut(entity);
    if spawned.archetype().component_count() > components.len() {
        let all = spawned.archetype().iter_components();
        let unwanted: Vec<_> = all.filter(|id| !components.contains(id)).collect();
        spawned.remove_by_ids(&unwanted);
    }
    entity
}

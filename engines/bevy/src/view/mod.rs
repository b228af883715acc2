//! Keeps an entity in the app for each one in the simulation, at the cost of what has changed.

mod entities;
mod smoothing;

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use tickloom::Tick;
use tickloom::kit::Moment;

use self::entities::Entities;
pub(crate) use self::smoothing::{Smoothing, smooth};
use crate::game::SimState;
use crate::id::SimId;
use crate::state::{Schema, Seen, Shape, Table, Tables};

/// The app's entities that stand for the simulation's. Each has the [`SimId`] and a copy of the
/// registered components, which is only for reading. Add sprites, sounds and children as you like.
///
/// When its entity is gone, a view and its descendants are `Disabled`, which hides them from queries
/// and from the renderer. If a correction brings the entity back, they return as they were.
/// Otherwise they are despawned once the 30 ticks after that are confirmed.
#[derive(Resource, Default)]
pub struct Views {
    entities: Entities,
    tables: BTreeMap<Shape, ShownTable>,
    resources: Vec<Seen>,
    schema: Option<Arc<Schema>>,
    moment: Moment,
    stale: Vec<usize>,
}

/// What the views hold of one table.
struct ShownTable {
    ids: Vec<SimId>,
    views: Vec<Entity>,
    seen: Vec<Seen>,
    /// The rows that another entity may have come to.
    arrivals: Vec<usize>,
}

/// Brings the views and the resources in `world` to `state`, which is drawn at `moment`. No
/// correction can change the ticks up to `confirmed`.
///
/// A [`Session`](crate::Session) does this by itself. Call it to draw a state from elsewhere, such
/// as a replay's [`Playback`](tickloom::check::Playback).
pub fn show(world: &mut World, state: &SimState, moment: Moment, confirmed: Tick) {
    let mut queue = CommandQueue::default();
    show_deferred(world, state, moment, confirmed, &mut queue);
    queue.apply(world);
}

/// Leaves to `queue` all that observers can see, so that they find every resource in its place.
pub(crate) fn show_deferred(
    world: &mut World,
    state: &SimState,
    moment: Moment,
    confirmed: Tick,
    queue: &mut CommandQueue,
) {
    world.init_resource::<Views>();
    world.resource_scope(|world, mut views: Mut<Views>| {
        views.moment = moment;
        views.follow_resources(&state.tables, world, queue);
        views.follow_entities(&state.tables, world, queue);
        views.entities.retire(moment.tick(), confirmed, queue);
    });
}

/// Despawns all views, and removes the copies of resources.
pub(crate) fn clear(world: &mut World) {
    let Some(mut views) = world.get_resource_mut::<Views>().filter(|it| it.schema.is_some()) else {
        return;
    };
    let (mut old, mut queue) = (std::mem::take(&mut *views), CommandQueue::default());
    if let Some(schema) = old.schema.take() {
        old.follow_resources(&Tables::new(schema), world, &mut queue);
    }
    old.entities.despawn_all(&mut queue);
    queue.apply(world);
}

impl Views {
    /// The view of an entity that the simulation has now.
    pub fn get(&self, id: SimId) -> Option<Entity> {
        self.entities.get(id)
    }

    fn follow_resources(&mut self, tables: &Tables, world: &mut World, queue: &mut CommandQueue) {
        self.schema.get_or_insert_with(|| tables.schema.clone());
        self.resources.resize_with(tables.resources.len(), Seen::default);
        let resources = tables.schema.resources.iter().zip(&tables.resources);
        for ((resource, rows), seen) in resources.zip(&mut self.resources) {
            if let Some(show) = resource.shown
                && seen.catch_up(&**rows, &mut self.stale)
            {
                show(&**rows, world, queue);
            }
        }
    }

    fn follow_entities(&mut self, tables: &Tables, world: &mut World, queue: &mut CommandQueue) {
        // All leave before any arrives, since an entity may have gone from one table to another.
        self.tables.retain(|shape, shown| {
            let table = tables.get(shape);
            shown.vacate(table, &mut self.entities);
            table.is_some()
        });
        for (shape, table) in tables.iter() {
            let shown = self.tables.entry(shape.clone()).or_insert_with(|| ShownTable::new(table));
            for &row in &shown.arrivals {
                let view = self.entities.place(&tables.schema, (shape, table, row), world, queue);
                (shown.ids[row], shown.views[row]) = (table.ids()[row], view);
            }
            for ((place, rows), seen) in shape.iter().zip(&table.columns).zip(&mut shown.seen) {
                let Some(component) = tables.schema.components[place].shown else { continue };
                seen.forget(&shown.arrivals);
                seen.catch_up(&**rows, &mut self.stale);
                if !self.stale.is_empty() {
                    (component.update)(&**rows, &self.stale, &shown.views, world);
                }
            }
        }
    }
}

impl ShownTable {
    fn new(table: &Table) -> Self {
        let (ids, views, arrivals) = Default::default();
        let seen = vec![Seen::default(); table.columns.len()];
        let mut shown = Self { ids, views, seen, arrivals };
        shown.vacate(Some(table), &mut Entities::default());
        shown
    }

    /// Finds the [`arrivals`](Self::arrivals), and takes out whoever was in their rows or past the end.
    fn vacate(&mut self, table: Option<&Table>, entities: &mut Entities) {
        self.arrivals.clear();
        if let Some(table) = table {
            self.seen[0].catch_up(&*table.columns[0], &mut self.arrivals);
        }
        let length = table.map_or(0, |table| table.ids().len());
        let rows = self.arrivals.iter().copied().chain(length..self.ids.len());
        rows.filter_map(|row| self.ids.get(row)).for_each(|&id| entities.displace(id));
        self.ids.resize(length, SimId::unnamed());
        self.views.resize(length, Entity::PLACEHOLDER);
    }
}

//! The life of a view: spawned, reshaped, disabled, brought back and despawned.

use std::collections::VecDeque;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use bevy_platform::collections::HashMap;
use tickloom::Tick;

use crate::id::SimId;
use crate::raw;
use crate::state::{Insertion, Schema, Shape, Table};

/// A correction can move a command to a later tick, and with it what the command spawns. So a view
/// waits a little longer than until its entity's absence is confirmed.
const LINGER_TICKS: u32 = 30;

#[derive(Default)]
pub(super) struct Entities {
    by_id: HashMap<SimId, View>,
    /// Those that have lost their row in this frame. Most have only moved to another.
    displaced: Vec<SimId>,
    /// Who became absent, from the earliest on. Some are back since.
    absences: VecDeque<(SimId, Tick)>,
}

struct View {
    entity: Entity,
    shape: Shape,
    status: Status,
}

#[derive(PartialEq)]
enum Status {
    Present,
    Displaced,
    Absent { since: Tick },
}

/// Tells what was disabled here from what the game has disabled itself.
#[derive(Component)]
struct DisabledWithView;

impl Entities {
    pub fn get(&self, id: SimId) -> Option<Entity> {
        self.by_id.get(&id).filter(|view| view.status == Status::Present).map(|view| view.entity)
    }

    pub fn displace(&mut self, id: SimId) {
        if let Some(view) = self.by_id.get_mut(&id) {
            view.status = Status::Displaced;
            self.displaced.push(id);
        }
    }

    /// The view for a row, which gains and loses components to fit.
    pub fn place(
        &mut self,
        schema: &Schema,
        (shape, table, row): (&Shape, &Table, usize),
        world: &mut World,
        queue: &mut CommandQueue,
    ) -> Entity {
        let id = table.ids()[row];
        let shown = |place: usize| schema.components[place].shown;
        let insertions = |old: Option<&Shape>| -> Vec<Insertion> {
            (shape.iter().zip(&table.columns))
                .filter(|(place, _)| !old.is_some_and(|old| old.contains(*place)))
                .filter_map(|(place, rows)| Some((shown(place)?.insertion)(&**rows, row)))
                .collect()
        };

        let Some(view) = self.by_id.get_mut(&id) else {
            let (entity, mut insertions) = (world.spawn_empty().id(), insertions(None));
            insertions.push(Box::new(move |bundle| bundle.push(id)));
            insert(entity, insertions, queue);
            self.by_id.insert(id, View { entity, shape: shape.clone(), status: Status::Present });
            return entity;
        };
        let entity = view.entity;
        if let Status::Absent { .. } = std::mem::replace(&mut view.status, Status::Present) {
            queue.push(move |world: &mut World| for_each_in_tree(world, entity, enable));
        }
        if view.shape != *shape {
            let old = std::mem::replace(&mut view.shape, shape.clone());
            for lost in old.iter().filter(|&place| !shape.contains(place)).filter_map(shown) {
                queue.push(move |world: &mut World| {
                    world.get_entity_mut(entity).iter_mut().for_each(lost.remove);
                });
            }
            insert(entity, insertions(Some(&old)), queue);
        }
        entity
    }

    /// Disables the views that were displaced and not placed again, and despawns those that no
    /// correction can bring back.
    pub fn retire(&mut self, now: Tick, confirmed: Tick, queue: &mut CommandQueue) {
        for id in self.displaced.drain(..) {
            if let Some(view) = self.by_id.get_mut(&id).filter(|it| it.status == Status::Displaced)
            {
                view.status = Status::Absent { since: now };
                self.absences.push_back((id, now));
                let entity = view.entity;
                queue.push(move |world: &mut World| for_each_in_tree(world, entity, disable));
            }
        }
        let is_final = |(_, since): &mut (SimId, Tick)| confirmed.since(*since) >= LINGER_TICKS;
        while let Some((id, since)) = self.absences.pop_front_if(is_final) {
            if self.by_id.get(&id).is_some_and(|view| view.status == Status::Absent { since }) {
                self.by_id.remove(&id).into_iter().for_each(|view| despawn(view.entity, queue));
            }
        }
    }

    pub fn despawn_all(self, queue: &mut CommandQueue) {
        self.by_id.into_values().for_each(|view| despawn(view.entity, queue));
    }
}

fn insert(entity: Entity, insertions: Vec<Insertion>, queue: &mut CommandQueue) {
    if !insertions.is_empty() {
        queue.push(move |world: &mut World| {
            raw::insert(world, entity, |bundle| insertions.into_iter().for_each(|it| it(bundle)));
        });
    }
}

fn despawn(entity: Entity, queue: &mut CommandQueue) {
    // The game may have despawned it already.
    queue.push(move |world: &mut World| _ = world.try_despawn(entity));
}

fn for_each_in_tree(world: &mut World, root: Entity, change: fn(&mut EntityWorldMut<'_>)) {
    let mut pending = vec![root];
    while let Some(next) = pending.pop() {
        if let Ok(mut entity) = world.get_entity_mut(next) {
            pending.extend(entity.get::<Children>().into_iter().flatten());
            change(&mut entity);
        }
    }
}

fn disable(entity: &mut EntityWorldMut<'_>) {
    if !entity.contains::<Disabled>() {
        entity.insert((Disabled, DisabledWithView));
    }
}

fn enable(entity: &mut EntityWorldMut<'_>) {
    if entity.contains::<DisabledWithView>() {
        entity.remove::<(Disabled, DisabledWithView)>();
    }
}

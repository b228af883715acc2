//! What is done with a registered resource. Its rows are one value, or none while it is absent.

use std::slice;

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use tickloom::State;

use super::rows::{AnyRows, Rows, Seen};
use super::ticks::LONG_AGO;

pub(crate) struct ResourceKind {
    pub new_rows: fn() -> Box<dyn AnyRows>,
    /// Writes the value to the world, unseen by change detection.
    pub load: fn(&dyn AnyRows, &mut World),
    /// Records the value, if a tick has written it.
    pub store: fn(&mut dyn AnyRows, &mut Seen, &mut World),
}

impl ResourceKind {
    pub fn of<R: Resource<Mutability = Mutable> + State>() -> Self {
        Self { new_rows: Rows::<R>::empty, load: load::<R>, store: store::<R> }
    }
}

fn load<R: Resource<Mutability = Mutable> + State>(rows: &dyn AnyRows, world: &mut World) {
    match (rows.values::<R>().first(), world.get_resource_mut::<R>()) {
        (Some(value), Some(mut resource)) => R::copy_from(&mut resource, value),
        (Some(value), None) => world.insert_resource(value.copy()),
        (None, _) => _ = world.remove_resource::<R>(),
    }
    if let Some(mut resource) = world.get_resource_mut::<R>() {
        resource.set_last_added(LONG_AGO);
    }
}

fn store<R: Resource<Mutability = Mutable> + State>(
    rows: &mut dyn AnyRows,
    seen: &mut Seen,
    world: &mut World,
) {
    let mut record = |source: &[R], changed: &[usize]| {
        rows.typed_mut().record(source, changed, seen, R::copy, |new, old| old.copy_from(new));
    };
    match world.get_resource_mut::<R>() {
        Some(resource) if resource.last_changed() == LONG_AGO => {}
        Some(mut resource) => {
            record(slice::from_ref(&*resource), &[0]);
            resource.set_last_added(LONG_AGO);
        }
        None => record(&[], &[]),
    }
}

/// Brings the app's copy of a resource in line with its rows. What observers can see is queued.
pub(crate) type ShowResource = fn(&dyn AnyRows, &mut World, &mut CommandQueue);

pub(crate) fn show_resource<R: Resource<Mutability = Mutable> + State + PartialEq>(
    rows: &dyn AnyRows,
    world: &mut World,
    queue: &mut CommandQueue,
) {
    match (rows.values::<R>().first(), world.get_resource_mut::<R>()) {
        (Some(value), Some(shown)) if *shown == *value => {}
        (Some(value), Some(mut shown)) => R::copy_from(&mut shown, value),
        (Some(value), None) => {
            let value = value.copy();
            queue.push(move |world: &mut World| world.insert_resource(value));
        }
        (None, _) => queue.push(|world: &mut World| _ = world.remove_resource::<R>()),
    }
}

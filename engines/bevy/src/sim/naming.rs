//! Gives every simulated entity an id of its own, and finds it by that.

use std::collections::BTreeMap;

use bevy_ecs::component::ComponentId;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_platform::collections::HashMap;
use tickloom::Tick;

use crate::id::SimId;
use crate::raw;

/// Finds the simulation's entities by their ids.
///
/// An `Entity` is good for the present tick only: it differs between machines, and after a rollback.
#[derive(Resource, Default)]
pub struct SimIds {
    pub(super) entities: HashMap<SimId, Entity>,
    /// The place in the schema of each registered component.
    pub(super) places: HashMap<ComponentId, u16>,
    /// The tick that is being run. Between ticks, hooks and observers stand aside.
    tick: Option<Tick>,
    /// How many automatic ids this tick has given, by the key of the shape.
    given: BTreeMap<u16, u32>,
}

impl SimIds {
    /// The entity that has this id, unless it has been despawned or never came to be.
    pub fn get(&self, id: SimId) -> Option<Entity> {
        self.entities.get(&id).copied()
    }

    pub(super) fn install(world: &mut World) {
        world.init_resource::<Self>();
        world.register_component_hooks::<SimId>().on_insert(name).on_discard(forget);
    }

    pub(super) fn set_tick(&mut self, tick: Option<Tick>) {
        self.tick = tick;
        self.given.clear();
    }

    pub(super) fn is_in_tick(&self) -> bool {
        self.tick.is_some()
    }

    /// Entities of different shapes are counted apart, so that a late command which spawns a bullet
    /// does not pass an explosion's id, and with that its view, on to another kind of thing.
    fn shape_key(&self, components: &[ComponentId]) -> u16 {
        let mix = |&place: &u16| ((u32::from(place) + 1).wrapping_mul(0x9e37_79b9) >> 16) as u16;
        components.iter().filter_map(|id| self.places.get(id)).map(mix).fold(0, |key, it| key ^ it)
    }
}

fn name(mut world: DeferredWorld<'_>, HookContext { entity, .. }: HookContext) {
    let (ids, named) = (world.resource::<SimIds>(), world.entity(entity));
    let (Some(tick), Some(&(mut id))) = (ids.tick, named.get::<SimId>()) else { return };
    let key = ids.shape_key(named.archetype().components());

    let mut ids = world.resource_mut::<SimIds>();
    while id == SimId::unnamed() || ids.entities.contains_key(&id) {
        let count = ids.given.entry(key).or_default();
        id = SimId::automatic(tick, key, *count);
        *count += 1;
    }
    ids.entities.insert(id, entity);
    raw::overwrite(&mut world, entity, id);
}

fn forget(mut world: DeferredWorld<'_>, HookContext { entity, .. }: HookContext) {
    if let Some(&id) = world.get::<SimId>(entity)
        && world.resource::<SimIds>().is_in_tick()
    {
        world.resource_mut::<SimIds>().entities.remove(&id);
    }
}

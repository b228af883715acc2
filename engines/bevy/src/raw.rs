//! All the unsafe code: what Bevy's ECS can do, but not through its safe interface.

#![allow(unsafe_code)]

use std::any::TypeId;
use std::cell::UnsafeCell;
use std::{ptr, slice};

use bevy_ecs::archetype::ComponentIndex;
use bevy_ecs::bundle::{BundleScratch, BundleWriter};
use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::storage::TableId;
use bevy_ecs::world::DeferredWorld;
use bevy_platform::collections::HashMap;
use bevy_platform::collections::hash_map::RawEntryMut;

/// One component of all the entities of a table, in the order in which a query yields them.
pub(crate) struct Column<'a, C> {
    pub values: &'a mut [C],
    pub ticks: Ticks<'a>,
}

pub(crate) struct Ticks<'a> {
    pub added: &'a mut [Tick],
    pub changed: &'a mut [Tick],
}

/// Panics unless `component` is the id of `C`, and `table` has it.
pub(crate) fn column<C: Component>(
    world: &mut World,
    table: TableId,
    component: ComponentId,
) -> Column<'_, C> {
    /// # Safety
    ///
    /// Nothing else may use the cells while the result lives.
    #[expect(clippy::mut_from_ref, reason = "these are cells")]
    unsafe fn unwrapped<T>(cells: Option<&[UnsafeCell<T>]>) -> &mut [T] {
        let cells = cells.expect("the table has the component");
        // SAFETY: a cell has the layout of its content, and the caller has it to itself.
        unsafe { slice::from_raw_parts_mut(UnsafeCell::raw_get(cells.as_ptr()), cells.len()) }
    }

    let info = world.components().get_info(component);
    assert_eq!(info.and_then(|info| info.type_id()), Some(TypeId::of::<C>()));
    let table = &world.storages().tables[table];
    // SAFETY: the column holds `C`s, as was just checked. The three slices are apart, and the world
    // is borrowed exclusively for as long as they live.
    unsafe {
        let added = unwrapped(table.get_added_ticks_slice_for(component));
        let changed = unwrapped(table.get_changed_ticks_slice_for(component));
        let values = unwrapped(table.get_data_slice_for(component));
        Column { values, ticks: Ticks { added, changed } }
    }
}

/// Replaces an immutable component from within its own hook, where an insert would come too late.
pub(crate) fn overwrite<C: Component>(world: &mut DeferredWorld<'_>, entity: Entity, value: C) {
    let entity = world.as_unsafe_world_cell().get_entity(entity).expect("a hook's entity exists");
    // SAFETY: a deferred world has exclusive access to all components, and it is borrowed here.
    // Immutability only guards what the hooks maintain, and the hook is the caller.
    *unsafe { entity.get_mut_assume_mutable::<C>() }.expect("a hook's component exists") = value;
}

/// Components whose types are known only at run time.
pub(crate) struct Bundle<'a> {
    writer: BundleWriter<'a>,
    world: &'a mut World,
}

impl Bundle<'_> {
    pub fn push<C: Component>(&mut self, component: C) {
        // SAFETY: `insert` writes the bundle to this same world.
        unsafe { self.writer.push_component(&mut self.world.components_registrator(), component) }
    }
}

/// Inserts all that `fill` pushes at once. So the entity passes through no other archetype, and an
/// observer of one component finds the rest.
pub(crate) fn insert(world: &mut World, entity: Entity, fill: impl FnOnce(&mut Bundle<'_>)) {
    let mut scratch = BundleScratch::default();
    let mut bundle = Bundle { writer: scratch.writer(), world };
    fill(&mut bundle);
    let Bundle { writer, world } = bundle;
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        // SAFETY: the components were registered with this entity's world.
        unsafe { writer.write(&mut entity) }
    }
}

/// Makes every query that has not run yet visit the archetypes in the order of their creation.
///
/// A query finds its archetypes by walking a hash map in Bevy's component index, and keeps that
/// order. It depends on which other archetypes exist, and on the processor's hash function. Bevy
/// has no way to set it, so each map is rebuilt here with an archetype's rank in place of its hash.
/// Bevy only walks these maps and adds to them, so it never misses the real hashes.
pub(crate) fn order_queries_by_creation(world: &mut World) {
    let whole = ptr::from_mut(&mut *world);
    // SAFETY: the pointer comes from a reference that is still good.
    let address = ptr::from_ref(unsafe { &*whole }.archetypes().component_index()).addr();
    let offset = address.wrapping_sub(whole.addr());
    assert!(offset <= size_of::<World>() - size_of::<ComponentIndex>(), "{UNKNOWN_BEVY}");
    // SAFETY: the index lies inside the world, as was just checked, and `whole` is the only way to
    // that for now. Every archetype keeps its record, which is all that Bevy's own code relies on.
    let index = unsafe { &mut *whole.byte_add(offset).cast::<ComponentIndex>() };

    for archetypes in index.values_mut().filter(|archetypes| archetypes.len() > 1) {
        let mut records: Vec<_> = archetypes.drain().collect();
        records.sort_by_key(|(archetype, _)| *archetype);
        *archetypes = HashMap::with_capacity(records.len());
        for (rank, (archetype, record)) in (0..).zip(records) {
            if let RawEntryMut::Vacant(slot) = archetypes.raw_entry_mut().from_hash(rank, |_| false)
            {
                slot.insert_hashed_nocheck(rank, archetype, record);
            }
        }
        assert!(archetypes.keys().is_sorted(), "{UNKNOWN_BEVY}");
    }
}

const UNKNOWN_BEVY: &str =
    "this release of Bevy keeps its archetypes in a way that bevy_tickloom cannot put in order";

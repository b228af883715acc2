//! A Bevy world that runs ticks for a state.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bevy_ecs::archetype::Archetype;
use bevy_ecs::component::ComponentId;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::resource::IS_RESOURCE;
use bevy_ecs::world::DeferredWorld;
use tickloom::{Setup, Tick};

use super::app::{SimApp, SimSchedule};
use super::checks::{Roles, advice, name_of};
use super::io::MatchInfo;
use super::naming::SimIds;
use super::table::WorldTable;
use crate::raw;
use crate::state::{LAST_USABLE, Schema, Seen, Shape, Tables};

/// It has a table for each of a fixed set of shapes, and its queries visit those in their order.
pub(crate) struct SimWorld {
    pub ecs: World,
    schedules: [Schedule; 2],
    schema: Arc<Schema>,
    roles: Roles,
    initialisers: Vec<fn(&mut World)>,
    message_clearers: Vec<fn(&mut World)>,
    tables: BTreeMap<Shape, WorldTable>,
    seen_resources: Vec<Seen>,
    /// How many of the archetypes are known to be harmless.
    checked_archetypes: usize,
}

/// The schema that all of a game's worlds share, for [`take_sample`].
#[derive(Resource)]
struct SharedSchema(Arc<Schema>);

impl SimWorld {
    pub(super) fn new(
        app: SimApp,
        schema: Arc<Schema>,
        setup: &Setup,
        shapes: BTreeSet<Shape>,
    ) -> Self {
        let SimApp { world: mut ecs, component_ids, .. } = app;
        let names = |schema: &Schema| -> Vec<String> {
            let resources = schema.resources.iter().map(|it| it.name.clone());
            schema.components.iter().map(|it| it.name.clone()).chain(resources).collect()
        };
        assert_eq!(names(&app.schema), names(&schema), "`build` must do the same each time");

        ecs.insert_resource(MatchInfo { setup: setup.clone(), tick: Tick::ZERO, last_tick: None });
        ecs.insert_resource(SharedSchema(schema.clone()));
        ecs.resource_mut::<SimIds>().places = component_ids.iter().copied().zip(0..).collect();
        app.constants.into_iter().for_each(|insert| insert(&mut ecs, setup));
        for (&id, component) in component_ids.iter().zip(&schema.components) {
            if let Some(hooks) = ecs.register_component_hooks_by_id(id)
                && !component.kind.has_sample()
            {
                hooks.on_add(take_sample);
            }
        }

        let checked_archetypes = ecs.archetypes().len();
        let create = |shape: Shape| {
            (shape.clone(), WorldTable::new(&mut ecs, shape, &schema, &component_ids))
        };
        let tables = shapes.into_iter().map(create).collect();
        raw::order_queries_by_creation(&mut ecs);
        Self {
            ecs,
            schedules: app.schedules,
            seen_resources: vec![Seen::default(); schema.resources.len()],
            schema,
            roles: app.roles,
            initialisers: app.initialisers,
            message_clearers: app.message_clearers,
            tables,
            checked_archetypes,
        }
    }

    pub(super) fn can_run(&self, tables: &Tables, setup: &Setup) -> bool {
        self.ecs.read_change_tick().get() < LAST_USABLE.get()
            && self.ecs.resource::<MatchInfo>().setup == *setup
            && tables.iter().all(|(shape, _)| self.tables.contains_key(shape))
    }

    /// Makes the world equal to `tables`, in a way that no system can notice.
    pub(super) fn load(&mut self, tables: &mut Tables) {
        for (shape, own) in &mut self.tables {
            if !own.was_empty() || tables.get(shape).is_some() {
                own.prepare_load(tables.get_or_create(shape), &mut self.ecs);
            }
        }
        for (shape, own) in &mut self.tables {
            if !own.was_empty() || tables.get(shape).is_some() {
                own.load(tables.get_or_create(shape), &self.schema, &mut self.ecs);
            }
        }
        let resources = self.schema.resources.iter().zip(&tables.resources);
        for ((resource, rows), seen) in resources.zip(&mut self.seen_resources) {
            if seen.catch_up(&**rows, &mut Vec::new()) {
                (resource.kind.load)(&**rows, &mut self.ecs);
            }
        }

        self.message_clearers.iter().for_each(|clear| clear(&mut self.ecs));
        // Bevy keeps news of removed components for two of these.
        self.ecs.clear_trackers();
        self.ecs.clear_trackers();
    }

    /// Runs tick 0, which is the startup, or a later one.
    pub fn run(&mut self, tick: Tick, last_tick: Option<Tick>) {
        let mut info = self.ecs.resource_mut::<MatchInfo>();
        (info.tick, info.last_tick) = (tick, last_tick);
        self.ecs.resource_mut::<SimIds>().set_tick(Some(tick));
        let schedule = if tick == Tick::ZERO {
            self.initialisers.iter().for_each(|initialise| initialise(&mut self.ecs));
            SimSchedule::SimStartup
        } else {
            SimSchedule::SimUpdate
        };
        self.schedules[schedule as usize].run(&mut self.ecs);
        self.ecs.flush();
        self.ecs.resource_mut::<SimIds>().set_tick(None);
    }

    /// The shapes that entities have had, if only for a moment, and that this world was not made for.
    ///
    /// Panics if the world has met a component or a resource that is not registered.
    pub(super) fn take_new_shapes(&mut self) -> Vec<Shape> {
        let archetypes = self.ecs.archetypes();
        let checked = std::mem::replace(&mut self.checked_archetypes, archetypes.len());
        let shapes = archetypes.iter().skip(checked).filter_map(|it| self.shape_of(it));
        shapes.filter(|shape| !self.tables.contains_key(shape)).collect()
    }

    /// `None` for the archetype of a resource.
    fn shape_of(&self, archetype: &Archetype) -> Option<Shape> {
        let is_known = |id: &ComponentId| *id == IS_RESOURCE || self.roles.contains_key(id);
        let names = |ids: &mut dyn Iterator<Item = ComponentId>| {
            ids.map(|id| format!("`{}`", name_of(&self.ecs, id))).collect::<Vec<_>>().join(", ")
        };
        let unknown = || archetype.iter_components().filter(|id| !is_known(id));
        if let Some(first) = unknown().next() {
            let (all, advice) = (names(&mut unknown()), advice(&name_of(&self.ecs, first)));
            panic!("the simulation has got {all}, which is not part of it. {advice}");
        }
        if archetype.contains(IS_RESOURCE) {
            return None;
        }
        let places = &self.ecs.resource::<SimIds>().places;
        let mut places: Vec<_> = archetype.iter_components().map(|id| places[&id]).collect();
        places.sort_unstable();
        Some(Shape::new(places).unwrap_or_else(|| {
            let rest = names(&mut archetype.iter_components());
            panic!(
                "the simulation has removed the `SimId` of an entity with {rest}, which needs it"
            )
        }))
    }

    /// Records in `tables` what the last run has changed.
    pub(super) fn store(&mut self, tables: &mut Tables) {
        // An entity with no components has no id, and so cannot be part of the state.
        while let Some(bare) = self.ecs.archetypes().empty().entities().last() {
            self.ecs.despawn(bare.id());
        }
        for (shape, own) in &mut self.tables {
            if !(own.was_empty() && own.is_empty(&self.ecs)) {
                own.store(tables.get_or_create(shape), &self.schema, &mut self.ecs);
            }
        }
        let resources = self.schema.resources.iter().zip(&mut tables.resources);
        for ((resource, rows), seen) in resources.zip(&mut self.seen_resources) {
            (resource.kind.store)(&mut **rows, seen, &mut self.ecs);
        }
    }
}

fn take_sample(world: DeferredWorld<'_>, HookContext { entity, component_id, .. }: HookContext) {
    let place = usize::from(world.resource::<SimIds>().places[&component_id]);
    let component = &world.resource::<SharedSchema>().0.components[place];
    component.kind.take_sample_from_entity(world.entity(entity));
}

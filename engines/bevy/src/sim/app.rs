//! Where a game says what its simulation is made of.

use bevy_ecs::component::{ComponentId, Mutable, StorageType};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedSystemSet, ScheduleLabel};
use bevy_ecs::system::{IntoObserverSystem, ScheduleSystem};
use bevy_time::Time;
use bevy_transform::components::{GlobalTransform, TransformTreeChanged};
use tickloom::{Setup, State};

use super::checks::{self, Role, Roles, name_of};
use super::io::{Defeat, Finish, MatchInfo, PlayerPresence};
use super::naming::SimIds;
use super::order::sequential_schedule;
use crate::id::SimId;
use crate::state::{
    AsItself, AsNothing, AsSimTransform, LONG_AGO, Registered, ResourceKind, Schema, ShowResource,
    ShownComponent, Storage, Stored, show_resource,
};
use crate::transform::SimTransform;

/// When the simulation's systems run.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SimSchedule {
    /// To make the state at tick 0. Messages that it writes go nowhere.
    SimStartup,
    /// For each tick, and again whenever a prediction was wrong.
    SimUpdate,
}

type Constant = Box<dyn FnOnce(&mut World, &Setup)>;

/// The simulation's `App`. `Transform` is registered already.
///
/// The order of registering is part of the state's encoding, so changing it needs a new
/// [version](tickloom::GameInfo::new) of the game.
pub struct SimApp {
    pub(super) world: World,
    /// By [`SimSchedule`].
    pub(super) schedules: [Schedule; 2],
    pub(super) schema: Schema,
    /// In the order of the schema.
    pub(super) component_ids: Vec<ComponentId>,
    pub(super) roles: Roles,
    pub(super) constants: Vec<Constant>,
    pub(super) initialisers: Vec<fn(&mut World)>,
    pub(super) message_clearers: Vec<fn(&mut World)>,
}

impl SimApp {
    pub(crate) fn new() -> Self {
        let mut app = Self {
            world: World::new(),
            schedules: [SimSchedule::SimStartup, SimSchedule::SimUpdate].map(sequential_schedule),
            schema: Schema::default(),
            component_ids: Vec::new(),
            roles: Roles::default(),
            constants: Vec::new(),
            initialisers: Vec::new(),
            message_clearers: Vec::new(),
        };
        app.world.init_resource::<Schedules>();
        app.world.init_resource::<Time>();
        app.claim::<Time>(Role::ReadOnly);
        app.claim::<SimIds>(Role::ReadOnly);
        app.claim::<MatchInfo>(Role::ReadOnly);
        app.store::<AsItself<SimId>>(Role::ReadOnly, None);
        SimIds::install(&mut app.world);
        app.store::<AsNothing<GlobalTransform>>(Role::Unmaintained, None);
        app.store::<AsNothing<TransformTreeChanged>>(Role::Unmaintained, None);
        app.store::<AsSimTransform>(Role::State, Some(ShownComponent::of::<SimTransform>()));
        app.add_message::<PlayerPresence>().add_message::<Finish>().add_message::<Defeat>();
        app
    }

    /// Adds systems. They run one at a time, each after the commands of those before it. Where
    /// `chain`, `before` and `after` leave a choice, the one that was added first runs first.
    pub fn add_systems<M>(
        &mut self,
        schedule: SimSchedule,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self {
        self.schedules[schedule as usize].add_systems(systems);
        self
    }

    /// Orders sets of systems, or gives them conditions.
    pub fn configure_sets<M>(
        &mut self,
        schedule: SimSchedule,
        sets: impl IntoScheduleConfigs<InternedSystemSet, M>,
    ) -> &mut Self {
        self.schedules[schedule as usize].configure_sets(sets);
        self
    }

    /// Makes a component part of the state. Views get a copy, which changes only when it differs.
    ///
    /// # Panics
    ///
    /// If it is stored in a sparse set, or has hooks, as a relationship does.
    pub fn register_component<C>(&mut self) -> &mut Self
    where
        C: Component<Mutability = Mutable> + State + PartialEq,
    {
        self.store::<AsItself<C>>(Role::State, Some(ShownComponent::of::<C>()))
    }

    /// Like [`register_component`](Self::register_component), for one that views do not need.
    pub fn register_hidden_component<C: Component + State>(&mut self) -> &mut Self {
        self.store::<AsItself<C>>(Role::State, None)
    }

    /// Makes a resource part of the state, for a system to insert. The app gets a copy.
    pub fn register_resource<R>(&mut self) -> &mut Self
    where
        R: Resource<Mutability = Mutable> + State + PartialEq,
    {
        self.store_resource::<R>(Some(show_resource::<R>))
    }

    /// Like [`register_resource`](Self::register_resource), for one that the app does not need.
    pub fn register_hidden_resource<R>(&mut self) -> &mut Self
    where
        R: Resource<Mutability = Mutable> + State,
    {
        self.store_resource::<R>(None)
    }

    /// Like [`register_resource`](Self::register_resource), and a match starts with its default.
    pub fn init_resource<R>(&mut self) -> &mut Self
    where
        R: Resource<Mutability = Mutable> + State + PartialEq + Default,
    {
        self.initialisers.push(|world| world.insert_resource(R::default()));
        self.register_resource::<R>()
    }

    /// Adds a resource that systems can only read, such as a map. It is never saved or sent, so it
    /// must follow from the setup. `make` is called for each world, so keep big data in an `Arc`.
    pub fn add_constant<R: Resource<Mutability = Mutable>>(
        &mut self,
        make: impl FnOnce(&Setup) -> R + 'static,
    ) -> &mut Self {
        self.claim::<R>(Role::ReadOnly);
        self.constants.push(Box::new(|world, setup| {
            world.insert_resource(make(setup));
            world.resource_mut::<R>().set_last_added(LONG_AGO);
        }));
        self
    }

    /// Adds a message from one system to later ones. It ends with its tick.
    pub fn add_message<M: Message>(&mut self) -> &mut Self {
        if self.claim::<Messages<M>>(Role::Message).is_some() {
            self.world.init_resource::<Messages<M>>();
            self.message_clearers.push(|world| world.resource_mut::<Messages<M>>().clear());
        }
        self
    }

    /// Adds an observer. It sees what the game's systems do, and nothing of a restore.
    pub fn add_observer<E: Event, B: Bundle, M>(
        &mut self,
        observer: impl IntoObserverSystem<E, B, M>,
    ) -> &mut Self {
        self.world.spawn(Observer::new(observer).run_if(|ids: Res<SimIds>| ids.is_in_tick()));
        self
    }

    /// Panics if a system uses what it should not.
    pub(super) fn into_checked_schema(mut self) -> Schema {
        for schedule in self.schedules {
            checks::check(schedule, &mut self.world, &self.roles);
        }
        self.schema
    }

    /// The type's id, unless it has a role already.
    fn claim<C: Component>(&mut self, role: Role) -> Option<ComponentId> {
        let id = self.world.register_component::<C>();
        self.roles.try_insert(id, role).is_ok().then_some(id)
    }

    fn store<S: Storage>(&mut self, role: Role, shown: Option<ShownComponent>) -> &mut Self {
        let Some(id) = self.claim::<S::Component>(role) else { return self };
        let name = name_of(&self.world, id);
        assert!(
            S::Component::STORAGE_TYPE == StorageType::Table,
            "`{name}` is a resource or is stored in a sparse set, and the simulation's components \
             must be in tables. Use `register_resource`, or remove its `storage` attribute"
        );
        assert!(
            role != Role::State || !has_hooks::<S::Component>(),
            "`{name}` has hooks, which a restore would run again. Use `SimApp::add_observer`, and \
             in place of a relationship keep the other entity's `SimId`"
        );
        if !self.component_ids.is_empty() {
            // The only error here is that it requires an id already.
            _ = self.world.try_register_required_components_with::<S::Component, _>(SimId::unnamed);
        }
        self.component_ids.push(id);
        self.schema.components.push(Registered { name, kind: Stored::<S>::boxed(), shown });
        self
    }

    fn store_resource<R>(&mut self, shown: Option<ShowResource>) -> &mut Self
    where
        R: Resource<Mutability = Mutable> + State,
    {
        if let Some(id) = self.claim::<R>(Role::State) {
            let name = name_of(&self.world, id);
            self.schema.resources.push(Registered { name, kind: ResourceKind::of::<R>(), shown });
        }
        self
    }
}

fn has_hooks<C: Component>() -> bool {
    [C::on_add(), C::on_insert(), C::on_discard(), C::on_remove(), C::on_despawn()]
        .iter()
        .any(Option::is_some)
}

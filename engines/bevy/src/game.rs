//! A set of Bevy systems as a Tickloom game.

use std::sync::Arc;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_time::Time;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tickloom::state::{DecodeError, Decoder, Encoder, OwnSnapshots, SnapshotMethod, Value};
use tickloom::{Game, GameInfo, Setup, State, Step, Tick};

use crate::id::SimId;
use crate::sim::{
    Defeat, Finish, PlayerCommand, PlayerPresence, Runner, ServerCommand, SimApp, SimWorld,
};
use crate::state::{Tables, TablesSnapshot};

/// The rules of a game, as a plugin for the simulation's world.
pub trait SimPlugin: Send + Sync + 'static {
    /// What a player can order. Systems read it as a [`PlayerCommand`]. It travels encoded with
    /// `postcard`, so keep `usize` and hash containers out of it.
    type Command: Serialize + DeserializeOwned + Clone + Send + Sync + 'static;

    /// What systems write for sounds and effects. The app reads it as a [`SimEvent`](crate::SimEvent),
    /// once, however often its tick is run. Use [`NoEvent`](crate::NoEvent) for none.
    type Event: Message + Clone + PartialEq;

    /// The game's name, version, tick rate and default rules.
    fn info(&self) -> GameInfo;

    /// Refuses a setup that the game cannot play: see [`Game::accept`].
    fn accept(&self, setup: &Setup) -> Result<(), String> {
        let _ = setup;
        Ok(())
    }

    /// Registers the game's types and adds its systems. A match has several worlds, so this is
    /// called many times, and must do the same each time.
    fn build(&self, sim: &mut SimApp);
}

/// A [`SimPlugin`] as a [`Game`], for the sync test, the command-line tools and all else that takes one.
pub struct BevyGame<P> {
    plugin: Arc<P>,
    runner: Runner,
    tick_length: Duration,
}

impl<P: SimPlugin> BevyGame<P> {
    /// # Panics
    ///
    /// If a system uses a type that is not registered, or reads a message before it is written.
    /// The message names both.
    pub fn new(plugin: P) -> Self {
        let tick_length = Duration::from_secs(1) / plugin.info().tick_rate().max(1);
        let plugin = Arc::new(plugin);
        let builder = plugin.clone();
        let runner = Runner::new(move || {
            let mut sim = SimApp::new();
            sim.add_message::<PlayerCommand<P::Command>>()
                .add_message::<ServerCommand<P::Command>>()
                .add_message::<P::Event>();
            builder.build(&mut sim);
            sim
        });
        Self { plugin, runner, tick_length }
    }

    fn tell(&self, ecs: &mut World, step: &Step<'_, Self>) {
        let mut time = Time::<()>::default();
        time.advance_by(self.tick_length * (step.tick() - 1).get());
        time.advance_by(self.tick_length);
        *ecs.resource_mut::<Time>() = time;

        let presences =
            step.presences().map(|(player, presence)| PlayerPresence { player, presence });
        ecs.write_message_batch(presences);
        ecs.write_message_batch(step.server_commands().cloned().map(ServerCommand));
        ecs.write_message_batch(step.named_commands().map(|(player, name, command)| {
            PlayerCommand { player, id: SimId(name), command: command.clone() }
        }));
    }
}

impl<P: SimPlugin> Game for BevyGame<P> {
    type State = SimState;
    type Command = P::Command;
    type Event = P::Event;

    fn info(&self) -> GameInfo {
        self.plugin.info()
    }

    fn accept(&self, setup: &Setup) -> Result<(), String> {
        self.plugin.accept(setup)
    }

    fn start(&self, setup: &Setup) -> SimState {
        let mut tables = self.runner.empty_tables();
        let world = self.runner.advance(&mut tables, None, setup, &|it| it.run(Tick::ZERO, None));
        SimState { tables, world: Some(world) }
    }

    fn step(&self, state: &mut SimState, step: &mut Step<'_, Self>) {
        let run = |world: &mut SimWorld| {
            self.tell(&mut world.ecs, step);
            world.run(step.tick(), step.last_tick());
        };
        let world = self.runner.advance(&mut state.tables, state.world.take(), step.setup(), &run);

        let ecs = &mut state.world.insert(world).ecs;
        ecs.resource_mut::<Messages<P::Event>>().drain().for_each(|event| step.emit(event));
        ecs.resource_mut::<Messages<Defeat>>().drain().for_each(|it| step.defeat(it.0));
        ecs.resource_mut::<Messages<Finish>>().drain().for_each(|it| step.finish(it.0));
    }
}

/// The simulation's entities and resources at one tick, for bots and tests to read.
///
/// A `Transform` is here as a [`SimTransform`](crate::SimTransform).
pub struct SimState {
    pub(crate) tables: Tables,
    /// Where its last tick ran. That is only a cache, and a copy starts without one.
    world: Option<Box<SimWorld>>,
}

impl SimState {
    /// Every entity that has a `C`, in the order in which a query yields them.
    pub fn iter<C: Component + State>(&self) -> impl Iterator<Item = (SimId, &C)> {
        self.tables.iter().flat_map(|(_, table)| {
            let values = table.columns.iter().find_map(|rows| rows.try_values::<C>());
            table.ids().iter().copied().zip(values.unwrap_or_default())
        })
    }

    /// One entity's `C`. It searches all that have one.
    pub fn get<C: Component + State>(&self, id: SimId) -> Option<&C> {
        self.iter().find(|&(other, _)| other == id).map(|(_, component)| component)
    }

    /// A registered resource, if it exists.
    pub fn resource<R: Resource + State>(&self) -> Option<&R> {
        self.tables.resources.iter().find_map(|rows| rows.try_values::<R>())?.first()
    }
}

impl State for SimState {
    const SNAPSHOTS: SnapshotMethod<Self> = SnapshotMethod::OWN;

    fn copy(&self) -> Self {
        let mut tables = Tables::new(self.tables.schema.clone());
        tables.copy_from(&self.tables);
        Self { tables, world: None }
    }

    fn copy_from(&mut self, source: &Self) {
        if Arc::ptr_eq(&self.tables.schema, &source.tables.schema) {
            self.tables.copy_from(&source.tables);
        } else {
            *self = source.copy();
        }
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        self.tables.encode(out);
    }

    fn decode(_: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Err(DecodeError::new("a `SimState` can only be read into one from its game's `start`"))
    }

    fn decode_into(&mut self, input: &mut Decoder<'_>) -> Result<(), DecodeError> {
        self.tables = self.tables.decode(input)?;
        Ok(())
    }

    fn describe(&self) -> Value {
        self.tables.describe()
    }
}

impl OwnSnapshots for SimState {
    type Snapshot = TablesSnapshot;

    fn save(&mut self, snapshot: &mut TablesSnapshot) {
        snapshot.save(&mut self.tables);
    }

    fn restore(&mut self, snapshot: &TablesSnapshot) {
        snapshot.restore(&mut self.tables);
    }

    fn heap_size_of(snapshot: &TablesSnapshot) -> usize {
        snapshot.heap_size()
    }

    fn release(snapshot: &mut TablesSnapshot) {
        snapshot.release();
    }
}

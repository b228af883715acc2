//! A match inside an app: the session as a resource, and what it learns as states and messages.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_ecs::world::CommandQueue;
use bevy_state::app::StatesPlugin;
use bevy_state::prelude::*;
use tickloom::kit::Moment;
use tickloom::{Client, Join, Notice, Participant, Setup, StartError, Status};
use tickloom_net::ConnectError;

use crate::game::{BevyGame, SimPlugin};
use crate::view::{self, Smoothing, Views, smooth};

/// Plays the [`Session`] of the game `P` whenever there is one, and keeps the [`Views`].
///
/// Add it after `DefaultPlugins` or `MinimalPlugins`.
pub struct TickloomPlugin<P> {
    snap_distance: f32,
    game: PhantomData<P>,
}

impl<P> Default for TickloomPlugin<P> {
    fn default() -> Self {
        Self { snap_distance: 100.0, game: PhantomData }
    }
}

impl<P> TickloomPlugin<P> {
    /// Shows at once any move of more than this, whether it is a correction or a teleport. Choose
    /// more than anything travels in a tick. The default is 100, which suits pixels.
    #[must_use]
    pub fn with_snap_distance(self, snap_distance: f32) -> Self {
        Self { snap_distance, ..self }
    }
}

impl<P: SimPlugin> Plugin for TickloomPlugin<P> {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<StatesPlugin>() {
            app.add_plugins(StatesPlugin);
        }
        app.init_state::<MatchPhase>()
            .init_resource::<Views>()
            .init_resource::<Lobby>()
            .init_resource::<SessionStatus>()
            .insert_resource(Smoothing::new(self.snap_distance))
            .add_message::<SimEvent<P::Event>>()
            .add_message::<SessionNotice>()
            .init_schedule(GiveCommands)
            .add_systems(PreUpdate, set_phase::<P>)
            .add_systems(
                RunFixedMainLoop,
                (play::<P>, smooth)
                    .chain()
                    .in_set(TickloomSystems)
                    .in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
            );
    }
}

/// The systems that update the session and the views. They are in `RunFixedMainLoop`, so they run
/// after input is read and before `FixedUpdate` and `Update`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TickloomSystems;

/// The schedule for systems that turn input into commands. It runs just before the session's
/// update, in each frame in which there is a session, so a command waits for no further frame.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GiveCommands;

/// This machine's part in a match. Insert it to play, and remove it to stop.
///
/// It dereferences to a [`tickloom_net::Session`], and so to a [`Client`], which has `submit`,
/// `set_ready`, `player`, `quit` and the rest. Leave `update` to the plugin.
#[derive(Resource)]
pub struct Session<P: SimPlugin> {
    inner: tickloom_net::Session<BevyGame<P>>,
    /// The round that the views are of, once they are this session's.
    shown_round: Option<u32>,
}

impl<P: SimPlugin> Session<P> {
    /// Joins a match on the relay at `url`.
    pub fn connect(game: P, url: &str, join: Join) -> Result<Self, ConnectError> {
        tickloom_net::Session::connect(BevyGame::new(game), url, join).map(Self::from)
    }

    /// Takes back the seats of an earlier process, which stored its [`secret`](Client::secret).
    pub fn rejoin(
        game: P,
        url: &str,
        join: Join,
        secret: tickloom::Secret,
    ) -> Result<Self, ConnectError> {
        tickloom_net::Session::rejoin(BevyGame::new(game), url, join, secret).map(Self::from)
    }

    /// Plays with no network, in every seat that the match waits for.
    pub fn offline(game: P, setup: Setup) -> Result<Self, StartError> {
        tickloom_net::Session::offline(BevyGame::new(game), setup).map(Self::from)
    }

    /// Gives the seats up, and waits up to 3 s to say so: see [`tickloom_net::Session::close`].
    pub fn close(self) -> bool {
        self.inner.close()
    }
}

impl<P: SimPlugin> From<tickloom_net::Session<BevyGame<P>>> for Session<P> {
    fn from(inner: tickloom_net::Session<BevyGame<P>>) -> Self {
        Self { inner, shown_round: None }
    }
}

impl<P: SimPlugin> Deref for Session<P> {
    type Target = tickloom_net::Session<BevyGame<P>>;

    fn deref(&self) -> &Self::Target {
        &self.inner
    }
}

impl<P: SimPlugin> DerefMut for Session<P> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.inner
    }
}

/// The part of a match that the session is in. [`SessionStatus`] has the details.
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MatchPhase {
    /// There is no [`Session`].
    #[default]
    NoSession,
    /// It is connecting, or downloading the state.
    Joining,
    /// The room waits for its players, or for them to be ready.
    Lobby,
    /// The start waits for someone who is loading.
    Loading,
    /// The match runs, though it may be paused or waiting.
    Playing,
    /// The match is over, and the session has its result.
    Ended,
    /// The session has lost its seats, or failed.
    Stopped,
}

/// Where the session stands, if there is one. It counts as changed only when it has.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq)]
pub struct SessionStatus(pub Option<Status>);

/// Who is in the room, and on what terms. It counts as changed only when it has.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lobby {
    /// The players, this one included.
    pub participants: Vec<Participant>,
    /// The seats and options, once the session is in a room.
    pub setup: Option<Setup>,
}

/// What the simulation's systems wrote as their [`Event`](SimPlugin::Event). Each comes once as
/// predicted, and then once as confirmed or as cancelled.
#[derive(Message, Clone, Debug)]
pub struct SimEvent<E: Send + Sync + 'static>(pub tickloom::Event<E>);

impl<E: Send + Sync + 'static> Deref for SimEvent<E> {
    type Target = tickloom::Event<E>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// What happened outside the simulation: comings and goings, chat, desyncs.
#[derive(Message, Clone, Debug)]
pub struct SessionNotice(pub Notice);

fn set_phase<P: SimPlugin>(
    session: Option<Res<Session<P>>>,
    present: Res<State<MatchPhase>>,
    mut next: ResMut<NextState<MatchPhase>>,
) {
    let phase = match session.as_ref().map(|session| session.status()) {
        None => MatchPhase::NoSession,
        Some(Status::Joining) => MatchPhase::Joining,
        Some(Status::Lobby { .. }) => MatchPhase::Lobby,
        Some(Status::Loading) => MatchPhase::Loading,
        Some(Status::Ended) => MatchPhase::Ended,
        Some(status) if status.is_over() => MatchPhase::Stopped,
        Some(_) => MatchPhase::Playing,
    };
    if *present.get() != phase {
        next.set(phase);
    }
}

fn play<P: SimPlugin>(world: &mut World) {
    if world.contains_resource::<Session<P>>() {
        world.run_schedule(GiveCommands);
    }
    let Some(mut session) = world.get_resource_mut::<Session<P>>() else {
        if world.resource_mut::<SessionStatus>().set_if_neq(SessionStatus(None)) {
            world.insert_resource(Lobby::default());
            view::clear(world);
        }
        return;
    };
    session.update();
    let round = session.state().map(|_| session.round());
    if std::mem::replace(&mut session.shown_round, round) != round || round.is_none() {
        view::clear(world);
    }

    let mut queue = CommandQueue::default();
    world.try_resource_scope(|world, session: Mut<Session<P>>| {
        report(&session, world);
        if let Some(state) = session.state() {
            let (moment, confirmed) = (Moment::of(&session), session.confirmed_tick());
            view::show_deferred(world, state, moment, confirmed, &mut queue);
        }
    });
    queue.apply(world);
}

fn report<P: SimPlugin>(client: &Client<BevyGame<P>>, world: &mut World) {
    world.resource_mut::<SessionStatus>().set_if_neq(SessionStatus(Some(client.status().clone())));
    let mut lobby = world.resource_mut::<Lobby>();
    if lobby.participants != client.participants() || lobby.setup.as_ref() != client.setup() {
        lobby.participants = client.participants().to_vec();
        lobby.setup = client.setup().cloned();
    }
    world.write_message_batch(client.events().iter().cloned().map(SimEvent));
    world.write_message_batch(client.notices().iter().cloned().map(SessionNotice));
}

//! A session in an app, offline.

use std::thread::sleep;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimePlugin;
use bevy_tickloom::prelude::*;
use tickloom::{Offline, Status};

use crate::{Health, Log, Orders, Ping, Rules, spawn_one};

#[derive(Resource, Default)]
struct Heard {
    pings: Vec<(u8, EventStage)>,
    views: Vec<(u32, Option<PlayerId>)>,
}

fn build(sim: &mut SimApp) {
    let obey =
        |mut orders: Orders, mut pings: MessageWriter<Ping>, mut end: MessageWriter<Finish>| {
            for order in orders.read() {
                pings.write(Ping(order.command));
                end.write(Finish(Outcome::winner(order.player)));
            }
        };
    sim.add_systems(SimStartup, spawn_one).add_systems(SimUpdate, obey);
}

fn new_app() -> App {
    let hear = |mut events: MessageReader<SimEvent<Ping>>, mut heard: ResMut<Heard>| {
        heard.pings.extend(events.read().map(|event| (event.value.0, event.stage)));
    };
    let greet = |new: On<Add, SimId>,
                 all: Query<&Health>,
                 session: Res<Session<Rules>>,
                 mut heard: ResMut<Heard>| {
        heard.views.push((all.get(new.entity).unwrap().points, session.player()));
    };
    let mut app = App::new();
    app.add_plugins((TimePlugin, TickloomPlugin::<Rules>::default()))
        .init_resource::<Heard>()
        .add_systems(Update, hear)
        .add_observer(greet);
    app
}

#[track_caller]
fn run_until(app: &mut App, phase: MatchPhase) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while *app.world().resource::<State<MatchPhase>>().get() != phase {
        assert!(Instant::now() < deadline, "{:?}", app.world().resource::<SessionStatus>());
        sleep(Duration::from_millis(2));
        app.update();
    }
}

fn session(app: &mut App) -> Mut<'_, Session<Rules>> {
    app.world_mut().resource_mut()
}

fn views(app: &mut App) -> Vec<Entity> {
    app.world_mut().query_filtered::<Entity, With<SimId>>().iter(app.world()).collect()
}

#[test]
fn an_app_follows_its_session_from_the_lobby_through_a_rematch_until_it_is_removed() {
    let mut rules = Rules(build).info().rules().clone();
    rules.rematch_time = Duration::from_secs(60);
    let join = Join::player().name("north").lobby().rules(rules).or_create(Setup::new(1, 1));
    let offline = Offline::with_join(BevyGame::new(Rules(build)), join).unwrap();
    let mut app = new_app();
    app.insert_resource(Session::from(tickloom_net::Session::from(offline)));

    let mut first_views = Vec::new();
    for command in [5, 6] {
        run_until(&mut app, MatchPhase::Lobby);
        assert_eq!(app.world().resource::<Lobby>().participants[0].name, "north");
        assert_eq!(views(&mut app), []);
        session(&mut app).set_ready(true).unwrap();
        run_until(&mut app, MatchPhase::Playing);
        first_views.extend(views(&mut app));
        session(&mut app).submit(command).unwrap();
        run_until(&mut app, MatchPhase::Ended);
        assert_eq!(app.world().resource::<SessionStatus>().0, Some(Status::Ended));
        let pings = std::mem::take(&mut app.world_mut().resource_mut::<Heard>().pings);
        assert_eq!(pings, [(command, EventStage::Predicted), (command, EventStage::Confirmed)]);
        if command == 5 {
            session(&mut app).rematch().unwrap();
        }
    }
    assert!(matches!(first_views[..], [first, second] if first != second));
    assert_eq!(app.world().resource::<Heard>().views, [(0, Some(PlayerId::new(0))); 2]);

    app.world_mut().remove_resource::<Session<Rules>>();
    run_until(&mut app, MatchPhase::NoSession);
    assert_eq!((views(&mut app), app.world().get_resource::<Log>()), (vec![], None));
    assert_eq!(*app.world().resource::<Lobby>(), Lobby::default());
}

#[test]
fn a_session_that_replaces_another_gets_views_of_its_own() {
    let mut app = new_app();
    let submit = |mut session: ResMut<Session<Rules>>| _ = session.submit(9);
    app.add_systems(GiveCommands, submit);
    app.update();
    let all = [(); 2].map(|()| {
        app.insert_resource(Session::offline(Rules(build), Setup::new(1, 1)).unwrap());
        app.update();
        run_until(&mut app, MatchPhase::Ended);
        views(&mut app)
    });
    assert!(all[0].len() == 1 && all[1].len() == 1 && all[0] != all[1], "{all:?}");
}

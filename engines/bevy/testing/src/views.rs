//! The app's entities, as the state that is shown goes back and forth.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_tickloom::prelude::*;
use tickloom::kit::Moment;
use tickloom::{State as _, Tick};

use crate::churn::{self, Tag};
use crate::{Health, Log, ME, Orders, Rules, spawn_one, start};

#[derive(Component)]
struct Looks;

fn new_app() -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, TickloomPlugin::<Rules>::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
    app
}

fn show(app: &mut App, state: &SimState, tick: u32, confirmed: u32) {
    show_at(app, state, Moment::new(Tick::new(tick), 1.0), confirmed);
}

fn show_at(app: &mut App, state: &SimState, moment: Moment, confirmed: u32) {
    bevy_tickloom::show(app.world_mut(), state, moment, Tick::new(confirmed));
    app.update();
}

fn view_of(app: &App, id: SimId) -> Option<Entity> {
    app.world().resource::<Views>().get(id)
}

#[test]
fn views_hold_just_what_the_state_does_whichever_is_shown_next() {
    fn assert_shown<C: Component + tickloom::State + PartialEq + std::fmt::Debug>(
        app: &mut App,
        state: &SimState,
    ) {
        let mut views = app.world_mut().query::<(&SimId, &C)>();
        let shown: BTreeMap<_, _> = views.iter(app.world()).map(|(&id, it)| (id, it)).collect();
        assert_eq!(views.iter(app.world()).count(), shown.len());
        assert_eq!(shown, state.iter().collect());
    }
    let (mut app, mut run, mut rng) = (new_app(), start(churn::build), Rng::new(5));
    let mut saved = run.state().copy();
    for frame in 0..1000 {
        match rng.below(10) {
            0 => saved.copy_from(run.state()),
            1 => run.state_mut().copy_from(&saved),
            ticks => churn::play(&mut run, &mut rng, ticks / 3),
        }
        show(&mut app, run.state(), frame, frame);
        assert_shown::<SimId>(&mut app, run.state());
        assert_shown::<Health>(&mut app, run.state());
        assert_shown::<Tag<0>>(&mut app, run.state());
        assert_shown::<Tag<2>>(&mut app, run.state());
        assert_eq!(app.world().get_resource::<Log>(), run.state().resource());
    }
    assert!(run.state().iter::<Tag<3>>().count() > 0);
    assert_eq!(app.world_mut().query::<&Tag<3>>().iter(app.world()).count(), 0, "it is hidden");
}

#[test]
fn a_view_keeps_its_looks_while_a_correction_may_bring_its_entity_back() {
    let mut run = start(|sim| {
        let kill = |mut it: Commands, one: Single<Entity, With<Health>>| it.entity(*one).despawn();
        sim.add_systems(SimStartup, spawn_one).add_systems(SimUpdate, kill);
    });
    let (mut app, alive, id) = (new_app(), run.state().copy(), SimId::root(1));
    run.step();
    show(&mut app, &alive, 0, 0);
    let view = view_of(&app, id).unwrap();
    let child = app.world_mut().spawn((Looks, ChildOf(view))).id();
    let switched_off = app.world_mut().spawn((Looks, Disabled, ChildOf(view))).id();
    app.world_mut().entity_mut(view).insert(Looks);
    let drawn = |app: &mut App| app.world_mut().query::<&Looks>().iter(app.world()).count();

    show(&mut app, run.state(), 1, 0);
    assert_eq!((view_of(&app, id), drawn(&mut app)), (None, 0));
    show(&mut app, &alive, 2, 0);
    assert_eq!((view_of(&app, id), drawn(&mut app)), (Some(view), 2));

    let exist =
        |app: &App| [view, child, switched_off].map(|it| app.world().get_entity(it).is_ok());
    show(&mut app, run.state(), 10, 0);
    show(&mut app, run.state(), 500, 39);
    assert_eq!(exist(&app), [true; 3]);
    show(&mut app, run.state(), 500, 40);
    assert_eq!(exist(&app), [false; 3]);
}

#[test]
fn a_view_counts_as_changed_only_if_a_rollback_gives_it_another_value() {
    #[derive(Resource, Default)]
    struct Changes(usize);

    let mut run = start(|sim| {
        let set = |mut orders: Orders, mut health: Single<&mut Health>| {
            orders.read().for_each(|order| health.points = order.command.into());
        };
        sim.add_systems(SimStartup, spawn_one).add_systems(SimUpdate, set);
    });
    let (mut app, before) = (new_app(), run.state().copy());
    let count =
        |it: Query<(), Changed<Health>>, mut changes: ResMut<Changes>| changes.0 = it.count();
    app.init_resource::<Changes>().add_systems(Update, count);
    let changes = [7, 7, 8, 8].map(|command| {
        run.state_mut().copy_from(&before);
        run.command(ME, command);
        run.step();
        show(&mut app, run.state(), 1, 0);
        app.world().resource::<Changes>().0
    });
    assert_eq!(changes, [1, 0, 1, 0]);
}

#[test]
fn a_transform_is_drawn_between_ticks_and_a_correction_fades() {
    let mut run = start(|sim| {
        let place = |mut it: Commands| _ = it.spawn((SimId::root(1), Transform::IDENTITY));
        let slide = |mut orders: Orders, mut transform: Single<&mut Transform>| {
            transform.translation.x += 4.0;
            transform.rotation = -Quat::from_rotation_z(transform.translation.x / 10.0);
            orders.read().for_each(|order| transform.translation.y = order.command.into());
        };
        sim.add_systems(SimStartup, place).add_systems(SimUpdate, slide);
    });
    let (mut app, before) = (new_app(), run.state().copy());
    show(&mut app, &before, 0, 0);
    let view = view_of(&app, SimId::root(1)).unwrap();
    let drawn = |app: &App| *app.world().get::<Transform>(view).unwrap();

    run.step();
    show_at(&mut app, run.state(), Moment::new(Tick::new(1), 0.25), 0);
    assert_eq!(drawn(&app).translation, Vec3::X);
    assert!(drawn(&app).rotation.angle_between(Quat::from_rotation_z(0.1)) < 0.005);

    run.state_mut().copy_from(&before);
    run.command(ME, 50);
    run.step();
    let heights: Vec<_> = (0..60)
        .map(|_| {
            show_at(&mut app, run.state(), Moment::new(Tick::new(1), 1.0).with_corrections(1), 0);
            drawn(&app).translation.y
        })
        .collect();
    assert_eq!(app.world().get::<SimTransform>(view).unwrap().translation.y, 50.0);
    assert!(heights.is_sorted() && heights[1] < 15.0 && heights[59] > 49.9, "{heights:?}");
}

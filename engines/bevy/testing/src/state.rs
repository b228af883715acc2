//! The simulation's state: its inputs and outputs, snapshots, encoding and diffs.

use bevy::prelude::*;
use bevy_tickloom::ServerCommand;
use bevy_tickloom::prelude::*;
use tickloom::state::{self, Snapshot};
use tickloom::{State as _, Tick};

use crate::churn::{self, Tag};
use crate::{Health, Log, ME, Orders, Ping, spawn_one, start, sync_test};

#[test]
fn a_ticks_inputs_are_messages_and_so_are_its_results() {
    let mut run = start(|sim| {
        let inputs = |mut orders: Orders,
                      mut gifts: MessageReader<ServerCommand<u8>>,
                      mut news: MessageReader<PlayerPresence>,
                      mut pings: MessageWriter<Ping>,
                      mut commands: Commands| {
            pings.write_batch(news.read().map(|it| Ping(it.player.get())));
            pings.write_batch(gifts.read().map(|it| Ping(it.0)));
            for order in orders.read() {
                // A new shape has the tick run twice, which must not show.
                commands.spawn((order.id, Health { points: 1 }));
                commands.write_message(Defeat(order.player));
                commands.write_message(Finish(Outcome::draw()));
                pings.write(Ping(order.command));
            }
        };
        sim.add_systems(SimUpdate, inputs);
    });
    run.presence(PlayerId::new(1), Presence::Joined);
    run.server_command(20);
    run.command(ME, 30);
    assert_eq!(run.step(), [Ping(1), Ping(20), Ping(30)]);
    assert_eq!((run.outcome(), run.defeated().first()), (Some(&Outcome::draw()), Some(ME)));
    assert_eq!(
        format!("{:?}", run.state().iter::<SimId>().collect::<Vec<_>>()),
        "[(seat0.0, seat0.0)]"
    );
}

#[test]
fn a_snapshot_costs_the_rows_that_were_written() {
    #[derive(Component, State, PartialEq)]
    struct Cargo([u8; 1000]);

    let mut run = start(|sim| {
        let fill = |mut it: Commands| it.spawn_batch((0..1000).map(|_| Cargo([0; 1000])));
        let touch = |mut all: Query<&mut Cargo>| {
            all.iter_mut().step_by(100).for_each(|mut it| it.0[0] += 1)
        };
        sim.register_component::<Cargo>()
            .add_systems(SimStartup, fill)
            .add_systems(SimUpdate, touch);
    });
    let (mut older, mut newer, hash) =
        (Snapshot::new(), Snapshot::new(), state::hash(Tick::ZERO, run.state()));
    older.save(run.state_mut());
    run.step();
    newer.save(run.state_mut());
    assert!((10_000..30_000).contains(&older.heap_size()), "{}", older.heap_size());
    older.restore(run.state_mut());
    assert_eq!(state::hash(Tick::ZERO, run.state()), hash);
}

#[test]
fn transforms_and_vectors_are_state_and_a_difference_is_named_to_the_field() {
    #[derive(Component, State, PartialEq)]
    struct Motion {
        velocity: Vec3,
        spin: Quat,
    }
    fn build(sim: &mut SimApp) {
        let launch = |mut commands: Commands| {
            let motion = Motion { velocity: Vec3::X, spin: Quat::from_rotation_z(0.25) };
            commands.spawn((SimId::root(4), Transform::IDENTITY, motion));
        };
        let fly = |mut orders: Orders, one: Single<(&mut Transform, &mut Motion)>| {
            let (mut transform, mut motion) = one.into_inner();
            orders.read().for_each(|order| motion.velocity.y = order.command.into());
            transform.translation += motion.velocity;
            transform.rotation = motion.spin;
        };
        sim.register_component::<Motion>()
            .add_systems(SimStartup, launch)
            .add_systems(SimUpdate, fly);
    }
    sync_test(build).unwrap();

    let (mut here, mut there) = (start(build), start(build));
    there.command(ME, 2);
    _ = (here.step(), there.step());
    let found = state::diff(here.state(), there.state());
    assert_eq!(
        found.iter().map(|it| it.path()).collect::<Vec<_>>(),
        ["entities[root.4][Transform].translation.y", "entities[root.4][Motion].velocity.y"]
    );
}

#[test]
fn resources_and_required_components_can_come_and_go() {
    #[derive(Resource, State, PartialEq)]
    struct Storm(u8);

    #[derive(Component, State, PartialEq)]
    #[require(Tag<0>)]
    struct Needy;

    fn weather(
        mut commands: Commands,
        mut orders: Orders,
        storm: Option<Res<Storm>>,
        mut log: ResMut<Log>,
    ) {
        log.0 = storm.iter().map(|it| u32::from(it.0) + u32::from(it.is_changed())).collect();
        for order in orders.read() {
            if order.command % 2 == 0 {
                commands.insert_resource(Storm(order.command));
                commands.spawn(Needy).remove::<Tag<0>>().insert(Health { points: 1 });
            } else {
                commands.remove_resource::<Storm>();
                commands.spawn_empty();
            }
        }
    }
    sync_test(|sim| {
        sim.register_resource::<Storm>()
            .register_component::<Needy>()
            .register_component::<Tag<0>>()
            .add_systems(SimStartup, spawn_one)
            .add_systems(SimUpdate, weather);
    })
    .unwrap();
}

#[test]
fn a_constant_follows_from_the_setup_in_every_world() {
    #[derive(Resource)]
    struct Seats(u32);

    fn build(sim: &mut SimApp) {
        let note = |seats: Res<Seats>, mut log: ResMut<Log>| {
            log.0 = vec![seats.0, seats.is_changed().into()]
        };
        sim.add_constant(|setup| Seats(setup.player_count() as u32)).add_systems(SimUpdate, note);
    }
    assert_eq!(crate::log_after(1, build), [2, 0]);
    sync_test(build).unwrap();
}

#[test]
fn damaged_bytes_are_refused_or_give_a_state_that_runs_and_encodes_to_them() {
    let (mut run, mut rng) = (start(churn::build), Rng::new(3));
    churn::play(&mut run, &mut rng, 40);
    let (sound, mut refused) = (state::encode(Tick::ZERO, run.state()), 0);
    for attempt in 0..3000 {
        let mut bytes = sound.clone();
        let at = rng.range(4..bytes.len() as u32) as usize;
        match attempt % 4 {
            0 => bytes.truncate(at),
            1 => bytes[at] = bytes[at].wrapping_add(1),
            2 => bytes[at] = bytes[at].wrapping_sub(1),
            _ => bytes[at] = rng.next_u32() as u8,
        }
        let mut state = run.state().copy();
        if state::decode(&bytes, &mut state).is_err() {
            refused += 1;
            continue;
        }
        assert_eq!(state::encode(Tick::ZERO, &state), bytes, "attempt {attempt}");
        run.state_mut().copy_from(&state);
        churn::play(&mut run, &mut rng, 1);
    }
    assert!((750..2900).contains(&refused), "{refused}");
}

//! The classic mistakes of rollback in an ECS: each is harmless here, refused, or named by the sync
//! test. Query order has a file of its own, `churn`.

use bevy::prelude::*;
use bevy_tickloom::prelude::*;

use crate::{Health, Log, Orders, assert_refused, log_after, spawn_one, start, sync_test};

#[derive(Component, State, PartialEq)]
struct Target(SimId);

#[derive(Component, Default)]
struct Stray;

#[derive(Resource, Default)]
struct Hoard;

#[derive(Message)]
struct Hit(u32);

/// Replaces the entity `root.1` on every tick.
fn respawn(mut commands: Commands, ids: Res<SimIds>, info: Res<MatchInfo>) {
    commands.entity(ids.get(SimId::root(1)).unwrap()).despawn();
    commands.spawn((SimId::root(1), Health { points: info.tick().get() }));
}

#[test]
fn a_sim_id_finds_its_entity_after_any_rollback() {
    fn build(sim: &mut SimApp) {
        let aim = |mut commands: Commands| _ = commands.spawn(Target(SimId::root(1)));
        let look = |target: Single<&Target>,
                    ids: Res<SimIds>,
                    all: Query<&Health>,
                    mut log: ResMut<Log>| {
            log.0.push(all.get(ids.get(target.0).unwrap()).unwrap().points);
        };
        sim.register_component::<Target>()
            .add_systems(SimStartup, (spawn_one, aim))
            .add_systems(SimUpdate, (respawn, look));
    }
    assert_eq!(log_after(3, build), [1, 2, 3]);
    sync_test(build).unwrap();
}

#[test]
fn the_bits_of_an_entity_in_the_state_are_named() {
    let fault = sync_test(|sim| {
        let leak = |one: Single<(Entity, &mut Health)>| {
            let (entity, mut health) = one.into_inner();
            health.points = entity.index_u32() ^ entity.generation().to_bits() << 16;
        };
        sim.add_systems(SimStartup, spawn_one).add_systems(SimUpdate, (respawn, leak));
    });
    assert_eq!(fault.unwrap_err().fields[0].path(), "entities[root.1][Health].points");
}

#[test]
fn a_type_that_nobody_registered_is_refused_with_the_system_that_uses_it() {
    fn read_stray(_: Query<&Stray>) {}
    fn use_hoard(_: Option<ResMut<Hoard>>) {}
    fn read_buttons(_: Res<ButtonInput<u8>>) {}
    fn hear_hits(_: MessageReader<Hit>) {}
    assert_refused(&["`read_stray` uses `Stray`"], |sim| {
        _ = sim.add_systems(SimUpdate, read_stray)
    });
    assert_refused(&["`use_hoard` uses `Hoard`"], |sim| _ = sim.add_systems(SimStartup, use_hoard));
    assert_refused(&["`hear_hits` uses `Messages<Hit>`"], |sim| {
        _ = sim.add_systems(SimUpdate, hear_hits)
    });
    assert_refused(&["`ButtonInput<u8>`", "send it as a command"], |sim| {
        sim.add_systems(SimUpdate, read_buttons);
    });
    assert_refused(&["uses `Hoard`"], |sim| {
        sim.add_systems(SimUpdate, spawn_one.run_if(resource_exists::<Hoard>));
    });
}

#[test]
fn a_type_that_nobody_registered_is_refused_when_a_command_brings_it_in() {
    assert_refused(&["has got `Stray`"], |sim| {
        sim.add_systems(SimUpdate, |mut it: Commands| _ = it.spawn((Health { points: 1 }, Stray)));
    });
    assert_refused(&["has got `Hoard`"], |sim| {
        sim.add_systems(SimUpdate, |mut commands: Commands| commands.insert_resource(Hoard));
    });
    assert_refused(&["has got `Child"], |sim| {
        sim.add_systems(SimStartup, |mut commands: Commands| {
            commands.spawn(Transform::IDENTITY).with_child(Transform::IDENTITY);
        });
    });
}

#[test]
fn what_a_restore_could_not_bring_back_is_refused() {
    #[derive(Component, State, PartialEq)]
    #[component(storage = "SparseSet")]
    struct Sparse;

    #[derive(Component, State, PartialEq)]
    #[component(on_add = hook)]
    struct Hooked;
    fn hook(_: bevy::ecs::world::DeferredWorld, _: bevy::ecs::lifecycle::HookContext) {}

    assert_refused(&["`Sparse`", "sparse set"], |sim| _ = sim.register_component::<Sparse>());
    assert_refused(&["`Hooked` has hooks"], |sim| _ = sim.register_component::<Hooked>());
    assert_refused(&["`GlobalTransform`", "use `Transform`"], |sim| {
        sim.add_systems(SimUpdate, |_: Query<&GlobalTransform>| {});
    });
    assert_refused(&["`Hoard`, which can only be read"], |sim| {
        sim.add_constant(|_| Hoard).add_systems(SimUpdate, |_: ResMut<Hoard>| {});
    });
    assert_refused(&["removed the `SimId` of an entity with `Health`"], |sim| {
        let strip = |mut commands: Commands, one: Single<Entity, With<Health>>| {
            commands.entity(*one).remove::<SimId>();
        };
        sim.add_systems(SimStartup, spawn_one).add_systems(SimUpdate, strip);
    });
}

#[test]
fn a_refusal_says_what_to_use_instead() {
    assert_refused(&["`add_message`"], |sim| _ = sim.add_systems(SimUpdate, write_hit));
    assert_refused(&["Use `Res<Time>`"], |sim| {
        _ = sim.add_systems(SimUpdate, |_: Res<Time<Fixed>>| {})
    });
    assert_refused(&["`SimPlugin::Command`"], |sim| {
        _ = sim.add_systems(SimUpdate, |_: MessageReader<PlayerCommand<String>>| {})
    });
    assert_refused(&["no hierarchy"], |sim| {
        let family = |mut commands: Commands| {
            commands.spawn(Health { points: 1 }).with_child(Health { points: 2 });
        };
        sim.add_systems(SimStartup, family);
    });
}

#[test]
fn a_local_that_matters_is_named() {
    let fault = sync_test(|sim| {
        let count = |mut calls: Local<u32>, mut health: Single<&mut Health>| {
            *calls += 1;
            health.points = *calls;
        };
        sim.add_systems(SimStartup, spawn_one).add_systems(SimUpdate, count);
    });
    let fault = fault.unwrap_err();
    assert_eq!((fault.tick.get(), fault.fields[0].path()), (1, "entities[root.1][Health].points"));
}

#[test]
fn a_write_that_bypasses_change_detection_is_named_once_it_matters() {
    let fault = sync_test(|sim| {
        let sneak = |mut health: Single<&mut Health>, mut log: ResMut<Log>| {
            health.bypass_change_detection().points += 1;
            log.0 = vec![health.points];
        };
        sim.add_systems(SimStartup, spawn_one).add_systems(SimUpdate, sneak);
    });
    assert_eq!(fault.unwrap_err().fields[0].path(), "resources[Log][0]");
}

fn write_hit(mut hits: MessageWriter<Hit>, info: Res<MatchInfo>) {
    hits.write(Hit(info.tick().get()));
}

fn log_hits(mut hits: MessageReader<Hit>, mut log: ResMut<Log>) {
    log.0.extend(hits.read().map(|hit| hit.0));
}

fn on_even_ticks(info: Res<MatchInfo>) -> bool {
    info.tick().get().is_multiple_of(2)
}

#[test]
fn a_message_ends_with_its_tick() {
    fn build(sim: &mut SimApp) {
        sim.add_message::<Hit>()
            .add_systems(SimUpdate, (write_hit, log_hits.run_if(on_even_ticks)));
    }
    assert_eq!(log_after(6, build), [2, 4, 6]);
    sync_test(build).unwrap();
}

#[test]
fn a_reader_that_would_never_see_a_message_is_refused() {
    assert_refused(&["`log_hits` reads `Messages<Hit>` before `write_hit`"], |sim| {
        sim.add_message::<Hit>().add_systems(SimUpdate, (log_hits, write_hit));
    });
}

#[test]
fn change_detection_sees_what_the_tick_has_done_and_nothing_of_a_restore() {
    fn act(mut commands: Commands, info: Res<MatchInfo>, all: Query<(Entity, &mut Health)>) {
        let (phase, first) = (info.tick().get() % 4, all.into_iter().next());
        match (phase, first) {
            (1, _) => _ = commands.spawn(Health { points: 0 }),
            (2, Some((_, mut health))) => health.points += 1,
            (0, Some((entity, _))) => commands.entity(entity).despawn(),
            _ => {}
        }
    }
    fn watch(
        added: Query<(), Added<Health>>,
        changed: Query<(), Changed<Health>>,
        mut removed: RemovedComponents<Health>,
        mut log: ResMut<Log>,
    ) {
        let counts =
            [usize::from(log.is_changed()), added.count(), changed.count(), removed.read().count()];
        log.0.push(counts.iter().fold(0, |digits, &count| 10 * digits + count as u32));
    }
    fn build(sim: &mut SimApp) {
        sim.add_systems(SimStartup, spawn_one).add_systems(SimUpdate, (act, watch));
    }
    assert_eq!(log_after(5, build), [110, 10, 0, 1, 110]);
    sync_test(build).unwrap();
}

#[test]
fn an_observer_sees_the_game_and_nothing_of_a_restore() {
    fn build(sim: &mut SimApp) {
        sim.add_systems(SimStartup, spawn_one)
            .add_systems(
                SimUpdate,
                (respawn, |mut commands: Commands, mut orders: Orders| {
                    orders.read().for_each(|it| _ = commands.spawn((it.id, Health { points: 0 })));
                }),
            )
            .add_observer(|_: On<Add, Health>, mut log: ResMut<Log>| log.0.push(1))
            .add_observer(|_: On<Remove, Health>, mut log: ResMut<Log>| log.0.push(0));
    }
    assert_eq!(log_after(2, build), [1, 0, 1, 0, 1]);
    sync_test(build).unwrap();
}

#[test]
fn systems_with_no_order_run_as_they_were_added_and_see_earlier_commands() {
    fn note<const N: u32>(mut commands: Commands, all: Query<&Health>, mut log: ResMut<Log>) {
        log.0.push(10 * N + all.count() as u32);
        commands.spawn(Health { points: N });
    }
    let log = log_after(1, |sim| {
        sim.add_systems(SimUpdate, (note::<1>, note::<2>.after(note::<4>), note::<3>))
            .add_systems(SimUpdate, (note::<4>, note::<5>));
    });
    assert_eq!(log, [10, 31, 42, 23, 54]);
}

#[test]
fn time_counts_ticks() {
    let log = log_after(2, |sim| {
        sim.add_systems(SimUpdate, |time: Res<Time>, mut log: ResMut<Log>| {
            log.0.extend([time.delta(), time.elapsed()].map(|it| it.as_millis() as u32));
        });
    });
    assert_eq!(log, [20, 20, 20, 40]);
}

#[test]
fn an_id_that_is_in_use_stays_with_its_first_entity() {
    let run = start(|sim| {
        let twin = |mut it: Commands| _ = it.spawn((SimId::root(1), Health { points: 2 }));
        sim.add_systems(SimStartup, (spawn_one, twin));
    });
    let all: Vec<_> = run.state().iter::<Health>().collect();
    assert_eq!(all[0], (SimId::root(1), &Health { points: 0 }));
    assert!(all[1].0.to_string().starts_with("tick0."), "{all:?}");
}

//! A game whose entities come, go and change shape all the time, and whose every result depends on
//! the order of its queries.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_tickloom::prelude::*;
use tickloom::check::{Run, campaign};
use tickloom::state;

use crate::{Health, Log, ME, Orders, Rules, start, sync_test};

#[derive(Component, State, Default, Debug, PartialEq)]
pub struct Tag<const N: u8>(pub u8);

#[derive(Resource, State, Default, PartialEq)]
struct Seen(Vec<SimId>);

pub fn build(sim: &mut SimApp) {
    sim.register_component::<Tag<0>>()
        .register_component::<Tag<1>>()
        .register_component::<Tag<2>>()
        .register_hidden_component::<Tag<3>>()
        .init_resource::<Seen>()
        .add_systems(SimUpdate, (obey, pass_on, note_order));
}

fn toggle<const N: u8>(mut entity: EntityWorldMut) {
    if entity.take::<Tag<N>>().is_none() {
        entity.insert(Tag::<N>(N));
    }
}

fn obey(mut commands: Commands, mut orders: Orders, all: Query<Entity, With<Health>>) {
    for &PlayerCommand { id, command, .. } in orders.read() {
        let chosen = all.iter().nth(usize::from(command / 8) % all.count().max(1));
        let health = Health { points: command.into() };
        match (command % 8, chosen) {
            (0, _) | (_, None) => _ = commands.spawn((id, health)),
            (1, _) => _ = commands.spawn((health, Tag::<0>(9))),
            (2 | 3, Some(chosen)) if all.count() > 12 => commands.entity(chosen).try_despawn(),
            (kind, Some(chosen)) => {
                let toggles = [toggle::<0>, toggle::<1>, toggle::<2>, toggle::<3>];
                commands.entity(chosen).queue_silenced(toggles[usize::from(kind % 4)]);
            }
        }
    }
}

/// Bevy finds the tables of a query with a required component in one way, and others in another.
fn pass_on(
    mut tagged: Query<&mut Health, With<Tag<0>>>,
    any: Query<AnyOf<(&Tag<1>, &Tag<2>, &Tag<3>)>>,
    mut log: ResMut<Log>,
) {
    let mut carried = 1_u32;
    for (a, b, c) in &any {
        let code = u32::from(a.is_some()) + 2 * u32::from(b.is_some()) + 4 * u32::from(c.is_some());
        carried = carried.wrapping_mul(31).wrapping_add(code);
    }
    for mut health in tagged.iter_mut().step_by(2) {
        carried = carried.wrapping_mul(31).wrapping_add(health.points);
        health.points = carried;
    }
    log.0 = vec![carried];
}

fn note_order(all: Query<(Entity, &SimId)>, ids: Res<SimIds>, mut seen: ResMut<Seen>) {
    assert!(all.iter().all(|(entity, &id)| ids.get(id) == Some(entity)));
    assert!(
        seen.0
            .iter()
            .filter_map(|&id| Some((id, ids.get(id)?)))
            .all(|(id, entity)| { all.get(entity).is_ok_and(|(_, &own)| own == id) })
    );
    seen.0 = all.iter().map(|(_, &id)| id).collect();
}

pub fn play(run: &mut Run<BevyGame<Rules>>, rng: &mut Rng, ticks: u32) {
    for _ in 0..ticks {
        (0..rng.below(4)).for_each(|_| run.command(ME, rng.next_u32() as u8));
        run.step();
    }
}

#[test]
fn query_order_does_not_depend_on_rollbacks() {
    sync_test(build).unwrap();
}

#[test]
fn a_query_yields_entities_in_the_order_of_the_state() {
    let (mut run, mut rng) = (start(build), Rng::new(1));
    for tick in 0..300 {
        play(&mut run, &mut rng, 1);
        let stored: Vec<_> = run.state().iter::<SimId>().map(|(id, _)| id).collect();
        assert_eq!(run.state().resource::<Seen>().unwrap().0, stored, "tick {tick}");
    }
}

#[test]
fn a_late_joiner_that_has_met_other_archetypes_plays_the_same() {
    for seed in 0..20 {
        let (mut first, mut late) = (start(build), start(build));
        play(&mut first, &mut Rng::new(seed), 15);
        // The same number of commands, so that later ones get the same ids.
        let mut rng = Rng::new(seed);
        for _ in 0..15 {
            (0..rng.below(4)).for_each(|_| late.command(ME, (rng.next_u32() >> 8) as u8));
            late.step();
        }
        state::decode(&state::encode(first.tick(), first.state()), late.state_mut()).unwrap();
        for run in [&mut first, &mut late] {
            play(run, &mut Rng::new(seed + 100), 100);
        }
        assert_eq!(state::diff(first.state(), late.state()), [], "seed {seed}");
    }
}

#[test]
fn it_survives_the_fault_campaign() {
    let game = Arc::new(BevyGame::new(Rules(build)));
    for seed in 0..8 {
        let setup = |players| Some(Setup::new(seed, players));
        campaign(&game, seed, setup, |_, _, rng| rng.next_u32() as u8).unwrap();
    }
}

//! What a player sees who has the game preview only the camera's part of the map.

use std::time::Duration;

use frontier::{Frontier, Options, Order, View, World, bot};
use tickloom::check::{LinkProfile, Playback, SyncTest, VirtualMatch};
use tickloom::{Game, Join, Rng, Tick};
use tickloom_nav::{Area, Tile};

use crate::{BLUE, RED, humans, order, setup, small, troops, wait};

fn camera_on(Tile { x, y }: Tile) -> Area {
    Area::new(Tile::new(x.saturating_sub(8), y.saturating_sub(6)), 16, 12)
}

#[test]
fn previews_change_no_step() {
    let view = |world: &World, rng: &mut Rng| {
        View::of(camera_on(rng.choose(world.units.values()).unwrap().agent.tile()))
    };
    let test = SyncTest::new(Frontier).with_setup(setup(1, &[0, 1], &small()));
    test.with_ticks(300).with_max_rollback(2).run_with_previews(bot, view).unwrap();
}

#[test]
fn preview_moves_those_in_view_as_a_step_does_and_no_others() {
    let mut exact = humans(&[0, 1], &small());
    let middle = Tile::at(exact.state().terrain.area().center());
    let (red, blue) = (troops(&exact, RED), troops(&exact, BLUE));
    exact.command(RED, order(&red, Order::Move(middle)));
    exact.command(BLUE, order(&blue, Order::Move(middle)));
    wait(&mut exact, 10);

    let (before, mut shown) = (exact.clone(), exact.clone());
    let camera = camera_on(exact.state().units[red[0]].agent.tile());
    (0..15).for_each(|_| _ = shown.preview(View::of(camera)));
    wait(&mut exact, 15);
    let [before, shown, exact] = [&before, &shown, &exact].map(|run| &run.state().units);
    assert!(blue.iter().all(|&it| shown[it].agent.position() == before[it].agent.position()));
    for &name in red.iter().filter(|&&name| camera.contains(exact[name].agent.tile())) {
        assert!(shown[name].agent.position().distance(exact[name].agent.position()) < 0.1);
    }
    assert!(shown[red[0]].agent.position().distance(before[red[0]].agent.position()) > 0.5);
}

#[test]
fn camera_that_jumps_about_shows_no_frozen_units() {
    let mut rules = Frontier.info().rules().clone();
    rules.last_tick = Some(Tick::new(600));
    let setup = setup(1, &[0, 1], &Options::default().with_units(400));
    let mut net =
        VirtualMatch::new(Frontier, &Join::player().or_create(setup).rules(rules), 1).unwrap();
    let link = LinkProfile::default().with_round_trip(Duration::from_millis(400));
    (0..2).for_each(|_| _ = net.seat(Join::player(), &link).unwrap());

    let (mut rng, mut camera) = (Rng::new(1), camera_on(Tile::new(0, 0)));
    let (mut last_frame, mut walkers, mut frozen) = ((Tick::ZERO, Vec::new()), 0, 0);
    net.run_until(Duration::from_secs(25), |_, index, client| {
        let Some((world, me)) = client.state().zip(client.player()) else { return };
        if index == 0 && client.tick() > last_frame.0 {
            for &(name, place) in &last_frame.1 {
                let unit = world.units.get(name).filter(|it| it.agent.velocity().length() > 0.02);
                walkers += u32::from(unit.is_some());
                frozen += u32::from(unit.is_some_and(|it| it.agent.position() == place));
            }
            if client.tick().get() % 5 == 0 {
                camera = camera_on(rng.choose(world.units.values()).unwrap().agent.tile());
            }
            let seen = world.units.iter().filter(|(_, unit)| camera.contains(unit.agent.tile()));
            last_frame =
                (client.tick(), seen.map(|(name, it)| (name, it.agent.position())).collect());
        }
        if let Some(command) = bot(world, me, &mut rng).filter(|_| rng.chance(0.07)) {
            _ = client.submit(command);
        }
        client.set_view((index == 0).then(|| View::of(camera)));
    });
    assert!(walkers > 10_000 && frozen == 0, "{frozen} of {walkers} stood still");
    assert!(net.client(0).stats().steps_per_tick() < 1.3, "{:?}", net.client(0).stats());

    let mut playback = Playback::new(Frontier, &net.replay()).unwrap();
    playback.verify().unwrap();
    assert_eq!(net.client(0).final_hash(), Some((playback.tick(), playback.hash())));
}

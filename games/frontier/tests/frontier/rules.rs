//! The rules, in matches that are stepped by hand.

use frontier::{BuildingKind, Command, Event, Frontier, Options, Order, UnitKind};
use tickloom::check::Run;
use tickloom::{Name, PlayerId, Presence, Rng, state};
use tickloom_nav::{Area, Tile};

use crate::{BLUE, RED, humans, order, setup, small, troops, wait};

fn building(run: &Run<Frontier>, player: PlayerId, kind: BuildingKind) -> (Name, Area) {
    let found = run.state().buildings_of(player).find(|(_, building)| building.kind == kind);
    found.map(|(name, building)| (name, building.area)).unwrap()
}

fn gold(run: &Run<Frontier>, player: PlayerId) -> u32 {
    run.state().players[player.index()].gold
}

fn raze(run: &mut Run<Frontier>, player: PlayerId) {
    let buildings = run.state_mut().buildings.values_mut().iter_mut();
    buildings.filter(|it| it.owner == player).for_each(|building| building.health = 0);
}

/// Stops all work, so that gold changes only by what is spent.
fn with_idle_workers(mut run: Run<Frontier>) -> Run<Frontier> {
    for player in [RED, BLUE] {
        run.command(player, order(run.state().units.names(), Order::Stop));
    }
    run.step();
    run
}

#[test]
fn workers_bring_gold_until_they_are_stopped() {
    let mut run = humans(&[0, 1], &small());
    let first = gold(&run, RED);
    run.command(BLUE, order(run.state().units.names(), Order::Stop));
    wait(&mut run, 600);
    assert!(gold(&run, RED) > first + 150, "{}", gold(&run, RED));
    assert_eq!(gold(&run, BLUE), first);
}

#[test]
fn a_mine_gives_what_it_holds_and_no_more() {
    let mut run = humans(&[0, 1], &small());
    let first = gold(&run, RED);
    run.state_mut().mines[0].gold = 100;
    wait(&mut run, 600);
    assert_eq!((gold(&run, RED), run.state().mines[0].gold), (first + 100, 0));
    assert!(run.state().units_of(RED).all(|(_, unit)| unit.order == Order::Stop));
}

#[test]
fn a_squad_is_paid_for_and_named_after_its_command() {
    let mut run = with_idle_workers(humans(&[0, 1], &Options::default().with_units(150)));
    let ((barracks, _), before) = (building(&run, RED, BuildingKind::Barracks), gold(&run, RED));
    // The other faction's troops, a worker, and an order in another's building are all refused.
    for (player, kind) in
        [(RED, UnitKind::Rider), (RED, UnitKind::Worker), (BLUE, UnitKind::Archer)]
    {
        run.command(player, Command::Train { building: barracks, kind });
    }
    (0..3).for_each(|_| {
        run.command(RED, Command::Train { building: barracks, kind: UnitKind::Cannon })
    });
    let events = wait(&mut run, 400);

    assert_eq!([gold(&run, RED), gold(&run, BLUE)], [before - 240, before], "two are affordable");
    let [Event::Trained { squad, owner: RED }, Event::Trained { .. }] = events[..] else {
        panic!("{events:?}")
    };
    assert_eq!(squad.to_string(), "seat0.3");
    assert!((0..3).all(|count| run.state().units[squad.child(count)].kind == UnitKind::Cannon));
    assert_eq!(run.state().units_of(RED).count(), 81);
}

#[test]
fn nobody_trains_past_the_limit_of_units() {
    let mut run = humans(&[0, 1], &small());
    run.state_mut().players[0].gold = 9_000;
    let (barracks, _) = building(&run, RED, BuildingKind::Barracks);
    for _ in 0..40 {
        run.command(RED, Command::Train { building: barracks, kind: UnitKind::Guard });
        wait(&mut run, 50);
    }
    assert_eq!(run.state().units_of(RED).count(), 60);
    assert_eq!(run.state().buildings[barracks].queue.len(), 5);
}

#[test]
fn a_building_needs_sight_and_room_and_blocks_its_tiles_until_it_falls() {
    let mut run = with_idle_workers(humans(&[0, 1], &small()));
    let kind = BuildingKind::Barracks;
    let site = |player| {
        run.state().terrain.area().tiles().find(|&tile| run.state().can_build(player, kind, tile))
    };
    let (corner, unseen) = (site(RED).unwrap(), site(BLUE).unwrap());
    let (_, hall) = building(&run, RED, BuildingKind::Hall);
    let beside_hall = Tile::new(hall.corner.x + hall.width, hall.corner.y);
    for corner in [unseen, beside_hall, Tile::new(u16::MAX, 0), corner, corner] {
        run.command(RED, Command::Build { kind, corner });
    }
    let events = wait(&mut run, 300);
    let [Event::Built(name)] = events[..] else { panic!("{events:?}") };
    let area = run.state().buildings[name].area;
    assert_eq!((area.corner, gold(&run, RED)), (corner, 150));
    assert!(area.tiles().all(|tile| !run.state().terrain.is_passable(tile)));

    let units = troops(&run, RED);
    run.command(RED, order(&units, Order::Move(corner)));
    for _ in 0..300 {
        run.step();
        assert!(run.state().units.values().iter().all(|it| !area.contains(it.agent.tile())));
    }
    run.state_mut().buildings[name].health = 0;
    assert_eq!(run.step(), [Event::Fell(name)]);
    assert!(run.state().terrain.is_passable(area));
}

#[test]
fn only_own_units_obey_and_a_goal_off_the_map_is_ignored() {
    let mut run = humans(&[0, 1], &small());
    let (all, goal) = (run.state().units.names().to_vec(), Tile::new(32, 6));
    run.command(RED, order(&all, Order::Move(goal)));
    run.command(RED, order(&all, Order::Move(Tile::new(9_000, 9))));
    run.step();
    for unit in run.state().units.values() {
        assert_eq!(unit.order == Order::Move(goal), unit.owner == RED);
    }
    wait(&mut run, 900);
    for (name, unit) in run.state().units_of(RED) {
        assert!(unit.agent.position().distance(goal.center()) < 10.0, "{name}: {unit:?}");
        assert_eq!(unit.order, Order::Stop, "{name}");
    }
}

#[test]
fn a_team_shares_its_sight_and_cannot_attack_what_is_hidden_or_friendly() {
    let mut run = humans(&[0, 1, 0], &small());
    let ally = PlayerId::new(2);
    let [(friend, seen), (foe, hidden)] =
        [ally, BLUE].map(|it| building(&run, it, BuildingKind::Hall));
    let fog = run.state().fog(RED);
    assert!(fog.is_visible(seen.corner) && !fog.is_explored(hidden.corner));

    let units = troops(&run, RED);
    run.command(RED, order(&units[..9], Order::Attack(friend)));
    run.command(RED, order(&units[9..], Order::Attack(foe)));
    wait(&mut run, 9);
    assert!(units.iter().all(|&name| run.state().units[name].order == Order::Stop));
}

#[test]
fn an_assault_fights_its_way_through_and_wins() {
    let mut run = humans(&[0, 1], &small());
    let defenders = troops(&run, BLUE);
    defenders[5..].iter().for_each(|&name| _ = run.state_mut().units.remove(name));
    let targets = [BuildingKind::Hall, BuildingKind::Barracks].map(|it| building(&run, BLUE, it));
    let (hall, mut events) = (targets[0].0, Vec::new());
    for (_, area) in targets {
        run.command(RED, order(&troops(&run, RED), Order::Assault(area.corner)));
        events.extend(wait(&mut run, 1_500));
    }

    assert!([hall, defenders[0]].iter().all(|&name| events.contains(&Event::Fell(name))));
    assert_eq!(events.last(), Some(&Event::RoundWon { team: 0 }));
    assert_eq!([RED, BLUE].map(|it| run.outcome().unwrap().rank(it)), [1, 2]);
    assert!(run.defeated().iter().eq([BLUE]));
}

#[test]
fn a_team_is_out_once_all_of_it_has_surrendered_even_in_an_endless_match() {
    for options in [small(), small().with_endless(true)] {
        let (mut run, ally) = (humans(&[0, 1, 0], &options), PlayerId::new(2));
        let (_, hall) = building(&run, RED, BuildingKind::Hall);
        run.command(RED, Command::Surrender);
        run.step();
        assert!(run.defeated().iter().eq([RED]) && run.outcome().is_none());
        assert!(
            run.state().units_of(RED).next().is_none() && run.state().terrain.is_passable(hall)
        );

        run.command(ally, Command::Surrender);
        run.step();
        assert_eq!([RED, BLUE, ally].map(|it| run.outcome().unwrap().rank(it)), [2, 1, 2]);
    }
}

#[test]
fn a_team_with_no_buildings_loses_its_units_while_the_others_play_on() {
    let mut run = humans(&[0, 1, 2], &small());
    raze(&mut run, RED);
    wait(&mut run, 2);
    assert!(run.defeated().iter().eq([RED]) && run.outcome().is_none());
    assert_eq!([RED, BLUE].map(|it| run.state().units_of(it).count()), [0, 33]);
}

#[test]
fn an_endless_match_begins_a_new_round_with_new_names() {
    let mut run = humans(&[0, 1], &small().with_endless(true));
    let old = run.state().units.names().to_vec();
    raze(&mut run, RED);
    assert!(run.step().contains(&Event::RoundWon { team: 1 }));
    let world = run.state();
    assert_eq!((world.round, world.players[1].wins, world.units.len()), (1, 1, 100));
    assert!(old.iter().all(|&name| !world.units.contains(name)) && run.defeated().is_empty());
}

#[test]
fn the_computer_takes_over_for_a_leaver_but_not_for_one_who_is_away() {
    let mut run = humans(&[0, 1], &small());
    run.presence(RED, Presence::Quit);
    run.presence(BLUE, Presence::Away);
    wait(&mut run, 60);
    let has_orders =
        |player| troops(&run, player).iter().any(|&it| run.state().units[it].order != Order::Stop);
    assert_eq!([RED, BLUE].map(has_orders), [true, false]);
}

#[test]
fn computers_build_train_and_play_to_an_end() {
    for (seed, teams) in [(1, &[0, 1][..]), (2, &[0, 0, 1, 1]), (3, &[0, 1, 2])] {
        let mut run = Run::new(Frontier, setup(seed, teams, &small())).unwrap();
        let events = wait(&mut run, 30 * 60 * 15);
        assert!(run.outcome().is_some(), "seed {seed}");
        assert!(events.iter().any(|event| matches!(event, Event::Built(_))), "seed {seed}");
        assert!(events.iter().any(|event| matches!(event, Event::Trained { .. })), "seed {seed}");
    }
}

/// A save is a file, and so can hold any state that decodes.
#[test]
fn a_damaged_state_breaks_nothing() {
    let start = || Run::new(Frontier, setup(1, &[0, 1], &small())).unwrap();
    let (mut run, mut rng, mut decoded) = (start(), Rng::new(1), 0);
    wait(&mut run, 400);
    let bytes = state::encode(run.tick(), run.state());
    for _ in 0..400 {
        let (mut damaged, mut run) = (bytes.clone(), start());
        for _ in 0..3 {
            damaged[rng.range(0..bytes.len())] = *rng.choose(&[0, 1, 0x7f, 0xff]).unwrap();
        }
        if state::decode(&damaged, run.state_mut()).is_ok() {
            wait(&mut run, 16);
            decoded += 1;
        }
    }
    assert!(decoded > 50, "{decoded}");
}

#[test]
fn random_bytes_as_commands_break_nothing() {
    let (mut run, mut rng, mut decoded) = (humans(&[0, 1], &small()), Rng::new(1), 0);
    for _ in 0..20_000 {
        let bytes = [(); 12].map(|()| (rng.next_u32() >> rng.range(24..32)) as u8);
        if let Ok(command) = postcard::from_bytes::<Command>(&bytes)
            && command != Command::Surrender
        {
            run.command(PlayerId::new(rng.below(12) as u8), command);
            decoded += 1;
        }
        if rng.chance(0.02) {
            run.step();
        }
    }
    assert!(decoded > 1_000 && run.outcome().is_none(), "{decoded}");
}

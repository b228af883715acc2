//! A cap on prediction.

use tickloom::check::Direction;
use tickloom::{Notice, PlayerSet};

use super::*;
use crate::table::{link, player, with_outage};

fn capped(seconds: u32) -> Rules {
    let mut rules = plain_rules(seconds);
    rules.max_prediction = Some(8);
    rules
}

fn most_on_one_tick(replay: &Replay) -> usize {
    let mut ticks: Vec<_> = replay.commands().map(|(tick, player, _)| (player, tick)).collect();
    ticks.sort();
    ticks.chunk_by(|one, other| one == other).map(<[_]>::len).max().unwrap()
}

#[test]
fn without_a_cap_a_hiccup_is_a_deep_rollback() {
    let links = [link(40), with_outage(link(40), seconds(5)..ms(6_500))];
    let mut ring = Ring::new(1, plain_rules(12), &Join::player(), &links);
    ring.finish();
    assert!(ring.net.client(1).stats().max_rollback_depth > 80);
    assert!(most_on_one_tick(&ring.net.replay()) > 15);
}

#[test]
fn both_hold_through_a_hiccup_and_go_on_together() {
    let during = seconds(5)..ms(6_500);
    let cuts = [
        with_outage(link(40), during.clone()),
        link(40).with_outage(Direction::Up, during.clone()),
        link(40).with_outage(Direction::Down, during),
    ];
    for (seed, cut) in (0..30).zip(cuts.into_iter().cycle()) {
        let mut ring = Ring::new(seed, capped(12), &fighter(), &[link(40), cut]);
        ring.net.machine(0).client_mut().set_input_delay(InputDelay::Ticks(0));
        ring.net.machine(1).client_mut().set_input_delay(InputDelay::Ticks(0));
        ring.play_until(ms(5_600));
        let held = [0, 1].map(|index| ring.net.client(index).tick());
        let blamed = Status::Waiting { players: player(1).into() };
        let deaf = Status::Waiting { players: PlayerSet::EMPTY };
        assert_eq!(*ring.net.client(0).status(), blamed, "seed {seed}");
        assert_eq!(
            *ring.net.client(1).status(),
            if seed % 3 == 1 { blamed } else { deaf },
            "seed {seed}"
        );
        ring.play_until(ms(6_500));
        assert_eq!([0, 1].map(|index| ring.net.client(index).tick()), held, "seed {seed}");

        ring.play_until(ms(7_000));
        let [first, second] = [0, 1].map(|index| ring.net.client(index));
        assert_eq!([first.status(), second.status()], [&Status::Playing; 2], "seed {seed}");
        assert!(first.tick().get().abs_diff(second.tick().get()) <= 2, "seed {seed}");
        ring.finish();
        for stats in [0, 1].map(|index| ring.net.client(index).stats()) {
            assert!(
                stats.max_rollback_depth <= 8 && stats.commands_moved == 0,
                "seed {seed}: {stats:?}"
            );
        }
        assert!(most_on_one_tick(&ring.net.replay()) <= 2, "seed {seed}");
    }
}

#[test]
fn holds_draw_on_the_allowance_of_whoever_causes_them() {
    let mut rules = capped(30);
    rules.allowance = seconds(2);
    let hiccups = (1..5).map(|it| seconds(4 * it)..seconds(4 * it) + ms(1_500));
    let mut ring =
        Ring::new(1, rules, &Join::player(), &[link(40), hiccups.fold(link(40), with_outage)]);
    ring.play_until(seconds(20));
    let stalled = ring.net.client(0).stats().ticks_stalled;
    assert!((110..150).contains(&stalled), "{stalled}");
    assert_eq!(
        ring.net.machine(1).client_mut().pause(),
        Err(tickloom::SubmitError::AllowanceSpent)
    );
    assert_eq!(ring.net.machine(0).client_mut().pause(), Ok(()));
}

#[test]
fn player_far_from_a_host_is_not_held_by_its_own_round_trip() {
    let mut ring = Ring::new(1, versus_rules(20), &fighter(), &[link(0), link(160)]);
    ring.warm_up(seconds(3));
    ring.watch_until(seconds(18), |_, _, client| assert_eq!(*client.status(), Status::Playing));
    ring.finish();
}

#[test]
fn hiccup_shows_before_the_hold_and_names_the_player() {
    let links = [link(40), with_outage(link(40), seconds(5)..seconds(6))];
    let mut ring = Ring::new(1, plain_rules(12), &Join::player(), &links);
    let mut seen = [Vec::new(), Vec::new()];
    ring.play_until(seconds(1));
    ring.watch_until(seconds(10), |now, index, client| {
        let (own, others) = (client.stats().has_hiccup, client.peers().any(|it| it.has_hiccup));
        assert!(!if index == 0 { own } else { others && now < seconds(6) });
        seen[index].extend((own || others).then_some(now));
    });
    for times in seen {
        let (first, last) = (times[0], *times.last().unwrap());
        assert!(
            (seconds(5)..ms(5_200)).contains(&first) && last < ms(6_250),
            "{first:?} to {last:?}"
        );
    }
}

#[test]
fn slow_link_is_told_in_the_lobby_and_the_delay_that_it_names_moves_no_command() {
    let mut rules = plain_rules(12);
    rules.lobby = true;
    let mut ring = Ring::new(1, rules, &Join::player().lobby(), &[link(200)]);
    let (mut fast, mut net) = (Vec::new(), {
        let creator = Join::player().lobby().or_create(Setup::new(1, 1)).rules(plain_rules(12));
        VirtualMatch::new(Sparring, &creator, 1).unwrap()
    });
    ring.watch_until(seconds(3), |_, _, client| fast.extend(client.notices().to_vec()));
    assert_eq!(fast, []);

    let mut told = Vec::new();
    net.add(Join::player().lobby(), &link(400)).unwrap();
    net.run_until(seconds(3), |_, _, client| told.extend(client.notices().to_vec()));
    let [Notice::SlowLink { round_trip, needed_delay, .. }] = told[..] else { panic!("{told:?}") };
    assert!(round_trip.abs_diff(ms(400)) < ms(5) && net.client(0).tick() == Tick::ZERO);
    net.machine(0).client_mut().set_input_delay(InputDelay::Ticks(needed_delay));
    net.machine(0).client_mut().set_ready(true).unwrap();
    let mut ring = Ring { net, screens: vec![Screen::default()], rng: Rng::new(1) };
    ring.finish();
    assert_eq!(ring.net.client(0).stats().commands_moved, 0);
}

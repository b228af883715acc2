//! A shared delay, and rollbacks that are equally deep.

use std::collections::BTreeMap;

use super::*;
use crate::table::link;

/// Plays for 30 s. Returns the difference of the mean depths, and the last delay.
fn play(
    seed: u64,
    rules: Rules,
    join: &Join,
    round_trips: [u64; 2],
    direct: Option<u64>,
) -> (f64, u32) {
    let mut ring = Ring::new(seed, rules, join, &round_trips.map(link));
    direct.into_iter().for_each(|it| ring.net.link_directly(0, 1, &link(it)));
    let mut delays = BTreeMap::new();
    let mut watch = |_, _, client: &Client<Sparring>| {
        let (tick, delay) = (client.tick(), client.stats().input_delay);
        let is_shared = client.rules().is_some_and(|rules| rules.shared_delay) && tick > Tick::ZERO;
        assert!(
            !is_shared || *delays.entry(tick).or_insert(delay) == delay,
            "seed {seed}, tick {tick}"
        );
    };
    ring.watch_until(seconds(5), &mut watch);
    ring.warm_up(seconds(5));
    ring.watch_until(seconds(28), &mut watch);
    let difference = (ring.screens[0].mean_depth() - ring.screens[1].mean_depth()).abs();
    (difference, ring.net.client(0).stats().input_delay)
}

/// The seed decides the phase of each machine's frames.
fn worst_of_100(rules: &Rules, join: &Join, links: impl Fn(u64) -> ([u64; 2], Option<u64>)) -> f64 {
    let differences = (0..100).map(|seed| {
        let (round_trips, direct) = links(10 + seed * 37 % 90);
        play(seed, rules.clone(), join, round_trips, direct).0
    });
    differences.fold(0.0, f64::max)
}

#[test]
fn without_the_rule_the_phase_of_the_frames_gives_one_seat_two_ticks_more() {
    assert!(worst_of_100(&plain_rules(30), &Join::player(), |it| ([it, it], None)) > 1.9);
}

#[test]
fn equal_links_give_equal_delays_and_depths_within_a_tick() {
    for join in [fighter(), Join::player().input_delay(InputDelay::Auto)] {
        let worst = worst_of_100(&versus_rules(30), &join, |it| ([it, it], None));
        assert!(worst <= 1.0, "{worst}");
    }
}

#[test]
fn host_has_no_advantage() {
    let worst = worst_of_100(&versus_rules(30), &fighter(), |it| ([0, 2 * it], None));
    assert!(worst <= 1.0, "{worst}");
}

#[test]
fn direct_link_keeps_them_level_too() {
    let worst = worst_of_100(&versus_rules(30), &fighter(), |it| ([100, 40], Some(it)));
    assert!(worst <= 1.0, "{worst}");
}

#[test]
fn delay_follows_the_way_between_the_players_and_not_to_the_relay() {
    let delay = |round_trips, direct| play(1, versus_rules(30), &fighter(), round_trips, direct).1;
    assert_eq!([delay([100, 100], None), delay([0, 200], None)], [3, 3]);
    assert!(delay([100, 100], Some(40)) <= 1);
}

#[test]
fn longest_wish_counts_for_both_up_to_the_limit() {
    let mut ring = Ring::new(1, versus_rules(30), &Join::player(), &[link(40), link(40)]);
    for (time, wish, expected) in [(3, 2, 2), (6, 80, 8), (9, 1, 1)] {
        ring.net.machine(1).client_mut().set_input_delay(InputDelay::Ticks(wish));
        ring.play_until(seconds(time));
        assert_eq!([0, 1].map(|it| ring.net.client(it).stats().input_delay), [expected; 2]);
    }
    ring.finish();
}

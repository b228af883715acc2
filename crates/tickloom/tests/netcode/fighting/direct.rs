//! Direct links.

use tickloom::SubmitError;
use tickloom_protocol::codec::Framed;
use tickloom_protocol::wire::DirectPart;

use super::*;
use crate::table::{link, lossy, player, with_outage};

fn far_from_the_relay(seed: u64, players: usize, direct: Option<LinkProfile>) -> Ring {
    let mut ring = Ring::new(seed, plain_rules(30), &Join::player(), &vec![link(100); players]);
    let pairs = (0..players).flat_map(|first| (0..first).map(move |second| (first, second)));
    if let Some(direct) = direct {
        pairs.for_each(|(first, second)| ring.net.link_directly(first, second, &direct));
    }
    ring.warm_up(seconds(2));
    ring
}

fn mean_depth(ring: &Ring) -> f64 {
    ring.screens.iter().map(Screen::mean_depth).sum::<f64>() / ring.screens.len() as f64
}

#[test]
fn rollbacks_are_as_shallow_as_the_direct_way_for_up_to_four() {
    for players in 2..=5 {
        let mut ring = far_from_the_relay(1, players, Some(link(40).with_loss(0.02)));
        ring.play_until(seconds(25));
        let peers: Vec<_> = ring.net.client(0).peers().collect();
        if players <= 4 {
            assert!(mean_depth(&ring) < 2.5, "{players}: {}", mean_depth(&ring));
            assert_eq!(peers.len(), players - 1);
            assert!(peers.iter().all(|it| it.is_direct && it.round_trip.abs_diff(ms(40)) < ms(2)));
        } else {
            assert!(mean_depth(&ring) > 5.0 && peers.is_empty());
        }
        ring.finish();
        assert_eq!(ring.net.client(0).stats().false_guesses, 0);
    }
}

#[test]
fn screen_has_the_ping_and_jitter_through_the_relay() {
    let mut ring = Ring::new(1, plain_rules(12), &Join::player(), &[link(30), lossy(100, 0.0)]);
    ring.play_until(seconds(8));
    for index in 0..2 {
        let [peer] = ring.net.client(index).peers().collect::<Vec<_>>()[..] else { panic!() };
        assert_eq!((peer.seats, peer.is_direct), (player(1 - index).into(), false));
        assert!(peer.round_trip.abs_diff(ms(130)) < ms(12), "{peer:?}");
        assert!((ms(4)..ms(25)).contains(&peer.jitter), "{peer:?}");
    }
}

#[test]
fn link_comes_and_goes_in_mid_match_and_costs_no_command() {
    let mut ring = far_from_the_relay(1, 2, Some(with_outage(link(40), seconds(8)..seconds(14))));
    for (time, is_direct) in [(7, true), (9, false), (13, false), (15, true)] {
        ring.play_until(seconds(time));
        assert_eq!(ring.net.client(0).peers().next().unwrap().is_direct, is_direct, "{time} s");
    }
    ring.net.machine(1).restart(ms(500));
    ring.screens[1] = Screen::default();
    ring.warm_up(seconds(19));
    ring.finish();
    assert!(mean_depth(&ring) < 2.5, "{}", mean_depth(&ring));
    assert_eq!(ring.net.client(0).stats().commands_moved, 0);
}

#[test]
fn link_that_is_slow_or_lossy_makes_nothing_worse() {
    let cost = |direct| {
        let mut ring = far_from_the_relay(1, 2, direct);
        ring.finish();
        ring.screens.iter().map(|screen| screen.depths).sum::<u64>()
    };
    let relayed = cost(None);
    for direct in [link(600), lossy(150, 0.5).with_reordering(0.3).with_duplication(0.2)] {
        assert!(cost(Some(direct)) <= relayed);
    }
}

#[test]
fn cap_goes_by_the_direct_link() {
    let mut rules = versus_rules(20);
    rules.shared_delay = false;
    let mut ring = Ring::new(1, rules, &Join::player(), &[link(140), link(140)]);
    ring.net.link_directly(0, 1, &link(40));
    ring.warm_up(seconds(3));
    ring.watch_until(seconds(18), |_, _, client| assert_eq!(*client.status(), Status::Playing));
    ring.finish();
}

#[test]
fn peer_that_keeps_lying_is_no_longer_heard_and_changes_no_result() {
    let mut ring = far_from_the_relay(1, 2, Some(link(40)));
    for time in (3_000..28_000).step_by(100) {
        ring.play_until(ms(time));
        let logged = ring.net.replay().commands().filter(|it| it.1 == player(1)).count() as u32;
        let (tick, mut lie) = (ring.net.client(0).tick(), Vec::new());
        DirectPart::Head { round: 0, sent_at: Duration::ZERO }.put_frame(&mut lie);
        for number in logged..logged + 8 {
            DirectPart::Command { tick, player: player(1), number, bytes: &[7] }
                .put_frame(&mut lie);
        }
        ring.net.machine(0).deliver_direct(ms(time), player(1), &lie);
    }
    let victim = ring.net.client(0);
    assert!((4..=10).contains(&victim.stats().false_guesses), "{:?}", victim.stats());
    assert!(!victim.peers().next().unwrap().is_direct);
    ring.finish();
}

#[test]
fn peer_cannot_speak_for_another_seat() {
    let mut ring = far_from_the_relay(1, 3, Some(link(40)));
    let (tick, mut lie) = (ring.net.client(0).tick() + 5, Vec::new());
    DirectPart::Head { round: 0, sent_at: Duration::ZERO }.put_frame(&mut lie);
    DirectPart::Promise { tick: tick + 99, player: player(2), count: 0 }.put_frame(&mut lie);
    ring.net.machine(0).deliver_direct(seconds(2), player(1), &lie);
    ring.finish();
    let stats = ring.net.client(0).stats();
    assert_eq!((stats.malformed, stats.false_guesses), (0, 1));
}

#[test]
fn signal_passes_only_between_players_who_both_allow_it() {
    let mut ring = Ring::new(1, plain_rules(30), &Join::player(), &[link(40), link(40), link(40)]);
    ring.net.machine(0).client_mut().set_direct(true);
    ring.net.machine(2).client_mut().set_direct(true);
    ring.play_until(seconds(2));
    let client = ring.net.machine(0).client_mut();
    assert_eq!(client.direct_peers(), player(2).into());
    assert!(matches!(client.signal(player(1), b"here"), Err(SubmitError::NotAllowed(_))));
    assert!(matches!(client.signal(player(2), &[0; 5_000]), Err(SubmitError::TooBig { .. })));
    client.signal(player(2), b"here").unwrap();
    assert_eq!(ring.net.client(1).direct_peers(), tickloom::PlayerSet::EMPTY);
}

//! Players who name no room.

use std::time::Duration;

use tickloom_protocol::RefusalReason;
use tickloom_relay::load::Puppet;

use crate::support::*;

#[test]
fn players_meet_only_those_who_want_the_same_match_on_the_same_arithmetic() {
    let (relay, mut crowd) = start(|_| {});
    let kinds: [fn(&mut Puppet); 7] = [
        |_| {},
        |puppet| puppet.hello.game.name = "cards".into(),
        |puppet| puppet.hello.game.version = 2,
        |puppet| puppet.hello.game.content = Some(1),
        |puppet| puppet.hello.device.fingerprint = 1,
        |puppet| puppet.hello.pool = "masters".into(),
        |puppet| puppet.hello.proposal = Some(Box::new(lasting(2, 9_000))),
    ];
    let wants_three = crowd.add(&relay.url(), Puppet::new(None, &endless(3))).unwrap();
    for kind in kinds.iter().chain(kinds.iter().rev()) {
        let mut puppet = Puppet::new(None, &endless(2));
        kind(&mut puppet);
        crowd.add(&relay.url(), puppet).unwrap();
    }
    for kind in 1..=kinds.len() {
        exchange(&mut crowd, &[kind, 2 * kinds.len() + 1 - kind]);
    }
    assert!(crowd[wants_three].header.is_none());
    assert_ne!(crowd[1].header.as_ref().unwrap().setup.seed(), endless(2).setup.seed());
}

#[test]
fn player_who_never_learned_its_room_finds_it_again() {
    let (relay, mut crowd) = start(|_| {});
    for _ in 0..2 {
        crowd.add(&relay.url(), Puppet::new(None, &endless(2))).unwrap();
    }
    exchange(&mut crowd, &[0, 1]);
    let room = crowd[0].hello.room.take();
    crowd.hang_up(0);
    exchange(&mut crowd, &[0, 1]);
    assert_eq!(crowd[0].hello.room, room);
}

#[test]
fn wait_for_an_opponent_ends() {
    let (relay, mut crowd) = start(|config| config.limits.room.lobby_time = Duration::from_secs(1));
    let lonely = Puppet::new(None, &endless(2));
    assert_eq!(refusal(&mut crowd, &relay, lonely), Some(RefusalReason::RoomClosed));
}

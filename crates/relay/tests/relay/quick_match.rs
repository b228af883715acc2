//! Players who name no room.

use std::time::Duration;

use tickloom_load::Client;
use tickloom_protocol::RefusalReason;

use crate::support::*;

#[test]
fn players_meet_only_those_who_want_the_same_match_on_the_same_arithmetic() {
    let (relay, mut clients) = start(|_| {});
    let kinds: [fn(&mut Client); 7] = [
        |_| {},
        |client| client.hello.game.name = "cards".into(),
        |client| client.hello.game.version = 2,
        |client| client.hello.game.content = Some(1),
        |client| client.hello.device.fingerprint = 1,
        |client| client.hello.pool = "masters".into(),
        |client| client.hello.proposal = Some(Box::new(lasting(2, 9_000))),
    ];
    let wants_three = clients.add(&relay.url(), Client::new(None, &endless(3))).unwrap();
    for kind in kinds.iter().chain(kinds.iter().rev()) {
        let mut client = Client::new(None, &endless(2));
        kind(&mut client);
        clients.add(&relay.url(), client).unwrap();
    }
    for kind in 1..=kinds.len() {
        exchange(&mut clients, &[kind, 2 * kinds.len() + 1 - kind]);
    }
    assert!(clients[wants_three].header.is_none());
    assert_ne!(clients[1].header.as_ref().unwrap().setup.seed(), endless(2).setup.seed());
}

#[test]
fn player_who_never_learned_its_room_finds_it_again() {
    let (relay, mut clients) = start(|_| {});
    for _ in 0..2 {
        clients.add(&relay.url(), Client::new(None, &endless(2))).unwrap();
    }
    exchange(&mut clients, &[0, 1]);
    let room = clients[0].hello.room.take();
    clients.disconnect(0);
    exchange(&mut clients, &[0, 1]);
    assert_eq!(clients[0].hello.room, room);
}

#[test]
fn wait_for_an_opponent_ends() {
    let (relay, mut clients) =
        start(|config| config.limits.room.lobby_time = Duration::from_secs(1));
    let lonely = Client::new(None, &endless(2));
    assert_eq!(refusal(&mut clients, &relay, lonely), Some(RefusalReason::RoomClosed));
}

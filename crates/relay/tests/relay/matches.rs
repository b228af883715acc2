//! Matches from start to end.

use std::num::NonZeroUsize;
use std::time::Duration;

use tickloom_load::{Client, Plan, Traffic};
use tickloom_protocol::log::Entry;
use tickloom_protocol::wire::Role;
use tickloom_protocol::{Ending, GameInfo, RefusalReason, ReplayLog};

use crate::support::*;

#[test]
fn match_is_played_and_handed_to_the_owner() {
    let (relay, mut clients) = start(|_| {});
    let players = fill(&mut clients, &relay, "final", &lasting(3, 90));
    exchange(&mut clients, &players);

    let finished = finish(&mut clients, &relay);
    assert_eq!((finished.room.as_str(), finished.result.ending), ("final", Ending::TimeLimit));
    assert_eq!((finished.stats.commands, finished.stats.dissents), (3, 0));
    let commands = finished.replay.entries().filter(|it| matches!(it, Entry::Command { .. }));
    assert_eq!(commands.count(), 3);
    assert!(clients.iter().all(|client| client.result.as_ref() == Some(&finished.result)));
}

#[test]
fn every_command_arrives_with_rooms_on_several_threads() {
    let (relay, _) = start(|config| config.threads = NonZeroUsize::new(3).unwrap());
    let mut plan = Plan::new(GameInfo::new("dice", 1));
    (plan.players, plan.traffic, plan.duration) = (80, Traffic::Rate(10.0), Duration::from_secs(1));
    let report = tickloom_load::run(&relay.url(), &plan, || None, |_, _, _| {}).unwrap();
    assert!(report.ok && report.commands > 100, "{report:?}");
    assert_eq!(report.deliveries, 3 * report.commands);
}

#[test]
fn command_of_the_largest_size_arrives_whole() {
    let (relay, mut clients) = start(|_| {});
    let players = fill(&mut clients, &relay, "big", &endless(2));
    exchange(&mut clients, &players);
    let now = clients.now();
    clients[0].command(now, (0..64 * 1024).map(|index| (index % 251) as u8).collect());
    exchange(&mut clients, &players);
}

#[test]
fn player_who_loses_its_connection_comes_back_to_its_seat() {
    let (relay, mut clients) = start(|config| config.threads = NonZeroUsize::new(2).unwrap());
    let players = fill(&mut clients, &relay, "again", &endless(2));
    exchange(&mut clients, &players);
    let seat = clients[0].seat;
    clients.disconnect(0);
    exchange(&mut clients, &players);
    assert_eq!((clients[0].seat, clients.dials), (seat, 3));
}

#[test]
fn only_a_new_player_creates_a_room() {
    let (relay, mut clients) = start(|_| {});
    let mut returning = Client::new(Some("gone"), &endless(2));
    returning.hello.resume = Some(0);
    for client in [returning, with_role(Role::Spectator, Some("gone"))] {
        assert_eq!(refusal(&mut clients, &relay, client), Some(RefusalReason::NoSuchRoom));
    }
}

#[test]
fn drain_lets_matches_finish_and_opens_no_room() {
    let (relay, mut clients) = start(|_| {});
    let players = fill(&mut clients, &relay, "last", &endless(2));
    relay.drain();
    let late = Client::new(Some("late"), &endless(2));
    assert_eq!(refusal(&mut clients, &relay, late), Some(RefusalReason::Busy));
    exchange(&mut clients, &players);
    assert_eq!(relay.active_rooms(), 1);

    clients[0].quit();
    assert_eq!(finish(&mut clients, &relay).result.ending, Ending::Forfeit);
    until(&mut clients, |_| relay.active_rooms() == 0);
}

#[test]
fn relay_that_stops_with_no_folder_tells_its_players() {
    let (relay, mut clients) = start(|_| {});
    let players = fill(&mut clients, &relay, "cut", &endless(2));
    exchange(&mut clients, &players);
    assert_eq!(relay.stop()[0].result.ending, Ending::Abandoned);
    until(&mut clients, |clients| clients.iter().all(|client| client.result.is_some()));
}

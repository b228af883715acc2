//! Today's room understands the clients of version 1, and today's client understands its relay.

use std::time::Duration;

use outposts::Outposts;
use tickloom::check::Playback;
use tickloom::{Action, Client, Ending, Failure, Join, Notice, RefusalReason, Replay, Rules};
use tickloom::{Secret, Status, Tick};
use tickloom_protocol::codec::Frame;
use tickloom_protocol::link::Link;
use tickloom_protocol::wire::Farewell;
use tickloom_protocol::{LocalRelay, Output, Quotas, ReplayLog, Room};

use crate::files::{fixture, replay};

/// Where all four clients of the recorded match ended.
const END: (Tick, u64) = (Tick::new(210), 0x3215_03da_1304_cc10);
const FRAME_MS: u64 = 25;
const FRAMES: u64 = 400;

struct Datagram {
    at: Duration,
    connection: usize,
    bytes: Vec<u8>,
}

fn recorded(direction: &str) -> Vec<Datagram> {
    let text = String::from_utf8(fixture("datagrams.txt")).unwrap();
    let rows = text.lines().map(|line| line.split(' ').collect::<Vec<_>>());
    let read = |row: Vec<&str>| {
        let byte = |at| u8::from_str_radix(&row[3][at..at + 2], 16).unwrap();
        let bytes: Vec<u8> = (0..row[3].len()).step_by(2).map(byte).collect();
        let at = Duration::from_millis(row[0].parse().unwrap());
        Datagram {
            at,
            connection: row[2].parse().unwrap(),
            bytes: without_acknowledgements(&bytes),
        }
    };
    rows.filter(|row| row[1] == direction).map(read).collect()
}

/// Those answer what the recorded peer sent, and a later one is free to send something else.
fn without_acknowledgements(mut parts: &[u8]) -> Vec<u8> {
    const ACK_AND_HELD: [u64; 2] = [4, 5];
    let mut kept = Vec::new();
    while let Some(part) = Frame::first(parts, usize::MAX).unwrap() {
        let bytes = parts.split_off(..part.size).unwrap();
        if !ACK_AND_HELD.contains(&part.kind) {
            kept.extend(bytes);
        }
    }
    kept
}

fn frames() -> impl Iterator<Item = Duration> {
    (0..FRAMES).map(|frame| Duration::from_millis(frame * FRAME_MS))
}

#[test]
fn room_makes_the_same_match_of_what_the_clients_sent() {
    let header = replay("room.tkr").header().clone();
    let room = Room::new(Duration::ZERO, "pinned", header.clone(), Quotas::default()).unwrap();
    let (mut relay, sent) = (LocalRelay::new(room), recorded("up"));
    let connections = [(); 4].map(|()| relay.connect(Duration::ZERO));
    for now in frames() {
        while relay.poll(now).is_some() {}
        for datagram in sent.iter().filter(|datagram| datagram.at == now) {
            relay.handle_datagram(now, connections[datagram.connection], &datagram.bytes);
        }
    }

    let replay = Replay::from_log(header, relay.room().log().to_vec()).unwrap();
    let mut playback = Playback::new(Outposts, &replay).unwrap();
    assert_eq!(playback.verify().unwrap(), 7);
    assert_eq!((playback.tick(), playback.hash()), END);
    assert_eq!(replay.result().unwrap().ending, Ending::TimeLimit);
    let stats = relay.room().stats();
    assert_eq!((replay.commands().count(), stats.heals, stats.malformed), (83, 1, 0));
}

#[test]
fn clients_reach_the_same_end_on_what_the_relay_sent() {
    let sent = recorded("down");
    let joins = [Join::player(), Join::player(), Join::player(), Join::spectator()];
    let mut chats = [0; 4];
    for (connection, join) in joins.into_iter().enumerate() {
        let secret = Secret::from_bytes([0; 16]);
        let mut client = Client::<Outposts>::new(Outposts, join.room("pinned"), secret).unwrap();
        client.handle_connected(Duration::ZERO);
        for now in frames() {
            for datagram in sent.iter().filter(|it| (it.at, it.connection) == (now, connection)) {
                client.handle_datagram(now, &datagram.bytes);
            }
            client.update(|| now);
            chats[connection] +=
                client.notices().iter().filter(|it| matches!(it, Notice::Chat { .. })).count();
            while client.poll(now).is_some() {}
        }
        assert_eq!(client.final_hash(), Some(END), "{connection}: {:?}", client.status());
        assert_eq!((client.stats().heals, client.stats().malformed), (0, 0));
    }
    assert_eq!(chats, [1, 0, 1, 1], "all but its sender hear the message");
}

#[test]
fn room_that_needs_a_feature_refuses_those_clients_by_its_name() {
    let (mut header, now) = (replay("room.tkr").header().clone(), Duration::ZERO);
    header.rules.never_evict = true;
    let mut relay = LocalRelay::new(Room::new(now, "pinned", header, Quotas::default()).unwrap());
    let connection = relay.connect(now);
    relay.handle_datagram(now, connection, &recorded("up")[0].bytes);

    let Some(Output::Transmit { datagram, .. }) = relay.poll(now) else { panic!("no answer") };
    let farewell = Link::new(now, 0).handle_datagram(now, datagram).unwrap().farewell;
    let Some(Farewell::Refused { refusal }) = farewell.as_deref() else { panic!("{farewell:?}") };
    assert_eq!(refusal.reason(), RefusalReason::Feature);
    assert!(refusal.to_string().contains("`never_evict`"), "{refusal}");
    assert_eq!(relay.room().players().count(), 0);
}

#[test]
fn client_that_needs_a_feature_refuses_that_relay_by_its_name_and_gives_its_seat_back() {
    const QUIT: [u8; 2] = [42, 0];
    let (mut rules, now) = (Rules::default(), Duration::ZERO);
    rules.never_evict = true;
    let join = Join::player().room("pinned").rules(rules);
    let mut client = Client::<Outposts>::new(Outposts, join, Secret::from_bytes([0; 16])).unwrap();
    client.handle_connected(now);
    while client.poll(now).is_some() {}
    for answer in recorded("down").iter().filter(|it| it.connection == 0).take(2) {
        client.handle_datagram(now, &answer.bytes);
    }
    client.update(now);

    let Status::Failed(Failure::Refused(refusal)) = client.status() else { panic!("{client:?}") };
    assert_eq!(refusal.reason(), RefusalReason::Feature);
    assert!(refusal.to_string().contains("`never_evict`, and the relay lacks it"), "{refusal}");
    assert!(matches!(client.poll(now), Some(Action::Send(bytes)) if bytes.ends_with(&QUIT)));
}

//! Today's room understands the clients of version 1, and today's client understands its relay.

use std::time::Duration;

use outposts::Outposts;
use tickloom::check::Playback;
use tickloom::{Action, Client, Ending, Failure, Join, Notice, RefusalReason, Replay, Rules};
use tickloom::{Secret, Status, Tick};
use tickloom_protocol::link::Link;
use tickloom_protocol::wire::Farewell;
use tickloom_protocol::{LocalRelay, Output, Quotas, ReplayLog, Room};

use crate::fixtures::{frames, recorded, replay};

/// Where all four clients of the recorded match ended.
const END: (Tick, u64) = (Tick::new(210), 0x3215_03da_1304_cc10);
const FRAMES: u64 = 400;
const DATAGRAMS: &str = "v1/datagrams.txt";

#[test]
fn room_makes_the_same_match_of_what_the_clients_sent() {
    let header = replay("v1/room.tkr").header().clone();
    let room = Room::new(Duration::ZERO, "pinned", header.clone(), Quotas::default()).unwrap();
    let (mut relay, sent) = (LocalRelay::new(room), recorded(DATAGRAMS, "up"));
    let connections = [(); 4].map(|()| relay.connect(Duration::ZERO));
    for now in frames(FRAMES) {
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
    let sent = recorded(DATAGRAMS, "down");
    let joins = [Join::player(), Join::player(), Join::player(), Join::spectator()];
    let mut chats = [0; 4];
    for (connection, join) in joins.into_iter().enumerate() {
        let secret = Secret::from_bytes([0; 16]);
        let mut client = Client::<Outposts>::new(Outposts, join.room("pinned"), secret).unwrap();
        client.handle_connected(Duration::ZERO);
        for now in frames(FRAMES) {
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
    let (mut header, now) = (replay("v1/room.tkr").header().clone(), Duration::ZERO);
    header.rules.never_evict = true;
    let mut relay = LocalRelay::new(Room::new(now, "pinned", header, Quotas::default()).unwrap());
    let connection = relay.connect(now);
    relay.handle_datagram(now, connection, &recorded(DATAGRAMS, "up")[0].bytes);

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
    for answer in recorded(DATAGRAMS, "down").iter().filter(|it| it.connection == 0).take(2) {
        client.handle_datagram(now, &answer.bytes);
    }
    client.update(now);

    let Status::Failed(Failure::Refused(refusal)) = client.status() else { panic!("{client:?}") };
    assert_eq!(refusal.reason(), RefusalReason::Feature);
    assert!(refusal.to_string().contains("`never_evict`, and the relay lacks it"), "{refusal}");
    assert!(matches!(client.poll(now), Some(Action::Send(bytes)) if bytes.ends_with(&QUIT)));
}

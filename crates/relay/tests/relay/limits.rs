//! What one client can and cannot take.

use std::io::Read;
use std::net::{TcpStream, UdpSocket};
use std::time::Duration;

use tickloom_load::{Client, ConnectionEvent, Endpoint, Target};
use tickloom_protocol::RefusalReason;

use crate::operations::{metric, with_metrics};
use crate::support::*;

#[test]
fn one_address_gets_only_its_share_of_connections() {
    let (relay, mut clients) = start(|config| {
        with_metrics(config);
        config.limits.per_address = Some(2);
    });
    let players = fill(&mut clients, &relay, "first", &endless(2));
    let third = clients.add(&relay.url(), Client::new(Some("second"), &endless(2))).unwrap();
    until(&mut clients, |clients| clients.dials >= 4);
    assert!(metric(&relay, "tickloom_handshakes_shed_total") >= 1.0);
    exchange(&mut clients, &players);
    assert!(clients[third].seat.is_none());

    clients[players[0]].quit();
    until(&mut clients, |clients| clients[third].seat.is_some());
}

#[test]
fn rooms_are_bounded() {
    let (relay, mut clients) = start(|config| config.limits.rooms = 1);
    for (room, reason) in [("one", None), ("two", Some(RefusalReason::Busy)), ("one", None)] {
        assert_eq!(refusal(&mut clients, &relay, Client::new(Some(room), &endless(2))), reason);
    }
}

#[test]
fn connection_that_never_says_hello_is_closed() {
    let (relay, _) = start(|config| config.limits.hello_time = Duration::from_secs(1));
    let mut silent = TcpStream::connect(relay.local_addr()).unwrap();
    let target = Target::new(&relay.url()).unwrap();
    let (mut endpoint, mut is_lost) = (Endpoint::new(&target, Duration::ZERO).unwrap(), false);
    endpoint.connect(&target).unwrap();
    while !is_lost {
        assert!(endpoint.now() < Duration::from_secs(15), "only QUIC's own timeout would end it");
        endpoint.flush();
        endpoint.receive(|_, _, event| is_lost |= matches!(event, ConnectionEvent::Lost));
    }
    silent.set_read_timeout(Some(PATIENCE)).unwrap();
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
}

#[test]
fn match_goes_on_beside_garbage_and_a_client_that_sends_too_fast() {
    let (relay, mut clients) = start(|config| {
        with_metrics(config);
        config.limits.packets_per_second = 200;
    });
    let players = fill(&mut clients, &relay, "calm", &endless(2));
    let target = Target::new(&relay.url()).unwrap();
    let mut endpoint = Endpoint::new(&target, Duration::ZERO).unwrap();
    let (handle, raw) =
        (endpoint.connect(&target).unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    for round in 0..300_usize {
        let garbage: Vec<u8> = (0..round * 5).map(|at| (at * 31 + round * 7) as u8).collect();
        raw.send_to(&garbage, relay.local_addr()).unwrap();
        (0..4).for_each(|_| {
            endpoint.send(handle, &garbage[..round.min(64)]);
            endpoint.flush();
        });
        endpoint.receive(|_, _, _| {});
        if round % 100 == 99 {
            exchange(&mut clients, &players);
        }
    }
    assert!(metric(&relay, "tickloom_packets_dropped_total") > 0.0 && relay.is_healthy());
}

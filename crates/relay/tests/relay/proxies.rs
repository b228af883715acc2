//! WebSockets as a reverse proxy passes them on. `scripts/test-backends` has a real one.

use std::net::TcpStream;
use std::time::{Duration, Instant};

use tickloom_load::Client;
use tickloom_protocol::RefusalReason;
use tickloom_protocol::wire::{Farewell, Role};
use tickloom_relay::Relay;
use tungstenite::{ClientRequestBuilder, Message, WebSocket};

use crate::support::*;

/// Says hello for a client at `forwarded_for`, and waits for the answer. It is `None` if the relay
/// hangs up.
fn visit(
    relay: &Relay,
    forwarded_for: &str,
    mut client: Client,
) -> Option<(WebSocket<TcpStream>, Client)> {
    let tcp = TcpStream::connect(relay.local_addr()).unwrap();
    tcp.set_read_timeout(Some(PATIENCE)).unwrap();
    let request = ClientRequestBuilder::new("ws://localhost/eu".parse().unwrap());
    let (mut socket, _) =
        tungstenite::client(request.with_header("X-Forwarded-For", forwarded_for), tcp).ok()?;
    let (began, mut datagram) = (Instant::now(), Vec::new());
    client.greet(Duration::ZERO);
    while client.header.is_none() && client.farewell.is_none() {
        while client.poll_transmit(began.elapsed(), &mut datagram) {
            socket.send(Message::binary(datagram.clone())).ok()?;
        }
        let answer = socket.read().ok().filter(Message::is_binary)?.into_data();
        client.handle_datagram(began.elapsed(), &answer, &mut |_| {});
    }
    Some((socket, client))
}

fn player() -> Client {
    Client::new(Some("final"), &endless(16))
}

fn behind(proxy: &str) -> Relay {
    let (relay, _) = start(|config| {
        config.trusted_proxies = vec![proxy.parse().unwrap()];
        config.limits.per_address = Some(2);
    });
    relay
}

#[test]
fn each_client_behind_a_trusted_proxy_has_limits_of_its_own() {
    let relay = behind("127.0.0.0/8");
    let enter = |address| visit(&relay, address, player());
    let mut inside = Vec::from(["192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.1"].map(enter));
    assert!(inside.iter().all(Option::is_some));
    assert!(
        ["192.0.2.1", "192.0.2.9, 192.0.2.1", "unknown"].map(enter).iter().all(Option::is_none)
    );

    inside.pop();
    let began = Instant::now();
    while enter("192.0.2.1").is_none() {
        assert!(began.elapsed() < PATIENCE, "a closed connection still counts");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn header_from_anyone_else_counts_for_nothing() {
    let relay = behind("10.0.0.1");
    let visits = ["192.0.2.1", "192.0.2.2", "192.0.2.3"].map(|it| visit(&relay, it, player()));
    assert_eq!(visits.each_ref().map(Option::is_some), [true, true, false]);
}

#[test]
fn stranger_behind_a_proxy_on_loopback_is_no_referee() {
    let referee = with_role(Role::Referee, None);
    let (_, referee) = visit(&behind("127.0.0.1"), "127.0.0.1, 192.0.2.1", referee).unwrap();
    let Some(Farewell::Refused { refusal }) = referee.farewell else { panic!("it got in") };
    assert_eq!(refusal.reason(), RefusalReason::TokenRole);
}

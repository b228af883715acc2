//! Sessions over WebSocket, by choice and where UDP is blocked.

use std::io;
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::thread;

use tickloom::Status;
use tickloom_net::{Session, TransportKind};
use tickloom_relay::{Config, Relay};

use crate::{Tally, failure_of, join, run_until, shows, start};

/// One port number on loopback, held for both protocols. Nothing answers on it.
pub fn mute_port() -> (TcpListener, UdpSocket) {
    loop {
        let tcp = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        if let Ok(udp) = UdpSocket::bind(tcp.local_addr().unwrap()) {
            return (tcp, udp);
        }
    }
}

/// Passes TCP connections on to `relay`, for as long as the test runs.
fn forward(listener: TcpListener, relay: SocketAddr) {
    let pipe = |mut from: TcpStream, mut to: TcpStream| {
        thread::spawn(move || {
            let _ = io::copy(&mut from, &mut to);
            let _ = to.shutdown(Shutdown::Write);
        })
    };
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let Ok(relay) = TcpStream::connect(relay) else { return };
            pipe(client.try_clone().unwrap(), relay.try_clone().unwrap());
            pipe(relay, client);
        }
    });
}

#[test]
fn where_udp_is_blocked_a_player_falls_back_and_finishes_in_sync() {
    let relay = Relay::start(Config::default()).unwrap();
    let (tcp, swallows_udp) = mute_port();
    let firewall = swallows_udp.local_addr().unwrap().to_string();
    forward(tcp, relay.local_addr());
    let blocked = relay.url().replace(&relay.local_addr().to_string(), &firewall);

    let urls = [blocked, format!("{}&transport=quic", relay.url())];
    let mut sessions = urls.map(|url| Session::connect(Tally, &url, join(Some(90))).unwrap());
    sessions.iter_mut().for_each(|session| session.submit(4).unwrap());
    run_until(&mut sessions, |session| session.player().is_some());
    let transports = sessions.each_ref().map(Session::transport);
    assert_eq!(transports, [Some(TransportKind::WebSocket), Some(TransportKind::Quic)]);

    run_until(&mut sessions, |session| *session.status() == Status::Ended);
    assert!(sessions.iter().all(shows([4, 4])));
    assert_eq!(sessions[0].final_hash(), sessions[1].final_hash());
}

#[test]
fn a_change_of_transport_in_mid_match_loses_not_even_the_largest_command() {
    let (_relay, mut sessions) = start(None);
    let mut largest = vec![0; tickloom::limits::COMMAND_BYTES];
    largest[0] = 1;
    for (round, kind) in (1..).zip([TransportKind::WebSocket, TransportKind::Quic]) {
        for session in &mut sessions {
            session.submit_bytes(None, &largest).unwrap();
            session.force_transport(Some(kind));
        }
        run_until(&mut sessions, |session| session.stats().commands_applied == u64::from(round));
        run_until(&mut sessions, shows([round, round]));
        assert!(sessions.iter().all(|session| session.transport() == Some(kind)));
    }
}

#[test]
fn closing_a_websocket_delivers_the_last_command() {
    let (_relay, mut sessions) = start(None);
    sessions[1].force_transport(Some(TransportKind::WebSocket));
    run_until(&mut sessions, |session| session.is_connected());
    let mut leaver = sessions.pop().unwrap();
    leaver.submit(6).unwrap();
    assert!(leaver.close());
    run_until(&mut sessions, shows([0, 6]));
}

#[test]
fn a_websocket_checks_the_certificate_even_where_browsers_may_go_without() {
    let relay = Relay::start(Config::default()).unwrap();
    let base = format!("https://{}/?transport=websocket&plain=1", relay.local_addr());
    let pinned = failure_of(&format!("{base}&cert={}", "0".repeat(64)));
    assert!(pinned.contains("is not the one that the URL names"), "{pinned}");
    let unpinned = failure_of(&base);
    assert!(unpinned.contains("is not trusted"), "{unpinned}");
}

//! Sessions over WebSocket, by choice and where UDP is blocked.

use std::net::{SocketAddr, UdpSocket};

use tickloom::Status;
use tickloom_net::{Session, TransportKind};
use tickloom_relay::{Config, Relay};

use crate::middleboxes::{
    forward_only_handshakes, forward_tcp, mute_port, read_request_line, speak_only_http3,
};
use crate::{Tally, failure_of, join, run_until, shows, start};

/// Plays a match between a player behind `middlebox` and one on a clear path. The first must end
/// up on a WebSocket.
fn falls_back_and_finishes_in_sync(middlebox: impl FnOnce(UdpSocket, SocketAddr)) {
    let relay = Relay::start(Config::default()).unwrap();
    let (tcp, udp) = mute_port();
    let front = udp.local_addr().unwrap().to_string();
    forward_tcp(tcp, relay.local_addr());
    middlebox(udp.try_clone().unwrap(), relay.local_addr());
    let blocked = relay.url().replace(&relay.local_addr().to_string(), &front);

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
fn where_udp_is_blocked_a_player_falls_back_and_finishes_in_sync() {
    falls_back_and_finishes_in_sync(|_, _| {});
}

#[test]
fn where_udp_is_dropped_after_the_handshake_a_player_falls_back() {
    falls_back_and_finishes_in_sync(forward_only_handshakes);
}

#[test]
fn behind_a_proxy_that_also_speaks_http3_a_player_falls_back() {
    falls_back_and_finishes_in_sync(|udp, _| speak_only_http3(udp));
}

#[test]
fn a_websocket_asks_for_the_path_of_the_url() {
    let (tcp, _udp) = mute_port();
    let address = tcp.local_addr().unwrap();
    let (hash, proxy) = read_request_line(tcp);
    let url = format!("https://{address}/games/relay?cert={hash}&transport=websocket&token=t");
    let mut sessions = [Session::connect(Tally, &url, join(None)).unwrap()];
    run_until(&mut sessions, |_| proxy.is_finished());
    assert_eq!(proxy.join().unwrap(), "GET /games/relay HTTP/1.1");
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

//! Sessions whose simulated link acts on UDP packets, under QUIC.

use std::time::{Duration, Instant};

use tickloom::check::LinkProfile;
use tickloom_net::{Session, TransportKind};
use tickloom_relay::{Config, Relay};

use crate::{Tally, join, run_until, shows, start};

const ROUND_TRIP: Duration = Duration::from_millis(300);

fn long_link() -> LinkProfile {
    LinkProfile::default().with_round_trip(ROUND_TRIP)
}

#[test]
fn the_handshake_crosses_the_link_too() {
    let relay = Relay::start(Config::default()).unwrap();
    let mut sessions = [Session::connect(Tally, &relay.url(), join(None)).unwrap()];
    sessions[0].shape_packets(&long_link(), 1);
    let began = Instant::now();
    run_until(&mut sessions, |session| session.transport().is_some());
    assert!(began.elapsed() >= ROUND_TRIP);
    run_until(&mut sessions, |session| session.player().is_some());
    assert!(began.elapsed() >= 2 * ROUND_TRIP);
}

#[test]
fn a_command_crosses_the_link_on_a_new_port_and_on_a_websocket() {
    let (_relay, mut sessions) = start(None);
    sessions[1].shape_packets(&long_link().with_loss(0.1).with_bandwidth(500), 1);
    for (round, kind) in (1..).zip([TransportKind::Quic, TransportKind::WebSocket]) {
        sessions[1].force_transport(Some(kind));
        sessions[1].rebind().unwrap();
        let given_at = Instant::now();
        sessions[1].submit(1).unwrap();
        run_until(&mut sessions[1..], |it| it.stats().commands_applied == u64::from(round));
        assert!(given_at.elapsed() >= ROUND_TRIP, "over {kind}");
        run_until(&mut sessions, shows([0, round]));
    }
}

#[test]
fn a_long_outage_stops_new_handshakes_and_no_websocket_goes_around_it() {
    let (_relay, mut sessions) = start(None);
    let is_first = |session: &Session<Tally>| session.player().unwrap().index() == 0;
    sessions[1].shape_packets(&LinkProfile::default().with_loss(1.0), 1);
    sessions[1].submit(5).unwrap();
    run_until(&mut sessions, |session| is_first(session) || session.transport().is_none());
    let longer_than_any_race = Instant::now() + Duration::from_secs(8);
    run_until(&mut sessions, |_| Instant::now() > longer_than_any_race);
    assert_eq!(sessions[1].transport(), None);

    sessions[1].shape_packets(&LinkProfile::default(), 1);
    run_until(&mut sessions, shows([0, 5]));
    assert_eq!(sessions[1].transport(), Some(TransportKind::Quic));
}

//! Pings against real relays.

use std::time::{Duration, Instant};

use tickloom_net::RelayPings;
use tickloom_relay::{Config, Relay};

use crate::PATIENCE;
use crate::middleboxes::mute_port;

#[test]
fn more_relays_than_are_pinged_at_once_answer_over_both_transports_and_a_silent_one_fails() {
    let (relay, (silent, _udp)) = (Relay::start(Config::default()).unwrap(), mute_port());
    let mut urls = vec![format!("https://{}/", silent.local_addr().unwrap())];
    for transport in ["", "&transport=quic", "&transport=websocket"].repeat(6) {
        urls.push(relay.url() + transport);
    }
    let (mut pings, began) = (RelayPings::start(&urls).unwrap(), Instant::now());
    assert_eq!((pings.round_trips(), pings.nearest()), (vec![None; 19], None));
    while !pings.is_done() {
        assert!(began.elapsed() < PATIENCE);
        pings.update();
        std::thread::sleep(Duration::from_millis(4));
    }
    let times = pings.round_trips();
    assert_eq!((times[0], pings.failure(0)), (None, Some("it does not answer")));
    assert!(times[1..].iter().all(Option::is_some), "{pings:?}");
    assert_eq!(Some(times[pings.nearest().unwrap()]), times[1..].iter().copied().min());
    assert_eq!(relay.active_rooms(), 0);
}

//! The real QUIC code under the virtual clock, from seeds.

#[path = "../sessions/certificate.rs"]
mod certificate;
mod outage;
mod path;

use std::ops::Range;
use std::time::Duration;

use tickloom::check::LinkProfile;

use self::path::{Path, STEP};

const SECOND: Duration = Duration::from_secs(1);

fn steps(during: Range<Duration>) -> impl Iterator<Item = Duration> {
    std::iter::successors(Some(during.start), |&now| Some(now + STEP))
        .take_while(move |&now| now < during.end)
}

fn link(round_trip_ms: u64) -> LinkProfile {
    LinkProfile::default().with_round_trip(Duration::from_millis(round_trip_ms))
}

/// A path whose handshake is over, at the end of its first second.
fn connected(profile: &LinkProfile, seed: u64) -> Path {
    let mut path = Path::new(profile, seed);
    steps(Duration::ZERO..SECOND).for_each(|now| path.advance(now));
    assert!(path.client.is_open() && path.relay.is_open(), "seed {seed}");
    path
}

#[test]
fn acknowledgements_ride_on_datagrams_and_cost_no_packets() {
    // A player who gives no command speaks once a second.
    for client_gap_ms in [200, 1_000] {
        let mut path = connected(&link(20), 1);
        let sent = |path: &Path| [&path.client, &path.relay].map(|end| end.packets_sent());
        let [client, relay] = sent(&path);
        for now in steps(SECOND..11 * SECOND) {
            if now.as_millis() % client_gap_ms == 0 {
                path.client.send(b"promise");
            } else if now.as_millis() % 200 == 100 {
                path.relay.send(b"seal");
            }
            path.advance(now);
        }
        assert_eq!(sent(&path), [client + 10_000 / client_gap_ms as u64, relay + 50]);
    }
}

#[test]
fn quic_does_not_hold_back_a_state_on_a_long_fast_link() {
    // Two of these each millisecond are 17.6 Mbit/s.
    let datagram = [0; tickloom::limits::DATAGRAM_BYTES];
    let (mut path, mut received) = (connected(&link(200).with_bandwidth(20_000), 1), [0, 0]);
    for now in steps(SECOND..3 * SECOND + SECOND / 4) {
        for (end, received) in [&mut path.client, &mut path.relay].into_iter().zip(&mut received) {
            if now < 3 * SECOND {
                (0..2).for_each(|_| end.send(&datagram));
            }
            *received += std::iter::from_fn(|| end.receive()).count();
        }
        path.advance(now);
    }
    assert_eq!(received, [4_000; 2]);
}

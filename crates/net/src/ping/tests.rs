//! Probes under a virtual clock, against the code with which a relay awaits a hello.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tickloom::Rng;
use tickloom_protocol::{Arrival, ConnectionId};

use super::best_relay;
use super::probe::Probe;
use crate::RelayUrl;
use crate::transport::{Event, Failure, Transport};

const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

#[derive(Clone, Copy)]
struct Path {
    round_trip: Duration,
    /// Of the pings, or of their answers.
    loss_percent: u32,
    /// Which ping is held up for 300 ms.
    late: u32,
}

/// A way to a relay. Without a path it is silent.
struct Line {
    path: Option<Path>,
    clock: Arc<Mutex<Duration>>,
    rng: Rng,
    relay: Arrival,
    pings: u32,
    events: Vec<(Duration, Event)>,
}

impl Transport for Line {
    fn connect(&mut self, _: &RelayUrl) {
        let now = *self.clock.lock().unwrap();
        self.events.extend(self.path.map(|path| (now + path.round_trip, Event::Connected)));
    }

    fn send(&mut self, datagram: &[u8]) {
        let (path, now) = (self.path.unwrap(), *self.clock.lock().unwrap());
        self.pings += 1;
        if self.rng.below(100) < path.loss_percent {
            return;
        }
        let (there, mut answer) = (now + path.round_trip / 2, Vec::new());
        self.relay.handle_datagram(there, datagram).unwrap();
        assert!(self.relay.poll_transmit(there, &mut answer) && self.relay.hello().is_none());
        let arrival = now + path.round_trip + if self.pings == path.late { ms(300) } else { ms(0) };
        // The network doubles each answer, and adds noise.
        for bytes in [answer.clone(), answer, vec![3, 200, 1]] {
            self.events.push((arrival, Event::Datagram { arrival, bytes: bytes.into() }));
        }
    }

    fn disconnect(&mut self) {
        self.events.clear();
    }

    fn poll(&mut self) -> Option<Event> {
        let now = *self.clock.lock().unwrap();
        let due = self.events.iter().position(|(at, _)| *at <= now)?;
        Some(self.events.remove(due).1)
    }
}

/// Runs a probe over QUIC's and the WebSocket's paths, and returns it with the time that it took.
fn probe(paths: [Option<Path>; 2], frame: Duration, seed: u64) -> (Probe, Duration) {
    let (clock, mut now) = (Arc::new(Mutex::new(ms(0))), ms(0));
    let lines = paths.map(|path| {
        let (relay, rng) = (Arrival::new(now, ConnectionId(0), 1024), Rng::new(seed));
        Box::new(Line { path, clock: clock.clone(), rng, relay, pings: 0, events: Vec::new() }) as _
    });
    let mut probe = Probe::start(now, "https://relay.example".parse().unwrap(), Ok(lines));
    while !probe.is_done() {
        now += frame;
        assert!(now < ms(60_000), "seed {seed}");
        *clock.lock().unwrap() = now;
        probe.update(now);
    }
    (probe, now)
}

#[test]
fn round_trip_is_the_paths_whatever_the_frame_rate_the_loss_and_one_late_answer() {
    for seed in 0..500 {
        let mut rng = Rng::new(seed);
        let round_trip = ms(rng.range(2..400_u32).into());
        let path = Path { round_trip, loss_percent: rng.range(0..30), late: rng.range(1..6) };
        let (probe, _) = probe([Some(path), None], ms(rng.range(4..100_u32).into()), seed);
        assert_eq!(probe.round_trip(), Some(round_trip), "seed {seed}");
    }
}

#[test]
fn websocket_is_measured_where_udp_is_blocked_or_passes_only_a_handshake() {
    let socket = Path { round_trip: ms(90), loss_percent: 0, late: 0 };
    for quic in [None, Some(Path { round_trip: ms(20), loss_percent: 100, late: 0 })] {
        assert_eq!(probe([quic, Some(socket)], ms(16), 0).0.round_trip(), Some(ms(90)));
    }
}

#[test]
fn silent_relay_is_given_up_but_not_for_one_long_frame() {
    let (silent, took) = probe([None, None], ms(10), 0);
    assert_eq!((silent.failure(), took), (Some(Failure::SILENCE), ms(5_000)));
    let path = Path { round_trip: ms(40), loss_percent: 0, late: 0 };
    assert_eq!(probe([Some(path), None], ms(6_000), 0).0.round_trip(), Some(ms(40)));
}

#[test]
fn party_gets_the_relay_that_all_reach_and_whose_slowest_member_is_fastest() {
    let row = |times: &[u64]| times.iter().map(|&it| (it > 0).then(|| ms(it))).collect::<Vec<_>>();
    let best = |party: &[&[u64]]| best_relay(&party.iter().map(|it| row(it)).collect::<Vec<_>>());
    assert_eq!(best(&[&[10, 60], &[10, 60], &[90, 60]]), Some(1));
    assert_eq!(best(&[&[60, 20, 20], &[60, 60, 60]]), Some(1));
    assert_eq!(best(&[&[10, 80], &[0, 80]]), Some(1));
    assert_eq!(best(&[&[10, 0], &[0, 80]]), None);
    assert_eq!(best(&[&[90, 10], &[90]]), Some(0));
    assert_eq!(best(&[]), None);
}

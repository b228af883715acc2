use std::sync::{Arc, Mutex, MutexGuard};

use super::TransportKind::{Quic, WebSocket};
use super::race::SECOND_CHANCE;
use super::*;
use crate::transport::Failure;

/// A network on which a transport connects at once, or never.
#[derive(Clone, Default)]
struct Path(Arc<Mutex<PathState>>);

#[derive(Default)]
struct PathState {
    is_blocked: bool,
    /// Handshakes get through, and nothing else.
    drops_datagrams: bool,
    /// What the open connection has yet to report.
    news: Option<Event>,
    failure: Option<Failure>,
    is_trying: bool,
    is_open: bool,
    attempts: u32,
    sent: u32,
}

impl Path {
    fn state(&self) -> MutexGuard<'_, PathState> {
        self.0.lock().unwrap()
    }
}

impl Transport for Path {
    fn connect(&mut self, _: &RelayUrl) {
        let state = &mut *self.state();
        (state.is_trying, state.attempts) = (true, state.attempts + 1);
    }

    fn send(&mut self, _: &[u8]) {
        self.state().sent += 1;
    }

    fn disconnect(&mut self) {
        let state = &mut *self.state();
        (state.is_trying, state.is_open, state.news) = (false, false, None);
    }

    fn poll(&mut self) -> Option<Event> {
        let mut state = self.state();
        if !state.is_trying {
            return state.news.take();
        }
        if state.is_blocked {
            return state.failure.take().map(Event::AttemptFailed);
        }
        (state.is_trying, state.is_open) = (false, true);
        let answer = Event::Datagram { arrival: Duration::ZERO, bytes: vec![1].into() };
        state.news = (!state.drops_datagrams).then_some(answer);
        Some(Event::Connected)
    }
}

fn racing(udp_is_blocked: bool) -> (Fallback, Path, Path) {
    let (udp, tcp) = (Path::default(), Path::default());
    udp.state().is_blocked = udp_is_blocked;
    let mut fallback = Fallback::new([Box::new(udp.clone()), Box::new(tcp.clone())]);
    reconnect(&mut fallback);
    (fallback, udp, tcp)
}

fn reconnect(fallback: &mut Fallback) {
    fallback.connect(&"https://relay.example".parse().unwrap());
}

/// Lets `time` pass, and returns the failures on the way.
fn wait(fallback: &mut Fallback, time: Duration) -> Vec<Failure> {
    fallback.set_time(fallback.now + time);
    let failure = |event| if let Event::AttemptFailed(it) = event { Some(it) } else { None };
    std::iter::from_fn(|| fallback.poll()).filter_map(failure).collect()
}

#[test]
fn websocket_is_not_even_tried_where_quic_works() {
    let (mut fallback, _, tcp) = racing(false);
    wait(&mut fallback, 2 * HEAD_START);
    assert_eq!((fallback.kind(), tcp.state().attempts), (Some(Quic), 0));
}

#[test]
fn silence_on_udp_costs_the_head_start_only_once() {
    let (mut fallback, udp, tcp) = racing(true);
    wait(&mut fallback, HEAD_START / 2);
    assert_eq!(fallback.kind(), None);
    wait(&mut fallback, HEAD_START / 2);
    fallback.send(&[1]);
    assert_eq!((fallback.kind(), tcp.state().sent), (Some(WebSocket), 1));
    assert!(!udp.state().is_trying);

    reconnect(&mut fallback);
    wait(&mut fallback, Duration::ZERO);
    assert_eq!(fallback.kind(), Some(WebSocket));
}

#[test]
fn relay_that_hangs_up_at_once_is_not_hammered() {
    let (mut fallback, udp, _) = racing(false);
    for _ in 0..40 {
        wait(&mut fallback, RECONNECT_GAP / 10);
        reconnect(&mut fallback);
    }
    assert_eq!(udp.state().attempts, 5);
}

#[test]
fn failure_of_quic_ends_its_head_start() {
    let (mut fallback, udp, _) = racing(true);
    udp.state().failure = Some(Failure::passing("this browser has no WebTransport"));
    wait(&mut fallback, Duration::ZERO);
    assert_eq!(fallback.kind(), Some(WebSocket));
}

#[test]
fn outage_does_not_leave_a_player_on_websocket_by_chance() {
    for (udp_returns, winner) in [(true, Quic), (false, WebSocket)] {
        let (mut fallback, udp, tcp) = racing(false);
        wait(&mut fallback, RECONNECT_GAP);
        udp.state().is_blocked = true;
        reconnect(&mut fallback);
        wait(&mut fallback, HEAD_START);
        assert_eq!((fallback.kind(), tcp.state().is_open), (None, true));

        udp.state().is_blocked = !udp_returns;
        wait(&mut fallback, SECOND_CHANCE);
        assert_eq!((fallback.kind(), tcp.state().is_open), (Some(winner), !udp_returns));
    }
}

#[test]
fn forced_transport_is_the_only_one_tried() {
    let (mut fallback, udp, tcp) = racing(true);
    wait(&mut fallback, RECONNECT_GAP);
    assert!(fallback.force(Some(Quic)));
    reconnect(&mut fallback);
    wait(&mut fallback, 10 * HEAD_START);
    assert_eq!((fallback.kind(), tcp.state().attempts), (None, 0));

    udp.state().is_blocked = false;
    assert!(fallback.force(Some(WebSocket)));
    reconnect(&mut fallback);
    wait(&mut fallback, Duration::ZERO);
    assert_eq!(fallback.kind(), Some(WebSocket));
    assert!(!fallback.force(None));
}

#[test]
fn stranger_on_tcp_is_reported_but_does_not_end_the_race() {
    let (mut fallback, _, tcp) = racing(true);
    tcp.state().is_blocked = true;
    tcp.state().failure = Some(Failure { cause: "it is another".into(), is_mismatch: true });
    let [failure] = &wait(&mut fallback, HEAD_START)[..] else { panic!("not one failure") };
    assert_eq!(
        failure.cause,
        "QUIC failed (it does not answer), and so did WebSocket (it is another)"
    );
    assert!(!failure.is_mismatch);
}

/// A client that has greeted the relay over a QUIC connection that will never answer.
fn unanswered() -> (Fallback, Path, Path) {
    let (mut fallback, udp, tcp) = racing(false);
    udp.state().drops_datagrams = true;
    wait(&mut fallback, Duration::ZERO);
    fallback.send(&[1]);
    assert_eq!((fallback.kind(), udp.state().sent), (Some(Quic), 1));
    (fallback, udp, tcp)
}

#[test]
fn handshake_without_an_answer_gives_way_to_websocket() {
    let (mut fallback, udp, tcp) = unanswered();
    wait(&mut fallback, HEAD_START / 2);
    assert_eq!(tcp.state().attempts, 0);
    wait(&mut fallback, HEAD_START / 2);
    assert_eq!((fallback.kind(), udp.state().is_open), (Some(WebSocket), false));
}

#[test]
fn slow_websocket_outlasts_the_quic_connections_that_the_client_gives_up() {
    let (mut fallback, udp, tcp) = unanswered();
    tcp.state().is_blocked = true;
    for _ in 0..3 {
        wait(&mut fallback, 2 * HEAD_START);
        reconnect(&mut fallback);
        wait(&mut fallback, RECONNECT_GAP);
        fallback.send(&[1]);
    }
    assert_eq!((udp.state().attempts, tcp.state().attempts), (4, 1));
    tcp.state().is_blocked = false;
    wait(&mut fallback, HEAD_START);
    assert_eq!(fallback.kind(), Some(WebSocket));
}

#[test]
fn quic_that_is_closed_before_its_first_answer_gives_way_at_once() {
    let (mut fallback, udp, _) = unanswered();
    udp.state().news = Some(Event::Disconnected);
    wait(&mut fallback, Duration::ZERO);
    assert_eq!(fallback.kind(), Some(WebSocket));
}

#[test]
fn quic_that_was_given_nothing_to_send_owes_no_answer() {
    let (mut fallback, udp, tcp) = racing(false);
    udp.state().drops_datagrams = true;
    wait(&mut fallback, Duration::ZERO);
    wait(&mut fallback, 10 * HEAD_START);
    assert_eq!((fallback.kind(), tcp.state().attempts), (Some(Quic), 0));
}

//! Games that stop updating for longer than a relay, or they themselves, would wait in silence.

use tickloom::Notice;
use tickloom_net::TransportKind;

use super::*;

const LOADING: Duration = Duration::from_secs(17);

/// Loads its level in `start`, which an update calls.
struct SlowToStart;

impl Game for SlowToStart {
    type State = u8;
    type Command = ();
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("slow", 1)
    }

    fn start(&self, _: &Setup) -> u8 {
        std::thread::sleep(LOADING);
        0
    }

    fn step(&self, _: &mut u8, _: &mut Step<'_, Self>) {}
}

#[test]
fn blocked_games_stay_connected_in_play_in_a_lobby_and_inside_an_update() {
    let (relay, mut playing) = start(None);
    playing[1].force_transport(Some(TransportKind::WebSocket));
    playing[1].submit(1).unwrap();
    run_until(&mut playing, shows([0, 1]));
    let mut waiting = [Session::connect(Tally, &relay.url(), join(None).room("lobby")).unwrap()];
    run_until(&mut waiting, |session| session.player().is_some());

    let alone = Join::player().room("slow").or_create(Setup::new(1, 1));
    let mut loading = Session::connect(SlowToStart, &relay.url(), alone).unwrap();
    let began = Instant::now();
    while loading.confirmed_tick() == Tick::ZERO {
        assert!(began.elapsed() < PATIENCE, "{loading:?}");
        loading.update();
        std::thread::sleep(Duration::from_millis(4));
    }
    assert_eq!(loading.stats().connections, 1);

    playing[0].submit(2).unwrap();
    let is_nobody_away = |session: &Session<Tally>| {
        let is_away = |it: &_| matches!(it, Notice::Presence { presence: Presence::Away, .. });
        !session.notices().iter().any(is_away)
    };
    run_until(&mut playing, |session| {
        assert!(is_nobody_away(session));
        shows([2, 1])(session) && session.stats().commands_applied == 1
    });
    waiting[0].update();
    assert!(waiting[0].is_connected());
    let connections = playing.iter().chain(&waiting).map(|session| session.stats().connections);
    assert_eq!(connections.collect::<Vec<_>>(), [1, 2, 1]);
}

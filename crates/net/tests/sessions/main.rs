//! Sessions against a real relay on loopback.

mod blocked;
mod certificate;
#[cfg(feature = "direct")]
mod direct;
mod fallback;
mod middleboxes;
mod pings;
mod shaped_packets;

use std::time::{Duration, Instant};

use tickloom::check::{LinkProfile, Playback};
use tickloom::{Ending, Game, GameInfo, Join, Presence, Setup, Status, Step, Tick};
use tickloom_net::Session;
use tickloom_protocol::ReplayLog;
use tickloom_relay::{Config, Relay};

/// Far longer than any of these takes, for the sake of a loaded machine.
const PATIENCE: Duration = Duration::from_secs(60);

/// Sums each seat's commands.
struct Tally;

impl Game for Tally {
    type State = Vec<u32>;
    type Command = u32;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("tally", 1)
    }

    fn start(&self, setup: &Setup) -> Vec<u32> {
        vec![0; setup.player_count()]
    }

    fn step(&self, sums: &mut Vec<u32>, step: &mut Step<'_, Self>) {
        for (player, amount) in step.commands() {
            sums[player.index()] += amount;
        }
    }
}

fn join(last_tick: Option<u32>) -> Join {
    let mut rules = Tally.info().rules().clone();
    (rules.last_tick, rules.grace) = (last_tick.map(Tick::new), Duration::from_secs(5));
    Join::player().room("test").or_create(Setup::new(1, 2)).rules(rules)
}

#[track_caller]
fn run_until(sessions: &mut [Session<Tally>], is_done: impl Fn(&Session<Tally>) -> bool) {
    let began = Instant::now();
    while !sessions.iter().all(&is_done) {
        let statuses: Vec<_> = sessions.iter().map(|session| session.status()).collect();
        assert!(began.elapsed() < PATIENCE, "stuck at {statuses:?}");
        sessions.iter_mut().for_each(Session::update);
        std::thread::sleep(Duration::from_millis(4));
    }
}

/// Two players in the order of their seats, whose match has begun.
fn start(last_tick: Option<u32>) -> (Relay, Vec<Session<Tally>>) {
    let (relay, mut sessions) = (Relay::start(Config::default()).unwrap(), Vec::new());
    for _ in 0..2 {
        sessions.push(Session::connect(Tally, &relay.url(), join(last_tick)).unwrap());
        run_until(&mut sessions, |session| session.player().is_some());
    }
    run_until(&mut sessions, |session| session.tick() > Tick::ZERO);
    (relay, sessions)
}

fn shows(sums: [u32; 2]) -> impl Fn(&Session<Tally>) -> bool {
    move |session| session.state().is_some_and(|state| *state == sums)
}

fn failure_of(url: &str) -> String {
    let mut sessions = [Session::connect(Tally, url, join(None)).unwrap()];
    run_until(&mut sessions, |session| session.status().is_over());
    match sessions[0].status() {
        Status::Failed(failure) => failure.to_string(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_match_over_a_shaped_link_ends_in_the_state_of_its_replay() {
    let (relay, mut sessions) = start(Some(90));
    let round_trip = Duration::from_millis(200);
    sessions[1].shape(&LinkProfile::default().with_round_trip(round_trip).with_loss(0.1), 1);
    let given_at = Instant::now();
    sessions[0].submit(3).unwrap();
    sessions[1].submit(4).unwrap();
    run_until(&mut sessions, |session| session.stats().commands_applied == 1);
    assert!(given_at.elapsed() >= round_trip);
    run_until(&mut sessions, |session| *session.status() == Status::Ended);

    assert!(sessions.iter().all(shows([3, 4])));
    let hashes: Vec<_> = sessions.iter().map(|session| session.final_hash().unwrap().1).collect();
    sessions.into_iter().for_each(|session| _ = session.close());
    let replay = relay.next_finished(PATIENCE).unwrap().replay;
    let mut playback = Playback::new(Tally, &replay).unwrap();
    playback.verify().unwrap();
    assert_eq!(hashes, [playback.hash(); 2]);
}

#[test]
fn a_new_port_keeps_the_connection() {
    let (_relay, mut sessions) = start(None);
    for round in 1..=3 {
        sessions[0].rebind().unwrap();
        sessions.iter_mut().for_each(|session| session.submit(1).unwrap());
        run_until(&mut sessions, shows([round, round]));
    }
    assert_eq!(sessions[0].stats().connections, 1);
}

#[test]
fn silence_leads_to_a_new_connection_and_loses_no_command() {
    let (_relay, mut sessions) = start(None);
    sessions[1].shape(&LinkProfile::default().with_loss(1.0), 1);
    sessions[1].submit(5).unwrap();
    let is_first = |session: &Session<Tally>| session.player().unwrap().index() == 0;
    run_until(&mut sessions, |session| is_first(session) || session.stats().connections > 1);
    sessions[1].shape(&LinkProfile::default(), 1);
    run_until(&mut sessions, shows([0, 5]));
}

#[test]
fn the_secret_of_a_dropped_session_takes_its_seat_back() {
    let (relay, mut sessions) = start(None);
    sessions[1].submit(2).unwrap();
    run_until(&mut sessions, shows([0, 2]));
    let secret = sessions.pop().unwrap().secret();

    let url = format!("{}&room=test", relay.url());
    sessions.push(Session::rejoin(Tally, &url, Join::player(), secret).unwrap());
    sessions[1].submit(7).unwrap();
    run_until(&mut sessions, shows([0, 9]));
}

#[test]
fn closing_delivers_the_last_command_and_then_the_quit() {
    let (relay, mut sessions) = start(None);
    let mut leaver = sessions.pop().unwrap();
    leaver.submit(6).unwrap();
    assert!(leaver.close());
    run_until(&mut sessions, |session| *session.status() == Status::Ended);
    assert!(sessions.iter().all(shows([0, 6])));
    assert_eq!(sessions[0].result().unwrap().ending, Ending::Forfeit);

    sessions.pop().unwrap().close();
    let replay = relay.next_finished(PATIENCE).unwrap().replay;
    let quit = format!("{:?}", Presence::Quit);
    assert!(replay.entries().any(|entry| format!("{entry:?}").contains(&quit)));
}

#[test]
fn a_certificate_that_is_not_the_named_one_or_not_trusted_is_refused() {
    let relay = Relay::start(Config::default()).unwrap();
    let base = format!("https://{}/", relay.local_addr());
    let pinned = failure_of(&format!("{base}?cert={}", "0".repeat(64)));
    assert!(pinned.contains("is not the one that the URL names"), "{pinned}");
    let unpinned = failure_of(&base);
    assert!(unpinned.contains("is not trusted"), "{unpinned}");
}

#[test]
fn a_relay_that_never_answers_is_given_up() {
    let (_mute_too, mute) = middleboxes::mute_port();
    let address = mute.local_addr().unwrap();
    let failure = failure_of(&format!("https://{address}/"));
    assert!(failure.contains(&format!("{address}: it does not answer")), "{failure}");
}

#[test]
fn the_same_loop_runs_offline() {
    let mut sessions = [Session::offline(Tally, Setup::new(1, 2)).unwrap()];
    sessions[0].submit(8).unwrap();
    run_until(&mut sessions, |session| session.stats().commands_applied == 1);
    run_until(&mut sessions, shows([8, 0]));
}

#[test]
fn second_thread_gives_the_same_match() {
    let (_relay, mut sessions) = start(Some(60));
    let has_thread = sessions[0].use_second_thread();
    for amount in 1..=10 {
        sessions.iter_mut().for_each(|session| session.submit(amount).unwrap());
        run_until(&mut sessions, |session| session.tick() >= Tick::new(2 * amount));
    }
    run_until(&mut sessions, |session| *session.status() == Status::Ended);
    assert_eq!(sessions[0].final_hash(), sessions[1].final_hash());
    assert_eq!(sessions[0].state().unwrap(), &[55, 55]);
    assert_eq!(sessions[0].stats().second_thread_time > Duration::ZERO, has_thread);
}

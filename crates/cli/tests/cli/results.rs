//! The result that a relay writes, beside what the tools read in the same match's replay.

use serde_json::Value;
use tickloom::{Game, GameInfo, Join, Setup, Step, Tick};
use tickloom_net::Session;
use tickloom_relay::{Config, Relay};

use crate::support::{Folder, column, wait_until};

/// Unlike the sample games, it can be played alone.
struct Counter;

impl Game for Counter {
    type State = u32;
    type Command = ();
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("counter", 1).with_rules(|rules| rules.last_tick = Some(Tick::new(90)))
    }

    fn start(&self, _: &Setup) -> u32 {
        0
    }

    fn step(&self, count: &mut u32, step: &mut Step<'_, Self>) {
        *count += step.commands().count() as u32;
    }
}

fn play(relay: &Relay, players: u8) {
    let join = || Join::player().room("test").or_create(Setup::new(1, players));
    let connect = |_| Session::connect(Counter, &relay.url(), join()).unwrap();
    let mut sessions: Vec<_> = (0..players).map(connect).collect();
    wait_until(|| {
        for session in &mut sessions {
            session.update();
            if session.tick() < Tick::new(10) {
                _ = session.submit(());
            }
        }
        sessions.iter().all(|session| session.status().is_over())
    });
}

/// The relay's result, and `replay info`, for a match of three votes.
fn result_and_info(players: u8) -> (Value, Value) {
    let (folder, mut config) = (Folder::new(), Config::default());
    config.folder = Some(folder.path(""));
    let relay = Relay::start(config).unwrap();
    play(&relay, players);

    let result = folder.results(1).remove(0);
    let info = folder.json(&format!("replay info {}", result["replay"].as_str().unwrap()), 0);
    (result, info)
}

#[test]
fn a_result_agrees_with_its_replay_and_counts_no_lone_vote() {
    for (players, votes_agreed) in [(1, 0), (2, 3)] {
        let (result, info) = result_and_info(players);
        assert_eq!(result["votes_agreed"], votes_agreed, "{result}");
        for field in ["votes_agreed", "ticks", "hash"] {
            assert_eq!(result[field], info[field], "{field} of {players} players");
        }
        for field in ["status", "rank", "commands", "votes_lost"] {
            assert_eq!(
                column(&result, field),
                column(&info, field),
                "{field} of {players} players"
            );
        }
    }
}

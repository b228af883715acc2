//! What every scenario needs.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tickloom_protocol::wire::{Farewell, Role};
use tickloom_protocol::{GameInfo, Header, RefusalReason, Setup, Tick};
use tickloom_relay::load::{Crowd, Puppet};
use tickloom_relay::{Config, Relay};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(40);

pub fn start(change: impl FnOnce(&mut Config)) -> (Relay, Crowd) {
    let mut config = Config::default();
    change(&mut config);
    let relay = Relay::start(config).unwrap();
    let crowd = Crowd::new(&relay.url(), Duration::ZERO).unwrap();
    (relay, crowd)
}

/// A match with no end.
pub fn endless(players: u8) -> Header {
    let game = GameInfo::new("dice", 1).with_rules(|rules| {
        rules.promise_interval = Duration::from_millis(50);
        rules.seal_interval = Duration::from_millis(50);
        rules.hash_interval = 10;
    });
    Header::new(&game, Setup::new(7, players))
}

pub fn lasting(players: u8, ticks: u32) -> Header {
    let mut terms = endless(players);
    terms.rules.last_tick = Some(Tick::new(ticks));
    terms
}

pub fn with_role(role: Role, room: Option<&str>) -> Puppet {
    let mut puppet = Puppet::new(room, &endless(2));
    puppet.hello.role = role;
    puppet
}

/// Fills a room, and returns its players.
pub fn fill(crowd: &mut Crowd, relay: &Relay, room: &str, terms: &Header) -> Vec<usize> {
    let add = |_| crowd.add(&relay.url(), Puppet::new(Some(room), terms)).unwrap();
    let players: Vec<_> = terms.setup.players().map(add).collect();
    until(crowd, |crowd| players.iter().all(|&player| crowd[player].seat.is_some()));
    players
}

#[track_caller]
pub fn until(crowd: &mut Crowd, mut is_done: impl FnMut(&Crowd) -> bool) {
    let start = Instant::now();
    while !is_done(crowd) {
        let farewells: Vec<_> = crowd.puppets().map(|puppet| &puppet.farewell).collect();
        assert!(start.elapsed() < PATIENCE, "it never happened; farewells: {farewells:?}");
        crowd.turn(|_, _| {});
    }
}

/// Each player gives a command, and all of them read all of those.
#[track_caller]
pub fn exchange(crowd: &mut Crowd, players: &[usize]) {
    until(crowd, |crowd| players.iter().all(|&player| crowd[player].is_playing()));
    for &player in players {
        let now = crowd.now();
        crowd[player].command(now, format!("{player} at {now:?}").into_bytes());
    }
    let given: u32 = players.iter().map(|&player| crowd[player].given).sum();
    until(crowd, |crowd| players.iter().all(|&it| crowd[it].read.iter().sum::<u32>() == given));
    assert!(players.iter().all(|&player| crowd[player].faults == 0));
}

/// Sends a puppet to a relay, and says why it was refused, if it was.
#[track_caller]
pub fn refusal(crowd: &mut Crowd, relay: &Relay, puppet: Puppet) -> Option<RefusalReason> {
    let index = crowd.add(&relay.url(), puppet).unwrap();
    until(crowd, |crowd| crowd[index].header.is_some() || crowd[index].farewell.is_some());
    match &crowd[index].farewell {
        Some(Farewell::Refused { refusal }) => Some(refusal.reason()),
        _ => None,
    }
}

/// Keeps the crowd going until the relay has a finished match.
#[track_caller]
pub fn finish(crowd: &mut Crowd, relay: &Relay) -> tickloom_relay::FinishedMatch {
    let mut finished = None;
    until(crowd, |_| {
        finished = relay.next_finished(Duration::ZERO);
        finished.is_some()
    });
    finished.unwrap()
}

pub fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

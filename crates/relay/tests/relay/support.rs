//! What every scenario needs.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tickloom_load::{Client, ClientSet};
use tickloom_protocol::wire::{Farewell, Role};
use tickloom_protocol::{GameInfo, Header, RefusalReason, Setup, Tick};
use tickloom_relay::{Config, Relay};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(40);

pub fn start(change: impl FnOnce(&mut Config)) -> (Relay, ClientSet) {
    let mut config = Config::default();
    change(&mut config);
    let relay = Relay::start(config).unwrap();
    let clients = ClientSet::new(&relay.url(), Duration::ZERO).unwrap();
    (relay, clients)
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

pub fn with_role(role: Role, room: Option<&str>) -> Client {
    let mut client = Client::new(room, &endless(2));
    client.hello.role = role;
    client
}

/// Fills a room, and returns its players.
pub fn fill(clients: &mut ClientSet, relay: &Relay, room: &str, terms: &Header) -> Vec<usize> {
    let add = |_| clients.add(&relay.url(), Client::new(Some(room), terms)).unwrap();
    let players: Vec<_> = terms.setup.players().map(add).collect();
    until(clients, |clients| players.iter().all(|&player| clients[player].seat.is_some()));
    players
}

#[track_caller]
pub fn until(clients: &mut ClientSet, mut is_done: impl FnMut(&ClientSet) -> bool) {
    let start = Instant::now();
    while !is_done(clients) {
        let farewells: Vec<_> = clients.iter().map(|client| &client.farewell).collect();
        assert!(start.elapsed() < PATIENCE, "it never happened; farewells: {farewells:?}");
        clients.turn(|_, _| {});
    }
}

/// Each player gives a command, and all of them read all of those.
#[track_caller]
pub fn exchange(clients: &mut ClientSet, players: &[usize]) {
    until(clients, |clients| players.iter().all(|&player| clients[player].is_playing()));
    for &player in players {
        let now = clients.now();
        clients[player].command(now, format!("{player} at {now:?}").into_bytes());
    }
    let given: u32 = players.iter().map(|&player| clients[player].given).sum();
    until(clients, |clients| {
        players.iter().all(|&it| clients[it].read.iter().sum::<u32>() == given)
    });
    assert!(players.iter().all(|&player| clients[player].faults == 0));
}

/// Sends a client to a relay, and says why it was refused, if it was.
#[track_caller]
pub fn refusal(clients: &mut ClientSet, relay: &Relay, client: Client) -> Option<RefusalReason> {
    let index = clients.add(&relay.url(), client).unwrap();
    until(clients, |clients| clients[index].header.is_some() || clients[index].farewell.is_some());
    match &clients[index].farewell {
        Some(Farewell::Refused { refusal }) => Some(refusal.reason()),
        _ => None,
    }
}

/// Keeps the clients going until the relay has a finished match.
#[track_caller]
pub fn finish(clients: &mut ClientSet, relay: &Relay) -> tickloom_relay::FinishedMatch {
    let mut finished = None;
    until(clients, |_| {
        finished = relay.next_finished(Duration::ZERO);
        finished.is_some()
    });
    finished.unwrap()
}

pub fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

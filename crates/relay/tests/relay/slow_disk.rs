//! A write that hangs for as long as the test likes. Opening a pipe that nobody reads is one.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tickloom_load::{Client, ClientSet};
use tickloom_protocol::log::Entry;
use tickloom_protocol::{Header, ReplayLog, Seat, SeatKind, Setup};
use tickloom_relay::{Relay, Replay};

use crate::operations::{metric, with_metrics};
use crate::support::*;

/// How far the other room gets ahead before the held one counts as held.
const LEAD: u32 = 20;

/// Two players in a running match, and a third whose seat is being written for ever.
struct HeldRoom {
    players: Vec<usize>,
    log: PathBuf,
    pipe: PathBuf,
}

impl HeldRoom {
    /// It must be the relay's first room.
    fn open(folder: &Path, relay: &Relay, clients: &mut ClientSet) -> Self {
        let seats = [Seat::new(0), Seat::new(1), Seat::new(2).with_kind(SeatKind::DropIn)];
        let terms = Header { setup: Setup::from_seats(7, seats), ..endless(3) };
        let join = |clients: &mut ClientSet| {
            clients.add(&relay.url(), Client::new(Some("held"), &terms)).unwrap()
        };
        let mut players = vec![join(clients), join(clients)];
        exchange(clients, &players);

        let pipe = files(&folder.join("private"), "seats")[0].with_added_extension("part");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        players.push(join(clients));
        Self { players, log: files(&folder.join("live"), "tkr").remove(0), pipe }
    }

    fn stored_commands(&self) -> u32 {
        let replay = Replay::from_bytes(&fs::read(&self.log).unwrap()).unwrap();
        replay.entries().filter(|entry| matches!(entry, Entry::Command { .. })).count() as u32
    }

    fn heard_commands(&self, clients: &ClientSet) -> u32 {
        self.players.iter().map(|&player| clients[player].read.iter().sum()).max().unwrap()
    }
}

#[test]
fn room_whose_write_hangs_tells_nothing_unstored_and_holds_up_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let (relay, mut clients) = start(|config| {
        with_metrics(config);
        config.folder = Some(folder.path().into());
        config.limits.write_time = 2 * PATIENCE;
    });
    let held = HeldRoom::open(folder.path(), &relay, &mut clients);
    let other = fill(&mut clients, &relay, "other", &endless(2));

    let (mut given, deadline) = (held.heard_commands(&clients), clients.now() + PATIENCE);
    while given < held.heard_commands(&clients) + LEAD {
        let now = clients.now();
        assert!(now < deadline, "the room was never held back");
        clients[held.players[0]].command(now, b"unstored".into());
        given += 1;
        exchange(&mut clients, &other);
        assert!(held.heard_commands(&clients) <= held.stored_commands());
    }
    clients[other[0]].quit();
    assert_eq!(finish(&mut clients, &relay).room, "other");
    assert!(held.heard_commands(&clients) <= held.stored_commands());

    fs::read(&held.pipe).unwrap();
    exchange(&mut clients, &held.players);
    assert_eq!(held.stored_commands(), given + 3);
    assert_eq!(metric(&relay, "tickloom_storage_failures_total"), 0.0);
}

#[test]
fn write_that_ends_after_it_was_given_up_does_not_make_the_match_resumable() {
    let folder = tempfile::tempdir().unwrap();
    let (relay, mut clients) = start(|config| config.folder = Some(folder.path().into()));
    let held = HeldRoom::open(folder.path(), &relay, &mut clients);
    let private = folder.path().join("private");
    until(&mut clients, |_| files(&private, "seats").is_empty());
    exchange(&mut clients, &held.players);

    fs::read(&held.pipe).unwrap();
    until(&mut clients, |_| !held.pipe.exists() && files(&private, "seats").is_empty());
}

//! Real desync reports of bugs that the sync test's own rollbacks do not provoke.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tickloom::check::{LinkProfile, VirtualMatch};
use tickloom::{Join, Presence, Rng, Setup, Tampering, Tick};
use tickloom_protocol::log::Entry;
use tickloom_protocol::wire::{Rollback, RollbackRecord};
use tickloom_protocol::{DesyncReport, ReplayLog};

use crate::Folder;
use crate::game::Counters;

const SEEDS: u64 = 16;

/// The reports of a match in which the first player's link is the slowest by far. In a game
/// with no bug, that player tampers with its state.
fn reports_of(bug: &str, seed: u64) -> Vec<DesyncReport> {
    let players = 2 + (seed % 2) as u8;
    let creator = Join::player().or_create(Setup::new(seed, players));
    let mut net = VirtualMatch::new(Counters::with_bug(bug), &creator, seed).unwrap();
    for round_trip in [500 + 20 * seed, 60, 120].into_iter().take(players.into()) {
        let link = LinkProfile::default()
            .with_round_trip(Duration::from_millis(round_trip))
            .with_jitter(Duration::from_millis(30))
            .with_loss(0.03);
        net.seat_build(Arc::new(Counters::with_bug(bug)), Join::player(), &link).unwrap();
    }
    if bug == "none" {
        net.run_until(Duration::from_secs(2), |_, _, client| _ = client.submit((1, String::new())));
        net.machine(0).client_mut().corrupt(Tampering::Once);
    }
    let mut rng = Rng::new(seed);
    net.run_until(Duration::from_secs(12), |_, _, client| {
        if rng.chance(0.02) {
            _ = client.submit((rng.below(256) as u8, String::new()));
        }
    });
    net.reports().to_vec()
}

impl Folder {
    fn diff(&self, bug: &str, report: &DesyncReport) -> Value {
        fs::write(self.0.path().join("report.tkd"), report.to_bytes()).unwrap();
        self.json(bug, "diff report.tkd", 1)
    }
}

fn says(found: &Value, words: &str) -> bool {
    found["notes"].to_string().contains(words)
}

/// A relay closes the connection of a player that it evicts, so no upload comes from that one.
fn lacks_an_evicted_side(report: &DesyncReport) -> bool {
    report.replay.entries().any(|entry| match entry {
        Entry::Presence { player, presence: Presence::Evicted(_), .. } => report
            .sides
            .iter()
            .any(|side| side.players.contains(player) && side.rollbacks.is_empty()),
        _ => false,
    })
}

fn assert_reports_are_explained(folder: &Folder, bug: &str) {
    folder.json(bug, "synctest --seconds 5", 0);
    let (mut count, mut explained) = (0, 0);
    for seed in 0..SEEDS {
        for report in reports_of(bug, seed) {
            let found = folder.diff(bug, &report);
            let is_explained =
                says(&found, "The fault repeats") && says(&found, "reproduces its state exactly");
            assert!(is_explained || lacks_an_evicted_side(&report), "seed {seed}: {found}");
            assert!(!says(&found, "changed from outside"), "seed {seed}: {found}");
            (count, explained) = (count + 1, explained + u64::from(is_explained));
        }
    }
    println!("{bug}: {explained} of {count} reports are explained");
    assert!(explained >= SEEDS, "only {explained} of {count} reports are explained");
}

pub fn a_cache_that_deep_rollbacks_poison_is_found_from_reports(folder: &Folder) {
    assert_reports_are_explained(folder, "deep");
}

pub fn a_cache_that_mispredicted_commands_poison_is_found_from_reports(folder: &Folder) {
    assert_reports_are_explained(folder, "mispredicted");
}

pub fn synctest_runs_the_rollbacks_of_a_report(folder: &Folder) {
    let mut report = reports_of("mispredicted", 1).remove(0);
    let by_diff = folder.diff("mispredicted", &report);
    let found = folder.json("mispredicted", "synctest --replay report.tkd", 1);
    assert_eq!([&found["tick"], &found["fields"]], [&by_diff["tick"], &by_diff["fields"]]);
    assert_eq!(found["fields"][0]["path"], "counters[1]");
    // The same report shows that a fix works.
    assert!(says(&folder.json("none", "synctest --replay report.tkd", 0), "changes nothing"));

    report.sides.iter_mut().for_each(|side| side.rollbacks.clear());
    folder.diff("mispredicted", &report);
    let passed = folder.json("mispredicted", "synctest --replay report.tkd --depth 32", 0);
    assert!(says(&passed, "does not hold the rollbacks of player 0"), "{passed}");
}

pub fn tampering_is_suspected_only_once_every_rollback_has_been_run(folder: &Folder) {
    let mut report = reports_of("none", 1).remove(0);
    let found = folder.diff("none", &report);
    assert!(says(&found, "that player 0 made changes nothing"), "{found}");
    assert!(says(&found, "changed from outside"), "{found}");

    let whole = RollbackRecord::from_bytes(&report.sides[1].rollbacks).unwrap();
    let late = RollbackRecord { since: report.vote + 1, ..whole.clone() };
    for (record, words) in [
        (Vec::new(), "does not hold the rollbacks of player 0"),
        (vec![0, 1, 9], "their record cannot be read"),
        (late.to_bytes(), "their ticks do not fit the match"),
        (RollbackRecord { is_whole: false, ..whole }.to_bytes(), "Running the last"),
    ] {
        report.sides[1].rollbacks = record;
        let found = folder.diff("none", &report);
        assert!(says(&found, words) && says(&found, "A rollback that was not run"), "{found}");
        assert!(!says(&found, "changed from outside"), "{found}");
    }
}

pub fn the_work_for_a_false_record_is_bounded(folder: &Folder) {
    let mut report = reports_of("none", 1).remove(0);
    let record = |depth| {
        let (from, to) = (Tick::new(depth), Tick::ZERO);
        let rollback = Rollback { from, to, is_heal: false, inputs: Vec::new() };
        RollbackRecord { since: Tick::ZERO, is_whole: true, rollbacks: vec![rollback; 8_000] }
    };
    report.sides[1].rollbacks = record(1_000).to_bytes();
    assert!(says(&folder.diff("none", &report), "Running the last 100 rollbacks"));

    report.sides[1].rollbacks = record(2_000_000).to_bytes();
    report.sides.extend(vec![report.sides[1].clone(); 99]);
    let notes = folder.diff("none", &report)["notes"].to_string();
    let counts =
        ["Running the last 0 rollbacks", "were not run"].map(|it| notes.matches(it).count());
    assert_eq!(counts, [8, 92], "{notes}");
}

//! A relay starts on a full disk, and stores later what it could not store at once.

#![cfg(target_os = "linux")]

use std::fs;
use std::path::{Path, PathBuf};

use tickloom_load::ClientSet;
use tickloom_relay::{Relay, Replay};

use crate::operations::{metric, with_metrics};
use crate::support::*;

fn start_on(folder: &Path) -> (Relay, ClientSet) {
    start(|config| {
        config.folder = Some(folder.into());
        with_metrics(config);
    })
}

/// The next write to each private file finds the disk full. Returns the drafts, which that uses up.
fn fill_disk(folder: &Path) -> [PathBuf; 4] {
    fs::create_dir_all(folder.join("private")).unwrap();
    ["port", "identity.pem", "reset-key", "url"].map(|name| {
        let draft = folder.join(format!("private/{name}.part"));
        std::os::unix::fs::symlink("/dev/full", &draft).unwrap();
        draft
    })
}

#[test]
fn restart_writes_no_file_that_is_unchanged() {
    let folder = tempfile::tempdir().unwrap();
    let url = start_on(folder.path()).0.url();
    let drafts = fill_disk(folder.path());
    assert_eq!(start_on(folder.path()).0.url(), url);
    assert!(drafts.iter().all(|draft| draft.is_symlink()));
}

#[test]
fn first_start_keeps_its_url_once_there_is_space() {
    let folder = tempfile::tempdir().unwrap();
    let drafts = fill_disk(folder.path());
    let url = start_on(folder.path()).0.url();
    assert!(!drafts.iter().any(|draft| draft.is_symlink()));
    assert_eq!(start_on(folder.path()).0.url(), url);
}

/// Plays a match whose result and replay cannot be written while the returned folders are in the way.
fn finish_unstored(folder: &Path) -> (Relay, ClientSet, Replay, [PathBuf; 2]) {
    let (relay, mut clients) = start_on(folder);
    let players = fill(&mut clients, &relay, "final", &endless(2));
    exchange(&mut clients, &players);
    let stored = folder.join(files(&folder.join("live"), "tkr")[0].file_name().unwrap());
    let obstacles = ["json.part", "tkr.part"].map(|extension| stored.with_extension(extension));
    obstacles.iter().for_each(|obstacle| fs::create_dir(obstacle).unwrap());
    clients[0].quit();
    let replay = finish(&mut clients, &relay).replay;
    until(&mut clients, |_| {
        ["tickloom_rooms", "tickloom_unwritten_files"].map(|it| metric(&relay, it)) == [0.0, 2.0]
    });
    assert!(files(folder, "json").is_empty());
    (relay, clients, replay, obstacles)
}

fn assert_stored(folder: &Path, clients: &mut ClientSet, replay: &Replay) {
    until(clients, |_| files(folder, "json").len() + files(folder, "tkr").len() == 2);
    let read = |extension| fs::read(&files(folder, extension)[0]).unwrap();
    let result: serde_json::Value = serde_json::from_slice(&read("json")).unwrap();
    assert_eq!(result["ending"], "forfeit");
    assert_eq!(Replay::from_bytes(&read("tkr")).unwrap(), *replay);
}

#[test]
fn result_and_replay_are_tried_until_they_are_written() {
    let folder = tempfile::tempdir().unwrap();
    let (relay, mut clients, replay, obstacles) = finish_unstored(folder.path());
    obstacles.iter().for_each(|obstacle| fs::remove_dir(obstacle).unwrap());
    assert_stored(folder.path(), &mut clients, &replay);
    until(&mut clients, |_| metric(&relay, "tickloom_unwritten_files") == 0.0);
    assert!(files(&folder.path().join("live"), "tkr").is_empty());
}

#[test]
fn result_that_a_relay_never_wrote_is_written_by_the_next() {
    let folder = tempfile::tempdir().unwrap();
    let (relay, _, replay, obstacles) = finish_unstored(folder.path());
    drop(relay);
    obstacles.iter().for_each(|obstacle| fs::remove_dir(obstacle).unwrap());
    let (_relay, mut clients) = start_on(folder.path());
    assert_stored(folder.path(), &mut clients, &replay);
}

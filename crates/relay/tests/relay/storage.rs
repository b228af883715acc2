//! The relay's folder: what it leaves there, and what happens when it cannot.

use std::fs;
use std::path::Path;

use tickloom_load::ClientSet;
use tickloom_protocol::wire::Farewell;
use tickloom_protocol::{Ending, RefusalReason, ReplayLog};
use tickloom_relay::{Config, Relay, Replay};

use crate::operations::metric;
use crate::support::*;

fn start_on(folder: &Path) -> (Relay, ClientSet) {
    start(|config| {
        config.folder = Some(folder.into());
        config.operations.metrics = Some("127.0.0.1:0".parse().unwrap());
    })
}

#[test]
fn finished_match_leaves_a_replay_and_a_result_whatever_its_room_is_called() {
    let outer = tempfile::tempdir().unwrap();
    let (folder, room) = (outer.path().join("relay"), "../../\"escape\"\n");
    let (relay, mut clients) = start_on(&folder);
    let players = fill(&mut clients, &relay, room, &lasting(2, 90));
    exchange(&mut clients, &players);
    let so_far = Replay::from_bytes(&fs::read(&files(&folder.join("live"), "tkr")[0]).unwrap());
    assert!(so_far.unwrap().log().windows(4).any(|bytes| bytes == b"0 at"));
    let finished = finish(&mut clients, &relay);
    until(&mut clients, |_| files(&folder.join("live"), "tkr").is_empty());

    let result = fs::read(&files(&folder, "json")[0]).unwrap();
    let result: serde_json::Value = serde_json::from_slice(&result).unwrap();
    assert_eq!([&result["room"], &result["ending"]], [room, "time_limit"]);
    assert_eq!([&result["ticks"], &result["players"][1]["commands"]], [90, 1]);
    let replay = fs::read(folder.join(result["replay"].as_str().unwrap())).unwrap();
    assert_eq!(Replay::from_bytes(&replay).unwrap(), finished.replay);
    assert_eq!(fs::read_dir(outer.path()).unwrap().count(), 1);
    assert!(files(&folder.join("private"), "seats").is_empty());
}

#[test]
fn next_relay_on_the_folder_has_the_same_url_and_resumes_past_a_torn_write() {
    let folder = tempfile::tempdir().unwrap();
    let (relay, mut clients) = start_on(folder.path());
    let players = fill(&mut clients, &relay, "long", &endless(2));
    exchange(&mut clients, &players);
    let url = relay.url();
    drop(relay);
    let live = &files(&folder.path().join("live"), "tkr")[0];
    fs::write(live, [fs::read(live).unwrap(), vec![9, 0, 0]].concat()).unwrap();

    let (relay, _) = start_on(folder.path());
    assert_eq!(relay.url(), url);
    exchange(&mut clients, &players);
    assert!(Replay::from_bytes(&fs::read(live).unwrap()).is_ok());
    clients[0].quit();
    assert_eq!(finish(&mut clients, &relay).result.ending, Ending::Forfeit);
}

#[test]
fn two_relays_never_share_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (_relay, mut config) = (start_on(folder.path()), Config::default());
    config.folder = Some(folder.path().into());
    assert!(Relay::start(config).unwrap_err().to_string().contains("another relay"));
}

/// Opens a room, lets `spoil` ruin the path of the next write to its seats, and plays on.
fn survive(spoil: impl FnOnce(&Path)) -> (tempfile::TempDir, Relay, ClientSet) {
    let folder = tempfile::tempdir().unwrap();
    let (relay, mut clients) = start_on(folder.path());
    let client = || tickloom_load::Client::new(Some("unlucky"), &endless(2));
    assert_eq!(refusal(&mut clients, &relay, client()), None);
    let private = folder.path().join("private");
    spoil(&files(&private, "seats")[0].with_added_extension("part"));

    assert_eq!(refusal(&mut clients, &relay, client()), None);
    exchange(&mut clients, &[0, 1]);
    assert_eq!(metric(&relay, "tickloom_storage_failures_total"), 1.0);
    until(&mut clients, |_| files(&private, "seats").is_empty());
    (folder, relay, clients)
}

#[cfg(target_os = "linux")]
#[test]
fn match_plays_on_when_the_disk_is_full_and_its_replay_is_still_whole() {
    let (folder, relay, mut clients) =
        survive(|path| std::os::unix::fs::symlink("/dev/full", path).unwrap());
    clients[0].quit();
    let finished = finish(&mut clients, &relay);
    drop(relay);
    let replay = fs::read(&files(folder.path(), "tkr")[0]).unwrap();
    assert_eq!(Replay::from_bytes(&replay).unwrap(), finished.replay);
}

#[cfg(unix)]
#[test]
fn match_plays_on_when_the_disk_hangs_and_is_never_resumed() {
    // Opening a pipe that nobody reads waits for ever.
    let pipe = |path: &Path| _ = std::process::Command::new("mkfifo").arg(path).status().unwrap();
    let (folder, _relay, clients) = survive(pipe);

    // What a crash at this moment would leave.
    let copy = tempfile::tempdir().unwrap();
    for part in ["live", "private"] {
        fs::create_dir(copy.path().join(part)).unwrap();
        let entries = fs::read_dir(folder.path().join(part)).unwrap().map(Result::unwrap);
        for entry in entries.filter(|entry| entry.file_type().unwrap().is_file()) {
            fs::copy(entry.path(), copy.path().join(part).join(entry.file_name())).unwrap();
        }
    }
    let (relay, mut returning) = start_on(copy.path());
    let mut client = tickloom_load::Client::new(Some("unlucky"), &endless(2));
    (client.hello.secret, client.hello.resume) = (clients[0].hello.secret, Some(0));
    assert_eq!(refusal(&mut returning, &relay, client), Some(RefusalReason::NoSuchRoom));
    assert!(!matches!(clients[0].farewell, Some(Farewell::Refused { .. })));
}

#[test]
fn oldest_desync_reports_make_way() {
    let folder = tempfile::tempdir().unwrap();
    let reports = folder.path().join("reports");
    fs::create_dir(&reports).unwrap();
    fs::write(reports.join("1-old.tkd"), [0; 6_000]).unwrap();
    fs::write(reports.join("2-newer.tkd"), [0; 4_000]).unwrap();
    let (relay, mut clients) = start(|config| {
        config.folder = Some(folder.path().into());
        config.limits.stored_report_bytes = 10_000;
    });
    fill(&mut clients, &relay, "duel", &endless(2));
    clients[1].error = 1;
    finish(&mut clients, &relay);
    drop(relay);
    assert!(!reports.join("1-old.tkd").exists() && reports.join("2-newer.tkd").exists());
    assert_eq!(files(&reports, "tkd").len(), 2);
}

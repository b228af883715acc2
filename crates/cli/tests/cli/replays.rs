//! Replay files: whole, cut short, damaged and foreign.

use serde_json::Value;
use tickloom::{Replay, Setup};
use tickloom_protocol::{Header, ReplayLog};

use crate::support::{Folder, counts};

/// A folder with `m.tkr`, and the report of its match.
fn recorded() -> (Folder, Value) {
    let folder = Folder::new();
    let report = folder.json("sim --game duel --seconds 8 --rtt 80 --record m.tkr", 0);
    (folder, report)
}

/// Writes `changed.tkr`, which is `m.tkr` with another header.
fn rewrite(folder: &Folder, change: impl FnOnce(&mut Header)) {
    let replay = Replay::from_bytes(&folder.read("m.tkr")).unwrap();
    let mut header = replay.header().clone();
    change(&mut header);
    folder
        .write("changed.tkr", Replay::from_log(header, replay.log().to_vec()).unwrap().to_bytes());
}

#[test]
fn a_replay_names_its_own_game_and_leads_to_the_matchs_hash() {
    let (folder, report) = recorded();
    let verified = folder.json("replay verify m.tkr", 0);
    assert_eq!((&verified["ok"], &verified["complete"]), (&true.into(), &true.into()));
    assert_eq!((&verified["ticks"], &verified["hash"]), (&480.into(), &report["hash"]));
    assert_eq!(
        counts(&folder.json("replay info m.tkr", 0), "commands"),
        counts(&report, "commands_sent")
    );
    assert_eq!(folder.json("replay dump m.tkr", 0)["hash"], report["hash"]);

    let dump: Value = serde_json::from_str(&folder.text("replay dump m.tkr --tick 7")).unwrap();
    assert_eq!(dump["tick"], 7);
    assert!(dump["state"].is_object());
    folder.assert_refused("replay dump m.tkr --tick 481", "has ticks 0 to 480");
}

#[test]
fn a_replay_that_plays_out_differently_fails_at_its_first_vote() {
    let (folder, _) = recorded();
    rewrite(&folder, |header| header.setup = Setup::new(99, 2));
    let interval = Replay::from_bytes(&folder.read("m.tkr")).unwrap().header().rules.hash_interval;
    let verified = folder.json("replay verify changed.tkr", 1);
    assert_eq!((&verified["ok"], &verified["tick"]), (&false.into(), &interval.into()));
}

#[test]
fn a_replay_that_is_cut_opens_up_to_its_last_whole_block() {
    let (folder, _) = recorded();
    let (file, mut reached) = (folder.read("m.tkr"), Vec::new());
    for length in (1..=8).map(|eighths| file.len() * eighths / 8 - 1) {
        folder.write("cut.tkr", &file[..length]);
        let verified = folder.json("replay verify cut.tkr", 0);
        assert_eq!(verified["complete"], false);
        let whole = folder.json(&format!("replay dump m.tkr --tick {}", verified["ticks"]), 0);
        assert_eq!(verified["hash"], whole["hash"]);
        reached.push(verified["ticks"].as_u64().unwrap());
    }
    assert!(reached.is_sorted() && reached[3] >= 120 && reached[7] >= 360, "{reached:?}");
    assert!(folder.text("replay info cut.tkr").contains("incomplete"));
    folder.write("cut.tkr", &file[..20]);
    folder.assert_refused("replay verify cut.tkr", "`cut.tkr` is incomplete");
}

#[test]
fn a_file_that_cannot_be_played_gets_a_message_that_says_why() {
    let (folder, _) = recorded();
    let mut damaged = folder.read("m.tkr");
    damaged[900] ^= 1;
    for (content, cause) in [
        (&damaged[..], "`bad.tkr` is damaged"),
        (b"", "`bad.tkr` is empty"),
        (b"PK\x03\x04 an archive", "`bad.tkr` is not a Tickloom replay"),
    ] {
        folder.write("bad.tkr", content);
        folder.assert_refused("replay verify bad.tkr", cause);
    }
    folder.assert_refused("replay info none.tkr", "`none.tkr` cannot be read");
    folder.assert_refused("replay verify m.tkr --game outposts", "is for another game, duel");
    rewrite(&folder, |header| header.game.version = 77);
    folder.assert_refused("replay verify changed.tkr", "is for duel v77; this build plays v");
    rewrite(&folder, |header| header.game.content = Some(5));
    folder.assert_refused("replay verify changed.tkr", "content hash");
}

#[test]
fn a_name_in_a_file_cannot_steer_the_terminal() {
    let (folder, _) = recorded();
    rewrite(&folder, |header| header.game.name = "\u{1b}[2J".into());
    assert!(folder.text("replay info changed.tkr").starts_with("\\u{1b}[2J"));
}

#[test]
fn a_replay_of_frontier_needs_no_map_file() {
    let folder = Folder::new();
    let rows =
        format!("{0}TT{0}\n", ".".repeat(39)).repeat(70) + &format!("{:.<80}\n", "").repeat(10);
    folder.write("wall.map", format!("type octile\nheight 80\nwidth 80\nmap\n{rows}"));
    let line = "sim --game frontier --units 100 --seconds 3 --rtt 80";
    let played = folder.json(&format!("{line} --map wall.map --record m.tkr"), 0);
    assert_ne!(played["hash"], folder.json(line, 0)["hash"]);
    std::fs::remove_file(folder.path("wall.map")).unwrap();
    assert_eq!(folder.json("replay verify m.tkr", 0)["hash"], played["hash"]);
}

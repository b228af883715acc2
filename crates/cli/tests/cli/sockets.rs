//! Short matches on real sockets, between real processes.

use serde_json::Value;
use tickloom::Replay;
use tickloom_relay::{Config, Relay};

use crate::support::{Folder, Running, assert_whole, column, counts, wait_until};

fn relay() -> Relay {
    Relay::start(Config::default()).unwrap()
}

fn bot(folder: &Folder, relay: &Relay, flags: &str) -> Running {
    folder.start(&format!("bot {} --room test --units 100 --json {flags}", relay.url()))
}

fn finish_together(bots: impl IntoIterator<Item = Running>) -> Vec<Value> {
    let reports: Vec<_> = bots.into_iter().map(|bot| bot.json(0)).collect();
    for report in &reports {
        assert_whole(report);
        assert_eq!(report["hash"], reports[0]["hash"]);
    }
    reports
}

#[test]
fn a_demo_on_a_bad_network_ends_in_the_state_of_its_replay() {
    let folder = Folder::new();
    folder.write_trace(1_800);
    let network = "--rtt 120 --jitter 30 --loss 5 --link-trace link";
    let report = folder.json(&format!("demo --units 100 --seconds 5 {network} --record m.tkr"), 0);
    assert_whole(&report);
    assert_eq!(report["votes_agreed"], 5);
    assert!(counts(&report, "rollbacks").iter().all(|&rollbacks| rollbacks > 0));
    assert_eq!(counts(&report, "ticks_stalled"), [0; 4]);
    assert_eq!(folder.json("replay verify m.tkr", 0)["hash"], report["hash"]);
}

#[test]
fn a_demo_on_a_narrow_link_loses_no_command_in_an_outage() {
    let network = "--rtt 100 --bandwidth 400 --buffer 200 --fault outage:1@1 --outage-seconds 2";
    assert_whole(&Folder::new().json(&format!("demo --game duel --seconds 7 {network}"), 0));
}

#[test]
fn a_demos_referee_evicts_a_cheat() {
    let line = "demo --game duel --seconds 60 --fault cheat:0@0 --referee";
    let report = Folder::new().json(line, 0);
    assert_eq!(column(&report, "status"), ["evicted", "finished"]);
    assert_eq!(report["in_sync"], true);
}

#[test]
fn four_bots_end_in_the_state_of_each_ones_replay() {
    let (folder, relay) = (Folder::new(), relay());
    let flags = |index| format!("--players 4 --seconds 4 --rtt 120 --loss 5 --record {index}.tkr");
    let reports = finish_together([0, 1, 2, 3].map(|index| bot(&folder, &relay, &flags(index))));
    for (index, report) in reports.iter().enumerate() {
        assert_eq!(report["votes_agreed"], 4);
        let verified = folder.json(&format!("replay verify {index}.tkr"), 0);
        assert_eq!((&verified["hash"], &verified["complete"]), (&report["hash"], &true.into()));
    }
}

#[test]
fn a_bot_that_is_killed_and_one_that_changes_its_port_finish_in_sync() {
    let (folder, relay) = (Folder::new(), relay());
    let roamer = bot(&folder, &relay, "--seconds 8 --rtt 100 --loss 1 --change-port 2");
    let flags = "--seconds 8 --rtt 100 --loss 1 --seat-file seat --record m.tkr";
    let victim = bot(&folder, &relay, flags);
    wait_until(|| {
        let file = std::fs::read(folder.path("m.tkr")).unwrap_or_default();
        Replay::from_bytes(&file).is_ok_and(|replay| replay.last_tick().get() > 45)
    });
    drop(victim);
    let other_room = format!("bot {} --room other --seat-file seat", relay.url());
    folder.assert_refused(&other_room, "the seat file names `test`");

    let reports = finish_together([roamer, bot(&folder, &relay, flags)]);
    assert_eq!(counts(&reports[0], "connections"), [1]);
    assert_eq!(folder.json("replay verify m.tkr", 0)["hash"], reports[0]["hash"]);
    assert!(!folder.path("seat").exists());
}

#[test]
fn a_referee_process_settles_a_dispute_between_bots() {
    let (folder, relay) = (Folder::new(), relay());
    let _referee = folder.start(&format!("referee {}", relay.referee_url()));
    wait_until(|| relay.standby_referees() > 0);
    let bots = [(); 2].map(|()| bot(&folder, &relay, "--seconds 60 --fault cheat:1@0"));
    let mut reports = bots.map(Running::json_with_any_code);
    reports.sort_by_key(|(_, report)| counts(report, "player"));
    let [(honest_code, honest), (cheat_code, cheat)] = reports;
    assert_eq!((honest_code, cheat_code), (0, 1));
    assert_eq!((&honest["ending"], &honest["in_sync"]), (&"forfeit".into(), &true.into()));
    assert_eq!(column(&cheat, "status"), ["evicted"]);
}

#[test]
fn a_bot_or_referee_that_cannot_join_says_why_and_spoils_no_file() {
    let (folder, relay) = (Folder::new(), relay());
    let wrong = format!("https://{}/?cert={}", relay.local_addr(), "0".repeat(64));
    folder.write("notes", "mine");
    folder.assert_refused(&format!("bot {wrong} --record notes"), "certificate");
    folder.assert_refused(&format!("bot {wrong} --seat-file notes"), "not one that `bot` wrote");
    assert_eq!(folder.read("notes"), b"mine");
    folder.assert_refused(&format!("referee {wrong}"), "certificate");
}

#[test]
fn bots_get_their_seats_wait_for_each_other_to_load_and_leave_a_result_for_each_match() {
    let (folder, mut config) = (Folder::new(), Config::default());
    config.folder = Some(folder.path(""));
    let relay = Relay::start(config).unwrap();
    let flags =
        |seat, loading| format!("--seconds 2 --matches 2 --seat {seat} --load-seconds {loading}");
    let reports = finish_together(
        [(1, 4), (0, 0)].map(|(seat, loading)| bot(&folder, &relay, &flags(seat, loading))),
    );
    assert_eq!(reports.iter().flat_map(|it| counts(it, "player")).collect::<Vec<_>>(), [1, 0]);

    let results = folder.results(2);
    assert_eq!(results[1]["hash"], reports[0]["hash"]);
    assert_ne!(results[0]["hash"], results[1]["hash"]);
    assert!(results.iter().flat_map(|it| counts(it, "commands")).all(|commands| commands > 0));
}

#[test]
fn a_rooms_name_can_be_used_again_at_once() {
    let (folder, relay) = (Folder::new(), relay());
    for _ in 0..3 {
        finish_together([(); 2].map(|()| bot(&folder, &relay, "--seconds 1")));
    }
}

#[test]
fn a_bot_drops_in_late_wherever_it_plays() {
    let (folder, relay) = (Folder::new(), relay());
    let flags = "--players 3 --seconds 5 --fault join:1@2";
    let bots = [(); 3].map(|()| bot(&folder, &relay, flags));
    for command in ["sim", "demo"] {
        let report =
            folder.json(&format!("{command} --units 100 {flags} --referee --record m.tkr"), 0);
        assert_whole(&report);
        assert_eq!(counts(&report, "player"), [0, 1, 2]);
        let replay = Replay::from_bytes(&folder.read("m.tkr")).unwrap();
        let first = replay.commands().find(|(_, player, _)| player.get() == 1).unwrap().0;
        assert!(first.get() >= 55, "{command}: its first command is on tick {first}");
    }
    finish_together(bots);
}

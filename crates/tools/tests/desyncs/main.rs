//! `synctest`, `history` and `diff`, run as a user runs them.
//!
//! They need a game's own binary, which starts itself again. So this binary is that game when
//! `PLANTED_BUG` is set, and the tests otherwise.

mod game;
mod rollbacks;

use std::fs;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};
use serde_json::{Value, json};
use tempfile::TempDir;
use tickloom::check::Playback;
use tickloom::{PlayerId, Replay, Tick, state};
use tickloom_protocol::log::StateHash;
use tickloom_protocol::wire::{Ballot, Device};
use tickloom_protocol::{DesyncReport, Side};

use crate::game::{BAD_TICK, Board, Counters, HOSTILE};
use crate::rollbacks::*;

const BUG: &str = "PLANTED_BUG";

macro_rules! trials {
    ($($test:ident,)*) => {
        vec![$(Trial::test(stringify!($test), || {
            $test(&Folder::with_a_match());
            Ok(())
        })),*]
    };
}

fn main() -> ExitCode {
    if let Ok(bug) = std::env::var(BUG) {
        return tickloom_tools::main(Counters::with_bug(&bug), game::bot);
    }
    let trials = trials![
        synctest_names_the_tick_and_the_field,
        only_a_second_process_finds_what_is_fixed_for_one,
        histories_of_two_builds_part_at_the_bad_tick,
        replays_part_where_their_commands_do,
        a_report_is_narrowed_if_its_fault_repeats,
        a_report_whose_fault_does_not_repeat_still_names_the_fields,
        a_cache_that_deep_rollbacks_poison_is_found_from_reports,
        a_cache_that_mispredicted_commands_poison_is_found_from_reports,
        synctest_runs_the_rollbacks_of_a_report,
        tampering_is_suspected_only_once_every_rollback_has_been_run,
        the_work_for_a_false_record_is_bounded,
        users_text_stays_text,
        bad_input_is_refused_and_nothing_is_overwritten,
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

struct Folder(TempDir);

impl Folder {
    /// Holds `match.tkr`, of 90 ticks.
    fn with_a_match() -> Self {
        let folder = Self(TempDir::new().unwrap());
        let passed = folder.json("none", "synctest --seconds 3 --record match.tkr", 0);
        assert_eq!([&passed["ok"], &passed["ticks"]], [&json!(true), &json!(90)]);
        folder
    }

    #[track_caller]
    fn text(&self, bug: &str, arguments: &str, code: i32) -> String {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.env(BUG, bug).current_dir(&self.0).args(arguments.split(' '));
        let output = command.output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{arguments}: {text}");
        text
    }

    #[track_caller]
    fn json(&self, bug: &str, arguments: &str, code: i32) -> Value {
        serde_json::from_str(&self.text(bug, &format!("{arguments} --json"), code)).unwrap()
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// Writes `report.tkd`: at tick 60, player 1 holds a state that `spoil` has changed.
    fn write_report(&self, spoil: fn(&mut Board)) {
        let replay = Replay::from_bytes(&self.read("match.tkr")).unwrap();
        let vote = Tick::new(60);
        let mut playback = Playback::new(Counters::with_bug("none"), &replay).unwrap();
        playback.seek(vote);
        let mut spoiled = tickloom::State::copy(playback.state());
        spoil(&mut spoiled);
        let side = |seat: u8, board: &Board, has_state: bool| Side {
            players: PlayerId::new(seat).into(),
            device: Device { platform: HOSTILE.into(), build: HOSTILE.into(), fingerprint: 1 },
            ballot: Ballot { tick: vote, hash: StateHash(state::hash(vote, board)), outcome: None },
            upheld: seat == 0,
            state: has_state.then(|| state::encode(vote, board)),
            rollbacks: Vec::new(),
        };
        // The honest state is left out, as it is when it came too late.
        let sides = vec![side(0, playback.state(), false), side(1, &spoiled, true)];
        let report = DesyncReport::new(HOSTILE.into(), vote, replay, sides);
        fs::write(self.0.path().join("report.tkd"), report.to_bytes()).unwrap();
    }
}

#[track_caller]
fn assert_fault(found: &Value, tick: u32, path: &str) {
    let actual = [&found["ok"], &found["tick"], &found["fields"][0]["path"]];
    assert_eq!(actual, [&json!(false), &json!(tick), &json!(path)], "{found}");
}

fn synctest_names_the_tick_and_the_field(folder: &Folder) {
    assert_fault(&folder.json("static", "synctest", 1), BAD_TICK, "counters[2]");
    assert_fault(&folder.json("static", "synctest --replay match.tkr", 1), BAD_TICK, "counters[2]");
}

fn only_a_second_process_finds_what_is_fixed_for_one(folder: &Folder) {
    folder.json("process", "synctest --one-process", 0);
    let found = folder.json("process", "synctest", 1);
    assert_fault(&found, BAD_TICK, "counters[2]");
    assert!(found["symptom"].as_str().unwrap().contains("second process"));
}

fn histories_of_two_builds_part_at_the_bad_tick(folder: &Folder) {
    for bug in ["none", "platform"] {
        let outputs = format!("--states {bug}.states --hashes {bug}.hashes --algorithm sha256");
        folder.json(bug, &format!("history match.tkr {outputs}"), 0);
    }
    assert_eq!(folder.json("none", "diff none.hashes platform.hashes", 1)["tick"], BAD_TICK);
    for left in ["none.states", "match.tkr"] {
        let found = folder.json("none", &format!("diff {left} platform.states"), 1);
        assert_eq!(found["tick"], BAD_TICK);
        assert_eq!(found["fields"], json!([{"path": "counters[2]", "left": "7", "right": "8"}]));
    }
    assert_eq!(folder.json("none", "diff none.hashes match.tkr", 0)["equal_ticks"], 91);
}

fn replays_part_where_their_commands_do(folder: &Folder) {
    folder.json("none", "diff match.tkr match.tkr", 0);
    folder.json("none", "synctest --seconds 3 --seed 2 --record other.tkr", 0);
    let first_command = |name| {
        let replay = Replay::from_bytes(&folder.read(name)).unwrap();
        let mut playback = Playback::new(Counters::with_bug("none"), &replay).unwrap();
        while playback.state().counters[0] == 0 && playback.step() {}
        playback.tick().get()
    };
    let tick = first_command("match.tkr").min(first_command("other.tkr"));
    assert_fault(&folder.json("none", "diff match.tkr other.tkr", 1), tick, "counters[0]");
}

fn a_report_is_narrowed_if_its_fault_repeats(folder: &Folder) {
    folder.write_report(|board| board.counters[2] = 99);
    for bug in ["static", "process"] {
        let found = folder.json(bug, "diff report.tkd", 1);
        assert_fault(&found, BAD_TICK, "counters[2]");
        assert_eq!(found["vote"]["tick"], 60);
    }
}

fn a_report_whose_fault_does_not_repeat_still_names_the_fields(folder: &Folder) {
    folder.write_report(|board| board.counters[3] = 5);
    for files in ["report.tkd", "report.tkd report.tkd", "match.tkr report.tkd"] {
        let found = folder.json("none", &format!("diff {files}"), 1);
        assert_eq!(found["tick"], 60);
        assert_eq!(found["fields"], json!([{"path": "counters[3]", "left": "0", "right": "5"}]));
    }
    folder.text("none", "diff report.tkd --html page.html", 1);
    let page = String::from_utf8(folder.read("page.html")).unwrap();
    let top = page.split_once("<h1>").and_then(|(_, rest)| rest.split_once("</h1>")).unwrap().0;
    assert!(top.contains("player 1") && top.ends_with("60, in <code>counters[3]</code>."), "{top}");
    assert!(!page.contains('`') && page.contains("Commands on ticks "), "{page}");

    folder.json("platform", "history report.tkd --hashes phone.txt", 0);
    assert_eq!(folder.json("none", "diff report.tkd phone.txt", 1)["tick"], BAD_TICK);
}

fn users_text_stays_text(folder: &Folder) {
    folder.write_report(|board| board.motto = HOSTILE.into());
    let terminal = folder.text("none", "diff report.tkd --html page.html", 1);
    assert!(terminal.contains(r"</script>\u{1b}[2J"), "{terminal}");
    let page = String::from_utf8(folder.read("page.html")).unwrap();
    assert!(!page.contains("<script") && !page.contains('\u{1b}'));
    // The room, two platforms, two builds, the field, and some commands.
    assert!(page.matches("&lt;script&gt;alert(&#39;&amp;&#39;)").count() > 6);
}

fn bad_input_is_refused_and_nothing_is_overwritten(folder: &Folder) {
    let replay = folder.read("match.tkr");
    fs::write(folder.0.path().join("notes.txt"), "these are my notes").unwrap();
    folder.json("none", "history match.tkr --hashes fnv.txt --algorithm fnv1a", 0);
    folder.json("none", "history match.tkr --hashes xxh.txt", 0);
    for (arguments, message) in [
        ("diff match.tkr", "give a second file"),
        ("diff match.tkr missing.tkr", "`missing.tkr` cannot be read"),
        ("diff notes.txt match.tkr", "`notes.txt` is not a Tickloom replay, desync report"),
        ("diff fnv.txt xxh.txt", "one holds fnv1a hashes and the other xxh3"),
        ("diff match.tkr xxh.txt --html ./match.tkr", "would be overwritten"),
        ("history match.tkr --states match.tkr", "would be overwritten"),
        ("history match.tkr --hashes late.txt --from 500", "has ticks 0 to 90"),
        ("history xxh.txt --hashes again.txt", "is a history already"),
        ("synctest --seconds 0", "shorter than one tick"),
    ] {
        let text = folder.text("none", arguments, 2);
        assert!(text.contains(message), "{arguments}: {text}");
    }
    assert_eq!(folder.read("match.tkr"), replay);
    assert!(!folder.0.path().join("late.txt").exists());
}

//! Planted desyncs: healing, eviction, the referee and disputes.

use tickloom_protocol::DesyncReport;

use crate::support::{Folder, assert_whole, column, counts, sim};

#[test]
fn a_glitch_heals_and_nobody_is_removed() {
    let report = sim("--rtt 100 --fault glitch:2", 0);
    assert_whole(&report);
    assert_eq!(counts(&report, "heals"), [0, 0, 1, 0]);
}

#[test]
fn glitches_without_a_time_strike_one_by_one() {
    let report = sim("--fault glitch:0 --fault glitch:1 --fault glitch:2", 0);
    assert_whole(&report);
    assert_eq!(counts(&report, "heals"), [1, 1, 1, 0]);
}

#[test]
fn a_cheat_is_evicted_and_the_rest_never_stall() {
    let report = sim("--rtt 100 --fault cheat:2", 0);
    assert_eq!(column(&report, "status"), ["finished", "finished", "evicted", "finished"]);
    assert_eq!((&report["in_sync"], &report["ticks"]), (&true.into(), &450.into()));
    assert_eq!(counts(&report, "ticks_stalled"), [0; 4]);
}

#[test]
fn a_referee_evicts_the_cheat_of_two_even_while_its_opponent_is_cut_off() {
    for (cheat, honest) in [(0, 1), (1, 0)] {
        for outage in [String::new(), format!("--fault outage:{honest}@3")] {
            let flags =
                format!("--players 2 --seconds 30 --rtt 60 --fault cheat:{cheat}@3 {outage}");
            let report = sim(&format!("{flags} --referee"), 0);
            assert_eq!(report["players"][cheat]["status"], "evicted");
            assert_eq!(report["players"][honest]["rank"], 1);
            assert_eq!((&report["ending"], &report["in_sync"]), (&"forfeit".into(), &true.into()));
            assert_eq!(report["referee_hash"], report["players"][honest]["hash"]);

            let report = sim(&flags, 1);
            assert_eq!((&report["disputed"], &report["in_sync"]), (&true.into(), &false.into()));
            assert_eq!(column(&report, "status"), ["finished"; 2]);
        }
    }
}

#[test]
fn two_against_two_need_a_referee() {
    let report = sim("--fault cheat:0 --fault cheat:3", 1);
    assert_eq!(report["disputed"], true);
    assert_eq!(column(&report, "status"), ["finished"; 4]);

    let report = sim("--fault cheat:0 --fault cheat:3 --referee", 0);
    assert_eq!(column(&report, "status"), ["evicted", "finished", "finished", "evicted"]);
    assert_eq!(report["in_sync"], true);
}

#[test]
fn kept_reports_hold_states_that_really_differ_and_replace_no_earlier_one() {
    let folder = Folder::new();
    let run = || folder.json("sim --units 100 --seconds 6 --fault glitch:1 --reports kept", 0);
    let paths = [run(), run()].map(|it| it["desync_reports"][0].as_str().unwrap().to_owned());
    assert_ne!(paths[0], paths[1]);
    let sides = DesyncReport::from_bytes(&folder.read(&paths[0])).unwrap().sides;
    assert_ne!(sides[0].state.as_ref().unwrap(), sides[1].state.as_ref().unwrap());
}

//! Matches under the virtual clock, on networks good and bad.

use crate::support::{Folder, assert_whole, column, counts, sim};

#[test]
fn a_bad_network_costs_rollbacks_and_nothing_else() {
    let report = sim("--seconds 30 --rtt 120 --jitter 30 --loss 5", 0);
    assert_whole(&report);
    assert_eq!((&report["ticks"], &report["votes_agreed"]), (&900.into(), &30.into()));
    assert!(counts(&report, "rollbacks").iter().all(|&rollbacks| rollbacks > 100));
    assert!(counts(&report, "commands_sent").iter().all(|sent| (100..=120).contains(sent)));
    assert_eq!(counts(&report, "ticks_stalled"), [0; 4]);
}

#[test]
fn the_same_seed_gives_the_same_report() {
    let report =
        |seed| sim(&format!("--seconds 8 --rtt 90 --loss 9 --fault glitch:0 --seed {seed}"), 0);
    assert_eq!(report(7), report(7));
    assert_ne!(report(7)["hash"], report(8)["hash"]);
}

#[test]
fn the_bytes_on_the_wire_do_not_depend_on_the_units() {
    let report =
        |units| Folder::new().json(&format!("sim --players 2 --seconds 3 --units {units}"), 0);
    let (small, large) = (report(500), report(50_000));
    for field in ["bytes_up", "bytes_down"] {
        let [small, large] = [&small, &large].map(|it| counts(it, field).iter().sum::<u64>());
        assert!(small.abs_diff(large) * 10 < small, "{field}: {small} and {large}");
    }
}

#[test]
fn a_fighters_recorded_traffic_stays_in_sync_for_170_seconds() {
    let folder = Folder::new();
    let rows = (0..500).map(|row| format!("{},{},8\n", row * 20, row % 2));
    folder.write("pad.csv", "ms,player,bytes\n".to_owned() + &rows.collect::<String>());
    let report =
        folder.json("sim --game duel --traffic pad.csv --rtt 100 --loss 5 --seconds 170", 0);
    assert_whole(&report);
    assert_eq!(report["ticks"], 10_200);
    assert!(counts(&report, "commands_sent").iter().all(|sent| (4_150..=4_250).contains(sent)));
}

#[test]
fn commands_come_when_the_recording_says_and_have_its_sizes() {
    let folder = Folder::new();
    folder.write(
        "saved.csv",
        "\u{feff}bytes;ms;player\r\n\r\n300;500;0\r\n40;900;1\r\n2000;9000;1\r\n",
    );
    assert_whole(
        &folder
            .json("sim --units 100 --players 2 --seconds 5 --traffic saved.csv --record m.tkr", 0),
    );
    assert_eq!(counts(&folder.json("replay info m.tkr", 0), "command_bytes"), [300, 40]);
}

#[test]
fn a_stalling_link_holds_nobody_up_and_loses_no_command() {
    let folder = Folder::new();
    folder.write_trace(5_100);
    // The second of these matches ends inside a stall.
    for seconds in [30, 24] {
        let line = format!("sim --units 100 --rtt 80 --link-trace link --seconds {seconds}");
        let report = folder.json(&line, 0);
        assert_whole(&report);
        assert_eq!(counts(&report, "ticks_stalled"), [0; 4]);
        let moved = counts(&report, "commands_moved");
        assert!(moved[..3] == [0; 3] && moved[3] > 10, "{moved:?}");
    }
}

#[test]
fn commands_miss_their_ticks_only_on_a_link_that_is_too_narrow() {
    let moved = |kbits: u32| {
        let line = format!("sim --game duel --seconds 10 --rtt 40 --bandwidth {kbits}");
        counts(&Folder::new().json(&line, 0), "commands_moved")
    };
    assert_eq!(moved(1_000), [0, 0]);
    assert_ne!(moved(16), [0, 0]);
}

#[test]
fn an_outage_of_90_seconds_stalls_only_its_own_player() {
    let report = sim("--seconds 110 --rtt 100 --fault outage:1@10 --outage-seconds 90", 0);
    assert_whole(&report);
    let stalled = counts(&report, "ticks_stalled");
    assert!(stalled[1] > 0 && [stalled[0], stalled[2], stalled[3]] == [0; 3], "{stalled:?}");
    assert!(counts(&report, "commands_moved")[1] > 340, "it plays on while it is cut off");
}

#[test]
fn every_command_lands_wherever_an_outage_falls() {
    for second in 0..12 {
        let flags = format!("--players 2 --seconds 12 --rtt 100 --loss 5 --seed {second}");
        assert_whole(&sim(&format!("{flags} --fault outage:0@{second}"), 0));
    }
}

#[test]
fn lockstep_never_rolls_back() {
    let report = sim("--lockstep --rtt 100 --loss 5", 0);
    assert_whole(&report);
    assert_eq!(counts(&report, "rollbacks"), [0; 4]);
}

#[test]
fn a_leavers_commands_land_and_the_others_play_on() {
    let report = sim("--fault leave:1@4 --rtt 100", 0);
    assert_eq!(column(&report, "status"), ["finished", "left", "finished", "finished"]);
    assert_eq!((&report["in_sync"], &report["ticks"]), (&true.into(), &450.into()));
    assert_eq!(counts(&report, "commands_applied"), counts(&report, "commands_sent"));
}

#[test]
fn one_final_state_is_in_sync_only_with_a_referees() {
    assert_eq!(sim("--players 2 --fault leave:1", 0)["in_sync"], false);
    assert_eq!(sim("--players 2 --fault leave:1 --referee", 0)["in_sync"], true);
}

//! Bad usage, bad input, and what the output is like.

use crate::support::Folder;

#[test]
fn bad_usage_names_the_cause() {
    let folder = Folder::new();
    folder.write("late.csv", "ms,player,bytes\n5,0,9\nsoon,1,9\n");
    folder.write("link.up", "4\n2\n");
    for (line, cause) in [
        ("sim --players 9", "2 to 8 players"),
        ("sim --game duel --units 500", "only for outposts"),
        ("sim --map late.csv", "only for frontier"),
        ("sim --game frontier --map late.csv", "`late.csv` has a fault on line 1"),
        ("sim --game frontier --units 60000", "100 to 50000 units"),
        ("sim --seconds 0", "shorter than one tick"),
        ("sim --seconds NaN", "from 0 to 86400"),
        ("sim --loss 100", "from 0 to 90"),
        ("sim --rtt -1", "from 0 to 5000"),
        ("sim --bandwidth 0", "--bandwidth"),
        ("sim --buffer 200", "required"),
        ("sim --fault hex:1", "glitch, cheat, outage, leave and join"),
        ("sim --fault cheat:4", "names player 4"),
        ("sim --fault cheat:1@15", "ends after 15 s"),
        ("sim --rate 3 --traffic late.csv", "cannot be used with"),
        ("demo --traffic late.csv", "`late.csv` has a fault on line 3: `ms` is \"soon\""),
        ("demo --link-trace link", "`link.up` cannot be used: line 2"),
        ("demo --record nowhere/m.tkr", "its folder does not exist"),
        ("bot localhost:4433", "https://"),
        ("referee localhost:4433", "https://"),
    ] {
        folder.assert_refused(line, cause);
    }
}

#[test]
fn an_error_is_one_json_object_too() {
    let report = Folder::new().json("sim --players 9", 2);
    assert_eq!(report["ok"], false);
    assert!(report["error"].as_str().unwrap().contains("players"));
}

#[test]
fn text_in_a_pipe_has_no_colour() {
    let text = Folder::new().text("--game duel sim --seconds 2");
    assert!(text.contains("In sync.") && !text.contains('\u{1b}'), "{text}");
}

#[test]
fn a_closed_pipe_causes_no_panic_and_loses_no_recording() {
    let folder = Folder::new();
    let mut running = folder.start("sim --units 100 --record m.tkr");
    running.close_output();
    running.finish(0);
    assert_eq!(folder.json("replay info m.tkr", 0)["complete"], true);
}

//! `paths` on a map whose lengths can be worked out by hand.

use serde_json::json;

use crate::support::Folder;

/// The way from one top corner to the other leads under the wall. The last column is cut off.
const MAP: &str = "type octile\nheight 3\nwidth 7\nmap\n..@..@.\n..@..@.\n.....@.\n";

fn folder_with(problems: &[&str]) -> Folder {
    let folder = Folder::new();
    let lines = problems.iter().map(|problem| format!("0 wall.map 7 3 {problem}\n"));
    folder.write("wall.map", MAP);
    folder.write("wall.scen", format!("version 1\n{}", String::from_iter(lines)));
    folder
}

#[test]
fn right_lengths_pass() {
    let folder = folder_with(&["0 0 4 0 6.82843", "0 0 1 1 1.41", "6 0 6 0 0"]);
    let report = folder.json("paths wall.map wall.scen", 0);
    assert_eq!((&report["problems"], &report["wrong"]), (&json!(3), &json!(0)));
    let text = folder.text("paths wall.map wall.scen");
    assert!(text.contains("3 problems") && text.contains("Every length is right"), "{text}");
}

#[test]
fn length_that_is_off_and_goal_that_is_cut_off_are_wrong() {
    let folder = folder_with(&["0 0 0 2 2.009", "0 0 0 2 2.011", "0 0 6 0 6"]);
    let report = folder.json("paths wall.map wall.scen", 1);
    assert_eq!((&report["problems"], &report["wrong"]), (&json!(3), &json!(2)));
    let listed = json!([
        { "problem": 2, "from": [0, 0], "to": [0, 2], "expected": 2.011, "found": 2.0 },
        { "problem": 3, "from": [0, 0], "to": [6, 0], "expected": 6.0, "found": null },
    ]);
    assert_eq!(report["first_wrong"], listed);

    let text = String::from_utf8(folder.start("paths wall.map wall.scen").finish(1).stdout);
    assert!(text.unwrap().contains("no path"));
}

#[test]
fn bad_file_is_refused_by_name_and_line() {
    let folder = folder_with(&["0 0 7 0 7"]);
    folder.write("empty.scen", "version 1\n");
    folder.assert_refused("paths wall.map wall.scen", "`wall.scen` has a fault in line 2");
    folder.assert_refused("paths wall.scen wall.map", "map `wall.scen` has a fault in line 1");
    folder.assert_refused("paths wall.map empty.scen", "`empty.scen` holds no problem");
    folder.assert_refused("paths absent.map wall.scen", "map `absent.map` cannot be read");
}

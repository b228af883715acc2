//! Two pages meet in a lobby, play, keep the replay, and play again.

use serde_json::json;

use crate::*;

#[test]
#[ignore = "run scripts/test-browser"]
fn two_pages_play_save_the_replay_and_have_a_rematch() {
    let ((_server, page), (_relay, url)) = (serve(), start_relay(None));
    let (mut browsers, link) = meet("evening", &format!("{page}#{url}"), 8);
    start_match(&mut browsers);
    let has_ended = |facts: &Facts| facts["status"] == "Ended";
    let ends = browsers.each_mut().map(|browser| browser.wait_for("end", has_ended));
    assert_eq!(ends[0]["hash"], ends[1]["hash"]);

    let [first, second] = &mut browsers;
    let downloads = empty_folder("evening-downloads");
    first.call(
        "Browser.setDownloadBehavior",
        json!({"behavior": "allow", "downloadPath": downloads}),
    );
    first.press("Save the replay");
    let file = downloads.join("outposts.tkr");
    first.wait_for("download", |_| file.exists());

    first.press("Rematch");
    second.press("Rematch");
    start_match(&mut browsers);
    let again = browsers.each_mut().map(|browser| browser.wait_for("second end", has_ended));
    assert_eq!((&again[0]["hash"], again[0]["round"].as_str()), (&again[1]["hash"], "1"));
    assert_ne!(again[0]["hash"], ends[0]["hash"], "a rematch has a new seed");

    // Neither a reload of the result nor the old link makes a new room.
    let [first, second] = &mut browsers;
    first.reload();
    let reloaded =
        first.wait_for("result", |facts| has_ended(facts) || facts["card"].contains("is over"));
    assert!(!reloaded["card"].contains("Waiting"), "{reloaded:#?}");
    for browser in [&mut *first, &mut *second] {
        browser.press("Menu");
        browser.wait_for("menu", |facts| facts["screen"] == "menu");
    }
    second.open("about:blank");
    second.open(&link);
    second.wait_for_card("This match is over");

    first.pick_file(&file);
    let replay = first.wait_for("replay", |facts| facts["screen"] == "replay");
    assert_eq!((number(&replay, "first"), number(&replay, "last")), (0, 8 * 30));
    let verified = first_json(&mut Process::start(tickloom(&["replay", "verify"]).arg(&file)));
    assert_eq!(verified["hash"], ends[0]["hash"], "{verified}");
}

//! The page plays beside a native bot, through a reload, in each browser and over each transport.

use std::path::Path;

use serde_json::json;

use crate::firefox::Firefox;
use crate::*;

/// Long enough for a slow machine to load the page a second time while the match runs.
const MATCH_SECONDS: u64 = 60;
/// Where the seats of a two-player map start, as shares of its width.
const HOMES: [f64; 2] = [160.0 / 1400.0, 1240.0 / 1400.0];

/// Sends troops from the page's home to its enemy's, and waits until the relay has logged that.
fn attack_by_clicks(browser: &mut impl Browser, facts: &Facts) {
    let view: Vec<f64> = facts["view"].split(' ').map(|part| part.parse().unwrap()).collect();
    let seat = number(facts, "player") as usize;
    for home in [HOMES[seat], HOMES[1 - seat]] {
        browser.click([view[0] + home * view[2], view[1] + view[3] / 2.0]);
    }
    browser.wait_for("command in the log", |now| number(now, "applied") > number(facts, "applied"));
}

fn play_beside_a_bot(mut browser: impl Browser, transport: &str) {
    let (_server, page) = serve();
    let (_relay, url) = start_relay(None);
    browser.open(&format!("{page}#{url}&units=500&seconds={MATCH_SECONDS}"));
    let link = browser.wait_for_card("Waiting for a player")["link"].clone();

    let replay = empty_folder(transport).join("match.tkr");
    let mut bot =
        Process::start(tickloom(&["bot", &link, "--rate", "0.5", "--record"]).arg(&replay));
    browser.wait_for_card("Everyone is here");
    browser.press("Ready");
    let before = browser.wait_for("match", |facts| is_playing(facts) && number(facts, "tick") > 30);
    assert!(before["whereabouts"].ends_with(transport), "{before:#?}");
    attack_by_clicks(&mut browser, &before);

    browser.reload();
    let after = browser.wait_for("resumed match", |facts| {
        is_playing(facts) && number(facts, "tick") > number(&before, "tick")
    });
    assert_eq!(after["player"], before["player"]);
    assert!(after["whereabouts"].ends_with(transport), "{after:#?}");
    attack_by_clicks(&mut browser, &after);

    let end = browser.wait_for("end", |facts| facts["status"] == "Ended");
    let report = first_json(&mut bot);
    assert_eq!(report["players"][0]["hash"], end["hash"], "{report}");
    assert_eq!(
        (&report["ticks"], &report["disputed"]),
        (&json!(MATCH_SECONDS * 30), &json!(false))
    );
    assert_eq!(end["heals"], "0");
    assert_eq!(
        commands_in(&replay, number(&end, "player")),
        2,
        "one before the reload and one after"
    );
    println!("over {transport}, the page and the bot both ended on {}", end["hash"]);

    browser.open(&page);
    browser.wait_for("menu", |facts| facts["screen"] == "menu");
    browser.pick_file(&replay);
    browser.wait_for("replay", |facts| facts["screen"] == "replay" && number(facts, "tick") > 10);
}

fn commands_in(replay: &Path, seat: u64) -> u64 {
    let info = first_json(&mut Process::start(tickloom(&["replay", "info"]).arg(replay)));
    info["players"][seat as usize]["commands"].as_u64().unwrap_or_else(|| panic!("{info}"))
}

#[test]
#[ignore = "run scripts/test-browser"]
fn page_and_bot_agree_over_webtransport() {
    play_beside_a_bot(Chromium::start(&empty_folder("modern")), "WebTransport");
}

#[test]
#[ignore = "run scripts/test-browser"]
fn a_browser_without_webtransport_falls_back_to_websocket() {
    let mut browser = Chromium::start(&empty_folder("older"));
    browser.call(
        "Page.addScriptToEvaluateOnNewDocument",
        json!({"source": "delete window.WebTransport"}),
    );
    play_beside_a_bot(browser, "WebSocket");
}

#[test]
#[ignore = "run scripts/test-browser"]
fn firefox_and_bot_agree_over_webtransport() {
    play_beside_a_bot(Firefox::start(&empty_folder("firefox")), "WebTransport");
}

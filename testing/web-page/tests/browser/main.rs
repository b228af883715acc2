//! The page in a real browser, on a real relay, beside a native bot. `scripts/test-browser` builds
//! what these need and runs them.
#![cfg(unix)]

mod browser;
mod chromium;
mod firefox;
mod process;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use self::browser::{Browser, Facts};
use self::chromium::Chromium;
use self::firefox::Firefox;
use self::process::Process;

/// Long enough for a slow machine to load the page a second time while the match runs.
const MATCH_SECONDS: u64 = 60;
/// Where the seats of a two-player map start, as shares of its width.
const HOMES: [f64; 2] = [160.0 / 1400.0, 1240.0 / 1400.0];

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run scripts/test-browser"))
}

/// What a test leaves here stays until its next run, to be looked at if it fails.
fn empty_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("browser").join(name);
    std::fs::remove_dir_all(&folder).ok();
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

fn tickloom(arguments: &[&str]) -> Command {
    let mut command = Command::new(setting("TICKLOOM_BIN"));
    command.arg("--json").args(arguments);
    command
}

fn first_json(process: &mut Process) -> Value {
    serde_json::from_str(&process.output(b'\n').next()).unwrap()
}

/// Returns the server and the page's URL.
fn serve() -> (Process, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickloom-web-page"));
    let mut server =
        Process::start(command.args(["serve", &setting("SITE"), "--listen", "127.0.0.1:0"]));
    let url = server.output(b'\n').next();
    (server, url)
}

fn number(facts: &Facts, name: &str) -> u64 {
    facts[name].parse().unwrap()
}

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
    let mut relay = Process::start(&mut tickloom(&["relay", "--listen", "127.0.0.1:0"]));
    let url = first_json(&mut relay)["url"].as_str().unwrap().to_owned();

    let replay = empty_folder(transport).join("match.tkr");
    let mut bot =
        tickloom(&["bot", &url, "--room", "cross-play", "--units", "500", "--rate", "0.5"]);
    bot.args(["--seconds", &MATCH_SECONDS.to_string(), "--record"]).arg(&replay);
    let mut bot = Process::start(&mut bot);

    let is_playing = |facts: &Facts| {
        facts.get("status").is_some_and(|it| it == "Playing" || it.starts_with("CatchingUp"))
    };
    // Whichever of the two comes first creates the room, on the same terms.
    browser.open(&format!("{page}#{url}&room=cross-play&units=500&seconds={MATCH_SECONDS}"));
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

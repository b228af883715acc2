//! The page in a real browser, on a real relay. `scripts/test-browser` builds
//! what these need and runs them.
#![cfg(unix)]

mod browser;
mod chromium;
mod evening;
mod firefox;
mod other_end;
mod process;
mod with_bot;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use self::browser::{Browser, Facts};
use self::chromium::Chromium;
use self::process::Process;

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

/// Returns the relay and its URL. With the same `folder` it comes back at the same URL.
fn start_relay(folder: Option<&Path>) -> (Process, String) {
    let mut command = tickloom(&["relay", "--listen", "127.0.0.1:0"]);
    command.args(folder.iter().flat_map(|folder| ["--replays".as_ref(), folder.as_os_str()]));
    let mut relay = Process::start(&mut command);
    let url = first_json(&mut relay)["url"].as_str().unwrap().to_owned();
    (relay, url)
}

fn is_playing(facts: &Facts) -> bool {
    facts.get("status").is_some_and(|it| it == "Playing" || it.starts_with("CatchingUp"))
}

/// Two browsers in the lobby of a small match that lasts `seconds`, and the link that the first has shown.
fn meet(test: &str, address: &str, seconds: u32) -> ([Chromium; 2], String) {
    let [mut first, mut second] =
        ["first", "second"].map(|name| Chromium::start(&empty_folder(&format!("{test}-{name}"))));
    first.open(&format!("{address}&units=100&seconds={seconds}"));
    let link = first.wait_for_card("Waiting for a player")["link"].clone();
    second.open(&link);
    ([first, second], link)
}

fn start_match(browsers: &mut [Chromium; 2]) {
    for browser in browsers.iter_mut() {
        browser.wait_for_card("Everyone is here");
        browser.press("Ready");
    }
    browsers.iter_mut().for_each(|browser| _ = browser.wait_for("match", is_playing));
}

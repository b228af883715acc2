//! `relay`, `token` and `load`, as processes.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use tickloom::{Ending, GameInfo, RefusalReason, Setup};
use tickloom_load::{Client, ClientSet};
use tickloom_protocol::Header;
use tickloom_protocol::wire::Farewell;

use crate::support::{Folder, wait_until};

const KEY: &str = "a key of more than thirty-two bytes";

/// A relay whose log goes to `relay.log`. Dropping it is `kill -9`.
struct Server {
    process: Child,
    url: String,
}

impl Server {
    fn start(folder: &Folder, flags: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tickloom"));
        command.args(["relay", "--json"]).args(flags.split_whitespace());
        let log = std::fs::File::create(folder.path("relay.log")).unwrap();
        let command = command.current_dir(folder.path("")).stdout(Stdio::piped()).stderr(log);
        let (mut process, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let url = serde_json::from_str::<Value>(&line).unwrap()["url"].as_str().unwrap().into();
        Self { process, url }
    }

    /// Two players in a match with no end.
    fn fill(&self) -> ClientSet {
        let mut clients = ClientSet::new(&self.url, Duration::ZERO).unwrap();
        (0..2).for_each(|_| _ = clients.add(&self.url, player()).unwrap());
        play_until(&mut clients, |clients| clients.iter().all(Client::is_playing));
        clients
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn player() -> Client {
    Client::new(Some("final"), &Header::new(&GameInfo::new("dice", 1), Setup::new(1, 2)))
}

#[track_caller]
fn play_until(clients: &mut ClientSet, mut is_done: impl FnMut(&mut ClientSet) -> bool) {
    let deadline = clients.now() + Duration::from_secs(90);
    while !is_done(clients) {
        assert!(clients.now() < deadline, "it did not happen in time");
        clients.turn(|_, _| {});
    }
}

/// Both give a command on every other turn until each has given `count`, and stop in mid-flight.
fn give_commands(clients: &mut ClientSet, count: u32) {
    play_until(clients, |clients| {
        let (now, player) = (clients.now(), usize::from(clients[0].given > clients[1].given));
        if clients[player].given <= clients[player].read.iter().min().unwrap() + 2 {
            clients[player].command(now, format!("{now:?}").into());
        }
        clients[1].given == count
    });
}

#[test]
fn relay_that_is_killed_again_and_again_loses_and_doubles_no_command() {
    let folder = Folder::new();
    let mut server = Server::start(&folder, "--replays matches");
    let (mut clients, url) = (server.fill(), server.url.clone());
    for count in [30, 60, 90] {
        give_commands(&mut clients, count);
        drop(server);
        server = Server::start(&folder, "--replays matches");
        assert_eq!(server.url, url);
    }
    play_until(&mut clients, |clients| clients.iter().all(|client| client.read == [90, 90]));
    clients[0].quit();
    play_until(&mut clients, |clients| clients[1].result.is_some());
    assert_eq!(clients[1].result.as_ref().unwrap().ending, Ending::Forfeit);
    assert!(clients.iter().all(|client| client.faults == 0));

    let result = || {
        let mut paths = folder.path("matches").read_dir().unwrap().map(|it| it.unwrap().path());
        paths.find(|path| path.extension().is_some_and(|it| it == "json"))
    };
    wait_until(|| result().is_some());
    let result: Value = serde_json::from_slice(&std::fs::read(result().unwrap()).unwrap()).unwrap();
    assert_eq!([&result["players"][0]["commands"], &result["players"][1]["commands"]], [90, 90]);
    assert_eq!(result["desynced"], false);
}

#[cfg(unix)]
#[test]
fn sigterm_lets_the_match_finish_and_then_ends_the_process() {
    use rustix::process::{Pid, Signal, kill_process};

    let folder = Folder::new();
    let mut server = Server::start(&folder, "--log-format json");
    let mut clients = server.fill();
    kill_process(Pid::from_child(&server.process), Signal::TERM).unwrap();
    let log = || String::from_utf8(folder.read("relay.log")).unwrap();
    play_until(&mut clients, |_| log().contains(r#""message":"draining","rooms":1"#));
    give_commands(&mut clients, 50);
    clients[0].quit();
    play_until(&mut clients, |_| server.process.try_wait().unwrap().is_some());
    let ended = log().lines().find(|line| line.contains("match ended")).unwrap().to_owned();
    let ended: serde_json::Value = serde_json::from_str(&ended).unwrap();
    assert!(ended["tick"].is_u64() && !ended["room"].as_str().unwrap().contains('"'), "{ended}");
    assert!(server.process.wait().unwrap().success());
    assert_eq!(clients[1].result.as_ref().unwrap().ending, Ending::Forfeit);
}

#[cfg(unix)]
#[test]
fn sighup_reloads_keys_and_a_bad_file_changes_nothing() {
    use rustix::process::{Pid, Signal, kill_process};

    let folder = Folder::new();
    folder.write("old", KEY);
    folder.write("new", KEY.to_uppercase());
    folder.write("relay.toml", "key-file = 'old'\n");
    let server = Server::start(&folder, "--config relay.toml");
    let mut clients = ClientSet::new(&server.url, Duration::ZERO).unwrap();
    let mut admits = |flags: &str| {
        let mut client = player();
        client.hello.token = Some(folder.text(&format!("token --room final --key-file {flags}")));
        let it = clients.add(&server.url, client).unwrap();
        play_until(&mut clients, |all| all[it].seat.is_some() || all[it].farewell.is_some());
        clients[it].seat.is_some()
    };
    let reload = |settings: &str, said: &str| {
        folder.write("relay.toml", settings);
        kill_process(Pid::from_child(&server.process), Signal::HUP).unwrap();
        wait_until(|| String::from_utf8_lossy(&folder.read("relay.log")).contains(said));
    };
    reload("key-file = 'absent'", "`absent` cannot be read");
    reload("", "to gain or lose a key for tokens, restart");
    assert_eq!(["new", "old"].map(&mut admits), [false, true]);
    reload(
        "key-file = 'new'\ntoken-issuer = 'us'\nmax-rooms = 5",
        "restart settings=\"max-rooms\"",
    );
    assert_eq!(
        ["old --issuer us", "new", "new --issuer us"].map(&mut admits),
        [false, false, true]
    );
}

#[test]
fn relay_says_which_damaged_file_has_changed_its_url() {
    let folder = Folder::new();
    let start = |said: &[&str]| {
        let server = Server::start(&folder, "--replays matches");
        let log = || String::from_utf8(folder.read("relay.log")).unwrap();
        wait_until(|| log().contains("listening"));
        assert!(said.iter().all(|it| log().contains(it)), "{}", log());
        assert_eq!(log().contains("URL"), !said.is_empty(), "{}", log());
        server.url.clone()
    };
    assert_eq!(start(&[]), start(&[]));
    for name in ["identity.pem", "port"] {
        let path = format!("matches/private/{name}");
        folder.write(&path, "\0\0");
        start(&[&format!("{name} cause=it is damaged")]);
        assert_eq!(folder.read(&format!("{path}.damaged")), b"\0\0");
    }
    std::fs::remove_file(folder.path("matches/private/identity.pem")).unwrap();
    start(&["the URL has changed since the last start"]);
}

#[test]
fn ping_names_the_nearest_relay_and_why_another_cannot_be_reached() {
    let folder = Folder::new();
    folder.write("key", KEY);
    let server = Server::start(&folder, "--key-file key");
    let (base, _) = server.url.split_once("cert=").unwrap();
    let report = folder.json(&format!("ping {base}cert={} {}", "0".repeat(64), server.url), 0);
    assert_eq!(report["nearest"], 1);
    assert!(report["relays"][0]["failure"].as_str().unwrap().contains("certificate"));
}

#[test]
fn minted_tokens_are_taken_or_refused_by_name_and_never_logged() {
    let folder = Folder::new();
    folder.write("key", format!("{KEY}\r\n"));
    folder.write("other", KEY.to_uppercase());
    folder.write("relay.toml", "key-file = 'key'\nlog-level = 'debug'\n");
    let server = Server::start(&folder, "--config relay.toml");
    let mut clients = ClientSet::new(&server.url, Duration::ZERO).unwrap();
    for (flags, expected) in [
        ("key --room final --expires-in -5", Some(RefusalReason::TokenExpired)),
        ("other --room final", Some(RefusalReason::TokenForged)),
        ("key --room semifinal", Some(RefusalReason::TokenRoom)),
        ("key --room final --role spectator", Some(RefusalReason::TokenRole)),
        ("key --room final --players 2", Some(RefusalReason::Game)),
        ("key --room final --seats 1", None),
    ] {
        let mut client = player();
        client.hello.token = Some(folder.text(&format!("token --key-file {flags}")));
        let it = clients.add(&server.url, client).unwrap();
        play_until(&mut clients, |clients| {
            clients[it].seat.is_some() || clients[it].farewell.is_some()
        });
        let reason = match &clients[it].farewell {
            Some(Farewell::Refused { refusal }) => Some(refusal.reason()),
            _ => None,
        };
        assert_eq!(reason, expected, "{flags}");
    }
    let log = || String::from_utf8(folder.read("relay.log")).unwrap();
    wait_until(|| log().matches("refused a client").count() == 5);
    assert!(!log().contains(KEY) && !log().contains("eyJ"));
    assert!(!folder.text("relay --config relay.toml --check").contains(KEY));
}

#[test]
fn load_follows_a_traffic_file_and_sees_what_the_relay_costs() {
    let folder = Folder::new();
    folder.write("key", KEY);
    folder.write("traffic.csv", "ms,player,bytes\n0,0,20\n500,0,3000\n250,1,1\n");
    let server = Server::start(&folder, "--key-file key");
    let line = format!("load {} --connections 7 --room-size 2 --seconds 2", server.url);
    let report = folder.json(&format!("{line} --key-file key --traffic traffic.csv --rtt 40"), 0);
    assert_eq!([&report["players"], &report["lost"]], [8, 0]);
    assert_eq!(report["deliveries"], report["commands"]);
    assert!((12..=26).contains(&report["commands"].as_u64().unwrap()), "{report}");
    assert_eq!(report["relay"]["bytes_per_player"].is_u64(), cfg!(target_os = "linux"));
    folder.assert_refused(&line, "token missing");
}

#[test]
fn bad_settings_say_what_to_do() {
    let folder = Folder::new();
    folder.write("short", "secret");
    folder
        .write("jwk", format!(r#"{{"kty": "OKP", "crv": "Ed25519", "x": "{}"}}"#, "A".repeat(43)));
    folder.write("relay.toml", "threads = 2\nlisten = 4433\n");
    for (line, cause) in [
        ("relay --check --listen 0.0.0.0:0", "`--open`"),
        ("relay --check --key-file short", "`short` cannot be used: a key needs at least 32 bytes"),
        (
            &format!("relay --check --key-file {}", "9f".repeat(32)),
            "looks like a key, so it is not shown",
        ),
        ("relay --check --config relay.toml", "line 2: `listen` must be a string"),
        ("relay --check --cert-file short", "`cert-file` and `cert-key-file` go together"),
        ("relay --check --max-rooms 0", "the limit on rooms is 0"),
        ("relay --check --public-address https://relay.example", "not HOST or HOST:PORT"),
        ("relay --check --trusted-proxy ::1,proxy", "`trusted-proxy`: \"proxy\" is no address"),
        ("relay --check --public-key-file short", "`short` cannot be used: it holds no public key"),
        ("relay --check --key-file jwk", "it is a public key"),
        ("relay --check --cert-file short --cert-key-file short", "holds no certificate"),
        ("relay --cert-file short --cert-key-file short", "holds no certificate"),
        ("relay --redis http://:hunter2@localhost", "Redis's URL is not redis://HOST:PORT"),
        ("token --room final", "give the relay's key"),
        ("load localhost", "https://HOST:PORT"),
    ] {
        folder.assert_refused(line, cause);
    }
}

#[test]
fn check_shows_every_setting_that_was_given_but_no_password() {
    let folder = Folder::new();
    folder.write("key", KEY);
    let line = "relay --check --drain-seconds 77 --webhook http://127.0.0.1:1/hunter2 --webhook-key-file key";
    let text = folder.text(line);
    assert!(text.contains("drain-seconds = 77") && text.contains("webhook = "), "{text}");
    assert!(!text.contains("hunter2"), "{text}");
    assert_eq!(folder.json(line, 0)["settings"]["log-format"], "text");
}

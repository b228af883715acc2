//! A relay's result still holds all that a result of version 1 held.

use std::path::Path;
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use outposts::{Options, Outposts};
use serde_json::Value;
use tickloom::{Game, Join, PlayerId, Setup, Tampering, Tick};
use tickloom_net::Session;
use tickloom_relay::{Config, Key, Relay, Token, TokenRole};

use crate::fixtures::fixture;

/// These differ from one match to the next, so only their types are compared.
const VARYING: [&str; 8] =
    ["id", "ended_at", "hash", "votes_agreed", "replay", "rank", "commands", "votes_lost"];
const CHEAT: PlayerId = PlayerId::new(2);
const LEAVER: PlayerId = PlayerId::new(3);

/// Plays a match like the fixture's, and returns the result that the relay stored.
fn play() -> Value {
    let (folder, mut config) = (tempfile::tempdir().unwrap(), Config::default());
    config.folder = Some(folder.path().into());
    let key = Key::generate();
    config.operations.token_keys = vec![key.clone()];
    let relay = Relay::start(config).unwrap();

    let mut rules = Outposts.info().rules().clone();
    (rules.last_tick, rules.hash_interval) = (Some(Tick::new(240)), 5);
    let options = Options::default().with_units(100).with_endless(true);
    let setup = Setup::new(1, 4).with_options(options.encode());
    let join = Join::player().room("pinned").or_create(setup).rules(rules);
    let token = Token::new(TokenRole::Player, SystemTime::now() + Duration::from_secs(600));
    let mut sessions = [0, 1, 2, 3].map(|seat| {
        let token = token.clone().with_room("pinned").with_seats([seat]);
        let join = join.clone().token(token.with_subject(format!("account-{seat}")).sign(&key));
        Session::<Outposts>::connect(Outposts, &relay.url(), join).unwrap()
    });

    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        let is_cheat_out = sessions.iter().any(|session| session.status().is_over());
        for session in &mut sessions {
            session.update();
            match session.player() {
                _ if session.status().is_over() => {}
                Some(CHEAT) => session.corrupt(Tampering::Always),
                Some(LEAVER) if is_cheat_out => session.quit(),
                _ => {}
            }
        }
        if let Some(result) = stored_result(folder.path()) {
            return result;
        }
        assert!(Instant::now() < deadline, "the relay stored no result");
        thread::sleep(Duration::from_millis(10));
    }
}

fn stored_result(folder: &Path) -> Option<Value> {
    let mut paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let path = paths.find(|path| path.extension().is_some_and(|it| it == "json"))?;
    Some(serde_json::from_slice(&fs::read(path).unwrap()).unwrap())
}

/// Objects may have gained keys. All else must be as it was.
fn assert_holds(present: &Value, pinned: &Value, path: &str) {
    match (present, pinned) {
        (Value::Object(present), Value::Object(pinned)) => {
            for (key, pinned) in pinned {
                let present = present.get(key).unwrap_or_else(|| panic!("{path} has lost `{key}`"));
                assert_holds(present, pinned, &format!("{path}.{key}"));
            }
        }
        (Value::Array(present), Value::Array(pinned)) => {
            assert_eq!(present.len(), pinned.len(), "the length of {path}");
            for (index, (present, pinned)) in present.iter().zip(pinned).enumerate() {
                assert_holds(present, pinned, &format!("{path}[{index}]"));
            }
        }
        _ if VARYING.iter().any(|key| path.ends_with(&format!(".{key}"))) => {
            let kind = |value: &Value| (value.is_string(), value.is_u64());
            assert_eq!(kind(present), kind(pinned), "{path} is {present}, and was {pinned}");
        }
        _ => assert_eq!(present, pinned, "{path}"),
    }
}

#[test]
fn result_has_every_key_that_it_had_with_the_same_meaning() {
    let present = play();
    for path in ["v1/result.json", "0.2/result.json"] {
        assert_holds(&present, &serde_json::from_slice(&fixture(path)).unwrap(), path);
    }
}

//! Who gets in.

use std::time::{Duration, SystemTime};

use data_encoding::BASE64URL_NOPAD;
use ring::hmac;
use tickloom_load::{Client, ClientSet};
use tickloom_protocol::wire::Role;
use tickloom_protocol::{Features, Rules, SpeedControl};
use tickloom_protocol::{PlayerId, RefusalReason, SavedMatch, Seat, SeatKind, Setup, Tick};
use tickloom_relay::{CertificateFiles, Config, Key, Relay};
use tickloom_relay::{Token, TokenRole};

use crate::support::*;

const SECRET: &str = "0123456789abcdef0123456789abcdef";

fn key() -> Key {
    Key::new(SECRET).unwrap()
}

fn guarded() -> (Relay, ClientSet) {
    start(|config| config.operations.token_keys = vec![Key::generate(), key()])
}

fn token(role: TokenRole) -> Token {
    Token::new(role, SystemTime::now() + Duration::from_secs(600))
}

fn bearing(mut client: Client, token: String) -> Client {
    client.hello.token = Some(token);
    client
}

fn player() -> Client {
    Client::new(Some("final"), &endless(2))
}

/// As a backend with no library of ours would make it.
fn by_hand(claims: &str) -> String {
    let parts = [r#"{"alg":"HS256"}"#, claims].map(|part| BASE64URL_NOPAD.encode(part.as_bytes()));
    let (signed, key) = (parts.join("."), hmac::Key::new(hmac::HMAC_SHA256, SECRET.as_bytes()));
    format!("{signed}.{}", BASE64URL_NOPAD.encode(hmac::sign(&key, signed.as_bytes()).as_ref()))
}

#[test]
fn each_bad_token_is_refused_with_its_own_reason() {
    let (relay, mut clients) = guarded();
    let good = token(TokenRole::Player).with_room("final");
    let expired = Token::new(TokenRole::Player, SystemTime::now() - Duration::from_secs(2));
    let cases = [
        (expired.with_room("final").sign(&key()), RefusalReason::TokenExpired),
        (by_hand(r#"{"exp":9e9,"nbf":8e9,"room":"final"}"#), RefusalReason::TokenExpired),
        (good.sign(&Key::generate()), RefusalReason::TokenForged),
        ("not a token".into(), RefusalReason::TokenForged),
        (good.clone().with_room("other").sign(&key()), RefusalReason::TokenRoom),
        (token(TokenRole::Player).sign(&key()), RefusalReason::TokenRoom),
        (token(TokenRole::Spectator).with_room("final").sign(&key()), RefusalReason::TokenRole),
        (good.clone().with_game("dice", 2).sign(&key()), RefusalReason::Version),
        (by_hand(r#"{"room":"final"}"#), RefusalReason::Malformed),
        (by_hand(r#"{"exp":9e9,"room":"final","rules":{"grace":1}}"#), RefusalReason::Malformed),
    ];
    // Once before the room exists, and once after.
    for _ in 0..2 {
        for (token, reason) in cases.clone() {
            assert_eq!(refusal(&mut clients, &relay, bearing(player(), token)), Some(reason));
        }
        assert_eq!(refusal(&mut clients, &relay, player()), Some(RefusalReason::TokenMissing));
        let referee = bearing(with_role(Role::Referee, Some("final")), good.sign(&key()));
        assert_eq!(refusal(&mut clients, &relay, referee), Some(RefusalReason::TokenRole));
        assert_eq!(refusal(&mut clients, &relay, bearing(player(), good.sign(&key()))), None);
    }
}

#[test]
fn token_with_a_setup_leaves_the_rules_to_the_game_and_takes_no_saved_match() {
    let (relay, mut clients) = guarded();
    let mut terms = endless(2);
    terms.rules.hash_interval = 7;
    let token = token(TokenRole::Player).with_room("final").with_setup(&terms.setup).sign(&key());
    let mut first = bearing(Client::new(None, &terms), token.clone());
    first.hello.proposal = None;
    assert_eq!(refusal(&mut clients, &relay, first), None);
    assert_eq!(clients[0].header.as_ref().unwrap().rules, terms.rules);

    terms.saved =
        Some(SavedMatch { tick: Tick::new(30), state: vec![30, 0, 0, 0], ..SavedMatch::default() });
    let second = bearing(Client::new(None, &terms), token);
    assert_eq!(refusal(&mut clients, &relay, second), Some(RefusalReason::Malformed));
}

#[test]
fn token_decides_room_seat_setup_and_rules_whatever_the_player_proposes() {
    let (relay, mut clients) = guarded();
    let claims = r#"{"exp": 9000000000, "sub": "anyone", "room": "cup", "seats": [1],
        "setup": {"seed": 42, "options": "bWFw",
                  "seats": [{"team": 0}, {"team": 1, "loadout": "/w"}, {"team": 1, "kind": "drop_in"}]},
        "rules": {"grace_ms": 250}}"#;
    let client = bearing(Client::new(None, &lasting(8, 1)), by_hand(claims));
    assert_eq!(refusal(&mut clients, &relay, client), None);

    let seats =
        [Seat::new(0), Seat::new(1).with_loadout([255]), Seat::new(1).with_kind(SeatKind::DropIn)];
    let header = clients[0].header.clone().unwrap();
    assert_eq!(header.setup, Setup::from_seats(42, seats).with_options("map"));
    assert_eq!((header.rules.grace, header.rules.last_tick), (Duration::from_millis(250), None));
    assert_eq!(clients[0].hello.room.as_deref(), Some("cup"));
    assert_eq!(clients[0].seat, Some(PlayerId::new(1)));

    let same = token(TokenRole::Player).with_setup(&header.setup).with_rules(&header.rules);
    let client = bearing(player(), same.with_room("final").sign(&key()));
    assert_eq!(refusal(&mut clients, &relay, client), None);
    assert_eq!(clients[1].header, Some(header));
}

#[test]
fn seat_secret_outlasts_the_token_but_makes_no_referee() {
    let (relay, mut clients) = guarded();
    for _ in 0..2 {
        let token = token(TokenRole::Player).with_room("final").sign(&key());
        clients.add(&relay.url(), bearing(player(), token)).unwrap();
    }
    exchange(&mut clients, &[0, 1]);
    clients[0].hello.token = None;
    clients.disconnect(0);
    exchange(&mut clients, &[0, 1]);

    let mut referee = with_role(Role::Referee, Some("final"));
    referee.hello.secret = clients[0].hello.secret;
    assert_eq!(refusal(&mut clients, &relay, referee), Some(RefusalReason::TokenMissing));
}

#[test]
fn listening_beyond_loopback_needs_a_key_or_the_word_open() {
    let mut config = Config::default();
    config.listen = "0.0.0.0:0".parse().unwrap();
    assert!(Relay::start(config).unwrap_err().to_string().contains("beyond loopback"));
}

#[test]
fn certificate_files_are_read_again_and_a_bad_pair_is_not_used() {
    let folder = tempfile::tempdir().unwrap();
    let [chain, key] = ["chain.pem", "key.pem"].map(|name| folder.path().join(name));
    let pair = || rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let (old, new) = (pair(), pair());
    std::fs::write(&chain, old.cert.pem()).unwrap();
    std::fs::write(&key, old.signing_key.serialize_pem()).unwrap();
    let files = CertificateFiles::new(&chain, &key);
    let (relay, mut clients) = start(|config| config.certificate = Some(files));
    assert!(!relay.url().contains("cert="));
    let pinned = |certificate: &rcgen::Certificate| {
        let hash = ring::digest::digest(&ring::digest::SHA256, certificate.der());
        format!("{}&cert={}", relay.url(), data_encoding::HEXLOWER.encode(hash.as_ref()))
    };

    std::fs::write(&chain, new.cert.pem()).unwrap();
    until(&mut clients, |clients| clients.now() > Duration::from_millis(2_500));
    clients.add(&pinned(&old.cert), player()).unwrap();
    until(&mut clients, |clients| clients[0].seat.is_some());

    std::fs::write(&key, new.signing_key.serialize_pem()).unwrap();
    clients.add(&pinned(&new.cert), player()).unwrap();
    exchange(&mut clients, &[0, 1]);
}

#[test]
fn client_of_the_first_release_is_refused_by_name_only_where_it_lacks_something() {
    let (relay, mut clients) = start(|_| {});
    type Change = fn(&mut Rules);
    let rules: [(&str, Change); 6] = [
        ("lobby", |it| it.lobby = true),
        ("loading", |it| it.load_time = Some(Duration::from_secs(5))),
        ("rematch", |it| it.rematch_time = Duration::from_secs(5)),
        ("speed", |it| it.speed_control = SpeedControl::Owner),
        ("server_commands", |it| it.server_commands = true),
        ("recorded_text", |it| it.record_chat = true),
    ];
    for (feature, change) in rules {
        let mut terms = endless(2);
        change(&mut terms.rules);
        let mut creator = Client::new(Some(feature), &terms);
        creator.hello.features = Features::all();
        assert_eq!(refusal(&mut clients, &relay, creator), None);

        let old = clients.add(&relay.url(), Client::new(Some(feature), &endless(2))).unwrap();
        until(&mut clients, |clients| clients[old].farewell.is_some());
        let said = format!("{:?}", clients[old].farewell);
        assert!(said.contains("Feature") && said.contains(feature), "{said}");
    }
}

#[test]
fn claims_about_the_player_are_checked_and_a_backends_own_are_left_alone() {
    let (relay, mut clients) = guarded();
    let long = format!(r#""sub": "{}""#, "x".repeat(257));
    for (room, (claims, expected)) in (0..).zip([
        (r#""sub": 76561197960287930, "name": {"first": "A"}, "owner": "us", "party": 3"#, None),
        (r#""sub": null, "name": null, "lobby_locks": ["team", "options"]"#, None),
        (r#""lobby_locks": ["colour"]"#, Some(RefusalReason::Malformed)),
        (r#""lobby_loadout": "not base64!""#, Some(RefusalReason::Malformed)),
        (&long, Some(RefusalReason::Malformed)),
    ]) {
        let token = by_hand(&format!(r#"{{"exp": 9e9, "room": "{room}", {claims}}}"#));
        let client = bearing(Client::new(None, &endless(2)), token);
        assert_eq!(refusal(&mut clients, &relay, client), expected, "{claims}");
    }
}

#[test]
fn clients_of_the_first_release_still_share_a_token_with_a_subject() {
    let (relay, mut clients) = guarded();
    let token = token(TokenRole::Player).with_room("final").with_subject("lan").sign(&key());
    (0..2).for_each(|_| _ = clients.add(&relay.url(), bearing(player(), token.clone())).unwrap());
    exchange(&mut clients, &[0, 1]);
}

#[test]
fn player_whom_its_own_room_would_refuse_leaves_no_room_behind() {
    let (relay, mut clients) = guarded();
    let ticket = token(TokenRole::Player).with_room("final");
    let hasty = || Client::new(Some("final"), &lasting(2, 60));
    let mut picky = hasty();
    picky.hello.wishes.0.loadout = Some(vec![1]);
    for (client, ticket, reason) in [
        (hasty(), ticket.clone().with_seats([2]), RefusalReason::SeatTaken),
        (picky, ticket.clone(), RefusalReason::Malformed),
    ] {
        let client = bearing(client, ticket.sign(&key()));
        assert_eq!(refusal(&mut clients, &relay, client), Some(reason));
    }

    let next = clients.add(&relay.url(), bearing(player(), ticket.sign(&key()))).unwrap();
    until(&mut clients, |clients| clients[next].header.is_some());
    assert_eq!(clients[next].header.as_ref().unwrap().rules, endless(2).rules);
}

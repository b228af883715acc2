//! An operator lists rooms, and ends them.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::num::NonZeroUsize;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use tickloom_load::{Client, ClientSet};
use tickloom_protocol::Ending;
use tickloom_relay::{Key, Relay, Token, TokenRole};

use crate::support::*;

/// It needs percent-encoding, and must not reach a terminal as it is.
const ODD: (&str, &str) = ("a/b\u{202e}", "/rooms/a%2Fb%E2%80%AE");

struct Operator {
    relay: Relay,
    clients: ClientSet,
    key: Key,
}

fn token(role: TokenRole) -> Token {
    Token::new(role, SystemTime::now() + Duration::from_secs(600))
}

impl Operator {
    /// A relay on two threads, with a running match in "final" and one player in a lobby.
    fn start() -> Self {
        let key = Key::generate();
        let (relay, mut clients) = start(|config| {
            config.threads = NonZeroUsize::new(2).unwrap();
            config.operations.token_keys = vec![key.clone()];
            config.operations.api = Some("127.0.0.1:0".parse().unwrap());
        });
        for (room, subject) in [("final", "north"), ("final", "south"), (ODD.0, "early")] {
            let mut client = Client::new(None, &endless(2));
            let token = token(TokenRole::Player).with_room(room).with_subject(subject);
            client.hello.token = Some(token.sign(&key));
            assert_eq!(refusal(&mut clients, &relay, client), None);
        }
        exchange(&mut clients, &[0, 1]);
        Self { relay, clients, key }
    }

    fn ask_with(&self, token: &Token, method: &str, path: &str) -> (u16, Value) {
        let mut stream = TcpStream::connect(self.relay.api_addr().unwrap()).unwrap();
        let (token, mut response) = (token.sign(&self.key), String::new());
        let request = format!("{method} {path} HTTP/1.1\r\nauthorization: Bearer {token}\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        assert!(response.is_ascii(), "{response:?}");
        let body = serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1);
        (response[9..12].parse().unwrap(), body.unwrap())
    }

    fn ask(&self, method: &str, path: &str) -> (u16, Value) {
        self.ask_with(&token(TokenRole::Server), method, path)
    }
}

#[test]
fn list_has_the_rooms_of_every_thread_and_who_is_in_them() {
    let operator = Operator::start();
    let (_, list) = operator.ask("GET", "/rooms");
    let rooms = list["rooms"].as_array().unwrap().iter();
    let mut rooms: Vec<_> =
        rooms.map(|it| json!([it["room"], it["phase"], it["connections"]])).collect();
    rooms.sort_by_key(Value::to_string);
    assert_eq!(rooms, [json!([ODD.0, "lobby", 1]), json!(["final", "running", 2])]);

    let (_, lobby) = operator.ask("GET", ODD.1);
    let seat = |seat, subject: Option<&str>| json!({ "player": seat, "team": seat, "taken": subject.is_some(), "subject": subject });
    assert_eq!(lobby["players"], json!([seat(0, Some("early")), seat(1, None)]));
}

#[test]
fn ended_match_is_abandoned_and_an_ended_lobby_tells_its_players_why() {
    let mut operator = Operator::start();
    let (status, receipt) = operator.ask("DELETE", "/rooms/final");
    let finished = finish(&mut operator.clients, &operator.relay);
    assert_eq!((status, finished.result.ending), (200, Ending::Abandoned));
    assert_eq!(receipt["tick"], finished.result.tick.get());
    assert_eq!(operator.clients[0].result, Some(finished.result));
    assert_eq!(operator.ask("DELETE", "/rooms/final").0, 410);

    assert_eq!(operator.clients[2].farewell, None);
    assert_eq!(operator.ask("DELETE", ODD.1).0, 200);
    until(&mut operator.clients, |clients| clients[2].farewell.is_some());
    assert!(format!("{:?}", operator.clients[2].farewell).contains("operator"));
}

#[test]
fn only_a_servers_token_sees_or_ends_a_room_and_only_its_own() {
    let mut operator = Operator::start();
    let [player, limited] =
        [TokenRole::Player, TokenRole::Server].map(|it| token(it).with_room(ODD.0));
    let (server, expired) =
        (token(TokenRole::Server), Token::new(TokenRole::Server, SystemTime::UNIX_EPOCH));
    for (token, method, path, status) in [
        (&player, "GET", "/rooms", 403),
        (&player, "DELETE", ODD.1, 403),
        (&expired, "DELETE", "/rooms/final", 401),
        (&limited, "GET", "/rooms/final", 403),
        (&limited, "DELETE", "/rooms/final", 403),
        (&server, "DELETE", "/rooms", 405),
        (&server, "DELETE", "/rooms/final/commands", 405),
        (&server, "DELETE", "/rooms/other", 404),
        (&server, "GET", "/rooms/other", 404),
        (&server, "GET", "/roomsfinal", 404),
    ] {
        assert_eq!(operator.ask_with(token, method, path).0, status, "{method} {path}");
    }
    let (_, list) = operator.ask_with(&limited, "GET", "/rooms");
    assert_eq!((&list["rooms"][0]["room"], &list["rooms"][1]), (&ODD.0.into(), &Value::Null));
    exchange(&mut operator.clients, &[0, 1]);
}

//! A studio's game, with a relay and a backend for it.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tickloom::{
    Game, GameInfo, Join, Outcome, RefusalReason, Seat, Setup, SpeedControl, Status, Step,
};
use tickloom_net::Session;
use tickloom_relay::{Config, Key, Relay, Token, TokenRole};

use crate::support::{Folder, wait_until};

#[derive(Clone, Serialize, Deserialize)]
pub enum Order {
    /// Only the backend may give it.
    Grant { seat: u8, gold: u32 },
    /// It loses the match for the whole team.
    Surrender,
}

pub struct Realms;

impl Game for Realms {
    /// Each seat's faction and gold.
    type State = Vec<(String, u32)>;
    type Command = Order;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("realms", 1).with_rules(|rules| {
            (rules.lobby, rules.server_commands) = (true, true);
            (rules.rematch_time, rules.speed_control) =
                (Duration::from_secs(60), SpeedControl::Anyone);
        })
    }

    fn start(&self, setup: &Setup) -> Self::State {
        setup
            .seats()
            .iter()
            .map(|seat| (String::from_utf8_lossy(seat.loadout()).into(), 0))
            .collect()
    }

    fn step(&self, realms: &mut Self::State, step: &mut Step<'_, Self>) {
        for order in step.server_commands() {
            if let Order::Grant { seat, gold } = *order {
                realms[usize::from(seat)].1 += gold;
            }
        }
        for (loser, _) in step.commands().filter(|(_, order)| matches!(order, Order::Surrender)) {
            let setup = step.setup();
            let team_of = |player: tickloom::PlayerId| setup.seats()[player.index()].team();
            step.finish(Outcome::winners(
                setup.players().filter(|&it| team_of(it) != team_of(loser)),
            ));
        }
    }
}

/// A player who would create a match with seats on these teams.
pub fn join(teams: &[u8]) -> Join {
    Join::player().or_create(Setup::from_seats(1, teams.iter().map(|&team| Seat::new(team))))
}

pub fn token(role: TokenRole) -> Token {
    Token::new(role, SystemTime::now() + Duration::from_secs(600))
}

pub fn account(subject: &str) -> Token {
    token(TokenRole::Player).with_subject(subject)
}

pub struct Studio {
    pub relay: Relay,
    pub key: Key,
    pub folder: Folder,
}

impl Studio {
    pub fn open() -> Self {
        Self::start(Key::generate(), Folder::new())
    }

    pub fn restart(self) -> Self {
        drop(self.relay);
        Self::start(self.key, self.folder)
    }

    fn start(key: Key, folder: Folder) -> Self {
        let mut config = Config::default();
        (config.folder, config.threads) = (Some(folder.path("")), 2.try_into().unwrap());
        config.operations.token_keys = vec![key.clone()];
        config.operations.api = Some("127.0.0.1:0".parse().unwrap());
        Self { relay: Relay::start(config).unwrap(), key, folder }
    }

    pub fn connect(&self, token: &Token, join: Join) -> Session<Realms> {
        Session::connect(Realms, &self.relay.url(), join.token(token.sign(&self.key))).unwrap()
    }

    /// Returns the status and the body of the answer.
    pub fn post(&self, room: &str, token: &Token, key: &str, body: &[u8]) -> (u16, Value) {
        let (token, length) = (token.sign(&self.key), body.len());
        let head = format!(
            "POST /rooms/{room}/commands HTTP/1.1\r\nHost: relay\r\nAuthorization: Bearer {token}\r\n\
             Idempotency-Key: {key}\r\nContent-Length: {length}\r\n\r\n"
        );
        let (mut stream, mut answer) =
            (TcpStream::connect(self.relay.api_addr().unwrap()).unwrap(), String::new());
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        let (_, body) = answer.split_once("\r\n\r\n").unwrap();
        (answer[9..12].parse().unwrap(), serde_json::from_str(body).unwrap())
    }
}

/// The bytes of `Order::Grant`, as a backend with no library of ours would write them.
pub fn grant(seat: u8, gold: u8) -> [u8; 3] {
    [0, seat, gold]
}

/// Updates the sessions until `holds` is true of each.
#[track_caller]
pub fn until(
    sessions: &mut [Session<Realms>],
    mut holds: impl FnMut(&mut Session<Realms>) -> bool,
) {
    wait_until(|| {
        sessions.iter_mut().for_each(Session::update);
        sessions.iter_mut().all(&mut holds)
    });
}

pub fn is_playing(session: &mut Session<Realms>) -> bool {
    *session.status() == Status::Playing
}

#[track_caller]
pub fn refusal(mut session: Session<Realms>) -> RefusalReason {
    until(std::slice::from_mut(&mut session), |session| session.status().is_over());
    match session.status() {
        Status::Failed(tickloom::Failure::Refused(refusal)) => refusal.reason(),
        other => panic!("it is {other}"),
    }
}

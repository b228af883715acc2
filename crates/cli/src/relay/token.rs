//! `token`: mints a join token, as a studio's backend would.

use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use clap::value_parser;
use tickloom::{GameInfo, Mode, Setup, Tick, limits};
use tickloom_cli_common::output::Console;
use tickloom_cli_common::{Error, Finding, numbers};
use tickloom_protocol::Header;
use tickloom_relay::{Token, TokenRole};

use super::keys;

const YEAR_SECONDS: i64 = 365 * 24 * 60 * 60;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Role {
    Player,
    Spectator,
    Referee,
    Server,
}

#[derive(clap::Args)]
pub(crate) struct Mint {
    /// The relay's key [default: the one in TICKLOOM_KEY]
    #[arg(long, env = "TICKLOOM_KEY_FILE", value_name = "FILE")]
    key_file: Option<PathBuf>,

    /// What its bearer may be
    #[arg(long, default_value = "player")]
    role: Role,

    /// The one room that it is for [default: a quick match, or for a referee or a server every room]
    #[arg(long, value_name = "NAME", required_if_eq("role", "spectator"))]
    room: Option<String>,

    /// The seats, counted from 0 [default: any that are free]
    #[arg(
        long,
        visible_alias = "seat",
        value_name = "N,…",
        value_delimiter = ',',
        requires = "room"
    )]
    #[arg(value_parser = value_parser!(u8).range(..limits::SEATS as i64))]
    seats: Vec<u8>,

    /// Its bearer's account, which the result has as `subject`
    #[arg(long, value_name = "TEXT")]
    subject: Option<String>,

    /// The name that other players see
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,

    /// Its `aud`, for a relay with `--token-audience`
    #[arg(long, env = "TICKLOOM_TOKEN_AUDIENCE", value_name = "TEXT")]
    audience: Option<String>,

    /// Its `iss`, for a relay with `--token-issuer`
    #[arg(long, env = "TICKLOOM_TOKEN_ISSUER", value_name = "TEXT")]
    issuer: Option<String>,

    /// The pool for a quick match
    #[arg(long, value_name = "NAME", conflicts_with = "room")]
    pool: Option<String>,

    /// The seconds until it expires
    #[arg(long, value_name = "S", default_value_t = 600, allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(i64).range(-YEAR_SECONDS..=10 * YEAR_SECONDS))]
    expires_in: i64,

    /// Fix the match: this many seats of `--game`, under its rules [default: the first player's choice]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=limits::SEATS as i64))]
    players: Option<u8>,

    /// That match's seed
    #[arg(long, value_name = "N", default_value_t = 1, requires = "players")]
    seed: u64,

    /// End that match after this much game time
    #[arg(long, value_name = "S", value_parser = numbers::seconds, requires = "players")]
    seconds: Option<Duration>,

    /// Run that match in lockstep, with a turn this long
    #[arg(long, value_name = "MS", value_parser = numbers::milliseconds, requires = "players")]
    lockstep_turn: Option<Duration>,
}

impl Mint {
    pub(super) fn run(self, game: &GameInfo, console: Console) -> Result<Finding, Error> {
        let key = keys::token_keys(self.key_file.as_slice())?.pop().ok_or_else(|| {
            Error::new(format_args!("give the relay's key: `--key-file` or {}", keys::KEY_VARIABLE))
        })?;
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let expires_at = now.saturating_add_signed(self.expires_in);
        let token = self.claims(game, UNIX_EPOCH + Duration::from_secs(expires_at))?.sign(&key);
        console.line(&token)?;
        if console.is_json() {
            console.json(&serde_json::json!({ "token": token, "expires_at": expires_at }))?;
        }
        Ok(Finding::AllWell)
    }

    fn claims(self, game: &GameInfo, expiry: SystemTime) -> Result<Token, Error> {
        let role = match self.role {
            Role::Player => TokenRole::Player,
            Role::Spectator => TokenRole::Spectator,
            Role::Referee => TokenRole::Referee,
            Role::Server => TokenRole::Server,
        };
        let mut token = Token::new(role, expiry);
        if let Some(players) = self.players {
            if let Some(seat) = self.seats.iter().find(|&&seat| seat >= players) {
                let last = players - 1;
                return Err(Error::new(format_args!("seat {seat} is not one of 0 to {last}")));
            }
            let mut terms = Header::new(game, Setup::new(self.seed, players));
            let (rate, rules) = (terms.rate(), &mut terms.rules);
            rules.last_tick = self.seconds.map(|time| Tick::new(rate.ticks_in(time)));
            rules.mode = self.lockstep_turn.map_or(rules.mode, |turn| Mode::Lockstep { turn });
            terms.validate().map_err(Error::new)?;
            token = token.with_game(game.name(), game.version());
            token = token.with_setup(&terms.setup).with_rules(&terms.rules);
        }
        if let Some(room) = self.room {
            token = token.with_room(within("a room's name", room, limits::NAME_BYTES)?);
        }
        if let Some(subject) = self.subject {
            token = token.with_subject(within("a subject", subject, limits::SUBJECT_BYTES)?);
        }
        if let Some(name) = self.name {
            token = token.with_name(within("a player's name", name, limits::PLAYER_NAME_BYTES)?);
        }
        if !self.seats.is_empty() {
            token = token.with_seats(self.seats);
        }
        token = self.audience.into_iter().fold(token, Token::with_audience);
        token = self.issuer.into_iter().fold(token, Token::with_issuer);
        Ok(self.pool.into_iter().fold(token, Token::with_pool))
    }
}

fn within(what: &str, text: String, most: usize) -> Result<String, Error> {
    let fits = (1..=most).contains(&text.len());
    fits.then_some(text).ok_or_else(|| Error::new(format_args!("{what} has 1 to {most} bytes")))
}

//! What a token claims, and whether that allows what its bearer asks for.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};
use tickloom_protocol::wire::{Hello, Role};
use tickloom_protocol::{
    Locks, Pass, PlayerId, PlayerSet, Refusal, RefusalReason, Rules, Setup, limits,
};

use super::player::{PartyClaim, PlayerClaims};
use super::terms::{RulesClaim, SetupClaim};
use crate::grant::Grant;

/// A token that was just made may come from a clock that is this far ahead.
const CLOCK_LEEWAY: Duration = Duration::from_secs(30);
/// A time in 2017, before any token was made.
const EARLIEST_SECONDS: f64 = 1.5e9;

/// What a token lets its bearer be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TokenRole {
    /// It takes seats.
    #[default]
    Player,
    /// It watches.
    Spectator,
    /// It decides disputes: those of every room, unless the token names one.
    Referee,
    /// It is a backend, and can [list, command and end](crate::Operations::api) any room, unless
    /// the token names one. It enters no room.
    Server,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Claims {
    pub(super) exp: Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) nbf: Option<f64>,
    // These two may be anything, unless the relay asks for them.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub(super) aud: Value,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub(super) iss: Value,
    #[serde(default)]
    pub(super) role: TokenRole,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) room: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) seats: Option<Vec<u8>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) pool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) game: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) setup: Option<SetupClaim>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) rules: Option<RulesClaim>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) quick_match_party: Option<PartyClaim>,
    #[serde(flatten)]
    pub(super) player: PlayerClaims,
}

impl Claims {
    /// The error names the claim that is wrong.
    pub(super) fn parse(json: &[u8]) -> Result<Self, String> {
        let json: Value = serde_json::from_slice(json).map_err(|_| "they are not JSON")?;
        // An error in a flattened part has lost its path, so that part is first read alone.
        read::<PlayerClaims>(&json).and_then(|_| read(&json))
    }

    pub(super) fn check_time(&self, now: Duration) -> Result<(), Refusal> {
        let now = now.as_secs_f64();
        let why = if let age @ 0.0.. = now - seconds(self.exp.as_f64().unwrap_or(0.0)) {
            format!("the token expired {age:.0} s ago; get a new one")
        } else if self.nbf.is_some_and(|start| now + CLOCK_LEEWAY.as_secs_f64() < seconds(start)) {
            "the token is not valid yet".into()
        } else {
            return Ok(());
        };
        Err(Refusal::new(RefusalReason::TokenExpired, why))
    }

    pub(super) fn check_use(&self, hello: &Hello) -> Result<(), Refusal> {
        let role = match hello.role {
            Role::Player { .. } => TokenRole::Player,
            Role::Spectator => TokenRole::Spectator,
            Role::Referee => TokenRole::Referee,
        };
        let resumes_a_save = hello.proposal.as_ref().is_some_and(|it| it.saved.is_some());
        let (reason, why) = match (self, &hello.room) {
            _ if self.role != role => {
                let why = format!("the token is for a {:?}, not a {role:?}", self.role);
                (RefusalReason::TokenRole, why.to_lowercase())
            }
            (Self { room: Some(own), .. }, Some(asked)) if own != asked => {
                (RefusalReason::TokenRoom, format!("the token is for {own:?}, not {asked:?}"))
            }
            (Self { room: None, .. }, Some(asked)) if role != TokenRole::Referee => {
                (RefusalReason::TokenRoom, format!("the token names no room, so not {asked:?}"))
            }
            (Self { game: Some(game), .. }, _) if *game != hello.game.name => {
                (RefusalReason::Game, format!("the token is for {game:?}, not {}", hello.game))
            }
            (Self { version: Some(version), .. }, _) if *version != hello.game.version => {
                (RefusalReason::Version, format!("the token is for v{version}, not {}", hello.game))
            }
            (Self { setup: Some(_), .. }, _) if resumes_a_save => {
                let why = "the token fixes the setup, so no saved match can be brought".into();
                (RefusalReason::Malformed, why)
            }
            _ => return Ok(()),
        };
        Err(Refusal::new(reason, why))
    }

    pub(super) fn into_grant(self) -> Result<Grant, String> {
        if self.room.as_ref().is_some_and(|room| !(1..=limits::NAME_BYTES).contains(&room.len())) {
            return Err(format!("`room` has 1 to {} bytes", limits::NAME_BYTES));
        }
        if self.seats.iter().flatten().any(|&seat| usize::from(seat) >= limits::SEATS) {
            return Err(format!("`seats` are numbered from 0 to {}", limits::SEATS - 1));
        }
        let seats = |seats: Vec<u8>| seats.into_iter().map(PlayerId::new).collect::<PlayerSet>();
        let fixed = match (&self.setup, &self.seats) {
            (Some(_), _) => Locks::all(),
            (None, Some(_)) => Locks::SEAT,
            (None, None) => Locks::empty(),
        };
        Ok(Grant {
            room: self.room,
            pool: self.pool,
            party: self.quick_match_party.map(Into::into),
            pass: Pass { seats: self.seats.map(seats), ..self.player.into_pass(fixed)? },
            setup: self.setup.map(Setup::try_from).transpose()?,
            rules: self.rules.map(Rules::from),
        })
    }
}

fn read<T: DeserializeOwned>(json: &Value) -> Result<T, String> {
    serde_path_to_error::deserialize(json).map_err(|error| {
        let cause = error.inner().to_string();
        let cause = match cause.rsplit_once("expected ") {
            Some((found, "u8")) => format!("{found}expected a whole number from 0 to 255"),
            Some((found, "u32" | "u64")) => format!("{found}expected a whole number from 0"),
            Some((found, "f64" | "a JSON number")) => format!("{found}expected a number"),
            Some((found, "string or map")) => format!("{found}expected a string"),
            _ => cause,
        };
        match error.path().iter().next() {
            Some(_) => format!("`{}`: {cause}", error.path()),
            None => cause,
        }
    })
}

/// A Unix time in seconds. Many clocks count milliseconds or less, and a time of theirs that was
/// read as seconds would lie over 45,000 years ahead, and never come.
fn seconds(time: f64) -> f64 {
    let in_each_unit = [1e9, 1e6, 1e3].map(|units| time / units);
    in_each_unit.into_iter().find(|&seconds| seconds >= EARLIEST_SECONDS).unwrap_or(time)
}

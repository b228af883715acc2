//! Join tokens: how a studio's backend tells a relay who may do what.

mod player;
mod terms;

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use player::{PartyClaim, PlayerClaims};
use serde::{Deserialize, Serialize};
use terms::{RulesClaim, SetupClaim};
use tickloom_protocol::wire::{Hello, Role};
use tickloom_protocol::{
    Locks, Pass, PlayerId, PlayerSet, Refusal, RefusalReason, Rules, Setup, limits,
};

use super::jwt;
use crate::grant::Grant;
use crate::{Key, unix_time};

/// A token that was just made may come from a clock that is this far ahead.
const CLOCK_LEEWAY: Duration = Duration::from_secs(30);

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
    /// It is a backend, and puts [commands](crate::Operations::api) into the log of any room, unless
    /// the token names one. It enters no room.
    Server,
}

/// A join token: a JSON Web Token that any backend can make.
///
/// ```
/// use std::time::{Duration, SystemTime};
/// use tickloom_relay::Key;
/// use tickloom_relay::{Token, TokenRole};
///
/// let expiry = SystemTime::now() + Duration::from_secs(300);
/// let token = Token::new(TokenRole::Player, expiry).with_room("final").with_seats([1]);
/// let text = token.sign(&Key::generate());
/// ```
#[derive(Clone, Debug)]
pub struct Token(Claims);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Claims {
    exp: serde_json::Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    nbf: Option<f64>,
    #[serde(default)]
    role: TokenRole,
    #[serde(skip_serializing_if = "Option::is_none")]
    room: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seats: Option<Vec<u8>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    game: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    setup: Option<SetupClaim>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rules: Option<RulesClaim>,
    #[serde(skip_serializing_if = "Option::is_none")]
    quick_match_party: Option<PartyClaim>,
    #[serde(flatten)]
    player: PlayerClaims,
}

impl Token {
    /// A token that names no room. A player can use it for quick matches only.
    pub fn new(role: TokenRole, expiry: SystemTime) -> Self {
        Self(Claims {
            exp: expiry.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs().into(),
            nbf: None,
            role,
            room: None,
            seats: None,
            pool: None,
            game: None,
            version: None,
            setup: None,
            rules: None,
            quick_match_party: None,
            player: PlayerClaims::default(),
        })
    }

    /// Names the one room that it is for.
    #[must_use]
    pub fn with_room(self, room: impl Into<String>) -> Self {
        Self(Claims { room: Some(room.into()), ..self.0 })
    }

    /// Names the seats, counted from 0. Without them its bearer can take any that are free.
    #[must_use]
    pub fn with_seats(self, seats: impl IntoIterator<Item = u8>) -> Self {
        Self(Claims { seats: Some(seats.into_iter().collect()), ..self.0 })
    }

    /// Names the pool for a quick match, such as a region or a band of skill.
    #[must_use]
    pub fn with_pool(self, pool: impl Into<String>) -> Self {
        Self(Claims { pool: Some(pool.into()), ..self.0 })
    }

    /// Names the game that its bearer must play.
    #[must_use]
    pub fn with_game(self, name: impl Into<String>, version: u32) -> Self {
        Self(Claims { game: Some(name.into()), version: Some(version), ..self.0 })
    }

    /// Fixes the setup of the room, if its bearer is the first to arrive.
    #[must_use]
    pub fn with_setup(self, setup: &Setup) -> Self {
        Self(Claims { setup: Some(setup.into()), ..self.0 })
    }

    /// Fixes the rules of the room, if its bearer is the first to arrive.
    #[must_use]
    pub fn with_rules(self, rules: &Rules) -> Self {
        Self(Claims { rules: Some(rules.into()), ..self.0 })
    }

    /// Names its bearer's account, in at most 256 bytes. Results have it, and no other player is told.
    #[must_use]
    pub fn with_subject(mut self, subject: impl Into<String>) -> Self {
        self.0.player.sub = subject.into().into();
        self
    }

    /// Gives the name that other players see.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.0.player.name = name.into().into();
        self
    }

    /// Gives its bearer's seats a loadout, and a room that its bearer creates a lobby.
    #[must_use]
    pub fn with_loadout(mut self, loadout: &[u8]) -> Self {
        self.0.player.set_loadout(loadout);
        self
    }

    /// Says what its bearer may not change in a lobby. By default, that is what the token fixes: its
    /// seats, its loadout, or with a setup everything.
    #[must_use]
    pub fn with_locks(mut self, locks: Locks) -> Self {
        self.0.player.set_locks(locks);
        self
    }

    /// Makes its bearer the room's owner when it arrives.
    #[must_use]
    pub fn with_ownership(mut self) -> Self {
        self.0.player.lobby_owner = true;
        self
    }

    /// Puts its bearer into a party that has `size` seats, for a quick match.
    #[must_use]
    pub fn with_party(self, code: impl Into<String>, size: u8) -> Self {
        Self(Claims { quick_match_party: Some(PartyClaim { code: code.into(), size }), ..self.0 })
    }

    /// The token as text, for a client to show.
    pub fn sign(&self, key: &Key) -> String {
        jwt::seal(&self.0, key)
    }
}

impl Claims {
    fn check_time(&self) -> Result<(), Refusal> {
        let now = unix_time().as_secs_f64();
        let why = if let age @ 0.0.. = now - self.exp.as_f64().unwrap_or(0.0) {
            format!("the token expired {age:.0} s ago; get a new one")
        } else if self.nbf.is_some_and(|start| now + CLOCK_LEEWAY.as_secs_f64() < start) {
            "the token is not valid yet".into()
        } else {
            return Ok(());
        };
        Err(Refusal::new(RefusalReason::TokenExpired, why))
    }

    fn check_use(&self, hello: &Hello) -> Result<(), Refusal> {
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

    fn into_grant(self) -> Result<Grant, String> {
        if self.room.as_ref().is_some_and(|room| !(1..=limits::NAME_BYTES).contains(&room.len())) {
            return Err(format!("a room's name has 1 to {} bytes", limits::NAME_BYTES));
        }
        if self.seats.iter().flatten().any(|&seat| usize::from(seat) >= limits::SEATS) {
            return Err(format!("seats are numbered from 0 to {}", limits::SEATS - 1));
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

fn malformed(why: impl std::fmt::Display) -> Refusal {
    Refusal::new(RefusalReason::Malformed, format!("the token's claims: {why}"))
}

/// The claims of a token that one of the keys has signed, and that is valid now.
fn open(keys: &[Key], token: Option<&str>) -> Result<Claims, Refusal> {
    let missing = || Refusal::new(RefusalReason::TokenMissing, "this relay needs a join token");
    let forged = || {
        Refusal::new(RefusalReason::TokenForged, "the token is not signed with this relay's key")
    };
    let claims = jwt::open(token.ok_or_else(missing)?, keys).ok_or_else(forged)?;
    let claims: Claims = serde_json::from_value(claims).map_err(malformed)?;
    claims.check_time().map(|()| claims)
}

pub(crate) fn check_token(keys: &[Key], hello: &Hello) -> Result<Grant, Refusal> {
    let claims = open(keys, hello.token.as_deref())?;
    claims.check_use(hello)?;
    claims.into_grant().map_err(malformed)
}

/// Checks a backend's right to give commands in `room`.
pub(super) fn check_server_token(keys: &[Key], token: &str, room: &str) -> Result<(), Refusal> {
    match open(keys, Some(token))? {
        Claims { role, .. } if role != TokenRole::Server => {
            Err(Refusal::new(RefusalReason::TokenRole, "the token's role must be `server`"))
        }
        Claims { room: Some(own), .. } if own != room => {
            let why = format!("the token is for {own:?}, not {room:?}");
            Err(Refusal::new(RefusalReason::TokenRoom, why))
        }
        Claims { game: None, version: None, .. } => Ok(()),
        _ => Err(malformed("a server's token can be limited to a room, but not to a game")),
    }
}

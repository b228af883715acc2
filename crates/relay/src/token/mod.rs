//! Join tokens: how a studio's backend tells a relay who may do what.

mod claims;
mod jwt;
mod player;
mod terms;
mod verifier;

use std::time::{SystemTime, UNIX_EPOCH};

use claims::Claims;
pub use claims::TokenRole;
use player::{PartyClaim, PlayerClaims};
use tickloom_protocol::{Locks, Rules, Setup};
pub(crate) use verifier::TokenVerifier;

use crate::Key;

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

impl Token {
    /// A token that names no room. A player can use it for quick matches only.
    pub fn new(role: TokenRole, expiry: SystemTime) -> Self {
        Self(Claims {
            exp: expiry.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs().into(),
            nbf: None,
            aud: Default::default(),
            iss: Default::default(),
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

    /// Says whom it is for, to a relay that has a [`token_audience`](crate::Operations::token_audience).
    #[must_use]
    pub fn with_audience(self, audience: impl Into<String>) -> Self {
        Self(Claims { aud: audience.into().into(), ..self.0 })
    }

    /// Says who has made it, to a relay that has a [`token_issuer`](crate::Operations::token_issuer).
    #[must_use]
    pub fn with_issuer(self, issuer: impl Into<String>) -> Self {
        Self(Claims { iss: issuer.into().into(), ..self.0 })
    }

    /// The token as text, for a client to show.
    pub fn sign(&self, key: &Key) -> String {
        jwt::seal(&self.0, key)
    }
}

//! Checks a token against a relay's keys, and against what the relay requires of every token.

use serde_json::Value;
use tickloom_protocol::wire::Hello;
use tickloom_protocol::{Refusal, RefusalReason};

use super::claims::{Claims, TokenRole};
use super::jwt;
use crate::config::VerifyingKey;
use crate::grant::Grant;
use crate::{Operations, unix_time};

pub(crate) struct TokenVerifier {
    keys: Vec<VerifyingKey>,
    audience: Option<String>,
    issuer: Option<String>,
}

impl TokenVerifier {
    pub(crate) fn new(operations: &Operations) -> Self {
        let public = operations.public_keys.iter().flat_map(|keys| keys.0.clone());
        Self {
            keys: operations.token_keys.iter().map(jwt::shared_secret).chain(public).collect(),
            audience: operations.token_audience.clone(),
            issuer: operations.token_issuer.clone(),
        }
    }

    pub(crate) fn check_client(&self, hello: &Hello) -> Result<Grant, Refusal> {
        let missing = || Refusal::new(RefusalReason::TokenMissing, "this relay needs a join token");
        let claims = self.open(hello.token.as_deref().ok_or_else(missing)?)?;
        claims.check_use(hello)?;
        claims.into_grant().map_err(malformed)
    }

    /// Checks a backend's right to `room`, or with none to the list. Returns the one room that its
    /// token is limited to.
    pub(crate) fn check_backend(
        &self,
        token: &str,
        room: Option<&str>,
    ) -> Result<Option<String>, Refusal> {
        match (self.open(token)?, room) {
            (Claims { role, .. }, _) if role != TokenRole::Server => {
                Err(Refusal::new(RefusalReason::TokenRole, "the token's role must be `server`"))
            }
            (Claims { room: Some(own), .. }, Some(room)) if own != room => {
                let why = format!("the token is for {own:?}, not {room:?}");
                Err(Refusal::new(RefusalReason::TokenRoom, why))
            }
            (Claims { game: None, version: None, room: own, .. }, _) => Ok(own),
            _ => Err(malformed("a server's token can be limited to a room, but not to a game")),
        }
    }

    /// The claims of a token that one of the keys has signed, and that is valid here and now.
    fn open(&self, token: &str) -> Result<Claims, Refusal> {
        let forged = |why| Refusal::new(RefusalReason::TokenForged, why);
        let claims = jwt::open(token, &self.keys).map_err(forged)?;
        let claims = Claims::parse(&claims).map_err(malformed)?;
        let audiences =
            claims.aud.as_array().map_or(std::slice::from_ref(&claims.aud), Vec::as_slice);
        require("aud", self.audience.as_deref(), audiences)?;
        require("iss", self.issuer.as_deref(), std::slice::from_ref(&claims.iss))?;
        claims.check_time(unix_time()).map(|()| claims)
    }
}

fn require(claim: &str, required: Option<&str>, given: &[Value]) -> Result<(), Refusal> {
    match required.filter(|required| given.iter().all(|it| it != required)) {
        Some(required) => Err(malformed(format_args!("`{claim}` must be {required:?}"))),
        None => Ok(()),
    }
}

fn malformed(why: impl std::fmt::Display) -> Refusal {
    Refusal::new(RefusalReason::Malformed, format!("the token's claims: {why}"))
}

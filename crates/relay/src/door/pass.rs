//! Checks a newcomer's right to what it asks for.

use subtle::ConstantTimeEq;
use tickloom_protocol::wire::{Hello, Role};
use tickloom_protocol::{Header, PlayerSet, Refusal, RefusalReason, Rules, Setup};

use crate::Config;

/// What a newcomer may do. All that it leaves open is the newcomer's choice.
#[derive(Debug, Default)]
pub(crate) struct Pass {
    pub(crate) room: Option<String>,
    pub(crate) seats: Option<PlayerSet>,
    pub(crate) pool: Option<String>,
    pub(crate) setup: Option<Setup>,
    pub(crate) rules: Option<Rules>,
}

impl Pass {
    pub(super) fn check(config: &Config, hello: &Hello, is_local: bool) -> Result<Self, Refusal> {
        let is_referee = hello.role == Role::Referee;
        let (secret, token) = (config.referee_secret.as_ref(), hello.token.as_deref());
        let shows_secret =
            secret.zip(token).is_some_and(|(secret, it)| secret.0.ct_eq(it.as_bytes()).into());
        if is_referee && shows_secret {
            return Ok(Self::default());
        }
        #[cfg(feature = "operations")]
        if config.needs_tokens() {
            return crate::operations::check_token(&config.operations.token_keys, hello);
        }
        if !is_referee || (secret.is_none() && is_local) {
            return Ok(Self::default());
        }
        Err(match (secret, token) {
            (None, _) => Refusal::new(
                RefusalReason::TokenRole,
                "this relay has no referee secret, so only its own machine may referee",
            ),
            (_, None) => Refusal::new(RefusalReason::TokenMissing, "a referee needs the secret"),
            _ => Refusal::new(RefusalReason::TokenForged, "that is not the referee secret"),
        })
    }

    /// The match that this newcomer would create, if it names one.
    pub(super) fn terms(&self, hello: &Hello) -> Option<Header> {
        let proposal = hello.proposal.as_deref();
        let is_own_choice = self.setup.is_none();
        Some(Header {
            game: hello.game.clone(),
            fingerprint: hello.device.fingerprint,
            setup: self.setup.as_ref().or(proposal.map(|it| &it.setup))?.clone(),
            rules: self
                .rules
                .as_ref()
                .or(proposal.map(|it| &it.rules))
                .cloned()
                .unwrap_or_default(),
            saved: proposal.filter(|_| is_own_choice).and_then(|it| it.saved.clone()),
        })
    }
}

//! Checks a client's right to what it asks for.

use subtle::ConstantTimeEq;
use tickloom_protocol::wire::{Hello, Role};
use tickloom_protocol::{Refusal, RefusalReason};

use crate::grant::Grant;
use crate::keyring::Keys;

pub(super) fn check(keys: &Keys, hello: &Hello, is_local: bool) -> Result<Grant, Refusal> {
    let is_referee = hello.role == Role::Referee;
    let (secret, token) = (keys.referee_secret.as_ref(), hello.token.as_deref());
    let shows_secret =
        secret.zip(token).is_some_and(|(secret, it)| secret.0.ct_eq(it.as_bytes()).into());
    if is_referee && shows_secret {
        return Ok(Grant::default());
    }
    #[cfg(feature = "operations")]
    if let Some(verifier) = &keys.tokens {
        return verifier.check_client(hello);
    }
    if !is_referee || (secret.is_none() && is_local) {
        return Ok(Grant::default());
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

//! Explains to a player why a relay's certificate was refused.

use std::fmt;

use crate::RelayUrl;
use crate::transport::Failure;

/// The failure of a relay whose certificate was refused for `reason`.
pub(super) fn distrust(url: &RelayUrl, reason: impl fmt::Display) -> Failure {
    let cause = if url.certificate.is_some() {
        "its certificate is not the one that the URL names; a relay that was restarted may have \
         printed a new URL"
            .into()
    } else {
        format!(
            "its certificate is not trusted ({reason}); a relay that made its own needs the \
             `cert` part of its URL"
        )
    };
    Failure { cause, is_mismatch: true }
}

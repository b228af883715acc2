//! The bounds on a room that a relay's operator may choose.

use std::time::Duration;

use crate::limits::STATE_BYTES;

/// The bounds that a relay's operator may choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quotas {
    /// The bytes that a room's players may add to its log. Each seat gets an equal share, and is
    /// evicted past it, so that one player cannot end the match for all.
    pub log_bytes: usize,
    /// The largest request to join. It holds the token, the setup and any saved match.
    pub hello_bytes: usize,
    /// The largest snapshot that a room takes from a player, at most [`STATE_BYTES`].
    pub snapshot_bytes: usize,
    /// The bytes of states in one desync report. A state that does not fit is left out.
    pub report_bytes: usize,
    /// How long a room waits for its players.
    pub lobby_time: Duration,
}

impl Default for Quotas {
    fn default() -> Self {
        Self {
            log_bytes: 128 * 1024 * 1024,
            hello_bytes: 1024 * 1024,
            snapshot_bytes: STATE_BYTES,
            report_bytes: 32 * 1024 * 1024,
            lobby_time: Duration::from_secs(10 * 60),
        }
    }
}

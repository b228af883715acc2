//! The ways in which a client's datagrams reach a relay.

#[cfg(target_family = "wasm")]
mod browser;
mod fallback;
mod inbox;
#[cfg(not(target_family = "wasm"))]
mod native;
mod shaped;

use std::io;
use std::time::Duration;

use tickloom::check::LinkProfile;

use crate::TransportKind;
#[cfg(target_family = "wasm")]
pub(crate) use browser::{fill_random, sleep, transports};
use bytes::Bytes;
pub(crate) use fallback::Fallback;
pub(crate) use inbox::Shared;
#[cfg(all(feature = "direct", not(target_family = "wasm")))]
pub(crate) use native::{Background, look_up};
#[cfg(not(target_family = "wasm"))]
pub(crate) use native::{fill_random, transports};
pub(crate) use shaped::Shaper;

use crate::RelayUrl;

/// The most datagrams that wait for the game's next frame. More are dropped, and sent again.
pub(crate) const MAX_RECEIVED: usize = 1_024;

/// Carries datagrams over one connection at a time. No method blocks, apart from `shut_down`.
pub(crate) trait Transport: Send + Sync {
    /// Drops the present connection, and keeps trying for a new one until there is one.
    fn connect(&mut self, url: &RelayUrl);

    /// Sends a datagram, or drops it if there is no connection or no room for it.
    fn send(&mut self, datagram: &[u8]);

    /// Ends the connection, after what was sent has left.
    fn disconnect(&mut self);

    /// The next thing that has happened since the last [`connect`](Self::connect).
    fn poll(&mut self) -> Option<Event>;

    /// Moves the connection to a new local address, if it has such a thing.
    fn rebind(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// Puts a simulated link under the transport's UDP packets, or changes it. Returns whether it
    /// has such packets within reach.
    fn shape_packets(&mut self, _profile: &LinkProfile, _seed: u64) -> bool {
        false
    }

    /// Disconnects, and waits the moment that it takes for the last packets to leave.
    fn shut_down(self: Box<Self>) {}
}

#[derive(Debug)]
pub(crate) enum Event {
    /// A connection has been made. It replaces the one before, if that was still open.
    Connected,
    Datagram {
        arrival: Duration,
        bytes: Bytes,
    },
    /// The connection has ended, and no new one is being tried.
    Disconnected,
    /// One attempt to connect failed. More follow.
    AttemptFailed(Failure),
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    /// Completes "cannot reach the relay: …".
    pub(crate) cause: String,
    /// Whether someone answered who is not the relay that the URL describes.
    pub(crate) is_mismatch: bool,
}

impl Failure {
    /// The cause when there is no word at all.
    pub(crate) const SILENCE: &str = "it does not answer";

    /// A failure that the next attempt may not meet.
    fn passing(cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), is_mismatch: false }
    }
}

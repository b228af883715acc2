//! The Tickloom relay: it carries the commands of many matches, and runs no game code.
//!
//! `tickloom relay` runs one as a server. A game can also embed one, so that a player hosts:
//!
//! ```
//! use tickloom_relay::{Config, Relay};
//!
//! let relay = Relay::start(Config::default())?;
//! println!("join at {}", relay.url());
//! # Ok::<(), tickloom_relay::Error>(())
//! ```
//!
//! The `operations` feature adds what a server needs: join tokens, results, a webhook, commands from
//! a backend, metrics and Redis.
//!
//! # Inside
//!
//! A *shard* owns some rooms and all their connections, so a command is decrypted, logged and sent on
//! by one thread. Each shard reads a UDP socket, and passes on the packets that are for the others.
//! The *acceptor* shakes hands, and decides where each new client goes. The first shard shares the
//! acceptor's thread, and each further one has its own.

mod acceptor;
mod clock;
mod cluster;
mod config;
mod error;
mod finished;
mod grant;
mod identity;
mod keyring;
mod mailbox;
mod metrics;
#[cfg(feature = "operations")]
mod operations;
mod proxy;
mod relay;
mod room_report;
mod router;
mod server_command;
mod shard;
mod shared;
mod slots;
mod source;
mod store;
#[cfg(feature = "operations")]
mod token;
mod transport;

pub use config::{CertificateFiles, Config, Key, Limits, Network};
#[cfg(feature = "operations")]
pub use config::{Operations, PublicKeys, Webhook};
pub use error::Error;
pub use finished::FinishedMatch;
pub use relay::Relay;
pub use tickloom_protocol::{DesyncReport, MatchResult, Quotas, Replay, RoomStats};
pub use tickloom_protocol::{Locks, Mode, Rules, Seat, SeatKind, Setup, SpeedControl, Tick};
#[cfg(feature = "operations")]
pub use token::{Token, TokenRole};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/relay.md")]
struct Manual;

fn hex(bytes: &[u8]) -> String {
    data_encoding::HEXLOWER.encode(bytes)
}

fn sha256_hex(bytes: &[u8]) -> String {
    hex(ring::digest::digest(&ring::digest::SHA256, bytes).as_ref())
}

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    ring::rand::SecureRandom::fill(&ring::rand::SystemRandom::new(), &mut bytes)
        .expect("the system has a source of randomness");
    bytes
}

fn unix_time() -> std::time::Duration {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Locks data that is whole after every statement, so that a panic elsewhere cannot have spoiled it.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

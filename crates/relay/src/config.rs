//! What an operator can choose.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use tickloom_protocol::limits::{self, Quotas};

use crate::Error;
use crate::mail::MAX_CONNECTIONS;

/// How a relay runs. The default is an open relay on a free port of loopback that stores nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The address to listen on, for both UDP and TCP. With port 0 the system picks one; a relay
    /// with a [`folder`](Self::folder) first tries the one that it had before.
    pub listen: SocketAddr,
    /// The `HOST` or `HOST:PORT` for the relay's URL, where clients cannot reach it by `listen`.
    pub public_address: Option<String>,
    /// Lets a relay with no token key listen beyond loopback, where anyone can then create rooms.
    pub open: bool,
    /// What a referee must show, as its token. With neither this nor a token key, only loopback
    /// may referee.
    pub referee_secret: Option<Key>,
    /// A real certificate. The files are read again when they change. Without one, the relay signs
    /// its own and puts the hash in its URL.
    pub certificate: Option<CertificateFiles>,
    /// Allows WebSocket without TLS beyond loopback, where seat secrets and tokens can be read on
    /// their way.
    pub plain_websocket: bool,
    /// Where replays, results and desync reports go, with all that a restart needs.
    pub folder: Option<PathBuf>,
    /// How many threads carry rooms.
    pub threads: NonZeroUsize,
    /// How long a busy thread lets packets gather. It adds up to this much delay, and saves most
    /// wake-ups. A thread with few connections never waits.
    pub batching: Duration,
    /// How many finished matches wait for [`Relay::next_finished`](crate::Relay::next_finished).
    /// Further ones are not kept.
    pub finished_kept: usize,
    /// Bounds on what strangers can make grow.
    pub limits: Limits,
    /// Join tokens, the webhook, metrics and Redis.
    #[cfg(feature = "operations")]
    pub operations: crate::operations::Operations,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            public_address: None,
            open: false,
            referee_secret: None,
            certificate: None,
            plain_websocket: false,
            folder: None,
            threads: NonZeroUsize::MIN,
            batching: Duration::from_millis(2),
            finished_kept: 16,
            limits: Limits::default(),
            #[cfg(feature = "operations")]
            operations: Default::default(),
        }
    }
}

impl Config {
    pub(crate) fn is_loopback(&self) -> bool {
        self.listen.ip().to_canonical().is_loopback()
    }

    pub(crate) fn allows_plain_websocket(&self) -> bool {
        self.plain_websocket || self.is_loopback()
    }

    pub(crate) fn needs_tokens(&self) -> bool {
        #[cfg(feature = "operations")]
        return !self.operations.token_keys.is_empty();
        #[cfg(not(feature = "operations"))]
        false
    }

    /// Checks what can be checked without opening a port or a file. Starting a relay does this too.
    pub fn validate(&self) -> Result<(), Error> {
        let refuse = |why: String| Err(Error::Config(why));
        if !self.is_loopback() && !self.needs_tokens() && !self.open {
            return refuse(format!(
                "{} is beyond loopback: give the relay a key for join tokens (`--key-file`), or \
                 say that it is open to all (`--open`)",
                self.listen
            ));
        }
        if self.open && self.needs_tokens() {
            return refuse("a relay cannot both be open and have a token key".into());
        }
        let is_url_safe = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.~".contains(byte);
        if self.referee_secret.as_ref().is_some_and(|key| !key.0.iter().all(is_url_safe)) {
            return refuse("the referee secret may hold only letters, digits and `-_.~`".into());
        }
        if self.batching > Duration::from_millis(50) {
            return refuse("batching must be at most 50 ms".into());
        }
        self.limits.validate()
    }
}

/// A certificate chain and its private key, as PEM files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CertificateFiles {
    /// The relay's certificate, followed by any intermediate ones.
    pub chain: PathBuf,
    /// The private key.
    pub key: PathBuf,
}

/// A shared secret of at least 32 bytes. Formatting never shows it.
#[derive(Clone)]
pub struct Key(pub(crate) Vec<u8>);

impl Key {
    /// The fewest bytes in a key.
    pub const MIN_BYTES: usize = 32;

    /// A key of exactly these bytes.
    pub fn new(bytes: impl Into<Vec<u8>>) -> Result<Self, Error> {
        let bytes = bytes.into();
        if bytes.len() < Self::MIN_BYTES {
            return Err(Error::Config(format!(
                "a key needs at least {} bytes, and this one has {}; `openssl rand -hex 32` makes one",
                Self::MIN_BYTES,
                bytes.len()
            )));
        }
        Ok(Self(bytes))
    }

    /// A new random key, which is text.
    pub fn generate() -> Self {
        Self(crate::hex(&crate::random::<32>()).into_bytes())
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Key(..)")
    }
}

/// Bounds on what strangers can make grow.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Connections in all. 16,384 by default.
    pub connections: usize,
    /// Connections from one address, and rooms created from it. An IPv6 address counts as its /64.
    /// By default it is 128, and loopback has no limit.
    pub per_address: Option<usize>,
    /// Connections that have not said hello yet. 1,024 by default.
    pub handshakes: usize,
    /// Handshakes begun in a second. 1,000 by default.
    pub handshakes_per_second: u32,
    /// How long a connection may take to say hello. 15 s by default.
    pub hello_time: Duration,
    /// Packets a second on one connection, each way. 4,000 by default.
    pub packets_per_second: u32,
    /// Rooms in all. 8,192 by default.
    pub rooms: usize,
    /// The bytes of all stored desync reports. The oldest make way. 1 GiB by default.
    pub stored_report_bytes: u64,
    /// The bounds within one room. The lobby's time also bounds the wait for a quick match.
    pub room: Quotas,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            connections: 16_384,
            per_address: None,
            handshakes: 1_024,
            handshakes_per_second: 1_000,
            hello_time: Duration::from_secs(15),
            packets_per_second: 4_000,
            rooms: 8_192,
            stored_report_bytes: 1 << 30,
            room: Quotas::default(),
        }
    }
}

impl Limits {
    fn validate(&self) -> Result<(), Error> {
        const MOST: usize = MAX_CONNECTIONS;
        const DAY: usize = 24 * 60 * 60;
        let seconds = |time: Duration| time.as_secs().try_into().unwrap_or(usize::MAX);
        [
            ("connections", self.connections, 1..=MOST),
            ("connections per address", self.per_address.unwrap_or(1), 1..=MOST),
            ("handshakes", self.handshakes, 1..=MOST),
            ("handshakes a second", self.handshakes_per_second as usize, 1..=MOST),
            ("packets a second", self.packets_per_second as usize, 100..=MOST),
            ("rooms", self.rooms, 1..=MOST),
            ("the seconds to say hello", seconds(self.hello_time), 1..=DAY),
            ("the seconds in a lobby", seconds(self.room.lobby_time), 1..=DAY),
            ("the bytes of a log", self.room.log_bytes, 1024..=1 << 30),
            ("the bytes of a hello", self.room.hello_bytes, 1024..=2 * limits::STATE_BYTES),
            ("the bytes of a snapshot", self.room.snapshot_bytes, 0..=limits::STATE_BYTES),
            ("the bytes of a report", self.room.report_bytes, 0..=1 << 30),
        ]
        .into_iter()
        .find(|(_, value, range)| !range.contains(value))
        .map_or(Ok(()), |(name, value, range)| {
            let (least, most) = range.into_inner();
            let why = format!("the limit on {name} is {value}; it must be from {least} to {most}");
            Err(Error::Config(why))
        })
    }
}

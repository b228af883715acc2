//! What an operator can choose.

mod key;
mod limits;
mod network;
#[cfg(feature = "operations")]
mod operations;
pub(crate) mod public_address;
#[cfg(feature = "operations")]
mod public_keys;

use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

pub use key::Key;
pub use limits::Limits;
pub use network::Network;
#[cfg(feature = "operations")]
pub(crate) use operations::redis_client;
#[cfg(feature = "operations")]
pub use operations::{Operations, Webhook};
#[cfg(feature = "operations")]
pub use public_keys::PublicKeys;
#[cfg(feature = "operations")]
pub(crate) use public_keys::VerifyingKey;

use crate::Error;

/// How a relay runs. The default is an open relay on a free port of loopback that stores nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The address to listen on, for both UDP and TCP. With port 0 the system picks one; a relay
    /// with a [`folder`](Self::folder) first tries the one that it had before.
    pub listen: SocketAddr,
    /// The `HOST` or `HOST:PORT` for the relay's URL, where clients cannot reach it by `listen`.
    pub public_address: Option<String>,
    /// The relay's whole URL, where clients reach it through a reverse proxy that has a certificate
    /// of its own, such as `https://example.com/eu/relay`.
    pub public_url: Option<String>,
    /// The reverse proxies that may name a WebSocket's client in `X-Forwarded-For`. The limits on
    /// an address then hold for that client. They need not use TLS.
    pub trusted_proxies: Vec<Network>,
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
    /// Join tokens, the webhook, a backend's commands, metrics and Redis.
    #[cfg(feature = "operations")]
    pub operations: Operations,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            public_address: None,
            public_url: None,
            trusted_proxies: Vec::new(),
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
        return !self.operations.token_keys.is_empty() || !self.operations.public_keys.is_empty();
        #[cfg(not(feature = "operations"))]
        false
    }

    /// Checks what can be checked without opening a port or a file. Starting a relay does this too.
    pub fn validate(&self) -> Result<(), Error> {
        let refuse = |why: String| Err(Error::Config(why));
        if !self.is_loopback() && !self.needs_tokens() && !self.open {
            return refuse(format!(
                "{} is beyond loopback: give the relay a key for join tokens (`--key-file` or \
                 `--public-key-file`), or say that it is open to all (`--open`)",
                self.listen
            ));
        }
        if self.open && self.needs_tokens() {
            return refuse("a relay cannot both be open and have a token key".into());
        }
        public_address::resolve(self, self.listen)?;
        #[cfg(feature = "operations")]
        operations::validate(self)?;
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
#[non_exhaustive]
pub struct CertificateFiles {
    /// The relay's certificate, followed by any intermediate ones.
    pub chain: PathBuf,
    /// The private key.
    pub key: PathBuf,
}

impl CertificateFiles {
    /// Names the two files. They are first read when the relay starts.
    pub fn new(chain: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Self {
        Self { chain: chain.into(), key: key.into() }
    }
}

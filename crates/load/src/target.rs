//! The relay that a load goes to, found and trusted exactly as a game's client would.

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use quinn_proto::{ClientConfig, TransportConfig};
use tickloom_net::{RelayUrl, UrlError};

use crate::error::LoadError;

/// A relay, and how to connect to it.
#[derive(Clone, Debug)]
pub struct Target {
    pub(crate) address: SocketAddr,
    pub(crate) host: String,
    pub(crate) config: ClientConfig,
}

impl Target {
    /// The relay at `url`. Of its host's addresses, one of IPv4 is preferred.
    pub fn new(url: &str) -> Result<Self, LoadError> {
        let url: RelayUrl = url.parse().map_err(|cause: UrlError| LoadError(cause.to_string()))?;
        let host = url.host().to_owned();
        let addresses = (url.host(), url.port()).to_socket_addrs().into_iter().flatten();
        let address = addresses.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| {
            LoadError(format!("the relay's host is unknown; check the `{host}` in its URL"))
        })?;
        Ok(Self { address, host, config: tickloom_io::quic::client(url.certificate_hash()) })
    }

    /// Where the relay listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Connects as `quinn` does by default, for a comparison with a server that is not a relay.
    #[must_use]
    pub fn untuned(mut self) -> Self {
        self.config.transport_config(Arc::new(TransportConfig::default()));
        self
    }
}

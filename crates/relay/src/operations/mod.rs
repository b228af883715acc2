//! What a server needs, and a game that embeds a relay does not.

mod cluster;
mod http;
mod jwt;
mod prometheus;
mod result;
mod token;
mod usage;
mod webhook;

use std::fmt;
use std::net::{SocketAddr, TcpListener};
use std::sync::mpsc;

pub(crate) use result::describe;
pub(crate) use token::check_token;
pub use token::{Token, TokenRole};
pub use usage::Usage;
pub(crate) use webhook::Deliveries;
pub use webhook::Webhook;

use crate::door::Cluster;
use crate::store::Archive;
use crate::{Error, Key, Relay};

/// The part of a [`Config`](crate::Config) that is for servers. All of it is off by default.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Operations {
    /// With any of these, a client needs a [`Token`] that one of them has signed. Give two while
    /// you change keys.
    pub token_keys: Vec<Key>,
    /// Where each match's result is sent.
    pub webhook: Option<Webhook>,
    /// Where to serve `/metrics`, `/healthz` and `/readyz`, over plain HTTP.
    pub metrics: Option<SocketAddr>,
    /// The URL of the Redis or Valkey server that this relay's cluster shares.
    pub redis: Option<String>,
}

/// Leaves out the URLs, which can hold passwords.
impl fmt::Debug for Operations {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Operations").field("metrics", &self.metrics).finish_non_exhaustive()
    }
}

impl Relay {
    /// The address that serves the [metrics](Operations::metrics).
    pub fn metrics_addr(&self) -> Option<SocketAddr> {
        self.metrics_address
    }

    pub(crate) fn start_operations(
        &mut self,
        archive: &mut Archive,
    ) -> Result<Option<Cluster>, Error> {
        let shared = self.shared.clone();
        let Operations { webhook, metrics, redis, .. } = &shared.config.operations;
        if let Some(address) = *metrics {
            let listener =
                TcpListener::bind(address).map_err(|cause| Error::Listen { address, cause })?;
            listener.set_nonblocking(true)?;
            self.metrics_address = Some(listener.local_addr()?);
            self.add_service("http", move |shared| http::serve(&listener, shared))?;
        }
        if let Some(webhook) = webhook {
            let (deliveries, courier) = webhook.start(&shared);
            archive.webhook = Some(deliveries);
            self.add_service("webhook", move |shared| courier.run(shared))?;
        }
        let Some(url) = redis else { return Ok(None) };
        let (client, (asker, questions)) = (cluster::client(url, &shared.config)?, mpsc::channel());
        self.add_service("cluster", move |shared| cluster::run(shared, &client, &questions))?;
        Ok(Some(Cluster(asker)))
    }
}

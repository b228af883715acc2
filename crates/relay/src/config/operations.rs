//! The settings that only a server has.

use std::fmt;
use std::net::SocketAddr;

use ureq::http::Uri;

use super::Key;
use crate::Error;

/// The part of a [`Config`](crate::Config) that is for servers. All of it is off by default.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Operations {
    /// With any of these, a client needs a [`Token`](crate::Token) that one of them has signed. Give two while
    /// you change keys.
    pub token_keys: Vec<Key>,
    /// Where each match's result is sent.
    pub webhook: Option<Webhook>,
    /// Where to serve `/metrics`, `/healthz` and `/readyz`, over plain HTTP.
    pub metrics: Option<SocketAddr>,
    /// Where to take `POST /rooms/NAME/commands` from a backend, over plain HTTP. It needs a token key.
    pub api: Option<SocketAddr>,
    /// The URL of the Redis or Valkey server that this relay's cluster shares.
    pub redis: Option<String>,
}

/// Leaves out the URLs, which can hold passwords.
impl fmt::Debug for Operations {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Operations");
        fields.field("metrics", &self.metrics).field("api", &self.api).finish_non_exhaustive()
    }
}

/// An HTTP endpoint that gets each match's result, with the headers of Standard Webhooks.
#[derive(Clone)]
pub struct Webhook {
    pub(crate) url: Uri,
    pub(crate) key: Key,
}

impl Webhook {
    /// Posts to `url`, and signs with `key`.
    pub fn new(url: &str, key: Key) -> Result<Self, Error> {
        let is_web = |url: &Uri| matches!(url.scheme_str(), Some("http" | "https"));
        let url = url.parse().ok().filter(is_web);
        let error = || Error::Config("the webhook is not an http:// or https:// URL".into());
        Ok(Self { url: url.ok_or_else(error)?, key })
    }
}

/// Leaves out the URL, which can hold a secret.
impl fmt::Debug for Webhook {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Webhook(..)")
    }
}

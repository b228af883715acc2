//! The settings that only a server has.

use std::fmt;
use std::net::SocketAddr;

use ureq::http::Uri;

use super::{Config, Key, PublicKeys};
use crate::Error;

/// The part of a [`Config`](crate::Config) that is for servers. All of it is off by default.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Operations {
    /// With any of these, a client needs a [`Token`](crate::Token) that one of them has signed. Give two while
    /// you change keys.
    pub token_keys: Vec<Key>,
    /// The same for tokens that a private key has signed, so that the relay holds nothing that can mint one.
    pub public_keys: Vec<PublicKeys>,
    /// What a token's `aud` must be or hold.
    pub token_audience: Option<String>,
    /// What a token's `iss` must be.
    pub token_issuer: Option<String>,
    /// Where each match's result is sent.
    pub webhook: Option<Webhook>,
    /// Where to serve `/metrics`, `/healthz` and `/readyz`, over plain HTTP.
    pub metrics: Option<SocketAddr>,
    /// Where to take a backend's requests, over plain HTTP: commands for a match, the list of rooms,
    /// and the end of one. It needs a key for tokens.
    pub api: Option<SocketAddr>,
    /// The URL of the Redis or Valkey server that this relay's cluster shares.
    pub redis: Option<String>,
}

/// Leaves out the URLs, which can hold passwords.
impl fmt::Debug for Operations {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Operations");
        fields.field("token_keys", &self.token_keys).field("public_keys", &self.public_keys);
        fields.field("token_audience", &self.token_audience);
        fields.field("token_issuer", &self.token_issuer);
        fields.field("metrics", &self.metrics).field("api", &self.api).finish_non_exhaustive()
    }
}

pub(super) fn validate(config: &Config) -> Result<(), Error> {
    let operations = &config.operations;
    let needs_a_key = [
        ("api", operations.api.is_some()),
        ("token-audience", operations.token_audience.is_some()),
        ("token-issuer", operations.token_issuer.is_some()),
    ];
    if let Some((name, _)) =
        needs_a_key.iter().find(|(_, is_set)| *is_set && !config.needs_tokens())
    {
        return Err(Error::Config(format!(
            "`{name}` is about tokens: give the relay a key (`--key-file` or `--public-key-file`)"
        )));
    }
    let Some(url) = &operations.redis else { return Ok(()) };
    let has_address = config.public_address.is_some() || config.public_url.is_some();
    if config.listen.ip().is_unspecified() && !has_address {
        let why = "a relay of a cluster that listens on every address needs a public address";
        return Err(Error::Config(why.into()));
    }
    redis_client(url).map(drop)
}

/// It does not connect yet.
pub(crate) fn redis_client(url: &str) -> Result<redis::Client, Error> {
    // The cause could quote a password.
    let unusable = |_| Error::Config("Redis's URL is not redis://HOST:PORT".into());
    redis::Client::open(url).map_err(unusable)
}

/// An HTTP endpoint that gets each match's result, with the headers of Standard Webhooks.
#[derive(Clone)]
pub struct Webhook {
    pub(crate) url: Uri,
    pub(crate) key: Key,
}

impl Webhook {
    /// Posts to `url`, and signs with `key`. A key that is `whsec_` and base64 gives a second
    /// signature, by the bytes that it encodes, as the libraries for Standard Webhooks expect.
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

//! The URL that a relay prints, which carries all that is needed to connect.

use std::fmt;
use std::str::FromStr;

use crate::TransportKind;

const DEFAULT_PORT: u16 = 443;

/// A relay's URL: `https://HOST:PORT/?cert=HASH&room=NAME&token=TOKEN`.
///
/// A path is kept for a proxy to route by, and the relay takes any.
///
/// Each part of the query is optional, and unknown ones are ignored. `cert` is the SHA-256 of the
/// relay's certificate in hex; without it the certificate must come from a public authority.
/// `transport=quic` (or `webtransport`) and `transport=websocket` allow only that one. `plain=1`
/// lets a browser open its WebSocket without TLS, since it takes no self-signed certificate there.
///
/// The link to a web page that has a relay's URL after its `#` counts as that URL.
///
/// It prints as `HOST:PORT`, so that no log shows the token.
#[derive(Clone, PartialEq, Eq)]
pub struct RelayUrl {
    /// Without the brackets of an IPv6 address.
    pub(crate) host: String,
    pub(crate) port: u16,
    path: String,
    pub(crate) certificate: Option<[u8; 32]>,
    pub(crate) allows_plain: bool,
    pub(crate) transport: Option<TransportKind>,
    room: Option<String>,
    token: Option<String>,
}

/// Why a text is not a [`RelayUrl`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}; a relay's URL looks like https://HOST:PORT/?cert=HASH")]
pub struct UrlError(&'static str);

impl RelayUrl {
    /// The relay's name or address. An IPv6 address comes without its brackets.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The relay's port, for both UDP and TCP.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The SHA-256 of the one certificate that the relay may show, if the URL names one.
    pub fn certificate_hash(&self) -> Option<[u8; 32]> {
        self.certificate
    }

    /// The room that the URL names.
    pub fn room(&self) -> Option<&str> {
        self.room.as_deref()
    }

    /// The token that the URL carries.
    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }

    /// What to request of the server. It has no query, so that no proxy logs the token.
    pub(crate) fn with_scheme(&self, scheme: &str) -> String {
        format!("{scheme}://{self}{}", self.path)
    }
}

impl FromStr for RelayUrl {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Self, UrlError> {
        let text = text.find("#https://").map_or(text, |hash| &text[hash + 1..]);
        let text = text.trim().split('#').next().unwrap_or_default();
        // A token can be longer than `http::Uri` allows, so the query is split off first.
        let (base, query) = text.split_once('?').unwrap_or((text, ""));
        let uri: http::Uri = base.parse().map_err(|_| UrlError("the URL cannot be read"))?;
        let authority = (uri.authority())
            .filter(|_| uri.scheme() == Some(&http::uri::Scheme::HTTPS))
            .ok_or(UrlError("the URL does not begin with https://"))?;
        let host = authority.host().trim_start_matches('[').trim_end_matches(']');
        if host.is_empty() {
            return Err(UrlError("the URL names no host"));
        }
        let port = match authority.port_u16() {
            Some(port @ 1..) => port,
            None if authority.as_str().ends_with(authority.host()) => DEFAULT_PORT,
            _ => return Err(UrlError("the URL's port is not a number from 1 to 65535")),
        };

        let mut url = Self {
            host: host.into(),
            port,
            path: uri.path().into(),
            certificate: None,
            allows_plain: false,
            transport: None,
            room: None,
            token: None,
        };
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            match &*name {
                "cert" => {
                    let error = UrlError(
                        "the URL is cut short or mistyped: its `cert` is not 64 hex digits",
                    );
                    url.certificate = Some(from_hex(&value).ok_or(error)?);
                }
                "plain" => url.allows_plain = value == "1",
                "transport" => url.transport = Some(transport_named(&value)?),
                "room" => url.room = Some(value.into_owned()),
                "token" => url.token = Some(value.into_owned()),
                _ => {}
            }
        }
        Ok(url)
    }
}

fn transport_named(name: &str) -> Result<TransportKind, UrlError> {
    match &*name.to_ascii_lowercase() {
        "quic" | "webtransport" => Ok(TransportKind::Quic),
        "websocket" => Ok(TransportKind::WebSocket),
        _ => Err(UrlError("the URL's `transport` is not quic, webtransport or websocket")),
    }
}

fn from_hex(text: &str) -> Option<[u8; 32]> {
    let digits: Vec<u32> = text.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let (pairs, []) = digits.as_chunks() else { return None };
    pairs.iter().map(|[high, low]| (high * 16 + low) as u8).collect::<Vec<_>>().try_into().ok()
}

/// Only the host and the port, so that no log shows a token.
impl fmt::Display for RelayUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port, .. } = self;
        if host.contains(':') {
            write!(formatter, "[{host}]:{port}")
        } else {
            write!(formatter, "{host}:{port}")
        }
    }
}

impl fmt::Debug for RelayUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "RelayUrl({self})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_is_read_and_the_token_is_never_shown() {
        let text =
            format!(" https://[::1]:4433/?cert={}&new=1&room=a%20b&token=t\n", "aB".repeat(32));
        let url: RelayUrl = text.parse().unwrap();
        assert_eq!((url.host.as_str(), url.port, url.certificate), ("::1", 4433, Some([0xab; 32])));
        assert_eq!((url.room(), url.token()), (Some("a b"), Some("t")));
        assert_eq!(format!("{url} {url:?}"), "[::1]:4433 RelayUrl([::1]:4433)");
        assert_eq!("https://relay.example".parse::<RelayUrl>().unwrap().port, 443);
    }

    #[test]
    fn a_request_keeps_the_path_and_drops_the_query() {
        for (text, request) in [
            ("https://relay.example", "wss://relay.example:443/"),
            ("https://[::1]:4433/eu/a%20b?token=t#top", "wss://[::1]:4433/eu/a%20b"),
        ] {
            assert_eq!(text.parse::<RelayUrl>().unwrap().with_scheme("wss"), request);
        }
    }

    #[test]
    fn a_bad_url_says_which_part_is_wrong() {
        for (text, cause) in [
            ("", "cannot be read"),
            ("localhost:4433", "https://"),
            ("http://localhost:4433/", "https://"),
            ("https://:4433/", "host"),
            ("https://localhost:70000/", "port"),
            ("https://localhost:0/", "port"),
            ("https://localhost/?transport=pigeon", "transport"),
            ("https://localhost/?cert=abc", "cert"),
            ("https://localhost/?cert=é", "cert"),
        ] {
            let UrlError(message) = text.parse::<RelayUrl>().unwrap_err();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}

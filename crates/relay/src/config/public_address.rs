//! Where clients reach a relay, which need not be where it listens.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use rustls::pki_types::DnsName;
use tungstenite::http::Uri;

use crate::{Config, Error};

/// The parts of a relay's URL that its settings fix.
pub(crate) struct PublicAddress {
    /// `HOST:PORT`, and behind a proxy the path. It also names the relay in a cluster.
    #[cfg_attr(not(feature = "operations"), expect(dead_code, reason = "only Redis needs one"))]
    pub(crate) name: String,
    /// The URL without its query.
    pub(crate) base: String,
    /// Behind a proxy, the `NAME=VALUE` pairs that the operator has put in the URL.
    pub(crate) proxy_query: Option<Vec<String>>,
}

/// `bound` is the address that the relay listens on.
pub(crate) fn resolve(config: &Config, bound: SocketAddr) -> Result<PublicAddress, Error> {
    let name = match (&config.public_address, &config.public_url) {
        (Some(_), Some(_)) => Err("give `public-address` or `public-url`, and not both".into()),
        (None, Some(url)) => return behind_proxy(url).map_err(Error::Config),
        (Some(public), None) => authority(public, bound.port()),
        (None, None) => {
            let is_anywhere = bound.ip().is_unspecified();
            let ip = if is_anywhere { Ipv4Addr::LOCALHOST.into() } else { bound.ip() };
            Ok(SocketAddr::new(ip, bound.port()).to_string())
        }
    };
    let name = name.map_err(Error::Config)?;
    Ok(PublicAddress { base: format!("https://{name}/"), name, proxy_query: None })
}

fn authority(public: &str, own_port: u16) -> Result<String, String> {
    if let Ok(ip) = public.trim_matches(['[', ']']).parse::<IpAddr>() {
        return Ok(SocketAddr::new(ip, own_port).to_string());
    }
    if let Some(address) = public.parse().ok().filter(|it: &SocketAddr| it.port() != 0) {
        return Ok(address.to_string());
    }
    let (host, port) = match public.split_once(':') {
        Some((host, port)) => (host, port.parse().ok().filter(|&port| port != 0)),
        None => (public, Some(own_port)),
    };
    match (DnsName::try_from(host), port) {
        (Ok(_), Some(port)) => Ok(format!("{host}:{port}")),
        _ => Err(format!(
            "the public address {public:?} is not HOST or HOST:PORT; a proxy's URL goes in \
             `public-url`"
        )),
    }
}

fn behind_proxy(url: &str) -> Result<PublicAddress, String> {
    const HTTPS_PORT: u16 = 443;
    let unusable = || format!("the public URL {url:?} is not like https://example.com/relay");
    let uri = url.parse().ok().filter(|uri: &Uri| uri.scheme_str() == Some("https"));
    let uri = uri.ok_or_else(unusable)?;
    let host = uri.authority().ok_or_else(unusable)?.as_str();
    let name = authority(host, HTTPS_PORT).map_err(|_| unusable())?;
    let query = uri.query().into_iter().flat_map(|query| query.split('&'));
    Ok(PublicAddress {
        name: name + uri.path().trim_end_matches('/'),
        base: format!("https://{host}{}", uri.path()),
        proxy_query: Some(query.map(String::from).collect()),
    })
}

//! The relay's certificate, kept fresh, and the URL that goes with it.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fmt, fs};

use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, NoServerSessionStorage, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use crate::config::public_address::{self, PublicAddress};
use crate::store::Folder;
use crate::{CertificateFiles, Config, Error, lock, sha256_hex, unix_time};

const HOUR: Duration = Duration::from_secs(60 * 60);
/// Browsers accept a certificate by its hash only if it lives under 14 days.
const LIFE: Duration = HOUR.saturating_mul(13 * 24);
/// For clients whose clock is slow.
const BACKDATING: Duration = HOUR.saturating_mul(12);
/// A new certificate is a new URL. In these last days the relay waits until it has no room.
const RENEW_WHEN_IDLE: Duration = HOUR.saturating_mul(2 * 24);
const RENEW_ANYWAY: Duration = HOUR;

/// The stored certificate is this, its expiry in Unix seconds, and two PEM sections.
const STORED_PREFIX: &str = "tickloom identity 1, expires ";
const STORED_NAME: &str = "identity.pem";
/// The last URL is kept, so that a start can tell when that no longer works.
const URL_NAME: &str = "url";

/// Gives every handshake the current certificate.
pub(crate) struct Identity {
    files: Mutex<Option<CertificateFiles>>,
    folder: Option<Arc<Folder>>,
    pub(crate) address: PublicAddress,
    plain: bool,
    current: Mutex<Current>,
}

struct Current {
    key: Arc<CertifiedKey>,
    /// When one that the relay signed runs out.
    expires: Option<Duration>,
}

impl Identity {
    pub(crate) fn new(
        config: &Config,
        bound: SocketAddr,
        folder: Option<Arc<Folder>>,
    ) -> Result<Self, Error> {
        let stored =
            || folder.as_ref()?.recall(STORED_NAME, |it| parse_own(str::from_utf8(it).ok()?));
        let current = match &config.certificate {
            Some(files) => read_files(files)?,
            None => stored().map_or_else(|| sign_own(unix_time(), folder.as_deref()), Ok)?,
        };
        let identity = Self {
            files: config.certificate.clone().into(),
            folder,
            address: public_address::resolve(config, bound)?,
            plain: config.allows_plain_websocket(),
            current: Mutex::new(current),
        };
        let former = identity.folder.as_ref().and_then(|it| it.read_private(URL_NAME));
        // Rooms may be about to be restored, so the relay does not count as idle.
        identity.refresh(unix_time(), false)?;
        identity.store_url()?;
        let url = identity.url();
        if let Some(former) = former.filter(|former| former != url.as_bytes()) {
            let former = String::from_utf8_lossy(&former);
            tracing::warn!(?former, url, "the URL has changed since the last start");
        }
        Ok(identity)
    }

    fn store_url(&self) -> Result<(), Error> {
        self.folder.iter().try_for_each(|it| it.write_private(URL_NAME, self.url().as_bytes()))
    }

    /// Takes the certificate from other files, unless they are unusable.
    pub(crate) fn replace_files(&self, files: &CertificateFiles) -> Result<(), Error> {
        let mut present = lock(&self.files);
        *lock(&self.current) = read_files(files)?;
        *present = Some(files.clone());
        Ok(())
    }

    /// Reads the files again, or renews the relay's own certificate if it is time. Returns whether
    /// the certificate changed. After an error the old one stays in use.
    pub(crate) fn refresh(&self, now: Duration, is_idle: bool) -> Result<bool, Error> {
        let margin = if is_idle { RENEW_WHEN_IDLE } else { RENEW_ANYWAY };
        let is_due = lock(&self.current).expires.is_some_and(|expires| now + margin >= expires);
        let files = lock(&self.files);
        let next = match &*files {
            Some(files) => read_files(files)?,
            None if is_due => sign_own(now, self.folder.as_deref())?,
            None => return Ok(false),
        };
        let chain = next.key.cert.clone();
        let changed = std::mem::replace(&mut *lock(&self.current), next).key.cert != chain;
        if is_due {
            self.store_url()?;
        }
        Ok(changed)
    }

    pub(crate) fn url(&self) -> String {
        let current = lock(&self.current);
        let is_own = current.expires.is_some();
        let mut query = self.address.proxy_query.clone().unwrap_or_default();
        if self.address.proxy_query.is_none() {
            query.extend(is_own.then(|| format!("cert={}", sha256_hex(&current.key.cert[0]))));
            query.extend(self.plain.then(|| "plain=1".into()));
        } else if is_own && !query.iter().any(|pair| pair.starts_with("transport=")) {
            // A client that expects the proxy's certificate could only refuse ours over QUIC.
            query.push("transport=websocket".into());
        }
        let separator = if query.is_empty() { "" } else { "?" };
        format!("{}{separator}{}", self.address.base, query.join("&"))
    }

    /// TLS 1.3 with this identity, for the given application protocols.
    pub(crate) fn tls(self: &Arc<Self>, protocols: &[&[u8]]) -> rustls::ServerConfig {
        let mut tls = rustls::ServerConfig::builder_with_provider(Arc::new(provider()))
            .with_protocol_versions(&[&rustls::version::TLS13])
            .expect("ring supports TLS 1.3")
            .with_no_client_auth()
            .with_cert_resolver(self.clone());
        tls.alpn_protocols = protocols.iter().map(|name| name.to_vec()).collect();
        tls.session_storage = Arc::new(NoServerSessionStorage {});
        tls.send_tls13_tickets = 0;
        tls.ignore_client_order = true;
        tls
    }
}

impl ResolvesServerCert for Identity {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(lock(&self.current).key.clone())
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Identity").field(&self.url()).finish()
    }
}

/// The cheapest key exchange and cipher come first.
fn provider() -> CryptoProvider {
    use ring::cipher_suite::{TLS13_AES_128_GCM_SHA256, TLS13_CHACHA20_POLY1305_SHA256};
    CryptoProvider {
        cipher_suites: vec![TLS13_AES_128_GCM_SHA256, TLS13_CHACHA20_POLY1305_SHA256],
        kx_groups: vec![ring::kx_group::X25519, ring::kx_group::SECP256R1],
        ..client_provider()
    }
}

/// For connections to servers that are not ours to tune.
#[allow(deprecated, reason = "a post-quantum exchange would make a handshake several times dearer")]
pub(crate) fn client_provider() -> CryptoProvider {
    ring::default_provider()
}

pub(crate) fn check_files(files: &CertificateFiles) -> Result<(), Error> {
    read_files(files).map(drop)
}

fn read_files(files: &CertificateFiles) -> Result<Current, Error> {
    let read = |path| fs::read(path).map_err(|cause| Error::file(path, cause));
    let chain = parse_chain(&read(&files.chain)?)
        .ok_or_else(|| Error::file(&files.chain, "it holds no certificate in PEM form"))?;
    let key = PrivateKeyDer::from_pem_slice(&read(&files.key)?)
        .map_err(|_| Error::file(&files.key, "it holds no unencrypted private key in PEM form"))?;
    let key = CertifiedKey::from_der(chain, key, &provider()).map_err(|cause| {
        Error::file(&files.key, format!("it is not a usable key for the certificate: {cause}"))
    })?;
    Ok(Current { key: Arc::new(key), expires: None })
}

fn parse_chain(pem: &[u8]) -> Option<Vec<CertificateDer<'static>>> {
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
    chain.ok().filter(|chain| !chain.is_empty())
}

fn parse_own(text: &str) -> Option<Current> {
    let expires = text.lines().next()?.strip_prefix(STORED_PREFIX)?.parse().ok()?;
    let key = PrivateKeyDer::from_pem_slice(text.as_bytes()).ok()?;
    let key = CertifiedKey::from_der(parse_chain(text.as_bytes())?, key, &provider()).ok()?;
    Some(Current { key: Arc::new(key), expires: Some(Duration::from_secs(expires)) })
}

fn sign_own(now: Duration, folder: Option<&Folder>) -> Result<Current, Error> {
    let sign = || {
        let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
        let mut parameters = rcgen::CertificateParams::new(["localhost".to_owned()])?;
        let today = rcgen::date_time_ymd(1970, 1, 1) + now;
        (parameters.not_before, parameters.not_after) = (today - BACKDATING, today + LIFE);
        let (certificate, expires) = (parameters.self_signed(&key)?.pem(), (now + LIFE).as_secs());
        Ok(format!("{STORED_PREFIX}{expires}\n{certificate}{}", key.serialize_pem()))
    };
    let text = sign().map_err(|cause: rcgen::Error| std::io::Error::other(cause))?;
    if let Some(folder) = folder {
        folder.write_private(STORED_NAME, text.as_bytes())?;
    }
    Ok(parse_own(&text).expect("a certificate that was just made can be read"))
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    fn identity(public: Option<&str>) -> Result<Identity, Error> {
        let config = Config { public_address: public.map(Into::into), ..Config::default() };
        Identity::new(&config, (Ipv4Addr::LOCALHOST, 7).into(), None)
    }

    #[test]
    fn own_certificate_is_renewed_early_only_while_no_room_would_notice() {
        let identity = identity(None).unwrap();
        let (first, start) = (identity.url(), unix_time());
        assert!(!identity.refresh(start + 10 * 24 * HOUR, true).unwrap());
        assert!(!identity.refresh(start + 12 * 24 * HOUR, false).unwrap());
        assert_eq!(identity.url(), first);
        assert!(identity.refresh(start + 12 * 24 * HOUR, true).unwrap());
        assert_ne!(identity.url(), first);
        assert!(identity.refresh(start + 25 * 24 * HOUR - HOUR / 2, false).unwrap());
    }

    #[test]
    fn public_address_is_a_host_with_or_without_a_port() {
        for (given, expected) in [
            ("relay.example", "https://relay.example:7/"),
            ("relay.example:443", "https://relay.example:443/"),
            ("::1", "https://[::1]:7/"),
            ("[::1]:9", "https://[::1]:9/"),
        ] {
            assert!(identity(Some(given)).unwrap().url().starts_with(expected), "{given}");
        }
        for unusable in ["https://relay.example/", "relay.example:0", "a b", ""] {
            assert!(identity(Some(unusable)).is_err(), "{unusable}");
        }
    }

    #[test]
    fn url_behind_a_proxy_is_the_operators_and_pins_nothing_of_the_relays() {
        let url = |public: &str| {
            let config = Config { public_url: Some(public.into()), ..Config::default() };
            Identity::new(&config, config.listen, None).ok().map(|identity| identity.url())
        };
        for (given, expected) in [
            ("https://a.example", "https://a.example/?transport=websocket"),
            ("https://[::1]:9/eu/1?cert=ab", "https://[::1]:9/eu/1?cert=ab&transport=websocket"),
            ("https://a.example/?transport=quic", "https://a.example/?transport=quic"),
        ] {
            assert_eq!(url(given).unwrap(), expected);
        }
        let unusable =
            ["a.example", "wss://a.example", "https://a.example:0", "https://me@a.example"];
        assert_eq!(unusable.map(url), [const { None }; 4]);
    }
}

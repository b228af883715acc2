//! How a load's connections know their relay: by the hash in its URL, or by a public authority.

use std::net::SocketAddr;
use std::sync::Arc;

use quinn_proto::crypto::rustls::QuicClientConfig;
use quinn_proto::{ClientConfig, TransportConfig};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, SignatureScheme};

use super::LoadError;
use crate::transport::tuning;
use crate::{identity, sha256_hex};

/// A relay, and how to connect to it.
#[derive(Clone, Debug)]
pub struct Target {
    pub(super) address: SocketAddr,
    pub(super) host: String,
    pub(super) config: ClientConfig,
}

impl Target {
    /// The relay at `url`.
    pub fn new(url: &str) -> Result<Self, LoadError> {
        let bad = |why: &str| LoadError(format!("{why}; a URL is https://HOST:PORT/?cert=HASH"));
        let url = url::Url::parse(url.trim()).ok().filter(|url| url.scheme() == "https");
        let url = url.ok_or_else(|| bad("the relay's URL cannot be read"))?;
        let addresses = url.socket_addrs(|| None).unwrap_or_default();
        let address = addresses.into_iter().min_by_key(SocketAddr::is_ipv6);
        let address = address.ok_or_else(|| bad("the relay's host is unknown"))?;

        let provider = identity::client_provider();
        let algorithms = provider.signature_verification_algorithms;
        let tls = rustls::ClientConfig::builder_with_provider(Arc::new(provider))
            .with_protocol_versions(&[&rustls::version::TLS13])
            .expect("ring supports TLS 1.3");
        let tls = match url.query_pairs().find(|(name, _)| name == "cert") {
            Some((_, hash)) => {
                let pin = Pin { hash: hash.to_lowercase(), algorithms };
                tls.dangerous().with_custom_certificate_verifier(Arc::new(pin))
            }
            None => {
                let roots = webpki_roots::TLS_SERVER_ROOTS.to_vec();
                tls.with_root_certificates(rustls::RootCertStore { roots })
            }
        };
        let mut tls = tls.with_no_client_auth();
        tls.alpn_protocols = vec![tuning::NATIVE.into()];
        let crypto = QuicClientConfig::try_from(tls).expect("ring has QUIC's first cipher");
        let mut config = ClientConfig::new(Arc::new(crypto));
        config.transport_config(Arc::new(tuning::transport()));
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).into();
        Ok(Self { address, host, config })
    }

    /// Where the relay listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Connects as `quinn` does by default, for a comparison with a server that is not a relay.
    #[doc(hidden)]
    #[must_use]
    pub fn untuned(mut self) -> Self {
        self.config.transport_config(Arc::new(TransportConfig::default()));
        self
    }
}

#[derive(Debug)]
struct Pin {
    hash: String,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Pin {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let is_pinned = sha256_hex(certificate) == self.hash;
        is_pinned.then(ServerCertVerified::assertion).ok_or(CertificateError::UnknownIssuer.into())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

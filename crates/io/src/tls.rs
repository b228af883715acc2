//! Whom a client's TLS trusts, for QUIC and WebSocket alike.

use std::sync::Arc;

use rustls::crypto::{CryptoProvider, ring};

use crate::pin::PinnedCertificate;

/// Trusts only the certificate with this hash, or with none the public authorities.
pub fn client(certificate: Option<[u8; 32]>, protocol: &[u8]) -> rustls::ClientConfig {
    // A post-quantum exchange makes a handshake several times dearer for the relay.
    #[allow(deprecated)]
    let provider =
        CryptoProvider { kx_groups: vec![ring::kx_group::X25519], ..ring::default_provider() };
    let algorithms = provider.signature_verification_algorithms;
    let builder = rustls::ClientConfig::builder_with_provider(Arc::new(provider))
        .with_protocol_versions(&[&rustls::version::TLS13])
        .expect("ring has TLS 1.3");
    let builder = match certificate {
        Some(hash) => builder
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(PinnedCertificate { hash, algorithms })),
        None => builder.with_root_certificates(rustls::RootCertStore {
            roots: webpki_roots::TLS_SERVER_ROOTS.to_vec(),
        }),
    };
    let mut tls = builder.with_no_client_auth();
    tls.alpn_protocols = vec![protocol.to_vec()];
    tls
}

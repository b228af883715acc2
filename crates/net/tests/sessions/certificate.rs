//! A certificate for the servers that tests set up.

use std::sync::Arc;

use ring::digest::{SHA256, digest};
use rustls::pki_types::PrivatePkcs8KeyDer;

/// The TLS settings of a server that speaks only `protocol`, and the hash of its certificate.
pub fn self_signed(protocol: &[u8]) -> (rustls::ServerConfig, [u8; 32]) {
    let pair = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(pair.signing_key.serialize_der());
    #[allow(deprecated, reason = "the relay has no post-quantum exchange either")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut tls = rustls::ServerConfig::builder_with_provider(provider)
        .with_protocol_versions(&[&rustls::version::TLS13])
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![pair.cert.der().clone()], key.into())
        .unwrap();
    tls.alpn_protocols = vec![protocol.to_vec()];
    (tls, digest(&SHA256, pair.cert.der()).as_ref().try_into().unwrap())
}

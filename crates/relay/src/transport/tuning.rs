//! How the relay's QUIC endpoint is set up.

use std::sync::Arc;
use std::time::Duration;

use quinn_proto::{Endpoint, EndpointConfig, RandomConnectionIdGenerator};
use ring::hmac;
use tickloom_io::quic;

use crate::identity::Identity;

/// The application protocol of browsers.
pub(crate) const HTTP3: &[u8] = b"h3";

/// The endpoint of a relay. With the same `reset_key` as before a crash, it can tell the clients
/// of its former self at once that their connections are gone.
pub(crate) fn server(identity: &Arc<Identity>, reset_key: &[u8]) -> Endpoint {
    let server = quic::server(identity.tls(&[quic::ALPN, HTTP3]));
    let mut endpoint = EndpointConfig::new(Arc::new(hmac::Key::new(hmac::HMAC_SHA256, reset_key)));
    endpoint
        .cid_generator(|| Box::new(RandomConnectionIdGenerator::new(8)))
        .min_reset_interval(Duration::from_micros(200));
    Endpoint::new(Arc::new(endpoint), Some(Arc::new(server)), false, None)
}

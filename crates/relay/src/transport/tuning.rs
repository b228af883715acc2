//! How the relay's QUIC endpoints are set up.

use std::sync::Arc;
use std::time::Duration;

use quinn_proto::{ConnectionId, ConnectionIdGenerator, Endpoint, EndpointConfig};
use ring::hmac;
use tickloom_io::quic;

use crate::identity::Identity;
use crate::random;

/// The application protocol of browsers.
pub(crate) const HTTP3: &[u8] = b"h3";

const ID_BYTES: usize = 8;
/// The first packets that may wait for the acceptor at one endpoint. Further clients try again.
const MAX_ATTEMPTS: usize = 1_024;
/// What a client may send after its first packet while that waits.
const ATTEMPT_BYTES: u64 = 16 * 1024;

/// The relay's endpoint with this `number`. With the same `reset_key` as before a crash, it can tell
/// the clients of its former self at once that their connections are gone.
pub(super) fn server(identity: &Arc<Identity>, reset_key: &[u8], number: u8) -> Endpoint {
    let mut server = quic::server(identity.tls(&[quic::ALPN, HTTP3]));
    server.max_incoming(MAX_ATTEMPTS).incoming_buffer_size(ATTEMPT_BYTES);
    let mut endpoint = EndpointConfig::new(Arc::new(hmac::Key::new(hmac::HMAC_SHA256, reset_key)));
    endpoint
        .cid_generator(move || Box::new(NumberedIds(number)))
        .min_reset_interval(Duration::from_micros(200));
    Endpoint::new(Arc::new(endpoint), Some(Arc::new(server)), false, None)
}

/// Connection ids of an endpoint's number and then random bytes.
struct NumberedIds(u8);

impl ConnectionIdGenerator for NumberedIds {
    fn generate_cid(&mut self) -> ConnectionId {
        let mut id = random::<ID_BYTES>();
        id[0] = self.0;
        ConnectionId::new(&id)
    }

    fn cid_len(&self) -> usize {
        ID_BYTES
    }

    fn cid_lifetime(&self) -> Option<Duration> {
        None
    }
}

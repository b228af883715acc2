//! How the relay's QUIC is set up for small, steady datagrams.

use std::sync::Arc;
use std::time::Duration;

use quinn_proto::crypto::rustls::QuicServerConfig;
use quinn_proto::{
    AckFrequencyConfig, Endpoint, EndpointConfig, RandomConnectionIdGenerator, ServerConfig,
    TransportConfig, VarInt,
};
use ring::hmac;
use tickloom_io::FixedWindow;
use tickloom_io::quic::ALPN;

use super::lazy_acks::{ACK_DELAY, LazyAcks};
use crate::identity::Identity;

/// The application protocol of browsers.
pub(crate) const HTTP3: &[u8] = b"h3";

const IDLE_TIMEOUT_MS: u32 = 20_000;
/// The datagram bytes that may wait for one connection, each way.
const QUEUED_BYTES: usize = 64 * 1024;
/// HTTP/3 needs three one-way streams, and some browsers open one more to keep servers tolerant.
const ONE_WAY_STREAMS: u32 = 4;
const STREAM_WINDOW_BYTES: u32 = 16 * 1024;

/// The endpoint of a relay. With the same `reset_key` as before a crash, it can tell the clients
/// of its former self at once that their connections are gone.
pub(crate) fn server(identity: &Arc<Identity>, reset_key: &[u8]) -> Endpoint {
    let crypto = QuicServerConfig::try_from(identity.tls(&[ALPN, HTTP3]))
        .expect("the provider has the cipher that QUIC starts with");
    let mut server = ServerConfig::with_crypto(Arc::new(LazyAcks(Arc::new(crypto))));
    server.transport_config(Arc::new(transport()));

    let mut endpoint = EndpointConfig::new(Arc::new(hmac::Key::new(hmac::HMAC_SHA256, reset_key)));
    endpoint
        .cid_generator(|| Box::new(RandomConnectionIdGenerator::new(8)))
        .min_reset_interval(Duration::from_micros(200));
    Endpoint::new(Arc::new(endpoint), Some(Arc::new(server)), false, None)
}

fn transport() -> TransportConfig {
    let mut acknowledgements = AckFrequencyConfig::default();
    acknowledgements
        .ack_eliciting_threshold(VarInt::from_u32(16))
        .max_ack_delay(Some(ACK_DELAY))
        .reordering_threshold(VarInt::from_u32(0));
    let mut transport = TransportConfig::default();
    transport
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_TIMEOUT_MS).into()))
        .max_concurrent_bidi_streams(VarInt::from_u32(1))
        .max_concurrent_uni_streams(VarInt::from_u32(ONE_WAY_STREAMS))
        .stream_receive_window(VarInt::from_u32(STREAM_WINDOW_BYTES))
        .receive_window(VarInt::from_u32(2 * STREAM_WINDOW_BYTES))
        .datagram_receive_buffer_size(Some(QUEUED_BYTES))
        .datagram_send_buffer_size(QUEUED_BYTES)
        .initial_rtt(Duration::from_millis(100))
        .mtu_discovery_config(None)
        .ack_frequency_config(Some(acknowledgements))
        .congestion_controller_factory(Arc::new(FixedWindow));
    transport
}

//! How both ends' QUIC is set up for small, urgent datagrams.

use std::sync::Arc;
use std::time::Duration;

use quinn_proto::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use quinn_proto::{AckFrequencyConfig, ClientConfig, ServerConfig, Side, TransportConfig, VarInt};

use crate::congestion::FixedWindow;
use crate::lazy_acks::{LazyAcks, ack_delay};
use crate::tls;

/// The application protocol of native clients.
pub const ALPN: &[u8] = b"tickloom";

const IDLE_TIMEOUT_MS: u32 = 20_000;
/// How many packets the other end may leave unacknowledged.
const ACK_THRESHOLD: u32 = 16;
/// QUIC's default would wait a second before it repeats a lost first packet.
const INITIAL_ROUND_TRIP: Duration = Duration::from_millis(100);
/// The datagram bytes that may wait in a client, each way. A slow frame's share of a state fits.
const CLIENT_QUEUE_BYTES: usize = 256 * 1024;
/// The datagram bytes that may wait in a relay for one connection, each way.
const RELAY_QUEUE_BYTES: usize = 64 * 1024;
/// HTTP/3 needs three one-way streams, and some browsers open one more to keep servers tolerant.
const ONE_WAY_STREAMS: u32 = 4;
const STREAM_WINDOW_BYTES: u32 = 16 * 1024;

/// The settings for a relay whose certificate has this hash, or with none comes from an authority.
pub fn client(certificate: Option<[u8; 32]>) -> ClientConfig {
    let mut transport = for_datagrams(Side::Client, CLIENT_QUEUE_BYTES);
    transport
        .max_concurrent_bidi_streams(VarInt::from_u32(0))
        .max_concurrent_uni_streams(VarInt::from_u32(0));

    let tls = QuicClientConfig::try_from(tls::client(certificate, ALPN))
        .expect("ring has QUIC's first cipher");
    let mut config = ClientConfig::new(Arc::new(LazyAcks(Arc::new(tls))));
    config.transport_config(Arc::new(transport));
    config
}

/// The settings of a relay, with the few streams that a browser needs to open its session.
pub fn server(tls: rustls::ServerConfig) -> ServerConfig {
    let mut transport = for_datagrams(Side::Server, RELAY_QUEUE_BYTES);
    transport
        .max_concurrent_bidi_streams(VarInt::from_u32(1))
        .max_concurrent_uni_streams(VarInt::from_u32(ONE_WAY_STREAMS))
        .stream_receive_window(VarInt::from_u32(STREAM_WINDOW_BYTES))
        .receive_window(VarInt::from_u32(2 * STREAM_WINDOW_BYTES));

    let tls = QuicServerConfig::try_from(tls).expect("ring has QUIC's first cipher");
    let mut config = ServerConfig::with_crypto(Arc::new(LazyAcks(Arc::new(tls))));
    config.transport_config(Arc::new(transport));
    config
}

fn for_datagrams(side: Side, queue_bytes: usize) -> TransportConfig {
    let mut acks = AckFrequencyConfig::default();
    acks.max_ack_delay(Some(ack_delay(!side)))
        .ack_eliciting_threshold(ACK_THRESHOLD.into())
        .reordering_threshold(VarInt::from_u32(0));
    let mut transport = TransportConfig::default();
    transport
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_TIMEOUT_MS).into()))
        .initial_rtt(INITIAL_ROUND_TRIP)
        .mtu_discovery_config(None)
        .ack_frequency_config(Some(acks))
        .datagram_send_buffer_size(queue_bytes)
        .datagram_receive_buffer_size(Some(queue_bytes))
        .congestion_controller_factory(Arc::new(FixedWindow));
    transport
}

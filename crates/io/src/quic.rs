//! How a client's QUIC is set up for small, urgent datagrams.

use std::sync::Arc;
use std::time::Duration;

use quinn_proto::crypto::rustls::QuicClientConfig;
use quinn_proto::{AckFrequencyConfig, ClientConfig, TransportConfig, VarInt};

use crate::congestion::FixedWindow;
use crate::tls;

/// The application protocol of native clients.
pub const ALPN: &[u8] = b"tickloom";

const IDLE_TIMEOUT_MS: u32 = 20_000;
/// Tickloom's own packets acknowledge what matters, so QUIC's acknowledgements can wait for one to
/// ride on.
const ACK_DELAY: Duration = Duration::from_millis(250);
/// Low enough that a full window of large datagrams is acknowledged several times over.
const ACK_THRESHOLD: u32 = 10;
/// QUIC's default would wait a second before it repeats a lost first packet.
const INITIAL_ROUND_TRIP: Duration = Duration::from_millis(100);
const SEND_BUFFER_BYTES: usize = 64 * 1024;
const RECEIVE_BUFFER_BYTES: usize = 256 * 1024;

/// The settings for a relay whose certificate has this hash, or with none comes from an authority.
pub fn client(certificate: Option<[u8; 32]>) -> ClientConfig {
    let mut acks = AckFrequencyConfig::default();
    acks.max_ack_delay(Some(ACK_DELAY)).ack_eliciting_threshold(ACK_THRESHOLD.into());
    acks.reordering_threshold(VarInt::from_u32(0));
    let mut transport = TransportConfig::default();
    transport
        .max_concurrent_bidi_streams(VarInt::from_u32(0))
        .max_concurrent_uni_streams(VarInt::from_u32(0))
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_TIMEOUT_MS).into()))
        .initial_rtt(INITIAL_ROUND_TRIP)
        .mtu_discovery_config(None)
        .ack_frequency_config(Some(acks))
        .datagram_send_buffer_size(SEND_BUFFER_BYTES)
        .datagram_receive_buffer_size(Some(RECEIVE_BUFFER_BYTES))
        .congestion_controller_factory(Arc::new(FixedWindow));

    let tls = QuicClientConfig::try_from(tls::client(certificate, ALPN))
        .expect("ring has QUIC's first cipher");
    let mut config = ClientConfig::new(Arc::new(tls));
    config.transport_config(Arc::new(transport));
    config
}

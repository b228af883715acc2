//! Lets QUIC's acknowledgements wait for a packet that is leaving anyway.
//!
//! QUIC sends nothing again here, so it has no use for quick acknowledgements, yet they would be a
//! third of all packets. The ACK frequency extension lets each end ask the other to wait. `quinn`
//! asks for no more than a round trip, unless the other end's `min_ack_delay` is longer, and has no
//! setting for that parameter. So each end raises its own, on its way into the handshake.

use std::sync::Arc;
use std::time::Duration;

use quinn_proto::coding::Codec;
use quinn_proto::crypto::{ClientConfig, Keys, ServerConfig, Session, UnsupportedVersion};
use quinn_proto::transport_parameters::TransportParameters;
use quinn_proto::{ConnectError, ConnectionId, Side, VarInt};

/// How long `side` may hold an acknowledgement back. By default a room sends at least every 200 ms,
/// and a client every second, so acknowledgements always get a ride.
pub(crate) fn ack_delay(side: Side) -> Duration {
    Duration::from_millis(if side.is_server() { 300 } else { 1_100 })
}

const MAX_ACK_DELAY_MS: VarInt = VarInt::from_u32(0x0b);
const MIN_ACK_DELAY_MICROS: VarInt = VarInt::from_u32(0xff04_de1b);

/// The parameters as `reader` is to see them.
fn with_long_delays(parameters: &TransportParameters, reader: Side) -> Option<TransportParameters> {
    let (mut old, mut new) = (Vec::new(), Vec::new());
    parameters.write(&mut old);
    let mut put = |id: VarInt, value: &[u8]| {
        id.encode(&mut new);
        VarInt::from_u32(value.len() as u32).encode(&mut new);
        new.extend_from_slice(value);
    };
    let mut rest = old.as_slice();
    while let Ok(id) = VarInt::decode(&mut rest) {
        let length = VarInt::decode(&mut rest).ok()?.into_inner();
        let value = rest.split_off(..length as usize)?;
        if id != MIN_ACK_DELAY_MICROS && id != MAX_ACK_DELAY_MS {
            put(id, value);
        }
    }
    let delay = ack_delay(!reader);
    for (id, delay) in
        [(MAX_ACK_DELAY_MS, delay.as_millis()), (MIN_ACK_DELAY_MICROS, delay.as_micros())]
    {
        let mut value = Vec::new();
        VarInt::from_u32(delay as u32).encode(&mut value);
        put(id, &value);
    }
    TransportParameters::read(reader, &mut new.as_slice()).ok()
}

/// The TLS settings of either end, which then says that it acknowledges late.
pub(crate) struct LazyAcks<C>(pub(crate) Arc<C>);

impl<C: ClientConfig> ClientConfig for LazyAcks<C> {
    fn start_session(
        self: Arc<Self>,
        version: u32,
        server_name: &str,
        own: &TransportParameters,
    ) -> Result<Box<dyn Session>, ConnectError> {
        let own = with_long_delays(own, Side::Server).unwrap_or(*own);
        self.0.clone().start_session(version, server_name, &own)
    }
}

impl<C: ServerConfig> ServerConfig for LazyAcks<C> {
    fn start_session(self: Arc<Self>, version: u32, own: &TransportParameters) -> Box<dyn Session> {
        let own = with_long_delays(own, Side::Client).unwrap_or(*own);
        self.0.clone().start_session(version, &own)
    }

    fn initial_keys(&self, version: u32, id: &ConnectionId) -> Result<Keys, UnsupportedVersion> {
        self.0.initial_keys(version, id)
    }

    fn retry_tag(&self, version: u32, id: &ConnectionId, packet: &[u8]) -> [u8; 16] {
        self.0.retry_tag(version, id, packet)
    }
}

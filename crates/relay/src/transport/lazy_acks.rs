//! Lets QUIC's acknowledgements wait for a packet that is leaving anyway.
//!
//! QUIC sends nothing again here, so it has no use for quick acknowledgements, yet they would be a
//! third of all packets. The ACK frequency extension lets each end ask the other to wait. `quinn`
//! asks for no more than a round trip, unless the other end's `min_ack_delay` is longer, and has no
//! setting for that parameter. So this wraps the handshake, and raises it in both directions.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use quinn_proto::coding::Codec;
use quinn_proto::crypto::{
    ExportKeyingMaterialError, HeaderKey, KeyPair, Keys, PacketKey, ServerConfig, Session,
    UnsupportedVersion,
};
use quinn_proto::transport_parameters::TransportParameters;
use quinn_proto::{ConnectionId, Side, TransportError, VarInt};

/// A room sends at least every 200 ms by default, so its acknowledgements always get a ride.
pub(super) const ACK_DELAY: Duration = Duration::from_millis(300);

const MAX_ACK_DELAY_MS: VarInt = VarInt::from_u32(0x0b);
const MIN_ACK_DELAY_MICROS: VarInt = VarInt::from_u32(0xff04_de1b);

/// The parameters as `reader` is to see them. It is `None` if they lack the extension.
fn with_long_delays(parameters: &TransportParameters, reader: Side) -> Option<TransportParameters> {
    let (mut old, mut new, mut has_extension) = (Vec::new(), Vec::new(), false);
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
        has_extension |= id == MIN_ACK_DELAY_MICROS;
        if id != MIN_ACK_DELAY_MICROS && id != MAX_ACK_DELAY_MS {
            put(id, value);
        }
    }
    for (id, delay) in
        [(MAX_ACK_DELAY_MS, ACK_DELAY.as_millis()), (MIN_ACK_DELAY_MICROS, ACK_DELAY.as_micros())]
    {
        let mut value = Vec::new();
        VarInt::from_u32(delay as u32).encode(&mut value);
        put(id, &value);
    }
    TransportParameters::read(reader, &mut new.as_slice()).ok().filter(|_| has_extension)
}

pub(super) struct LazyAcks(pub(super) Arc<dyn ServerConfig>);

impl ServerConfig for LazyAcks {
    fn start_session(self: Arc<Self>, version: u32, own: &TransportParameters) -> Box<dyn Session> {
        let own = with_long_delays(own, Side::Client).unwrap_or(*own);
        Box::new(LazySession(self.0.clone().start_session(version, &own)))
    }

    fn initial_keys(&self, version: u32, id: &ConnectionId) -> Result<Keys, UnsupportedVersion> {
        self.0.initial_keys(version, id)
    }

    fn retry_tag(&self, version: u32, id: &ConnectionId, packet: &[u8]) -> [u8; 16] {
        self.0.retry_tag(version, id, packet)
    }
}

struct LazySession(Box<dyn Session>);

impl Session for LazySession {
    fn transport_parameters(&self) -> Result<Option<TransportParameters>, TransportError> {
        let theirs = self.0.transport_parameters()?;
        Ok(theirs.map(|theirs| with_long_delays(&theirs, Side::Server).unwrap_or(theirs)))
    }

    fn initial_keys(&self, id: &ConnectionId, side: Side) -> Keys {
        self.0.initial_keys(id, side)
    }

    fn handshake_data(&self) -> Option<Box<dyn Any>> {
        self.0.handshake_data()
    }

    fn peer_identity(&self) -> Option<Box<dyn Any>> {
        self.0.peer_identity()
    }

    fn early_crypto(&self) -> Option<(Box<dyn HeaderKey>, Box<dyn PacketKey>)> {
        self.0.early_crypto()
    }

    fn early_data_accepted(&self) -> Option<bool> {
        self.0.early_data_accepted()
    }

    fn is_handshaking(&self) -> bool {
        self.0.is_handshaking()
    }

    fn read_handshake(&mut self, bytes: &[u8]) -> Result<bool, TransportError> {
        self.0.read_handshake(bytes)
    }

    fn write_handshake(&mut self, out: &mut Vec<u8>) -> Option<Keys> {
        self.0.write_handshake(out)
    }

    fn next_1rtt_keys(&mut self) -> Option<KeyPair<Box<dyn PacketKey>>> {
        self.0.next_1rtt_keys()
    }

    fn is_valid_retry(&self, id: &ConnectionId, header: &[u8], payload: &[u8]) -> bool {
        self.0.is_valid_retry(id, header, payload)
    }

    fn export_keying_material(
        &self,
        out: &mut [u8],
        label: &[u8],
        context: &[u8],
    ) -> Result<(), ExportKeyingMaterialError> {
        self.0.export_keying_material(out, label, context)
    }
}

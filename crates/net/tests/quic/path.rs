//! A client's and a relay's real QUIC, with their real settings, on a simulated link.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use quinn_proto::{Connection, ConnectionHandle, DatagramEvent, Endpoint, EndpointConfig};
use tickloom::check::{Direction, LinkProfile, Wire};
use tickloom_io::quic;

use crate::certificate::self_signed;

/// How far the virtual clock moves at a time.
pub const STEP: Duration = Duration::from_millis(1);
/// Each end takes this for the other's address. No socket is opened.
const PEER: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 4433);

/// One QUIC connection, and the link under it.
pub struct Path {
    pub client: End,
    pub relay: End,
    /// QUIC's name for time zero.
    epoch: Instant,
}

pub struct End {
    endpoint: Endpoint,
    connection: Option<(ConnectionHandle, Connection)>,
    outgoing: Wire,
}

impl Path {
    /// The handshake begins at time zero.
    pub fn new(profile: &LinkProfile, seed: u64) -> Self {
        let (epoch, (tls, hash)) = (Instant::now(), self_signed(quic::ALPN));
        let end = |server, direction| End {
            endpoint: Endpoint::new(
                Arc::new(EndpointConfig::default()),
                server,
                false,
                Some([seed as u8; 32]),
            ),
            connection: None,
            outgoing: Wire::new(profile, direction, seed).under_quic(),
        };
        let relay = end(Some(Arc::new(quic::server(tls))), Direction::Down);
        let mut client = end(None, Direction::Up);
        let connection =
            client.endpoint.connect(epoch, quic::client(Some(hash)), PEER, "localhost");
        client.connection = Some(connection.unwrap());
        Self { client, relay, epoch }
    }

    /// Lets both ends send what they can, and take in what has arrived by `now`.
    pub fn advance(&mut self, now: Duration) {
        let Self { client, relay, epoch } = self;
        client.transmit(*epoch, now);
        relay.take_from(&mut client.outgoing, *epoch, now);
        relay.transmit(*epoch, now);
        client.take_from(&mut relay.outgoing, *epoch, now);
    }
}

impl End {
    pub fn is_open(&self) -> bool {
        self.connection.as_ref().is_some_and(|(_, it)| !it.is_handshaking() && !it.is_closed())
    }

    pub fn send(&mut self, datagram: &[u8]) {
        let (_, connection) = self.connection.as_mut().expect("the handshake is done");
        connection.datagrams().send(Bytes::copy_from_slice(datagram), true).unwrap();
    }

    pub fn receive(&mut self) -> Option<Bytes> {
        self.connection.as_mut()?.1.datagrams().recv()
    }

    /// The UDP packets that this end has sent.
    pub fn packets_sent(&self) -> u64 {
        self.outgoing.packets_sent()
    }

    fn transmit(&mut self, epoch: Instant, now: Duration) {
        let Some((handle, connection)) = &mut self.connection else { return };
        connection.handle_timeout(epoch + now);
        while let Some(event) = connection.poll_endpoint_events() {
            if let Some(reply) = self.endpoint.handle_event(*handle, event) {
                connection.handle_event(reply);
            }
        }
        let mut packet = Vec::new();
        while connection.poll_transmit(epoch + now, 1, &mut packet).is_some() {
            self.outgoing.send(now, (), &packet);
            packet.clear();
        }
    }

    fn take_from(&mut self, wire: &mut Wire, epoch: Instant, now: Duration) {
        while let Some((_, (), packet)) = wire.receive(now) {
            let (now, reply) = (epoch + now, &mut Vec::new());
            match self.endpoint.handle(now, PEER, None, None, packet[..].into(), reply) {
                Some(DatagramEvent::NewConnection(incoming)) => {
                    self.connection = self.endpoint.accept(incoming, now, reply, None).ok();
                }
                Some(DatagramEvent::ConnectionEvent(_, event)) => {
                    self.connection.as_mut().unwrap().1.handle_event(event);
                }
                Some(DatagramEvent::Response(_)) | None => {}
            }
        }
    }
}

//! The relay's sockets, which turn what arrives into new connections and packets for known ones.

use std::io::{self, ErrorKind};
use std::sync::Arc;

use bytes::BytesMut;
use mio::net::TcpListener;
use mio::{Events, Interest, Registry, Token};
use quinn_proto::{
    ConnectionEvent, ConnectionHandle, DatagramEvent, Endpoint, EndpointEvent, Incoming,
};
use quinn_udp::RecvMeta;
use tickloom_io::udp::{Receiver, Sender, Udp};

use super::connections::{Connections, Overload};
use crate::clock::Now;
use crate::metrics::Metrics;
use crate::shard::Connection;
use crate::shared::Shared;
use crate::slots::{WAKE, slot_of};
use crate::source::Source;
use crate::transport::{Quic, Transport, WebSocket};

pub(crate) const UDP: Token = Token(WAKE.0 + 1);
const TCP: Token = Token(WAKE.0 + 2);

/// The most batches of packets in one turn, so that a flood does not keep rooms from sending.
const BATCHES_PER_TURN: usize = 32;
/// The most TCP connections taken in one turn, for the same reason.
const ACCEPTS_PER_TURN: usize = 64;

/// What a listener has for the shards.
#[expect(clippy::large_enum_variant, reason = "nearly all that comes in is packets")]
pub(super) enum Inbound {
    Connection(Box<Connection>),
    Packet { shard: usize, slot: usize, event: ConnectionEvent },
}

/// The UDP socket and its QUIC endpoint, for native clients and browsers alike.
pub(crate) struct QuicListener {
    udp: Arc<Udp>,
    /// For what the endpoint says outside any connection: retries, refusals and resets.
    sender: Sender,
    endpoint: Endpoint,
    /// The slot of each connection, by the endpoint's handle for it.
    slots_by_handle: Vec<usize>,
    /// The system reports readiness once, so this holds until a read has found nothing.
    is_readable: bool,
    metrics: Arc<Metrics>,
}

impl QuicListener {
    /// `udp` must be registered under [`UDP`].
    pub(crate) fn new(udp: Arc<Udp>, endpoint: Endpoint, metrics: Arc<Metrics>) -> Self {
        let sender = Sender::new(udp.clone());
        Self { udp, sender, endpoint, slots_by_handle: Vec::new(), is_readable: true, metrics }
    }

    pub(super) fn is_readable(&self) -> bool {
        self.is_readable
    }

    pub(super) fn handle_events(&mut self, events: &Events) {
        self.is_readable |= events.iter().any(|event| event.token() == UDP);
    }

    /// Reads one turn's share of packets.
    pub(super) fn receive(
        &mut self,
        now: Now,
        receiver: &mut Receiver,
        connections: &mut Connections,
        deliver: &mut impl FnMut(Inbound),
    ) {
        if !self.is_readable {
            return;
        }
        let (udp, mut count) = (self.udp.clone(), 0);
        self.is_readable = (0..BATCHES_PER_TURN).all(|_| {
            receiver.receive(&udp, |meta, packet| {
                count += 1;
                self.handle_packet(now, meta, packet, connections).map(&mut *deliver);
            })
        });
        self.metrics.packets_received.add(count);
        self.metrics.count_sending(self.sender.take_counts());
    }

    /// Returns the endpoint's reply, if it has one, and the slot of the connection that it is for.
    pub(super) fn handle_endpoint_event(
        &mut self,
        handle: ConnectionHandle,
        event: EndpointEvent,
    ) -> Option<(usize, ConnectionEvent)> {
        let reply = self.endpoint.handle_event(handle, event)?;
        Some((self.slots_by_handle[handle.0], reply))
    }

    fn handle_packet(
        &mut self,
        now: Now,
        meta: &RecvMeta,
        packet: &[u8],
        connections: &mut Connections,
    ) -> Option<Inbound> {
        let (packet, mut routed) = (BytesMut::from(packet), None);
        self.sender.send_with(|reply| {
            match self.endpoint.handle(now.instant, meta.addr, meta.dst_ip, None, packet, reply)? {
                DatagramEvent::Response(transmit) => return Some(transmit),
                event => routed = Some(event),
            }
            None
        });
        match routed? {
            DatagramEvent::ConnectionEvent(handle, event) => {
                let slot = self.slots_by_handle[handle.0];
                let shard = connections.route_packet(now.time, slot)?;
                Some(Inbound::Packet { shard, slot, event })
            }
            DatagramEvent::NewConnection(incoming) => {
                self.accept(now, incoming, connections).map(Inbound::Connection)
            }
            DatagramEvent::Response(_) => None,
        }
    }

    fn accept(
        &mut self,
        now: Now,
        incoming: Incoming,
        connections: &mut Connections,
    ) -> Option<Box<Connection>> {
        let source = Source::of(incoming.remote_address().ip());
        if !incoming.remote_address_validated()
            && connections.needs_address_validation(now.time, source)
        {
            self.sender.send_with(|reply| {
                let retry = self.endpoint.retry(incoming, reply);
                retry.map_err(|error| self.endpoint.ignore(error.into_incoming())).ok()
            });
            return None;
        }
        let mut accepted = None;
        self.sender.send_with(|reply| match connections.begin_handshake(now.time, source) {
            Ok(()) => match self.endpoint.accept(incoming, now.instant, reply, None) {
                Ok(connection) => accepted.replace(connection).and(None),
                Err(error) => error.response,
            },
            Err(Overload::Connections) => Some(self.endpoint.refuse(incoming, reply)),
            Err(Overload::Handshakes) => {
                self.endpoint.ignore(incoming);
                None
            }
        });
        let (handle, quic) = accepted?;
        let quic = Quic::new(handle, quic, connections.packet_rate());
        let connection = connections.insert(now.time, source, Transport::Quic(quic));
        self.slots_by_handle.resize(self.slots_by_handle.len().max(handle.0 + 1), 0);
        self.slots_by_handle[handle.0] = slot_of(connection.id());
        Some(connection)
    }
}

/// The TCP socket, for clients that UDP cannot reach.
pub(crate) struct WebSocketListener {
    tcp: TcpListener,
    tls: Arc<rustls::ServerConfig>,
    allows_plain: bool,
    /// The system reports readiness once, so this holds until accepting has failed.
    is_readable: bool,
}

impl WebSocketListener {
    pub(crate) fn new(
        tcp: std::net::TcpListener,
        registry: &Registry,
        shared: &Shared,
    ) -> io::Result<Self> {
        tcp.set_nonblocking(true)?;
        let mut tcp = TcpListener::from_std(tcp);
        registry.register(&mut tcp, TCP, Interest::READABLE)?;
        let tls = Arc::new(shared.identity.tls(&[b"http/1.1"]));
        Ok(Self {
            tcp,
            tls,
            allows_plain: shared.config.allows_plain_websocket(),
            is_readable: true,
        })
    }

    pub(super) fn is_readable(&self) -> bool {
        self.is_readable
    }

    pub(super) fn handle_events(&mut self, events: &Events) {
        self.is_readable |= events.iter().any(|event| event.token() == TCP);
    }

    /// Looks again in the next turn. Clients that came while the process had no descriptor to
    /// spare are still waiting, and no event will say so.
    pub(super) fn retry(&mut self) {
        self.is_readable = true;
    }

    /// Takes one turn's share of new connections.
    pub(super) fn accept(
        &mut self,
        now: Now,
        connections: &mut Connections,
        deliver: &mut impl FnMut(Inbound),
    ) {
        if !self.is_readable {
            return;
        }
        for _ in 0..ACCEPTS_PER_TURN {
            let (tcp, source) = match self.tcp.accept() {
                Ok((tcp, address)) => (tcp, Source::of(address.ip())),
                Err(error) if error.kind() == ErrorKind::ConnectionAborted => continue,
                Err(_) => {
                    self.is_readable = false;
                    return;
                }
            };
            if connections.begin_handshake(now.time, source).is_ok()
                && tcp.set_nodelay(true).is_ok()
            {
                let (tls, rate) = (self.tls.clone(), connections.packet_rate());
                let socket = WebSocket::new(now.time, tcp, tls, self.allows_plain, rate);
                let transport = Transport::WebSocket(Box::new(socket));
                deliver(Inbound::Connection(connections.insert(now.time, source, transport)));
            }
        }
    }
}

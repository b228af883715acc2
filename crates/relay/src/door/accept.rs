//! Routes packets to their connections, and lets new connections in within the limits.

use std::io::ErrorKind;

use bytes::BytesMut;
use quinn_proto::{DatagramEvent, Incoming};
use quinn_udp::RecvMeta;
use tickloom_protocol::ConnectionId;

use super::Door;
use super::crew::HOME;
use super::sources::Source;
use crate::shard::{Connection, Order};
use crate::slots::{connection_id, slot_of};
use crate::transport::{Quic, RateLimit, Transport, WebSocket};

/// The most TCP connections taken in one turn, so that rooms do not wait behind a flood of them.
const ACCEPTS_PER_TURN: usize = 64;

/// The door's record of a connection, wherever that is.
pub(super) struct Visitor {
    pub(super) id: ConnectionId,
    pub(super) shard: usize,
    pub(super) source: Source,
    has_greeted: bool,
    inbound: RateLimit,
}

/// Why a connection is not taken.
enum Shed {
    /// The relay or the address has all the connections that it may.
    Full,
    /// Too many are shaking hands. A QUIC client that hears nothing tries again by itself.
    Rush,
}

impl Door {
    pub(super) fn handle_packet(&mut self, meta: &RecvMeta, packet: &[u8]) {
        let (now, mut routed) = (self.crew.home.instant, None);
        self.crew.home.sender.send_with(|reply| {
            let packet = BytesMut::from(packet);
            match self.endpoint.handle(now, meta.addr, meta.dst_ip, None, packet, reply)? {
                DatagramEvent::Response(transmit) => return Some(transmit),
                event => routed = Some(event),
            }
            None
        });
        match routed {
            Some(DatagramEvent::ConnectionEvent(handle, event)) => {
                let slot = self.slots_by_handle[handle.0];
                let visitor = &mut self.visitors[slot];
                if self.crew.keeps_up(visitor.shard) && visitor.inbound.allow(now) {
                    self.crew.order(visitor.shard, Order::Quic(slot, event));
                } else {
                    self.shared.metrics.packets_dropped.add(1);
                }
            }
            Some(DatagramEvent::NewConnection(incoming)) => self.accept_quic(incoming),
            Some(DatagramEvent::Response(_)) | None => {}
        }
    }

    fn accept_quic(&mut self, incoming: Incoming) {
        let (now, source) = (self.crew.home.instant, Source::of(incoming.remote_address().ip()));
        if !incoming.remote_address_validated() && self.wants_proof(source) {
            self.crew.home.sender.send_with(|reply| {
                let retry = self.endpoint.retry(incoming, reply);
                retry.map_err(|error| self.endpoint.ignore(error.into_incoming())).ok()
            });
            return;
        }
        let (verdict, mut accepted) = (self.make_space(source), None);
        self.crew.home.sender.send_with(|reply| match verdict {
            Ok(()) => match self.endpoint.accept(incoming, now, reply, None) {
                Ok(connection) => accepted.replace(connection).and(None),
                Err(error) => error.response,
            },
            Err(Shed::Full) => Some(self.endpoint.refuse(incoming, reply)),
            Err(Shed::Rush) => {
                self.endpoint.ignore(incoming);
                None
            }
        });
        let Some((handle, connection)) = accepted else { return };
        let quic = Quic::new(handle, connection, self.packet_rate());
        let slot = self.welcome(source, Transport::Quic(quic));
        self.slots_by_handle.resize(self.slots_by_handle.len().max(handle.0 + 1), 0);
        self.slots_by_handle[handle.0] = slot;
    }

    /// Whether a client must first show that it receives at its address. That costs it a round
    /// trip, and keeps forged packets from using up the relay's handshakes or another's allowance.
    fn wants_proof(&self, source: Source) -> bool {
        let limits = &self.shared.config.limits;
        let allowance = source.allowance(limits.per_address);
        self.strangers.total() >= limits.handshakes / 4
            || self.connections.of(source) >= allowance / 8
            || self.handshake_rate.blocked_until(self.crew.home.instant).is_some()
    }

    /// Returns whether more may be waiting.
    pub(super) fn accept_websockets(&mut self) -> bool {
        for _ in 0..ACCEPTS_PER_TURN {
            let (tcp, address) = match self.listener.accept() {
                Ok(accepted) => accepted,
                Err(error) if error.kind() == ErrorKind::ConnectionAborted => continue,
                // If descriptors have run out, the next upkeep tries again.
                Err(_) => return false,
            };
            let source = Source::of(address.ip());
            if self.make_space(source).is_ok() && tcp.set_nodelay(true).is_ok() {
                let plain = self.shared.config.allows_plain_websocket();
                let socket = WebSocket::new(tcp, self.tls.clone(), plain, self.packet_rate());
                self.welcome(source, Transport::WebSocket(Box::new(socket)));
            }
        }
        true
    }

    fn make_space(&mut self, source: Source) -> Result<(), Shed> {
        let limits = &self.shared.config.limits;
        let allowance = source.allowance(limits.per_address);
        let shed = if self.visitors.len() >= limits.connections
            || self.connections.of(source) >= allowance
        {
            Shed::Full
        } else if self.strangers.total() >= limits.handshakes
            || self.strangers.of(source) >= (allowance / 4).max(4)
            || !self.handshake_rate.allow(self.crew.home.instant)
        {
            Shed::Rush
        } else {
            return Ok(());
        };
        self.shared.metrics.handshakes_shed.add(1);
        Err(shed)
    }

    fn packet_rate(&self) -> RateLimit {
        RateLimit::new(self.crew.home.instant, self.shared.config.limits.packets_per_second)
    }

    fn welcome(&mut self, source: Source, transport: Transport) -> usize {
        self.serial += 1;
        let (id, inbound) =
            (connection_id(self.serial, self.visitors.vacant_key()), self.packet_rate());
        self.connections.add(source);
        self.strangers.add(source);
        let limits = &self.shared.config.limits;
        self.crew.home.adopt(Connection::new(self.crew.home.now, id, transport, limits));
        self.visitors.insert(Visitor { id, shard: HOME, source, has_greeted: false, inbound })
    }

    pub(super) fn note_greeting(&mut self, id: ConnectionId) {
        let visitor = &mut self.visitors[slot_of(id)];
        visitor.has_greeted = true;
        self.strangers.remove(visitor.source);
    }

    pub(super) fn forget_visitor(&mut self, id: ConnectionId) {
        let visitor = self.visitors.remove(slot_of(id));
        debug_assert_eq!(visitor.id, id);
        self.connections.remove(visitor.source);
        if !visitor.has_greeted {
            self.strangers.remove(visitor.source);
        }
    }
}

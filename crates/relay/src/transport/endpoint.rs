//! The QUIC endpoints, which know the connection that a packet is for, and that connection's shard.
//!
//! Each thread that reads a socket has an endpoint, and the connections that begin on that socket
//! stay with that endpoint for life. The system picks the socket by a client's address, so a client
//! that migrates may turn up on another. Its connection ids therefore begin with its endpoint's
//! number, and any thread may use any endpoint. Each has a lock for that, which is seldom contended.

use std::ops::Index;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use quinn_proto::{
    Connection, ConnectionEvent, ConnectionHandle, DatagramEvent, EndpointEvent, Incoming, Transmit,
};
use tickloom_io::reflection;
use tickloom_io::udp::{RecvMeta, Sender};
use tickloom_protocol::{ConnectionId, RateLimit};

use super::tuning;
use crate::clock::Now;
use crate::identity::Identity;
use crate::lock;

/// The bit of a packet's first byte that is set during the handshake.
const LONG_HEADER: u8 = 0x80;

/// All of a relay's endpoints. Number `n` belongs to the socket that shard `n` reads.
pub(crate) struct Endpoints(Vec<Arc<Endpoint>>);

impl Endpoints {
    /// An endpoint's number is one byte of a connection id.
    pub(crate) const MAX: usize = 256;

    /// See [`tuning::server`] for `reset_key`.
    pub(crate) fn new(count: usize, identity: &Arc<Identity>, reset_key: &[u8]) -> Self {
        let endpoint = |number| {
            let quic = tuning::server(identity, reset_key, number);
            Arc::new(Endpoint(Mutex::new(State { quic, routes: Vec::new() })))
        };
        Self((0..=u8::MAX).take(count).map(endpoint).collect())
    }

    /// The number of the endpoint for a packet that came in on the socket of endpoint `own`.
    pub(crate) fn number_for(&self, packet: &[u8], own: usize) -> usize {
        match *packet {
            [first, number, ..] if first & LONG_HEADER == 0 => usize::from(number) % self.0.len(),
            // A client picks its first id at random, and may not migrate during the handshake.
            _ => own,
        }
    }
}

impl Index<usize> for Endpoints {
    type Output = Arc<Endpoint>;

    fn index(&self, number: usize) -> &Self::Output {
        &self.0[number]
    }
}

pub(crate) struct Endpoint(Mutex<State>);

struct State {
    quic: quinn_proto::Endpoint,
    /// By the handle of each connection.
    routes: Vec<Route>,
}

#[derive(Clone)]
struct Route {
    id: ConnectionId,
    shard: Option<usize>,
    inbound: RateLimit,
}

/// What an endpoint makes of a packet.
#[expect(clippy::large_enum_variant, reason = "nearly all that comes in is for a connection")]
pub(crate) enum Inbound {
    /// With no shard, only the acceptor knows where the connection is.
    Packet { id: ConnectionId, shard: Option<usize>, event: ConnectionEvent },
    /// Its connection sends more packets than it may.
    OverRate,
    /// A client's first packet, which this endpoint must be told what to do with.
    Attempt(Box<Incoming>),
}

/// Why a client's first packet does not become a connection.
pub(crate) enum Decline {
    /// The client must first show that it receives at its address.
    Retry,
    Refuse,
    /// The client hears nothing, and tries again by itself.
    Ignore,
}

impl Endpoint {
    /// Takes a packet. What the endpoint says outside any connection, such as a reset, goes to
    /// `sender`.
    pub(crate) fn handle_packet(
        &self,
        now: Now,
        meta: &RecvMeta,
        packet: &[u8],
        sender: &mut Sender,
    ) -> Option<Inbound> {
        if let Some(answer) = reflection::answer(packet, meta.addr) {
            sender.send_with(|reply| {
                reply.extend(&answer);
                let (destination, src_ip, size) = (meta.addr, meta.dst_ip, answer.len());
                Some(quinn_proto::Transmit {
                    destination,
                    ecn: None,
                    size,
                    segment_size: None,
                    src_ip,
                })
            });
            return None;
        }
        let (packet, mut inbound) = (packet.into(), None);
        sender.send_with(|reply| {
            let State { quic, routes } = &mut *lock(&self.0);
            inbound = Some(
                match quic.handle(now.instant, meta.addr, meta.dst_ip, None, packet, reply)? {
                    DatagramEvent::ConnectionEvent(handle, event) => {
                        routes[handle.0].pass(now.time, event)
                    }
                    DatagramEvent::NewConnection(incoming) => Inbound::Attempt(Box::new(incoming)),
                    DatagramEvent::Response(transmit) => return Some(transmit),
                },
            );
            None
        });
        inbound
    }

    /// Makes an attempt the connection `id`, whose packets are held to the rate `inbound`.
    pub(crate) fn accept(
        self: &Arc<Self>,
        now: Instant,
        incoming: Incoming,
        (id, inbound): (ConnectionId, RateLimit),
        sender: &mut Sender,
    ) -> Option<(Registration, Connection)> {
        let mut accepted = None;
        sender.send_with(|reply| {
            let State { quic, routes } = &mut *lock(&self.0);
            let (handle, connection) = match quic.accept(incoming, now, reply, None) {
                Ok(accepted) => accepted,
                Err(error) => return error.response,
            };
            let route = Route { id, shard: None, inbound };
            routes.resize(routes.len().max(handle.0 + 1), route.clone());
            routes[handle.0] = route;
            accepted = Some((Registration { endpoint: self.clone(), handle }, connection));
            None
        });
        accepted
    }

    pub(crate) fn decline(&self, incoming: Incoming, how: Decline, sender: &mut Sender) {
        sender.send_with(|reply| -> Option<Transmit> {
            let quic = &mut lock(&self.0).quic;
            let ignored = match how {
                Decline::Refuse => return Some(quic.refuse(incoming, reply)),
                Decline::Retry => match quic.retry(incoming, reply) {
                    Ok(retry) => return Some(retry),
                    Err(error) => error.into_incoming(),
                },
                Decline::Ignore => incoming,
            };
            quic.ignore(ignored);
            None
        });
    }
}

impl Route {
    fn pass(&mut self, now: Duration, event: ConnectionEvent) -> Inbound {
        match self.inbound.allow(now) {
            true => Inbound::Packet { id: self.id, shard: self.shard, event },
            false => Inbound::OverRate,
        }
    }
}

/// A connection's place in its endpoint. The endpoint gives it to another once this one is drained.
pub(crate) struct Registration {
    endpoint: Arc<Endpoint>,
    handle: ConnectionHandle,
}

impl Registration {
    /// Has the connection's packets sent straight to `shard` from now on.
    pub(super) fn route_to(&self, shard: usize) {
        lock(&self.endpoint.0).routes[self.handle.0].shard = Some(shard);
    }

    /// Returns the endpoint's reply, if it has one.
    pub(super) fn handle_event(&self, event: EndpointEvent) -> Option<ConnectionEvent> {
        lock(&self.endpoint.0).quic.handle_event(self.handle, event)
    }
}

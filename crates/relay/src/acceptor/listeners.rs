//! Turns the clients that knock into new connections, within the limits.

use std::io::{self, ErrorKind};
use std::sync::Arc;

use mio::net::TcpListener;
use mio::{Events, Interest, Registry, Token};
use quinn_proto::Incoming;
use tickloom_io::udp::{Sender, Udp};

use super::connections::{Connections, Overload};
use crate::clock::Now;
use crate::proxy::Proxies;
use crate::shard::Connection;
use crate::shared::Shared;
use crate::slots::UDP;
use crate::source::Source;
use crate::transport::{Decline, Quic, Transport, WebSocket};

const TCP: Token = Token(UDP.0 + 1);

/// The most TCP connections taken in one turn, so that a flood does not keep rooms from sending.
const ACCEPTS_PER_TURN: usize = 64;

/// Answers the first packets of native clients and browsers, whichever thread has read them.
pub(crate) struct QuicListener {
    shared: Arc<Shared>,
    /// For what an endpoint says outside any connection: retries and refusals.
    sender: Sender,
}

impl QuicListener {
    pub(crate) fn new(udp: Arc<Udp>, shared: Arc<Shared>) -> Self {
        Self { shared, sender: Sender::new(udp) }
    }

    /// Decides on an attempt that the endpoint with this `number` holds.
    pub(super) fn accept(
        &mut self,
        now: Now,
        (number, incoming): (usize, Incoming),
        connections: &mut Connections,
    ) -> Option<Box<Connection>> {
        let source = Source::of(incoming.remote_address().ip());
        let needs_retry = !incoming.remote_address_validated()
            && connections.needs_address_validation(now.time, source);
        let decision = match needs_retry {
            true => Err(Decline::Retry),
            false => connections.begin_handshake(now.time, source).map_err(|it| match it {
                Overload::Connections => Decline::Refuse,
                Overload::Handshakes => Decline::Ignore,
            }),
        };
        let endpoint = &self.shared.endpoints[number];
        let accepted = match decision {
            Ok(()) => {
                let route = (connections.next_id(), connections.packet_rate());
                endpoint.accept(now.instant, incoming, route, &mut self.sender)
            }
            Err(how) => {
                endpoint.decline(incoming, how, &mut self.sender);
                None
            }
        };
        self.shared.metrics.count_sending(self.sender.flush());
        let (registration, quic) = accepted?;
        let quic = Quic::new(registration, quic, connections.packet_rate());
        Some(connections.insert(now.time, source, Transport::Quic(quic)))
    }
}

/// The TCP socket, for clients that UDP cannot reach.
pub(crate) struct WebSocketListener {
    tcp: TcpListener,
    tls: Arc<rustls::ServerConfig>,
    allows_plain: bool,
    proxies: Proxies,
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
            proxies: Proxies::new(&shared.config.trusted_proxies),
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
        deliver: &mut impl FnMut(Box<Connection>),
    ) {
        if !self.is_readable {
            return;
        }
        for _ in 0..ACCEPTS_PER_TURN {
            let (tcp, peer) = match self.tcp.accept() {
                Ok((tcp, address)) => (tcp, address.ip()),
                Err(error) if error.kind() == ErrorKind::ConnectionAborted => continue,
                Err(_) => {
                    self.is_readable = false;
                    return;
                }
            };
            let is_proxy = self.proxies.contains(peer);
            let source = if is_proxy { Source::Proxy } else { Source::of(peer) };
            if connections.begin_handshake(now.time, source).is_ok()
                && tcp.set_nodelay(true).is_ok()
            {
                let (tls, rate) = (self.tls.clone(), connections.packet_rate());
                let mut socket = WebSocket::new(now.time, tcp, tls, self.allows_plain, rate);
                if is_proxy {
                    socket.trust(peer, self.proxies.clone());
                }
                let transport = Transport::WebSocket(Box::new(socket));
                deliver(connections.insert(now.time, source, transport));
            }
        }
    }
}

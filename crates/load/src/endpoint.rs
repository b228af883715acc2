//! Thousands of QUIC connections on one socket and one thread.

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::{Bytes, BytesMut};
use quinn_proto::DatagramEvent;
use tickloom_io::Table;
use tickloom_io::udp::{self, Receiver, Sender, Udp};

use crate::target::Target;

/// Every turn takes at least this long, so that packets come in batches.
const TURN: Duration = Duration::from_millis(1);
const BATCHES_PER_TURN: usize = 256;

/// Names one of an endpoint's connections. It is used again after that has been reported lost.
pub type Handle = usize;

/// What happened on a connection.
#[derive(Debug)]
pub enum ConnectionEvent<'a> {
    /// A datagram arrived.
    Datagram(&'a [u8]),
    /// The connection is over. This comes once for every connection.
    Lost,
}

/// Client connections that carry datagrams.
pub struct Endpoint {
    udp: Arc<Udp>,
    _poll: mio::Poll,
    quic: quinn_proto::Endpoint,
    receiver: Receiver,
    sender: Sender,
    connections: Table<Connection>,
    /// Incoming packets wait out the whole round trip, which a relay cannot tell from half each way.
    round_trip: Duration,
    delayed: VecDeque<(Instant, SocketAddr, BytesMut)>,
    epoch: Instant,
    /// When this turn began.
    instant: Instant,
}

impl Endpoint {
    /// An endpoint for relays of the same address family as `like`, on a path of `round_trip`.
    pub fn new(like: &Target, round_trip: Duration) -> io::Result<Self> {
        let (poll, now) = (mio::Poll::new()?, Instant::now());
        let udp = Udp::new(udp::bind_toward(like.address)?, poll.registry(), mio::Token(0))?;
        Ok(Self {
            sender: Sender::new(udp.clone()),
            udp,
            _poll: poll,
            quic: quinn_proto::Endpoint::new(Arc::default(), None, false, None),
            receiver: Receiver::default(),
            connections: Table::default(),
            round_trip,
            delayed: VecDeque::new(),
            epoch: now,
            instant: now,
        })
    }

    /// The time since the endpoint was made.
    pub fn now(&self) -> Duration {
        self.epoch.elapsed()
    }

    /// Begins a connection. Datagrams can be sent on it once it [is open](Self::is_open).
    pub fn connect(&mut self, target: &Target) -> io::Result<Handle> {
        let Target { config, address, host } = target;
        let connected = self.quic.connect(self.instant, config.clone(), *address, host);
        let (handle, quic) = connected.map_err(io::Error::other)?;
        let connection = Connection { quic, wants_close: false, is_reported_lost: false };
        self.connections.insert(handle.0, Box::new(connection));
        Ok(handle.0)
    }

    /// Whether a connection's handshake is done, and it has not been lost.
    pub fn is_open(&self, handle: Handle) -> bool {
        let connection = self.connections.get(handle);
        connection.is_some_and(|it| !it.quic.is_handshaking() && !it.quic.is_closed())
    }

    /// Queues a datagram for the next [`flush`](Self::flush). A full queue loses its oldest.
    pub fn send(&mut self, handle: Handle, datagram: &[u8]) {
        if let Some(connection) = self.connections.touch(handle) {
            // It fails for a peer that takes no datagrams, which then hears nothing and times out.
            _ = connection.quic.datagrams().send(Bytes::copy_from_slice(datagram), true);
        }
    }

    /// Closes a connection at the next [`flush`](Self::flush), after what is queued has been sent.
    pub fn close(&mut self, handle: Handle) {
        if let Some(connection) = self.connections.touch(handle) {
            connection.wants_close = true;
        }
    }

    /// Waits for the next turn, and hands over what has happened, with the time.
    pub fn receive(&mut self, mut take: impl FnMut(Duration, Handle, ConnectionEvent<'_>)) {
        std::thread::sleep((self.instant + TURN).saturating_duration_since(Instant::now()));
        self.read_socket();
        self.instant = Instant::now();
        let (instant, now, mut reply) = (self.instant, self.instant - self.epoch, Vec::new());
        while let Some((_, from, packet)) = self.delayed.pop_front_if(|it| it.0 <= instant) {
            reply.clear();
            if let Some(DatagramEvent::ConnectionEvent(handle, event)) =
                self.quic.handle(instant, from, None, None, packet, &mut reply)
                && let Some(connection) = self.connections.touch(handle.0)
            {
                connection.quic.handle_event(event);
                connection.report(|event| take(now, handle.0, event));
            }
        }
        while let Some(handle) = self.connections.timers.pop(now) {
            if let Some(connection) = self.connections.touch(handle) {
                connection.quic.handle_timeout(instant);
                connection.report(|event| take(now, handle, event));
            }
        }
    }

    fn read_socket(&mut self) {
        for _ in 0..BATCHES_PER_TURN {
            let due = Instant::now() + self.round_trip;
            let has_more = self.receiver.receive(&self.udp, |meta, packet| {
                self.delayed.push_back((due, meta.addr, packet.into()));
            });
            if !has_more {
                break;
            }
        }
    }

    /// Sends all that is queued.
    pub fn flush(&mut self) {
        while let Some(handle) = self.connections.pop_touched() {
            let Some(connection) = self.connections.get_mut(handle) else { continue };
            connection.transmit(self.instant, &mut self.sender);
            let mut has_news = false;
            while let Some(event) = connection.quic.poll_endpoint_events() {
                let handle = quinn_proto::ConnectionHandle(handle);
                if let Some(reply) = self.quic.handle_event(handle, event) {
                    connection.quic.handle_event(reply);
                    has_news = true;
                }
            }
            if connection.quic.is_drained() {
                self.connections.remove(handle);
            } else if has_news {
                self.connections.touch(handle);
            } else {
                let due = connection.quic.poll_timeout();
                let due = due.map_or(Duration::MAX, |due| due - self.epoch);
                self.connections.timers.arm(handle, self.instant - self.epoch, due);
            }
        }
    }
}

struct Connection {
    quic: quinn_proto::Connection,
    wants_close: bool,
    is_reported_lost: bool,
}

impl Connection {
    fn report(&mut self, mut take: impl FnMut(ConnectionEvent<'_>)) {
        // None of its events says more than its state does, but they must not pile up.
        while self.quic.poll().is_some() {}
        while let Some(datagram) = self.quic.datagrams().recv() {
            take(ConnectionEvent::Datagram(&datagram));
        }
        if self.quic.is_closed() && !std::mem::replace(&mut self.is_reported_lost, true) {
            take(ConnectionEvent::Lost);
        }
    }

    fn transmit(&mut self, now: Instant, sender: &mut Sender) {
        while sender.send_with(|packet| self.quic.poll_transmit(now, 1, packet)) {}
        if self.wants_close && !self.quic.is_closed() {
            self.quic.close(now, 0_u32.into(), Bytes::new());
            self.transmit(now, sender);
        }
    }
}

//! Thousands of QUIC connections on a few sockets and one thread.

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::{Bytes, BytesMut};
use quinn_proto::DatagramEvent;
use tickloom_io::Table;
use tickloom_io::udp::{self, Receiver, RecvMeta, Sender, Udp};

use crate::target::Target;

/// Every turn takes at least this long, so that packets come in batches.
const TURN: Duration = Duration::from_millis(1);
const BATCHES_PER_TURN: usize = 64;
/// Connections take turns at this many sockets. A relay's threads share their clients out by address
/// and port, so with one socket, one thread would read them all.
const SOCKETS: usize = 32;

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
    /// An address of the family that the sockets are for.
    relay: SocketAddr,
    sockets: Vec<Socket>,
    quic: quinn_proto::Endpoint,
    receiver: Receiver,
    connections: Table<Connection>,
    /// Incoming packets wait out the whole round trip, which a relay cannot tell from half each way.
    round_trip: Duration,
    delayed: VecDeque<Delayed>,
    epoch: Instant,
    /// When this turn began.
    instant: Instant,
}

impl Endpoint {
    /// An endpoint for relays of the same address family as `like`, on a path of `round_trip`.
    pub fn new(like: &Target, round_trip: Duration) -> io::Result<Self> {
        let now = Instant::now();
        Ok(Self {
            relay: like.address,
            sockets: vec![Socket::open(like.address)?],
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
        let socket = self.socket(handle.0)?;
        let connection = Connection { quic, socket, wants_close: false, is_reported_lost: false };
        self.connections.insert(handle.0, Box::new(connection));
        Ok(handle.0)
    }

    /// Sends a connection's packets from another port, as when a NAT has forgotten it.
    pub fn migrate(&mut self, handle: Handle) -> io::Result<()> {
        let Some(old) = self.connections.get(handle).map(|it| it.socket) else { return Ok(()) };
        let new = self.socket(old + 1)?;
        self.connections.get_mut(handle).into_iter().for_each(|it| it.socket = new);
        Ok(())
    }

    /// The index of the socket whose turn it is, which is opened if it is the first time.
    fn socket(&mut self, turn: usize) -> io::Result<usize> {
        while self.sockets.len() <= turn % SOCKETS {
            self.sockets.push(Socket::open(self.relay)?);
        }
        Ok(turn % SOCKETS)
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
        self.read_sockets();
        self.instant = Instant::now();
        let (instant, now, mut reply) = (self.instant, self.instant - self.epoch, Vec::new());
        while let Some(Delayed { socket, from, packet, .. }) =
            self.delayed.pop_front_if(|it| it.due <= instant)
        {
            reply.clear();
            if let Some(DatagramEvent::ConnectionEvent(handle, event)) =
                self.quic.handle(instant, from, None, None, packet, &mut reply)
                && let Some(connection) = self.connections.touch(handle.0)
                && connection.socket == socket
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

    fn read_sockets(&mut self) {
        let due = Instant::now() + self.round_trip;
        for (socket, Socket { udp, .. }) in self.sockets.iter().enumerate() {
            let mut take = |meta: &RecvMeta, packet: &[u8]| {
                self.delayed.push_back(Delayed {
                    due,
                    socket,
                    from: meta.addr,
                    packet: packet.into(),
                });
            };
            (0..BATCHES_PER_TURN).all(|_| self.receiver.receive(udp, &mut take));
        }
    }

    /// Sends all that is queued.
    pub fn flush(&mut self) {
        while let Some(handle) = self.connections.pop_touched() {
            let Some(connection) = self.connections.get_mut(handle) else { continue };
            connection.transmit(self.instant, &mut self.sockets[connection.socket].sender);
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
        self.sockets.iter_mut().for_each(|socket| _ = socket.sender.flush());
    }
}

struct Socket {
    udp: Arc<Udp>,
    sender: Sender,
}

impl Socket {
    fn open(relay: SocketAddr) -> io::Result<Self> {
        let udp = Arc::new(Udp::new(udp::bind_toward(relay)?)?);
        Ok(Self { sender: Sender::new(udp.clone()), udp })
    }
}

/// A packet that has been read, and is still on its way.
struct Delayed {
    due: Instant,
    socket: usize,
    from: SocketAddr,
    packet: BytesMut,
}

struct Connection {
    quic: quinn_proto::Connection,
    /// The only socket on which it sends and hears.
    socket: usize,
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

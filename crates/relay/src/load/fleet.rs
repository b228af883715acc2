//! Thousands of QUIC connections on one socket and one thread.

use std::collections::VecDeque;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::{Bytes, BytesMut};
use quinn_proto::{DatagramEvent, Endpoint};

use super::Target;
use crate::mail::Notice;
use crate::shard::Table;
use crate::transport::{Quic, RateLimit, Receiver, Sender, Status, Udp};

/// Every turn takes at least this long, so that packets come in batches.
const TURN: Duration = Duration::from_millis(1);
const BATCHES_PER_TURN: usize = 256;
const PACKETS_PER_SECOND: u32 = 100_000;

/// One of a fleet's connections. Its number is used again after it has been reported gone.
pub type Line = usize;

/// What happened on a line.
#[derive(Debug)]
pub enum LineEvent<'a> {
    /// A datagram arrived.
    Datagram(&'a [u8]),
    /// The connection is over. This comes once for every line.
    Lost,
}

/// Client connections that carry datagrams.
pub struct Fleet {
    udp: Arc<Udp>,
    _poll: mio::Poll,
    endpoint: Endpoint,
    receiver: Receiver,
    sender: Sender,
    lines: Table<Wire>,
    /// Incoming packets wait out the whole round trip, which a relay cannot tell from half each way.
    round_trip: Duration,
    on_the_way: VecDeque<(Instant, SocketAddr, BytesMut)>,
    epoch: Instant,
    instant: Instant,
}

struct Wire {
    quic: Quic,
    is_lost: bool,
}

impl Fleet {
    /// A fleet for relays of the same address family as `like`, on a path of `round_trip`.
    pub fn new(like: &Target, round_trip: Duration) -> io::Result<Self> {
        let own: IpAddr = match like.address.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let (poll, now) = (mio::Poll::new()?, Instant::now());
        let udp = Udp::new(UdpSocket::bind((own, 0))?, poll.registry(), mio::Token(0))?;
        Ok(Self {
            sender: Sender::new(udp.clone()),
            udp,
            _poll: poll,
            endpoint: Endpoint::new(Arc::default(), None, false, None),
            receiver: Receiver::default(),
            lines: Table::default(),
            round_trip,
            on_the_way: VecDeque::new(),
            epoch: now,
            instant: now,
        })
    }

    /// The time since the fleet was made.
    pub fn now(&self) -> Duration {
        self.epoch.elapsed()
    }

    /// Begins a connection. Datagrams can be sent on it once it [is open](Self::is_open).
    pub fn connect(&mut self, target: &Target) -> io::Result<Line> {
        let (config, now) = (target.config.clone(), self.instant);
        let connected = self.endpoint.connect(now, config, target.address, &target.host);
        let (handle, connection) = connected.map_err(io::Error::other)?;
        let quic = Quic::new(handle, connection, RateLimit::new(now, PACKETS_PER_SECOND));
        self.lines.insert(handle.0, Box::new(Wire { quic, is_lost: false }));
        Ok(handle.0)
    }

    /// Whether a line's handshake is done, and it has not been lost.
    pub fn is_open(&self, line: Line) -> bool {
        self.lines.get(line).is_some_and(|wire| wire.quic.is_open())
    }

    /// Queues a datagram for the next [`flush`](Self::flush).
    pub fn send(&mut self, line: Line, datagram: &[u8]) {
        if let Some(wire) = self.lines.touch(line) {
            wire.quic.send(Bytes::copy_from_slice(datagram));
        }
    }

    /// Closes a line at the next [`flush`](Self::flush).
    pub fn close(&mut self, line: Line) {
        self.lines.touch(line).into_iter().for_each(|wire| wire.quic.close());
    }

    /// Waits for the next turn, and hands over what has happened, with the time.
    pub fn receive(&mut self, mut take: impl FnMut(Duration, Line, LineEvent<'_>)) {
        std::thread::sleep((self.instant + TURN).saturating_duration_since(Instant::now()));
        for _ in 0..BATCHES_PER_TURN {
            let due = Instant::now() + self.round_trip;
            let hold = |meta: &quinn_udp::RecvMeta, packet: &[u8]| {
                self.on_the_way.push_back((due, meta.addr, packet.into()));
            };
            if !self.receiver.receive(&self.udp, hold) {
                break;
            }
        }
        self.instant = Instant::now();
        let (instant, now, mut reply) = (self.instant, self.instant - self.epoch, Vec::new());
        let mut drain = |line, wire: &mut Wire| {
            while let Some(datagram) = wire.quic.receive(instant) {
                take(now, line, LineEvent::Datagram(&datagram));
            }
            if wire.quic.is_closed() && !std::mem::replace(&mut wire.is_lost, true) {
                take(now, line, LineEvent::Lost);
            }
        };
        while let Some((_, from, packet)) = self.on_the_way.pop_front_if(|it| it.0 <= instant) {
            reply.clear();
            if let Some(DatagramEvent::ConnectionEvent(handle, event)) =
                self.endpoint.handle(instant, from, None, None, packet, &mut reply)
                && let Some(wire) = self.lines.touch(handle.0)
            {
                wire.quic.handle_event(event);
                drain(handle.0, wire);
            }
        }
        while let Some(line) = self.lines.timers.pop(now) {
            if let Some(wire) = self.lines.touch(line) {
                wire.quic.handle_timeout(instant);
                drain(line, wire);
            }
        }
    }

    /// Sends all that is queued.
    pub fn flush(&mut self) {
        let (now, mut notices) = (self.instant - self.epoch, Vec::new());
        while let Some(line) = self.lines.pop_touched() {
            let Some(wire) = self.lines.get_mut(line) else { continue };
            match wire.quic.flush(self.instant, &mut self.sender, &mut notices) {
                Status::Open(due) | Status::Closing(due) => {
                    let due = due.map_or(Duration::MAX, |due| due - self.epoch);
                    self.lines.timers.arm(line, now, due);
                }
                Status::Gone => _ = self.lines.remove(line),
            }
            for notice in notices.drain(..) {
                if let Notice::Quic(handle, event) = notice
                    && let Some(reply) = self.endpoint.handle_event(handle, event)
                    && let Some(wire) = self.lines.touch(handle.0)
                {
                    wire.quic.handle_event(reply);
                }
            }
        }
    }
}

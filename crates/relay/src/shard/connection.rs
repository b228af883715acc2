//! A connection, and where its datagrams go.

use std::time::Duration;

use bytes::Bytes;
use tickloom_protocol::limits::CONNECTION_IDLE;
use tickloom_protocol::wire::{Farewell, Hello};
use tickloom_protocol::{Arrival, ConnectionId};

use crate::Limits;
use crate::slots::RoomSlot;
use crate::source::Source;
use crate::transport::Transport;

pub(crate) struct Connection {
    pub(super) id: ConnectionId,
    pub(super) place: Place,
    pub(super) transport: Transport,
}

pub(super) enum Place {
    Unrouted(Box<Unrouted>),
    Room(RoomSlot),
    Closing,
}

/// A client that has said hello, and waits to be told where to go.
#[derive(Clone, Copy)]
pub(crate) struct WaitingClient<'a> {
    pub(crate) id: ConnectionId,
    pub(crate) source: Source,
    pub(crate) hello: &'a Hello,
}

/// A connection that is in no room: it has yet to say hello, waits, or is being sent away.
pub(super) struct Unrouted {
    source: Source,
    pub(super) arrival: Arrival,
    /// It is `None` once the hello has come.
    hello_due: Option<Duration>,
    /// A client that has not sent a datagram may not be able to take one yet.
    is_heard: bool,
}

impl Connection {
    pub(crate) fn new(
        now: Duration,
        id: ConnectionId,
        source: Source,
        transport: Transport,
        limits: &Limits,
    ) -> Box<Self> {
        let arrival = Arrival::new(now, id, limits.room.hello_bytes);
        let unrouted =
            Unrouted { source, arrival, hello_due: Some(now + limits.hello_time), is_heard: false };
        Box::new(Self { id, place: Place::Unrouted(Box::new(unrouted)), transport })
    }

    pub(super) fn as_waiting(&self) -> Option<WaitingClient<'_>> {
        let Place::Unrouted(unrouted) = &self.place else { return None };
        Some(WaitingClient {
            id: self.id,
            source: unrouted.source,
            hello: unrouted.arrival.hello()?,
        })
    }

    /// Whose connection this is, once, when a proxy has said so.
    pub(super) fn take_forwarded_client(&mut self) -> Option<Source> {
        let (Place::Unrouted(unrouted), Transport::WebSocket(socket)) =
            (&mut self.place, &mut self.transport)
        else {
            return None;
        };
        unrouted.source = Source::of(socket.take_forwarded_client()?);
        Some(unrouted.source)
    }

    pub(super) fn dismiss(&mut self, farewell: Farewell) {
        if let Place::Unrouted(unrouted) = &mut self.place {
            unrouted.arrival.dismiss(farewell);
        }
    }

    pub(super) fn close(&mut self) {
        self.place = Place::Closing;
        self.transport.close();
    }

    /// Keeps a connection that is in no room alive, or ends it. Returns when that is next due.
    pub(super) fn keep_alive(&mut self, now: Duration, scratch: &mut Vec<u8>) -> Option<Duration> {
        let Place::Unrouted(unrouted) = &mut self.place else { return None };
        while unrouted.is_heard && unrouted.arrival.poll_transmit(now, scratch) {
            self.transport.send(Bytes::copy_from_slice(scratch));
        }
        let deadline = unrouted.hello_due.unwrap_or(unrouted.arrival.heard_at() + CONNECTION_IDLE);
        if unrouted.arrival.is_closed() || now >= deadline {
            self.close();
            return None;
        }
        Some(if unrouted.is_heard { deadline.min(unrouted.arrival.due_at()) } else { deadline })
    }
}

impl Unrouted {
    /// Returns whether the datagram completed the hello.
    pub(super) fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) -> bool {
        self.is_heard |= self.arrival.handle_datagram(now, datagram).is_ok();
        self.arrival.hello().is_some() && self.hello_due.take().is_some()
    }
}

//! A connection, and where its datagrams go.

use std::time::Duration;

use bytes::Bytes;
use tickloom_protocol::limits::CONNECTION_IDLE;
use tickloom_protocol::wire::{Farewell, Hello};
use tickloom_protocol::{Arrival, ConnectionId};

use crate::Limits;
use crate::slots::RoomSlot;
use crate::transport::Transport;

pub(crate) struct Connection {
    pub(super) id: ConnectionId,
    pub(super) place: Place,
    pub(super) transport: Transport,
}

pub(super) enum Place {
    Outside(Box<Outside>),
    Room(RoomSlot),
    /// It is closing.
    Nowhere,
}

/// A connection that is in no room: it has yet to say hello, waits, or is being sent away.
pub(super) struct Outside {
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
        transport: Transport,
        limits: &Limits,
    ) -> Box<Self> {
        let arrival = Arrival::new(now, id, limits.room.hello_bytes);
        let outside =
            Outside { arrival, hello_due: Some(now + limits.hello_time), is_heard: false };
        Box::new(Self { id, place: Place::Outside(Box::new(outside)), transport })
    }

    /// The hello of a connection that waits to be told where to go.
    pub(super) fn hello(&self) -> Option<&Hello> {
        let Place::Outside(outside) = &self.place else { return None };
        outside.arrival.hello()
    }

    pub(super) fn dismiss(&mut self, farewell: Farewell) {
        if let Place::Outside(outside) = &mut self.place {
            outside.arrival.dismiss(farewell);
        }
    }

    pub(super) fn close(&mut self) {
        self.place = Place::Nowhere;
        self.transport.close();
    }

    /// Keeps a connection that is in no room alive, or ends it. Returns when that is next due.
    pub(super) fn tend(&mut self, now: Duration, scratch: &mut Vec<u8>) -> Option<Duration> {
        let Place::Outside(outside) = &mut self.place else { return None };
        while outside.is_heard && outside.arrival.poll_transmit(now, scratch) {
            self.transport.send(Bytes::copy_from_slice(scratch));
        }
        let deadline = outside.hello_due.unwrap_or(outside.arrival.heard_at() + CONNECTION_IDLE);
        if outside.arrival.is_closed() || now >= deadline {
            self.close();
            return None;
        }
        Some(if outside.is_heard { deadline.min(outside.arrival.due_at()) } else { deadline })
    }
}

impl Outside {
    /// Returns whether the datagram completed the hello.
    pub(super) fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) -> bool {
        self.is_heard |= self.arrival.handle_datagram(now, datagram).is_ok();
        self.arrival.hello().is_some() && self.hello_due.take().is_some()
    }
}

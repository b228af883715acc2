//! The inbox of an event loop, and the messages that the acceptor gets in its own.

use std::io;
use std::sync::{Arc, Mutex};

use quinn_proto::{ConnectionEvent, Incoming};
use tickloom_protocol::{ConnectionId, Returnees, Room};

use crate::cluster::FromCluster;
use crate::lock;
use crate::room_report::Reporter;
use crate::server_command::ServerCommand;
use crate::slots::{RoomSlot, WAKE};
use crate::source::Source;

/// A thread that is this far behind gets no more packets. All other messages come a few times for
/// each connection or room, which are bounded, or in answer to packets.
const MAX_MESSAGES: usize = 32 * 1024;

/// From the shards, the services' threads and the relay's owner.
pub(crate) enum ToAcceptor {
    /// A client's first packet, and the number of the endpoint that has it.
    Attempt(usize, Box<Incoming>),
    /// A packet for the local shard, or for a connection that has yet to arrive on another.
    Packet(ConnectionId, ConnectionEvent),
    /// The connection's hello has arrived.
    Hello(ConnectionId),
    ConnectionClosed(ConnectionId),
    /// A proxy has said whose connection this is. It comes before the hello.
    Forwarded(ConnectionId, Source),
    RefereeWanted(RoomSlot),
    /// Those who may come back to the room have changed.
    Returnees(RoomSlot, Box<Returnees>),
    /// The room's players want this one for their next match.
    Rematch(RoomSlot, Box<Room>),
    /// The match has its result, and its last connection has gone.
    RoomSettled(RoomSlot),
    RoomClosed(RoomSlot),
    #[cfg_attr(not(feature = "operations"), expect(dead_code, reason = "only Redis answers"))]
    Cluster(FromCluster),
    #[cfg_attr(not(feature = "operations"), expect(dead_code, reason = "only HTTP brings one"))]
    ServerCommand(Box<ServerCommand>),
    #[cfg_attr(not(feature = "operations"), expect(dead_code, reason = "only HTTP asks"))]
    ListRooms(Reporter),
    Drain,
    Stop,
}

/// A thread's inbox. Messages come and go in batches, with at most one wake-up for each.
pub(crate) struct Mailbox<T> {
    messages: Mutex<Vec<T>>,
    waker: Arc<mio::Waker>,
}

impl<T> Mailbox<T> {
    pub(crate) fn new(registry: &mio::Registry) -> io::Result<Self> {
        Ok(Self { messages: Mutex::default(), waker: Arc::new(mio::Waker::new(registry, WAKE)?) })
    }

    /// Wakes the owner with no message. A thread can have only one waker.
    pub(crate) fn waker(&self) -> Arc<mio::Waker> {
        self.waker.clone()
    }

    /// Returns whether the owner keeps up.
    pub(crate) fn post(&self, batch: impl IntoIterator<Item = T>) -> bool {
        let mut messages = lock(&self.messages);
        let before = messages.len();
        messages.extend(batch);
        let after = messages.len();
        drop(messages);
        if before == 0 && after > 0 {
            // Failing that, the owner looks when its next timer is due.
            _ = self.waker.wake();
        }
        after < MAX_MESSAGES
    }

    pub(crate) fn collect(&self, into: &mut Vec<T>) {
        into.append(&mut lock(&self.messages));
    }
}

/// One turn's messages for a mailbox, which are posted together.
pub(crate) struct Batch<T> {
    messages: Vec<T>,
    /// Whether the mailbox had space at the last post.
    keeps_up: bool,
}

impl<T> Default for Batch<T> {
    fn default() -> Self {
        Self { messages: Vec::new(), keeps_up: true }
    }
}

impl<T> Batch<T> {
    pub(crate) fn keeps_up(&self) -> bool {
        self.keeps_up
    }

    pub(crate) fn push(&mut self, message: T) {
        self.messages.push(message);
    }

    /// Adds a message that may be lost, as a packet may. Returns whether there was space for it.
    pub(crate) fn offer(&mut self, message: T) -> bool {
        self.messages.extend(self.keeps_up.then_some(message));
        self.keeps_up
    }

    pub(crate) fn post_to(&mut self, mailbox: &Mailbox<T>) {
        if !self.messages.is_empty() || !self.keeps_up {
            self.keeps_up = mailbox.post(self.messages.drain(..));
        }
    }
}

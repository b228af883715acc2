//! Threads' inboxes, and what the door is told through its own.

use std::io;
use std::sync::Mutex;

use quinn_proto::{ConnectionHandle, EndpointEvent};
use tickloom_protocol::ConnectionId;

use crate::cluster::Answer;
use crate::lock;
use crate::slots::{RoomSlot, WAKE};

/// A shard that is this far behind gets no more packets. All other mail comes a few times for each
/// connection or room, and those are bounded.
const MAX_LETTERS: usize = 32 * 1024;

/// To the door.
pub(crate) enum Notice {
    Quic(ConnectionHandle, EndpointEvent),
    /// Its hello has arrived.
    Greeted(ConnectionId),
    Gone(ConnectionId),
    RefereeWanted(RoomSlot),
    /// The match has its result, and its last connection has gone.
    Settled(RoomSlot),
    Closed(RoomSlot),
    #[cfg_attr(not(feature = "operations"), expect(dead_code, reason = "only Redis answers"))]
    Cluster(Answer),
    Drain,
    Stop,
}

/// A thread's inbox. Letters come and go in batches, with at most one wake-up for each.
pub(crate) struct Mailbox<T> {
    letters: Mutex<Vec<T>>,
    waker: mio::Waker,
}

impl<T> Mailbox<T> {
    pub(crate) fn new(registry: &mio::Registry) -> io::Result<Self> {
        Ok(Self { letters: Mutex::default(), waker: mio::Waker::new(registry, WAKE)? })
    }

    /// Returns whether the owner keeps up.
    pub(crate) fn post(&self, batch: impl IntoIterator<Item = T>) -> bool {
        let mut letters = lock(&self.letters);
        let before = letters.len();
        letters.extend(batch);
        let after = letters.len();
        drop(letters);
        if before == 0 && after > 0 {
            // Failing that, the owner looks when its next timer is due.
            _ = self.waker.wake();
        }
        after < MAX_LETTERS
    }

    pub(crate) fn collect(&self, into: &mut Vec<T>) {
        into.append(&mut lock(&self.letters));
    }
}

//! What the door and the shards tell each other.

use std::io;
use std::sync::Mutex;

use quinn_proto::{ConnectionEvent, ConnectionHandle, EndpointEvent};
use tickloom_protocol::{ConnectionId, PlayerSet, Refusal};

use crate::door::Answer;
use crate::lock;
use crate::shard::{Connection, Hosted};

const SLOT_BITS: u32 = 20;
/// A connection's id is a serial number, so that later ones are higher, and then its slot.
pub(crate) const MAX_CONNECTIONS: usize = 1 << SLOT_BITS;
/// A shard that is this far behind gets no more packets. All other mail comes a few times for each
/// connection or room, and those are bounded.
const MAX_LETTERS: usize = 32 * 1024;

/// The token of a thread's waker. A WebSocket's token is its slot.
pub(crate) const WAKE: mio::Token = mio::Token(MAX_CONNECTIONS);

pub(crate) fn connection_id(serial: u64, slot: usize) -> ConnectionId {
    ConnectionId(serial << SLOT_BITS | slot as u64)
}

/// A small number that no other open connection has.
pub(crate) fn slot_of(id: ConnectionId) -> usize {
    id.0 as usize % MAX_CONNECTIONS
}

/// A small number that no other open room has. The door reuses it only once the shard has said
/// that the room is closed, and mail keeps its order, so it never names the wrong room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RoomSlot(pub(crate) usize);

/// What the door's check of a newcomer gave: the seats that its token names, if any.
pub(crate) type Clearance = Result<Option<PlayerSet>, Refusal>;

/// From the door to a shard.
pub(crate) enum Order {
    Quic(usize, ConnectionEvent),
    Open(RoomSlot, Box<Hosted>),
    /// A refusal is only for those whom the room does not know.
    Enter(RoomSlot, Box<Connection>, Clearance),
    RefereeAvailable(RoomSlot, bool),
    CloseLobbies,
    Stop,
}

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

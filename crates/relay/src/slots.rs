//! The small numbers by which threads name connections, rooms and shards.

use tickloom_protocol::ConnectionId;

const SLOT_BITS: u32 = 20;
/// A connection's id is a serial number, so that later ones are higher, and then its slot.
pub(crate) const MAX_CONNECTIONS: usize = 1 << SLOT_BITS;

/// The token of a thread's waker. A WebSocket's token is its slot.
pub(crate) const WAKE: mio::Token = mio::Token(MAX_CONNECTIONS);
/// The token of the UDP socket that a thread reads.
pub(crate) const UDP: mio::Token = mio::Token(WAKE.0 + 1);

/// The shard on the acceptor's thread. Every connection starts there.
pub(crate) const LOCAL_SHARD: usize = 0;

pub(crate) fn connection_id(serial: u64, slot: usize) -> ConnectionId {
    ConnectionId(serial << SLOT_BITS | slot as u64)
}

/// A small number that no other open connection has.
pub(crate) fn slot_of(id: ConnectionId) -> usize {
    id.0 as usize % MAX_CONNECTIONS
}

/// A small number that no other open room has. The acceptor reuses it only once the shard has said
/// that the room is closed, and messages keep their order, so it never names the wrong room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RoomSlot(pub(crate) usize);

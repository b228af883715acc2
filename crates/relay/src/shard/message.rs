//! What the acceptor tells a shard.

use quinn_proto::ConnectionEvent;
use tickloom_protocol::{PlayerSet, Refusal};

use super::{Connection, RoomDriver};
use crate::slots::RoomSlot;

/// The outcome of checking a client's credentials: the seats that its token names, if any.
pub(crate) type Authorization = Result<Option<PlayerSet>, Refusal>;

/// From the acceptor to a shard.
pub(crate) enum ToShard {
    Quic(usize, ConnectionEvent),
    Open(RoomSlot, Box<RoomDriver>),
    /// A refusal is only for those whom the room does not know.
    Enter(RoomSlot, Box<Connection>, Authorization),
    RefereeAvailable(RoomSlot, bool),
    CloseLobbies,
    Stop,
}

//! What the door tells a shard.

use quinn_proto::ConnectionEvent;
use tickloom_protocol::{PlayerSet, Refusal};

use super::{Connection, Hosted};
use crate::slots::RoomSlot;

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

//! What the acceptor tells a shard.

use quinn_proto::ConnectionEvent;
use tickloom_protocol::{Pass, Refusal};

use super::{Connection, RoomDriver};
use crate::server_command::ServerCommand;
use crate::slots::RoomSlot;

/// The outcome of checking a client's credentials.
pub(crate) type Authorization = Result<Box<Pass>, Refusal>;

/// From the acceptor to a shard.
pub(crate) enum ToShard {
    Quic(usize, ConnectionEvent),
    Open(RoomSlot, Box<RoomDriver>),
    /// A refusal is only for those whom the room does not know.
    Enter(RoomSlot, Box<Connection>, Authorization),
    RefereeAvailable(RoomSlot, bool),
    ServerCommand(RoomSlot, Box<ServerCommand>),
    CloseLobbies,
    Stop,
}

//! What a shard is told.

use quinn_proto::ConnectionEvent;
use tickloom_protocol::{ConnectionId, Pass, Refusal};

use super::{Connection, RoomDriver};
use crate::room_report::Reporter;
use crate::server_command::ServerCommand;
use crate::slots::RoomSlot;

/// The outcome of checking a client's credentials.
pub(crate) type Authorization = Result<Box<Pass>, Refusal>;

/// Packets come from any thread that reads a socket, and all the rest from the acceptor.
pub(crate) enum ToShard {
    Packet(ConnectionId, ConnectionEvent),
    Open(RoomSlot, Box<RoomDriver>),
    /// A refusal is only for those whom the room does not know.
    Enter(RoomSlot, Box<Connection>, Authorization),
    RefereeAvailable(RoomSlot, bool),
    ServerCommand(RoomSlot, Box<ServerCommand>),
    ListRooms(Reporter),
    CloseLobbies,
    Stop,
}

//! What a room has to say. It leaves once the room's journal holds all that it reveals.

use std::time::Instant;

use bytes::Bytes;
use tickloom_protocol::ConnectionId;

use crate::mailbox::ToAcceptor;
use crate::server_command::{Answer, Reply};

/// A room is not run again until its outbox has left, which bounds it.
#[derive(Default)]
pub(super) struct Outbox {
    /// Without a datagram, the connection is to be closed.
    pub(super) datagrams: Vec<(ConnectionId, Option<Bytes>)>,
    pub(super) answers: Vec<(Reply, Answer)>,
    pub(super) to_acceptor: Vec<ToAcceptor>,
    /// How many commands are new among the datagrams, and the start of the turn that logged them.
    pub(super) commands: Option<(u64, Instant)>,
}

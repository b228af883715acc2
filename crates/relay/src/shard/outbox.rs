//! What rooms have to say. It leaves once a room's journal holds all that it reveals.

use std::time::Instant;

use bytes::Bytes;
use tickloom_protocol::ConnectionId;

use crate::mailbox::ToAcceptor;
use crate::server_command::{Answer, Reply};

/// A shard empties its own every turn, and a room is not run again until its own has gone there.
#[derive(Default)]
pub(super) struct Outbox {
    /// Without a datagram, the connection is to be closed.
    pub(super) datagrams: Vec<(ConnectionId, Option<Bytes>)>,
    pub(super) answers: Vec<(Reply, Answer)>,
    pub(super) to_acceptor: Vec<ToAcceptor>,
    /// How many commands are new among the datagrams, and the start of the turn that logged them.
    pub(super) commands: Vec<(u64, Instant)>,
}

impl Outbox {
    pub(super) fn append(&mut self, other: &mut Self) {
        self.datagrams.append(&mut other.datagrams);
        self.answers.append(&mut other.answers);
        self.to_acceptor.append(&mut other.to_acceptor);
        self.commands.append(&mut other.commands);
    }
}

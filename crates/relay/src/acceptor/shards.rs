//! The acceptor's way to the shards: by a call to the one on its thread, by mailbox to the others.

use std::sync::Arc;

use mio::Events;
use tickloom_protocol::ConnectionId;
use tickloom_protocol::wire::Farewell;

use crate::clock::Now;
use crate::mailbox::{Batch, Mailbox, ToAcceptor};
use crate::router::WaitingClients;
use crate::shard::{Connection, Shard, ToShard, WaitingClient};

/// All of a relay's shards. The local one is number 0, and holds every connection that is not yet
/// in a room.
pub(crate) struct Shards {
    local: Shard,
    remotes: Vec<Remote>,
}

struct Remote {
    mailbox: Arc<Mailbox<ToShard>>,
    batch: Batch<ToShard>,
}

impl Shards {
    pub(crate) fn new(local: Shard, remotes: Vec<Arc<Mailbox<ToShard>>>) -> Self {
        let remote = |mailbox| Remote { mailbox, batch: Batch::default() };
        Self { local, remotes: remotes.into_iter().map(remote).collect() }
    }

    pub(super) fn len(&self) -> usize {
        1 + self.remotes.len()
    }

    /// Waits for something to do, unless the caller `has_work`.
    pub(super) fn begin_turn(&mut self, events: &mut Events, has_work: bool) -> Now {
        self.local.begin_turn(events, has_work || !self.local.to_acceptor.is_empty())
    }

    /// Posts the turn's messages first, so that the other threads work while the local shard does.
    pub(super) fn finish_turn(&mut self) {
        self.remotes.iter_mut().for_each(|remote| remote.batch.post_to(&remote.mailbox));
        self.local.finish_turn();
    }

    pub(super) fn collect_local_messages(&mut self, into: &mut Vec<ToAcceptor>) {
        into.append(&mut self.local.to_acceptor);
    }

    pub(super) fn send(&mut self, shard: usize, message: ToShard) {
        match shard.checked_sub(1) {
            None => self.local.handle_message(message),
            Some(index) => self.remotes[index].batch.push(message),
        }
    }

    /// Sends a packet, unless the shard is too far behind. Returns whether it was sent.
    pub(super) fn offer(&mut self, shard: usize, packet: ToShard) -> bool {
        let Some(index) = shard.checked_sub(1) else {
            self.local.handle_message(packet);
            return true;
        };
        self.remotes[index].batch.offer(packet)
    }

    pub(super) fn adopt(&mut self, connection: Box<Connection>) {
        self.local.adopt(connection);
    }

    /// Takes out a waiting connection, so that it can go to its room's shard.
    pub(super) fn release(&mut self, id: ConnectionId) -> Option<Box<Connection>> {
        self.local.release(id)
    }

    pub(super) fn dismiss(&mut self, id: ConnectionId, farewell: Farewell) {
        self.local.dismiss(id, farewell);
    }

    /// Hangs up on a connection that has not said hello.
    pub(super) fn close(&mut self, id: ConnectionId) {
        self.local.close(id);
    }

    pub(super) fn has_stopped(&self) -> bool {
        self.local.has_stopped()
    }

    pub(super) fn shut_down(self) {
        self.local.shut_down();
    }
}

impl WaitingClients for Shards {
    fn get(&self, id: ConnectionId) -> Option<WaitingClient<'_>> {
        self.local.waiting_client(id)
    }
}

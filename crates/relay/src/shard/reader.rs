//! Reads a shard's socket, and passes each packet to the thread that has its connection.
//!
//! A connection gets its socket before it has named its room, so most packets go to another shard.
//! They are decrypted only there, and travel in one batch a turn.

use std::sync::Arc;

use mio::Events;
use tickloom_io::udp::{Receiver, Sender, Udp};

use super::ToShard;
use crate::clock::Now;
use crate::mailbox::{Batch, Mailbox, ToAcceptor};
use crate::shared::Shared;
use crate::slots::{LOCAL_SHARD, UDP};
use crate::transport::{Decline, Inbound};

/// The most batches of packets in one turn, so that a flood does not keep rooms from sending.
const BATCHES_PER_TURN: usize = 32;

pub(crate) struct Reader {
    /// The number of its shard, and of its endpoint.
    number: usize,
    udp: Arc<Udp>,
    receiver: Receiver,
    /// The system reports readiness once, so this holds until the socket has been emptied.
    is_readable: bool,
    to_acceptor: Batch<ToAcceptor>,
    /// For shard 1 and those after it. Shard 0 is reached through the acceptor, whose thread it is on.
    to_shards: Vec<(Batch<ToShard>, Arc<Mailbox<ToShard>>)>,
}

impl Reader {
    /// `udp` must be registered under [`UDP`]. `remotes` are the mailboxes from shard 1 on.
    pub(crate) fn new(number: usize, udp: Arc<Udp>, remotes: &[Arc<Mailbox<ToShard>>]) -> Self {
        Self {
            number,
            udp,
            receiver: Receiver::default(),
            is_readable: true,
            to_acceptor: Batch::default(),
            to_shards: remotes.iter().map(|mailbox| (Batch::default(), mailbox.clone())).collect(),
        }
    }

    pub(super) fn is_readable(&self) -> bool {
        self.is_readable
    }

    /// Reads one turn's share of packets. Those for its own shard are added to `own`.
    pub(super) fn read(
        &mut self,
        (now, events): (Now, &Events),
        shared: &Shared,
        sender: &mut Sender,
        own: &mut Vec<ToShard>,
    ) {
        if !self.is_readable && !events.iter().any(|event| event.token() == UDP) {
            return;
        }
        let (mut received, mut passed_on, mut dropped) = (0, 0, 0);
        let mut take = |meta: &_, packet: &[u8]| {
            received += 1;
            let number = shared.endpoints.number_for(packet, self.number);
            let endpoint = &shared.endpoints[number];
            let is_taken = match endpoint.handle_packet(now, meta, packet, sender) {
                Some(Inbound::Packet { id, shard, event }) if shard == Some(self.number) => {
                    own.push(ToShard::Packet(id, event));
                    true
                }
                Some(Inbound::Packet { id, shard: None | Some(LOCAL_SHARD), event }) => {
                    passed_on += u64::from(self.number != LOCAL_SHARD);
                    self.to_acceptor.offer(ToAcceptor::Packet(id, event))
                }
                Some(Inbound::Packet { id, shard: Some(shard), event }) => {
                    passed_on += 1;
                    self.to_shards[shard - 1].0.offer(ToShard::Packet(id, event))
                }
                Some(Inbound::Attempt(incoming)) if self.to_acceptor.keeps_up() => {
                    self.to_acceptor.offer(ToAcceptor::Attempt(number, incoming))
                }
                Some(Inbound::Attempt(incoming)) => {
                    endpoint.decline(*incoming, Decline::Ignore, sender);
                    false
                }
                Some(Inbound::OverRate) => false,
                None => true,
            };
            dropped += u64::from(!is_taken);
        };
        self.is_readable =
            (0..BATCHES_PER_TURN).all(|_| self.receiver.receive(&self.udp, &mut take));

        self.to_acceptor.post_to(&shared.acceptor);
        self.to_shards.iter_mut().for_each(|(batch, mailbox)| batch.post_to(mailbox));
        shared.metrics.packets_received.add(received);
        shared.metrics.packets_passed_on.add(passed_on);
        shared.metrics.packets_dropped.add(dropped);
    }
}

//! The door's view of the shards: the one on its own thread, and the others by mail.

use std::sync::Arc;

use crate::mail::Mailbox;
use crate::shard::{Order, Shard};

/// The shard on the door's thread. Every connection starts there.
pub(super) const HOME: usize = 0;

pub(crate) struct Crew {
    pub(super) home: Shard,
    others: Vec<Remote>,
}

struct Remote {
    mailbox: Arc<Mailbox<Order>>,
    batch: Vec<Order>,
    keeps_up: bool,
}

impl Crew {
    pub(crate) fn new(home: Shard, others: Vec<Arc<Mailbox<Order>>>) -> Self {
        let remote = |mailbox| Remote { mailbox, batch: Vec::new(), keeps_up: true };
        Self { home, others: others.into_iter().map(remote).collect() }
    }

    pub(super) fn len(&self) -> usize {
        1 + self.others.len()
    }

    pub(super) fn order(&mut self, shard: usize, order: Order) {
        match shard.checked_sub(1) {
            None => self.home.obey(order),
            Some(index) => self.others[index].batch.push(order),
        }
    }

    pub(super) fn order_all(&mut self, order: fn() -> Order) {
        (0..self.len()).for_each(|shard| self.order(shard, order()));
    }

    pub(super) fn keeps_up(&self, shard: usize) -> bool {
        shard.checked_sub(1).is_none_or(|index| self.others[index].keeps_up)
    }

    pub(super) fn post_orders(&mut self) {
        for remote in self.others.iter_mut().filter(|it| !it.batch.is_empty() || !it.keeps_up) {
            remote.keeps_up = remote.mailbox.post(remote.batch.drain(..));
        }
    }
}

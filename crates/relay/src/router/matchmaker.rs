//! Quick match: queues of players who want the same match, and any opponent.

use std::collections::HashMap;
use std::time::Duration;

use tickloom_protocol::codec::Wire;
use tickloom_protocol::wire::Secret;
use tickloom_protocol::{ConnectionId, Header, Refusal, RefusalReason, Setup};

use crate::cluster::QueueKey;
use crate::grant::Grant;
use crate::shard::WaitingClient;
use crate::{hex, random, sha256_hex};

/// A connection has at most one ticket, so the limit on connections bounds the queues.
pub(super) struct Matchmaker {
    queues: HashMap<QueueKey, Queue>,
    longest_wait: Duration,
}

struct Queue {
    terms: Header,
    /// The seats that a match waits for.
    size: usize,
    /// Oldest first.
    tickets: Vec<Ticket>,
    /// The cluster has been asked who keeps it, and is not asked again before it has answered.
    is_lookup_pending: bool,
}

struct Ticket {
    id: ConnectionId,
    secret: Secret,
    seats: usize,
    since: Duration,
}

/// Where a player has been queued.
pub(super) struct Queued {
    pub(super) key: QueueKey,
    /// If the player was in that queue already, the older of its two connections. It has no ticket.
    pub(super) replaced: Option<ConnectionId>,
}

/// The players who have left a queue in one look at it.
#[derive(Default)]
pub(super) struct Round {
    pub(super) matches: Vec<Match>,
    /// Those who have waited too long.
    pub(super) expired: Vec<ConnectionId>,
}

/// Players who fill a match exactly, and the room that they are to get.
pub(super) struct Match {
    pub(super) name: String,
    pub(super) terms: Header,
    /// Oldest first.
    pub(super) players: Vec<ConnectionId>,
}

impl Matchmaker {
    pub(super) fn new(longest_wait: Duration) -> Self {
        Self { queues: HashMap::new(), longest_wait }
    }

    pub(super) fn players(&self) -> usize {
        self.queues.values().map(|queue| queue.tickets.len()).sum()
    }

    pub(super) fn keys(&self) -> Vec<QueueKey> {
        self.queues.keys().cloned().collect()
    }

    pub(super) fn enqueue(
        &mut self,
        now: Duration,
        WaitingClient { id, hello, .. }: WaitingClient<'_>,
        grant: &Grant,
        seats: usize,
    ) -> Result<Queued, Refusal> {
        let malformed = |why: String| Refusal::new(RefusalReason::Malformed, why);
        let terms = grant.terms(hello).filter(|terms| terms.saved.is_none());
        let terms = terms.ok_or_else(|| malformed("a quick match needs a new setup".into()))?;
        terms.validate().map_err(|cause| malformed(cause.to_string()))?;
        let size = terms.setup.required_players().count();
        if seats > size {
            return Err(malformed(format!("{seats} seats were asked for in a match of {size}")));
        }

        let (terms, mut encoded) = (with_seed(terms, 0), Vec::new());
        terms.put(&mut encoded);
        grant.pool.as_ref().unwrap_or(&hello.pool).put(&mut encoded);
        let key = sha256_hex(&encoded);
        let empty = Queue { terms, size, tickets: Vec::new(), is_lookup_pending: false };
        let queue = self.queues.entry(key.clone()).or_insert(empty);
        let replaced = queue.insert(Ticket { id, secret: hello.secret, seats, since: now });
        Ok(Queued { key, replaced })
    }

    /// Returns whether to ask the cluster who keeps a queue. The answer leads to
    /// [`serve`](Self::serve) or [`close`](Self::close), and until then this says no.
    pub(super) fn begin_lookup(&mut self, key: &QueueKey) -> bool {
        let queue = self.queues.get_mut(key);
        queue.is_some_and(|queue| !std::mem::replace(&mut queue.is_lookup_pending, true))
    }

    /// Makes all the matches that it can of the players who are still there.
    pub(super) fn serve(
        &mut self,
        now: Duration,
        key: &QueueKey,
        is_waiting: impl Fn(ConnectionId) -> bool,
    ) -> Round {
        let mut round = Round::default();
        let Some(queue) = self.queues.get_mut(key) else { return round };
        queue.is_lookup_pending = false;
        queue.tickets.retain(|ticket| is_waiting(ticket.id));
        while let Some(group) = queue.take_group() {
            round.matches.push(Match {
                name: format!("quick-{}", hex(&random::<12>())),
                terms: with_seed(queue.terms.clone(), u64::from_le_bytes(random())),
                players: group.iter().map(|ticket| ticket.id).collect(),
            });
        }
        let expired = queue.tickets.extract_if(.., |it| now >= it.since + self.longest_wait);
        round.expired.extend(expired.map(|ticket| ticket.id));
        if queue.tickets.is_empty() {
            self.queues.remove(key);
        }
        round
    }

    /// Ends a queue, and returns its players.
    pub(super) fn close(&mut self, key: &QueueKey) -> impl Iterator<Item = ConnectionId> + use<> {
        self.queues.remove(key).into_iter().flat_map(|queue| queue.tickets).map(|it| it.id)
    }
}

impl Queue {
    /// Of two connections with one secret the newer keeps the place, and this returns the older.
    fn insert(&mut self, ticket: Ticket) -> Option<ConnectionId> {
        match self.tickets.iter_mut().find(|other| other.secret == ticket.secret) {
            Some(other) if other.id < ticket.id => Some(std::mem::replace(other, ticket).id),
            Some(_) => Some(ticket.id),
            None => {
                self.tickets.push(ticket);
                None
            }
        }
    }

    /// Takes out tickets that fill a match exactly, if any do, favouring the oldest.
    fn take_group(&mut self) -> Option<Vec<Ticket>> {
        // For each number of seats, the ticket with which some group first reaches it.
        let mut reached_by: Vec<Option<usize>> = vec![None; self.size + 1];
        for (index, ticket) in self.tickets.iter().enumerate() {
            for seats in (ticket.seats..=self.size).rev() {
                if seats == ticket.seats || reached_by[seats - ticket.seats].is_some() {
                    reached_by[seats].get_or_insert(index);
                }
            }
            if reached_by[self.size].is_some() {
                break;
            }
        }
        let (mut group, mut seats) = (Vec::new(), self.size);
        while seats > 0 {
            let ticket = self.tickets.remove(reached_by[seats]?);
            seats -= ticket.seats;
            group.insert(0, ticket);
        }
        Some(group)
    }
}

fn with_seed(mut terms: Header, seed: u64) -> Header {
    let (seats, options) = (terms.setup.seats().to_vec(), terms.setup.options().to_vec());
    terms.setup = Setup::from_seats(seed, seats).with_options(options);
    terms
}

#[cfg(test)]
mod tests {
    use tickloom_protocol::GameInfo;

    use super::*;

    fn group_of(size: usize, parties: &[usize]) -> Option<Vec<u64>> {
        let ticket = |(id, &seats)| Ticket {
            id: ConnectionId(id),
            secret: Secret::from_bytes([0; 16]),
            seats,
            since: Duration::ZERO,
        };
        let terms = Header::new(&GameInfo::new("dice", 1), Setup::new(0, size as u8));
        let mut queue = Queue {
            terms,
            size,
            tickets: (0..).zip(parties).map(ticket).collect(),
            is_lookup_pending: false,
        };
        Some(queue.take_group()?.iter().map(|ticket| ticket.id.0).collect())
    }

    #[test]
    fn parties_fill_a_match_exactly_and_the_oldest_go_first() {
        assert_eq!(group_of(2, &[1, 1, 1]), Some(vec![0, 1]));
        assert_eq!(group_of(4, &[1, 2, 2]), Some(vec![1, 2]));
        assert_eq!(group_of(4, &[3, 2, 1, 2]), Some(vec![0, 2]));
        assert_eq!(group_of(4, &[3, 2]), None);
    }
}

//! Queues of players who want the same match, and any opponent.

use std::collections::HashMap;
use std::time::Duration;

use tickloom_protocol::codec::Wire;
use tickloom_protocol::wire::{Farewell, Secret};
use tickloom_protocol::{ConnectionId, Header, Refusal, RefusalReason, Setup};

use super::Door;
use crate::cluster::{Location, Question, QueueKey};
use crate::pass::Pass;
use crate::slots::slot_of;
use crate::{hex, random, sha256_hex};

#[derive(Default)]
pub(super) struct Queues(HashMap<QueueKey, Queue>);

struct Queue {
    terms: Header,
    /// The seats that a match waits for.
    size: usize,
    /// Oldest first.
    tickets: Vec<Ticket>,
    /// The cluster has been asked who keeps it, and is not asked again before it has answered.
    is_sought: bool,
}

struct Ticket {
    id: ConnectionId,
    secret: Secret,
    seats: usize,
    since: Duration,
}

impl Queues {
    pub(super) fn players(&self) -> usize {
        self.0.values().map(|queue| queue.tickets.len()).sum()
    }
}

impl Queue {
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

impl Door {
    pub(super) fn enqueue(
        &mut self,
        id: ConnectionId,
        pass: &Pass,
        seats: usize,
    ) -> Result<(), Refusal> {
        let malformed = |why: String| Refusal::new(RefusalReason::Malformed, why);
        let Some(hello) = self.crew.home.hello(id) else { return Ok(()) };
        let terms = pass.terms(hello).filter(|terms| terms.saved.is_none());
        let terms = terms.ok_or_else(|| malformed("a quick match needs a new setup".into()))?;
        terms.validate().map_err(|cause| malformed(cause.to_string()))?;
        let size = terms.setup.required_players().count();
        if seats > size {
            return Err(malformed(format!("{seats} seats were asked for in a match of {size}")));
        }

        let (terms, mut encoded) = (with_seed(terms, 0), Vec::new());
        terms.put(&mut encoded);
        pass.pool.as_ref().unwrap_or(&hello.pool).put(&mut encoded);
        let key = sha256_hex(&encoded);
        let ticket = Ticket { id, secret: hello.secret, seats, since: self.crew.home.now };
        let queue = self.queues.0.entry(key.clone());
        let queue = queue.or_insert(Queue { terms, size, tickets: Vec::new(), is_sought: false });
        match queue.tickets.iter_mut().find(|older| older.secret == ticket.secret) {
            Some(other) => {
                let older = if other.id < id { std::mem::replace(other, ticket).id } else { id };
                let refusal = Refusal::new(RefusalReason::Replaced, "a newer connection is queued");
                self.crew.home.dismiss(older, refusal);
            }
            None => queue.tickets.push(ticket),
        }
        self.locate_queue(key);
        Ok(())
    }

    fn locate_queue(&mut self, key: QueueKey) {
        let Some(cluster) = &self.cluster else { return self.serve_queue(&key, Location::Here) };
        if let Some(queue) = self.queues.0.get_mut(&key).filter(|queue| !queue.is_sought) {
            queue.is_sought = true;
            cluster.ask(Question::Queue(key));
        }
    }

    /// One relay of a cluster keeps each queue, and the others send their players there. While the
    /// cluster cannot say which, each matches its own.
    pub(super) fn serve_queue(&mut self, key: &QueueKey, location: Location) {
        let Some(mut queue) = self.queues.0.remove(key) else { return };
        queue.is_sought = false;
        queue.tickets.retain(|ticket| self.crew.home.hello(ticket.id).is_some());
        let farewell = match location {
            Location::Elsewhere(url) => {
                Some(Farewell::Redirect { url: Some(url), room: None, token: None })
            }
            _ => {
                self.draining_since.map(|_| super::admit::busy("the relay is shutting down").into())
            }
        };
        if let Some(farewell) = farewell {
            return queue
                .tickets
                .iter()
                .for_each(|it| self.crew.home.dismiss(it.id, farewell.clone()));
        }

        while let Some(group) = queue.take_group() {
            self.start_match(&queue.terms, &group);
        }
        let (now, patience) = (self.crew.home.now, self.shared.config.limits.room.lobby_time);
        for ticket in queue.tickets.extract_if(.., |ticket| now >= ticket.since + patience) {
            let refusal = Refusal::new(RefusalReason::RoomClosed, "no match was found in time");
            self.crew.home.dismiss(ticket.id, refusal);
        }
        if !queue.tickets.is_empty() {
            self.queues.0.insert(key.clone(), queue);
        }
    }

    fn start_match(&mut self, terms: &Header, group: &[Ticket]) {
        let name = format!("quick-{}", hex(&random::<12>()));
        let terms = with_seed(terms.clone(), u64::from_le_bytes(random()));
        let creator = self.visitors[slot_of(group[0].id)].source;
        let room =
            self.create_room(name, terms, creator, group.iter().map(|it| it.secret).collect());
        for ticket in group {
            match &room {
                Ok(room) => self.send_in(ticket.id, *room, Ok(None)),
                Err(refusal) => self.crew.home.dismiss(ticket.id, refusal.clone()),
            }
        }
    }

    pub(super) fn review_queues(&mut self) {
        let keys: Vec<_> = self.queues.0.keys().cloned().collect();
        keys.into_iter().for_each(|key| self.locate_queue(key));
    }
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
            is_sought: false,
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

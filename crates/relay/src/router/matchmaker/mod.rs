//! Quick match: queues of players who want the same match, and any opponent.

mod lineup;

use std::collections::HashMap;
use std::time::Duration;

use tickloom_protocol::codec::Wire;
use tickloom_protocol::wire::{Hello, Party, Secret};
use tickloom_protocol::{ConnectionId, Header, Locks, Pass, PlayerSet, Refusal, RefusalReason};

use self::lineup::Teams;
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
    teams: Teams,
    /// Oldest first.
    tickets: Vec<Ticket>,
    /// The cluster has been asked who keeps it, and is not asked again before it has answered.
    is_lookup_pending: bool,
}

struct Ticket {
    id: ConnectionId,
    secret: Secret,
    seats: usize,
    /// The seats that it would like.
    wished: PlayerSet,
    party: Option<Party>,
    pass: Pass,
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
    /// In the order in which they are to enter.
    pub(super) players: Vec<(ConnectionId, Pass)>,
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
        grant: Grant,
        seats: usize,
    ) -> Result<Queued, Refusal> {
        let terms = grant.terms(hello).filter(|terms| terms.saved.is_none());
        let terms = terms.ok_or_else(|| malformed("a quick match needs a new setup"))?;
        terms.validate().map_err(malformed)?;
        check_playable(&terms, hello, &grant.pass)?;
        let (teams, party) =
            (Teams::of(&terms.setup), grant.party.or(hello.wishes.0.party.clone()));
        teams.check(seats, party.as_ref()).map_err(malformed)?;

        let (terms, mut encoded) = (with_seed(terms, 0), Vec::new());
        terms.put(&mut encoded);
        grant.pool.as_ref().unwrap_or(&hello.pool).put(&mut encoded);
        let key = sha256_hex(&encoded);
        let empty = Queue { terms, teams, tickets: Vec::new(), is_lookup_pending: false };
        let queue = self.queues.entry(key.clone()).or_insert(empty);
        let (secret, wished) = (hello.secret, hello.wishes.0.seats);
        let pass = Pass { seats: None, ..grant.pass };
        let replaced =
            queue.insert(Ticket { id, secret, seats, wished, party, pass, since: now }, hello);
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
        while let Some(lineup) = queue.teams.take_lineup(&mut queue.tickets) {
            round.matches.push(Match {
                name: format!("quick-{}", hex(&random::<12>())),
                terms: with_seed(queue.terms.clone(), u64::from_le_bytes(random())),
                players: lineup.into_iter().map(|ticket| (ticket.id, ticket.pass)).collect(),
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
    /// Of two connections with one secret or account the newer keeps the place, and this returns
    /// the older.
    fn insert(&mut self, ticket: Ticket, hello: &Hello) -> Option<ConnectionId> {
        let account = ticket.pass.account(hello);
        let is_same = |other: &&mut Ticket| {
            other.secret == ticket.secret
                || (account.is_some() && other.pass.subject.as_deref() == account)
        };
        match self.tickets.iter_mut().find(is_same) {
            Some(other) if other.id < ticket.id => Some(std::mem::replace(other, ticket).id),
            Some(_) => Some(ticket.id),
            None => {
                self.tickets.push(ticket);
                None
            }
        }
    }
}

/// Refuses now what the room would refuse later, when the others would have to wait for it.
fn check_playable(terms: &Header, hello: &Hello, pass: &Pass) -> Result<(), Refusal> {
    let brings_loadout = hello.wishes.0.loadout.is_some() && !pass.locks.contains(Locks::LOADOUT);
    if brings_loadout && !terms.rules.lobby {
        return Err(malformed(
            "the match has no lobby, so it takes no loadout; give it the rule `lobby`",
        ));
    }
    hello.features.check_client(terms.needs())
}

fn malformed(why: impl ToString) -> Refusal {
    Refusal::new(RefusalReason::Malformed, why.to_string())
}

fn with_seed(terms: Header, seed: u64) -> Header {
    Header { setup: terms.setup.with_seed(seed), ..terms }
}

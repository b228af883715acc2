//! Answers the door's questions about other relays, from a thread that alone waits for Redis.

mod registry;

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use redis::{Client, RedisResult};
use registry::{Card, Registry, queue_key, room_key};
use tickloom_protocol::ConnectionId;

use crate::cluster::{Answer, Bench, Location, Question};
use crate::mail::Notice;
use crate::shared::Shared;
use crate::{Config, Error, identity};

const SYNC_GAP: Duration = Duration::from_millis(500);
/// A relay that has crashed keeps its rooms for longer than a seat is held by default.
const ROOM_LEASE: Duration = Duration::from_secs(180);
const RENEWAL_GAP: Duration = Duration::from_secs(30);
/// The lease of a queue, and of a room whose first player is still on its way to it.
const SHORT_LEASE: Duration = Duration::from_secs(15);
/// How long a client waits for Redis to come back.
const PATIENCE: Duration = Duration::from_secs(10);
/// A redirect costs a handshake, so work moves only to a relay that is this much emptier.
const LOAD_MARGIN: f64 = 0.05;

pub(crate) fn client(url: &str, config: &Config) -> Result<Client, Error> {
    if config.listen.ip().is_unspecified() && config.public_address.is_none() {
        let why = "a relay of a cluster that listens on every address needs a public address";
        return Err(Error::Config(why.into()));
    }
    if url.starts_with("rediss:") {
        // The Redis client can only use the process's default. One that is set already will do.
        _ = identity::client_provider().install_default();
    }
    // The cause could quote a password.
    Client::open(url).map_err(|_| Error::Config("Redis's URL is not redis://HOST:PORT".into()))
}

pub(crate) fn run(shared: &Shared, client: &Client, questions: &Receiver<Question>) {
    let mut member = Member {
        shared,
        registry: None,
        is_outage_logged: false,
        rooms: HashSet::new(),
        renew_at: Instant::now(),
        benches: BTreeMap::new(),
        waiting: VecDeque::new(),
    };
    let mut sync_at = Instant::now();
    loop {
        match questions.recv_timeout(sync_at.saturating_duration_since(Instant::now())) {
            Ok(question) => member.hear(question),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return member.leave(),
        }
        if Instant::now() >= sync_at {
            member.sync(client);
            sync_at = Instant::now() + SYNC_GAP;
        }
    }
}

struct Member<'a> {
    shared: &'a Shared,
    /// It is `None` while Redis is down.
    registry: Option<Registry>,
    is_outage_logged: bool,
    rooms: HashSet<String>,
    renew_at: Instant,
    /// The idle referees of each kind.
    benches: BTreeMap<Bench, usize>,
    waiting: VecDeque<Seeker>,
}

/// A client that looks for a room.
struct Seeker {
    asker: ConnectionId,
    name: String,
    may_create: bool,
    since: Instant,
}

impl Member<'_> {
    fn hear(&mut self, question: Question) {
        match question {
            Question::Room { asker, name, may_create } => {
                self.seek(Seeker { asker, name, may_create, since: Instant::now() });
            }
            Question::Queue(key) => {
                let card = self.card();
                let location =
                    self.attempt(|registry| locate_queue(registry, card, &key)).flatten();
                self.answer(Answer::Queue(key, location.unwrap_or(Location::Unknown)));
            }
            Question::Referee(bench, room) => {
                let url = self.shared.identity.url();
                self.attempt(|registry| registry.post_case(&bench.0, &url, &room));
            }
            Question::Opened(name) => {
                self.attempt(|registry| registry.hold([&name], ROOM_LEASE));
                self.rooms.insert(name);
            }
            Question::Closed(name) => {
                self.attempt(|registry| registry.hold([&name], Duration::ZERO));
                self.rooms.remove(&name);
            }
            Question::Benches(benches) => self.benches = benches,
        }
    }

    fn seek(&mut self, seeker: Seeker) {
        let (card, is_held) = (self.card(), self.rooms.contains(&seeker.name));
        let location = match is_held {
            true => Some(Location::Here),
            false => self.attempt(|registry| locate_room(registry, card, &seeker)).flatten(),
        };
        match location.or((seeker.since.elapsed() >= PATIENCE).then_some(Location::Unknown)) {
            Some(location) => self.answer(Answer::Room(seeker.asker, location)),
            None => self.waiting.push_back(seeker),
        }
    }

    fn sync(&mut self, client: &Client) {
        if self.registry.is_none() {
            match Registry::connect(client, self.shared.identity.authority.clone()) {
                Ok(registry) => (self.registry, self.renew_at) = (Some(registry), Instant::now()),
                Err(cause) => self.report_outage(&cause),
            }
        }
        let card = self.card();
        if let Some(is_new) = self.attempt(|registry| registry.register(card)) {
            if std::mem::take(&mut self.is_outage_logged) {
                tracing::info!("Redis answers again");
            }
            if is_new || Instant::now() >= self.renew_at {
                self.renew_rooms();
            }
            self.take_cases();
        }
        self.shared.metrics.redis_up.set(self.registry.is_some().into());
        std::mem::take(&mut self.waiting).into_iter().for_each(|seeker| self.seek(seeker));
    }

    fn renew_rooms(&mut self) {
        self.renew_at = Instant::now() + RENEWAL_GAP;
        let rooms = std::mem::take(&mut self.rooms);
        if let Some(count @ 1..) = self.attempt(|registry| registry.hold(&rooms, ROOM_LEASE)) {
            tracing::warn!(count, "while this relay was cut off, another took some rooms' names");
        }
        self.rooms = rooms;
    }

    /// While Redis is down this is not called, so rooms keep what they were last told.
    fn take_cases(&mut self) {
        let Some(registry) = &self.registry else { return };
        let others = registry.relays.iter().filter(|(name, _)| **name != registry.own_name);
        let elsewhere = others.flat_map(|(_, card)| card.benches.iter().cloned().map(Bench));
        self.answer(Answer::Benches(elsewhere.collect::<BTreeSet<_>>()));
        for (bench, idle) in self.benches.clone() {
            for _ in 0..idle {
                let case = self.attempt(|registry| registry.take_case(&bench.0)).flatten();
                let Some((url, room)) = case else { break };
                self.answer(Answer::Case { bench: bench.clone(), url, room });
            }
        }
    }

    /// Rooms that the next start can resume keep their place until their lease ends.
    fn leave(mut self) {
        let card = Card { url: self.shared.identity.url(), ..Card::default() };
        self.attempt(|registry| registry.register(card));
        if self.shared.folder.is_none() {
            let rooms = std::mem::take(&mut self.rooms);
            self.attempt(|registry| registry.hold(&rooms, Duration::ZERO));
        }
    }

    fn card(&self) -> Card {
        let (limits, metrics) = (&self.shared.config.limits, &self.shared.metrics);
        let (connections, capacity) = (metrics.connections.get(), limits.connections as u64);
        let has_space = connections < capacity && metrics.rooms.get() < limits.rooms as u64;
        Card {
            url: self.shared.identity.url(),
            connections,
            capacity,
            takes_rooms: has_space && !self.shared.is_draining(),
            benches: self.benches.keys().map(|bench| bench.0.clone()).collect(),
            written_at_ms: 0,
        }
    }

    /// After any error the connection is dropped, and the next sync makes a new one.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Registry) -> RedisResult<T>) -> Option<T> {
        work(self.registry.as_mut()?).inspect_err(|cause| self.report_outage(cause)).ok()
    }

    fn report_outage(&mut self, cause: &redis::RedisError) {
        self.registry = None;
        if !std::mem::replace(&mut self.is_outage_logged, true) {
            tracing::error!(%cause, "Redis does not answer: matches go on, and new rooms wait");
        }
    }

    fn answer(&self, answer: Answer) {
        self.shared.door.post([Notice::Cluster(answer)]);
    }
}

fn locate_room(
    registry: &mut Registry,
    card: Card,
    seeker: &Seeker,
) -> RedisResult<Option<Location>> {
    let own = registry.own_name.clone();
    registry.relays.insert(own.clone(), card.clone());
    let candidate = seeker.may_create.then(|| choose(&registry.relays, &own).to_owned());
    // A room that was promised to this relay, and not opened, moves on only if it has to.
    let replaced = (!card.takes_rooms).then_some(own.as_str());
    let owner =
        registry.place(&room_key(&seeker.name), candidate.as_deref(), replaced, SHORT_LEASE)?;
    Ok(owner.and_then(|owner| location_of(registry, &owner)))
}

fn locate_queue(registry: &mut Registry, card: Card, key: &str) -> RedisResult<Option<Location>> {
    let (own, key) = (registry.own_name.clone(), queue_key(key));
    let Some(keeper) = registry.place(&key, Some(&own), None, SHORT_LEASE)? else {
        return Ok(None);
    };
    if !registry.relays.contains_key(&keeper) {
        registry.register(card.clone())?;
    }
    registry.relays.insert(own, card);
    let next = choose(&registry.relays, &keeper).to_owned();
    let keeper = registry.place(&key, Some(&next), Some(&keeper), SHORT_LEASE)?;
    Ok(keeper.and_then(|keeper| location_of(registry, &keeper)))
}

/// It is `None` for a relay whose card has not been read yet.
fn location_of(registry: &Registry, owner: &str) -> Option<Location> {
    if owner.is_empty() || owner == registry.own_name {
        return Some(Location::Here);
    }
    registry.relays.get(owner).map(|card| Location::Elsewhere(card.url.clone()))
}

/// The relay for new work: `preferred`, unless it takes none or another is clearly emptier.
fn choose<'a>(relays: &'a BTreeMap<String, Card>, preferred: &'a str) -> &'a str {
    let load = |(name, card): (&'a String, &Card)| {
        let head_start = if name == preferred { LOAD_MARGIN } else { 0.0 };
        (card.connections as f64 / card.capacity.max(1) as f64 - head_start, name.as_str())
    };
    let open = relays.iter().filter(|(_, card)| card.takes_rooms).map(load);
    open.min_by(|left, right| left.0.total_cmp(&right.0)).map_or(preferred, |(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_stays_unless_its_relay_drains_or_another_is_clearly_emptier() {
        let choice = |own, takes_rooms| {
            let card = |connections| Card { connections, capacity: 100, ..Card::default() };
            let relays = BTreeMap::from([
                ("dead".into(), card(0)),
                ("other".into(), Card { takes_rooms: true, ..card(20) }),
                ("own".into(), Card { takes_rooms, ..card(own) }),
            ]);
            choose(&relays, "own").to_owned()
        };
        assert_eq!(
            [choice(24, true), choice(26, true), choice(0, false)],
            ["own", "other", "other"]
        );
    }
}

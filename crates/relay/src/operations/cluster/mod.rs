//! Finds rooms, queues and referees on other relays, from a thread that alone waits for Redis.

mod registry;

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use redis::{Client, RedisResult};
use registry::{Registry, Status, queue_key, room_key};
use tickloom_protocol::ConnectionId;

use crate::cluster::{FromCluster, Location, RefereeKind, ToCluster};
use crate::mailbox::ToAcceptor;
use crate::shared::Shared;
use crate::{Config, Error, identity};

const SYNC_GAP: Duration = Duration::from_millis(500);
/// A relay that has crashed keeps its rooms for longer than a seat is held by default.
const ROOM_LEASE: Duration = Duration::from_secs(180);
const RENEWAL_GAP: Duration = Duration::from_secs(30);
/// The lease of a queue, and of a room whose first player is still on its way to it.
const SHORT_LEASE: Duration = Duration::from_secs(15);
/// How long a client waits for Redis to come back.
const LOOKUP_TIME: Duration = Duration::from_secs(10);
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

pub(crate) fn run(shared: &Shared, client: &Client, inbox: &Receiver<ToCluster>) {
    let mut member = Member {
        shared,
        registry: None,
        is_outage_logged: false,
        rooms: HashSet::new(),
        renew_at: Instant::now(),
        idle_referees: BTreeMap::new(),
        waiting: VecDeque::new(),
    };
    let mut sync_at = Instant::now();
    loop {
        match inbox.recv_timeout(sync_at.saturating_duration_since(Instant::now())) {
            Ok(message) => member.handle_message(message),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return member.leave(),
        }
        if Instant::now() >= sync_at {
            member.sync(client);
            sync_at = Instant::now() + SYNC_GAP;
        }
    }
}

/// This relay's part in the cluster.
struct Member<'a> {
    shared: &'a Shared,
    /// It is `None` while Redis is down.
    registry: Option<Registry>,
    is_outage_logged: bool,
    rooms: HashSet<String>,
    renew_at: Instant,
    idle_referees: BTreeMap<RefereeKind, usize>,
    /// These could not be answered yet, and are tried again at each sync.
    waiting: VecDeque<RoomLookup>,
}

/// A client that looks for a room.
struct RoomLookup {
    client: ConnectionId,
    name: String,
    may_create: bool,
    since: Instant,
}

impl Member<'_> {
    fn handle_message(&mut self, message: ToCluster) {
        match message {
            ToCluster::LocateRoom { client, name, may_create } => {
                self.look_up(RoomLookup { client, name, may_create, since: Instant::now() });
            }
            ToCluster::LocateQueue(key) => {
                let status = self.status();
                let location =
                    self.attempt(|registry| locate_queue(registry, status, &key)).flatten();
                self.tell_acceptor(FromCluster::QueueLocation(
                    key,
                    location.unwrap_or(Location::Unknown),
                ));
            }
            ToCluster::RequestReferee { kind, room } => {
                let url = self.shared.identity.url();
                self.attempt(|registry| registry.post_referee_request(&kind.0, &url, &room));
            }
            ToCluster::RoomOpened(name) => {
                self.attempt(|registry| registry.hold([&name], ROOM_LEASE));
                self.rooms.insert(name);
            }
            ToCluster::RoomClosed(name) => {
                self.attempt(|registry| registry.hold([&name], Duration::ZERO));
                self.rooms.remove(&name);
            }
            ToCluster::IdleReferees(idle) => self.idle_referees = idle,
        }
    }

    fn look_up(&mut self, lookup: RoomLookup) {
        let (status, is_held) = (self.status(), self.rooms.contains(&lookup.name));
        let location = match is_held {
            true => Some(Location::Here),
            false => self.attempt(|registry| locate_room(registry, status, &lookup)).flatten(),
        };
        match location.or((lookup.since.elapsed() >= LOOKUP_TIME).then_some(Location::Unknown)) {
            Some(location) => {
                self.tell_acceptor(FromCluster::RoomLocation(lookup.client, location))
            }
            None => self.waiting.push_back(lookup),
        }
    }

    fn sync(&mut self, client: &Client) {
        if self.registry.is_none() {
            match Registry::connect(client, self.shared.identity.authority.clone()) {
                Ok(registry) => (self.registry, self.renew_at) = (Some(registry), Instant::now()),
                Err(cause) => self.report_outage(&cause),
            }
        }
        let status = self.status();
        if let Some(is_new) = self.attempt(|registry| registry.register(status)) {
            if std::mem::take(&mut self.is_outage_logged) {
                tracing::info!("Redis answers again");
            }
            if is_new || Instant::now() >= self.renew_at {
                self.renew_rooms();
            }
            self.take_referee_requests();
        }
        self.shared.metrics.redis_up.set(self.registry.is_some().into());
        std::mem::take(&mut self.waiting).into_iter().for_each(|lookup| self.look_up(lookup));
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
    fn take_referee_requests(&mut self) {
        let Some(registry) = &self.registry else { return };
        let others = registry.relays.iter().filter(|(name, _)| **name != registry.own_name);
        let elsewhere =
            others.flat_map(|(_, status)| status.referee_kinds.iter().cloned().map(RefereeKind));
        self.tell_acceptor(FromCluster::RemoteReferees(elsewhere.collect::<BTreeSet<_>>()));
        for (kind, idle) in self.idle_referees.clone() {
            for _ in 0..idle {
                let request =
                    self.attempt(|registry| registry.take_referee_request(&kind.0)).flatten();
                let Some((url, room)) = request else { break };
                self.tell_acceptor(FromCluster::RefereeWanted { kind: kind.clone(), url, room });
            }
        }
    }

    /// Rooms that the next start can resume keep their place until their lease ends.
    fn leave(mut self) {
        let status = Status { url: self.shared.identity.url(), ..Status::default() };
        self.attempt(|registry| registry.register(status));
        if self.shared.folder.is_none() {
            let rooms = std::mem::take(&mut self.rooms);
            self.attempt(|registry| registry.hold(&rooms, Duration::ZERO));
        }
    }

    fn status(&self) -> Status {
        let (limits, metrics) = (&self.shared.config.limits, &self.shared.metrics);
        let (connections, capacity) = (metrics.connections.get(), limits.connections as u64);
        let has_space = connections < capacity && metrics.rooms.get() < limits.rooms as u64;
        Status {
            url: self.shared.identity.url(),
            connections,
            capacity,
            takes_rooms: has_space && !self.shared.is_draining(),
            referee_kinds: self.idle_referees.keys().map(|kind| kind.0.clone()).collect(),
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

    fn tell_acceptor(&self, message: FromCluster) {
        self.shared.acceptor.post([ToAcceptor::Cluster(message)]);
    }
}

fn locate_room(
    registry: &mut Registry,
    status: Status,
    lookup: &RoomLookup,
) -> RedisResult<Option<Location>> {
    let own = registry.own_name.clone();
    registry.relays.insert(own.clone(), status.clone());
    let candidate = lookup.may_create.then(|| choose(&registry.relays, &own).to_owned());
    // A room that was promised to this relay, and not opened, moves on only if it has to.
    let replaced = (!status.takes_rooms).then_some(own.as_str());
    let owner =
        registry.place(&room_key(&lookup.name), candidate.as_deref(), replaced, SHORT_LEASE)?;
    Ok(owner.and_then(|owner| location_of(registry, &owner)))
}

fn locate_queue(
    registry: &mut Registry,
    status: Status,
    key: &str,
) -> RedisResult<Option<Location>> {
    let (own, key) = (registry.own_name.clone(), queue_key(key));
    let Some(owner) = registry.place(&key, Some(&own), None, SHORT_LEASE)? else {
        return Ok(None);
    };
    if !registry.relays.contains_key(&owner) {
        registry.register(status.clone())?;
    }
    registry.relays.insert(own, status);
    let next = choose(&registry.relays, &owner).to_owned();
    let owner = registry.place(&key, Some(&next), Some(&owner), SHORT_LEASE)?;
    Ok(owner.and_then(|owner| location_of(registry, &owner)))
}

/// It is `None` for a relay whose status has not been read yet.
fn location_of(registry: &Registry, owner: &str) -> Option<Location> {
    if owner.is_empty() || owner == registry.own_name {
        return Some(Location::Here);
    }
    registry.relays.get(owner).map(|status| Location::Elsewhere(status.url.clone()))
}

/// The relay for new work: `preferred`, unless it takes none or another is clearly emptier.
fn choose<'a>(relays: &'a BTreeMap<String, Status>, preferred: &'a str) -> &'a str {
    let load = |(name, status): (&'a String, &Status)| {
        let head_start = if name == preferred { LOAD_MARGIN } else { 0.0 };
        (status.connections as f64 / status.capacity.max(1) as f64 - head_start, name.as_str())
    };
    let open = relays.iter().filter(|(_, status)| status.takes_rooms).map(load);
    open.min_by(|left, right| left.0.total_cmp(&right.0)).map_or(preferred, |(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_stays_unless_its_relay_drains_or_another_is_clearly_emptier() {
        let choice = |own, takes_rooms| {
            let status = |connections| Status { connections, capacity: 100, ..Status::default() };
            let relays = BTreeMap::from([
                ("dead".into(), status(0)),
                ("other".into(), Status { takes_rooms: true, ..status(20) }),
                ("own".into(), Status { takes_rooms, ..status(own) }),
            ]);
            choose(&relays, "own").to_owned()
        };
        assert_eq!(
            [choice(24, true), choice(26, true), choice(0, false)],
            ["own", "other", "other"]
        );
    }
}

//! Finds rooms, queues and referees on other relays, from a thread that alone waits for Redis.

mod connection;
mod placement;
mod registry;

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use placement::{locate_queue, locate_room};
use redis::{Client, ErrorKind, RedisResult};
use registry::{Registry, Status};
use tickloom_protocol::ConnectionId;

use crate::cluster::{FromCluster, Location, QueueKey, RefereeKind, ToCluster};
use crate::mailbox::ToAcceptor;
use crate::shared::Shared;
use crate::{Error, config, identity};

const SYNC_GAP: Duration = Duration::from_millis(500);
/// The gap while a client waits for an answer.
const HURRIED_SYNC_GAP: Duration = Duration::from_millis(100);
/// A relay that has crashed keeps its rooms for longer than a seat is held by default.
const ROOM_LEASE: Duration = Duration::from_secs(180);
const RENEWAL_GAP: Duration = Duration::from_secs(30);
/// How long a client waits for Redis to come back.
const LOOKUP_TIME: Duration = Duration::from_secs(10);

pub(crate) fn client(url: &str) -> Result<Client, Error> {
    if url.starts_with("rediss:") {
        // The Redis client can only use the process's default. One that is set already will do.
        _ = identity::client_provider().install_default();
    }
    config::redis_client(url)
}

pub(crate) fn run(shared: &Shared, client: &Client, inbox: &Receiver<ToCluster>) {
    let mut member = Member {
        shared,
        registry: None,
        has_connected: false,
        outage: None,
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
            let is_hurried = member.registry.is_some() && !member.waiting.is_empty();
            sync_at = Instant::now() + if is_hurried { HURRIED_SYNC_GAP } else { SYNC_GAP };
        }
    }
}

/// This relay's part in the cluster.
struct Member<'a> {
    shared: &'a Shared,
    /// It is `None` while Redis is down.
    registry: Option<Registry>,
    has_connected: bool,
    /// The kind of error that was last logged, until Redis works again.
    outage: Option<ErrorKind>,
    rooms: HashSet<String>,
    renew_at: Instant,
    idle_referees: BTreeMap<RefereeKind, usize>,
    /// These could not be answered yet, and are tried again at each sync.
    waiting: VecDeque<Lookup>,
}

struct Lookup {
    subject: Subject,
    since: Instant,
}

/// What a client looks for.
enum Subject {
    Room { client: ConnectionId, name: String, may_create: bool },
    Queue(QueueKey),
}

impl Member<'_> {
    fn handle_message(&mut self, message: ToCluster) {
        match message {
            ToCluster::LocateRoom { client, name, may_create } => {
                let subject = Subject::Room { client, name, may_create };
                self.look_up(Lookup { subject, since: Instant::now() });
            }
            ToCluster::LocateQueue(key) => {
                self.look_up(Lookup { subject: Subject::Queue(key), since: Instant::now() });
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

    fn look_up(&mut self, Lookup { subject, since }: Lookup) {
        let status = self.status();
        let location = match &subject {
            Subject::Room { name, .. } if self.rooms.contains(name) => Some(Location::Here),
            Subject::Room { name, may_create, .. } => {
                self.attempt(|it| locate_room(it, status, name, *may_create, since)).flatten()
            }
            // A queue does not wait for Redis, since the relay can match its own players.
            Subject::Queue(key) => (self.attempt(|it| locate_queue(it, status, key, since)))
                .unwrap_or(Some(Location::Unknown)),
        };
        let location = location.or((since.elapsed() >= LOOKUP_TIME).then_some(Location::Unknown));
        match (subject, location) {
            (Subject::Room { client, .. }, Some(location)) => {
                self.tell_acceptor(FromCluster::RoomLocation(client, location));
            }
            (Subject::Queue(key), Some(location)) => {
                self.tell_acceptor(FromCluster::QueueLocation(key, location));
            }
            (subject, None) => self.waiting.push_back(Lookup { subject, since }),
        }
    }

    fn sync(&mut self, client: &Client) {
        if self.registry.is_none() {
            let name = self.shared.identity.address.name.clone();
            match Registry::connect(client, name, self.has_connected) {
                Ok(registry) => (self.registry, self.renew_at) = (Some(registry), Instant::now()),
                Err(cause) => self.report_outage(&cause),
            }
        }
        let status = self.status();
        if let Some(is_new) = self.attempt(|registry| registry.register(status)) {
            self.has_connected = true;
            if self.outage.take().is_some() {
                tracing::info!("Redis can be used again");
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
        if self.outage.replace(cause.kind()) != Some(cause.kind()) {
            tracing::error!(%cause, "Redis cannot be used: matches go on, and new rooms wait");
        }
    }

    fn tell_acceptor(&self, message: FromCluster) {
        self.shared.acceptor.post([ToAcceptor::Cluster(message)]);
    }
}

//! Decides where each client goes once it has said hello.
//!
//! A client goes to a room of the `directory`, into a queue of the `matchmaker`, among the
//! `referees` on standby, or to another relay, and `opening` adds rooms. `backend` leads a
//! backend's requests to them. The router has no socket and no clock: events come in through its
//! methods, and it answers with [`Action`]s for the acceptor to perform.

mod backend;
mod credentials;
mod directory;
mod matchmaker;
mod opening;
mod referees;

use std::time::Duration;

use directory::Directory;
use matchmaker::Matchmaker;
use referees::{Decision, Referees};
use tickloom_protocol::wire::{Farewell, Role};
use tickloom_protocol::{ConnectionId, Pass, Refusal, RefusalReason, Returnees};

use crate::Limits;
use crate::cluster::{FromCluster, Location, QueueKey, RefereeKind, ToCluster};
use crate::grant::Grant;
use crate::keyring::Keyring;
use crate::shard::{Authorization, ToShard, WaitingClient};
use crate::shared::Shared;
use crate::slots::RoomSlot;

/// How long a lobby may still fill up once the relay drains.
const LOBBY_GRACE: Duration = Duration::from_secs(5);

/// The clients that have said hello and are in no room. One may disconnect at any time, so the
/// router keeps only their ids, and looks each up again before it relies on it.
pub(crate) trait WaitingClients {
    fn get(&self, id: ConnectionId) -> Option<WaitingClient<'_>>;

    fn contains(&self, id: ConnectionId) -> bool {
        self.get(id).is_some()
    }
}

/// What the router has decided.
pub(crate) enum Action {
    /// Send a message to this shard.
    Send(usize, ToShard),
    /// Move a waiting client into a room.
    Enter { id: ConnectionId, shard: usize, room: RoomSlot, authorization: Authorization },
    /// Refuse or redirect a waiting client.
    Dismiss(ConnectionId, Farewell),
    /// Send a message to the cluster, if the relay is in one.
    Cluster(ToCluster),
}

pub(crate) struct Router {
    limits: Limits,
    keyring: Keyring,
    is_clustered: bool,
    directory: Directory,
    matchmaker: Matchmaker,
    referees: Referees,
    draining_since: Option<Duration>,
    /// The acceptor takes these after every event, which makes a few for each client or room.
    actions: Vec<Action>,
}

impl Router {
    pub(crate) fn new(shared: &Shared, shards: usize, is_clustered: bool) -> Self {
        Self {
            matchmaker: Matchmaker::new(shared.config.limits.room.lobby_time),
            limits: shared.config.limits.clone(),
            keyring: shared.keyring.clone(),
            is_clustered,
            directory: Directory::new(shards),
            referees: Referees::default(),
            draining_since: None,
            actions: Vec::new(),
        }
    }

    /// What is to be done, in this order.
    pub(crate) fn take_actions(&mut self) -> impl Iterator<Item = Action> {
        self.actions.drain(..)
    }

    pub(crate) fn rooms(&self) -> usize {
        self.directory.len()
    }

    pub(crate) fn active_rooms(&self) -> usize {
        self.directory.active()
    }

    pub(crate) fn queued_players(&self) -> usize {
        self.matchmaker.players()
    }

    pub(crate) fn idle_referees(&self) -> usize {
        self.referees.idle().map(|(_, count)| count).sum()
    }

    pub(crate) fn handle_hello(
        &mut self,
        now: Duration,
        id: ConnectionId,
        waiting: &dyn WaitingClients,
    ) {
        self.route(now, id, None, waiting);
    }

    pub(crate) fn handle_cluster(
        &mut self,
        now: Duration,
        message: FromCluster,
        waiting: &dyn WaitingClients,
    ) {
        match message {
            FromCluster::RoomLocation(id, location) => self.route(now, id, Some(location), waiting),
            FromCluster::QueueLocation(key, location) => {
                self.serve_queue(now, &key, location, waiting);
            }
            FromCluster::RemoteReferees(kinds) => {
                self.referees.set_remote(kinds);
                self.review_referees(now, waiting);
            }
            FromCluster::RefereeWanted { kind, url, room } => {
                // This relay's own rooms come first. If no referee is left, the other asks again.
                self.review_referees(now, waiting);
                if let Some(id) = self.referees.take(&kind) {
                    self.dismiss(id, redirect(url, Some(room)));
                }
            }
        }
    }

    pub(crate) fn request_referee(
        &mut self,
        now: Duration,
        room: RoomSlot,
        waiting: &dyn WaitingClients,
    ) {
        self.referees.request(room, self.directory.get(room).referee_kind.clone());
        self.review_referees(now, waiting);
    }

    pub(crate) fn set_returnees(&mut self, room: RoomSlot, returnees: Returnees) {
        self.directory.set_returnees(room, returnees);
    }

    pub(crate) fn settle_room(&mut self, room: RoomSlot) {
        self.referees.cancel_request(room);
        self.directory.settle(room);
    }

    pub(crate) fn remove_room(&mut self, room: RoomSlot) {
        self.referees.cancel_request(room);
        let freed_name = self.directory.remove(room);
        self.actions.extend(freed_name.map(|name| Action::Cluster(ToCluster::RoomClosed(name))));
    }

    /// Opens no more rooms, and sends away those who wait for a quick match.
    pub(crate) fn drain(&mut self, now: Duration, waiting: &dyn WaitingClients) {
        self.draining_since.get_or_insert(now);
        self.review_queues(now, waiting);
    }

    pub(crate) fn stop(&mut self, now: Duration, waiting: &dyn WaitingClients) {
        self.drain(now, waiting);
        self.broadcast(|| ToShard::Stop);
    }

    /// Does what time alone makes due.
    pub(crate) fn upkeep(&mut self, now: Duration, waiting: &dyn WaitingClients) {
        self.review_queues(now, waiting);
        self.review_referees(now, waiting);
        if self.draining_since.is_some_and(|since| now >= since + LOBBY_GRACE) {
            self.broadcast(|| ToShard::CloseLobbies);
        }
    }

    /// `location` is what the cluster has said about the room that the client names, once it has.
    fn route(
        &mut self,
        now: Duration,
        id: ConnectionId,
        location: Option<Location>,
        waiting: &dyn WaitingClients,
    ) {
        let Some(client @ WaitingClient { hello, source, .. }) = waiting.get(id) else { return };
        let grant = credentials::check(&self.keyring.current(), hello, source.is_loopback());
        let name = hello.room.clone().or_else(|| grant.as_ref().ok()?.room.clone());
        let pass = grant.as_ref().ok().map(|grant| &grant.pass);
        let found = match &name {
            Some(name) => self
                .directory
                .find(name, hello, pass)
                .map(|room| (room, pass.and_then(|it| it.seats))),
            None => self.directory.matched(hello, pass),
        };
        let routed = match (found, name) {
            // Even a refused client goes in, since only the room knows whether it holds a seat.
            (Some((room, seats)), _) => {
                return self.enter(
                    client,
                    room,
                    grant.map(|it| Box::new(Pass { seats, ..it.pass })),
                );
            }
            (None, Some(name)) => self.route_to_free_name(now, client, name, grant, location),
            (None, None) => grant.and_then(|it| self.route_without_room(now, client, it, waiting)),
        };
        if let Err(refusal) = routed {
            self.dismiss(id, refusal);
        }
    }

    /// No room here has this name, but for those whose match is over.
    fn route_to_free_name(
        &mut self,
        now: Duration,
        client: WaitingClient<'_>,
        name: String,
        grant: Result<Grant, Refusal>,
        location: Option<Location>,
    ) -> Result<(), Refusal> {
        let WaitingClient { id, hello, .. } = client;
        let existing_only = hello.wishes.0.existing_only;
        let may_create =
            matches!(hello.role, Role::Player { .. }) && hello.resume.is_none() && !existing_only;
        let terms = grant.as_ref().ok().filter(|_| may_create).and_then(|it| it.terms(hello));
        let (over, pass) = (self.directory.latest(&name), grant.map(|grant| Box::new(grant.pass)));
        match (location, over, terms) {
            (_, Some(room), None) => self.enter(client, room, pass),
            (None, None, terms) if self.is_clustered => {
                let lookup =
                    ToCluster::LocateRoom { client: id, name, may_create: terms.is_some() };
                self.actions.push(Action::Cluster(lookup));
            }
            (Some(Location::Elsewhere(url)), ..) => self.dismiss(id, redirect(url, None)),
            (Some(Location::Unknown), ..) => {
                return pass.and(Err(busy("the relay cannot place the room now; try again soon")));
            }
            (.., Some(terms)) => self.create_room(now, name, terms, client, pass?)?,
            (.., None) => {
                return pass.and(Err(match existing_only && self.directory.has_finished(&name) {
                    true => Refusal::new(RefusalReason::RoomClosed, "the match is over"),
                    false => {
                        Refusal::new(RefusalReason::NoSuchRoom, format!("{name:?} does not exist"))
                    }
                }));
            }
        }
        Ok(())
    }

    fn route_without_room(
        &mut self,
        now: Duration,
        client: WaitingClient<'_>,
        grant: Grant,
        waiting: &dyn WaitingClients,
    ) -> Result<(), Refusal> {
        let WaitingClient { id, hello, .. } = client;
        match (hello.role, hello.resume) {
            (Role::Referee, _) => {
                self.referees.stand_by(RefereeKind::of(&hello.game, hello.device.fingerprint), id);
                self.review_referees(now, waiting);
            }
            (Role::Player { seats }, None) => {
                let queued = self.matchmaker.enqueue(now, client, grant, seats.into())?;
                if let Some(older) = queued.replaced {
                    let why = "a newer connection is queued";
                    self.dismiss(older, Refusal::new(RefusalReason::Replaced, why));
                }
                self.locate_queue(now, queued.key, waiting);
            }
            _ => return Err(Refusal::new(RefusalReason::NoSuchRoom, "no room was named")),
        }
        Ok(())
    }

    fn review_queues(&mut self, now: Duration, waiting: &dyn WaitingClients) {
        for key in self.matchmaker.keys() {
            self.locate_queue(now, key, waiting);
        }
    }

    fn locate_queue(&mut self, now: Duration, key: QueueKey, waiting: &dyn WaitingClients) {
        if !self.is_clustered {
            self.serve_queue(now, &key, Location::Here, waiting);
        } else if self.matchmaker.begin_lookup(&key) {
            self.actions.push(Action::Cluster(ToCluster::LocateQueue(key)));
        }
    }

    /// One relay of a cluster keeps each queue, and the others send their players there. While the
    /// cluster cannot say which, each matches its own.
    fn serve_queue(
        &mut self,
        now: Duration,
        key: &QueueKey,
        location: Location,
        waiting: &dyn WaitingClients,
    ) {
        let farewell = match location {
            Location::Elsewhere(url) => Some(redirect(url, None)),
            _ => self.draining_since.map(|_| shutting_down().into()),
        };
        if let Some(farewell) = farewell {
            for id in self.matchmaker.close(key).filter(|&id| waiting.contains(id)) {
                self.dismiss(id, farewell.clone());
            }
            return;
        }
        let round = self.matchmaker.serve(now, key, |id| waiting.contains(id));
        round.matches.into_iter().for_each(|found| self.start_match(now, found, waiting));
        for id in round.expired {
            self.dismiss(id, Refusal::new(RefusalReason::RoomClosed, "no match was found in time"));
        }
    }

    fn review_referees(&mut self, now: Duration, waiting: &dyn WaitingClients) {
        for decision in self.referees.review(now, |id| waiting.contains(id)) {
            match decision {
                Decision::Announce { kind, is_available } => {
                    let rooms = self.directory.iter().filter(|(_, it)| it.referee_kind == kind);
                    self.actions.extend(rooms.map(|(room, listing)| {
                        Action::Send(listing.shard, ToShard::RefereeAvailable(room, is_available))
                    }));
                }
                Decision::Assign { referee, room } => {
                    if let Some(referee) = waiting.get(referee) {
                        self.enter(referee, room, Ok(Box::default()));
                    }
                }
                Decision::AskCluster { kind, room } => {
                    let room = self.directory.get(room).name.clone();
                    self.actions.push(Action::Cluster(ToCluster::RequestReferee { kind, room }));
                }
            }
        }
        let idle = self.referees.idle().map(|(kind, count)| (kind.clone(), count));
        self.actions.push(Action::Cluster(ToCluster::IdleReferees(idle.collect())));
    }

    fn enter(&mut self, client: WaitingClient<'_>, room: RoomSlot, authorization: Authorization) {
        if client.hello.role == Role::Referee && authorization.is_ok() {
            self.referees.cancel_request(room);
        }
        let shard = self.directory.get(room).shard;
        self.actions.push(Action::Enter { id: client.id, shard, room, authorization });
    }

    fn dismiss(&mut self, id: ConnectionId, farewell: impl Into<Farewell>) {
        self.actions.push(Action::Dismiss(id, farewell.into()));
    }

    fn broadcast(&mut self, message: impl Fn() -> ToShard) {
        let shards = 0..self.directory.shards();
        self.actions.extend(shards.map(|shard| Action::Send(shard, message())));
    }
}

fn redirect(url: String, room: Option<String>) -> Farewell {
    Farewell::Redirect { url: Some(url), room, token: None }
}

fn busy(why: &str) -> Refusal {
    Refusal::new(RefusalReason::Busy, why)
}

fn shutting_down() -> Refusal {
    busy("the relay is shutting down")
}

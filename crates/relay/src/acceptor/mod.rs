//! The acceptor: the thread that shakes hands, and sends each new connection to its room's shard.
//!
//! Its loop only joins parts that own their state. The `listeners` make new connections, within the
//! limits that `connections` keeps. The [`Router`] decides where a connection goes once it has said
//! hello, and `shards` takes it there.

mod connections;
mod listeners;
mod shards;

use std::sync::Arc;
use std::time::Duration;

use connections::Connections;
pub(crate) use listeners::{QuicListener, WebSocketListener};
use mio::Events;
pub(crate) use shards::Shards;

use tickloom_protocol::text::plain;

use crate::clock::Now;
use crate::cluster::Cluster;
use crate::mailbox::ToAcceptor;
use crate::router::{Action, Router};
use crate::shard::ToShard;
use crate::shared::Shared;
use crate::store::RestoredMatch;

const UPKEEP_GAP: Duration = Duration::from_secs(1);

pub(crate) struct Acceptor {
    shared: Arc<Shared>,
    quic: QuicListener,
    websockets: WebSocketListener,
    connections: Connections,
    router: Router,
    shards: Shards,
    cluster: Option<Cluster>,
}

impl Acceptor {
    pub(crate) fn new(
        shared: Arc<Shared>,
        quic: QuicListener,
        websockets: WebSocketListener,
        shards: Shards,
        cluster: Option<Cluster>,
    ) -> Self {
        let connections = Connections::new(shared.config.limits.clone(), shared.metrics.clone());
        let router = Router::new(&shared, shards.len(), cluster.is_some());
        Self { shared, quic, websockets, connections, router, shards, cluster }
    }

    /// Opens a room again for a match that an earlier run of the relay left in its folder.
    pub(crate) fn restore(&mut self, restored: RestoredMatch) {
        tracing::info!(room = plain(restored.room.name()), id = %restored.id, "match restored");
        self.shared.metrics.rooms_restored.add(1);
        self.router.restore(restored);
        self.perform_actions();
        self.publish_gauges();
    }

    pub(crate) fn run(mut self) {
        let mut events = Events::with_capacity(256);
        let (mut messages, mut upkeep_at) = (Vec::new(), Duration::ZERO);
        while !self.shards.has_stopped() {
            let now = self.shards.begin_turn(&mut events, self.websockets.is_readable());
            self.websockets.handle_events(&events);
            self.websockets.accept(now, &mut self.connections, &mut |it| self.shards.adopt(it));

            // A connection's messages must stay in order, and its first are from the local shard.
            self.shards.collect_local_messages(&mut messages);
            self.shared.acceptor.collect(&mut messages);
            messages.drain(..).for_each(|message| self.handle_message(now, message));
            if now.time >= upkeep_at {
                upkeep_at = now.time + UPKEEP_GAP;
                self.upkeep(now.time);
            }
            self.shards.finish_turn();
            self.publish_gauges();
        }
        self.shards.shut_down();
    }

    fn handle_message(&mut self, turn: Now, message: ToAcceptor) {
        let now = turn.time;
        match message {
            ToAcceptor::Attempt(endpoint, incoming) => {
                let accepted = self.quic.accept(turn, (endpoint, *incoming), &mut self.connections);
                accepted.into_iter().for_each(|connection| self.shards.adopt(connection));
            }
            ToAcceptor::Packet(id, event) => {
                let Some(shard) = self.connections.shard_of(id) else { return };
                let is_taken = self.shards.offer(shard, ToShard::Packet(id, event));
                self.shared.metrics.packets_dropped.add(u64::from(!is_taken));
            }
            ToAcceptor::Hello(id) => {
                self.connections.finish_handshake(id);
                self.router.handle_hello(now, id, &self.shards);
            }
            ToAcceptor::Forwarded(id, client) => {
                if !self.connections.attribute(id, client) {
                    self.shards.close(id);
                }
            }
            ToAcceptor::ListRooms(reporter) => self.router.list_rooms(&reporter),
            ToAcceptor::ConnectionClosed(id) => self.connections.remove(id),
            ToAcceptor::RefereeWanted(room) => self.router.request_referee(now, room, &self.shards),
            ToAcceptor::Returnees(room, returnees) => self.router.set_returnees(room, *returnees),
            ToAcceptor::Rematch(previous, room) => self.router.open_rematch(previous, *room),
            ToAcceptor::ServerCommand(command) => self.router.handle_server_command(command),
            ToAcceptor::RoomSettled(room) => self.router.settle_room(room),
            ToAcceptor::RoomClosed(room) => self.router.remove_room(room),
            ToAcceptor::Cluster(message) => self.router.handle_cluster(now, message, &self.shards),
            ToAcceptor::Drain => self.router.drain(now, &self.shards),
            ToAcceptor::Stop => self.router.stop(now, &self.shards),
        }
        self.perform_actions();
    }

    fn upkeep(&mut self, now: Duration) {
        self.websockets.retry();
        self.router.upkeep(now, &self.shards);
        self.perform_actions();
        self.shared.metrics.queued_players.set(self.router.queued_players());
    }

    fn perform_actions(&mut self) {
        for action in self.router.take_actions() {
            match action {
                Action::Send(shard, message) => self.shards.send(shard, message),
                Action::Enter { id, shard, room, authorization } => {
                    if let Some(connection) = self.shards.release(id) {
                        self.connections.move_to(id, shard);
                        self.shards.send(shard, ToShard::Enter(room, connection, authorization));
                    }
                }
                Action::Dismiss(id, farewell) => self.shards.dismiss(id, farewell),
                Action::Cluster(message) => {
                    if let Some(cluster) = &self.cluster {
                        cluster.send(message);
                    }
                }
            }
        }
    }

    fn publish_gauges(&self) {
        let metrics = &self.shared.metrics;
        metrics.connections.set(self.connections.len());
        metrics.rooms.set(self.router.rooms());
        metrics.active_rooms.set(self.router.active_rooms());
        metrics.standby_referees.set(self.router.idle_referees());
    }
}

//! The door: the thread that owns the ports, and knows where every room and connection is.
//!
//! `accept` takes connections in, `credentials` checks their right to be here, and `admit` sends
//! them to a room, to a `quick_match` queue, to wait among the `referees`, or on to the `cluster`.

mod accept;
mod admit;
mod cluster;
mod credentials;
mod crew;
mod directory;
mod quick_match;
mod referees;
mod sources;

use std::sync::Arc;
use std::time::Duration;

use accept::Visitor;
pub(crate) use crew::Crew;
use directory::Directory;
use mio::net::TcpListener;
use mio::{Events, Token};
use quick_match::Queues;
use quinn_proto::Endpoint;
use referees::Referees;
use slab::Slab;
use sources::Tally;
use tickloom_io::udp::{Receiver, Udp};

use crate::cluster::{Cluster, Question};
use crate::mail::Notice;
use crate::shard::{Hosted, Order};
use crate::shared::Shared;
use crate::slots::WAKE;
use crate::store::Survivor;
use crate::transport::RateLimit;

pub(crate) const UDP: Token = Token(WAKE.0 + 1);
pub(crate) const TCP: Token = Token(WAKE.0 + 2);

/// The most batches of packets in one turn, so that a flood does not keep rooms from sending.
const BATCHES_PER_TURN: usize = 32;
const UPKEEP_GAP: Duration = Duration::from_secs(1);
/// How long a lobby may still fill up once the relay drains.
const LAST_CALL: Duration = Duration::from_secs(5);

/// The relay's one port number, twice.
pub(crate) struct Ports {
    pub(crate) udp: Arc<Udp>,
    pub(crate) listener: TcpListener,
    pub(crate) endpoint: Endpoint,
}

pub(crate) struct Door {
    shared: Arc<Shared>,
    crew: Crew,
    cluster: Option<Cluster>,

    udp: Arc<Udp>,
    endpoint: Endpoint,
    listener: TcpListener,
    tls: Arc<rustls::ServerConfig>,

    visitors: Slab<Visitor>,
    /// The slot of each QUIC connection, by the endpoint's handle for it.
    slots_by_handle: Vec<usize>,
    serial: u64,
    connections: Tally,
    /// The connections that have not said hello.
    strangers: Tally,
    handshake_rate: RateLimit,

    directory: Directory,
    queues: Queues,
    referees: Referees,
    draining_since: Option<Duration>,
}

impl Door {
    pub(crate) fn new(
        shared: Arc<Shared>,
        Ports { udp, listener, endpoint }: Ports,
        crew: Crew,
        cluster: Option<Cluster>,
        survivors: Vec<Survivor>,
    ) -> Self {
        let mut door = Self {
            cluster,
            udp,
            endpoint,
            listener,
            tls: Arc::new(shared.identity.tls(&[b"http/1.1"])),
            visitors: Slab::new(),
            slots_by_handle: Vec::new(),
            serial: 0,
            connections: Tally::default(),
            strangers: Tally::default(),
            handshake_rate: RateLimit::new(
                shared.epoch,
                shared.config.limits.handshakes_per_second,
            ),
            directory: Directory::new(crew.len()),
            queues: Queues::default(),
            referees: Referees::default(),
            draining_since: None,
            crew,
            shared,
        };
        for survivor in survivors {
            tracing::info!(room = ?survivor.room.name(), id = %survivor.id, "match restored");
            door.shared.metrics.rooms_restored.add(1);
            door.open_room(Hosted::restored(survivor), None, Vec::new());
        }
        door.publish_gauges();
        door
    }

    pub(crate) fn run(mut self) {
        let (mut events, mut receiver) = (Events::with_capacity(256), Receiver::default());
        let (mut has_packets, mut has_callers) = (true, true);
        let (mut notices, mut upkeep_at) = (Vec::new(), Duration::ZERO);
        while !self.crew.home.has_stopped() {
            let has_work = has_packets || has_callers || !self.crew.home.notices.is_empty();
            self.crew.home.begin_turn(&mut events, has_work, self.visitors.len());
            let is_upkeep_due = self.crew.home.now >= upkeep_at;
            let is_ready = |token| events.iter().any(|event| event.token() == token);
            has_packets = (has_packets || is_ready(UDP)) && self.read_packets(&mut receiver);
            has_callers =
                (has_callers || is_ready(TCP) || is_upkeep_due) && self.accept_websockets();

            // A connection's notices must stay in order, and its first are from the home shard.
            notices.append(&mut self.crew.home.notices);
            self.shared.door.collect(&mut notices);
            notices.drain(..).for_each(|notice| self.handle_notice(notice));
            if is_upkeep_due {
                upkeep_at = self.crew.home.now + UPKEEP_GAP;
                self.upkeep();
            }
            self.crew.post_orders();
            self.crew.home.finish_turn();
            self.publish_gauges();
        }
        self.crew.home.shut_down();
    }

    /// Returns whether more may be waiting.
    fn read_packets(&mut self, receiver: &mut Receiver) -> bool {
        let (udp, mut count) = (self.udp.clone(), 0);
        let has_more = (0..BATCHES_PER_TURN).all(|_| {
            receiver.receive(&udp, |meta, packet| {
                count += 1;
                self.handle_packet(meta, packet);
            })
        });
        self.shared.metrics.packets_received.add(count);
        has_more
    }

    fn handle_notice(&mut self, notice: Notice) {
        match notice {
            Notice::Quic(handle, event) => {
                if let Some(reply) = self.endpoint.handle_event(handle, event) {
                    let slot = self.slots_by_handle[handle.0];
                    self.crew.order(self.visitors[slot].shard, Order::Quic(slot, reply));
                }
            }
            Notice::Greeted(id) => {
                self.note_greeting(id);
                self.direct(id, None);
            }
            Notice::Gone(id) => self.forget_visitor(id),
            Notice::RefereeWanted(room) => self.call_referee(room),
            Notice::Settled(room) => {
                self.referees.forget_wish(room);
                self.directory.settle(room);
            }
            Notice::Closed(room) => {
                self.referees.forget_wish(room);
                let name = self.directory.remove(room).name;
                self.tell_cluster(|| Question::Closed(name));
            }
            Notice::Cluster(answer) => self.heed(answer),
            Notice::Drain => self.refuse_new_rooms(),
            Notice::Stop => {
                self.refuse_new_rooms();
                self.crew.order_all(|| Order::Stop);
            }
        }
    }

    fn refuse_new_rooms(&mut self) {
        self.draining_since.get_or_insert(self.crew.home.now);
        self.review_queues();
    }

    fn upkeep(&mut self) {
        self.review_queues();
        self.review_referees();
        if self.draining_since.is_some_and(|since| self.crew.home.now >= since + LAST_CALL) {
            self.crew.order_all(|| Order::CloseLobbies);
        }
        self.shared.metrics.queued_players.set(self.queues.players());
    }

    fn publish_gauges(&self) {
        let metrics = &self.shared.metrics;
        metrics.connections.set(self.visitors.len());
        metrics.rooms.set(self.directory.len());
        metrics.active_rooms.set(self.directory.active());
        metrics.standby_referees.set(self.referees.idle());
    }
}

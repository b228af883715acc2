//! A shard: some rooms and all their connections, on one thread.
//!
//! It works in turns. A turn takes in what has arrived, runs the rooms that this or their alarms
//! touched, writes their journals, and only then sends.

mod connection;
mod hosted;
mod order;

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use connection::Connection;
use connection::Place;
pub(crate) use hosted::Hosted;
use hosted::{Errands, Outbox};
use mio::{Events, Poll, Token};
pub(crate) use order::{Clearance, Order};
use tickloom_io::Table;
use tickloom_io::udp::{Sender, Udp};
use tickloom_protocol::wire::{Farewell, Hello, Phase, Role};
use tickloom_protocol::{ConnectionId, Refusal, RefusalReason};

use crate::mail::{Mailbox, Notice};
use crate::shared::Shared;
use crate::slots::{RoomSlot, slot_of};
use crate::store::Scribe;
use crate::transport::{Status, Transport};

/// With fewer connections, packets are too far apart for waiting to gather any.
const BATCHING_CONNECTIONS: usize = 64;
/// How long clients get to hear that their match is abandoned, when the relay stops.
const LAST_WORDS: Duration = Duration::from_millis(250);
const LONGEST_SLEEP: Duration = Duration::from_millis(250);

pub(crate) struct Shard {
    shared: Arc<Shared>,
    poll: Poll,
    connections: Table<Connection>,
    rooms: Table<Hosted>,
    scribe: Option<Scribe>,
    outbox: Outbox,
    pub(crate) sender: Sender,
    /// For the door.
    pub(crate) notices: Vec<Notice>,
    /// When this turn began, on the system's clock and on the rooms'.
    pub(crate) instant: Instant,
    pub(crate) now: Duration,
    /// The rooms of this turn that have a result or have closed.
    concluding: Vec<RoomSlot>,
    stop_at: Option<Duration>,
    scratch: Vec<u8>,
}

/// Borrows all that a room's errands reach, and leaves the tables free.
macro_rules! errands {
    ($shard:ident) => {
        &mut Errands {
            shared: &$shard.shared,
            scribe: &mut $shard.scribe,
            outbox: &mut $shard.outbox,
            notices: &mut $shard.notices,
        }
    };
}

impl Shard {
    pub(crate) fn new(shared: Arc<Shared>, poll: Poll, udp: Arc<Udp>) -> io::Result<Self> {
        Ok(Self {
            poll,
            connections: Table::default(),
            rooms: Table::default(),
            scribe: shared.folder.clone().map(Scribe::start).transpose()?,
            outbox: Outbox::default(),
            sender: Sender::new(udp),
            notices: Vec::new(),
            instant: shared.epoch,
            now: Duration::ZERO,
            concluding: Vec::new(),
            stop_at: None,
            scratch: Vec::new(),
            shared,
        })
    }

    /// The life of a shard that has a thread to itself.
    pub(crate) fn run(mut self, mailbox: &Mailbox<Order>) {
        let (mut events, mut orders) = (Events::with_capacity(256), Vec::new());
        while !self.has_stopped() {
            self.begin_turn(&mut events, false, self.connections.len());
            mailbox.collect(&mut orders);
            orders.drain(..).for_each(|order| self.obey(order));
            self.finish_turn();
            self.shared.door.post(self.notices.drain(..));
        }
        self.shut_down();
    }

    /// Waits for something to do, unless the caller `has_work`, and reads the WebSockets. The
    /// thread carries `load` connections.
    pub(crate) fn begin_turn(&mut self, events: &mut Events, has_work: bool, load: usize) {
        let mut timeout = Duration::ZERO;
        if !has_work {
            if load >= BATCHING_CONNECTIONS {
                let next_turn = self.instant + self.shared.config.batching;
                std::thread::sleep(next_turn.saturating_duration_since(Instant::now()));
            }
            let alarms = [self.connections.due_at(), self.rooms.due_at(), self.stop_at];
            let due = alarms.into_iter().flatten().fold(self.now + LONGEST_SLEEP, Duration::min);
            timeout = due.saturating_sub(self.shared.epoch.elapsed());
        }
        // Only a signal makes this fail, and then there are no events.
        _ = self.poll.poll(events, Some(timeout));
        self.instant = Instant::now();
        self.now = self.instant - self.shared.epoch;
        events.iter().for_each(|event| self.receive(event.token().0));
    }

    pub(crate) fn obey(&mut self, order: Order) {
        let now = self.now;
        match order {
            Order::Quic(slot, event) => {
                if let Some(Connection { transport: Transport::Quic(quic), .. }) =
                    self.connections.get_mut(slot)
                {
                    quic.handle_event(event);
                    self.receive(slot);
                }
            }
            Order::Open(slot, mut hosted) => {
                self.scribe.iter_mut().for_each(|scribe| hosted.open_journal(slot, scribe));
                self.rooms.insert(slot.0, hosted);
            }
            Order::Enter(room, connection, clearance) => self.enter(room, connection, clearance),
            Order::RefereeAvailable(slot, is_available) => {
                if let Some(hosted) = self.rooms.touch(slot.0) {
                    hosted.room.set_referee_available(is_available);
                }
            }
            Order::CloseLobbies => self.rooms.touch_all(|hosted| {
                if matches!(hosted.room.phase(), Phase::Lobby { .. }) {
                    hosted.room.abandon(now);
                }
            }),
            Order::Stop => {
                let mut wait = Duration::ZERO;
                self.rooms.touch_all(|hosted| {
                    if !hosted.can_be_resumed() && hosted.room.result().is_none() {
                        hosted.room.abandon(now);
                        wait = LAST_WORDS;
                    }
                });
                self.stop_at = Some(now + wait);
            }
        }
    }

    pub(crate) fn adopt(&mut self, mut connection: Box<Connection>) {
        let slot = slot_of(connection.id);
        if let Transport::WebSocket(socket) = &mut connection.transport {
            socket.register(self.poll.registry(), Token(slot));
        }
        self.connections.insert(slot, connection);
    }

    /// Gives up a connection that has said hello, so that it can go to its room's shard.
    pub(crate) fn release(&mut self, id: ConnectionId) -> Option<Box<Connection>> {
        self.hello(id)?;
        let mut connection = self.connections.remove(slot_of(id))?;
        if let Transport::WebSocket(socket) = &mut connection.transport {
            socket.deregister(self.poll.registry());
        }
        Some(connection)
    }

    /// The hello of a connection that is still here, and waits to be told where to go.
    pub(crate) fn hello(&self, id: ConnectionId) -> Option<&Hello> {
        self.connections.get(slot_of(id)).filter(|it| it.id == id)?.hello()
    }

    /// Sends away a connection that is in no room.
    pub(crate) fn dismiss(&mut self, id: ConnectionId, farewell: impl Into<Farewell>) {
        let Some(connection) = self.connections.touch(slot_of(id)).filter(|it| it.id == id) else {
            return;
        };
        let farewell = farewell.into();
        if let Farewell::Refused { refusal } = &farewell {
            self.shared.metrics.count_refusal(refusal.reason());
            tracing::debug!(connection = id.0, %refusal, "refused a client");
        }
        connection.dismiss(farewell);
    }

    fn enter(&mut self, slot: RoomSlot, mut connection: Box<Connection>, clearance: Clearance) {
        let id = connection.id;
        let hosted = self.rooms.touch(slot.0);
        let holds_seat = connection.hello().zip(hosted.as_ref()).is_some_and(|(hello, hosted)| {
            matches!(hello.role, Role::Player { .. }) && hosted.room.knows(&hello.secret)
        });
        let refusal = match (hosted, if holds_seat { Ok(None) } else { clearance }) {
            (_, Err(refusal)) => Some(refusal),
            (None, _) => Some(Refusal::new(RefusalReason::RoomClosed, "the room has closed")),
            (Some(hosted), Ok(seats)) => {
                let place = std::mem::replace(&mut connection.place, Place::Room(slot));
                if let Place::Outside(outside) = place {
                    hosted.admit(self.now, outside.arrival, seats);
                }
                None
            }
        };
        self.adopt(connection);
        refusal.into_iter().for_each(|refusal| self.dismiss(id, refusal));
    }

    /// Passes on the datagrams that a connection has for the relay.
    fn receive(&mut self, slot: usize) {
        let Some(connection) = self.connections.touch(slot) else { return };
        while let Some(datagram) = connection.transport.receive(self.instant) {
            match &mut connection.place {
                Place::Room(room) => {
                    if let Some(hosted) = self.rooms.touch(room.0) {
                        hosted.room.handle_datagram(self.now, connection.id, &datagram);
                    }
                }
                Place::Outside(outside) => {
                    if outside.handle_datagram(self.now, &datagram) {
                        self.notices.push(Notice::Greeted(connection.id));
                    }
                }
                Place::Nowhere => {}
            }
        }
    }

    pub(crate) fn finish_turn(&mut self) {
        self.ring_alarms();
        self.run_rooms();
        self.write_journals();
        self.deliver();
        while let Some(slot) = self.connections.pop_touched() {
            self.flush(slot);
        }
        self.conclude_rooms();

        let metrics = &self.shared.metrics;
        metrics.count_sending(self.sender.take_counts());
        if let commands @ 1.. = std::mem::take(&mut self.outbox.commands) {
            metrics.count_delay(self.instant.elapsed(), commands);
        }
    }

    fn ring_alarms(&mut self) {
        while let Some(slot) = self.connections.timers.pop(self.now) {
            if let Some(Connection { transport: Transport::Quic(quic), .. }) =
                self.connections.get_mut(slot)
            {
                quic.handle_timeout(self.instant);
            }
            self.receive(slot);
        }
        while let Some(slot) = self.rooms.timers.pop(self.now) {
            self.rooms.touch(slot);
        }
    }

    fn run_rooms(&mut self) {
        while let Some(slot) = self.rooms.pop_touched() {
            let Some(hosted) = self.rooms.get_mut(slot) else { continue };
            hosted.run(self.now, RoomSlot(slot), errands!(self));
            if hosted.room.result().is_some() || hosted.room.is_closed() {
                self.concluding.push(RoomSlot(slot));
            }
            let due = hosted.room.due_at();
            self.rooms.timers.arm(slot, self.now, due);
        }
    }

    fn write_journals(&mut self) {
        for (slot, cause) in self.scribe.as_mut().map(Scribe::commit).unwrap_or_default() {
            if let Some(hosted) = self.rooms.get_mut(slot.0) {
                hosted.lose_journal(&cause, errands!(self));
            }
        }
    }

    fn deliver(&mut self) {
        for (id, datagram) in self.outbox.items.drain(..) {
            let Some(connection) = self.connections.touch(slot_of(id)) else { continue };
            match datagram {
                Some(datagram) => connection.transport.send(datagram),
                None => leave_room(connection, &mut self.rooms),
            }
        }
    }

    fn flush(&mut self, slot: usize) {
        let Some(connection) = self.connections.get_mut(slot) else { return };
        let tend_at = connection.tend(self.now, &mut self.scratch);
        let due =
            match connection.transport.flush(self.instant, &mut self.sender, &mut self.notices) {
                Status::Open(due) => due,
                Status::Closing(due) => {
                    leave_room(connection, &mut self.rooms);
                    due
                }
                Status::Gone => {
                    leave_room(connection, &mut self.rooms);
                    self.notices.push(Notice::Gone(connection.id));
                    self.connections.remove(slot);
                    return;
                }
            };
        let due = due.map(|due| due.saturating_duration_since(self.shared.epoch));
        if let Some(due) = due.into_iter().chain(tend_at).min() {
            self.connections.timers.arm(slot, self.now, due);
        }
    }

    fn conclude_rooms(&mut self) {
        while let Some(slot) = self.concluding.pop() {
            let Some(hosted) = self.rooms.get_mut(slot.0) else { continue };
            hosted.conclude(slot, errands!(self));
            if hosted.room.is_closed()
                && let Some(hosted) = self.rooms.remove(slot.0)
            {
                hosted.retire(slot, errands!(self));
            }
        }
    }

    pub(crate) fn has_stopped(&self) -> bool {
        self.stop_at.is_some_and(|at| self.now >= at)
    }

    /// Tells every client that its connection is over, and hands in the matches that have ended.
    pub(crate) fn shut_down(mut self) {
        self.connections.touch_all(|connection| leave_room(connection, &mut self.rooms));
        self.rooms.touch_all(|_| {});
        self.finish_turn();
    }
}

/// Closes a connection, and takes it out of its room if it is in one.
fn leave_room(connection: &mut Connection, rooms: &mut Table<Hosted>) {
    if let Place::Room(slot) = connection.place
        && let Some(hosted) = rooms.touch(slot.0)
    {
        hosted.room.handle_disconnect(connection.id);
        hosted.connections -= 1;
    }
    connection.close();
}

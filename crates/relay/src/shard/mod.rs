//! A shard: some rooms and all their connections, on one thread.
//!
//! It works in turns. A turn takes in what has arrived, runs the rooms that this or their timers
//! touched, and sends what they have to say. A room with something to store sends only once that is
//! written, and the shard does not wait for it.

mod connection;
mod message;
mod outbox;
mod reader;
mod room_driver;
mod rooms;

use std::sync::Arc;
use std::time::{Duration, Instant};

use connection::Place;
pub(crate) use connection::{Connection, WaitingClient};
pub(crate) use message::{Authorization, ToShard};
use mio::{Events, Poll, Token};
use outbox::Outbox;
pub(crate) use reader::Reader;
pub(crate) use room_driver::RoomDriver;
use rooms::Rooms;
use tickloom_io::Table;
use tickloom_io::udp::Sender;
use tickloom_protocol::wire::{Farewell, Role};
use tickloom_protocol::{ConnectionId, Refusal, RefusalReason, ServerCommandError};

use crate::clock::Now;
use crate::mailbox::{Mailbox, ToAcceptor};
use crate::server_command::ServerCommand;
use crate::shared::Shared;
use crate::slots::{RoomSlot, slot_of};
use crate::store::JournalWriter;
use crate::transport::{Status, Transport};

/// With fewer connections, packets are too far apart for waiting to gather any.
const BATCHING_CONNECTIONS: usize = 64;
/// How long clients get to hear that their match is abandoned, when the relay stops.
const STOP_GRACE: Duration = Duration::from_millis(250);
const LONGEST_SLEEP: Duration = Duration::from_millis(250);

pub(crate) struct Shard {
    shared: Arc<Shared>,
    number: usize,
    poll: Poll,
    /// Only Linux spreads packets over sockets, so elsewhere only the first shard reads one.
    reader: Option<Reader>,
    /// The packets that the reader has found for this shard.
    packets: Vec<ToShard>,
    connections: Table<Connection>,
    rooms: Rooms,
    outbox: Outbox,
    sender: Sender,
    /// The shard's own thread, or for the local shard the acceptor, takes these every turn.
    pub(crate) to_acceptor: Vec<ToAcceptor>,
    /// When this turn began.
    now: Now,
    stop_at: Option<Duration>,
    scratch: Vec<u8>,
}

impl Shard {
    pub(crate) fn new(
        shared: Arc<Shared>,
        number: usize,
        poll: Poll,
        (reader, sender): (Option<Reader>, Sender),
        journal_writer: Option<JournalWriter>,
    ) -> Self {
        Self {
            number,
            poll,
            reader,
            packets: Vec::new(),
            connections: Table::default(),
            rooms: Rooms::new(shared.clone(), journal_writer),
            outbox: Outbox::default(),
            sender,
            to_acceptor: Vec::new(),
            now: Now { instant: shared.epoch, time: Duration::ZERO },
            stop_at: None,
            scratch: Vec::new(),
            shared,
        }
    }

    /// The life of a shard that has a thread to itself.
    pub(crate) fn run(mut self, mailbox: &Mailbox<ToShard>) {
        let (mut events, mut messages) = (Events::with_capacity(256), Vec::new());
        while !self.has_stopped() {
            self.begin_turn(&mut events, false);
            mailbox.collect(&mut messages);
            messages.drain(..).for_each(|message| self.handle_message(message));
            self.finish_turn();
            self.shared.acceptor.post(self.to_acceptor.drain(..));
        }
        self.shut_down();
    }

    /// Waits for something to do, unless the caller `has_work`, and reads the sockets.
    pub(crate) fn begin_turn(&mut self, events: &mut Events, has_work: bool) -> Now {
        let mut timeout = Duration::ZERO;
        if !has_work && !self.reader.as_ref().is_some_and(Reader::is_readable) {
            if self.connections.len() >= BATCHING_CONNECTIONS {
                self.pause_until(self.now.instant + self.shared.config.batching);
            }
            timeout = self.due_at().saturating_sub(self.shared.epoch.elapsed());
        }
        // Only a signal makes this fail, and then there are no events.
        _ = self.poll.poll(events, Some(timeout));
        self.now = Now::read(self.shared.epoch);
        events.iter().for_each(|event| self.receive(event.token().0));

        let mut packets = std::mem::take(&mut self.packets);
        if let Some(reader) = &mut self.reader {
            reader.read((self.now, events), &self.shared, &mut self.sender, &mut packets);
        }
        packets.drain(..).for_each(|packet| self.handle_message(packet));
        self.packets = packets;
        self.now
    }

    /// Lets packets gather. Rooms whose writes end meanwhile send at once.
    fn pause_until(&mut self, end: Instant) {
        while self.rooms.wait_for_write(end) {
            self.now = Now::read(self.shared.epoch);
            self.rooms.end_writes(self.now.time, &mut self.outbox);
            self.deliver();
        }
        std::thread::sleep(end.saturating_duration_since(Instant::now()));
    }

    fn due_at(&self) -> Duration {
        let messages = (!self.to_acceptor.is_empty()).then_some(Duration::ZERO);
        let timers =
            [self.connections.due_at(), self.rooms.due_at(self.now.time), messages, self.stop_at];
        timers.into_iter().flatten().fold(self.now.time + LONGEST_SLEEP, Duration::min)
    }

    pub(crate) fn handle_message(&mut self, message: ToShard) {
        let now = self.now.time;
        match message {
            ToShard::Packet(id, event) => {
                if let Some(Connection { transport: Transport::Quic(quic), .. }) =
                    self.connections.get_mut(slot_of(id)).filter(|it| it.id == id)
                {
                    quic.handle_event(event);
                    self.receive(slot_of(id));
                }
            }
            ToShard::Open(slot, driver) => self.rooms.open(slot, driver),
            ToShard::Enter(room, connection, authorization) => {
                self.enter(room, connection, authorization)
            }
            ToShard::RefereeAvailable(slot, is_available) => {
                if let Some(driver) = self.rooms.touch(slot.0) {
                    driver.room.set_referee_available(is_available);
                }
            }
            ToShard::ServerCommand(slot, command) => {
                let ServerCommand { order, reply, .. } = *command;
                let Some(driver) = self.rooms.touch(slot.0) else {
                    return reply(Err(ServerCommandError::Over));
                };
                driver.answers.push((reply, order.carry_out(now, &mut driver.room)));
            }
            ToShard::ListRooms(reporter) => self.rooms.touch_all(|it| reporter(it.report())),
            ToShard::CloseLobbies => self.rooms.touch_all(|driver| {
                if driver.room.is_gathering() {
                    driver.room.abandon(now);
                }
            }),
            ToShard::Stop => {
                let mut wait = Duration::ZERO;
                self.rooms.touch_all(|driver| {
                    if !driver.can_be_resumed() && driver.room.result().is_none() {
                        driver.room.abandon(now);
                        wait = STOP_GRACE;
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
        self.waiting_client(id)?;
        let mut connection = self.connections.remove(slot_of(id))?;
        if let Transport::WebSocket(socket) = &mut connection.transport {
            socket.deregister(self.poll.registry());
        }
        Some(connection)
    }

    /// A client that is still here, and waits to be told where to go.
    pub(crate) fn waiting_client(&self, id: ConnectionId) -> Option<WaitingClient<'_>> {
        self.connections.get(slot_of(id)).filter(|it| it.id == id)?.as_waiting()
    }

    pub(crate) fn close(&mut self, id: ConnectionId) {
        if let Some(connection) = self.connections.touch(slot_of(id)).filter(|it| it.id == id) {
            leave_room(connection, &mut self.rooms);
        }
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

    fn enter(
        &mut self,
        slot: RoomSlot,
        mut connection: Box<Connection>,
        authorization: Authorization,
    ) {
        let id = connection.id;
        let driver = self.rooms.touch(slot.0);
        let hello = connection.as_waiting().map(|client| client.hello);
        let holds_seat = hello.zip(driver.as_ref()).is_some_and(|(hello, driver)| {
            matches!(hello.role, Role::Player { .. }) && driver.room.knows(&hello.secret)
        });
        let refusal = match (driver, if holds_seat { Ok(Box::default()) } else { authorization }) {
            (_, Err(refusal)) => Some(refusal),
            (None, _) => Some(Refusal::new(RefusalReason::RoomClosed, "the room has closed")),
            (Some(driver), Ok(pass)) => {
                let place = std::mem::replace(&mut connection.place, Place::Room(slot));
                if let Place::Unrouted(unrouted) = place {
                    driver.admit(self.now.time, unrouted.arrival, &pass);
                }
                None
            }
        };
        if let Transport::Quic(quic) = &connection.transport {
            quic.route_to(self.number);
        }
        self.adopt(connection);
        refusal.into_iter().for_each(|refusal| self.dismiss(id, refusal));
    }

    /// Passes on the datagrams that a connection has for the relay.
    fn receive(&mut self, slot: usize) {
        let Some(connection) = self.connections.touch(slot) else { return };
        while let Some(datagram) = connection.transport.receive(self.now) {
            match &mut connection.place {
                Place::Room(room) => {
                    if let Some(driver) = self.rooms.touch(room.0) {
                        driver.room.handle_datagram(self.now.time, connection.id, &datagram);
                    }
                }
                Place::Unrouted(unrouted) => {
                    if unrouted.handle_datagram(self.now.time, &datagram) {
                        self.to_acceptor.push(ToAcceptor::Hello(connection.id));
                    }
                }
                Place::Closing => {}
            }
        }
        if let Some(client) = connection.take_forwarded_client() {
            self.to_acceptor.push(ToAcceptor::Forwarded(connection.id, client));
        }
    }

    pub(crate) fn finish_turn(&mut self) {
        self.expire_timers();
        self.rooms.run(self.now, &mut self.outbox);
        self.deliver();
        self.rooms.conclude(&mut self.to_acceptor);
    }

    fn expire_timers(&mut self) {
        while let Some(slot) = self.connections.timers.pop(self.now.time) {
            if let Some(Connection { transport: Transport::Quic(quic), .. }) =
                self.connections.get_mut(slot)
            {
                quic.handle_timeout(self.now.instant);
            }
            self.receive(slot);
        }
    }

    /// Sends what the rooms have released, and all else that the connections have to send.
    fn deliver(&mut self) {
        self.outbox.answers.drain(..).for_each(|(reply, answer)| reply(answer));
        self.to_acceptor.append(&mut self.outbox.to_acceptor);
        for (id, datagram) in self.outbox.datagrams.drain(..) {
            // The connection may have ended while its room was held back.
            match (self.connections.touch(slot_of(id)).filter(|it| it.id == id), datagram) {
                (Some(connection), Some(datagram)) => connection.transport.send(datagram),
                (Some(connection), None) => leave_room(connection, &mut self.rooms),
                (None, _) => {}
            }
        }
        while let Some(slot) = self.connections.pop_touched() {
            self.flush(slot);
        }
        let metrics = &self.shared.metrics;
        metrics.count_sending(self.sender.flush());
        for (commands, logged_at) in self.outbox.commands.drain(..) {
            metrics.count_delay(logged_at.elapsed(), commands);
        }
    }

    fn flush(&mut self, slot: usize) {
        let Some(connection) = self.connections.get_mut(slot) else { return };
        let keep_alive_at = connection.keep_alive(self.now.time, &mut self.scratch);
        let (sender, registry) = (&mut self.sender, self.poll.registry());
        let due = match connection.transport.flush(self.now, sender, registry) {
            Status::Open(due) => due,
            Status::Closing(due) => {
                leave_room(connection, &mut self.rooms);
                due
            }
            Status::Gone => {
                leave_room(connection, &mut self.rooms);
                self.to_acceptor.push(ToAcceptor::ConnectionClosed(connection.id));
                self.connections.remove(slot);
                return;
            }
        };
        if let Some(due) = due.into_iter().chain(keep_alive_at).min() {
            self.connections.timers.arm(slot, self.now.time, due);
        }
    }

    pub(crate) fn has_stopped(&self) -> bool {
        self.stop_at.is_some_and(|at| self.now.time >= at)
    }

    /// Tells every client that its connection is over, and hands in the matches that have ended.
    pub(crate) fn shut_down(mut self) {
        self.connections.touch_all(|connection| leave_room(connection, &mut self.rooms));
        self.rooms.touch_all(|_| {});
        self.finish_turn();
        self.rooms.shut_down();
    }
}

/// Closes a connection, and takes it out of its room if it is in one.
fn leave_room(connection: &mut Connection, rooms: &mut Rooms) {
    if let Place::Room(slot) = connection.place
        && let Some(driver) = rooms.touch(slot.0)
    {
        driver.room.handle_disconnect(connection.id);
        driver.connections -= 1;
    }
    connection.close();
}

//! A shard: some rooms and all their connections, on one thread.
//!
//! It works in turns. A turn takes in what has arrived, runs the rooms that this or their timers
//! touched, writes their journals, and only then sends.

mod connection;
mod message;
mod room_driver;

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use connection::Place;
pub(crate) use connection::{Connection, WaitingClient};
pub(crate) use message::{Authorization, ToShard};
use mio::{Events, Poll, Token};
pub(crate) use room_driver::RoomDriver;
use room_driver::{Effects, Outbox};
use tickloom_io::Table;
use tickloom_io::udp::{Sender, Udp};
use tickloom_protocol::wire::{Farewell, Role};
use tickloom_protocol::{ConnectionId, Refusal, RefusalReason, ServerCommandError};

use crate::clock::Now;
use crate::mailbox::{Mailbox, ToAcceptor};
use crate::server_command::{Answer, Reply, ServerCommand};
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
    poll: Poll,
    connections: Table<Connection>,
    rooms: Table<RoomDriver>,
    journal_writer: Option<JournalWriter>,
    outbox: Outbox,
    /// The answers to backends, which also wait for the journals.
    answers: Vec<(Reply, Answer)>,
    sender: Sender,
    /// The shard's own thread, or for the local shard the acceptor, takes these every turn.
    pub(crate) to_acceptor: Vec<ToAcceptor>,
    /// When this turn began.
    now: Now,
    /// The rooms of this turn that have a result or have closed.
    concluding: Vec<RoomSlot>,
    stop_at: Option<Duration>,
    scratch: Vec<u8>,
}

/// Borrows all that a room's outputs go to, and leaves the tables free.
macro_rules! effects {
    ($shard:ident) => {
        &mut Effects {
            shared: &$shard.shared,
            journal_writer: &mut $shard.journal_writer,
            outbox: &mut $shard.outbox,
            to_acceptor: &mut $shard.to_acceptor,
        }
    };
}

impl Shard {
    pub(crate) fn new(shared: Arc<Shared>, poll: Poll, udp: Arc<Udp>) -> io::Result<Self> {
        Ok(Self {
            poll,
            connections: Table::default(),
            rooms: Table::default(),
            journal_writer: shared.folder.clone().map(JournalWriter::start).transpose()?,
            outbox: Outbox::default(),
            answers: Vec::new(),
            sender: Sender::new(udp),
            to_acceptor: Vec::new(),
            now: Now { instant: shared.epoch, time: Duration::ZERO },
            concluding: Vec::new(),
            stop_at: None,
            scratch: Vec::new(),
            shared,
        })
    }

    /// The life of a shard that has a thread to itself.
    pub(crate) fn run(mut self, mailbox: &Mailbox<ToShard>) {
        let (mut events, mut messages) = (Events::with_capacity(256), Vec::new());
        while !self.has_stopped() {
            self.begin_turn(&mut events, false, self.connections.len());
            mailbox.collect(&mut messages);
            messages.drain(..).for_each(|message| self.handle_message(message));
            self.finish_turn();
            self.shared.acceptor.post(self.to_acceptor.drain(..));
        }
        self.shut_down();
    }

    /// Waits for something to do, unless the caller `has_work`, and reads the WebSockets. The
    /// thread carries `load` connections.
    pub(crate) fn begin_turn(&mut self, events: &mut Events, has_work: bool, load: usize) -> Now {
        let mut timeout = Duration::ZERO;
        if !has_work {
            if load >= BATCHING_CONNECTIONS {
                let next_turn = self.now.instant + self.shared.config.batching;
                std::thread::sleep(next_turn.saturating_duration_since(Instant::now()));
            }
            let timers = [self.connections.due_at(), self.rooms.due_at(), self.stop_at];
            let due =
                timers.into_iter().flatten().fold(self.now.time + LONGEST_SLEEP, Duration::min);
            timeout = due.saturating_sub(self.shared.epoch.elapsed());
        }
        // Only a signal makes this fail, and then there are no events.
        _ = self.poll.poll(events, Some(timeout));
        self.now = Now::read(self.shared.epoch);
        events.iter().for_each(|event| self.receive(event.token().0));
        self.now
    }

    pub(crate) fn handle_message(&mut self, message: ToShard) {
        let now = self.now.time;
        match message {
            ToShard::Quic(slot, event) => {
                if let Some(Connection { transport: Transport::Quic(quic), .. }) =
                    self.connections.get_mut(slot)
                {
                    quic.handle_event(event);
                    self.receive(slot);
                }
            }
            ToShard::Open(slot, mut driver) => {
                self.journal_writer.iter_mut().for_each(|writer| driver.open_journal(slot, writer));
                self.rooms.insert(slot.0, driver);
            }
            ToShard::Enter(room, connection, authorization) => {
                self.enter(room, connection, authorization)
            }
            ToShard::RefereeAvailable(slot, is_available) => {
                if let Some(driver) = self.rooms.touch(slot.0) {
                    driver.room.set_referee_available(is_available);
                }
            }
            ToShard::ServerCommand(slot, command) => {
                let ServerCommand { key, bytes, reply, .. } = *command;
                let driver = self.rooms.touch(slot.0).ok_or(ServerCommandError::Over);
                let answer = driver.and_then(|it| it.room.server_command(now, key, &bytes));
                self.answers.push((reply, answer));
            }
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
    }

    pub(crate) fn finish_turn(&mut self) {
        self.expire_timers();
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
            metrics.count_delay(self.now.instant.elapsed(), commands);
        }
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
        while let Some(slot) = self.rooms.timers.pop(self.now.time) {
            self.rooms.touch(slot);
        }
    }

    fn run_rooms(&mut self) {
        while let Some(slot) = self.rooms.pop_touched() {
            let Some(driver) = self.rooms.get_mut(slot) else { continue };
            driver.run(self.now.time, RoomSlot(slot), effects!(self));
            if driver.room.result().is_some() || driver.room.is_closed() {
                self.concluding.push(RoomSlot(slot));
            }
            let due = driver.room.due_at();
            self.rooms.timers.arm(slot, self.now.time, due);
        }
    }

    fn write_journals(&mut self) {
        for (slot, cause) in
            self.journal_writer.as_mut().map(JournalWriter::commit).unwrap_or_default()
        {
            if let Some(driver) = self.rooms.get_mut(slot.0) {
                driver.lose_journal(&cause, effects!(self));
            }
        }
    }

    fn deliver(&mut self) {
        self.answers.drain(..).for_each(|(reply, answer)| reply(answer));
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
        let keep_alive_at = connection.keep_alive(self.now.time, &mut self.scratch);
        let (sender, registry) = (&mut self.sender, self.poll.registry());
        let due =
            match connection.transport.flush(self.now, sender, registry, &mut self.to_acceptor) {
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

    fn conclude_rooms(&mut self) {
        while let Some(slot) = self.concluding.pop() {
            let Some(driver) = self.rooms.get_mut(slot.0) else { continue };
            driver.conclude(slot, effects!(self));
            if driver.room.is_closed()
                && let Some(driver) = self.rooms.remove(slot.0)
            {
                driver.retire(slot, effects!(self));
            }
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
    }
}

/// Closes a connection, and takes it out of its room if it is in one.
fn leave_room(connection: &mut Connection, rooms: &mut Table<RoomDriver>) {
    if let Place::Room(slot) = connection.place
        && let Some(driver) = rooms.touch(slot.0)
    {
        driver.room.handle_disconnect(connection.id);
        driver.connections -= 1;
    }
    connection.close();
}

//! A room with real clients and puppets on perfect links, which checks what a room always owes them.

use std::time::Duration;

use tickloom::{Action, Client, Failure, Join, Replay, Secret, Status, Tick, limits};
use tickloom_protocol::wire::Farewell;
use tickloom_protocol::{ConnectionId, DesyncReport, Host, Output, Room};

use crate::game::Specimen;
use crate::puppet::Puppet;

/// More outputs than this at one instant are taken for an endless loop.
pub(crate) const MAX_OUTPUTS: usize = 10_000;
/// Stands in for the time budget, which a virtual clock never uses up.
pub(crate) const STEP_BUDGET: u32 = 100;

/// A room and all that is connected to it.
pub struct Venue {
    /// The virtual time.
    pub now: Duration,
    /// The room, behind its door.
    pub host: Host,
    /// The real clients.
    pub guests: Vec<Guest>,
    /// The connections with no client behind them.
    pub intruders: Vec<Intruder>,
    /// The bytes that the room was sent.
    pub bytes_up: usize,
    pub(crate) seating: Vec<u8>,
    pub(crate) reports: Vec<DesyncReport>,
    sealed: Tick,
}

/// A real client.
pub struct Guest {
    /// The client.
    pub client: Client<Specimen>,
    /// Changes each datagram that it sends.
    pub tamper: Option<fn(&mut Vec<u8>)>,
    /// The datagrams that it sent in the last frame.
    pub said: Vec<Vec<u8>>,
    pub(crate) heard: Vec<Vec<u8>>,
    connection: Option<ConnectionId>,
}

/// A puppet that is connected to the room.
pub struct Intruder {
    /// Its connection.
    pub id: ConnectionId,
    /// Its end of that.
    pub puppet: Puppet,
    /// The room's last word.
    pub farewell: Option<Farewell>,
    /// Whether it drops all that the room sends, and so acknowledges none of it.
    pub is_deaf: bool,
}

impl Venue {
    /// Opens the door of `room`, at time zero.
    pub fn new(room: Room) -> Self {
        Self {
            now: Duration::ZERO,
            sealed: room.sealed(),
            host: Host::new(room),
            guests: Vec::new(),
            intruders: Vec::new(),
            bytes_up: 0,
            seating: Vec::new(),
            reports: Vec::new(),
        }
    }

    /// Starts a real client.
    pub fn invite(&mut self, join: Join) {
        let secret = Secret::from_bytes([200 + self.guests.len() as u8; 16]);
        let client = Client::new(Specimen, join.room("venue").step_budget(STEP_BUDGET), secret);
        let client = client.expect("the request is within the limits");
        let (said, heard) = (Vec::new(), Vec::new());
        self.guests.push(Guest { client, tamper: None, said, heard, connection: None });
    }

    /// Connects a puppet.
    pub fn intrude(&mut self) -> &mut Intruder {
        let (id, puppet) = (self.host.connect(self.now), Puppet::new(self.now));
        self.intruders.push_mut(Intruder { id, puppet, farewell: None, is_deaf: false })
    }

    /// Hands the room a datagram.
    pub fn send(&mut self, from: ConnectionId, datagram: &[u8]) {
        self.bytes_up += datagram.len();
        self.host.handle_datagram(self.now, from, datagram);
    }

    /// Lets time pass. Then the room speaks, and everyone answers.
    pub fn frame(&mut self, time: Duration) {
        self.now += time;
        for guest in &mut self.guests {
            guest.said.clear();
            guest.heard.clear();
        }
        assert!((0..MAX_OUTPUTS).any(|_| !self.deliver()), "the room talks without end");
        assert!(self.host.due_at() > self.now, "the room is due, and has nothing to do");
        let sealed = self.host.room().sealed();
        assert!(std::mem::replace(&mut self.sealed, sealed) <= sealed, "a seal was taken back");

        (0..self.guests.len()).for_each(|index| self.run_guest(index));
        let mut datagram = Vec::new();
        for index in 0..self.intruders.len() {
            while let Intruder { id, puppet, .. } = &mut self.intruders[index]
                && puppet.is_awake
                && puppet.link.poll_transmit(self.now, None, &mut datagram)
            {
                let id = *id;
                self.send(id, &datagram);
            }
        }
    }

    /// Acts on one of the room's outputs. Returns whether there was one.
    fn deliver(&mut self) -> bool {
        let now = self.now;
        match self.host.poll(now) {
            None => return false,
            Some(Output::Transmit { to, datagram }) => {
                assert!(datagram.len() <= limits::DATAGRAM_BYTES, "the room's datagram is too big");
                for guest in self.guests.iter_mut().filter(|guest| guest.connection == Some(to)) {
                    guest.client.handle_datagram(now, datagram);
                    guest.heard.push(datagram.to_vec());
                }
                for intruder in self.intruders.iter_mut().filter(|it| it.id == to && !it.is_deaf) {
                    let received = intruder.puppet.link.handle_datagram(now, datagram);
                    let farewell = received.ok().and_then(|received| received.farewell);
                    intruder.farewell = farewell.map(|it| *it).or(intruder.farewell.take());
                    intruder.puppet.read(|_, _| {});
                }
            }
            Some(Output::Close(id)) => {
                for guest in self.guests.iter_mut().filter(|guest| guest.connection == Some(id)) {
                    guest.client.handle_disconnected(now);
                }
            }
            Some(Output::Seating(seating)) => self.seating = seating,
            Some(Output::Report(report)) => {
                assert_eq!(DesyncReport::from_bytes(&report.to_bytes()).as_ref(), Ok(&*report));
                self.reports.push(*report);
            }
            Some(_) => {}
        }
        true
    }

    fn run_guest(&mut self, index: usize) {
        let (now, guest) = (self.now, &mut self.guests[index]);
        guest.client.update(|| now);
        let status = guest.client.status();
        assert!(
            !matches!(status, Status::Failed(Failure::Protocol(_))),
            "a client says {status:?}"
        );
        while let Some(action) = guest.client.poll(now) {
            match (action, guest.connection) {
                (Action::Send(datagram), Some(id)) => {
                    let datagram = guest.said.push_mut(datagram.to_vec());
                    guest.tamper.inspect(|tamper| tamper(datagram));
                    self.host.handle_datagram(now, id, datagram);
                }
                (Action::Connect { .. }, _) => {
                    guest.connection = Some(self.host.connect(now));
                    guest.client.handle_connected(now);
                }
                _ => guest.connection = None,
            }
        }
    }

    /// The match so far. Whatever a room was told, its log must be one that every reader takes.
    pub fn replay(&self) -> Replay {
        let room = self.host.room();
        Replay::from_log(room.header().clone(), room.log().to_vec()).expect("a room's log is sound")
    }

    /// Replaces the room by one that is restored from its log and seating.
    pub(crate) fn restart(&mut self) {
        self.frame(Duration::ZERO);
        self.frame(Duration::ZERO);
        let quotas = self.host.room().quotas();
        let room = Room::restore(self.now, "venue", &self.replay(), &self.seating, quotas);
        let room = room.expect("a room can be restored from its own files");
        self.sealed = room.sealed();
        self.host.replace_room(room);
    }
}

//! A room with real and hostile clients on perfect links, which checks what it always owes them.

use std::time::Duration;

use tickloom::{Action, Client, Failure, Join, Replay, Secret, Status, Tick, limits};
use tickloom_protocol::link::Stream;
use tickloom_protocol::wire::Farewell;
use tickloom_protocol::{ConnectionId, DesyncReport, LocalRelay, Output, ReplayLog, Room};

use crate::endpoint::RawEndpoint;
use crate::game::TestGame;

/// More outputs than this at one instant are taken for an endless loop.
pub(crate) const MAX_OUTPUTS: usize = 10_000;
/// Stands in for the time budget, which a virtual clock never uses up.
pub(crate) const STEP_BUDGET: u32 = 100;

/// A room and all that is connected to it.
pub struct Harness {
    /// The virtual time.
    pub now: Duration,
    /// The room, with its connections.
    pub relay: LocalRelay,
    /// The real clients.
    pub clients: Vec<RealClient>,
    /// The connections with no client behind them.
    pub attackers: Vec<Attacker>,
    /// The bytes that the room was sent.
    pub bytes_up: usize,
    pub(crate) seating: Vec<u8>,
    pub(crate) reports: Vec<DesyncReport>,
    sealed: Tick,
}

/// A real client.
pub struct RealClient {
    /// The client.
    pub client: Client<TestGame>,
    /// Changes each datagram that it sends.
    pub tamper: Option<fn(&mut Vec<u8>)>,
    /// The datagrams that it sent in the last frame.
    pub sent: Vec<Vec<u8>>,
    pub(crate) received: Vec<Vec<u8>>,
    connection: Option<ConnectionId>,
}

/// A raw endpoint that is connected to the room.
pub struct Attacker {
    /// Its connection.
    pub id: ConnectionId,
    /// Its end of that.
    pub endpoint: RawEndpoint,
    /// The room's last word.
    pub farewell: Option<Farewell>,
    /// Whether it drops all that the room sends, and so acknowledges none of it.
    pub drops_incoming: bool,
    /// The bodies of the frames that it has read, if it is to [keep them](Self::keeps_received).
    pub received: Vec<u8>,
    /// Their streams and kinds.
    pub kinds_received: Vec<(Stream, u64)>,
    /// Whether it keeps what it reads.
    pub keeps_received: bool,
}

impl Harness {
    /// Starts to serve `room`, at time zero.
    pub fn new(room: Room) -> Self {
        Self {
            now: Duration::ZERO,
            sealed: room.sealed(),
            relay: LocalRelay::new(room),
            clients: Vec::new(),
            attackers: Vec::new(),
            bytes_up: 0,
            seating: Vec::new(),
            reports: Vec::new(),
        }
    }

    /// Starts a real client.
    pub fn add_client(&mut self, join: Join) {
        let secret = Secret::from_bytes([200 + self.clients.len() as u8; 16]);
        let client = Client::new(TestGame, join.room("hostile").step_budget(STEP_BUDGET), secret);
        let client = client.expect("the request is within the limits");
        let (sent, received) = (Vec::new(), Vec::new());
        self.clients.push(RealClient { client, tamper: None, sent, received, connection: None });
    }

    /// Connects an attacker.
    pub fn add_attacker(&mut self) -> &mut Attacker {
        let (id, endpoint) = (self.relay.connect(self.now), RawEndpoint::new(self.now));
        self.attackers.push_mut(Attacker {
            id,
            endpoint,
            farewell: None,
            drops_incoming: false,
            received: Vec::new(),
            kinds_received: Vec::new(),
            keeps_received: false,
        })
    }

    /// Hands the room a datagram.
    pub fn send(&mut self, from: ConnectionId, datagram: &[u8]) {
        self.bytes_up += datagram.len();
        self.relay.handle_datagram(self.now, from, datagram);
    }

    /// Lets time pass. Then the room speaks, and everyone answers.
    pub fn frame(&mut self, time: Duration) {
        self.now += time;
        for real in &mut self.clients {
            real.sent.clear();
            real.received.clear();
        }
        assert!((0..MAX_OUTPUTS).any(|_| !self.deliver()), "the room talks without end");
        assert!(self.relay.due_at() > self.now, "the room is due, and has nothing to do");
        let sealed = self.relay.room().sealed();
        assert!(std::mem::replace(&mut self.sealed, sealed) <= sealed, "a seal was taken back");

        (0..self.clients.len()).for_each(|index| self.run_client(index));
        let mut datagram = Vec::new();
        for index in 0..self.attackers.len() {
            while let Attacker { id, endpoint, .. } = &mut self.attackers[index]
                && endpoint.is_sending
                && endpoint.link.poll_transmit(self.now, None, &mut datagram)
            {
                let id = *id;
                self.send(id, &datagram);
            }
        }
    }

    /// Acts on one of the room's outputs. Returns whether there was one.
    fn deliver(&mut self) -> bool {
        let now = self.now;
        match self.relay.poll(now) {
            None => return false,
            Some(Output::Transmit { to, datagram }) => {
                assert!(datagram.len() <= limits::DATAGRAM_BYTES, "the room's datagram is too big");
                for real in self.clients.iter_mut().filter(|real| real.connection == Some(to)) {
                    real.client.handle_datagram(now, datagram);
                    real.received.push(datagram.to_vec());
                }
                for attacker in
                    self.attackers.iter_mut().filter(|it| it.id == to && !it.drops_incoming)
                {
                    let received = attacker.endpoint.link.handle_datagram(now, datagram);
                    let farewell = received.ok().and_then(|received| received.farewell);
                    attacker.farewell = farewell.map(|it| *it).or(attacker.farewell.take());
                    attacker.endpoint.read(|stream, frame| {
                        if attacker.keeps_received {
                            attacker.received.extend(frame.body);
                            attacker.kinds_received.push((stream, frame.kind));
                        }
                    });
                }
            }
            Some(Output::Close(id)) => {
                for real in self.clients.iter_mut().filter(|real| real.connection == Some(id)) {
                    real.client.handle_disconnected(now);
                }
            }
            Some(Output::Seating(seating)) => self.seating = seating,
            Some(Output::Report(report)) => {
                assert_eq!(DesyncReport::from_bytes(&report.to_bytes()).as_ref(), Ok(&*report));
                self.reports.push(*report);
            }
            Some(Output::Rematch) => {
                self.relay.rematch(1);
                self.sealed = self.relay.room().sealed();
            }
            Some(_) => {}
        }
        true
    }

    fn run_client(&mut self, index: usize) {
        let (now, real) = (self.now, &mut self.clients[index]);
        real.client.update(|| now);
        let status = real.client.status();
        assert!(
            !matches!(status, Status::Failed(Failure::Protocol(_))),
            "a client says {status:?}"
        );
        while let Some(action) = real.client.poll(now) {
            match (action, real.connection) {
                (Action::Send(datagram), Some(id)) => {
                    let datagram = real.sent.push_mut(datagram.to_vec());
                    real.tamper.inspect(|tamper| tamper(datagram));
                    self.relay.handle_datagram(now, id, datagram);
                }
                (Action::Connect { .. }, _) => {
                    real.connection = Some(self.relay.connect(now));
                    real.client.handle_connected(now);
                }
                _ => real.connection = None,
            }
        }
    }

    /// The match so far. Whatever a room was told, its log must be one that every reader takes.
    pub fn replay(&self) -> Replay {
        let room = self.relay.room();
        Replay::from_log(room.header().clone(), room.log().to_vec()).expect("a room's log is sound")
    }

    /// Replaces the room by one that is restored from its log and seating.
    pub(crate) fn restart(&mut self) {
        self.frame(Duration::ZERO);
        self.frame(Duration::ZERO);
        let quotas = self.relay.room().quotas();
        let room = Room::restore(self.now, "hostile", &self.replay(), &self.seating, quotas);
        let room = room.expect("a room can be restored from its own files");
        self.sealed = room.sealed();
        self.relay.replace_room(room);
    }
}

//! What lies between the machines: direct links for the peers, and a room for Tickloom.

use std::time::Duration;

use tickloom::check::{Direction, Wire};
use tickloom_protocol::{ConnectionId, LocalRelay, Output};

use super::{Conditions, Mail};
use crate::Result;

pub trait Network {
    /// Moves what has arrived for `machine` into its inbox.
    fn deliver(&mut self, now: Duration, machine: usize, inbox: &mut Mail) -> Result<()>;

    /// Sends what is in the outbox of `machine`.
    fn collect(&mut self, now: Duration, machine: usize, outbox: &mut Mail) -> Result<()>;
}

/// A wire from every machine to every other.
pub struct Mesh {
    /// By receiver, then by sender.
    wires: Vec<Vec<Wire>>,
}

impl Mesh {
    pub fn new(machines: usize, conditions: Conditions) -> Self {
        let wire = |seed| Wire::new(&conditions.leg(1), Direction::Up, seed as u64);
        let inbound = |to| (0..machines).map(|from| wire(to * machines + from)).collect();
        Self { wires: (0..machines).map(inbound).collect() }
    }
}

impl Network for Mesh {
    fn deliver(&mut self, now: Duration, machine: usize, inbox: &mut Mail) -> Result<()> {
        for (from, wire) in self.wires[machine].iter_mut().enumerate() {
            while let Some((arrival, (), datagram)) = wire.receive(now) {
                inbox.push(from, arrival, &datagram);
            }
        }
        Ok(())
    }

    fn collect(&mut self, now: Duration, machine: usize, outbox: &mut Mail) -> Result<()> {
        outbox.drain(|to, _, datagram| self.wires[to][machine].send(now, (), datagram));
        Ok(())
    }
}

/// The real room, halfway between the machines. Its time is the relay's, and counts for no frame.
///
/// In a machine's mail the other end is the relay, or else the machine at the end of a direct link.
pub(super) struct Star {
    pub(super) relay: LocalRelay,
    direct: Option<Mesh>,
    links: Vec<Link>,
    now: Duration,
}

pub(super) const RELAY: usize = usize::MAX;

struct Link {
    connection: ConnectionId,
    up: Wire,
    down: Wire,
}

impl Star {
    pub(super) fn new(mut relay: LocalRelay, machines: usize, conditions: Conditions) -> Self {
        let link = |seed| {
            let wire = |direction| Wire::new(&conditions.leg(2), direction, seed);
            let connection = relay.connect(Duration::ZERO);
            Link { connection, up: wire(Direction::Up), down: wire(Direction::Down) }
        };
        let direct =
            conditions.direct.map(|delay| Mesh::new(machines, Conditions { delay, ..conditions }));
        Self { links: (0..machines as u64).map(link).collect(), relay, direct, now: Duration::ZERO }
    }

    fn due_at(&self) -> Duration {
        let arrivals = self.links.iter().filter_map(|link| link.up.due_at());
        arrivals.fold(self.relay.due_at(), Duration::min).max(self.now)
    }

    fn run_room(&mut self) {
        for link in &mut self.links {
            while let Some((_, (), datagram)) = link.up.receive(self.now) {
                self.relay.handle_datagram(self.now, link.connection, &datagram);
            }
        }
        while let Some(output) = self.relay.poll(self.now) {
            if let Output::Transmit { to, datagram } = output
                && let Some(link) = self.links.iter_mut().find(|link| link.connection == to)
            {
                link.down.send(self.now, (), datagram);
            }
        }
    }
}

impl Network for Star {
    fn deliver(&mut self, now: Duration, machine: usize, inbox: &mut Mail) -> Result<()> {
        while self.due_at() <= now {
            self.now = self.due_at();
            self.run_room();
        }
        while let Some((arrival, (), datagram)) = self.links[machine].down.receive(now) {
            inbox.push(RELAY, arrival, &datagram);
        }
        self.direct.iter_mut().try_for_each(|mesh| mesh.deliver(now, machine, inbox))
    }

    fn collect(&mut self, now: Duration, machine: usize, outbox: &mut Mail) -> Result<()> {
        outbox.drain(|to, _, datagram| match self.direct.as_mut().filter(|_| to != RELAY) {
            Some(mesh) => mesh.wires[to][machine].send(now, (), datagram),
            None => self.links[machine].up.send(now, (), datagram),
        });
        Ok(())
    }
}

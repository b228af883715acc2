//! A relay with one room and no socket, for a match inside one process.

use std::time::Duration;

use crate::link::FRAME_ALLOWANCE;
use crate::wire::Secret;
use crate::{Arrival, ConnectionId, Output, Pass, Room};
use crate::{Quotas, limits};

/// The most connections that have not entered the room. The oldest makes way for a new one.
const MAX_ARRIVALS: usize = 2 * limits::SEATS;

/// A room that admits whoever says hello. Offline play and simulations run on it.
#[derive(Debug)]
pub struct LocalRelay {
    room: Room,
    /// The room before a rematch, while it still has anyone to serve.
    previous: Option<Box<Room>>,
    /// What the tokens of some clients would say.
    passes: Vec<(Secret, Pass)>,
    arrivals: Vec<Arrival>,
    next_id: u64,
    datagram: Vec<u8>,
}

impl LocalRelay {
    /// A relay that admits every connection to `room`.
    pub fn new(room: Room) -> Self {
        let (passes, arrivals) = (Vec::new(), Vec::new());
        Self { room, previous: None, passes, arrivals, next_id: 0, datagram: Vec::new() }
    }

    /// The room.
    pub fn room(&self) -> &Room {
        &self.room
    }

    /// The room.
    pub fn room_mut(&mut self) -> &mut Room {
        &mut self.room
    }

    /// Replaces the room, as a relay that was restarted does. Every connection is lost.
    pub fn replace_room(&mut self, room: Room) {
        (self.room, self.previous) = (room, None);
        self.arrivals.clear();
    }

    /// The answer to [`Output::Rematch`]: the [room](Self::room) is that of the next match from now on.
    pub fn rematch(&mut self, seed: u64) {
        let next = self.room.rematch(seed);
        self.previous = Some(Box::new(std::mem::replace(&mut self.room, next)));
    }

    /// Gives the client with this secret a pass, as a token would.
    pub fn grant(&mut self, secret: Secret, pass: Pass) {
        self.passes.push((secret, pass));
    }

    /// Forgets a connection that the transport has lost.
    pub fn handle_disconnect(&mut self, id: ConnectionId) {
        self.room.handle_disconnect(id);
        self.previous.iter_mut().for_each(|room| room.handle_disconnect(id));
    }

    /// Opens a connection.
    pub fn connect(&mut self, now: Duration) -> ConnectionId {
        let id = ConnectionId(self.next_id);
        self.next_id += 1;
        if self.arrivals.len() == MAX_ARRIVALS {
            self.arrivals.remove(0);
        }
        let max_hello = Quotas::default().snapshot_bytes + FRAME_ALLOWANCE;
        self.arrivals.push(Arrival::new(now, id, max_hello));
        id
    }

    /// Takes a datagram. One from a connection that is closed is ignored.
    #[inline]
    pub fn handle_datagram(&mut self, now: Duration, from: ConnectionId, datagram: &[u8]) {
        let Some(index) = self.arrivals.iter().position(|arrival| arrival.id() == from) else {
            self.previous.iter_mut().for_each(|room| room.handle_datagram(now, from, datagram));
            return self.room.handle_datagram(now, from, datagram);
        };
        let arrival = &mut self.arrivals[index];
        if arrival.handle_datagram(now, datagram).is_ok()
            && let Some(hello) = arrival.hello()
        {
            let granted = self.passes.iter().find(|(secret, _)| *secret == hello.secret);
            let pass = granted.map(|(_, pass)| pass.clone()).unwrap_or_default();
            let expects = |room: &Room| room.returnees().include(hello, Some(&pass));
            let previous =
                self.previous.as_deref_mut().filter(|it| expects(it) && !expects(&self.room));
            previous.unwrap_or(&mut self.room).admit(now, self.arrivals.remove(index), &pass);
        }
    }

    /// The next thing to do. Call it until it is `None`, after every datagram and when it is due.
    #[inline]
    pub fn poll(&mut self, now: Duration) -> Option<Output<'_>> {
        for index in 0..self.arrivals.len() {
            let arrival = &mut self.arrivals[index];
            if arrival.is_closed() || now > arrival.heard_at() + limits::CONNECTION_IDLE {
                return Some(Output::Close(self.arrivals.remove(index).id()));
            }
            if arrival.poll_transmit(now, &mut self.datagram) {
                return Some(Output::Transmit { to: arrival.id(), datagram: &self.datagram });
            }
        }
        self.previous.take_if(|room| room.is_closed());
        // Its match is over, so only its connections matter.
        while let Some(output) = self.previous.as_mut().and_then(|room| room.poll(now)) {
            match output {
                Output::Transmit { to, datagram } => {
                    datagram.clone_into(&mut self.datagram);
                    return Some(Output::Transmit { to, datagram: &self.datagram });
                }
                Output::Close(id) => return Some(Output::Close(id)),
                _ => {}
            }
        }
        self.room.poll(now)
    }

    /// When [`poll`](Self::poll) is next due.
    pub fn due_at(&self) -> Duration {
        let previous = self.previous.iter().map(|room| room.due_at());
        self.arrivals
            .iter()
            .map(Arrival::due_at)
            .chain(previous)
            .fold(self.room.due_at(), Duration::min)
    }
}

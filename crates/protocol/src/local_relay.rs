//! A relay with one room and no socket, for a match inside one process.

use std::time::Duration;

use crate::link::FRAME_ALLOWANCE;
use crate::{Arrival, ConnectionId, Output, Room};
use crate::{Quotas, limits};

/// The most connections that have not entered the room. The oldest makes way for a new one.
const MAX_ARRIVALS: usize = 2 * limits::SEATS;

/// A room that admits whoever says hello. Offline play and simulations run on it.
#[derive(Debug)]
pub struct LocalRelay {
    room: Room,
    arrivals: Vec<Arrival>,
    next_id: u64,
    datagram: Vec<u8>,
}

impl LocalRelay {
    /// A relay that admits every connection to `room`.
    pub fn new(room: Room) -> Self {
        Self { room, arrivals: Vec::new(), next_id: 0, datagram: Vec::new() }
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
        self.room = room;
        self.arrivals.clear();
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
            return self.room.handle_datagram(now, from, datagram);
        };
        let arrival = &mut self.arrivals[index];
        if arrival.handle_datagram(now, datagram).is_ok() && arrival.hello().is_some() {
            self.room.admit(now, self.arrivals.remove(index), None);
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
        self.room.poll(now)
    }

    /// When [`poll`](Self::poll) is next due.
    pub fn due_at(&self) -> Duration {
        self.arrivals.iter().map(Arrival::due_at).fold(self.room.due_at(), Duration::min)
    }
}

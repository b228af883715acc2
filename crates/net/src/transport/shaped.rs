//! A simulated link in front of a transport, to try a game on a bad network.

use std::time::Duration;

use tickloom::check::{Direction, LinkProfile, Wire};

use super::{Event, MAX_RECEIVED, Transport};

/// Holds datagrams back in both directions. Handshakes pass untouched.
pub(crate) struct Shaper {
    /// Packets are tagged with their connection's number, and die with it.
    up: Wire<u64>,
    down: Wire<u64>,
    connection: u64,
    /// The connection has ended, which the client learns after what was still on its way.
    has_ended: bool,
}

impl Shaper {
    pub(crate) fn new(profile: &LinkProfile, seed: u64) -> Self {
        let wire = |direction| Wire::new(profile, direction, seed);
        let (up, down) = (wire(Direction::Up), wire(Direction::Down));
        Self { up, down, connection: 0, has_ended: false }
    }

    pub(crate) fn set_profile(&mut self, profile: &LinkProfile) {
        self.up.set_profile(profile);
        self.down.set_profile(profile);
    }

    /// Forgets the packets of the present connection.
    pub(crate) fn reconnect(&mut self) {
        self.connection += 1;
        self.has_ended = false;
    }

    pub(crate) fn send(&mut self, now: Duration, datagram: &[u8], inner: &mut dyn Transport) {
        self.up.send(now, self.connection, datagram);
        self.release(now, inner);
    }

    pub(crate) fn poll(&mut self, now: Duration, inner: &mut dyn Transport) -> Option<Event> {
        self.release(now, inner);
        for event in std::iter::from_fn(|| inner.poll()).take(MAX_RECEIVED) {
            match event {
                Event::Datagram { arrival, bytes } => {
                    self.down.send(arrival, self.connection, &bytes);
                }
                Event::Disconnected => self.has_ended = true,
                other => return Some(other),
            }
        }
        while let Some((arrival, connection, bytes)) = self.down.receive(now) {
            if connection == self.connection {
                return Some(Event::Datagram { arrival, bytes: bytes.into() });
            }
        }
        let is_drained = self.down.due_at().is_none();
        (is_drained && std::mem::take(&mut self.has_ended)).then_some(Event::Disconnected)
    }

    fn release(&mut self, now: Duration, inner: &mut dyn Transport) {
        while let Some((_, connection, datagram)) = self.up.receive(now) {
            if connection == self.connection {
                inner.send(&datagram);
            }
        }
    }
}

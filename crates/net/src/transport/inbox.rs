//! Where datagrams wait for the game's next frame, and are answered if that is long in coming.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use tickloom::{Client, Game};
use tickloom_protocol::link::KeepAlive;

use super::{Event, MAX_RECEIVED};
use crate::clock::Clock;

/// What a session shares with its connections: its clock, and when the game last updated.
#[derive(Clone)]
pub(crate) struct Shared {
    pub(crate) clock: Clock,
    keep_alive: Arc<Mutex<KeepAlive>>,
}

impl Shared {
    pub(crate) fn new(clock: Clock) -> Self {
        Self { clock, keep_alive: Arc::default() }
    }

    pub(crate) fn note_update<G: Game>(&self, client: &Client<G>) {
        let now = self.clock.now();
        lock(&self.keep_alive).handle_update(now, client.confirmed_tick(), client.rules());
    }
}

/// The datagrams of one connection. Clones share them.
#[derive(Clone)]
pub(super) struct Inbox {
    session: Shared,
    datagrams: Arc<Mutex<VecDeque<Event>>>,
}

impl Inbox {
    pub(super) fn new(session: Shared) -> Self {
        Self { session, datagrams: Arc::default() }
    }

    /// Takes a datagram, and returns the answer that the connection should send at once.
    #[must_use]
    pub(super) fn deliver(&self, bytes: Bytes) -> Option<Vec<u8>> {
        let arrival = self.session.clock.now();
        let answer = lock(&self.session.keep_alive).answer(arrival, &bytes);
        let mut datagrams = lock(&self.datagrams);
        // The oldest can be read without a gap, and the very newest shows that the relay is there.
        datagrams.truncate(MAX_RECEIVED - 1);
        datagrams.push_back(Event::Datagram { arrival, bytes });
        answer
    }

    pub(super) fn take(&self) -> Option<Event> {
        lock(&self.datagrams).pop_front()
    }
}

/// Neither value can be left half changed, so a panic elsewhere spoils nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn full_inbox_keeps_the_oldest_and_the_very_newest() {
        let inbox = Inbox::new(Shared::new(Clock::start()));
        (0..5_000_u32).for_each(|number| _ = inbox.deliver(number.to_le_bytes().to_vec().into()));
        let kept = std::iter::from_fn(|| inbox.take()).map(|event| match event {
            Event::Datagram { bytes, .. } => u32::from_le_bytes(bytes[..].try_into().unwrap()),
            other => panic!("{other:?}"),
        });
        assert!(kept.eq((0..MAX_RECEIVED as u32 - 1).chain([4_999])));
    }
}

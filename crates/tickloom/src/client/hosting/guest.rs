//! A player or a spectator in another player's room.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

use super::{Tag, put_tagged};
use crate::{Action, Client, Game, Join, Secret, StartError};

/// A [`Client`] in the room of a [`Host`](crate::Host), over datagrams that the game carries. It
/// dereferences to that client, and connects again by itself after an outage.
///
/// Once a frame: hand over what has arrived from the host, [`update`](Client::update), and
/// [`poll`](Self::poll) until there is nothing left. All times are on one clock.
pub struct Guest<G: Game> {
    client: Client<G>,
    tag: Option<Tag>,
    datagram: Vec<u8>,
}

impl<G: Game> Guest<G> {
    /// A guest that is still to greet its host. `join` needs no room and no setup. `secret` must be
    /// random, or the one from before a restart.
    pub fn new(game: impl Into<Arc<G>>, join: Join, secret: Secret) -> Result<Self, StartError> {
        Ok(Self { client: Client::new(game, join, secret)?, tag: None, datagram: Vec::new() })
    }

    /// A datagram from the host arrived at `arrival`. One that is malformed is dropped.
    pub fn handle_datagram(&mut self, arrival: Duration, datagram: &[u8]) {
        if let Some(datagram) = self.tag.and_then(|tag| datagram.strip_prefix(&tag)) {
            self.client.handle_datagram(arrival, datagram);
        }
    }

    /// The next datagram to send to the host. It may be lost.
    pub fn poll(&mut self, now: Duration) -> Option<&[u8]> {
        loop {
            match (self.client.poll(now)?, self.tag) {
                (Action::Send(datagram), Some(tag)) => {
                    put_tagged(tag, datagram, &mut self.datagram);
                    return Some(&self.datagram);
                }
                // The time differs between two connections, even those of two processes.
                (Action::Connect { .. }, _) => {
                    self.tag = Some((now.as_nanos() as u32).to_le_bytes());
                    self.client.handle_connected(now);
                }
                _ => {}
            }
        }
    }
}

impl<G: Game> Deref for Guest<G> {
    type Target = Client<G>;

    fn deref(&self) -> &Client<G> {
        &self.client
    }
}

impl<G: Game> DerefMut for Guest<G> {
    fn deref_mut(&mut self) -> &mut Client<G> {
        &mut self.client
    }
}

impl<G: Game> std::fmt::Debug for Guest<G> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Guest").field(&self.client).finish()
    }
}

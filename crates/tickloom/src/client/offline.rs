//! A match with the room in the process, and no socket.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

use tickloom_protocol::Quotas;
use tickloom_protocol::wire::Role;
use tickloom_protocol::{ConnectionId, LocalRelay, Output, Room};

use super::{Action, Client, Join};
use crate::timeline::Clock;
use crate::{Game, Rng, Secret, Setup, StartError, limits};

/// A longer gap between updates, such as a breakpoint, counts as this long.
const MAX_FRAME: Duration = Duration::from_millis(250);

/// A [`Client`] with a room of its own. It owns every seat that the match waits for, and the game
/// plays the unowned ones. The frame loop is the same as online.
pub struct Offline<G: Game> {
    client: Client<G>,
    relay: LocalRelay,
    connection: Option<ConnectionId>,
    /// The caller's time at the last update.
    updated_at: Option<Duration>,
    now: Duration,
}

impl<G: Game> Offline<G> {
    /// Starts a match under the game's default rules.
    pub fn new(game: impl Into<Arc<G>>, setup: Setup) -> Result<Self, StartError> {
        Self::with_join(game, Join::player().or_create(setup))
    }

    /// Starts the match that `join` would [create](Join::or_create), with its settings.
    pub fn with_join(game: impl Into<Arc<G>>, mut join: Join) -> Result<Self, StartError> {
        let game = game.into();
        let mut header = join.header(&game.info())?;
        // Packets cost nothing here, so ticks are confirmed at once, and nobody minds a long pause.
        let pace = header.rate().period().clamp(Duration::from_millis(4), Duration::from_secs(1));
        let rules = &mut header.rules;
        (rules.promise_interval, rules.seal_interval, rules.repeats) = (pace, pace, 0);
        rules.allowance = limits::MATCH_LENGTH;

        let saver = header.saved.as_ref().map(|saved| saved.saver).unwrap_or_default();
        let own = header.setup.players().filter(|&seat| saver.contains(seat)).collect();
        let required = header.awaited_seats().union(own).len();
        join.role = Role::Player { seats: required.clamp(1, limits::SEATS) as u8 };
        let client = Client::new(game, join, Secret::from_bytes([0; 16]))?;
        let room = Room::new(Duration::ZERO, "offline", header, Quotas::default())?;
        let relay = LocalRelay::new(room);
        Ok(Self { client, relay, connection: None, updated_at: None, now: Duration::ZERO })
    }

    /// Runs the room and the client: see [`Client::update`].
    pub fn update(&mut self, mut clock: impl Clock) {
        let began = clock.now();
        let elapsed = began.saturating_sub(self.updated_at.replace(began).unwrap_or(began));
        self.now += elapsed.min(MAX_FRAME);
        let now = self.now;

        self.exchange();
        self.client.update(|| now + clock.now().saturating_sub(began));
        self.exchange();
    }

    fn exchange(&mut self) {
        while let Some(action) = self.client.poll(self.now) {
            match (action, self.connection) {
                (Action::Send(datagram), Some(id)) => {
                    self.relay.handle_datagram(self.now, id, datagram)
                }
                (Action::Connect { .. }, _) => {
                    self.connection = Some(self.relay.connect(self.now));
                    self.client.handle_connected(self.now);
                }
                (Action::Send(_) | Action::Disconnect, _) => {}
            }
        }
        while let Some(output) = self.relay.poll(self.now) {
            match output {
                Output::Transmit { to, datagram } if Some(to) == self.connection => {
                    self.client.handle_datagram(self.now, datagram);
                }
                Output::Rematch => {
                    let seed = self.relay.room().header().setup.seed();
                    self.relay.rematch(Rng::new(seed).next_u64());
                }
                _ => {}
            }
        }
    }
}

impl<G: Game> Deref for Offline<G> {
    type Target = Client<G>;

    fn deref(&self) -> &Client<G> {
        &self.client
    }
}

impl<G: Game> DerefMut for Offline<G> {
    fn deref_mut(&mut self) -> &mut Client<G> {
        &mut self.client
    }
}

impl<G: Game> std::fmt::Debug for Offline<G> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Offline").field(&self.client).finish()
    }
}

//! A match with the room in the process, and no socket.

mod dummy;
mod training;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

pub use dummy::Recording;
use tickloom_protocol::wire::Role;
pub use training::{Checkpoint, Training};

use self::training::Drill;
use super::hosting::LocalRoom;
use super::{Client, Join};
use crate::Clock;
use crate::{Game, Secret, Setup, StartError, limits};

const ROOM: &str = "offline";
/// A longer gap between updates, such as a breakpoint, counts as this long.
const MAX_FRAME: Duration = Duration::from_millis(250);

/// A [`Client`] with a room of its own. It owns every seat that the match waits for, and the game
/// plays the unowned ones. The frame loop is the same as online.
pub struct Offline<G: Game> {
    room: LocalRoom<G>,
    /// It is there once the game has asked for training.
    drill: Option<Box<Drill<G>>>,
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
        (rules.max_prediction, rules.shared_delay) = (None, false);

        let saver = header.saved.as_ref().map(|saved| saved.saver).unwrap_or_default();
        let own = header.setup.players().filter(|&seat| saver.contains(seat)).collect();
        let required = header.awaited_seats().union(own).len();
        join.role = Role::Player { seats: required.clamp(1, limits::SEATS) as u8 };
        let client = Client::new(game, join, Secret::from_bytes([0; 16]))?;
        let room = LocalRoom::new(client, ROOM, header)?;
        Ok(Self { room, drill: None, updated_at: None, now: Duration::ZERO })
    }

    /// Runs the room and the client: see [`Client::update`].
    pub fn update(&mut self, mut clock: impl Clock) {
        let began = clock.now();
        let elapsed = began.saturating_sub(self.updated_at.replace(began).unwrap_or(began));
        self.now += match &mut self.drill {
            Some(drill) => drill.begin_frame(elapsed.min(MAX_FRAME), &mut self.room.client),
            None => elapsed.min(MAX_FRAME),
        };
        let now = self.now;
        self.run(|| now + clock.now().saturating_sub(began));
        self.drill.iter_mut().for_each(|drill| drill.end_frame(&self.room.client));
    }

    fn run(&mut self, clock: impl Clock) {
        self.room.exchange(self.now, |_, _| {});
        self.room.client.update(clock);
        self.room.exchange(self.now, |_, _| {});
    }

    /// The controls of a training mode. From the first call on, each frame's state is kept for
    /// [`rewind`](Training::rewind).
    #[doc(alias("practice", "save state", "frame advance"))]
    pub fn training(&mut self) -> Training<'_, G> {
        Training::new(self)
    }
}

impl<G: Game> Deref for Offline<G> {
    type Target = Client<G>;

    fn deref(&self) -> &Client<G> {
        &self.room.client
    }
}

impl<G: Game> DerefMut for Offline<G> {
    fn deref_mut(&mut self) -> &mut Client<G> {
        &mut self.room.client
    }
}

impl<G: Game> std::fmt::Debug for Offline<G> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Offline").field(&self.room.client).finish()
    }
}

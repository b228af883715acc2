//! What to put on a relay.

use std::time::Duration;

use tickloom_protocol::{GameInfo, limits};
use tickloom_relay::Key;

use crate::error::LoadError;
use crate::schedule::Traffic;

/// What to put on a relay.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// How many players connect. It is rounded up to whole rooms.
    pub players: usize,
    /// The players in each room.
    pub room_size: u8,
    /// How long they give commands, once all are in.
    pub duration: Duration,
    /// When they give them.
    pub traffic: Traffic,
    /// The game whose tick rate and rules the rooms have.
    pub game: GameInfo,
    /// A delay to add to every player's path.
    pub round_trip: Duration,
    /// The key to make join tokens with, if the relay needs them.
    pub token_key: Option<Key>,
}

impl Plan {
    /// 100 players of `game` in rooms of 4, who give 2 commands a second for 10 s.
    pub fn new(game: GameInfo) -> Self {
        Self {
            players: 100,
            room_size: 4,
            duration: Duration::from_secs(10),
            traffic: Traffic::Rate(2.0),
            game,
            round_trip: Duration::ZERO,
            token_key: None,
        }
    }

    pub(crate) fn validate(&self) -> Result<(), LoadError> {
        let rate = if let Traffic::Rate(rate) = self.traffic { rate } else { 0.0 };
        let checks = [
            ("the number of players", self.players as f64, 1.0, 100_000.0),
            ("the size of a room", self.room_size.into(), 2.0, limits::SEATS as f64),
            ("the number of seconds", self.duration.as_secs_f64(), 0.1, 3_600.0),
            ("the rate of commands", rate, 0.0, limits::COMMANDS_PER_SECOND.into()),
            ("the round trip in ms", self.round_trip.as_secs_f64() * 1e3, 0.0, 1_000.0),
        ];
        match checks.iter().find(|(_, value, least, most)| !(least..=most).contains(&value)) {
            Some((name, value, least, most)) => {
                Err(LoadError(format!("{name} is {value}; it must be from {least} to {most}")))
            }
            None => Ok(()),
        }
    }
}

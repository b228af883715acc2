//! A load generator: real connections that speak the real protocol, and check every delivery.

mod crowd;
mod fleet;
mod puppet;
mod run;
mod schedule;
mod target;

use std::time::Duration;

pub use run::run;
pub use schedule::Traffic;
pub use target::Target;
use tickloom_protocol::{GameInfo, limits};
pub use {
    crowd::Crowd,
    fleet::{Fleet, Line, LineEvent},
    puppet::Puppet,
    schedule::Schedule,
};

use crate::Key;
pub use crate::operations::Usage;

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

    fn validate(&self) -> Result<(), LoadError> {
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

/// What a load saw.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether every player stayed connected and read every command of its room, once and in order.
    pub ok: bool,
    /// The players that took part.
    pub players: usize,
    /// How long they gave commands.
    pub seconds: f64,
    /// The commands that they gave.
    pub commands: u64,
    /// How often a command reached another player.
    pub deliveries: u64,
    /// How often one should have reached a player, and did not.
    pub lost: u64,
    /// Commands that came twice, out of order or changed, and matches that ended before their time.
    pub faults: u64,
    /// Connections that had to be made again.
    pub reconnects: u64,
    /// From one player's command to another's reading it, less the added round trip.
    pub delay_ms: Percentiles,
    /// The share of one core that the load generator itself took. Near 1, the delays are its own.
    pub generator_cores: Option<f64>,
    /// What the relay took, if that could be seen.
    pub relay: Option<Cost>,
}

/// Points of a distribution.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Percentiles {
    /// The median.
    pub p50: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The 99.9th.
    pub p999: f64,
    /// The largest.
    pub max: f64,
}

/// What a relay took while the players gave commands.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// Its CPU time in each second.
    pub cores: f64,
    /// Its microseconds of CPU time in each second, for each player.
    pub cpu_micros_per_player: f64,
    /// All its resident memory at the end, divided among the players.
    pub bytes_per_player: u64,
}

/// Why a load could not be put on.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoadError(String);

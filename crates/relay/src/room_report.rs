//! How a room stands, for an operator who lists them.

use std::sync::Arc;

use tickloom_protocol::wire::Phase;
use tickloom_protocol::{PlayerId, Room, Seat};

use crate::store::MatchId;

/// Takes each room's report. The list is whole once every shard has dropped its copy.
pub(crate) type Reporter = Arc<dyn Fn(RoomReport) + Send + Sync>;

/// Its fields are named as those of a match's result are.
#[cfg_attr(feature = "operations", derive(serde::Serialize))]
#[cfg_attr(not(feature = "operations"), expect(dead_code, reason = "only HTTP shows one"))]
pub(crate) struct RoomReport {
    pub(crate) id: String,
    pub(crate) room: String,
    round: u32,
    game: String,
    game_version: u32,
    pub(crate) phase: &'static str,
    tick: u32,
    connections: usize,
    players: Vec<SeatReport>,
}

#[cfg_attr(feature = "operations", derive(serde::Serialize))]
#[cfg_attr(not(feature = "operations"), expect(dead_code, reason = "only HTTP shows one"))]
struct SeatReport {
    player: u8,
    team: u8,
    taken: bool,
    subject: Option<String>,
}

impl RoomReport {
    pub(crate) fn of(id: &MatchId, room: &Room, connections: usize) -> Self {
        let (game, setup) = (&room.header().game, &room.header().setup);
        let seat = |(player, seat): (PlayerId, &Seat)| SeatReport {
            player: player.get(),
            team: seat.team(),
            taken: room.players().any(|(seats, _)| seats.contains(player)),
            subject: room.subject_of(player).map(String::from),
        };
        Self {
            id: id.to_string(),
            room: room.name().into(),
            round: room.round(),
            game: game.name.clone(),
            game_version: game.version,
            phase: match room.phase() {
                _ if room.is_over() => "over",
                Phase::Lobby { .. } => "lobby",
                Phase::Paused { .. } => "paused",
                Phase::Running | Phase::Waiting { .. } => "running",
            },
            tick: room.sealed().get(),
            connections,
            players: setup.players().zip(setup.seats()).map(seat).collect(),
        }
    }
}

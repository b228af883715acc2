//! A match's result as JSON. It is read off the log and the seating, so a restart in mid-match changes nothing.

use std::io;
use std::sync::Arc;

use serde::Serialize;
use serde_json::json;
use tickloom_protocol::log::Summary;
use tickloom_protocol::text::plain_json;
use tickloom_protocol::{Ending, Presence, Replay, ReplayLog, SeatKind};

use super::webhook::Deliveries;
use crate::store::{Finished, Folder};
use crate::unix_time;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Player {
    player: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    subject: Option<String>,
    team: u8,
    rank: Option<u8>,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    offence: Option<String>,
    defeated: bool,
    commands: u64,
    votes_lost: u64,
}

/// Where results go.
pub(crate) struct Publisher {
    pub(crate) folder: Option<Arc<Folder>>,
    pub(crate) webhook: Option<Deliveries>,
}

impl Publisher {
    /// The webhook comes first, so that a crash between the two repeats it and does not lose it.
    pub(crate) fn publish(&self, finished: Finished) -> io::Result<()> {
        let id = finished.id.clone();
        let path = self.folder.as_ref().map(|folder| folder.finished(&id, "json"));
        // A room that was restored after its end has published its result already.
        let is_wanted = path.as_ref().map_or(self.webhook.is_some(), |path| !path.exists());
        let result = is_wanted.then(|| describe(finished, path.is_some()));
        let Some(result) = result.flatten() else { return Ok(()) };
        if let Some(webhook) = &self.webhook {
            webhook.add(id.to_string(), result.clone());
        }
        let place = self.folder.as_ref().zip(path);
        place.map_or(Ok(()), |(folder, path)| folder.write(path, result.as_bytes()))
    }
}

fn describe(finished: Finished, has_replay_file: bool) -> Option<String> {
    let Finished { id, room, round, subjects, header, log } = finished;
    let replay = Replay::from_log(header, Arc::unwrap_or_clone(log)).ok()?;
    let (result, setup, game) = (replay.result()?, replay.setup(), &replay.header().game);
    let summary = Summary::from(&replay);
    let seats = setup.players().zip(setup.seats()).zip(&summary.seats).zip(subjects);
    let players = seats.map(|(((id, seat), totals), subject)| {
        let (status, offence) = match totals.departure {
            Some(Presence::Evicted(offence)) => ("evicted", Some(offence.to_string())),
            Some(_) => ("left", None),
            None if totals.has_joined => ("finished", None),
            None if seat.kind() == SeatKind::Closed => ("closed", None),
            None => ("empty", None),
        };
        Player {
            player: id.get(),
            subject,
            team: seat.team(),
            rank: result.outcome.as_ref().map(|outcome| outcome.rank(id)),
            status,
            offence,
            defeated: result.defeated.contains(id),
            commands: totals.commands + totals.commands_not_run,
            votes_lost: totals.votes_lost,
        }
    });
    let players: Vec<_> = players.collect();
    let is_disputed = result.ending == Ending::Disputed;
    let description = json!({
        "version": VERSION,
        "id": id.to_string(),
        "room": room,
        "round": round,
        "game": game.name,
        "game_version": game.version,
        "ended_at": unix_time().as_secs(),
        "ending": result.ending.to_string().replace(' ', "_"),
        "ticks": result.tick.get(),
        "hash": summary.final_hash.map(|hash| hash.to_string()),
        "votes_agreed": summary.votes_agreed,
        "desynced": is_disputed || players.iter().any(|player| player.votes_lost > 0),
        "players": players,
        "outcome_data": result.outcome.as_ref().map(|it| data_encoding::BASE64.encode(it.data())),
        "replay": has_replay_file.then(|| format!("{id}.tkr")),
    });
    Some(plain_json(&format!("{description:#}\n")))
}

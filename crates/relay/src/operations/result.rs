//! A match's result as JSON. It is read off the log, so a restart in mid-match changes nothing.

use std::io;
use std::sync::Arc;

use serde::Serialize;
use serde_json::json;
use tickloom_protocol::log::{Entry, Verdict};
use tickloom_protocol::{Ending, Presence, Replay};

use super::webhook::Deliveries;
use crate::store::{Finished, Folder, replace};
use crate::unix_time;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Player {
    player: u8,
    team: u8,
    rank: Option<u8>,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    offence: Option<String>,
    commands: u32,
    votes_lost: u32,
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
        path.map_or(Ok(()), |path| replace(&path, result.as_bytes()))
    }
}

fn describe(finished: Finished, has_replay_file: bool) -> Option<String> {
    let Finished { id, room, header, log } = finished;
    let replay = Replay::from_log(header, log).ok()?;
    let (result, setup, game) = (replay.result()?, replay.setup(), &replay.header().game);
    let seats = setup.players().zip(setup.seats());
    let mut players: Vec<_> = seats
        .map(|(id, seat)| Player {
            player: id.get(),
            team: seat.team(),
            rank: result.outcome.as_ref().map(|outcome| outcome.rank(id)),
            status: "empty",
            offence: None,
            commands: 0,
            votes_lost: 0,
        })
        .collect();

    let (mut final_hash, mut votes_agreed) = (None, 0);
    for entry in replay.entries() {
        match entry {
            Entry::Command { player, .. } => players[player.index()].commands += 1,
            Entry::Dissent { player, .. } => players[player.index()].votes_lost += 1,
            Entry::Presence { player, presence, .. } => {
                let player = &mut players[player.index()];
                (player.status, player.offence) = match presence {
                    Presence::Evicted(offence) => ("evicted", Some(offence.to_string())),
                    presence if presence.is_departure() => ("left", None),
                    _ => ("finished", None),
                };
            }
            Entry::Verdict { tick, verdict: Verdict::Agreed { hash, .. } } => {
                votes_agreed += 1;
                final_hash = final_hash.or((tick == result.tick).then(|| hash.to_string()));
            }
            _ => {}
        }
    }
    let is_disputed = result.ending == Ending::Disputed;
    let description = json!({
        "version": VERSION,
        "id": id.to_string(),
        "room": room,
        "game": game.name,
        "game_version": game.version,
        "ended_at": unix_time().as_secs(),
        "ending": result.ending.to_string().replace(' ', "_"),
        "ticks": result.tick.get(),
        "hash": final_hash,
        "votes_agreed": votes_agreed,
        "desynced": is_disputed || players.iter().any(|player| player.votes_lost > 0),
        "players": players,
        "outcome_data": result.outcome.as_ref().map(|it| data_encoding::BASE64.encode(it.data())),
        "replay": has_replay_file.then(|| format!("{id}.tkr")),
    });
    Some(format!("{description:#}\n"))
}

//! Turns what a client has to tell into Godot's values and signals.

use godot::prelude::*;
use tickloom::{Client, EventStage, MatchResult, Notice, Participant, PeerStats, PlayerId};
use tickloom::{Setup, Stats, Status};

use crate::game::{ScriptGame, explain, presence_name, text};

/// A signal's name, and its arguments.
pub type News = (&'static str, Vec<Variant>);

macro_rules! news {
    ($name:literal $(, $argument:expr)*) => {
        ($name, vec![$($argument.to_variant()),*])
    };
}
pub(super) use news;

macro_rules! record {
    ($($key:ident: $value:expr),* $(,)?) => {{
        let mut record = VarDictionary::new();
        $(record.set(stringify!($key), &$value.to_variant());)*
        record
    }};
}

pub fn status_name(status: &Status) -> &'static str {
    match status {
        Status::Joining => "joining",
        Status::Lobby { .. } => "lobby",
        Status::Loading => "loading",
        Status::CatchingUp { .. } => "catching_up",
        Status::Waiting { .. } => "waiting",
        Status::Paused { .. } => "paused",
        Status::Ended => "ended",
        Status::Removed(_) => "removed",
        Status::Failed(_) => "failed",
        _ => "playing",
    }
}

pub fn of_update(game: &ScriptGame, client: &Client<ScriptGame>) -> Vec<News> {
    let events = client.events().iter().map(|event| {
        let (value, id) = (game.decode_event(&event.value), event.id.get() as i64);
        match event.stage {
            EventStage::Predicted => news!("event_predicted", value, id),
            EventStage::Confirmed => news!("event_confirmed", value, id),
            EventStage::Cancelled => news!("event_cancelled", value, id),
        }
    });
    client.notices().iter().filter_map(of_notice).chain(events).collect()
}

fn of_notice(notice: &Notice) -> Option<News> {
    Some(match notice {
        Notice::Presence { player, presence, .. } => {
            news!("presence_changed", player.get(), presence_name(*presence))
        }
        Notice::Chat { from, message, .. } => news!("chat_received", from.get(), text(message)),
        Notice::LobbyRefused(error) => news!("lobby_refused", error.to_string()),
        Notice::Rematch => news!("rematch_started"),
        Notice::Defeated { player, .. } => news!("player_defeated", player.get()),
        Notice::Desynced { tick, .. } => news!("desynced", tick.get()),
        Notice::Healed { tick, differences, .. } => {
            let lines = differences.iter().map(|it| GString::from(&it.to_string()));
            news!("healed", tick.get(), lines.collect::<PackedStringArray>())
        }
        Notice::SyncFault(fault) => news!("sync_fault", explain(fault)),
        _ => return None,
    })
}

pub fn number(player: Option<PlayerId>) -> i64 {
    player.map_or(-1, |player| player.get().into())
}

pub fn participant(it: &Participant) -> VarDictionary {
    record! {
        player: number(it.seats.first()),
        name: it.name,
        round_trip: it.round_trip.map_or(-1.0, |time| time.as_secs_f64()),
        is_connected: it.is_connected,
        has_left: it.has_left,
        is_owner: it.is_owner,
        is_ready: it.is_ready,
        loaded: it.loaded,
        wants_rematch: it.wants_rematch,
    }
}

pub fn peer(it: PeerStats) -> VarDictionary {
    record! {
        player: number(it.seats.first()),
        round_trip: it.round_trip.as_secs_f64(),
        jitter: it.jitter.as_secs_f64(),
        is_direct: it.is_direct,
        advantage: it.advantage,
        has_hiccup: it.has_hiccup,
    }
}

pub fn stats(it: Stats) -> VarDictionary {
    record! {
        round_trip: it.round_trip.as_secs_f64(),
        loss: it.loss,
        input_delay: it.input_delay,
        rollbacks: it.rollbacks as i64,
        rollback_depth: it.rollback_depth,
        steps_per_tick: it.steps_per_tick(),
        commands: it.commands_applied as i64,
        heals: it.heals as i64,
    }
}

pub fn result(it: &MatchResult, setup: &Setup, hash: u64) -> VarDictionary {
    let ranks =
        it.outcome.iter().flat_map(|outcome| setup.players().map(|player| outcome.rank(player)));
    record! {
        tick: it.tick.get(),
        ending: it.ending.to_string(),
        ranks: ranks.collect::<PackedByteArray>(),
        hash: format!("{hash:016x}"),
    }
}

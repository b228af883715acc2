//! The file of a saved match: a replay that starts from a state, and has no log yet.

use tickloom_protocol::{GameId, Header, ReplayEncoder, ReplayLog, SavedMatch};

use crate::{GameInfo, PlayerSet, Replay, Setup, StartError, State, Tick, state};

pub(super) fn write(
    header: &Header,
    tick: Tick,
    state: &impl State,
    defeated: PlayerSet,
) -> Vec<u8> {
    let state = state::encode(tick, state);
    let saved = Some(SavedMatch { tick, state, defeated, log_start: None });
    let mut header = Header { saved, ..header.clone() };
    // The room that goes on from it has a time limit of its own.
    header.rules.last_tick = None;
    ReplayEncoder::whole_file(&header, &[])
}

pub(super) fn read(file: &[u8], game: &GameInfo) -> Result<(Setup, SavedMatch), StartError> {
    let unreadable = |why: &dyn std::fmt::Display| StartError::SavedState(format!("it {why}"));
    let replay = Replay::from_bytes(file).map_err(|error| unreadable(&error))?;
    let Header { game: saved_game, setup, saved, .. } = replay.header();
    saved_game.check_build(GameId::of(game)).map_err(StartError::Incompatible)?;
    let saved = saved.as_ref().filter(|_| replay.log().is_empty());
    let saved = saved.ok_or_else(|| unreadable(&"is a replay, and not from `Client::save`"))?;
    Ok((setup.clone(), SavedMatch { log_start: None, ..saved.clone() }))
}

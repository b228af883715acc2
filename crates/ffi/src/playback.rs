//! The replay player.

use std::ffi::c_void;
use std::sync::Arc;

use tickloom::check::Playback;
use tickloom::{Replay, Tick};

use crate::boundary::{bytes, required};
use crate::error::{Error, Result, TICKLOOM_ERROR_MISMATCH, TICKLOOM_ERROR_REPLAY, TickloomCode};
use crate::game::{ForeignGame, TickloomGame};
use crate::growable::give;
use crate::guard::{guard, guard_or};
use crate::handle::{self, Exclusive};
use crate::outcome::TickloomResult;
use crate::setup::{Seats, TickloomSetup};
use crate::state::TickloomState;

/// Plays a recorded match again: forward, backward, and against its stored hashes.
pub struct TickloomPlayback(Exclusive<Player>);

struct Player {
    game: Arc<ForeignGame>,
    replay: Replay,
    playback: Playback<ForeignGame>,
    seats: Seats,
}

fn with<R>(
    playback: Option<&TickloomPlayback>,
    work: impl FnOnce(&mut Player) -> Result<R>,
) -> Result<R> {
    required(playback, "playback")?.0.with(work)
}

/// # Safety
///
/// The pointer is the caller's, under the crate's contract.
pub(crate) unsafe fn read_replay(file: *const c_void, size: usize) -> Result<Replay> {
    // SAFETY: the same contract.
    Replay::from_bytes(unsafe { bytes(file, size, "replay") }?).map_err(|error| {
        Error::new(TICKLOOM_ERROR_REPLAY, format_args!("cannot read the replay: {error}"))
    })
}

/// Opens the bytes of a replay file at its first tick. They are not needed afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_playback_open(
    game: *const TickloomGame,
    replay: *const c_void,
    replay_size: usize,
    playback: Option<&mut *mut TickloomPlayback>,
) -> TickloomCode {
    let open = || {
        // SAFETY: the pointers are the caller's, under the crate's contract.
        let (game, replay) =
            unsafe { (ForeignGame::read(game)?, read_replay(replay, replay_size)?) };
        let playback = Playback::new(Arc::clone(&game), &replay)?;
        Ok(TickloomPlayback(Exclusive::new(Player {
            game,
            replay,
            playback,
            seats: Seats::default(),
        })))
    };
    guard(|| handle::create(playback, open))
}

/// Frees a playback. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_playback_destroy(
    playback: *mut TickloomPlayback,
) -> TickloomCode {
    // SAFETY: the pointer is the caller's, under the crate's contract.
    guard(|| unsafe { handle::destroy(playback, |it| &it.0) })
}

/// Runs the next tick, or returns `TICKLOOM_NONE` once the replay is over.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_playback_step(playback: Option<&TickloomPlayback>) -> TickloomCode {
    guard(|| with(playback, |it| it.playback.step().then_some(()).ok_or(Error::NONE)))
}

/// Goes to `tick`, or as near to it as the match reaches.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_playback_seek(
    playback: Option<&TickloomPlayback>,
    tick: u32,
) -> TickloomCode {
    guard(|| {
        with(playback, |it| {
            it.playback.seek(Tick::new(tick));
            Ok(())
        })
    })
}

/// Plays the whole match, and returns `TICKLOOM_ERROR_MISMATCH` at the first stored hash or result
/// that it does not give. Sets `hashes`, unless that is null, to how many it compared.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_playback_verify(
    playback: Option<&TickloomPlayback>,
    hashes: Option<&mut usize>,
) -> TickloomCode {
    guard(|| {
        let compared = with(playback, |it| {
            it.playback.verify().map_err(|error| Error::new(TICKLOOM_ERROR_MISMATCH, error))
        })?;
        hashes.into_iter().for_each(|hashes| *hashes = compared);
        Ok(())
    })
}

/// Where a playback stands.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomPosition {
    /// `sizeof(TickloomPosition)`.
    pub struct_size: u32,
    /// The tick of the state.
    pub tick: u32,
    /// The first tick that the replay can show.
    pub first_tick: u32,
    /// The last tick that the replay can show.
    pub last_tick: u32,
}

/// Tells where a playback stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_playback_position(
    playback: Option<&TickloomPlayback>,
    position: *mut TickloomPosition,
) -> TickloomCode {
    guard(|| {
        let [tick, first_tick, last_tick] = with(playback, |it| {
            Ok([it.playback.tick(), it.replay.first_tick(), it.replay.last_tick()].map(Tick::get))
        })?;
        // SAFETY: the pointer is the caller's, under the crate's contract.
        unsafe { give(position, TickloomPosition { struct_size: 0, tick, first_tick, last_tick }) }
    })
}

/// The state at the present tick, valid until the playback moves. On an error this returns null.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_playback_state(
    playback: Option<&TickloomPlayback>,
) -> *const TickloomState {
    guard_or(std::ptr::null(), || with(playback, |it| Ok(std::ptr::from_ref(it.playback.state()))))
}

/// Copies one of the present tick's events into `value`, or returns `TICKLOOM_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_playback_event(
    playback: Option<&TickloomPlayback>,
    index: usize,
    value: *mut c_void,
    value_size: usize,
) -> TickloomCode {
    guard(|| {
        with(playback, |it| {
            let event = it.playback.events().get(index).ok_or(Error::NONE)?;
            // SAFETY: the pointer is the caller's, under the crate's contract.
            unsafe { it.game.give_event(event, value, value_size) }
        })
    })
}

/// Tells what the match started from. Its pointers are valid as long as the playback is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_playback_setup(
    playback: Option<&TickloomPlayback>,
    setup: *mut TickloomSetup,
) -> TickloomCode {
    // SAFETY: the pointer is the caller's, under the crate's contract.
    guard(|| with(playback, |it| unsafe { give(setup, it.seats.view(it.replay.setup())) }))
}

/// Tells how the match ended, or returns `TICKLOOM_NONE` for a replay that was cut short.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_playback_result(
    playback: Option<&TickloomPlayback>,
    result: *mut TickloomResult,
) -> TickloomCode {
    guard(|| {
        // SAFETY: the pointer is the caller's, under the crate's contract.
        with(playback, |it| unsafe { give(result, it.replay.result().ok_or(Error::NONE)?.into()) })
    })
}

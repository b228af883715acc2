//! What a player gives a session: commands, chat, pauses, and word of leaving.

use std::ffi::c_void;

use tickloom::{PlayerId, SubmitError};

use super::join::input_delay;
use super::{Session, TickloomSession, guard_client, with};
use crate::boundary::bytes;
use crate::error::{Error, TICKLOOM_ERROR_SUBMIT, TickloomCode};
use crate::guard::guard;
use crate::setup::TICKLOOM_NO_PLAYER;

impl From<SubmitError> for Error {
    fn from(error: SubmitError) -> Self {
        Self::new(TICKLOOM_ERROR_SUBMIT, format_args!("it was not sent: {error}"))
    }
}

/// Gives a command for the session's first seat. It shows on the next tick, and lands exactly once,
/// even if it is given before the match starts or while the link is down.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_submit(
    session: Option<&TickloomSession>,
    value: *const c_void,
    value_size: usize,
) -> TickloomCode {
    // SAFETY: the same contract.
    unsafe {
        tickloom_session_submit_as(
            session,
            TICKLOOM_NO_PLAYER,
            value,
            value_size,
            std::ptr::null(),
            0,
        )
    }
}

/// Gives a command for one of the session's seats, or for its first with `TICKLOOM_NO_PLAYER`. A
/// tail of bytes, such as a list of units, may follow the struct, up to 64 KiB in all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_submit_as(
    session: Option<&TickloomSession>,
    player: u8,
    value: *const c_void,
    value_size: usize,
    tail: *const c_void,
    tail_size: usize,
) -> TickloomCode {
    guard(|| {
        with(session, |Session { game, link, lent, .. }| {
            // SAFETY: the pointers are the caller's, under the crate's contract.
            unsafe {
                game.encode_command((value, value_size), (tail, tail_size), &mut lent.command)
            }?;
            let player = (player != TICKLOOM_NO_PLAYER).then_some(PlayerId::new(player));
            Ok(link.client()?.submit_bytes(player, &lent.command)?)
        })
    })
}

/// Sends up to 512 bytes to the other players, or to the team. They are not part of the match.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_chat(
    session: Option<&TickloomSession>,
    team_only: bool,
    message: *const c_void,
    message_size: usize,
) -> TickloomCode {
    guard_client(session, |client, _| {
        // SAFETY: the pointer is the caller's, under the crate's contract.
        let message = unsafe { bytes(message, message_size, "message") }?;
        Ok(if team_only { client.chat_to_team(message) } else { client.chat(message) }?)
    })
}

/// For a spectator: sends up to 512 bytes to the other spectators. No player hears them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_chat_to_spectators(
    session: Option<&TickloomSession>,
    message: *const c_void,
    message_size: usize,
) -> TickloomCode {
    guard_client(session, |client, _| {
        // SAFETY: the pointer is the caller's, under the crate's contract.
        Ok(client.chat_to_spectators(unsafe { bytes(message, message_size, "message") }?)?)
    })
}

/// Asks for another speed, from 25 to 400 percent, if the rules' `speed_control` allows it.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_set_speed(
    session: Option<&TickloomSession>,
    percent: u32,
) -> TickloomCode {
    guard_client(session, |client, _| Ok(client.set_speed(percent)?))
}

/// Asks to stop the clock. A pause draws on this session's allowance, and ends when that does.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_pause(session: Option<&TickloomSession>) -> TickloomCode {
    guard_client(session, |client, _| Ok(client.pause()?))
}

/// Ends any player's pause.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_resume(session: Option<&TickloomSession>) -> TickloomCode {
    guard_client(session, |client, _| Ok(client.resume()?))
}

/// Changes the input delay, to a number of ticks or to `TICKLOOM_INPUT_DELAY_AUTO`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_set_input_delay(
    session: Option<&TickloomSession>,
    ticks: u32,
) -> TickloomCode {
    guard_client(session, |client, _| {
        client.set_input_delay(input_delay(ticks));
        Ok(())
    })
}

/// Gives up the session's seats without blocking. Keep updating until it is settled.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_quit(session: Option<&TickloomSession>) -> TickloomCode {
    guard_client(session, |client, _| {
        client.quit();
        Ok(())
    })
}

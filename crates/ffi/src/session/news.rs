//! What a session's last update has brought: events, and bytes to store.

use std::ffi::c_void;

use tickloom::EventStage;

use super::{Session, TickloomSession, guard_client, with};
use crate::boundary::required;
use crate::error::{Error, Result, TickloomCode};
use crate::growable::give;
use crate::guard::guard;

/// How sure an event is: one of `TICKLOOM_EVENT_*`. Each comes once as predicted, and then once as
/// confirmed or as cancelled.
pub type TickloomEventStage = u32;

/// It has happened, as far as this session knows. Play the sound.
pub const TICKLOOM_EVENT_PREDICTED: TickloomEventStage = 1;
/// It has happened for everyone. Award the achievement.
pub const TICKLOOM_EVENT_CONFIRMED: TickloomEventStage = 2;
/// It did not happen after all, or not on that tick. Fade the sound out.
pub const TICKLOOM_EVENT_CANCELLED: TickloomEventStage = 3;

/// News about something that a step emitted.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomEvent {
    /// `sizeof(TickloomEvent)`.
    pub struct_size: u32,
    /// How sure it is.
    pub stage: TickloomEventStage,
    /// The same for an event's prediction and for its confirmation or cancellation.
    pub id: u64,
    /// The tick on which it happened.
    pub tick: u32,
}

/// Reads one of the last update's events, with its struct in `value`, or returns `TICKLOOM_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_event(
    session: Option<&TickloomSession>,
    index: usize,
    event: *mut TickloomEvent,
    value: *mut c_void,
    value_size: usize,
) -> TickloomCode {
    guard(|| {
        with(session, |Session { game, link, .. }| {
            let found = link.client()?.events().get(index).ok_or(Error::NONE)?;
            let stage = match found.stage {
                EventStage::Predicted => TICKLOOM_EVENT_PREDICTED,
                EventStage::Confirmed => TICKLOOM_EVENT_CONFIRMED,
                EventStage::Cancelled => TICKLOOM_EVENT_CANCELLED,
            };
            let (id, tick) = (found.id.get(), found.tick.get());
            // SAFETY: the pointers are the caller's, under the crate's contract.
            unsafe {
                give(event, TickloomEvent { struct_size: 0, stage, id, tick })?;
                game.give_event(&found.value, value, value_size)
            }
        })
    })
}

fn lend_bytes(bytes: &[u8], data: Option<&mut *const c_void>, size: Option<&mut usize>) -> Result {
    let (data, size) = (required(data, "data")?, required(size, "size")?);
    (*data, *size) = (bytes.as_ptr().cast(), bytes.len());
    Ok(())
}

/// Points to the bytes that the last update added to the replay file, if the join asked for one.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_recorded(
    session: Option<&TickloomSession>,
    data: Option<&mut *const c_void>,
    size: Option<&mut usize>,
) -> TickloomCode {
    guard_client(session, |client, _| lend_bytes(client.recorded(), data, size))
}

/// Points to the newest state that the players have agreed on, for a later join's `saved_state`,
/// or returns `TICKLOOM_NONE`. The bytes are valid until the next save.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_save(
    session: Option<&TickloomSession>,
    data: Option<&mut *const c_void>,
    size: Option<&mut usize>,
) -> TickloomCode {
    guard_client(session, |client, lent| {
        lent.saved = client.save_agreed().ok_or(Error::NONE)?;
        lend_bytes(&lent.saved, data, size)
    })
}

/// Like `tickloom_session_save`, of the confirmed tick, which in a pause is the one on the screen.
/// The file also says who was there, and whose seat was whose. No vote has checked its state.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_save_confirmed(
    session: Option<&TickloomSession>,
    data: Option<&mut *const c_void>,
    size: Option<&mut usize>,
) -> TickloomCode {
    guard_client(session, |client, lent| {
        lent.saved = client.save().ok_or(Error::NONE)?;
        lend_bytes(&lent.saved, data, size)
    })
}

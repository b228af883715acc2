//! What a session's last update has brought: events, notices, and bytes to store.

use std::ffi::c_void;
use std::ptr::null;

use tickloom::{EventStage, Notice};

use super::{Session, TickloomSession, guard_client, with};
use crate::boundary::required;
use crate::error::{Error, Result, TickloomCode};
use crate::growable::give;
use crate::guard::guard;
use crate::outcome::{TickloomPresence, presence_number};
use crate::setup::TICKLOOM_NO_PLAYER;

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

/// What a notice is about: one of `TICKLOOM_NOTICE_*`. Ignore one that you do not know.
pub type TickloomNoticeKind = u32;

/// `player` comes or goes on `tick`, as `presence` says.
pub const TICKLOOM_NOTICE_PRESENCE: TickloomNoticeKind = 1;
/// `player` has sent `text`. Treat its bytes as untrusted.
pub const TICKLOOM_NOTICE_CHAT: TickloomNoticeKind = 2;
/// The state of `player` differed from the agreed one on `tick`.
pub const TICKLOOM_NOTICE_LOST_VOTE: TickloomNoticeKind = 3;
/// This session's state differs from the agreed one on `tick`, and it has begun to heal.
pub const TICKLOOM_NOTICE_DESYNCED: TickloomNoticeKind = 4;
/// It has the agreed state again. `text` names the fields that were wrong on `tick`, one a line.
pub const TICKLOOM_NOTICE_HEALED: TickloomNoticeKind = 5;
/// The sync test has found a fault on `tick`, which `text` describes.
pub const TICKLOOM_NOTICE_SYNC_FAULT: TickloomNoticeKind = 6;
/// The simulation cannot keep up, and is `behind` by some ticks.
pub const TICKLOOM_NOTICE_TOO_SLOW: TickloomNoticeKind = 7;

/// Something that happened outside the simulation. Its kind says which fields are set.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomNotice {
    /// `sizeof(TickloomNotice)`.
    pub struct_size: u32,
    /// What it is about.
    pub kind: TickloomNoticeKind,
    /// When.
    pub tick: u32,
    /// How a player comes or goes.
    pub presence: TickloomPresence,
    /// By how many ticks the simulation is behind.
    pub behind: u32,
    /// Who, or `TICKLOOM_NO_PLAYER`.
    pub player: u8,
    /// Whether only the sender's team got a message.
    pub team_only: bool,
    /// Bytes with no NUL at their end, valid until the next call on the session.
    pub text: *const c_void,
    /// How many there are.
    pub text_size: usize,
}

impl TickloomNotice {
    /// A view that points into both `notice` and `words`.
    fn view(notice: &Notice, words: &mut String) -> Self {
        let mut it = Self {
            struct_size: 0,
            kind: 0,
            tick: 0,
            presence: 0,
            behind: 0,
            player: TICKLOOM_NO_PLAYER,
            team_only: false,
            text: null(),
            text_size: 0,
        };
        let mut text: &[u8] = &[];
        match *notice {
            Notice::Presence { player, presence, tick, .. } => {
                (it.kind, it.player, it.tick) =
                    (TICKLOOM_NOTICE_PRESENCE, player.get(), tick.get());
                it.presence = presence_number(presence);
            }
            Notice::Chat { from, team_only, ref message, .. } => {
                (it.kind, it.player, it.team_only) = (TICKLOOM_NOTICE_CHAT, from.get(), team_only);
                text = message;
            }
            Notice::LostVote { player, tick, .. } => {
                (it.kind, it.player, it.tick) =
                    (TICKLOOM_NOTICE_LOST_VOTE, player.get(), tick.get());
            }
            Notice::Desynced { tick, .. } => {
                (it.kind, it.tick) = (TICKLOOM_NOTICE_DESYNCED, tick.get())
            }
            Notice::Healed { tick, ref differences, .. } => {
                *words = differences.iter().map(|difference| format!("{difference}\n")).collect();
                (it.kind, it.tick, text) = (TICKLOOM_NOTICE_HEALED, tick.get(), words.as_bytes());
            }
            Notice::SyncFault(ref fault) => {
                *words = fault.to_string();
                (it.kind, it.tick, text) =
                    (TICKLOOM_NOTICE_SYNC_FAULT, fault.tick.get(), words.as_bytes());
            }
            Notice::TooSlow { behind, .. } => {
                (it.kind, it.behind) = (TICKLOOM_NOTICE_TOO_SLOW, behind)
            }
            _ => {}
        }
        Self { text: text.as_ptr().cast(), text_size: text.len(), ..it }
    }
}

/// Reads one of the last update's notices, or returns `TICKLOOM_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_notice(
    session: Option<&TickloomSession>,
    index: usize,
    notice: *mut TickloomNotice,
) -> TickloomCode {
    guard_client(session, |client, lent| {
        let found = client.notices().get(index).ok_or(Error::NONE)?;
        // SAFETY: the pointer is the caller's, under the crate's contract.
        unsafe { give(notice, TickloomNotice::view(found, &mut lent.notice)) }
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

//! What a session's last update has learned outside the simulation.

use std::ffi::{c_char, c_void};

use tickloom::Notice;

use super::{Lent, Session, TickloomSession, lend_text, with};
use crate::causes::{TickloomLanguage, explain};
use crate::error::{Error, TickloomCode};
use crate::growable::{blank, give};
use crate::guard::guard;
use crate::outcome::{TickloomPresence, presence_number};
use crate::setup::TICKLOOM_NO_PLAYER;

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
/// The spectator `name` has sent `text` to the spectators. Treat both as untrusted.
pub const TICKLOOM_NOTICE_SPECTATOR_CHAT: TickloomNoticeKind = 8;
/// The lobby has not taken a change, since another player's came first. `text` says why.
pub const TICKLOOM_NOTICE_LOBBY_REFUSED: TickloomNoticeKind = 9;
/// A quick match has fallen through before its start, and the session is in the queue again.
pub const TICKLOOM_NOTICE_REQUEUED: TickloomNoticeKind = 10;
/// The room was there already, and does not go on from the join's `saved_state`.
pub const TICKLOOM_NOTICE_SAVE_UNUSED: TickloomNoticeKind = 11;
/// A rematch has begun. The session has forgotten the last match, and starts a new recording.
pub const TICKLOOM_NOTICE_REMATCH: TickloomNoticeKind = 12;
/// `player` has changed the `speed`.
pub const TICKLOOM_NOTICE_SPEED: TickloomNoticeKind = 13;
/// The vote on `tick` has agreed that `player` is defeated.
pub const TICKLOOM_NOTICE_DEFEATED: TickloomNoticeKind = 14;
/// The link to the relay is slower than the room's grace allows, unless it gets `needed_delay`.
pub const TICKLOOM_NOTICE_SLOW_LINK: TickloomNoticeKind = 15;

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
    /// A spectator's name, or null. It is valid for as long as `text`.
    pub name: *const c_char,
    /// The new speed, in percent.
    pub speed: u32,
    /// The input delay that would make up for a slow link, in ticks.
    pub needed_delay: u32,
}

impl TickloomNotice {
    /// A view that points into both `notice` and `lent`.
    fn view(notice: &Notice, language: TickloomLanguage, lent: &mut Lent) -> Self {
        let (mut it, words) = (Self { player: TICKLOOM_NO_PLAYER, ..blank() }, &mut lent.notice);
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
                *words = explain(fault, language);
                (it.kind, it.tick, text) =
                    (TICKLOOM_NOTICE_SYNC_FAULT, fault.tick.get(), words.as_bytes());
            }
            Notice::TooSlow { behind, .. } => {
                (it.kind, it.behind) = (TICKLOOM_NOTICE_TOO_SLOW, behind)
            }
            Notice::SpectatorChat { ref name, ref message, .. } => {
                (it.kind, text) = (TICKLOOM_NOTICE_SPECTATOR_CHAT, message);
                it.name = lend_text(&mut lent.name, name);
            }
            Notice::LobbyRefused(error) => {
                *words = error.to_string();
                (it.kind, text) = (TICKLOOM_NOTICE_LOBBY_REFUSED, words.as_bytes());
            }
            Notice::Requeued => it.kind = TICKLOOM_NOTICE_REQUEUED,
            Notice::SaveUnused => it.kind = TICKLOOM_NOTICE_SAVE_UNUSED,
            Notice::Rematch => it.kind = TICKLOOM_NOTICE_REMATCH,
            Notice::Speed { player, percent, .. } => {
                (it.kind, it.player, it.speed) = (TICKLOOM_NOTICE_SPEED, player.get(), percent)
            }
            Notice::Defeated { player, tick, .. } => {
                (it.kind, it.player, it.tick) = (TICKLOOM_NOTICE_DEFEATED, player.get(), tick.get())
            }
            Notice::SlowLink { needed_delay, .. } => {
                (it.kind, it.needed_delay) = (TICKLOOM_NOTICE_SLOW_LINK, needed_delay)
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
    guard(|| {
        with(session, |Session { game, link, lent, .. }| {
            let found = link.client()?.notices().get(index).ok_or(Error::NONE)?;
            // SAFETY: the pointer is the caller's, under the crate's contract.
            unsafe { give(notice, TickloomNotice::view(found, game.language, lent)) }
        })
    })
}

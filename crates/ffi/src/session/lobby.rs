//! A session before and after its match: the lobby, loading and the rematch.

use std::ffi::{c_char, c_void};

use tickloom::{LobbyChange, Locks, PlayerId};

use super::stats::microseconds;
use super::{TickloomSession, guard_client, lend_text};
use crate::boundary::bytes;
use crate::error::{Error, Result, TickloomCode};
use crate::growable::{give, take};
use crate::setup::{bits, seat_kind};

/// It may not move to another seat.
pub const TICKLOOM_LOCK_SEAT: u32 = 1;
/// It may not change a team.
pub const TICKLOOM_LOCK_TEAM: u32 = 2;
/// It may not change a loadout.
pub const TICKLOOM_LOCK_LOADOUT: u32 = 4;
/// It may not change the options.
pub const TICKLOOM_LOCK_OPTIONS: u32 = 8;
/// It may not change a seat's kind.
pub const TICKLOOM_LOCK_KIND: u32 = 16;
/// It may not remove a player, or pass the room on.
pub const TICKLOOM_LOCK_PLAYERS: u32 = 32;
const _: () = assert!(Locks::all().bits() as u32 == 2 * TICKLOOM_LOCK_PLAYERS - 1);

/// One machine in the room.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomParticipant {
    /// `sizeof(TickloomParticipant)`.
    pub struct_size: u32,
    /// Its round trip to the relay, or 0 until that is known.
    pub round_trip_us: u32,
    /// Its seats. Bit N is seat N.
    pub seats: u64,
    /// Its name, valid until the next participant is read. A stranger chose it: show it as text.
    pub name: *const c_char,
    /// How much of the match it has loaded, in percent.
    pub loaded: u32,
    /// Whether the relay has heard it lately.
    pub is_connected: bool,
    /// Whether it has left for good.
    pub has_left: bool,
    /// Whether it owns the room.
    pub is_owner: bool,
    /// Whether it has agreed to the lobby's present terms.
    pub is_ready: bool,
    /// Whether it has asked for a rematch.
    pub wants_rematch: bool,
}

/// Reads one of the players in the room, this one included, or returns `TICKLOOM_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_participant(
    session: Option<&TickloomSession>,
    index: usize,
    participant: *mut TickloomParticipant,
) -> TickloomCode {
    guard_client(session, |client, lent| {
        let it = client.participants().get(index).ok_or(Error::NONE)?;
        let it = TickloomParticipant {
            struct_size: 0,
            round_trip_us: it.round_trip.map_or(0, microseconds),
            seats: bits(it.seats),
            name: lend_text(&mut lent.name, &it.name),
            loaded: it.loaded.into(),
            is_connected: it.is_connected,
            has_left: it.has_left,
            is_owner: it.is_owner,
            is_ready: it.is_ready,
            wants_rematch: it.wants_rematch,
        };
        // SAFETY: the pointer is the caller's, under the crate's contract.
        unsafe { give(participant, it) }
    })
}

/// What a change to a lobby does: one of `TICKLOOM_CHANGE_*`.
pub type TickloomChangeKind = u32;

/// Moves from one's own `seat` to the free seat `value`.
pub const TICKLOOM_CHANGE_MOVE: TickloomChangeKind = 1;
/// Puts `seat` on the team `value`.
pub const TICKLOOM_CHANGE_TEAM: TickloomChangeKind = 2;
/// Gives `seat` the loadout in `data`.
pub const TICKLOOM_CHANGE_LOADOUT: TickloomChangeKind = 3;
/// For the owner: replaces the game's options with `data`.
pub const TICKLOOM_CHANGE_OPTIONS: TickloomChangeKind = 4;
/// For the owner: gives a free `seat` the kind `value`.
pub const TICKLOOM_CHANGE_KIND: TickloomChangeKind = 5;
/// For the owner: removes the player in `seat`, who cannot come back.
pub const TICKLOOM_CHANGE_REMOVE: TickloomChangeKind = 6;
/// For the owner: passes the room on to the player in `seat`.
pub const TICKLOOM_CHANGE_OWNER: TickloomChangeKind = 7;

/// A change to a lobby. Its kind says which fields count.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomLobbyChange {
    /// `sizeof(TickloomLobbyChange)`.
    pub struct_size: u32,
    /// What it does.
    pub kind: TickloomChangeKind,
    /// The seat that it is about.
    pub seat: u8,
    /// Another seat, a team or a seat's kind.
    pub value: u8,
    /// A loadout, or the options.
    pub data: *const c_void,
    /// Its size.
    pub data_size: usize,
}

impl TickloomLobbyChange {
    /// # Safety
    ///
    /// Its pointer is the caller's, under the crate's contract.
    unsafe fn read(self) -> Result<LobbyChange> {
        // SAFETY: the same contract.
        let data = unsafe { bytes(self.data, self.data_size, "data") }?;
        let (seat, value) = (PlayerId::new(self.seat), self.value);
        Ok(match self.kind {
            TICKLOOM_CHANGE_MOVE => LobbyChange::Move { from: seat, to: PlayerId::new(value) },
            TICKLOOM_CHANGE_TEAM => LobbyChange::Team { seat, team: value },
            TICKLOOM_CHANGE_LOADOUT => LobbyChange::Loadout { seat, loadout: data.into() },
            TICKLOOM_CHANGE_OPTIONS => LobbyChange::Options { options: data.into() },
            TICKLOOM_CHANGE_KIND => LobbyChange::Kind { seat, kind: seat_kind(value.into())? },
            TICKLOOM_CHANGE_REMOVE => LobbyChange::Remove { seat },
            TICKLOOM_CHANGE_OWNER => LobbyChange::Owner { seat },
            kind => return Err(Error::argument(format_args!("no change is of kind {kind}"))),
        })
    }
}

/// Changes the lobby, which shows in `tickloom_session_setup` after a round trip, and clears
/// everyone's ready. The game's `accept` must agree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_change_lobby(
    session: Option<&TickloomSession>,
    change: *const TickloomLobbyChange,
) -> TickloomCode {
    // SAFETY: the pointers are the caller's, under the crate's contract.
    guard_client(session, |client, _| Ok(client.change_lobby(unsafe { take(change)?.read() }?)?))
}

/// Agrees to the lobby's terms, or takes that back. It is for a session that joined with `lobby`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_set_ready(
    session: Option<&TickloomSession>,
    is_ready: bool,
) -> TickloomCode {
    guard_client(session, |client, _| Ok(client.set_ready(is_ready)?))
}

/// Says how much of the match is loaded, in percent, while the status says `is_loading`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_set_loaded(
    session: Option<&TickloomSession>,
    percent: u8,
) -> TickloomCode {
    guard_client(session, |client, _| Ok(client.set_loaded(percent)?))
}

/// Asks to play again. Once all who have stayed have asked, each gets `TICKLOOM_NOTICE_REMATCH`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_rematch(session: Option<&TickloomSession>) -> TickloomCode {
    guard_client(session, |client, _| Ok(client.rematch()?))
}

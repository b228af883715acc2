//! Where a session stands: its status, state and result.

use std::ffi::c_char;
use std::ptr::null;

use tickloom::{Failure, Status};

use super::{TickloomSession, guard_client, lend_text, with};
use crate::error::{Error, TickloomCode};
use crate::growable::give;
use crate::guard::guard_or;
use crate::outcome::{TickloomPresence, TickloomResult, presence_number};
use crate::setup::{TICKLOOM_NO_PLAYER, TickloomSetup, bits, player_number};
use crate::state::TickloomState;

/// Where a session stands: one of `TICKLOOM_PHASE_*`. Commands can be given in all but the last three.
pub type TickloomPhase = u32;

/// It has not entered a room yet, or still waits for the state to start from.
pub const TICKLOOM_PHASE_JOINING: TickloomPhase = 1;
/// The room waits for its players: to come, to be ready, or to load.
pub const TICKLOOM_PHASE_LOBBY: TickloomPhase = 2;
/// The match runs, perhaps on prediction alone.
pub const TICKLOOM_PHASE_PLAYING: TickloomPhase = 3;
/// The state is well behind the match, and moves faster than real time.
pub const TICKLOOM_PHASE_CATCHING_UP: TickloomPhase = 4;
/// The next tick cannot be run yet, or the result waits for players who are away.
pub const TICKLOOM_PHASE_WAITING: TickloomPhase = 5;
/// The match is paused.
pub const TICKLOOM_PHASE_PAUSED: TickloomPhase = 6;
/// The match is over and the state is final.
pub const TICKLOOM_PHASE_ENDED: TickloomPhase = 7;
/// The session has lost its seats, by quitting, timing out or eviction.
pub const TICKLOOM_PHASE_REMOVED: TickloomPhase = 8;
/// The session cannot go on.
pub const TICKLOOM_PHASE_FAILED: TickloomPhase = 9;

/// Where a session stands, as of its last update. In a set of seats, bit N is seat N.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomStatus {
    /// `sizeof(TickloomStatus)`.
    pub struct_size: u32,
    /// The phase.
    pub phase: TickloomPhase,
    /// The tick of the state. It never goes back.
    pub tick: u32,
    /// The last tick that no correction can change any more.
    pub confirmed_tick: u32,
    /// How far the match's clock is on its way to the next tick, from 0 to 1.
    pub fraction: f32,
    /// While catching up, by how many ticks it is behind.
    pub behind: u32,
    /// The session's seats.
    pub players: u64,
    /// The seats that a lobby, or a lockstep match, waits for.
    pub waiting_for: u64,
    /// Once the match has ended, the hash of this session's own final state.
    pub final_hash: u64,
    /// The room's name once it is known, or null.
    pub room: *const c_char,
    /// Why the session has failed, or null.
    pub failure: *const c_char,
    /// If that is because the relay refused it, the reason's name, such as "token expired", or null.
    /// Unlike the words of `failure`, these never change.
    pub refusal: *const c_char,
    /// How it has lost its seats, or 0.
    pub removal: TickloomPresence,
    /// The key to its seats, of `TICKLOOM_SECRET_BYTES`. Store it with the room to take them back
    /// after a restart.
    pub secret: [u8; 16],
    /// Its first seat, or `TICKLOOM_NO_PLAYER`.
    pub player: u8,
    /// Who has paused the match, or `TICKLOOM_NO_PLAYER`.
    pub paused_by: u8,
    /// Whether the relay has been heard lately. The session reconnects by itself.
    pub is_connected: bool,
    /// Whether the phase will never change again, unless there is a rematch.
    pub is_over: bool,
    /// Whether it has also said and heard its last word, and can be destroyed with nothing lost.
    pub is_settled: bool,
    /// The seats of the other players who have gone silent.
    pub away: u64,
    /// Why the game refuses the lobby's present setup, or null. Nobody is ready until it is mended.
    pub setup_problem: *const c_char,
    /// The longest that the room will still hold any seat of `away`.
    pub seat_hold_left_ms: u32,
    /// How many rematches have led to this match.
    pub round: u32,
    /// How fast the match's clock runs, in percent of real time.
    pub speed: u32,
    /// What this session may not change in the lobby: a sum of `TICKLOOM_LOCK_*`.
    pub locks: u32,
    /// In the lobby's phase, whether everyone is there and the start waits for someone who loads.
    pub waits_for_loading: bool,
    /// Whether the setup is final, and this session is to load it and `tickloom_session_set_loaded`.
    pub is_loading: bool,
    /// Whether `tickloom_session_rematch` can still lead to one.
    pub can_rematch: bool,
}

/// Tells where a session stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_status(
    session: Option<&TickloomSession>,
    status: *mut TickloomStatus,
) -> TickloomCode {
    guard_client(session, |client, lent| {
        let mut it = TickloomStatus {
            struct_size: 0,
            phase: 0,
            tick: client.tick().get(),
            confirmed_tick: client.confirmed_tick().get(),
            fraction: client.fraction(),
            behind: 0,
            players: bits(client.players()),
            waiting_for: 0,
            final_hash: client.final_hash().map_or(0, |(_, hash)| hash),
            room: client.room().map_or(null(), |room| lend_text(&mut lent.room, room)),
            failure: null(),
            refusal: null(),
            removal: 0,
            secret: client.secret().to_bytes(),
            player: player_number(client.player()),
            paused_by: TICKLOOM_NO_PLAYER,
            is_connected: client.is_connected(),
            is_over: client.status().is_over(),
            is_settled: client.is_settled(),
            away: bits(client.absences().map(|(player, _)| player).collect()),
            setup_problem: (client.setup_problem())
                .map_or(null(), |problem| lend_text(&mut lent.problem, problem)),
            seat_hold_left_ms: (client.absences().map(|(_, left)| left).max())
                .map_or(0, |left| left.as_millis() as u32),
            round: client.round(),
            speed: client.speed(),
            locks: client.locks().bits().into(),
            waits_for_loading: *client.status() == Status::Loading,
            is_loading: client.is_loading(),
            can_rematch: client.can_rematch(),
        };
        match *client.status() {
            Status::Joining => it.phase = TICKLOOM_PHASE_JOINING,
            Status::Lobby { missing } => {
                (it.phase, it.waiting_for) = (TICKLOOM_PHASE_LOBBY, bits(missing))
            }
            Status::Loading => it.phase = TICKLOOM_PHASE_LOBBY,
            Status::Playing => it.phase = TICKLOOM_PHASE_PLAYING,
            Status::CatchingUp { behind } => {
                (it.phase, it.behind) = (TICKLOOM_PHASE_CATCHING_UP, behind)
            }
            Status::Waiting { players } => {
                (it.phase, it.waiting_for) = (TICKLOOM_PHASE_WAITING, bits(players))
            }
            Status::Paused { by } => {
                (it.phase, it.paused_by) = (TICKLOOM_PHASE_PAUSED, player_number(by))
            }
            Status::Ended => it.phase = TICKLOOM_PHASE_ENDED,
            Status::Removed(how) => {
                (it.phase, it.removal) = (TICKLOOM_PHASE_REMOVED, presence_number(how))
            }
            Status::Failed(ref failure) => {
                it.phase = TICKLOOM_PHASE_FAILED;
                it.failure = lend_text(&mut lent.failure, &failure.to_string());
                if let Failure::Refused(refusal) = failure {
                    it.refusal = lend_text(&mut lent.refusal, refusal.reason().name());
                }
            }
            _ => {}
        }
        // SAFETY: the pointer is the caller's, under the crate's contract.
        unsafe { give(status, it) }
    })
}

/// The state to draw, which is a prediction until the match has ended. It is null until the session
/// is in a room, and on an error.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_state(
    session: Option<&TickloomSession>,
) -> *const TickloomState {
    guard_or(null(), || {
        with(session, |it| Ok(it.link.client()?.state().map_or(null(), std::ptr::from_ref)))
    })
}

/// Tells what the match starts from, or returns `TICKLOOM_NONE` until the session is in a room. In a
/// lobby that can still change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_setup(
    session: Option<&TickloomSession>,
    setup: *mut TickloomSetup,
) -> TickloomCode {
    guard_client(session, |client, lent| {
        // SAFETY: the pointer is the caller's, under the crate's contract.
        unsafe { give(setup, lent.seats.view(client.setup().ok_or(Error::NONE)?)) }
    })
}

/// Tells how the match ended, or returns `TICKLOOM_NONE` until it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_result(
    session: Option<&TickloomSession>,
    result: *mut TickloomResult,
) -> TickloomCode {
    // SAFETY: the pointer is the caller's, under the crate's contract.
    guard_client(session, |client, _| unsafe {
        give(result, client.result().ok_or(Error::NONE)?.into())
    })
}

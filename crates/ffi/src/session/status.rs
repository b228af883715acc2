//! Where a session stands: its status, state, statistics and result.

use std::ffi::c_char;
use std::ptr::null;

use tickloom::{Failure, Status};

use super::{TICKLOOM_SECRET_BYTES, TickloomSession, guard_client, lend_text, with};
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
/// The room waits for its players.
pub const TICKLOOM_PHASE_LOBBY: TickloomPhase = 2;
/// The match runs, perhaps on prediction alone.
pub const TICKLOOM_PHASE_PLAYING: TickloomPhase = 3;
/// The state is well behind the match, and moves faster than real time.
pub const TICKLOOM_PHASE_CATCHING_UP: TickloomPhase = 4;
/// The next tick cannot be run yet.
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
    /// The key to its seats. Store it with the room to take them back after a restart.
    pub secret: [u8; TICKLOOM_SECRET_BYTES],
    /// Its first seat, or `TICKLOOM_NO_PLAYER`.
    pub player: u8,
    /// Who has paused the match, or `TICKLOOM_NO_PLAYER`.
    pub paused_by: u8,
    /// Whether the relay has been heard lately. The session reconnects by itself.
    pub is_connected: bool,
    /// Whether the phase will never change again.
    pub is_over: bool,
    /// Whether it has also said and heard its last word, and can be destroyed with nothing lost.
    pub is_settled: bool,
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

/// Tells what the match started from, or returns `TICKLOOM_NONE` until the session is in a room.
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

/// Figures for an overlay. Counts run from the session's creation.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomStats {
    /// `sizeof(TickloomStats)`.
    pub struct_size: u32,
    /// The smoothed round trip to the relay.
    pub round_trip_us: u32,
    /// The share of the relay's recent packets that were lost.
    pub loss: f32,
    /// How many ticks the drawn state is past the last seal.
    pub lead: u32,
    /// The input delay in force, in ticks.
    pub input_delay: u32,
    /// Ticks that were run for the first time.
    pub ticks: u64,
    /// Calls of the game's `step`.
    pub steps: u64,
    /// Corrections that restored a snapshot.
    pub rollbacks: u64,
    /// Ticks that were run again.
    pub ticks_resimulated: u64,
    /// How many ticks the latest rollback went back.
    pub rollback_depth: u32,
    /// How many ticks the deepest rollback went back.
    pub max_rollback_depth: u32,
    /// The time spent waiting, in ticks.
    pub ticks_stalled: u64,
    /// Commands that were submitted.
    pub commands_sent: u64,
    /// Those of them that were read back from the log.
    pub commands_applied: u64,
    /// Those of them that run on another tick than they first asked for.
    pub commands_moved: u64,
    /// Desyncs that were mended.
    pub heals: u64,
    /// Connections that were made.
    pub connections: u64,
    /// Datagram bytes sent, without the transport's headers.
    pub bytes_up: u64,
    /// Datagram bytes received, without the transport's headers.
    pub bytes_down: u64,
    /// Datagrams sent.
    pub packets_up: u64,
    /// Datagrams received.
    pub packets_down: u64,
    /// Datagrams that were dropped as malformed.
    pub malformed: u64,
}

/// Gives figures for an overlay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_stats(
    session: Option<&TickloomSession>,
    stats: *mut TickloomStats,
) -> TickloomCode {
    guard_client(session, |client, _| {
        let it = client.stats();
        let it = TickloomStats {
            struct_size: 0,
            round_trip_us: it.round_trip.as_micros().try_into().unwrap_or(u32::MAX),
            loss: it.loss,
            lead: it.lead,
            input_delay: it.input_delay,
            ticks: it.ticks,
            steps: it.steps,
            rollbacks: it.rollbacks,
            ticks_resimulated: it.ticks_resimulated,
            rollback_depth: it.rollback_depth,
            max_rollback_depth: it.max_rollback_depth,
            ticks_stalled: it.ticks_stalled,
            commands_sent: it.commands_sent,
            commands_applied: it.commands_applied,
            commands_moved: it.commands_moved,
            heals: it.heals,
            connections: it.connections,
            bytes_up: it.bytes_up,
            bytes_down: it.bytes_down,
            packets_up: it.packets_up,
            packets_down: it.packets_down,
            malformed: it.malformed,
        };
        // SAFETY: the pointer is the caller's, under the crate's contract.
        unsafe { give(stats, it) }
    })
}

//! Figures for an overlay: of this session's link and work, and of the way to each other player.

use std::time::Duration;

use super::{TickloomSession, guard_client};
use crate::error::{Error, TickloomCode};
use crate::growable::give;
use crate::setup::bits;

pub(super) fn microseconds(time: Duration) -> u32 {
    time.as_micros().try_into().unwrap_or(u32::MAX)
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
    /// Whether the relay's packets have stopped coming, if only for a moment.
    pub has_hiccup: bool,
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
            round_trip_us: microseconds(it.round_trip),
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
            has_hiccup: it.has_hiccup,
        };
        // SAFETY: the pointer is the caller's, under the crate's contract.
        unsafe { give(stats, it) }
    })
}

/// How the way to one other player stands.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomPeer {
    /// `sizeof(TickloomPeer)`.
    pub struct_size: u32,
    /// The round trip to it, on the faster way.
    pub round_trip_us: u32,
    /// Its seats. Bit N is seat N.
    pub seats: u64,
    /// How much the round trip changes from one packet to the next.
    pub jitter_us: u32,
    /// The frame advantage: by how many ticks this session runs ahead of it.
    pub advantage: f32,
    /// Whether the faster way is a direct link.
    pub is_direct: bool,
    /// Whether its packets have stopped reaching the relay, if only for a moment.
    pub has_hiccup: bool,
}

/// Reads one of the other players of a room of up to four machines, or returns `TICKLOOM_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_peer(
    session: Option<&TickloomSession>,
    index: usize,
    peer: *mut TickloomPeer,
) -> TickloomCode {
    guard_client(session, |client, _| {
        let it = client.peers().nth(index).ok_or(Error::NONE)?;
        let it = TickloomPeer {
            struct_size: 0,
            round_trip_us: microseconds(it.round_trip),
            seats: bits(it.seats),
            jitter_us: microseconds(it.jitter),
            advantage: it.advantage,
            is_direct: it.is_direct,
            has_hiccup: it.has_hiccup,
        };
        // SAFETY: the pointer is the caller's, under the crate's contract.
        unsafe { give(peer, it) }
    })
}

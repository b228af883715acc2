//! What a room asks of its host, and what it counts.

use crate::{ConnectionId, DesyncReport};

/// One thing for a room's host to do.
#[derive(Debug)]
pub enum Output<'a> {
    /// Send a datagram.
    Transmit {
        /// On which connection.
        to: ConnectionId,
        /// At most 1,100 bytes.
        datagram: &'a [u8],
    },
    /// Close a connection. The room has forgotten it.
    Close(ConnectionId),
    /// Replace the stored log, which has no entry yet, with one that begins with the room's
    /// [header](crate::Room::header) as the lobby has left it.
    Terms,
    /// Append these whole entries to the stored log.
    Record(&'a [u8]),
    /// Replace the stored seating, which restoring the room needs. It holds the seats' secrets, and
    /// hashes that no player may see yet.
    Seating(Vec<u8>),
    /// The match has started.
    Started,
    /// The match has its result.
    Ended,
    /// The players want to play again. Call [`Room::rematch`](crate::Room::rematch) at once.
    Rematch,
    /// A vote waits for a referee. Admit one.
    RefereeWanted,
    /// Keep this report.
    Report(Box<DesyncReport>),
}

/// What has happened in a room. Every count only rises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RoomStats {
    /// Commands in the log.
    pub commands: u64,
    /// Commands that run on another tick than they asked for.
    pub commands_moved: u64,
    /// Datagrams and requests that were dropped as malformed.
    pub malformed: u64,
    /// Chat messages, pauses and changes of speed that were dropped for their rate.
    pub throttled: u64,
    /// Votes that a majority or a referee decided.
    pub votes_agreed: u64,
    /// Votes that closed with too few ballots.
    pub votes_unchecked: u64,
    /// Ballots that differed from the agreed one.
    pub dissents: u64,
    /// Players who voted with the others again after losing a vote.
    pub heals: u64,
    /// Players whom the room removed.
    pub evictions: u64,
    /// Snapshots sent to clients.
    pub snapshots: u64,
}

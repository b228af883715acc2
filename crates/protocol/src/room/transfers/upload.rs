//! One state on its way from a client to the room, over any number of connections.

use std::time::Duration;

use super::PeerStatus;
use crate::ConnectionId;
use crate::log::StateHash;
use crate::pieces::{Mark, Piece, Unpacker};
use crate::room::roster::MemberId;
use crate::wire::Wanted;

/// How long an upload may take in all. The largest state needs 450 kbit/s for that, uncompressed.
pub(super) const UPLOAD_TIME: Duration = Duration::from_secs(10 * 60);
/// How often a sender may begin. A few bytes can unpack to a whole piece, so this bounds the work
/// that one request can cause.
const MAX_STARTS: u8 = 3;

/// A request for a state, for the room to send.
#[derive(Clone, Copy, Debug)]
pub(in crate::room) struct Ask {
    pub(in crate::room) to: ConnectionId,
    pub(in crate::room) wanted: Wanted,
    pub(in crate::room) max_bytes: usize,
    /// For evidence, the hash in the client's ballot.
    pub(in crate::room) cast: Option<StateHash>,
    pub(in crate::room) after: Mark,
}

/// What a client sends when it is asked for a state.
#[derive(Clone, Copy, Debug)]
pub(in crate::room) enum Answer<'a> {
    /// The state, if it has it.
    Whole(Option<&'a [u8]>),
    Piece(Piece<'a>),
}

impl Answer<'_> {
    pub(in crate::room) fn is_last(&self) -> bool {
        if let Self::Piece(piece) = self { piece.is_last() } else { true }
    }
}

/// Where an upload's sender is.
pub(super) enum Sender<'a> {
    Connected(&'a PeerStatus),
    /// It is on a new connection, and must be asked again.
    Reconnected(Ask),
    Absent,
}

#[derive(Debug)]
pub(super) struct Upload {
    ask: Ask,
    pub(super) member: Option<MemberId>,
    pub(super) began: Duration,
    /// When bytes last came, and how many had come on that connection.
    pub(super) moved_at: Duration,
    uploaded: u64,
    starts: u8,
    pub(super) unpacker: Unpacker,
}

impl Upload {
    pub(super) fn new(now: Duration, ask: Ask, from: &PeerStatus) -> Self {
        let (member, uploaded, unpacker) = (from.member, from.uploaded, Unpacker::default());
        Self { ask, member, began: now, moved_at: now, uploaded, starts: 0, unpacker }
    }

    pub(super) fn connection(&self) -> ConnectionId {
        self.ask.to
    }

    /// Returns whether it is a sound piece, and the next.
    pub(super) fn unpack(&mut self, piece: Piece<'_>) -> bool {
        self.starts = self.starts.saturating_add((piece.index == 0).into());
        self.starts <= MAX_STARTS && self.unpacker.unpack(piece, self.ask.max_bytes).is_ok()
    }

    /// Finds the sender, and notes its progress.
    pub(super) fn watch<'a>(&mut self, now: Duration, peers: &'a [PeerStatus]) -> Sender<'a> {
        if let Some(peer) = peers.iter().find(|peer| peer.id == self.ask.to) {
            if peer.uploaded > self.uploaded {
                (self.uploaded, self.moved_at) = (peer.uploaded, now);
            }
            return Sender::Connected(peer);
        }
        let is_same = |peer: &&PeerStatus| peer.member.is_some() && peer.member == self.member;
        let Some(peer) = peers.iter().find(is_same) else { return Sender::Absent };
        (self.uploaded, self.moved_at) = (peer.uploaded, now);
        self.ask = Ask { to: peer.id, after: self.unpacker.mark(), ..self.ask };
        Sender::Reconnected(self.ask)
    }
}

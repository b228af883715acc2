//! Gathers each side's state after a lost or split vote, for a desync report.

use std::time::Duration;

use super::PeerStatus;
use super::upload::{Answer, Ask, Sender, UPLOAD_TIME, Upload};
use crate::log::StateHash;
use crate::pieces::Mark;
use crate::room::roster::MemberId;
use crate::wire::{RollbackRecord, Wanted};
use crate::{ConnectionId, Side, Tick};

/// A client that keeps desyncing tells nothing new after its first few reports.
const MAX_REPORTS: u32 = 3;
/// How long a side may send nothing.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Default)]
pub(in crate::room) struct Evidence {
    open: Option<Collection>,
    opened: u32,
}

#[derive(Debug)]
struct Collection {
    vote: Tick,
    /// Each with its state's upload, while that is awaited.
    sides: Vec<(Side, Option<Upload>)>,
}

impl Evidence {
    /// Whether another report can be begun now. They are made one at a time.
    pub(in crate::room) fn is_wanted(&self) -> bool {
        self.open.is_none() && self.opened < MAX_REPORTS
    }

    pub(in crate::room) fn is_idle(&self) -> bool {
        self.open.is_none()
    }

    /// Begins a report, and says whom to ask. Each side comes with its connection, if it has one.
    pub(in crate::room) fn begin(
        &mut self,
        now: Duration,
        vote: Tick,
        sides: Vec<(Side, Option<PeerStatus>)>,
        max_bytes: usize,
    ) -> Vec<Ask> {
        let (wanted, mut asks) = (Wanted::Evidence { vote }, Vec::new());
        let sides = sides.into_iter().map(|(side, peer)| {
            let (cast, after) = (Some(side.ballot.hash), Mark::default());
            let upload = peer.map(|peer| {
                let ask = Ask { to: peer.id, wanted, max_bytes, cast, after };
                asks.push(ask);
                Upload::new(now, ask, &peer)
            });
            (side, upload)
        });
        self.open = Some(Collection { vote, sides: sides.collect() });
        self.opened += 1;
        asks
    }

    /// Takes what a side has sent. A state that is not the one that it voted for is left out.
    pub(in crate::room) fn receive(
        &mut self,
        from: ConnectionId,
        vote: Tick,
        answer: Answer<'_>,
        rollbacks: &[u8],
    ) {
        let Some(open) = self.open.as_mut().filter(|open| open.vote == vote) else { return };
        for (side, awaited) in &mut open.sides {
            let Some(upload) = awaited.as_mut().filter(|it| it.connection() == from) else {
                continue;
            };
            let state = match answer {
                Answer::Whole(state) => state.map(<[u8]>::to_vec),
                Answer::Piece(piece) if !upload.unpack(piece) => None,
                Answer::Piece(piece) if piece.is_last() => upload.unpacker.take_whole(),
                Answer::Piece(_) => continue,
            };
            side.state = state.filter(|state| StateHash::of(state) == side.ballot.hash);
            if rollbacks.len() <= RollbackRecord::MAX_BYTES {
                side.rollbacks = rollbacks.to_vec();
            }
            *awaited = None;
        }
    }

    /// Gives up the sides that have stopped, and says which to ask again on a new connection.
    pub(in crate::room) fn watch(
        &mut self,
        now: Duration,
        peers: &[PeerStatus],
        may_return: impl Fn(MemberId) -> bool,
    ) -> Vec<Ask> {
        let mut asks = Vec::new();
        for (_, awaited) in self.open.iter_mut().flat_map(|open| &mut open.sides) {
            awaited.take_if(|upload| {
                match upload.watch(now, peers) {
                    Sender::Reconnected(ask) => asks.push(ask),
                    Sender::Absent if !upload.member.is_some_and(&may_return) => return true,
                    Sender::Connected(_) | Sender::Absent => {}
                }
                now >= (upload.moved_at + PATIENCE).min(upload.began + UPLOAD_TIME)
            });
        }
        asks
    }

    /// The vote and the sides of a report for which nothing more will come.
    pub(in crate::room) fn take_report(&mut self, is_closing: bool) -> Option<(Tick, Vec<Side>)> {
        let is_complete = |open: &Collection| open.sides.iter().all(|(_, it)| it.is_none());
        let Collection { vote, sides } = self.open.take_if(|it| is_closing || is_complete(it))?;
        Some((vote, sides.into_iter().map(|(side, _)| side).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PlayerSet;
    use crate::wire::{Ballot, Device};

    #[test]
    fn rollbacks_are_kept_unless_they_are_too_large() {
        let kept = |state: Option<&[u8]>, size: usize| {
            let (id, tick, mut evidence) = (ConnectionId(1), Tick::new(30), Evidence::default());
            let side = Side {
                players: PlayerSet::EMPTY,
                device: Device::default(),
                ballot: Ballot { tick, hash: StateHash::of(b"cast"), outcome: None },
                upheld: false,
                state: None,
                rollbacks: Vec::new(),
            };
            let peer = PeerStatus {
                id,
                member: None,
                visible: tick,
                takes_pieces: false,
                is_busy: false,
                room: 0,
                uploaded: 0,
                frame_share: 0.0,
                offer: None,
            };
            evidence.begin(Duration::ZERO, tick, vec![(side, Some(peer))], 100);
            evidence.receive(id, tick, Answer::Whole(state), &vec![0; size]);
            evidence.take_report(false).unwrap().1[0].rollbacks.len()
        };
        let most = RollbackRecord::MAX_BYTES;
        assert_eq!([kept(Some(b"cast"), most), kept(None, most)], [most, most]);
        assert_eq!(kept(Some(b"cast"), most + 1), 0);
    }
}

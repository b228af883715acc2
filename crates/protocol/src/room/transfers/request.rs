//! One connection's wish for a snapshot, and how far that has been met.

use std::sync::Arc;
use std::time::Duration;

use super::PeerStatus;
use super::donation::Donation;
use super::snapshot::{Label, Pieces, Snapshot};
use super::transfer::Transfer;
use crate::pieces::Mark;
use crate::{ConnectionId, Tick};

#[derive(Debug)]
pub(super) struct Request {
    pub(super) from: ConnectionId,
    pub(super) at_least: Tick,
    pub(super) since: Duration,
    /// The pieces that it has, or that are on their way to it.
    pub(super) sent: Mark,
    /// The state that it will get, once that is old enough for it to see.
    pub(super) reserved: Option<Arc<Snapshot>>,
}

impl Request {
    /// Sends what there is to send. Returns whether that completes a snapshot.
    pub(super) fn serve(
        &mut self,
        peer: &PeerStatus,
        donations: &[Donation],
        out: &mut Vec<Transfer>,
    ) -> bool {
        let Some(snapshot) = self.reserved.clone() else {
            let suits = |label: Label| (self.at_least..=peer.visible).contains(&label.tick);
            let suitable = donations.iter().filter(|it| it.label.is_some_and(suits));
            let followed = suitable.min_by_key(|it| !it.pieces.begin_with(self.sent));
            if let Some(donation) = followed.filter(|_| peer.takes_pieces) {
                self.pass_on(&donation.pieces, peer, out);
            }
            return false;
        };
        let last_frame = if snapshot.label.tick > peer.visible {
            None
        } else if peer.takes_pieces && !snapshot.pieces.is_empty() {
            self.pass_on(&snapshot.pieces, peer, out).then(|| snapshot.trailer())
        } else {
            (!peer.is_busy).then(|| snapshot.whole())
        };
        last_frame
            .map(|frame| out.push(Transfer::Complete(peer.id, frame, snapshot.label)))
            .is_some()
    }

    /// Returns whether the peer has now been given all of `pieces`.
    fn pass_on(&mut self, pieces: &Pieces, peer: &PeerStatus, out: &mut Vec<Transfer>) -> bool {
        let mut room = peer.room;
        for (frame, mark) in pieces.after(self.sent) {
            if room == 0 {
                return false;
            }
            (room, self.sent) = (room.saturating_sub(frame.len()), *mark);
            out.push(Transfer::Pass(peer.id, frame.clone()));
        }
        true
    }
}

//! One donor's upload of an agreed state, and whether it is still worth waiting for.

use std::time::Duration;

use super::snapshot::{Label, Pieces, Snapshot};
use super::upload::{UPLOAD_TIME, Upload};
use crate::Tick;
use crate::pieces::Piece;

/// How long a donor may send nothing before the next is asked.
const DONOR_QUIET: Duration = Duration::from_secs(4);
/// How long the pieces of a silent donor are kept. A client needs 5 s to give a connection up.
const DONOR_STALL: Duration = Duration::from_secs(15);
/// After this, an upload must keep the pace that completes it within the [`UPLOAD_TIME`].
const HEAD_START: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub(super) struct Donation {
    pub(super) upload: Upload,
    /// The oldest state that it was asked for.
    pub(super) at_least: Tick,
    /// Which state its first piece claims to begin.
    pub(super) label: Option<Label>,
    pub(super) pieces: Pieces,
    /// It is complete, has gone wrong, or is not needed any more.
    pub(super) is_over: bool,
}

impl Donation {
    pub(super) fn new(upload: Upload, at_least: Tick) -> Self {
        Self { upload, at_least, label: None, pieces: Pieces::default(), is_over: false }
    }

    /// Takes a piece. After the last, it returns the state if that is the agreed one.
    pub(super) fn receive(
        &mut self,
        piece: Piece<'_>,
        label: impl FnOnce(&[u8]) -> Option<Label>,
    ) -> Option<Snapshot> {
        let is_sound = self.upload.unpack(piece);
        let unpacker = &mut self.upload.unpacker;
        if piece.index == 0 || !is_sound {
            self.label = label(unpacker.bytes()).filter(|it| is_sound && it.tick >= self.at_least);
        }
        self.is_over = self.label.is_none() || piece.is_last();
        let label = self.label?;
        self.pieces.push(piece, unpacker.mark());
        Snapshot::from_pieces(label, unpacker.take_whole()?, std::mem::take(&mut self.pieces))
    }

    /// Whether it is moving, and may be a state of `at_least` or later.
    pub(super) fn is_promising(&self, now: Duration, at_least: Tick) -> bool {
        now < self.upload.moved_at + DONOR_QUIET && self.label.is_none_or(|it| it.tick >= at_least)
    }

    /// Whether it has stopped, or only trickles. `frame_share` is for a donor that sends no pieces.
    pub(super) fn has_failed(&self, now: Duration, frame_share: f32) -> bool {
        let Upload { began, moved_at, unpacker, .. } = &self.upload;
        let patience = if self.pieces.is_empty() { DONOR_QUIET } else { DONOR_STALL };
        let share = if self.pieces.is_empty() { frame_share } else { unpacker.share() };
        now >= *moved_at + patience
            || now >= *began + HEAD_START + UPLOAD_TIME.mul_f32(share.min(1.0))
    }
}

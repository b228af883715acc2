//! An agreed state, in the forms in which the room sends it.

use std::sync::{Arc, OnceLock};

use crate::codec::Framed;
use crate::log::StateHash;
use crate::pieces::{Mark, Piece};
use crate::room::sequencer::Sequencer;
use crate::room::voting::Agreements;
use crate::wire::Download;
use crate::{PlayerSet, Tick};

/// What the room knows about the agreed state of one tick.
#[derive(Clone, Copy, Debug)]
pub(in crate::room) struct Label {
    pub(in crate::room) tick: Tick,
    /// Where its reader starts in the log.
    pub(in crate::room) offset: usize,
    hash: StateHash,
    defeated: PlayerSet,
}

impl Label {
    /// For the state that begins with these bytes, if a vote has agreed on its tick.
    pub(in crate::room) fn of(
        state: &[u8],
        agreed: &Agreements,
        sequencer: &Sequencer,
    ) -> Option<Self> {
        // The canonical encoding starts with its tick.
        let tick = Tick::new(u32::from_le_bytes(*state.first_chunk()?));
        let hash = agreed.on_tick(tick)?.hash;
        let defeated = sequencer.eliminations().defeated_by(tick);
        Some(Self { tick, offset: sequencer.log().resume_offset(tick), hash, defeated })
    }

    fn frame(self, state: &[u8]) -> Arc<[u8]> {
        let (Self { tick, offset, hash, defeated }, mut frame) = (self, Vec::new());
        Download::Snapshot { tick, hash, offset: offset as u64, state, defeated }
            .put_frame(&mut frame);
        frame.into()
    }
}

/// The pieces of a state as its donor packed them, each with the mark that follows it.
#[derive(Debug, Default)]
pub(super) struct Pieces(Vec<(Arc<[u8]>, Mark)>);

impl Pieces {
    pub(super) fn push(&mut self, piece: Piece<'_>, mark: Mark) {
        let mut frame = Vec::new();
        Download::Piece { piece }.put_frame(&mut frame);
        self.0.truncate(piece.index as usize);
        self.0.push((frame.into(), mark));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a client that has come as far as `mark` has the first of these.
    pub(super) fn begin_with(&self, mark: Mark) -> bool {
        let last = (mark.pieces as usize).checked_sub(1).and_then(|index| self.0.get(index));
        last.is_some_and(|(_, after)| *after == mark)
    }

    /// Those that such a client lacks.
    pub(super) fn after(&self, mark: Mark) -> &[(Arc<[u8]>, Mark)] {
        &self.0[if self.begin_with(mark) { mark.pieces as usize } else { 0 }..]
    }
}

/// A state that has been checked against the agreed hash.
#[derive(Debug)]
pub(super) struct Snapshot {
    pub(super) label: Label,
    /// There are none if its donor sent it whole.
    pub(super) pieces: Pieces,
    state: Vec<u8>,
    whole: OnceLock<Arc<[u8]>>,
}

impl Snapshot {
    pub(super) fn from_whole(label: Label, state: &[u8]) -> Option<Self> {
        (StateHash::of(state) == label.hash).then(|| {
            let whole = label.frame(state).into();
            Self { label, pieces: Pieces::default(), state: Vec::new(), whole }
        })
    }

    pub(super) fn from_pieces(label: Label, state: Vec<u8>, pieces: Pieces) -> Option<Self> {
        (StateHash::of(&state) == label.hash).then(|| Self {
            label,
            pieces,
            state,
            whole: OnceLock::new(),
        })
    }

    /// The frame for a client that gets no pieces.
    pub(super) fn whole(&self) -> Arc<[u8]> {
        self.whole.get_or_init(|| self.label.frame(&self.state)).clone()
    }

    /// The frame that follows its pieces.
    pub(super) fn trailer(&self) -> Arc<[u8]> {
        self.label.frame(&[])
    }
}

//! Sends the states that the relay asks for, a few pieces in each update.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use tickloom_protocol::codec::Framed;
use tickloom_protocol::link::Link;
use tickloom_protocol::log::StateHash;
use tickloom_protocol::pieces::{Mark, Packer};
use tickloom_protocol::wire::{Upload, Wanted};

use super::Failure;

/// The most uploads that may wait. An honest relay asks for two at most.
const MAX_UPLOADS: usize = 4;
/// An update packs one piece for each of these since the last, which takes up to a third of that.
const TIME_FOR_A_PIECE: Duration = Duration::from_millis(1);
const MAX_PIECES_AT_ONCE: u32 = 256;
/// How long an upload that was cut off is kept, for the relay to ask for its rest.
const KEPT_FOR: Duration = Duration::from_secs(60);

/// The relay's request for a state.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ask {
    pub(super) wanted: Wanted,
    pub(super) max_bytes: u64,
    pub(super) cast: Option<StateHash>,
    pub(super) pieces: Option<Mark>,
}

#[derive(Default)]
pub(super) struct Uploads {
    /// The requests that wait. They are answered after the verdicts before them.
    asks: Vec<Ask>,
    /// The answers that are one frame each, and have not been sent.
    frames: Vec<Arc<[u8]>>,
    /// The agreed state comes first, since a player waits for it.
    states: Vec<PiecewiseUpload>,
    /// Where a dishonest player of the fault campaign collects the requests for the agreed state.
    pub(super) diverted: Option<Vec<Ask>>,
}

struct PiecewiseUpload {
    wanted: Wanted,
    packer: Packer,
    rollbacks: Vec<u8>,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Sending,
    /// The link has every piece, but may yet be lost with them.
    Sent,
    CutOff {
        at: Duration,
    },
}

impl Uploads {
    pub(super) fn handle_ask(&mut self, ask: Ask) -> Result<(), Failure> {
        let sending = self.states.iter().filter(|it| it.stage == Stage::Sending).count();
        if self.asks.len() + self.frames.len() + sending >= MAX_UPLOADS {
            return Err(Failure::protocol("it asks for states without end"));
        }
        let diverted = self.diverted.as_mut().filter(|_| ask.wanted == Wanted::Agreed);
        diverted.unwrap_or(&mut self.asks).push(ask);
        Ok(())
    }

    /// Cuts the agreed state short.
    pub(super) fn handle_stop(&mut self) {
        let wanted = Wanted::Agreed;
        let unanswered = self.asks.extract_if(.., |ask| ask.wanted == wanted).count();
        let dropped = self.states.extract_if(.., |it| it.wanted == wanted);
        for _ in 0..unanswered + dropped.filter(|it| it.stage == Stage::Sending).count() {
            self.frames.push(frame(&Upload::State { wanted, state: None, rollbacks: &[] }));
        }
    }

    pub(super) fn handle_new_connection(&mut self, now: Duration) {
        self.asks.clear();
        self.frames.clear();
        self.states.iter_mut().for_each(|upload| upload.stage = Stage::CutOff { at: now });
    }

    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.asks.is_empty() && self.frames.is_empty() && self.states.is_empty()
    }

    pub(super) fn has_asks(&self) -> bool {
        !self.asks.is_empty()
    }

    /// Prepares the answers, in order. `encode` gives the state, if the client has it, and its rollbacks.
    pub(super) fn answer(
        &mut self,
        mut encode: impl FnMut(&Ask) -> Poll<(Option<Packer>, Vec<u8>)>,
    ) {
        while let Some(&ask) = self.asks.first() {
            let (wanted, stage) = (ask.wanted, Stage::Sending);
            let earlier = self.states.extract_if(.., |it| it.wanted == wanted).last();
            let resumed = earlier.zip(ask.pieces).and_then(|(mut earlier, mark)| {
                earlier.packer.seek(mark).then_some(PiecewiseUpload { stage, ..earlier })
            });
            if let Some(resumed) = resumed {
                self.states.push(resumed);
            } else {
                let Poll::Ready((packer, rollbacks)) = encode(&ask) else { return };
                match packer.filter(|packer| packer.state().len() as u64 <= ask.max_bytes) {
                    Some(packer) if ask.pieces.is_some() => {
                        self.states.push(PiecewiseUpload { wanted, packer, rollbacks, stage });
                    }
                    whole => {
                        let (state, rollbacks) =
                            (whole.as_ref().map(Packer::state), &rollbacks[..]);
                        self.frames.push(frame(&Upload::State { wanted, state, rollbacks }));
                    }
                }
            }
            self.asks.remove(0);
            self.states.sort_by_key(|it| (it.stage != stage, it.wanted != Wanted::Agreed));
            self.states.truncate(MAX_UPLOADS);
        }
    }

    /// Gives the link as much as it can use, `elapsed` after the last update.
    pub(super) fn send(&mut self, now: Duration, elapsed: Duration, link: &mut Link) {
        self.states.retain(|upload| match upload.stage {
            Stage::Sending => true,
            Stage::Sent => !link.is_bulk_delivered(),
            Stage::CutOff { at } => now < at + KEPT_FOR,
        });
        while !self.frames.is_empty() && link.bulk_room() > 0 {
            link.send_bulk(self.frames.remove(0));
        }
        let pieces =
            (elapsed.div_duration_f32(TIME_FOR_A_PIECE) as u32).clamp(1, MAX_PIECES_AT_ONCE);
        for _ in 0..pieces {
            let next = self.states.iter_mut().find(|upload| upload.stage == Stage::Sending);
            let Some(upload) = next.filter(|_| link.bulk_room() > 0) else { return };
            let piece = upload.packer.pack().expect("it is sent once the last piece is packed");
            let mut rollbacks = &[][..];
            if piece.is_last() {
                (rollbacks, upload.stage) = (&upload.rollbacks, Stage::Sent);
            }
            link.send_bulk(frame(&Upload::Piece { wanted: upload.wanted, piece, rollbacks }));
        }
    }
}

pub(super) fn frame(upload: &Upload<'_>) -> Arc<[u8]> {
    let mut frame = Vec::new();
    upload.put_frame(&mut frame);
    frame.into()
}

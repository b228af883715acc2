//! All that the vote knows about one player, and the part of it that outlives the relay.

use std::time::Duration;

use super::ballots::{Ballots, Cast};
use super::strikes::Strikes;
use super::withholding::Progress;
use crate::codec::wire_struct;
use crate::{PlayerSet, Tick};

#[derive(Debug, Default)]
pub(super) struct Voter {
    pub(super) ballots: Ballots,
    pub(super) strikes: Strikes,
    pub(super) progress: Progress,
    /// The defeats that its right ballots have reported.
    pub(super) defeats: PlayerSet,
    /// For how long the end that it has reported has been undecided.
    pub(super) unanswered_for: Duration,
    pub(super) can_rerun: bool,
}

/// What a restarted relay must know of a voter. A client repeats its open ballots when it
/// reconnects, but one that has reported the end need never come back.
///
/// It does not change while the player keeps up and agrees, so an ordinary match rarely stores it.
#[derive(Clone, Debug, Default)]
pub(in crate::room) struct VoterRecord {
    strikes: Strikes,
    progress: Option<Progress>,
    defeats: PlayerSet,
    reported_end: Option<Cast>,
    unanswered_for: Duration,
}

wire_struct!(VoterRecord { strikes, progress, defeats, reported_end, unanswered_for });

impl Voter {
    pub(super) fn record(&self) -> VoterRecord {
        VoterRecord {
            strikes: self.strikes,
            progress: self.progress.is_behind().then_some(self.progress),
            defeats: self.defeats,
            reported_end: self.ballots.reported_end().cloned(),
            unanswered_for: self.unanswered_for,
        }
    }

    /// Takes up a record. A player that was not behind had voted through `kept_up_to` at least.
    pub(super) fn restore(
        &mut self,
        record: VoterRecord,
        kept_up_to: Tick,
        is_open: impl FnOnce(&Cast) -> bool,
    ) {
        let VoterRecord { strikes, progress, defeats, reported_end, unanswered_for } = record;
        (self.strikes, self.defeats, self.unanswered_for) = (strikes, defeats, unanswered_for);
        self.progress = progress.unwrap_or(Progress::new(kept_up_to));
        if let Some(report) = reported_end.filter(is_open) {
            self.ballots.cast(report);
        }
    }
}

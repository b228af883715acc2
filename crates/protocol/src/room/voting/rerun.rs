//! A split vote whose sides have been asked to run the span again.
//!
//! A glitch does not strike twice, so the side that had one comes back with the other's hash.

use std::time::Duration;

use super::ballots::Cast;
use crate::Tick;
use crate::room::roster::MemberId;
use crate::wire::Ballot;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Answer {
    Asked,
    /// The client has gone back. Its ballots from here on are from the second run.
    Running,
}

#[derive(Debug)]
pub(super) struct Rerun {
    pub(super) vote: Tick,
    /// What each side cast the first time.
    pub(super) first_ballots: Vec<(MemberId, Ballot)>,
    awaited: Vec<(MemberId, Answer)>,
    time_left: Duration,
}

impl Rerun {
    pub(super) fn new(
        vote: Tick,
        first_ballots: Vec<(MemberId, Ballot)>,
        asked: &[MemberId],
        patience: Duration,
    ) -> Self {
        let awaited = asked.iter().map(|&member| (member, Answer::Asked)).collect();
        Self { vote, first_ballots, awaited, time_left: patience }
    }

    pub(super) fn is_under_way(&self) -> bool {
        !self.awaited.is_empty()
    }

    /// Whether `member` must be asked again if it reconnects.
    pub(super) fn awaits(&self, member: MemberId) -> bool {
        self.awaited.iter().any(|&(awaited, _)| awaited == member)
    }

    pub(super) fn note_start(&mut self, member: MemberId) {
        for (_, answer) in self.awaited.iter_mut().filter(|(awaited, _)| *awaited == member) {
            *answer = Answer::Running;
        }
    }

    /// Returns whether this ballot was the member's answer.
    pub(super) fn note_ballot(&mut self, member: MemberId, cast: &Cast) -> bool {
        let has_arrived = cast.vote >= self.vote || cast.is_final;
        let is_answer = has_arrived && self.awaited.contains(&(member, Answer::Running));
        if is_answer {
            self.forget(member);
        }
        is_answer
    }

    pub(super) fn forget(&mut self, member: MemberId) {
        self.awaited.retain(|&(awaited, _)| awaited != member);
    }

    /// Lets time pass. Returns whether it has just stopped waiting for those who have not answered.
    pub(super) fn wait(&mut self, elapsed: Duration) -> bool {
        self.time_left = self.time_left.saturating_sub(elapsed);
        self.time_left.is_zero() && !std::mem::take(&mut self.awaited).is_empty()
    }
}

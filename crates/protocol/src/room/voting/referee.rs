//! The referee's ballots, and the timer that says whether it is still worth waiting for.

use std::time::Duration;

use super::ballots::{Ballots, Cast};
use crate::{Tick, limits};

/// How long one referee may take to arrive, and then to cast each ballot.
const PATIENCE: Duration = Duration::from_secs(20);

/// Whether a referee's ballot can be waited for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Availability {
    /// The relay has never had one for this match.
    Absent,
    Expected,
    /// One was called and did not answer in time, so another is being called.
    Late,
    /// None has answered for [`limits::REFEREE_OUTAGE`].
    Lost,
}

#[derive(Debug, Default)]
pub(super) struct Referee {
    pub(super) ballots: Ballots,
    /// It stays set, since referees restart and reconnect like anything else.
    pub(super) is_expected: bool,
    /// The latest vote that any referee has ruled on.
    ruled: Tick,
    appeal: Option<Appeal>,
}

#[derive(Debug)]
struct Appeal {
    /// The latest vote that waits for a ruling.
    vote: Tick,
    /// Since the last ballot, or the last call.
    silent_for: Duration,
    /// Since the last new ruling. A referee that starts over repeats old ones first.
    unanswered_for: Duration,
    is_late: bool,
}

impl Referee {
    pub(super) fn availability(&self) -> Availability {
        match &self.appeal {
            _ if !self.is_expected => Availability::Absent,
            Some(it) if it.unanswered_for >= limits::REFEREE_OUTAGE => Availability::Lost,
            Some(it) if it.is_late => Availability::Late,
            _ => Availability::Expected,
        }
    }

    /// Whether a ruling is on its way, so that no vote should be given up as unchecked yet.
    pub(super) fn is_awaited(&self) -> bool {
        self.appeal.as_ref().is_some_and(|appeal| !appeal.is_late)
    }

    /// Asks for a ruling on `vote`. Returns whether a referee must be called.
    pub(super) fn appeal(&mut self, vote: Tick) -> bool {
        let has_ended = self.ballots.reported_end().is_some();
        match &mut self.appeal {
            _ if vote <= self.ruled || has_ended => return false,
            Some(appeal) => {
                appeal.vote = appeal.vote.max(vote);
                return false;
            }
            None => {}
        }
        let (silent_for, unanswered_for) = (Duration::ZERO, Duration::ZERO);
        self.appeal = Some(Appeal { vote, silent_for, unanswered_for, is_late: false });
        true
    }

    /// Takes a ruling. One on a vote through `settled` only shows that the referee is alive.
    pub(super) fn cast(&mut self, cast: Cast, settled: Tick) {
        let is_news = cast.vote > self.ruled.max(settled);
        if let Some(appeal) = &mut self.appeal {
            appeal.silent_for = Duration::ZERO;
            if is_news {
                (appeal.unanswered_for, appeal.is_late) = (Duration::ZERO, false);
            }
        }
        if cast.vote > settled {
            self.appeal.take_if(|appeal| appeal.vote <= cast.vote || cast.is_final);
            self.ruled = self.ruled.max(cast.vote);
            self.ballots.cast(cast);
        }
    }

    /// The votes through `vote` need no ruling any more.
    pub(super) fn settle(&mut self, vote: Tick) {
        self.ballots.forget_through(vote);
        self.appeal.take_if(|appeal| appeal.vote <= vote);
    }

    /// Lets time pass. Returns whether the referee has been silent for too long, and must be replaced.
    pub(super) fn wait(&mut self, elapsed: Duration) -> bool {
        let Some(appeal) = &mut self.appeal else { return false };
        appeal.unanswered_for += elapsed;
        appeal.silent_for += elapsed;
        let has_failed = appeal.silent_for >= PATIENCE;
        if has_failed {
            (appeal.silent_for, appeal.is_late) = (Duration::ZERO, true);
        }
        has_failed
    }

    /// Whether its ballots show that the match did not end as `report` says.
    pub(super) fn refutes(&self, report: &Cast) -> bool {
        let ruling = self.ballots.position(report.vote).cast();
        ruling.map_or(self.ruled > report.vote, |ruling| ruling.ballot != report.ballot)
    }
}

//! Collects ballots, calls the referee, and logs verdicts.

use std::collections::VecDeque;
use std::time::Duration;

use super::member::{Member, MemberId};
use super::poll::{Circumstances, Decision, Poll, Referee, Voter, is_final};
use super::requests::Malformed;
use super::{Output, Room};
use crate::log::{Basis, Entry, StateHash, Verdict};
use crate::wire::Ballot;
use crate::{Ending, Header, Tick, limits};

/// The most undecided votes that are kept for late ballots.
const MAX_POLLS: usize = 1024;
/// How long a referee may take to arrive, and then to cast each ballot.
const REFEREE_PATIENCE: Duration = Duration::from_secs(20);

/// A hash that a vote settled on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Agreement {
    pub(super) tick: Tick,
    pub(super) hash: StateHash,
    pub(super) basis: Basis,
}

#[derive(Debug, Default)]
pub(super) struct Votes {
    /// The undecided votes after `settled`, by tick.
    polls: VecDeque<Poll>,
    /// The decided ones, by tick.
    agreements: Vec<Agreement>,
    /// The latest vote that was decided. An agreed state makes every earlier question moot.
    pub(super) settled: Tick,
    last_tick: Tick,
    /// An emptied poll, kept for its memory.
    spare: Option<Poll>,
    pub(super) voters_changed: bool,
    referee_available: bool,
    /// Since when a referee's next ballot has been awaited.
    awaiting_referee: Option<Duration>,
    /// The match's clock when overdue ballots were last counted.
    watched_at: Duration,
}

impl Votes {
    pub(super) fn new(header: &Header) -> Self {
        Self { settled: header.first_tick(), last_tick: header.last_tick(), ..Self::default() }
    }

    pub(super) fn record(&mut self, vote: Tick, agreement: Agreement) {
        self.settled = vote;
        self.agreements.push(agreement);
    }

    /// The agreement on the state at exactly `tick`.
    pub(super) fn agreement_on(&self, tick: Tick) -> Option<Agreement> {
        let index = self.agreements.binary_search_by_key(&tick, |agreement| agreement.tick);
        Some(self.agreements[index.ok()?])
    }

    pub(super) fn latest(&self) -> Option<Agreement> {
        self.agreements.last().copied()
    }

    /// Whether a member's latest ballot says that the match is over, and is still undecided.
    pub(super) fn has_reported_end(&self, member: MemberId) -> bool {
        let mut ballots = self.polls.iter().rev().flat_map(|poll| &poll.ballots);
        let latest = ballots.find(|(caster, _)| *caster == member);
        latest.is_some_and(|(_, ballot)| is_final(ballot, self.last_tick))
    }
}

/// The time on the match's clock at which the vote on `tick` closes.
pub(super) fn deadline(header: &Header, tick: Tick) -> Duration {
    header.rate().time_of(tick) + header.rules.grace + limits::VOTE_WINDOW
}

impl Room {
    /// Says whether the host can bring a referee when asked. Without one, a split is a dispute.
    pub fn set_referee_available(&mut self, available: bool) {
        self.votes.referee_available = available;
    }

    pub(super) fn take_ballot(&mut self, voter: Voter, ballot: Ballot) -> Result<(), Malformed> {
        let vote = self.header.vote_at_or_after(ballot.tick);
        let is_sealed = self.header.first_tick() < ballot.tick && ballot.tick <= self.sealed;
        if !is_sealed || (ballot.tick != vote && ballot.outcome.is_none()) {
            return Err(Malformed);
        }
        match voter {
            Voter::Referee => {
                self.votes.awaiting_referee = self.votes.awaiting_referee.map(|_| self.now);
            }
            Voter::Member(id) => {
                self.note_progress(id, vote);
            }
        }

        if vote > self.votes.settled && self.is_playing() {
            self.open_poll(vote).cast(voter, ballot);
            self.review(vote);
        } else if let Voter::Member(id) = voter {
            self.compare_late_ballot(id, vote, ballot);
        }
        Ok(())
    }

    fn open_poll(&mut self, vote: Tick) -> &mut Poll {
        let (votes, last_tick) = (&mut self.votes, self.header.last_tick());
        let find = |polls: &VecDeque<Poll>| polls.binary_search_by_key(&vote, |poll| poll.tick);
        if find(&votes.polls).is_err() && votes.polls.len() >= MAX_POLLS {
            let oldest = votes.polls.iter().position(|poll| !poll.has_final_ballot(last_tick));
            votes.polls.remove(oldest.unwrap_or(0));
        }
        let index = find(&votes.polls).unwrap_or_else(|index| {
            let ballots = votes.spare.take().unwrap_or_default().ballots;
            votes.polls.insert(index, Poll { tick: vote, ballots, ..Poll::default() });
            index
        });
        &mut votes.polls[index]
    }

    fn compare_late_ballot(&mut self, id: MemberId, vote: Tick, ballot: Ballot) {
        // The last vote's state may be from between two votes.
        let last = self.votes.latest().filter(|_| vote == self.votes.settled);
        let Some(agreement) = last.or_else(|| self.votes.agreement_on(vote)) else { return };
        // Once the result stands, the state is all that is left to compare.
        let outcome = ballot.outcome.clone().filter(|_| !self.is_playing());
        let agreed = Ballot { tick: agreement.tick, hash: agreement.hash, outcome };
        if ballot == agreed {
            self.note_win(id, vote);
        } else if agreement.basis != Basis::Alone {
            self.open_inquiry(vote, &[(id, ballot)], None, Some(&agreed));
            self.note_loss(id, vote, agreement.tick);
        }
    }

    fn review(&mut self, vote: Tick) {
        let Ok(index) = self.votes.polls.binary_search_by_key(&vote, |poll| poll.tick) else {
            return;
        };
        let poll = &self.votes.polls[index];
        let ends_match = poll.has_final_ballot(self.header.last_tick());
        let has_skipped = |(id, member): &(MemberId, &Member)| {
            member.record.reached > vote && poll.ballots.iter().all(|(caster, _)| caster != id)
        };
        // By then, whoever has not answered a reported end has been removed, unless it is playing
        // for time.
        let patience = 2 * (self.header.rules.seat_hold + limits::WITHHOLDING);
        let is_stalemate =
            ends_match && self.clock.time() >= deadline(&self.header, vote) + patience;
        let given = Circumstances {
            voters: self.holders().count(),
            skipped: if ends_match { self.holders().filter(has_skipped).count() } else { 0 },
            last_tick: self.header.last_tick(),
            is_overdue: self.clock.time() >= deadline(&self.header, vote),
            always_referee: self.header.rules.always_referee,
            referee: self.referee_for(poll),
        };
        let (members, poll) = (&self.members, &mut self.votes.polls[index]);
        poll.ballots.retain(|(id, _)| members.get(id).is_some_and(|member| member.holds_seats()));

        let decision = match poll.decide(given) {
            Decision::Unchecked if is_stalemate => Decision::Disputed,
            decision => decision,
        };
        match decision {
            Decision::Wait => {}
            Decision::Appeal => {
                poll.appealed = true;
                if self.votes.awaiting_referee.is_none() {
                    self.call_referee();
                }
            }
            Decision::Unchecked if poll.lapsed => {}
            Decision::Unchecked => {
                poll.lapsed = true;
                self.stats.votes_unchecked += 1;
                if vote <= self.sealed {
                    self.append(&Entry::Verdict { tick: vote, verdict: Verdict::Unchecked });
                }
            }
            Decision::Agreed(ballot, basis) => self.agree(index, &ballot, basis),
            Decision::Disputed => {
                let poll = std::mem::take(poll);
                self.votes.polls.clear();
                let tick = vote.min(self.sealed);
                self.append(&Entry::Verdict { tick, verdict: Verdict::Disputed });
                self.open_inquiry(vote, &poll.ballots, poll.ruling.as_ref(), None);
                self.cut_short(Ending::Disputed, None);
            }
        }
    }

    fn referee_for(&self, poll: &Poll) -> Referee {
        let is_attached = || self.peers.iter().any(|peer| peer.is_referee() && peer.is_open());
        if poll.appealed && self.votes.awaiting_referee.is_none() {
            Referee::Silent
        } else if poll.appealed || self.votes.referee_available || is_attached() {
            Referee::Available
        } else {
            Referee::Absent
        }
    }

    fn call_referee(&mut self) {
        self.votes.awaiting_referee = Some(self.now);
        if !self.peers.iter().any(|peer| peer.is_referee() && peer.is_open()) {
            self.pending.push_back(Output::RefereeWanted);
        }
    }

    fn agree(&mut self, index: usize, agreed: &Ballot, basis: Basis) {
        let Some(mut poll) = self.votes.polls.drain(..=index).next_back() else { return };
        let Ballot { tick, hash, .. } = *agreed;
        self.votes.record(poll.tick, Agreement { tick, hash, basis });
        self.stats.votes_agreed += u64::from(basis != Basis::Alone);
        self.append(&Entry::Verdict { tick, verdict: Verdict::Agreed { hash, basis } });

        if poll.ballots.iter().any(|(_, ballot)| ballot != agreed) {
            self.open_inquiry(poll.tick, &poll.ballots, poll.ruling.as_ref(), Some(agreed));
        }
        let ends_match = is_final(agreed, self.header.last_tick());
        for (id, ballot) in poll.ballots.drain(..) {
            if ballot == *agreed {
                self.note_win(id, poll.tick);
            } else if ends_match {
                self.log_dissent(id, poll.tick, tick);
            } else {
                self.note_loss(id, poll.tick, tick);
            }
        }
        self.votes.spare = Some(poll);

        if ends_match {
            let on_time = tick == self.header.last_tick();
            let ending = if on_time { Ending::TimeLimit } else { Ending::Finished };
            self.end(tick, ending, agreed.outcome.clone());
        }
    }

    pub(super) fn watch_votes(&mut self) {
        let elapsed = self.clock.time().saturating_sub(self.votes.watched_at);
        self.votes.watched_at = self.clock.time();
        if !self.is_playing() {
            return;
        }
        self.watch_referee();
        let review_all = std::mem::take(&mut self.votes.voters_changed);
        let mut next = 0;
        while let Some(poll) = self.votes.polls.get(next).filter(|_| self.is_playing()) {
            let vote = poll.tick;
            if review_all || !poll.lapsed || poll.has_final_ballot(self.header.last_tick()) {
                self.review(vote);
            }
            next = self.votes.polls.partition_point(|poll| poll.tick <= vote);
        }
        self.watch_withholders(elapsed.min(Duration::from_secs(1)));
    }

    fn watch_referee(&mut self) {
        let Some(since) = self.votes.awaiting_referee else { return };
        if self.votes.polls.iter().all(|poll| !poll.appealed || poll.ruling.is_some()) {
            self.votes.awaiting_referee = None;
        } else if self.now >= since + REFEREE_PATIENCE {
            self.votes.awaiting_referee = None;
            self.votes.voters_changed = true;
            for peer in self.peers.iter_mut().filter(|peer| peer.is_referee()) {
                peer.link.close(Some(crate::wire::Farewell::Done));
            }
        }
    }
}

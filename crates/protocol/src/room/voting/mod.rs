//! The vote: a state machine that compares the players' hashes, and judges who is right.
//!
//! Ballots and the time go in, and [`Voting::poll`] says what should happen. It touches no log,
//! connection or seat, and it decides the next vote only once all that followed from the last has
//! been taken. So the room is never changed in the middle of a count.

mod agreements;
mod ballots;
mod defeats;
mod effect;
mod referee;
mod rerun;
mod schedule;
mod strikes;
mod tally;
#[cfg(test)]
mod tests;
mod verdicts;
mod voter;
mod withholding;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

pub(super) use self::agreements::{Agreement, Agreements};
use self::ballots::Cast;
pub(super) use self::defeats::Defeats;
pub(super) use self::effect::{Desync, Effect};
use self::referee::{Availability, Referee};
use self::rerun::Rerun;
use self::schedule::Schedule;
use self::voter::Voter;
pub(super) use self::voter::VoterRecord;
pub(super) use self::withholding::Activity;
use self::withholding::Progress;
use super::roster::MemberId;
use crate::log::{Entry, Verdict};
use crate::wire::Ballot;
use crate::{Header, Offence, PlayerSet, Presence, Rules, Tick, limits};

/// Where the match stands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    /// The match's clock. It stops for pauses, and so do all of the vote's timers.
    pub(super) time: Duration,
    pub(super) sealed: Tick,
}

/// Whose ballot it is.
#[derive(Clone, Copy, Debug)]
pub(super) enum Caster {
    Member(MemberId),
    Referee,
}

#[derive(Debug)]
pub(super) struct Voting {
    schedule: Schedule,
    rules: Rules,
    voters: BTreeMap<MemberId, Voter>,
    referee: Referee,
    agreements: Agreements,
    defeats: Defeats,
    /// The log says that no vote through this one was decided in time. It only rises, so a vote
    /// costs the log one such entry, whatever is cast in it.
    lapsed: Tick,
    /// At most one for each agreement, so that nobody can keep the others running a span for ever.
    rerun: Option<Rerun>,
    someone_left: bool,
    is_halted: bool,
    /// Nothing is decided any more. Late ballots are still compared, so that their casters can heal.
    is_over: bool,
    /// The votes to count again, in order. Each has a ballot, which bounds them.
    recounts: VecDeque<Tick>,
    effects: VecDeque<Effect>,
}

impl Voting {
    pub(super) fn new(header: &Header) -> Self {
        Self {
            schedule: Schedule::new(header),
            rules: header.rules.clone(),
            voters: BTreeMap::new(),
            referee: Referee::default(),
            agreements: Agreements::new(header.first_tick()),
            defeats: Defeats { agreed: header.defeated_at_start(), ..Defeats::default() },
            lapsed: header.first_tick(),
            rerun: None,
            someone_left: !header.occupancy_at_start().left().is_empty(),
            is_halted: false,
            is_over: false,
            recounts: VecDeque::new(),
            effects: VecDeque::new(),
        }
    }

    /// The next thing that should happen. Call it until it is `None`, after every other call.
    #[inline]
    pub(super) fn poll(&mut self, now: Moment) -> Option<Effect> {
        while self.effects.is_empty()
            && let Some(vote) = self.recounts.pop_front()
        {
            self.count(vote, now);
        }
        self.effects.pop_front()
    }

    /// Whether all that followed from the last count has been taken.
    pub(super) fn is_between_counts(&self) -> bool {
        self.effects.is_empty()
    }

    /// Gives a member a vote, or notes that it is back on a new connection.
    pub(super) fn admit(&mut self, member: MemberId, can_rerun: bool) {
        let progress = Progress::new(self.agreements.settled());
        let voter = self.voters.entry(member).or_insert(Voter { progress, ..Voter::default() });
        voter.can_rerun = can_rerun;
        if let Some(rerun) = self.rerun.as_ref().filter(|rerun| rerun.awaits(member)) {
            self.effects.push_back(Effect::Rerun { member, vote: rerun.vote });
        }
    }

    /// Takes a member's vote away, with its ballots.
    pub(super) fn remove(&mut self, member: MemberId) {
        if self.voters.remove(&member).is_some() {
            self.rerun.iter_mut().for_each(|rerun| rerun.forget(member));
            self.recount_all();
        }
    }

    /// Notes that a player has left since the match began.
    pub(super) fn note_departure(&mut self) {
        self.someone_left = true;
    }

    /// Notes that the relay has a referee for this match.
    pub(super) fn expect_referee(&mut self) {
        self.referee.is_expected = true;
    }

    /// Makes `tick` the match's last, and the vote on it the closing one.
    pub(super) fn halt(&mut self, tick: Tick) {
        self.schedule.halt(tick);
        self.is_halted = true;
    }

    /// Stops deciding, since the match has its result.
    pub(super) fn close(&mut self) {
        self.is_over = true;
    }

    /// Takes a ballot. Returns `false`, and drops it, if no honest client could have cast it.
    #[must_use]
    pub(super) fn cast(
        &mut self,
        caster: Caster,
        ballot: Ballot,
        defeated: PlayerSet,
        now: Moment,
    ) -> bool {
        if !self.schedule.allows(&ballot, now.sealed) {
            return false;
        }
        let (vote, is_final) =
            (self.schedule.vote_of(ballot.tick), self.schedule.is_final(&ballot));
        let cast = Cast { vote, ballot, defeated, is_final };
        match caster {
            Caster::Member(member) => self.cast_as_member(member, cast, now),
            Caster::Referee => {
                self.hear_late_ruling(&cast);
                self.referee.cast(cast, self.agreements.settled());
                self.recount(vote);
            }
        }
        true
    }

    fn cast_as_member(&mut self, member: MemberId, cast: Cast, now: Moment) {
        let Some(voter) = self.voters.get_mut(&member) else { return };
        let vote = cast.vote;
        voter.progress.note_ballot(vote, &self.schedule);
        let answered = self.rerun.as_mut().and_then(|rerun| {
            (rerun.note_ballot(member, &cast) && !rerun.is_under_way()).then_some(rerun.vote)
        });
        if vote <= self.agreements.settled() || self.is_over {
            self.compare_late_ballot(member, &cast, now);
        } else {
            let reported = voter.ballots.reported_end().cloned();
            voter.ballots.cast(cast);
            if voter.ballots.reported_end() != reported.as_ref() {
                self.effects.push_back(Effect::Store(member));
            }
            self.recount(vote);
        }
        answered.into_iter().for_each(|vote| self.recount(vote));
    }

    /// Notes that a member has gone back to run the span up to `vote` again, as it was asked to.
    pub(super) fn note_rerun(&mut self, member: MemberId, vote: Tick) {
        if let Some(rerun) = self.rerun.as_mut().filter(|rerun| rerun.vote == vote) {
            rerun.note_start(member);
        }
    }

    /// Notes that a member has begun to load a state: a snapshot, or the match's first.
    pub(super) fn note_load(&mut self, member: MemberId) {
        self.voters.entry(member).and_modify(|voter| voter.progress.note_load());
    }

    /// Notes that a member's client goes on from the state at `tick`.
    pub(super) fn note_rewind(&mut self, member: MemberId, tick: Tick) {
        self.voters.entry(member).and_modify(|voter| voter.progress.note_rewind(tick));
    }

    /// Lets `elapsed` pass on the match's clock.
    pub(super) fn wait(
        &mut self,
        elapsed: Duration,
        now: Moment,
        activity: impl Fn(MemberId) -> Activity,
    ) {
        if self.is_over {
            return;
        }
        if self.referee.wait(elapsed) {
            self.effects.extend([Effect::DismissReferees, Effect::CallReferee]);
            self.recount_all();
        }
        if self.rerun.as_mut().is_some_and(|rerun| rerun.wait(elapsed)) {
            self.recount_all();
        }
        if let Some(ruling) = self.referee.ballots.reported_end() {
            self.recount(ruling.vote);
        }
        let mut vote = self.lapsed;
        while !self.referee.is_awaited()
            && let Some(next) = self.vote_after(vote)
            && self.schedule.is_overdue(next, now.time)
        {
            vote = next;
            self.recount(vote);
        }

        let mut next = MemberId::FIRST;
        while let Some((&member, _)) = self.voters.range(next..).next() {
            next = member.successor();
            if let Some(presence) = self.wait_for(member, elapsed, now, activity(member)) {
                self.expel(member, presence);
            }
        }
    }

    /// Lets time pass for one voter. Returns how it must leave, if it must.
    fn wait_for(
        &mut self,
        member: MemberId,
        elapsed: Duration,
        now: Moment,
        activity: Activity,
    ) -> Option<Presence> {
        let reported = self.reported_end(member).map(|report| report.vote);
        let (schedule, voter) = (&self.schedule, self.voters.get_mut(&member)?);
        if let Some(vote) = reported {
            voter.unanswered_for = voter.unanswered_for.saturating_add(elapsed);
            self.recount(vote);
            return None;
        }
        voter.unanswered_for = Duration::ZERO;
        // One whose end the referee has refuted can cast no more until a verdict heals it.
        let is_refuted = voter.ballots.reported_end().is_some();
        let activity = if is_refuted { Activity::Away } else { activity };
        // One who has voted on the last tick and taken that back owes that ballot still.
        let owed = schedule.next_after(voter.progress.voted()).unwrap_or(now.sealed);
        if schedule.is_overdue(owed, now.time) {
            voter.progress.wait(elapsed, activity);
        }
        let (progress, hold) = (voter.progress, self.rules.seat_hold);
        if !self.rules.never_evict && progress.withholds(schedule, Duration::ZERO) {
            Some(Presence::Evicted(Offence::WithheldVotes))
        } else {
            let is_out = progress.withholds(schedule, hold) || progress.stays_away(hold);
            is_out.then_some(Presence::TimedOut)
        }
    }

    fn expel(&mut self, member: MemberId, presence: Presence) {
        self.remove(member);
        self.note_departure();
        self.effects.push_back(Effect::Remove { member, presence });
    }

    fn recount(&mut self, vote: Tick) {
        if let Err(index) = self.recounts.binary_search(&vote) {
            self.recounts.insert(index, vote);
        }
    }

    fn recount_all(&mut self) {
        let mut vote = self.agreements.settled();
        while let Some(next) = self.vote_after(vote) {
            vote = next;
            self.recount(vote);
        }
    }

    /// The first vote after `vote` in which a player has a ballot, or the referee its final one.
    fn vote_after(&self, vote: Tick) -> Option<Tick> {
        let ruled_end = self.referee.ballots.reported_end().map(|ruling| ruling.vote);
        let cast = self.voters.values().filter_map(|voter| voter.ballots.vote_after(vote));
        cast.chain(ruled_end.filter(|&end| end > vote)).min()
    }

    fn reported_end(&self, member: MemberId) -> Option<&Cast> {
        let report = self.voters.get(&member)?.ballots.reported_end();
        report.filter(|report| !self.referee.refutes(report))
    }

    /// Whether a member has said that the match is over, and may still be right. It owes no more
    /// ballots, and keeps its seat until that is decided.
    pub(super) fn has_reported_end(&self, member: MemberId) -> bool {
        self.reported_end(member).is_some()
    }

    /// Whether a member has lost `vote` or a later one.
    pub(super) fn has_lost(&self, member: MemberId, vote: Tick) -> bool {
        self.voters.get(&member).is_some_and(|voter| voter.strikes.has_lost(vote))
    }

    /// The newest agreed state that a member is likely to hold.
    pub(super) fn agreed_state_of(&self, member: MemberId) -> Option<Tick> {
        let voter = self.voters.get(&member).filter(|voter| !voter.strikes.is_healing())?;
        Some(voter.progress.voted().min(self.agreements.settled()))
    }

    pub(super) fn agreements(&self) -> &Agreements {
        &self.agreements
    }

    pub(super) fn defeats(&self) -> Defeats {
        self.defeats
    }

    pub(super) fn has_referee(&self) -> bool {
        self.referee.availability() != Availability::Absent
    }

    /// Takes up an entry of the stored log.
    pub(super) fn restore_entry(&mut self, entry: &Entry<'_>) {
        match *entry {
            Entry::Verdict { tick, verdict: Verdict::Agreed { hash, basis } } => {
                let vote = self.schedule.vote_of(tick);
                self.agreements.push(Agreement { vote, tick, hash, basis });
                self.lapsed = self.lapsed.max(vote);
            }
            Entry::Verdict { tick, .. } => self.lapsed = self.lapsed.max(tick),
            Entry::Presence { presence, .. } => self.someone_left |= presence.is_departure(),
            Entry::LateDeparture { .. } => self.note_departure(),
            Entry::Defeat { players, .. } => _ = self.defeats.rule(players),
            Entry::Halt { tick, .. } => self.halt(tick),
            Entry::End { .. } => self.close(),
            _ => {}
        }
    }

    /// Takes up the defeats that were contested, which the log does not show.
    pub(super) fn restore_contested(&mut self, seats: PlayerSet) {
        self.defeats.contested = seats;
    }

    /// What must be stored about a member.
    pub(super) fn record(&self, member: MemberId) -> Option<VoterRecord> {
        self.voters.get(&member).map(Voter::record)
    }

    /// Takes up what was stored about a member, once the whole log has been.
    pub(super) fn restore_voter(&mut self, member: MemberId, record: VoterRecord, now: Moment) {
        let (schedule, settled) = (&self.schedule, self.agreements.settled());
        // The record is up to a checkpoint old, and that is well within one more window.
        let kept_up_to = schedule.overdue_through(now.time.saturating_sub(limits::VOTE_WINDOW));
        let is_open = |report: &Cast| {
            let Cast { vote, ballot, is_final, .. } = report;
            let is_sound = schedule.allows(ballot, now.sealed) && schedule.is_final(ballot);
            is_sound && *is_final && *vote == schedule.vote_of(ballot.tick) && *vote > settled
        };
        self.voters.entry(member).and_modify(|it| it.restore(record, kept_up_to, is_open));
    }
}

//! Counts one vote, and draws the consequences of its verdict.

use super::ballots::{Cast, Position};
use super::referee::Availability;
use super::rerun::Rerun;
use super::tally::{Circumstances, Decision, RerunStage, Tally};
use super::{Agreement, Desync, Effect, Moment, Voting};
use crate::log::{Basis, Verdict};
use crate::room::roster::MemberId;
use crate::wire::Ballot;
use crate::{Offence, PlayerSet, Presence, Tick, limits};

impl Voting {
    pub(super) fn count(&mut self, vote: Tick, now: Moment) {
        if self.is_over || vote <= self.agreements.settled() {
            return;
        }
        let players = self.voters.values().map(|voter| voter.ballots.position(vote));
        let tally = Tally::new(vote, players, self.referee.ballots.position(vote));
        let given = Circumstances {
            is_overdue: self.schedule.is_overdue(vote, now.time),
            referee: self.referee.availability(),
            always_referee: self.rules.always_referee,
            never_evict: self.rules.never_evict,
            is_halted: self.is_halted,
            someone_left: self.someone_left,
            rerun: self.rerun_stage(vote),
        };
        match tally.decide(given) {
            Decision::Agreed(cast, basis) => return self.agree(&cast.clone(), basis, now),
            Decision::Disputed => return self.dispute(vote, now),
            _ if self.is_stalemate(vote) => return self.dispute(vote, now),
            Decision::Rerun => self.begin_rerun(vote),
            Decision::Appeal => {
                self.effects.extend(self.referee.appeal(vote).then_some(Effect::CallReferee));
            }
            Decision::Wait => {}
        }
        if given.is_overdue && vote > self.lapsed && !self.referee.is_awaited() {
            self.lapsed = vote;
            if vote <= now.sealed {
                self.effects.push_back(Effect::Verdict { tick: vote, verdict: Verdict::Unchecked });
            }
        }
    }

    /// Whether a reported end has waited so long that whoever has not answered it is playing for
    /// time, or too slow to wait for. Those who only withhold have been removed by then.
    fn is_stalemate(&self, vote: Tick) -> bool {
        let patience = 2 * (self.rules.seat_hold + limits::WITHHOLDING);
        let has_waited = self.voters.iter().any(|(&member, voter)| {
            voter.unanswered_for >= patience
                && self.reported_end(member).is_some_and(|report| report.vote == vote)
        });
        has_waited
            && matches!(self.referee.availability(), Availability::Absent | Availability::Lost)
    }

    /// The members who have come as far as `vote`.
    fn sides(&self, vote: Tick) -> impl Iterator<Item = MemberId> {
        let has_come = move |position| !matches!(position, Position::Outstanding);
        let sides = self.voters.iter().filter(move |(_, it)| has_come(it.ballots.position(vote)));
        sides.map(|(&member, _)| member)
    }

    fn ballots_in(&self, vote: Tick) -> impl Iterator<Item = (MemberId, &Cast)> {
        let voters = self.voters.iter();
        voters.filter_map(move |(&member, it)| Some((member, it.ballots.position(vote).cast()?)))
    }

    fn copy_ballots_in(&self, vote: Tick) -> Vec<(MemberId, Ballot)> {
        self.ballots_in(vote).map(|(member, cast)| (member, cast.ballot.clone())).collect()
    }

    fn rerun_stage(&self, vote: Tick) -> RerunStage {
        match &self.rerun {
            Some(rerun) if rerun.is_under_way() => RerunStage::UnderWay,
            None if self.sides(vote).all(|member| self.voters[&member].can_rerun) => {
                RerunStage::Possible
            }
            _ => RerunStage::Spent,
        }
    }

    fn begin_rerun(&mut self, vote: Tick) {
        let asked: Vec<_> = self.sides(vote).collect();
        let patience = self.rules.seat_hold + limits::WITHHOLDING;
        self.rerun = Some(Rerun::new(vote, self.copy_ballots_in(vote), &asked, patience));
        for member in asked {
            self.note_rewind(member, self.agreements.settled());
            self.effects.push_back(Effect::Rerun { member, vote });
        }
    }

    fn dispute(&mut self, vote: Tick, now: Moment) {
        self.close();
        let (tick, verdict) = (vote.min(now.sealed), Verdict::Disputed);
        self.effects.push_back(Effect::Verdict { tick, verdict });
        self.report(vote, self.copy_ballots_in(vote), None);
        self.effects.push_back(Effect::Disputed);
    }

    fn report(&mut self, vote: Tick, ballots: Vec<(MemberId, Ballot)>, agreed: Option<&Ballot>) {
        let ruling = self.referee.ballots.position(vote).cast().map(|cast| cast.ballot.clone());
        let desync = Desync { vote, ballots, ruling, agreed: agreed.cloned() };
        self.effects.push_back(Effect::Desync(desync));
    }

    fn agree(&mut self, agreed: &Cast, basis: Basis, now: Moment) {
        let Cast { vote, ballot: Ballot { tick, hash, .. }, is_final, .. } = *agreed;
        let previous = self.agreements.settled();
        self.agreements.push(Agreement { vote, tick, hash, basis });
        self.lapsed = self.lapsed.max(vote);
        self.is_over |= is_final;
        self.effects.push_back(Effect::Verdict { tick, verdict: Verdict::Agreed { hash, basis } });

        let losers = self.find_losers(agreed);
        let mut reporters = Vec::new();
        for &(member, lost) in &losers {
            self.lose(member, lost, tick.min(lost), now);
            self.note_rewind(member, previous);
        }
        for (&member, voter) in &mut self.voters {
            let cast = voter.ballots.position(vote).cast();
            if let Some(cast) = cast.filter(|cast| cast.ballot == agreed.ballot) {
                voter.defeats = voter.defeats.union(cast.defeated);
                reporters.extend(is_final.then_some(member));
                self.effects.extend(voter.strikes.win(vote).then_some(Effect::Healed));
            }
            voter.ballots.forget_through(vote);
        }
        self.referee.settle(vote);
        self.count_defeats(tick, (basis == Basis::Referee).then_some(agreed.defeated));

        if is_final {
            let ballot = agreed.ballot.clone();
            self.effects.push_back(Effect::Closed { ballot, basis, reporters });
        } else if !losers.is_empty() {
            self.recount_all();
        }
    }

    /// The members whom an agreement shows to have been wrong, each with the vote that it lost. A
    /// member that changed its ballot when it ran the span again was wrong the first time.
    fn find_losers(&mut self, agreed: &Cast) -> Vec<(MemberId, Tick)> {
        let (vote, mut losers) = (agreed.vote, Vec::new());
        if let Some(rerun) = self.rerun.take_if(|rerun| rerun.vote <= vote) {
            for (member, cast) in self.ballots_in(rerun.vote) {
                let mut first = rerun.first_ballots.iter().filter(|(caster, _)| *caster == member);
                losers.extend(
                    first.any(|(_, it)| *it != cast.ballot).then_some((member, rerun.vote)),
                );
            }
            if rerun.vote == vote && !losers.is_empty() {
                self.report(vote, rerun.first_ballots, Some(&agreed.ballot));
            }
        }
        let retractions = losers.len();
        let wrong = self.ballots_in(vote).filter(|(_, cast)| cast.ballot != agreed.ballot);
        losers.extend(wrong.map(|(member, _)| (member, vote)));
        if losers[retractions..].iter().any(|&(member, _)| self.is_new_fault(member, vote)) {
            self.report(vote, self.copy_ballots_in(vote), Some(&agreed.ballot));
        }
        losers
    }

    /// A ballot that an earlier fault has spoiled is not worth a report, and its state is gone.
    fn is_new_fault(&self, member: MemberId, vote: Tick) -> bool {
        !self.voters[&member].strikes.pardons(vote)
    }

    /// Notes that a member's ballot in `vote` differed from the agreed state at `tick`.
    fn lose(&mut self, member: MemberId, vote: Tick, tick: Tick, now: Moment) {
        let Some(strikes) = self.voters.get_mut(&member).map(|it| &mut it.strikes) else { return };
        if !strikes.lose(vote) {
            return;
        }
        self.effects.push_back(Effect::Dissent { member, tick });
        if self.is_over || self.rules.never_evict || strikes.pardons(vote) {
            return;
        }
        if strikes.strike(vote, now.time, now.sealed) {
            self.expel(member, Presence::Evicted(Offence::LostVotes));
        } else {
            self.effects.push_back(Effect::Store(member));
        }
    }

    pub(super) fn compare_late_ballot(&mut self, member: MemberId, cast: &Cast, now: Moment) {
        let Some(Agreement { vote, tick, hash, basis }) = self.agreements.in_vote(cast.vote) else {
            return;
        };
        let Some(voter) = self.voters.get_mut(&member) else { return };
        // Once the result stands, the state is all that is left to compare.
        let outcome = cast.ballot.outcome.clone().filter(|_| self.is_over);
        let agreed = Ballot { tick, hash, outcome };
        if cast.ballot == agreed {
            self.effects.extend(voter.strikes.win(vote).then_some(Effect::Healed));
            if !self.is_over && !cast.defeated.difference(voter.defeats).is_empty() {
                voter.defeats = voter.defeats.union(cast.defeated);
                self.count_defeats(tick, None);
            }
        } else if basis != Basis::Alone && !voter.strikes.has_lost(vote) {
            let won = self.voters.iter().filter(|&(&other, it)| {
                other != member && it.progress.voted() >= vote && !it.strikes.has_lost(vote)
            });
            let winners = won.map(|(&winner, _)| (winner, agreed.clone()));
            let ballots = std::iter::once((member, cast.ballot.clone())).chain(winners).collect();
            if self.is_new_fault(member, vote) {
                self.report(vote, ballots, Some(&agreed));
            }
            self.lose(member, vote, tick, now);
        }
    }

    /// A referee that comes after the majority still has the last word on defeats.
    pub(super) fn hear_late_ruling(&mut self, ruling: &Cast) {
        if let Some(Agreement { tick, hash, .. }) = self.agreements.latest()
            && (tick, hash) == (ruling.ballot.tick, ruling.ballot.hash)
            && !self.is_over
        {
            self.count_defeats(tick, Some(ruling.defeated));
        }
    }

    fn count_defeats(&mut self, tick: Tick, ruling: Option<PlayerSet>) {
        let reports = self.voters.values().map(|voter| voter.defeats);
        let needs_referee = self.rules.always_referee && self.has_referee();
        let seats = match ruling {
            Some(report) => self.defeats.rule(report),
            // Where a referee is asked about every vote, no majority speaks for it. An end that has
            // gone ahead without it has the defeats that everyone reports.
            None if needs_referee => {
                let by_all = reports.reduce(PlayerSet::intersection).filter(|_| self.is_over);
                self.defeats.rule(by_all.unwrap_or_default())
            }
            // Nor do those who are left after a halt, while it may still answer.
            None if self.is_halted && self.has_referee() && !self.is_over => PlayerSet::EMPTY,
            None => self.defeats.count(reports),
        };
        if !seats.is_empty() {
            self.effects.push_back(Effect::Defeat { tick, seats });
        }
    }
}

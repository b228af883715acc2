//! Decides when a match ends, and how: a state machine that is told who is left.
//!
//! A forfeit takes two steps. When at most one team is left, the match is halted, and those who
//! remain vote on its last tick. That vote shows whether the game had ended or defeated them first,
//! and that they are really there. Only then is the result drawn.

use super::voting::Defeats;
use crate::log::Basis;
use crate::wire::Ballot;
use crate::{Ending, Header, Outcome, PlayerSet, SeatKind, Tick};

/// Who is left in the match.
#[derive(Clone, Copy, Debug)]
pub(super) struct Attendance {
    pub(super) held: PlayerSet,
    /// The seats whose holders are connected and heard, or have reported the end.
    pub(super) present: PlayerSet,
    pub(super) defeats: Defeats,
    /// Every holder can vote on a halt. Those of the first release cannot, and are taken at their word.
    pub(super) can_halt: bool,
    /// The tick from which the game knows of every departure so far.
    pub(super) tick: Tick,
}

/// A final state that the vote has agreed on.
#[derive(Debug)]
pub(super) struct FinalVote {
    pub(super) ballot: Ballot,
    pub(super) basis: Basis,
    /// The seats of those who cast it. They count as present, even if they have gone since.
    pub(super) reporters: PlayerSet,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct End {
    /// The tick of the final state, or `None` if the room must choose one.
    pub(super) tick: Option<Tick>,
    pub(super) ending: Ending,
    pub(super) outcome: Option<Outcome>,
}

impl End {
    pub(super) fn undecided(ending: Ending) -> Self {
        Self { tick: None, ending, outcome: None }
    }
}

#[derive(Debug)]
pub(super) struct EndOfMatch {
    /// The seats of each team.
    teams: Vec<PlayerSet>,
    required: PlayerSet,
    /// The seats that the game plays.
    unowned: PlayerSet,
    has_forfeits: bool,
    time_limit: Tick,
    /// The tick from which at most one team has been left.
    forfeit_from: Option<Tick>,
    is_halted: bool,
    final_vote: Option<FinalVote>,
    is_disputed: bool,
}

impl EndOfMatch {
    pub(super) fn new(header: &Header) -> Self {
        let setup = &header.setup;
        let closed = setup.seats_of_kind(SeatKind::Closed);
        let mut teams: Vec<_> =
            setup.players().map(|seat| setup.team_of(seat).difference(closed)).collect();
        teams.retain(|team| !team.is_empty());
        teams.sort_unstable_by_key(|team| team.first());
        teams.dedup();
        Self {
            has_forfeits: header.rules.forfeit && teams.len() > 1,
            teams,
            required: setup.seats_of_kind(SeatKind::Required),
            unowned: setup.seats_of_kind(SeatKind::Unowned),
            time_limit: header.last_tick(),
            forfeit_from: None,
            is_halted: false,
            final_vote: None,
            is_disputed: false,
        }
    }

    /// Takes up a halt from the stored log.
    pub(super) fn restore_halt(&mut self, forfeit_from: Tick) {
        (self.forfeit_from, self.is_halted) = (Some(forfeit_from), true);
    }

    pub(super) fn note_final_vote(&mut self, vote: FinalVote) {
        self.final_vote = Some(vote);
    }

    pub(super) fn note_dispute(&mut self) {
        self.is_disputed = true;
    }

    /// Looks at who is left, after a departure or a defeat. If the match is to be halted now, it
    /// returns the tick from which it is forfeited.
    pub(super) fn review(&mut self, attendance: &Attendance) -> Option<Tick> {
        if self.final_vote.is_some() || self.is_disputed || self.is_halted {
            return None;
        }
        if self.is_forfeited(attendance) {
            self.forfeit_from.get_or_insert(attendance.tick);
        }
        self.is_halted =
            self.forfeit_from.is_some() && attendance.can_halt && !attendance.held.is_empty();
        self.forfeit_from.filter(|_| self.is_halted)
    }

    /// The seats that are not defeated and are held, played by the game, or can still be taken.
    fn contenders(&self, attendance: &Attendance) -> PlayerSet {
        let seats = self.teams.iter().copied().fold(PlayerSet::EMPTY, PlayerSet::union);
        seats.difference(self.given_up(attendance)).difference(attendance.defeats.agreed)
    }

    fn given_up(&self, attendance: &Attendance) -> PlayerSet {
        self.required.difference(attendance.held)
    }

    fn contending_teams(&self, attendance: &Attendance) -> impl Iterator<Item = PlayerSet> {
        let contenders = self.contenders(attendance);
        self.teams.iter().copied().filter(move |team| !team.intersection(contenders).is_empty())
    }

    /// Whether a departure has helped to leave at most one team. If defeats alone have, it is for the
    /// game to finish. A team that only has seats to drop into may still come.
    fn is_forfeited(&self, attendance: &Attendance) -> bool {
        let mut teams = self.contending_teams(attendance);
        let (last, other) = (teams.next().unwrap_or_default(), teams.next());
        let is_played = !last.intersection(attendance.held.union(self.unowned)).is_empty();
        let rival_left = !self.given_up(attendance).difference(last).is_empty();
        self.has_forfeits && other.is_none() && rival_left && (is_played || last.is_empty())
    }

    /// How the match ends, if it does now.
    pub(super) fn decide(&self, attendance: &Attendance) -> Option<End> {
        match (&self.final_vote, self.forfeit_from) {
            _ if self.is_disputed => Some(End::undecided(Ending::Disputed)),
            (Some(vote), None) => Some(self.by_the_game(vote)),
            (Some(vote), Some(from)) if self.preceded_forfeit(vote, from, attendance) => {
                Some(self.by_the_game(vote))
            }
            _ if attendance.held.is_empty() => Some(End::undecided(Ending::Abandoned)),
            (Some(vote), Some(_)) => {
                let end = self.by_forfeit(attendance, vote.reporters)?;
                Some(End { tick: Some(vote.ballot.tick), ..end })
            }
            (None, Some(_)) if !self.is_halted => self.by_forfeit(attendance, PlayerSet::EMPTY),
            (None, _) => None,
        }
    }

    /// Whether the game had ended before its teams were down to one. On a lone player's word that
    /// counts only against itself: if it says that it won, it gets the forfeit and no more.
    fn preceded_forfeit(&self, vote: &FinalVote, from: Tick, attendance: &Attendance) -> bool {
        let Some(outcome) = vote.ballot.outcome.as_ref().filter(|_| vote.ballot.tick < from) else {
            return false;
        };
        let best = |seats: PlayerSet| seats.iter().map(|seat| outcome.rank(seat)).min();
        let says_it_won = self
            .contending_teams(attendance)
            .any(|last| self.teams.iter().all(|&other| other == last || best(last) < best(other)));
        !(vote.basis == Basis::Alone && says_it_won)
    }

    fn by_the_game(&self, vote: &FinalVote) -> End {
        let Ballot { tick, outcome, .. } = vote.ballot.clone();
        let ending = if tick == self.time_limit { Ending::TimeLimit } else { Ending::Finished };
        End { tick: Some(tick), ending, outcome }
    }

    /// The last team wins once one of its undefeated players is there. While they are all away, their
    /// seats are held as ever.
    fn by_forfeit(&self, attendance: &Attendance, reporters: PlayerSet) -> Option<End> {
        let played = attendance.held.union(self.unowned).difference(attendance.defeats.contested);
        let eligible = self.contenders(attendance).intersection(played);
        let Some(team) = self.contending_teams(attendance).next().filter(|_| !eligible.is_empty())
        else {
            return Some(End::undecided(Ending::Abandoned));
        };
        let there = attendance.present.union(reporters).union(self.unowned);
        (!eligible.intersection(there).is_empty()).then(|| End {
            outcome: Some(Outcome::winners(team.iter())),
            ..End::undecided(Ending::Forfeit)
        })
    }
}

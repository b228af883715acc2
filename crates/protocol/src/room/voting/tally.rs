//! The rule that decides one vote. It has no state.

use super::ballots::{Cast, Position};
use super::referee::Availability;
use crate::Tick;
use crate::log::Basis;

/// Where everyone stands in one vote.
#[derive(Debug)]
pub(super) struct Tally<'a> {
    vote: Tick,
    /// The players' ballots, from the member who joined first.
    cast: Vec<&'a Cast>,
    passed: usize,
    outstanding: usize,
    /// The referee's ballot.
    ruling: Option<&'a Cast>,
}

/// How far the sides of a split have come in running the span again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RerunStage {
    Possible,
    UnderWay,
    /// It has been tried, or not every side can do it.
    Spent,
}

/// What a vote is decided under.
#[derive(Clone, Copy, Debug)]
pub(super) struct Circumstances {
    pub(super) is_overdue: bool,
    pub(super) referee: Availability,
    pub(super) always_referee: bool,
    pub(super) never_evict: bool,
    /// The match has been stopped for a forfeit, so those who are left would judge their own case.
    pub(super) is_halted: bool,
    /// A player has left, whose ballots may have been the right ones.
    pub(super) someone_left: bool,
    pub(super) rerun: RerunStage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decision<'a> {
    Wait,
    /// Wait for a referee.
    Appeal,
    /// Have every side run the span again.
    Rerun,
    Agreed(&'a Cast, Basis),
    Disputed,
}

impl<'a> Tally<'a> {
    pub(super) fn new(
        vote: Tick,
        players: impl Iterator<Item = Position<'a>>,
        referee: Position<'a>,
    ) -> Self {
        let ruling = referee.cast().filter(|ruling| ruling.vote == vote);
        let mut tally = Self { vote, cast: Vec::new(), passed: 0, outstanding: 0, ruling };
        for position in players {
            match position {
                Position::Outstanding => tally.outstanding += 1,
                Position::Passed => tally.passed += 1,
                Position::Cast(cast) => tally.cast.push(cast),
            }
        }
        tally
    }

    /// Everyone who holds a seat has a vote, those who are away included.
    fn voters(&self) -> usize {
        self.cast.len() + self.passed + self.outstanding
    }

    fn is_majority(&self, votes: usize) -> bool {
        2 * votes > self.voters()
    }

    fn supporters(&self, of: &Cast) -> impl Iterator<Item = &'a Cast> {
        self.cast.iter().copied().filter(|cast| cast.ballot == of.ballot)
    }

    /// The ballot with the most support, and among equals the first.
    fn leader(&self) -> Option<(&'a Cast, usize)> {
        let mut leader: Option<(&Cast, usize)> = None;
        for &cast in self.cast.iter().filter(|cast| cast.vote == self.vote) {
            if leader.is_none_or(|(best, _)| best.ballot != cast.ballot) {
                let support = self.supporters(cast).count();
                leader = leader.filter(|&(_, most)| most >= support).or(Some((cast, support)));
            }
        }
        leader
    }

    pub(super) fn decide(&self, given: Circumstances) -> Decision<'a> {
        match self.ruling {
            Some(ruling) if self.supporters(ruling).next().is_some() => {
                Decision::Agreed(ruling, Basis::Referee)
            }
            Some(ruling) => self.decide_against_everyone(ruling, given),
            None => self.decide_among_players(given),
        }
    }

    /// A referee that agrees with nobody may be the one at fault, so it blames nobody. But the match
    /// is disputed only if every player has contradicted it, since one who has not may be right.
    fn decide_against_everyone(&self, ruling: &'a Cast, given: Circumstances) -> Decision<'a> {
        let majority = self.leader().filter(|&(_, support)| self.is_majority(support));
        if let Some((leader, support)) = majority
            && support == self.cast.len()
            && !given.always_referee
            && !given.is_halted
        {
            return Decision::Agreed(leader, self.basis());
        }
        let one_may_be_right = given.someone_left || self.passed > 0;
        let ends_match = ruling.is_final || self.cast.iter().any(|cast| cast.is_final);
        let is_complete = self.outstanding == 0;
        match given.rerun {
            _ if self.outstanding == self.voters() => Decision::Wait,
            _ if is_complete && one_may_be_right && ruling.is_final => {
                Decision::Agreed(ruling, Basis::Referee)
            }
            _ if !is_complete && !given.is_overdue => Decision::Wait,
            RerunStage::Possible if !self.cast.is_empty() => Decision::Rerun,
            RerunStage::UnderWay => Decision::Wait,
            _ if !is_complete => Decision::Wait,
            _ if given.never_evict => Decision::Agreed(ruling, Basis::Referee),
            _ if one_may_be_right || (majority.is_some() && !ends_match) => Decision::Wait,
            _ => Decision::Disputed,
        }
    }

    fn decide_among_players(&self, given: Circumstances) -> Decision<'a> {
        let Some((leader, support)) = self.leader() else { return Decision::Wait };
        if self.is_majority(support) {
            return self.decide_for_majority(leader, support, given);
        }

        // Whoever has played on contradicts a reported end. Otherwise its ballot may yet be repeated.
        let ends_match = self.cast.iter().any(|cast| cast.is_final);
        let undeclared = self.outstanding + if ends_match { 0 } else { self.passed };
        let is_deadlocked = !self.is_majority(support + undeclared);
        let is_split = support < self.cast.len();
        let is_stuck = is_deadlocked || (given.is_overdue && (is_split || ends_match));
        match (given.rerun, given.referee) {
            _ if !is_stuck => Decision::Wait,
            (RerunStage::Possible, _) if is_deadlocked => Decision::Rerun,
            (RerunStage::UnderWay, _) if !given.is_overdue => Decision::Wait,
            (_, Availability::Expected | Availability::Late) => Decision::Appeal,
            (RerunStage::UnderWay, _) => Decision::Wait,
            _ if !is_deadlocked => Decision::Wait,
            // Among friends any state is better than none, and nobody is evicted for differing.
            _ if given.never_evict => Decision::Agreed(leader, Basis::Alone),
            _ => Decision::Disputed,
        }
    }

    fn decide_for_majority(
        &self,
        leader: &'a Cast,
        support: usize,
        given: Circumstances,
    ) -> Decision<'a> {
        let needs_referee = match given.referee {
            Availability::Absent => false,
            Availability::Expected => given.always_referee || given.is_halted,
            // Without its word, only an end that every player reports can stand.
            Availability::Late | Availability::Lost if given.always_referee => {
                !(leader.is_final && support == self.voters())
            }
            Availability::Late | Availability::Lost => false,
        };
        // No later vote can correct the defeats, so the rest get their say if these differ.
        let is_unsure = leader.is_final
            && self.outstanding > 0
            && !given.is_overdue
            && self.supporters(leader).any(|cast| cast.defeated != leader.defeated);
        if needs_referee {
            Decision::Appeal
        } else if is_unsure {
            Decision::Wait
        } else {
            Decision::Agreed(leader, self.basis())
        }
    }

    fn basis(&self) -> Basis {
        if self.voters() == 1 { Basis::Alone } else { Basis::Majority }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PlayerSet;
    use crate::log::StateHash;
    use crate::wire::Ballot;

    const VOTE: Tick = Tick::new(30);
    const CALM: Circumstances = Circumstances {
        is_overdue: false,
        referee: Availability::Absent,
        always_referee: false,
        never_evict: false,
        is_halted: false,
        someone_left: false,
        rerun: RerunStage::Spent,
    };
    const LATE: Circumstances = Circumstances { is_overdue: true, ..CALM };
    const REFEREED: Circumstances = Circumstances { referee: Availability::Expected, ..CALM };
    const ALWAYS: Circumstances = Circumstances { always_referee: true, ..REFEREED };

    /// Decides a vote with a character for each voter: a letter is a ballot, and a capital one a
    /// final ballot; `.` is outstanding and `>` has passed. An agreement names its letter and basis.
    fn decide(voters: &str, ruling: char, given: Circumstances) -> String {
        let cast = |letter: char| Cast {
            vote: VOTE,
            ballot: Ballot { tick: VOTE, hash: StateHash(letter.into()), outcome: None },
            defeated: PlayerSet::EMPTY,
            is_final: letter.is_uppercase(),
        };
        fn position(cast: &Cast) -> Position<'_> {
            match cast.ballot.hash.0 as u8 {
                b'.' => Position::Outstanding,
                b'>' => Position::Passed,
                _ => Position::Cast(cast),
            }
        }
        let (voters, ruling): (Vec<_>, _) = (voters.chars().map(cast).collect(), cast(ruling));
        match Tally::new(VOTE, voters.iter().map(position), position(&ruling)).decide(given) {
            Decision::Agreed(cast, basis) => {
                format!("{} {basis:?}", char::from(cast.ballot.hash.0 as u8))
            }
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn majority_is_more_than_half_of_all_who_hold_a_seat() {
        assert_eq!(decide("aa..", '.', CALM), "Wait");
        assert_eq!(decide("aba.", '.', CALM), "Wait");
        assert_eq!(decide("abaa", '.', CALM), "a Majority");
    }

    #[test]
    fn one_of_two_is_no_majority_however_long_the_other_is_away() {
        assert_eq!(decide("a.", '.', LATE), "Wait");
    }

    #[test]
    fn split_goes_to_the_referee_or_is_disputed() {
        assert_eq!(decide("aabb", '.', CALM), "Disputed");
        assert_eq!(decide("aabb", '.', REFEREED), "Appeal");
        assert_eq!(decide("aabb", 'b', REFEREED), "b Referee");
    }

    #[test]
    fn split_is_first_run_again() {
        let at = |rerun| decide("ab", '.', Circumstances { rerun, ..CALM });
        assert_eq!(at(RerunStage::Possible), "Rerun");
        assert_eq!(at(RerunStage::UnderWay), "Wait");
    }

    #[test]
    fn split_among_friends_goes_to_the_largest_side_and_then_to_the_first() {
        let friendly = Circumstances { never_evict: true, ..CALM };
        assert_eq!(decide("abbc", '.', friendly), "b Alone");
        assert_eq!(decide("ab", '.', friendly), "a Alone");
    }

    #[test]
    fn split_that_an_absent_player_could_settle_is_not_disputed() {
        assert_eq!(decide("aab.", '.', LATE), "Wait");
    }

    #[test]
    fn voter_who_has_gone_past_a_reported_end_is_not_waited_for() {
        assert_eq!(decide("A>", '.', CALM), "Disputed");
    }

    #[test]
    fn referee_outranks_a_majority() {
        assert_eq!(decide("aaa.", '.', ALWAYS), "Appeal");
        assert_eq!(decide("aaa.", 'b', ALWAYS), "Wait");
        assert_eq!(decide("aaab", 'b', ALWAYS), "b Referee");
    }

    #[test]
    fn referee_that_agrees_with_nobody_blames_nobody() {
        assert_eq!(decide("aabb", 'c', CALM), "Disputed");
        assert_eq!(decide("aaab", 'c', CALM), "Wait");
    }

    #[test]
    fn player_who_may_be_right_is_not_disputed_for_being_absent_from_a_vote() {
        assert_eq!(decide("A>", 'b', REFEREED), "Wait");
        let deserted = Circumstances { someone_left: true, is_halted: true, ..REFEREED };
        assert_eq!(decide("A", 'B', deserted), "B Referee");
    }

    #[test]
    fn silent_referee_is_asked_again_and_the_majority_does_not_take_its_place() {
        let silent = |given| Circumstances { referee: Availability::Late, ..given };
        assert_eq!(decide("ab", '.', silent(LATE)), "Appeal");
        assert_eq!(decide("AB", '.', silent(LATE)), "Appeal");
        assert_eq!(decide("aab", '.', silent(ALWAYS)), "Appeal");
        assert_eq!(decide("AA.", '.', silent(ALWAYS)), "Appeal");
        assert_eq!(decide("AAA", '.', silent(ALWAYS)), "A Majority");
    }
}

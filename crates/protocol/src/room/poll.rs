//! One vote: its ballots, and the rule that decides it.

use super::member::MemberId;
use crate::Tick;
use crate::log::Basis;
use crate::wire::Ballot;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Voter {
    Member(MemberId),
    Referee,
}

/// The ballots for one tick.
#[derive(Debug, Default)]
pub(super) struct Poll {
    pub(super) tick: Tick,
    /// Only those of members who still hold a seat.
    pub(super) ballots: Vec<(MemberId, Ballot)>,
    pub(super) ruling: Option<Ballot>,
    /// It has asked for a referee.
    pub(super) appealed: bool,
    /// The log says that it is unchecked. Late ballots can still decide it.
    pub(super) lapsed: bool,
}

/// Whether a referee's ballot can be waited for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Referee {
    /// The relay has none.
    Absent,
    Available,
    /// One was asked, and did not answer in time.
    Silent,
}

/// What a poll is decided under.
#[derive(Clone, Copy, Debug)]
pub(super) struct Circumstances {
    /// How many members hold a seat, those who are away included.
    pub(super) voters: usize,
    /// How many of them have voted on later ticks and not on this one, and so never will.
    pub(super) skipped: usize,
    pub(super) last_tick: Tick,
    pub(super) is_overdue: bool,
    pub(super) always_referee: bool,
    pub(super) referee: Referee,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Decision {
    Wait,
    /// Wait for a referee.
    Appeal,
    Agreed(Ballot, Basis),
    Unchecked,
    Disputed,
}

/// Whether a ballot says that the match is over.
pub(super) fn is_final(ballot: &Ballot, last_tick: Tick) -> bool {
    ballot.outcome.is_some() || ballot.tick == last_tick
}

impl Poll {
    /// A second ballot replaces the first, since a client that has healed votes again.
    pub(super) fn cast(&mut self, voter: Voter, ballot: Ballot) {
        match voter {
            Voter::Referee => self.ruling = Some(ballot),
            Voter::Member(member) => {
                self.ballots.retain(|(caster, _)| *caster != member);
                self.ballots.push((member, ballot));
            }
        }
    }

    pub(super) fn has_final_ballot(&self, last_tick: Tick) -> bool {
        self.ballots.iter().any(|(_, ballot)| is_final(ballot, last_tick))
    }

    fn support(&self, ballot: &Ballot) -> usize {
        self.ballots.iter().filter(|(_, cast)| cast == ballot).count()
    }

    pub(super) fn decide(&self, given: Circumstances) -> Decision {
        let undecided = if given.is_overdue { Decision::Unchecked } else { Decision::Wait };
        let ballots = self.ballots.iter().map(|(_, ballot)| (self.support(ballot), ballot));
        let Some((support, leader)) = ballots.max_by_key(|&(support, _)| support) else {
            return Decision::Wait;
        };
        let outstanding = given.voters.saturating_sub(self.ballots.len() + given.skipped);
        let is_majority = |votes: usize| 2 * votes > given.voters;
        let basis = if given.voters == 1 { Basis::Alone } else { Basis::Majority };
        let majority = is_majority(support).then(|| Decision::Agreed(leader.clone(), basis));
        let is_hopeless = !is_majority(support + outstanding);
        let is_split = support < self.ballots.len();
        let ends_match = self.has_final_ballot(given.last_tick);

        if let Some(ruling) = &self.ruling {
            // A referee that agrees with nobody may be the one at fault, so nobody is blamed.
            return match majority {
                _ if self.support(ruling) > 0 => Decision::Agreed(ruling.clone(), Basis::Referee),
                Some(agreed) if !is_split && !given.always_referee => agreed,
                _ if outstanding > 0 && !given.is_overdue => Decision::Wait,
                None if outstanding > 0 => Decision::Unchecked,
                None => Decision::Disputed,
                Some(_) if ends_match => Decision::Disputed,
                Some(_) => Decision::Unchecked,
            };
        }

        let is_stuck = is_hopeless || (given.is_overdue && (is_split || ends_match));
        let needs_referee = given.always_referee || (majority.is_none() && is_stuck);
        match (given.referee, majority) {
            (Referee::Available, _) if needs_referee || self.appealed => Decision::Appeal,
            (_, Some(agreed)) => agreed,
            // A referee that fails costs this verdict, and gets another chance at the next.
            (Referee::Silent, None) if is_hopeless && !ends_match => Decision::Unchecked,
            (_, None) if is_hopeless => Decision::Disputed,
            (_, None) => undecided,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::log::StateHash;

    const CALM: Circumstances = Circumstances {
        voters: 4,
        skipped: 0,
        last_tick: Tick::new(900),
        is_overdue: false,
        always_referee: false,
        referee: Referee::Absent,
    };

    fn ballot(hash: u64) -> Ballot {
        Ballot { tick: Tick::new(30), hash: StateHash(hash), outcome: None }
    }

    fn decide(hashes: &[u64], ruling: Option<u64>, given: Circumstances) -> Decision {
        let ballots = (0..).map(MemberId).zip(hashes.iter().copied().map(ballot)).collect();
        Poll { ballots, ruling: ruling.map(ballot), ..Poll::default() }.decide(given)
    }

    #[test]
    fn majority_is_more_than_half_of_all_who_hold_a_seat() {
        assert_eq!(decide(&[1, 1], None, CALM), Decision::Wait);
        assert_eq!(decide(&[1, 2, 1], None, CALM), Decision::Wait);
        assert_eq!(decide(&[1, 2, 1, 1], None, CALM), Decision::Agreed(ballot(1), Basis::Majority));
    }

    #[test]
    fn one_of_two_is_no_majority_however_long_the_other_is_away() {
        let late = Circumstances { voters: 2, is_overdue: true, ..CALM };
        assert_eq!(decide(&[1], None, late), Decision::Unchecked);
    }

    #[test]
    fn split_goes_to_the_referee_or_is_disputed() {
        let with_referee = Circumstances { referee: Referee::Available, ..CALM };
        assert_eq!(decide(&[1, 1, 2, 2], None, CALM), Decision::Disputed);
        assert_eq!(decide(&[1, 1, 2, 2], None, with_referee), Decision::Appeal);
        let ruled = decide(&[1, 1, 2, 2], Some(2), with_referee);
        assert_eq!(ruled, Decision::Agreed(ballot(2), Basis::Referee));
    }

    #[test]
    fn split_that_an_absent_player_could_settle_is_not_disputed() {
        let late = Circumstances { is_overdue: true, ..CALM };
        assert_eq!(decide(&[1, 1, 2], None, late), Decision::Unchecked);
    }

    #[test]
    fn voter_who_has_gone_past_a_vote_is_not_waited_for() {
        assert_eq!(
            decide(&[1], None, Circumstances { voters: 2, skipped: 1, ..CALM }),
            Decision::Disputed
        );
    }

    #[test]
    fn referee_outranks_a_majority() {
        let always = Circumstances { always_referee: true, referee: Referee::Available, ..CALM };
        assert_eq!(decide(&[1, 1, 1], None, always), Decision::Appeal);
        assert_eq!(decide(&[1, 1, 1], Some(2), always), Decision::Wait);
        let ruled = decide(&[1, 1, 1, 2], Some(2), always);
        assert_eq!(ruled, Decision::Agreed(ballot(2), Basis::Referee));
    }

    #[test]
    fn referee_that_agrees_with_nobody_blames_nobody() {
        assert_eq!(decide(&[1, 1, 2, 2], Some(3), CALM), Decision::Disputed);
        assert_eq!(decide(&[1, 1, 1, 2], Some(3), CALM), Decision::Unchecked);
    }

    #[test]
    fn silent_referee_costs_one_verdict() {
        let silent = Circumstances { voters: 2, referee: Referee::Silent, ..CALM };
        assert_eq!(decide(&[1, 2], None, silent), Decision::Unchecked);
    }
}

//! Fuzzes the vote alone: honest voters of any speed, beside voters who send anything at all.

use std::collections::BTreeSet;

use super::ballots::MAX_BALLOTS;
use super::*;
use crate::log::StateHash;
use crate::{GameInfo, Outcome, PlayerId, Setup};

const STEP: Duration = Duration::from_millis(250);
const RATE: u32 = 4;

/// SplitMix64.
struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % u64::from(bound)) as u32
    }

    fn one_in(&mut self, chances: u32) -> bool {
        self.below(chances) == 0
    }
}

/// The true course of a match: the game finishes on `end`, and defeats seat 0 half way there.
#[derive(Clone, Copy)]
struct Truth {
    end: Tick,
}

impl Truth {
    fn ballot(self, vote: Tick) -> (Ballot, PlayerSet) {
        let tick = vote.min(self.end);
        let outcome = (tick == self.end).then(Outcome::draw);
        let defeated = (2 * tick.get() >= self.end.get()).then_some(PlayerId::new(0));
        let hash = StateHash(tick.get().into());
        (Ballot { tick, hash, outcome }, defeated.into_iter().collect())
    }
}

/// A simulation that is right. It casts at most one ballot in every `slowness` steps.
struct Honest {
    caster: Caster,
    cast: Tick,
    slowness: u32,
    rerun: Option<Tick>,
}

struct Trial {
    seed: u64,
    rng: Rng,
    truth: Truth,
    voting: Voting,
    now: Moment,
    honest: Vec<Honest>,
    /// The dishonest who still hold a seat, each with when it last cast a ballot in a new vote.
    dishonest: BTreeMap<MemberId, (Tick, Duration)>,
    /// Whether only the truth can win: the honest are a majority, or the referee sees every vote.
    is_protected: bool,
    has_referee: bool,
    unchecked: BTreeSet<Tick>,
    closed: Option<Effect>,
}

impl Trial {
    fn new(seed: u64) -> Self {
        let mut rng = Rng(seed);
        let (honest, dishonest) = (1 + rng.below(4), rng.below(4));
        let game = GameInfo::new("fuzz", 1).with_tick_rate(RATE);
        let mut header = Header::new(&game, Setup::new(seed, (honest + dishonest) as u8));
        let (has_referee, rules) = (rng.one_in(2), &mut header.rules);
        rules.hash_interval = 1 + rng.below(2) * 3;
        rules.always_referee = has_referee && rng.one_in(2);
        let is_protected = honest > dishonest || rules.always_referee;
        let length = if rng.one_in(10) { 2 * MAX_BALLOTS as u32 } else { 400 };

        let mut voting = Voting::new(&header);
        let mut members = std::iter::successors(Some(MemberId::FIRST), |it| Some(it.successor()))
            .take((honest + dishonest) as usize)
            .inspect(|&member| voting.admit(member, true));
        let casters: Vec<_> = members.by_ref().take(honest as usize).map(Caster::Member).collect();
        let dishonest = members.map(|member| (member, (Tick::ZERO, Duration::ZERO))).collect();
        if has_referee {
            voting.expect_referee();
        }
        // No honest voter is so slow that a reported end would be given up before it gets there.
        let slowest = if length > 400 { 1 } else { 3 };
        let honest = casters.into_iter().chain(has_referee.then_some(Caster::Referee));
        let honest = honest.map(|caster| Honest {
            caster,
            cast: Tick::ZERO,
            slowness: 1 + rng.below(slowest),
            rerun: None,
        });
        Self {
            seed,
            honest: honest.collect(),
            truth: Truth { end: Tick::new(1 + rng.below(length)) },
            rng,
            voting,
            now: Moment { time: Duration::ZERO, sealed: Tick::ZERO },
            dishonest,
            is_protected,
            has_referee,
            unchecked: BTreeSet::new(),
            closed: None,
        }
    }

    fn step(&mut self) {
        self.now = Moment { time: self.now.time + STEP, sealed: self.now.sealed + 1 };
        self.voting.wait(STEP, self.now, |_| Activity::Present);
        self.check_effects();
        (0..self.honest.len()).for_each(|index| self.vote_honestly(index));
        for member in self.dishonest.keys().copied().collect::<Vec<_>>() {
            // Each keeps to one trick for a while, so that long silences happen too.
            let trick = Rng(self.seed ^ u64::from(self.now.sealed.get() / 300)).below(6);
            self.vote_dishonestly(member, trick);
        }

        for (member, (_, since)) in &self.dishonest {
            let is_excused = self.voting.has_reported_end(*member) || self.closed.is_some();
            let silence = self.now.time - *since;
            assert!(is_excused || silence < Duration::from_secs(300), "seed {}", self.seed);
        }
        let mut stores = self.voting.voters.values().map(|voter| voter.ballots.len());
        assert!(stores.all(|ballots| ballots <= MAX_BALLOTS), "seed {}", self.seed);
    }

    fn vote_honestly(&mut self, index: usize) {
        let Honest { caster, cast, slowness, rerun } = &mut self.honest[index];
        if let (Some(vote), Caster::Member(member)) = (rerun.take(), *caster) {
            self.voting.note_rerun(member, vote);
            *cast = self.voting.agreements().settled().min(*cast);
        }
        let vote = self.voting.schedule.vote_of(*cast + 1);
        let (ballot, defeated) = self.truth.ballot(vote);
        if *cast < self.truth.end && ballot.tick <= self.now.sealed && self.rng.one_in(*slowness) {
            *cast = vote;
            assert!(self.voting.cast(*caster, ballot, defeated, self.now), "seed {}", self.seed);
            self.check_effects();
        }
    }

    fn vote_dishonestly(&mut self, member: MemberId, trick: u32) {
        let (sealed, rng) = (self.now.sealed, &mut self.rng);
        let any_vote = self.voting.schedule.vote_of(Tick::new(rng.below(sealed.get() + 2)));
        let vote = if trick < 2 { self.voting.schedule.vote_of(sealed - 3) } else { any_vote };
        let (mut ballot, mut defeated) = self.truth.ballot(vote);
        match trick {
            0 if rng.one_in(40) => defeated.insert(PlayerId::new(1)),
            1 | 2 if rng.one_in(20) => ballot.hash.0 ^= 1 << 40,
            3 if rng.one_in(50) => ballot.outcome = Some(Outcome::winner(PlayerId::new(1))),
            3 => return,
            4 => {
                self.voting.admit(member, rng.one_in(2));
                self.voting.note_rewind(member, Tick::ZERO);
                self.voting.note_rerun(member, any_vote);
                ballot = self.truth.ballot(self.voting.schedule.vote_of(Tick::new(1))).0;
            }
            5 => return,
            _ => {}
        }
        let vote = self.voting.schedule.vote_of(ballot.tick);
        let is_final = ballot.outcome.is_some();
        if self.voting.cast(Caster::Member(member), ballot, defeated, self.now)
            && let Some(latest) = self.dishonest.get_mut(&member)
            && (vote > latest.0 || is_final)
        {
            *latest = (vote.max(latest.0), self.now.time);
        }
        self.check_effects();
    }

    fn check_effects(&mut self) {
        let (seed, is_protected) = (self.seed, self.is_protected);
        while let Some(effect) = self.voting.poll(self.now) {
            let is_dishonest = |member| self.dishonest.contains_key(&member);
            match effect {
                Effect::Verdict { tick, verdict: Verdict::Agreed { hash, .. } } if is_protected => {
                    assert_eq!(hash, self.truth.ballot(tick).0.hash, "seed {seed}");
                }
                Effect::Verdict { tick, verdict: Verdict::Unchecked } => {
                    assert!(self.unchecked.insert(tick), "seed {seed}: {tick} is logged twice");
                }
                Effect::Defeat { tick, seats } if is_protected => {
                    assert_eq!(seats, self.truth.ballot(tick).1, "seed {seed}");
                }
                Effect::Dissent { member, .. } if is_protected => {
                    assert!(is_dishonest(member), "seed {seed}: an honest voter lost");
                }
                Effect::Remove { member, presence } => {
                    assert!(is_dishonest(member) || !is_protected, "seed {seed}: {presence:?}");
                    self.dishonest.remove(&member);
                }
                Effect::Rerun { member, vote } => {
                    let is_it =
                        |it: &&mut Honest| matches!(it.caster, Caster::Member(id) if id == member);
                    self.honest.iter_mut().filter(is_it).for_each(|it| it.rerun = Some(vote));
                }
                Effect::Closed { .. } | Effect::Disputed => {
                    assert!(self.closed.replace(effect).is_none(), "seed {seed}: it ends twice");
                }
                _ => {}
            }
        }
    }
}

#[test]
fn no_ballots_make_a_protected_vote_go_wrong_or_keep_a_silent_voter_in() {
    let seeds = std::env::var("VOTING_SEEDS").map_or(1_000, |it| it.parse().unwrap());
    let (mut protected, mut disputed) = (0, 0);
    for seed in 0..seeds {
        let mut trial = Trial::new(seed);
        let deadline = trial.voting.schedule.span(Tick::ZERO, trial.truth.end) * 3;
        while trial.closed.is_none() && trial.now.time < deadline + Duration::from_secs(900) {
            trial.step();
        }
        match &trial.closed {
            Some(Effect::Closed { ballot, .. }) if trial.is_protected => {
                assert_eq!(*ballot, trial.truth.ballot(trial.truth.end).0, "seed {seed}");
                protected += 1;
            }
            other if trial.is_protected => panic!("seed {seed}: it ends as {other:?}"),
            Some(Effect::Disputed) => {
                assert!(!trial.has_referee, "seed {seed}: disputed in spite of a referee");
                disputed += 1;
            }
            _ => {}
        }
    }
    assert!(protected > seeds / 2 && disputed > seeds / 500, "{protected} and {disputed}");
}

//! A client's side of the vote: it hashes final states, compares them with the verdicts, and heals.

use std::collections::VecDeque;
use std::time::Duration;

use tickloom_protocol::link::{Link, Urgency};
use tickloom_protocol::log::StateHash;
use tickloom_protocol::wire::{Ballot, Request, Role, Wanted};

use super::Notice;
use crate::timeline::{Final, Timeline};
use crate::{Game, State, Tick, limits, state};

/// The most states that are held for open votes, if the memory budget allows that many.
const MAX_OPEN_STATES: usize = 64;
/// The most verdicts that wait for the simulation, or for a state to heal from.
const MAX_VERDICTS: usize = 8192;
/// The longest that a vote is held open, whatever the seat hold.
const MAX_RETENTION: Duration = Duration::from_secs(10 * 60);
/// The wait before asking again for a state that nobody had.
const RETRY: Duration = Duration::from_secs(2);
/// How often a client asks in vain before it lets a match that is over end unhealed.
const MAX_DENIALS_AT_END: u32 = 3;

/// A final state, with the vote that it was cast in.
struct Held<S> {
    vote: Tick,
    tick: Tick,
    state: S,
}

/// A ballot that no verdict has answered.
struct Open<S> {
    vote: Tick,
    ballot: Ballot,
    state: Option<S>,
    is_sent: bool,
}

struct Healing {
    /// The tick that differed.
    tick: Tick,
    remedy: Remedy,
}

enum Remedy {
    /// Running the log again from the last agreed state.
    Resimulate,
    /// That gave the wrong state again, so another client's is needed. It is `None` once asked for.
    Borrow { ask_at: Option<Duration>, denials: u32 },
}

pub(super) struct Agreement<S> {
    role: Role,
    memory: usize,
    /// The newest agreed state: what a heal starts from, and what is given to late joiners.
    base: Held<S>,
    /// The one before, since a late ballot can still make it evidence.
    previous: Option<Held<S>>,
    /// The state that lost the latest vote.
    evidence: Option<Held<S>>,
    open: VecDeque<Open<S>>,
    spare: Vec<S>,
    has_unsent: bool,
    verdicts: VecDeque<(Tick, StateHash)>,
    healing: Option<Healing>,
    /// Another client's state, which waits for the log to reach its tick.
    borrowed: Option<(Tick, S)>,
    pub(super) heals: u64,
    /// The relay has closed, so no state can be borrowed any more.
    pub(super) is_on_its_own: bool,
}

impl<S: State> Agreement<S> {
    pub(super) fn new(role: Role, memory: usize, tick: Tick, state: S) -> Self {
        Self {
            role,
            memory,
            base: Held { vote: tick, tick, state },
            previous: None,
            evidence: None,
            open: VecDeque::new(),
            spare: Vec::new(),
            has_unsent: false,
            verdicts: VecDeque::new(),
            healing: None,
            borrowed: None,
            heals: 0,
            is_on_its_own: false,
        }
    }

    pub(super) fn handle_verdict(&mut self, tick: Tick, hash: StateHash) {
        if self.verdicts.len() == MAX_VERDICTS {
            self.verdicts.pop_front();
        }
        self.verdicts.push_back((tick, hash));
    }

    /// Takes the relay's answer to a request for a state.
    pub(super) fn handle_borrowed(&mut self, now: Duration, borrowed: Option<(Tick, S)>) {
        let Some(Healing { remedy: Remedy::Borrow { ask_at, denials }, .. }) = &mut self.healing
        else {
            return;
        };
        self.borrowed = borrowed.filter(|(tick, _)| *tick >= self.base.tick);
        if self.borrowed.is_none() {
            (*ask_at, *denials) = (Some(now + RETRY), denials.saturating_add(1));
        }
    }

    /// Queues again what an earlier connection may not have delivered.
    pub(super) fn resume(&mut self) {
        self.open.iter_mut().for_each(|open| open.is_sent = false);
        self.has_unsent = true;
        if let Some(Healing { remedy: Remedy::Borrow { ask_at, .. }, .. }) = &mut self.healing {
            *ask_at = Some(Duration::ZERO);
        }
    }

    fn is_borrowing(&self) -> bool {
        matches!(self.healing, Some(Healing { remedy: Remedy::Borrow { .. }, .. }))
    }

    /// Whether every verdict has been answered, as far as it ever will be.
    pub(super) fn is_settled(&self) -> bool {
        match &self.healing {
            None => self.verdicts.is_empty(),
            Some(Healing { remedy: Remedy::Resimulate, .. }) => false,
            Some(Healing { remedy: Remedy::Borrow { denials, .. }, .. }) => {
                *denials >= MAX_DENIALS_AT_END || self.is_on_its_own
            }
        }
    }

    /// Hashes what has become final, and acts on the verdicts. Returns whether that took any time.
    #[inline]
    pub(super) fn follow<G: Game<State = S>>(
        &mut self,
        timeline: &mut Timeline<G>,
        mut link: Option<&mut Link>,
        notices: &mut Vec<Notice>,
    ) -> bool {
        if let Some((tick, state)) = self.borrowed.take_if(|(tick, _)| *tick <= timeline.sealed()) {
            self.adopt(tick, state, timeline, notices);
        }
        let mut has_hashed = false;
        while let Some(state) = timeline.next_final() {
            if !self.is_borrowing() {
                self.hash(state, timeline);
                has_hashed = true;
            }
        }
        // A ballot is cast before it is compared, so that a late one still counts.
        if let Some(link) = link.as_mut().filter(|_| self.has_unsent) {
            self.cast(link, timeline);
        }
        while !self.is_borrowing()
            && let Some(&(tick, hash)) = self.verdicts.front()
            && self.compare(tick, hash, timeline, notices)
        {
            self.verdicts.pop_front();
        }
        has_hashed
    }

    fn hash<G: Game<State = S>>(
        &mut self,
        Final { tick, outcome }: Final,
        timeline: &mut Timeline<G>,
    ) {
        let header = timeline.simulation().header();
        let state = timeline.read_final(tick, self.spare.pop());
        let (hash, size) = state::hash_and_size(tick, &state);
        let vote = header.vote_at_or_after(tick);

        let held = self.open.iter().filter(|open| open.state.is_some()).count();
        let mut state = Some(state);
        if held >= (self.memory / size.max(1)).clamp(2, MAX_OPEN_STATES) && outcome.is_none() {
            self.spare.extend(state.take());
        }
        let ballot = Ballot { tick, hash: StateHash(hash), outcome };
        self.open.push_back(Open { vote, ballot, state, is_sent: false });
        self.has_unsent = true;

        // With nobody to agree with, the log would otherwise have to be kept for ever.
        let retention = (header.rules.seat_hold + limits::WITHHOLDING).min(MAX_RETENTION);
        if vote.since(self.open[0].vote) > header.rate().ticks_in(retention) {
            self.promote(0, timeline);
        }
    }

    fn cast<G: Game>(&mut self, link: &mut Link, timeline: &Timeline<G>) {
        self.has_unsent = false;
        let last_tick = timeline.simulation().header().last_tick();
        for open in
            self.open.iter_mut().filter(|open| !open.is_sent && self.role != Role::Spectator)
        {
            let is_awaited = open.ballot.outcome.is_some() || open.vote == last_tick;
            let is_urgent = is_awaited || self.role == Role::Referee;
            let urgency = if is_urgent { Urgency::Urgent } else { Urgency::Lazy };
            link.send(&Request::Vote { ballot: open.ballot.clone() }, urgency);
            open.is_sent = true;
        }
    }

    /// Asks for another client's state, when that is due.
    #[inline]
    pub(super) fn ask(&mut self, now: Duration, link: &mut Link) {
        if let Some(Healing { tick, remedy: Remedy::Borrow { ask_at, .. } }) = &mut self.healing
            && ask_at.take_if(|at| *at <= now).is_some()
        {
            link.send(&Request::Snapshot { at_least: *tick }, Urgency::Urgent);
        }
    }

    /// Returns whether the verdict is dealt with.
    fn compare<G: Game<State = S>>(
        &mut self,
        tick: Tick,
        hash: StateHash,
        timeline: &mut Timeline<G>,
        notices: &mut Vec<Notice>,
    ) -> bool {
        let vote = timeline.simulation().header().vote_at_or_after(tick);
        if vote <= self.base.vote {
            return true;
        }
        // Without a ballot in this very vote, an earlier one may still claim that the game is over.
        let index = self.open.partition_point(|open| open.vote <= vote).checked_sub(1);
        let index = index.filter(|&index| {
            self.open[index].vote == vote || self.open[index].ballot.outcome.is_some()
        });
        let Some(index) = index else {
            // This client never voted there. It is either not there yet, or ran past the agreed
            // end before it knew of it, or stopped at an end that only it saw.
            let is_wrong = timeline.final_tick().is_some() && self.role != Role::Referee;
            if is_wrong {
                self.diverge(tick, None, timeline, notices);
            }
            return !is_wrong && timeline.has_passed(vote);
        };

        let ballot = &self.open[index].ballot;
        if (ballot.tick, ballot.hash) != (tick, hash) && self.role != Role::Referee {
            self.diverge(tick, Some(index), timeline, notices);
            return false;
        }
        if let Some(Healing { tick, .. }) = self.healing.take() {
            let sides = self.evidence.as_ref().zip(self.open[index].state.as_ref());
            let differences = sides.map(|(wrong, right)| state::diff(&wrong.state, right));
            self.healed(tick, differences.unwrap_or_default(), notices);
        }
        self.promote(index, timeline);
        true
    }

    /// Closes the open votes through `index`, and makes the newest of their states the base.
    fn promote<G: Game<State = S>>(&mut self, index: usize, timeline: &mut Timeline<G>) {
        for Open { vote, ballot, state, .. } in self.open.drain(..=index) {
            if let Some(state) = state {
                let old =
                    std::mem::replace(&mut self.base, Held { vote, tick: ballot.tick, state });
                self.spare.extend(self.previous.replace(old).map(|held| held.state));
            }
        }
        timeline.forget_through(self.base.tick);
    }

    fn diverge<G: Game<State = S>>(
        &mut self,
        tick: Tick,
        lost: Option<usize>,
        timeline: &mut Timeline<G>,
        notices: &mut Vec<Notice>,
    ) {
        let remedy = if self.healing.is_some() {
            Remedy::Borrow { ask_at: Some(Duration::ZERO), denials: 0 }
        } else {
            self.evidence = lost.and_then(|index| {
                let Open { vote, ballot, state, .. } = &mut self.open[index];
                Some(Held { vote: *vote, tick: ballot.tick, state: state.take()? })
            });
            notices.push(Notice::Desynced { tick });
            timeline.reset(self.base.tick, self.base.state.copy());
            Remedy::Resimulate
        };
        self.open.clear();
        self.healing = Some(Healing { tick, remedy });
    }

    fn adopt<G: Game<State = S>>(
        &mut self,
        tick: Tick,
        state: S,
        timeline: &mut Timeline<G>,
        notices: &mut Vec<Notice>,
    ) {
        timeline.reset(tick, state.copy());
        timeline.forget_through(tick);
        self.base =
            Held { vote: timeline.simulation().header().vote_at_or_after(tick), tick, state };
        if let Some(healing) = self.healing.take() {
            self.healed(healing.tick, Vec::new(), notices);
        }
    }

    fn healed(
        &mut self,
        tick: Tick,
        differences: Vec<state::Difference>,
        notices: &mut Vec<Notice>,
    ) {
        self.heals += 1;
        notices.push(Notice::Healed { tick, differences });
    }

    /// The newest agreed state.
    pub(super) fn agreed(&self) -> (Tick, &S) {
        (self.base.tick, &self.base.state)
    }

    /// The encoding of a state that the relay asks for, if this client still has it.
    pub(super) fn encode(&self, wanted: Wanted) -> Option<Vec<u8>> {
        let Wanted::Evidence { vote } = wanted else {
            return Some(state::encode(self.base.tick, &self.base.state));
        };
        let held = [self.evidence.as_ref(), Some(&self.base), self.previous.as_ref()];
        let held = held.into_iter().flatten().map(|held| (held.vote, held.tick, Some(&held.state)));
        let open = self.open.iter().map(|open| (open.vote, open.ballot.tick, open.state.as_ref()));
        let (_, tick, state) = held.chain(open).find(|(cast_in, ..)| *cast_in == vote)?;
        Some(state::encode(tick, state?))
    }
}

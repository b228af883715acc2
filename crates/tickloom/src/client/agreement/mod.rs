//! A client's side of the vote: it casts the hashes of final states, compares them with the verdicts, and heals.

mod states;

use std::collections::VecDeque;
use std::time::Duration;

use tickloom_protocol::link::{Link, Urgency};
use tickloom_protocol::log::StateHash;
use tickloom_protocol::wire::{Ballot, Request, Role, Wanted};

use self::states::{Held, KeptStates};
use super::Notice;
use super::join::Options;
use crate::timeline::{Final, Timeline};
use crate::{Game, PlayerSet, State, Tick, limits, state};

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

/// A ballot that no verdict has answered.
struct Open<S> {
    vote: Tick,
    ballot: Ballot,
    defeated: PlayerSet,
    state: Option<S>,
    is_sent: bool,
}

impl<S> Open<S> {
    fn is_final(&self, last_tick: Tick) -> bool {
        self.ballot.outcome.is_some() || self.ballot.tick == last_tick
    }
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

/// The relay's request to run the span of a split vote again.
struct Rerun {
    vote: Tick,
    stage: RerunStage,
    /// What this client cast in that vote the first time.
    first: Option<Ballot>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum RerunStage {
    Asked,
    /// The timeline has gone back, and the relay is still to be told.
    Begun,
    Announced,
}

pub(super) struct Agreement<S> {
    role: Role,
    memory: usize,
    states: KeptStates<S>,
    open: VecDeque<Open<S>>,
    has_unsent: bool,
    verdicts: VecDeque<(Tick, StateHash)>,
    healing: Option<Healing>,
    rerun: Option<Rerun>,
    /// Another client's state, which waits for the log to reach its tick.
    borrowed: Option<(Tick, S)>,
    pub(super) heals: u64,
    /// The relay has closed, so no state can be borrowed any more.
    pub(super) is_on_its_own: bool,
    /// Where a dishonest player of the fault campaign collects the votes, which are then not sent.
    pub(super) diverted: Option<Vec<Request<'static>>>,
}

impl<S: State> Agreement<S> {
    pub(super) fn new(role: Role, options: &Options, tick: Tick, state: S) -> Self {
        Self {
            role,
            memory: options.snapshot_memory,
            states: KeptStates::new(Held { vote: tick, tick, state }),
            open: VecDeque::new(),
            has_unsent: false,
            verdicts: VecDeque::new(),
            healing: None,
            rerun: None,
            borrowed: None,
            heals: 0,
            is_on_its_own: false,
            diverted: options.diverts_votes.then(Vec::new),
        }
    }

    pub(super) fn handle_verdict(&mut self, tick: Tick, hash: StateHash) {
        if self.verdicts.len() == MAX_VERDICTS {
            self.verdicts.pop_front();
        }
        self.verdicts.push_back((tick, hash));
    }

    /// Takes the relay's request to run the span up to `vote` again. It is repeated on a new connection.
    pub(super) fn handle_rerun(&mut self, vote: Tick) {
        match &mut self.rerun {
            Some(rerun) if rerun.vote == vote && rerun.stage != RerunStage::Asked => {
                rerun.stage = RerunStage::Begun;
                self.send_all_again();
            }
            _ => self.rerun = Some(Rerun { vote, stage: RerunStage::Asked, first: None }),
        }
    }

    /// Takes the relay's answer to a request for a state.
    pub(super) fn handle_borrowed(&mut self, now: Duration, borrowed: Option<(Tick, S)>) {
        let Some(Healing { remedy: Remedy::Borrow { ask_at, denials }, .. }) = &mut self.healing
        else {
            return;
        };
        self.borrowed = borrowed.filter(|(tick, _)| *tick >= self.states.base().tick);
        if self.borrowed.is_none() {
            (*ask_at, *denials) = (Some(now + RETRY), denials.saturating_add(1));
        }
    }

    /// Queues again what an earlier connection may not have delivered.
    pub(super) fn resume(&mut self) {
        self.send_all_again();
        if let Some(Healing { remedy: Remedy::Borrow { ask_at, .. }, .. }) = &mut self.healing {
            *ask_at = Some(Duration::ZERO);
        }
    }

    fn send_all_again(&mut self) {
        self.open.iter_mut().for_each(|open| open.is_sent = false);
        self.has_unsent = true;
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

    /// Votes on what has become final, and acts on the verdicts.
    #[inline]
    pub(super) fn follow<G: Game<State = S>>(
        &mut self,
        timeline: &mut Timeline<G>,
        mut link: Option<&mut Link>,
        notices: &mut Vec<Notice>,
    ) {
        if let Some((tick, state)) = self.borrowed.take_if(|(tick, _)| *tick <= timeline.sealed()) {
            self.adopt(tick, state, timeline, notices);
        }
        if self.rerun.as_ref().is_some_and(|rerun| rerun.stage == RerunStage::Asked) {
            self.begin_rerun(timeline);
        }
        // One fault spoils every later state, and the room pardons only the ballots that were cast
        // before its verdict could be read. So that verdict is acted on before the next is hashed.
        let mut is_all_hashed = false;
        loop {
            // A ballot is cast before it is compared, so that a late one still counts.
            if let Some(link) = &mut link {
                self.cast(link, timeline.last_tick());
            }
            while !self.is_borrowing()
                && let Some(&(tick, hash)) = self.verdicts.front()
                && (is_all_hashed || self.open.back().is_some_and(|it| it.ballot.tick >= tick))
                && self.compare(tick, hash, timeline, notices)
            {
                self.verdicts.pop_front();
            }
            let is_verdict_late = !self.open.is_empty();
            match timeline.next_final(|is_big| self.states.take_memory(is_big && is_verdict_late)) {
                None if is_all_hashed || self.verdicts.is_empty() => return,
                None => is_all_hashed = true,
                Some(wrong) if self.is_borrowing() => self.states.spare.push(wrong.state),
                Some(hashed) => self.open_vote(hashed, timeline),
            }
        }
    }

    /// Goes back to the base, unless the client is running from there or healing already.
    fn begin_rerun<G: Game<State = S>>(&mut self, timeline: &mut Timeline<G>) {
        let Some(vote) = self.rerun.as_ref().map(|rerun| rerun.vote) else { return };
        let mut first = None;
        if self.healing.is_none() && vote > self.states.base().vote {
            if let Some(index) = self.ballot_for(vote) {
                first = Some(self.open[index].ballot.clone());
                self.keep_as_evidence(index);
            }
            self.go_back(timeline);
        }
        self.rerun = Some(Rerun { vote, stage: RerunStage::Begun, first });
        self.send_all_again();
    }

    fn go_back<G: Game<State = S>>(&mut self, timeline: &mut Timeline<G>) {
        let base = self.states.base();
        timeline.reset(base.tick, base.state.copy());
        self.open.clear();
    }

    fn keep_as_evidence(&mut self, index: usize) {
        let Open { vote, ballot, state, .. } = &mut self.open[index];
        self.states.evidence =
            state.take().map(|state| Held { vote: *vote, tick: ballot.tick, state });
    }

    /// The index of this client's ballot in `vote`, or of an earlier one that says the game is over.
    fn ballot_for(&self, vote: Tick) -> Option<usize> {
        let index = self.open.partition_point(|open| open.vote <= vote).checked_sub(1)?;
        let open = &self.open[index];
        (open.vote == vote || open.ballot.outcome.is_some()).then_some(index)
    }

    fn open_vote<G: Game<State = S>>(
        &mut self,
        Final { tick, outcome, defeated, state, hash, size }: Final<S>,
        timeline: &mut Timeline<G>,
    ) {
        let header = timeline.simulation().header();
        let vote = header.vote_at_or_after(tick);

        let held = self.open.iter().filter(|open| open.state.is_some()).count();
        let mut state = Some(state);
        // The final state is always kept, since no later one can take its place for a player who heals.
        let is_final = outcome.is_some() || tick == timeline.last_tick();
        if held >= (self.memory / size.max(1)).clamp(2, MAX_OPEN_STATES) && !is_final {
            self.states.spare.extend(state.take());
        }
        let ballot = Ballot { tick, hash, outcome };
        self.open.push_back(Open { vote, ballot, defeated, state, is_sent: false });
        self.has_unsent = true;

        // With nobody to agree with, the log would otherwise have to be kept for ever.
        let retention = (header.rules.seat_hold + limits::WITHHOLDING).min(MAX_RETENTION);
        if vote.since(self.open[0].vote) > header.rate().ticks_in(retention) {
            self.promote(0, false, timeline);
        }
    }

    /// Sends the ballots that this connection has not carried yet.
    #[inline]
    pub(super) fn cast(&mut self, link: &mut Link, last_tick: Tick) {
        if !std::mem::take(&mut self.has_unsent) || self.role == Role::Spectator {
            return;
        }
        let mut send = |request, urgency| match &mut self.diverted {
            Some(diverted) => diverted.push(request),
            None => link.send(&request, urgency),
        };
        if let Some(rerun) = self.rerun.as_mut().filter(|rerun| rerun.stage == RerunStage::Begun) {
            rerun.stage = RerunStage::Announced;
            send(Request::Rerunning { vote: rerun.vote }, Urgency::Lazy);
        }
        for open in self.open.iter_mut().filter(|open| !open.is_sent) {
            let is_final = open.is_final(last_tick);
            let Open { vote, ballot, defeated, .. } = open;
            let is_split = self.rerun.as_ref().is_some_and(|rerun| rerun.vote == *vote);
            let is_awaited = is_final || is_split || self.role == Role::Referee;
            let urgency = if is_awaited { Urgency::Urgent } else { Urgency::Lazy };
            send(Request::Vote { ballot: ballot.clone(), defeated: *defeated }, urgency);
            open.is_sent = true;
        }
    }

    /// Whether a ballot that says the match is over has been sent, and is not answered yet.
    pub(super) fn has_cast_final(&self, last_tick: Tick) -> bool {
        self.open.back().is_some_and(|open| open.is_sent && open.is_final(last_tick))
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
        if vote <= self.states.base().vote {
            return true;
        }
        let Some(index) = self.ballot_for(vote) else {
            // This client never voted there. It is either not there yet, or ran past the agreed
            // end before it knew of it, or stopped at an end that only it saw.
            let is_wrong = timeline.final_tick().is_some() && self.role != Role::Referee;
            if is_wrong {
                self.diverge(tick, None, timeline, notices);
            }
            return !is_wrong && timeline.has_passed(vote);
        };

        let ballot = &self.open[index].ballot;
        let agrees = (ballot.tick, ballot.hash) == (tick, hash);
        if !agrees && self.role != Role::Referee {
            self.diverge(tick, Some(index), timeline, notices);
            return false;
        }
        let retracted = self.rerun.take_if(|rerun| rerun.vote <= vote).and_then(|rerun| {
            let (first, second) = (rerun.first?, self.ballot_for(rerun.vote)?);
            (first != self.open[second].ballot).then_some((first.tick, second))
        });
        notices.extend(retracted.map(|(tick, _)| Notice::Desynced { tick }));
        if let Some((tick, right)) = self.healing.take().map(|it| (it.tick, index)).or(retracted) {
            let sides = self.states.evidence.as_ref().zip(self.open[right].state.as_ref());
            let differences = sides.map(|(wrong, right)| state::diff(&wrong.state, right));
            self.healed(tick, differences.unwrap_or_default(), notices);
        }
        self.promote(index, agrees, timeline);
        true
    }

    /// Closes the open votes through `index`, and makes the newest of their states the base.
    /// `is_agreed` is about the state at `index` alone: no verdict has checked those before it.
    fn promote<G: Game<State = S>>(
        &mut self,
        index: usize,
        is_agreed: bool,
        timeline: &mut Timeline<G>,
    ) {
        for (position, Open { vote, ballot, state, .. }) in self.open.drain(..=index).enumerate() {
            if let Some(state) = state {
                let held = Held { vote, tick: ballot.tick, state };
                self.states.advance(held, is_agreed && position == index);
            }
        }
        timeline.forget_through(self.states.base().tick);
    }

    fn diverge<G: Game<State = S>>(
        &mut self,
        tick: Tick,
        lost: Option<usize>,
        timeline: &mut Timeline<G>,
        notices: &mut Vec<Notice>,
    ) {
        let remedy = if self.healing.is_some() {
            self.open.clear();
            Remedy::Borrow { ask_at: Some(Duration::ZERO), denials: 0 }
        } else {
            self.states.evidence = None;
            lost.into_iter().for_each(|index| self.keep_as_evidence(index));
            notices.push(Notice::Desynced { tick });
            self.go_back(timeline);
            Remedy::Resimulate
        };
        self.rerun.iter_mut().for_each(|rerun| rerun.first = None);
        self.healing = Some(Healing { tick, remedy });
    }

    fn adopt<G: Game<State = S>>(
        &mut self,
        tick: Tick,
        state: S,
        timeline: &mut Timeline<G>,
        notices: &mut Vec<Notice>,
    ) {
        timeline.adopt(tick, state.copy());
        let vote = timeline.simulation().header().vote_at_or_after(tick);
        self.states.advance(Held { vote, tick, state }, true);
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
        let Held { tick, state, .. } = self.states.agreed();
        (*tick, state)
    }

    /// A state that the relay asks for, if this client still has it.
    pub(super) fn find(&self, wanted: Wanted) -> Option<(Tick, &S)> {
        let Wanted::Evidence { vote } = wanted else { return Some(self.agreed()) };
        let kept = self.states.cast_in(vote).map(|held| (held.tick, &held.state));
        let open = self.open.iter().find(|open| open.vote == vote);
        kept.or_else(|| open.and_then(|it| Some((it.ballot.tick, it.state.as_ref()?))))
    }
}

//! Prediction and rollback. It knows no network: inputs go in, for any open tick, in any order.
//!
//! The *working* state is the one that is snapshotted, restored and run forward. Usually it is
//! also the one to draw. While a rollback is spread over several updates, a copy from before the
//! rollback *stands in* for it and keeps moving, so that what is drawn never goes back in time.

mod budget;
mod confirmed;
mod defeats;
mod delivery;
mod event;
mod rollback_log;
mod schedule;
mod tamper;

pub(crate) use budget::Budget;
pub use budget::Clock;
pub(crate) use defeats::Defeats;
pub use event::{Event, EventId, EventStage};
pub(crate) use tamper::Change;
pub use tamper::Tampering;

use self::delivery::Events;
use self::rollback_log::RollbackLog;
use self::schedule::Schedule;
use self::tamper::Tamper;
use crate::game::{Inputs, Simulation, StepResult};
use crate::state::Snapshots;
use crate::{Game, Outcome, PlayerSet, State, Tick};

/// A stand-in that is further behind than this waits, and leaves the budget to the working state.
const STAND_IN_REACH: u32 = 4;

/// How a timeline keeps snapshots and delivers events.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    /// Whether it runs ticks that are not sealed. If not, it needs no snapshots.
    pub(crate) predicts: bool,
    pub(crate) snapshot_interval: u32,
    pub(crate) snapshot_memory: usize,
    pub(crate) confirmed_events_only: bool,
}

/// The work that a timeline has done.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counters {
    pub(crate) steps: u64,
    pub(crate) ticks: u64,
    pub(crate) rollbacks: u64,
    pub(crate) ticks_resimulated: u64,
    pub(crate) last_depth: u32,
    pub(crate) max_depth: u32,
}

/// A state at a tick. Past the end of the match the tick counts on and the state stays as it is, so
/// a rollback that brings the end forward takes nothing back in time either.
struct Cursor<S> {
    state: S,
    tick: Tick,
    /// The tick on which the game finished, on the way here.
    finish: Option<(Tick, Outcome)>,
}

/// A sealed and fully re-simulated state, to be voted on.
pub(crate) struct Final {
    pub(crate) tick: Tick,
    pub(crate) outcome: Option<Outcome>,
    /// The defeats that this timeline has seen declared, up to that tick.
    pub(crate) defeated: PlayerSet,
}

pub(crate) struct Timeline<G: Game> {
    simulation: Simulation<G>,
    settings: Settings,
    working: Cursor<G::State>,
    stand_in: Option<Cursor<G::State>>,
    /// The tick to draw: the furthest that either state has reached.
    front: Tick,
    /// The present as of the end of the last spread rollback. The next waits until that is drawn.
    catch_up_to: Tick,
    /// The last stand-in, kept for its memory.
    spare: Option<G::State>,
    snapshots: Snapshots<G::State>,
    saved_at: Tick,
    schedule: Schedule<G>,
    events: Events<G::Event>,
    defeats: Defeats,
    /// The first tick that the working state ran with other inputs than it has now.
    wrong_from: Option<Tick>,
    sealed: Tick,
    last_tick: Tick,
    /// The next tick to hand out for a vote, unless the game finishes before it.
    next_vote: Option<Tick>,
    /// The last tick is voted on, although it is not one of the usual ones.
    is_halted: bool,
    tamper: Option<Tamper<G>>,
    counters: Counters,
    pub(crate) rollback_log: RollbackLog,
}

impl<G: Game> Timeline<G> {
    pub(crate) fn new(
        simulation: Simulation<G>,
        tick: Tick,
        state: G::State,
        settings: Settings,
    ) -> Self {
        let mut timeline = Self {
            settings,
            working: Cursor { state, tick, finish: None },
            stand_in: None,
            front: tick,
            catch_up_to: tick,
            spare: None,
            snapshots: Snapshots::new(),
            saved_at: tick,
            schedule: Schedule::new(tick),
            events: Events::new(tick, settings.confirmed_events_only),
            defeats: Defeats::default(),
            wrong_from: None,
            sealed: tick,
            last_tick: simulation.header().last_tick(),
            next_vote: None,
            is_halted: false,
            tamper: None,
            counters: Counters::default(),
            rollback_log: RollbackLog::new(tick),
            simulation,
        };
        timeline.begin_at_working_state();
        timeline
    }

    fn begin_at_working_state(&mut self) {
        self.wrong_from = None;
        self.defeats.forget_after(self.working.tick);
        self.next_vote = self.vote_after(self.working.tick);
        self.snapshots.clear();
        if self.settings.predicts {
            self.save();
        }
    }

    fn vote_after(&self, tick: Tick) -> Option<Tick> {
        let vote = self.simulation.header().vote_at_or_after(tick + 1);
        (vote > tick).then_some(vote)
    }

    pub(crate) fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    pub(crate) fn counters(&self) -> &Counters {
        &self.counters
    }

    /// The state to draw.
    pub(crate) fn state(&self) -> &G::State {
        &self.stand_in.as_ref().unwrap_or(&self.working).state
    }

    /// The tick of the state to draw. It never goes back.
    pub(crate) fn tick(&self) -> Tick {
        self.front
    }

    /// The tick up to which all is simulated, as far as it is known.
    pub(crate) fn working_tick(&self) -> Tick {
        self.working.tick
    }

    pub(crate) fn sealed(&self) -> Tick {
        self.sealed
    }

    /// The last tick whose events are confirmed. It never goes back.
    pub(crate) fn confirmed(&self) -> Tick {
        self.events.confirmed()
    }

    /// The tick past which nothing is run.
    pub(crate) fn last_tick(&self) -> Tick {
        self.last_tick
    }

    /// The last tick that is both sealed and simulated with its sealed inputs.
    #[inline]
    pub(crate) fn verified(&self) -> Tick {
        let right = self.wrong_from.map_or(self.working.tick, |wrong| wrong - 1);
        right.min(self.sealed)
    }

    /// The tick on which the match ends as far as the working state knows: its finish, or the last.
    fn end(&self) -> Tick {
        self.working.finish.as_ref().map_or(self.last_tick, |(tick, _)| *tick)
    }

    /// The tick of the final state, once that is verified and is the state to draw.
    pub(crate) fn final_tick(&self) -> Option<Tick> {
        let is_current = self.working.tick == self.front && self.wrong_from.is_none();
        Some(self.end()).filter(|&end| is_current && end <= self.verified())
    }

    /// The outcome and the defeats, as far as the working state knows.
    pub(crate) fn predicted_result(&self) -> (Option<&Outcome>, PlayerSet) {
        let outcome = self.working.finish.as_ref().map(|(_, outcome)| outcome);
        (outcome, self.defeats.through(self.working.tick))
    }

    /// The inputs of an open tick, to be changed. If it has been run, it will be run again.
    #[inline]
    pub(crate) fn change_inputs(&mut self, tick: Tick) -> &mut Inputs<G::Command> {
        self.invalidate(tick);
        self.schedule.inputs_mut(tick)
    }

    fn invalidate(&mut self, tick: Tick) {
        if tick <= self.working.tick.min(self.end()) {
            self.wrong_from = Some(self.wrong_from.map_or(tick, |wrong| wrong.min(tick)));
        }
    }

    /// The inputs of every tick through `tick` are final.
    pub(crate) fn seal(&mut self, tick: Tick) {
        self.sealed = self.sealed.max(tick);
    }

    /// The match ends on `tick`, whatever the game says later.
    pub(crate) fn stop_at(&mut self, tick: Tick) {
        self.invalidate(tick + 1);
        self.is_halted &= tick == self.last_tick;
        self.last_tick = tick;
    }

    /// Like [`stop_at`](Self::stop_at), and the state at `tick` is to be voted on.
    pub(crate) fn halt_at(&mut self, tick: Tick) {
        self.stop_at(tick);
        self.is_halted = true;
    }

    /// Forgets the defeats that it has seen, since they may have come from a wrong state.
    pub(crate) fn forget_defeats(&mut self) {
        self.defeats = Defeats::default();
    }

    /// No reset will go back before `tick`, which is verified.
    pub(crate) fn forget_through(&mut self, tick: Tick) {
        self.schedule.forget_through(tick.min(self.events.confirmed()));
    }

    /// Goes on from `state`, which is right for the sealed and unforgotten `tick`.
    pub(crate) fn reset(&mut self, tick: Tick, state: G::State) {
        self.events.skip_through(tick, self.tick(), &mut self.schedule);
        let old = std::mem::replace(&mut self.working, Cursor { state, tick, finish: None });
        self.stand_in = self.stand_in.take().or(Some(old)).filter(|stand_in| stand_in.tick > tick);
        self.front = self.front.max(tick);
        self.rollback_log.note_heal(tick);
        self.begin_at_working_state();
    }

    pub(crate) fn tamper(&mut self, tampering: Tampering, change: Option<Change<G::State>>) {
        let from = self.simulation.header().vote_at_or_after(self.tick() + 1);
        self.tamper = Some(Tamper { tampering, from, change });
    }

    /// The events delivered since [`clear_events`](Self::clear_events).
    pub(crate) fn events(&self) -> &[Event<G::Event>] {
        &self.events.delivered
    }

    pub(crate) fn clear_events(&mut self) {
        self.events.delivered.clear();
    }

    /// Does one step's work toward showing `target` rightly. Returns `false` if there is none left,
    /// or if the budget is spent and there is a state to draw.
    #[inline]
    pub(crate) fn work(&mut self, target: Tick, budget: &mut Budget<'_, impl Clock>) -> bool {
        // A correction that comes during a spread rollback waits for its end. Starting over each
        // time could keep the working state from ever reaching the present.
        // But sealed ticks are put right at once, since no later correction can undo that work, and
        // a slow machine would otherwise go without a ballot for minutes.
        let may_rewind = self.working.tick <= self.sealed
            || self.working.tick >= self.front.max(self.catch_up_to.min(target));
        if may_rewind && self.wrong_from.is_some() && !budget.is_spent() {
            self.rewind(budget);
        }
        let has_state_to_draw = self.stand_in.is_some() || self.working.tick == self.front;
        if self.working.tick >= target.max(self.front) || (budget.is_spent() && has_state_to_draw) {
            return false;
        }

        self.step_working();
        budget.count_step();
        if let Some(caught_up) = self.stand_in.take_if(|it| it.tick <= self.working.tick) {
            (self.spare, self.catch_up_to) = (Some(caught_up.state), target);
        }
        while let Some(stand_in) = &self.stand_in
            && (1..=STAND_IN_REACH).contains(&target.since(stand_in.tick))
            && !budget.is_spent()
        {
            self.step_stand_in();
            budget.count_step();
        }
        true
    }

    fn rewind(&mut self, budget: &mut Budget<'_, impl Clock>) {
        let Some(wrong) = self.wrong_from.take() else { return };
        // There is none only for a client that played past an end that it should have seen.
        let restored = self.snapshots.tick_at_or_before(wrong - 1);
        let Some(restored) = restored.filter(|&tick| tick >= self.schedule.forgotten()) else {
            return;
        };
        let depth = self.working.tick.since(restored);
        if !budget.covers(depth) && self.stand_in.is_none() {
            let Cursor { state, tick, finish } = &self.working;
            let state = copy_reusing(self.spare.take(), state);
            self.stand_in = Some(Cursor { state, tick: *tick, finish: finish.clone() });
        }
        self.snapshots.restore(restored, &mut self.working.state);
        (self.working.tick, self.working.finish, self.saved_at) = (restored, None, restored);
        self.defeats.forget_after(restored);
        self.rollback_log.note_rollback(restored);
        budget.count_other_work();

        let counters = &mut self.counters;
        counters.rollbacks += 1;
        (counters.last_depth, counters.max_depth) = (depth, counters.max_depth.max(depth));
    }

    #[inline]
    fn step_working(&mut self) {
        let (tick, front) = (self.working.tick + 1, self.front);
        let runs = tick <= self.end();
        (self.working.tick, self.front) = (tick, front.max(tick));
        self.counters.ticks += u64::from(runs && tick > front);
        if runs {
            let (state, inputs) = (&mut self.working.state, &self.schedule.slot(tick).inputs);
            let StepResult { outcome, defeated } =
                self.simulation.step(state, tick, inputs, &mut self.events.emitted);
            self.defeats.note(tick, defeated);
            self.rollback_log.note_step(tick, inputs);
            let is_voted_on = tick == self.simulation.header().vote_at_or_after(tick);
            if let Some(tamper) = self.tamper.as_ref().filter(|_| is_voted_on || outcome.is_some())
            {
                tamper.strike(&self.simulation, tick, state);
            }
            self.working.finish = outcome.map(|outcome| (tick, outcome));
            self.counters.steps += 1;
            self.counters.ticks_resimulated += u64::from(tick <= front);

            // Nothing returns to a tick before the seal, and a finished state is never left.
            let is_due =
                tick >= self.sealed && tick.since(self.saved_at) >= self.settings.snapshot_interval;
            if self.settings.predicts && (is_due || is_voted_on) && self.working.finish.is_none() {
                self.save();
            }
        }
        self.events.reconcile(tick, &mut self.schedule);
    }

    /// The stand-in's events are dropped: the working state delivers them when it gets there.
    fn step_stand_in(&mut self) {
        let Some(stand_in) = &mut self.stand_in else { return };
        stand_in.tick = stand_in.tick + 1;
        self.front = stand_in.tick;
        if stand_in.finish.is_none() && stand_in.tick <= self.last_tick {
            let (tick, emitted) = (stand_in.tick, &mut self.events.emitted);
            let inputs = &self.schedule.slot(tick).inputs;
            let outcome = self.simulation.step(&mut stand_in.state, tick, inputs, emitted).outcome;
            stand_in.finish = outcome.map(|outcome| (tick, outcome));
            emitted.clear();
            self.counters.steps += 1;
            self.counters.ticks += 1;
        }
    }

    #[inline]
    fn save(&mut self) {
        self.saved_at = self.working.tick;
        self.snapshots.save(self.saved_at, &mut self.working.state);
        let header = self.simulation.header();
        self.snapshots
            .thin(self.settings.snapshot_memory, |tick| tick == header.vote_at_or_after(tick));
    }

    /// The next state to vote on, once it is verified. [`read_final`](Self::read_final) copies it.
    #[inline]
    pub(crate) fn next_final(&mut self) -> Option<Final> {
        let vote = self.next_vote?;
        let header = self.simulation.header();
        let halts = self.is_halted && header.vote_at_or_after(self.last_tick) == vote;
        let due = if halts { self.last_tick } else { vote };
        let finish = self.working.finish.as_ref().filter(|(finished, _)| *finished <= due);
        let tick = finish.map_or(due, |(finished, _)| *finished);
        // The tick of a halt has no snapshot, so a state that has run past it must go back first.
        if tick > self.verified().min(self.last_tick) || (halts && self.wrong_from.is_some()) {
            return None;
        }
        let outcome = finish.map(|(_, outcome)| outcome.clone());
        self.next_vote = self.vote_after(vote).filter(|_| outcome.is_none());
        self.tamper.take_if(|tamper| tamper.tampering == Tampering::Once && tamper.from <= vote);
        Some(Final { tick, outcome, defeated: self.defeats.through(tick) })
    }

    /// Copies the state that [`next_final`](Self::next_final) has just named, into `spare` if given.
    pub(crate) fn read_final(&self, tick: Tick, spare: Option<G::State>) -> G::State {
        if tick == self.working.tick.min(self.end()) {
            return copy_reusing(spare, &self.working.state);
        }
        let mut state = spare.unwrap_or_else(|| self.working.state.copy());
        assert!(
            self.snapshots.read(tick, &mut state),
            "a tick that is voted on keeps its snapshot"
        );
        state
    }

    /// Whether the state for `vote` has been handed out, or never will be.
    pub(crate) fn has_passed(&self, vote: Tick) -> bool {
        self.next_vote.is_none_or(|next| next > vote)
    }

    /// Confirms the events of the verified ticks, and drops the snapshots that only they needed.
    /// `each` sees every tick's inputs once, in order. Take every [`Final`] before this.
    #[inline]
    pub(crate) fn confirm(&mut self, mut each: impl FnMut(Tick, &Inputs<G::Command>)) {
        let verified = self.verified();
        while self.events.confirmed() < verified {
            self.events.confirm_next(&mut self.schedule);
            let tick = self.events.confirmed();
            if tick <= self.end() {
                each(tick, &self.schedule.slot(tick).inputs);
            }
        }
        self.snapshots.forget_before(verified);
    }
}

fn copy_reusing<S: State>(spare: Option<S>, source: &S) -> S {
    let Some(mut copy) = spare else { return source.copy() };
    copy.copy_from(source);
    copy
}

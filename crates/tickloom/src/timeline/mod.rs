//! Prediction and rollback. It knows no network: inputs go in, for any open tick, in any order.
//!
//! There are two states. The *exact* one is snapshotted, restored and voted on, and in a cheap game it
//! is also the one to draw. Whenever it is not at the present, a copy of it is *shown* instead and keeps
//! moving, so that what is drawn never goes back in time. That is so while a deep rollback is spread
//! over several updates, while previews let the exact state trail, and while a worker runs it.

mod advance;
mod ballots;
mod budget;
mod corrections;
mod defeats;
mod delivery;
mod event;
mod exact;
mod loan;
mod rollback_log;
mod schedule;
mod shown;
mod spacing;
mod tamper;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use ballots::Final;
pub(crate) use budget::Budget;
pub(crate) use defeats::Defeats;
pub use event::{Event, EventId, EventStage};
pub(crate) use tamper::Change;
pub use tamper::Tampering;
use tickloom_protocol::log::StateHash;
use tickloom_protocol::wire::RollbackRecord;

use self::ballots::Ballots;
use self::budget::Cost;
use self::corrections::{Corrections, Totals};
use self::delivery::Events;
use self::exact::{Bounds, Exact, Progress};
use self::loan::Loan;
use self::schedule::Schedule;
use self::shown::Shown;
use self::tamper::Tamper;
use crate::game::{Inputs, Simulation, Viewer};
use crate::worker::Worker;
use crate::{Game, Outcome, PlayerId, PlayerSet, State, Tick};

/// How a timeline keeps snapshots, paces corrections and delivers events.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    /// Whether it runs ticks that are not sealed. If not, it needs no snapshots.
    pub(crate) predicts: bool,
    /// Without one, it follows from measured costs.
    pub(crate) snapshot_interval: Option<u32>,
    pub(crate) snapshot_memory: usize,
    pub(crate) rollback_share: f32,
    /// The size from which a state's vote waits for a quiet update.
    pub(crate) big_state_bytes: usize,
    pub(crate) confirmed_events_only: bool,
}

/// The work that a timeline has done, beside that of its exact state.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub(crate) ticks: u64,
    pub(crate) shown_steps: u64,
    pub(crate) previews: u64,
    pub(crate) copies: u64,
}

pub(crate) struct Timeline<G: Game> {
    simulation: Simulation<G>,
    predicts: bool,
    bounds: Bounds,
    schedule: Schedule<G>,
    events: Events<G::Event>,
    /// The exact state is in one of these two.
    exact: Option<Box<Exact<G>>>,
    loan: Option<Loan<G>>,
    shown: Option<Shown<G>>,
    /// The last shown state, kept for its memory.
    spare: Option<G::State>,
    /// The tick to draw: the furthest that either state has reached.
    front: Tick,
    /// The present as of the end of the last spread rollback. The next waits until that is drawn.
    catch_up_to: Tick,
    corrections: Corrections,
    ballots: Ballots<G::State>,
    viewer: Option<Arc<dyn Viewer<G>>>,
    preview_cost: Cost,
    /// The most ticks that previews can make up in one update.
    max_trail: u32,
    worker: Option<Worker>,
    /// This update has left the exact state's steps to the worker.
    may_lend: bool,
    /// A fault to plant, once the exact state is here.
    tamper: Option<Tamper<G>>,
    counts: Counts,
}

impl<G: Game> Timeline<G> {
    pub(crate) fn new(
        simulation: Simulation<G>,
        tick: Tick,
        state: G::State,
        settings: Settings,
    ) -> Self {
        Self {
            predicts: settings.predicts,
            bounds: Bounds {
                sealed: tick,
                last_tick: simulation.header().last_tick(),
                is_halted: false,
            },
            schedule: Schedule::new(tick),
            events: Events::new(tick, settings.confirmed_events_only),
            exact: Some(Box::new(Exact::new(simulation.clone(), tick, state, settings))),
            loan: None,
            shown: None,
            spare: None,
            front: tick,
            catch_up_to: tick,
            corrections: Corrections::new(settings.rollback_share),
            ballots: Ballots::new(settings.big_state_bytes),
            viewer: None,
            preview_cost: Cost::default(),
            max_trail: u32::MAX,
            worker: None,
            may_lend: false,
            tamper: None,
            counts: Counts::default(),
            simulation,
        }
    }

    pub(crate) fn set_viewer(&mut self, viewer: Option<Arc<dyn Viewer<G>>>) {
        self.viewer = viewer;
        self.shown.iter_mut().for_each(|shown| shown.is_stale = true);
    }

    pub(crate) fn set_worker(&mut self, worker: Option<Worker>) {
        self.worker = worker;
    }

    /// Forgets the last update's events, and takes the exact state back if the worker is done.
    #[inline]
    pub(crate) fn begin_update(&mut self, elapsed: Duration) {
        self.events.delivered.clear();
        if let Some(loan) = self.loan.take_if(|loan| loan.is_back()) {
            let (exact, rerun_cost) = loan.finish(&mut self.schedule, &mut self.events);
            self.exact = Some(exact);
            self.corrections.charge(rerun_cost);
        }
        if let Some(exact) = self.exact.as_mut().filter(|_| self.tamper.is_some()) {
            exact.tamper = self.tamper.take();
        }
        self.corrections.pass(elapsed);
        self.ballots.pass(elapsed);
    }

    pub(crate) fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    pub(crate) fn counts(&self) -> (Counts, Progress, Totals) {
        (self.counts, self.progress(), self.corrections.totals)
    }

    fn progress(&self) -> Progress {
        let lent = self.loan.as_ref().map(|loan| loan.progress);
        self.exact.as_ref().map(|exact| exact.progress()).or(lent).unwrap_or_default()
    }

    /// Whether the exact state is here, and not with the worker. Only then can a vote go on.
    #[inline]
    pub(crate) fn is_home(&self) -> bool {
        self.exact.is_some()
    }

    /// The state to draw.
    pub(crate) fn state(&self) -> &G::State {
        let shown = self.shown.as_ref().map(|shown| &shown.state);
        shown
            .or(self.exact.as_ref().map(|exact| &exact.state))
            .expect("it is lent only while another is shown")
    }

    /// The tick of the state to draw. It never goes back.
    pub(crate) fn tick(&self) -> Tick {
        self.front
    }

    /// The tick of the exact state, as far as it is known.
    #[inline]
    pub(crate) fn exact_tick(&self) -> Tick {
        self.exact.as_ref().map_or_else(|| self.progress().tick, |exact| exact.tick)
    }

    /// How many ticks it is short of `target`. Previews can keep the picture on time while the exact
    /// state falls behind, so that counts too, once it is more than `slack` ticks late.
    #[inline]
    pub(crate) fn backlog(&self, target: Tick, slack: u32) -> u32 {
        let hidden = self
            .viewer
            .as_ref()
            .map_or(0, |_| self.exact_goal(target).since(self.exact_tick() + slack));
        target.since(self.front).max(hidden)
    }

    pub(crate) fn sealed(&self) -> Tick {
        self.bounds.sealed
    }

    /// The last tick whose events are confirmed. It never goes back.
    pub(crate) fn confirmed(&self) -> Tick {
        self.events.confirmed()
    }

    /// The tick past which nothing is run.
    pub(crate) fn last_tick(&self) -> Tick {
        self.bounds.last_tick
    }

    /// The tick of the final state, once that is verified, handed out, and the state to draw.
    #[inline]
    pub(crate) fn final_tick(&self) -> Option<Tick> {
        let exact =
            self.exact.as_ref().filter(|it| it.tick == self.front && it.is_final(self.bounds))?;
        (self.ballots.is_empty() && exact.due_vote(self.bounds).is_none())
            .then(|| exact.end(self.bounds))
    }

    /// The outcome and the defeats, as far as the exact state knows, while that is here.
    pub(crate) fn predicted_result(&self) -> (Option<&Outcome>, PlayerSet) {
        let Some(exact) = &self.exact else { return (None, PlayerSet::EMPTY) };
        (exact.finish.as_ref().map(|(_, outcome)| outcome), exact.defeats.through(exact.tick))
    }

    /// The confirmed tick, or the match's last; a copy of the state then; and the seats that were
    /// defeated. It is `None` only for a client that has played past an end that it should have seen.
    pub(crate) fn confirmed_state(&self) -> Option<(Tick, G::State, PlayerSet)> {
        let (tick, bounds, schedule) = (self.confirmed(), self.bounds, &self.schedule);
        match &self.loan {
            Some(loan) => loan.state_at(tick, bounds, schedule),
            None => self.exact.as_ref()?.state_at(tick, bounds, |tick| schedule.inputs(tick)),
        }
    }

    /// The rollbacks that led to the voted state with this hash, while the exact state is here.
    pub(crate) fn rollbacks_leading_to(&self, hash: StateHash) -> Option<RollbackRecord> {
        self.exact.as_ref()?.rollback_log.leading_to(hash)
    }

    /// The inputs of an open tick, to be added to. If it has been run, it will be run again.
    #[inline]
    pub(crate) fn change_inputs(&mut self, tick: Tick) -> &mut Inputs<G::Command> {
        if tick <= self.front {
            self.corrections.note_late(self.front.since(tick) + 1);
            self.invalidate(tick);
        }
        self.schedule.inputs_mut(tick)
    }

    /// Takes back a command that was predicted on `tick`.
    pub(crate) fn remove_command(&mut self, tick: Tick, player: PlayerId, number: u32) {
        if !self.change_inputs(tick).remove_command(player, number) {
            self.loan.iter_mut().for_each(|loan| loan.note_removal(tick, player, number));
        }
    }

    #[inline]
    fn invalidate(&mut self, tick: Tick) {
        self.exact.iter_mut().for_each(|exact| exact.invalidate(tick, self.bounds));
        self.loan.iter_mut().for_each(|loan| loan.note_change(tick));
        self.shown.iter_mut().for_each(|shown| shown.is_stale |= tick <= shown.tick);
    }

    /// The inputs of every tick through `tick` are final.
    pub(crate) fn seal(&mut self, tick: Tick) {
        self.bounds.sealed = self.bounds.sealed.max(tick);
    }

    /// The match ends on `tick`, whatever the game says later.
    pub(crate) fn stop_at(&mut self, tick: Tick) {
        self.invalidate(tick + 1);
        self.bounds.is_halted &= tick == self.bounds.last_tick;
        self.bounds.last_tick = tick;
    }

    /// Like [`stop_at`](Self::stop_at), and the state at `tick` is to be voted on.
    pub(crate) fn halt_at(&mut self, tick: Tick) {
        self.stop_at(tick);
        self.bounds.is_halted = true;
    }

    /// No reset will go back before `tick`, which is verified.
    pub(crate) fn forget_through(&mut self, tick: Tick) {
        self.schedule.forget_through(tick.min(self.events.confirmed()));
    }

    /// Goes on from `state`, which is right for the sealed and unforgotten `tick`.
    pub(crate) fn reset(&mut self, tick: Tick, state: G::State) {
        let exact = self.exact.as_mut().expect("votes are followed only while it is here");
        self.events.skip_through(tick, self.front, &mut self.schedule);
        let (old_tick, had_finished) = (exact.tick, exact.finish.is_some());
        let old = Shown::new(exact.reset(tick, state), old_tick, had_finished, old_tick);
        let shown = Shown { is_superseded: true, ..self.shown.take().unwrap_or(old) };
        self.shown = Some(shown).filter(|shown| shown.tick > tick);
        self.front = self.front.max(tick);
        self.ballots.clear();
    }

    /// Like [`reset`](Self::reset), for another client's state. The defeats that this timeline has
    /// seen may have come from a wrong one.
    pub(crate) fn adopt(&mut self, tick: Tick, state: G::State) {
        self.reset(tick, state);
        self.forget_through(tick);
        if let Some(exact) = &mut self.exact {
            exact.defeats = Defeats::default();
            exact.rollback_log.note_restart(tick);
        }
    }

    pub(crate) fn tamper(&mut self, tampering: Tampering, change: Option<Change<G::State>>) {
        let from = self.simulation.header().vote_at_or_after(self.tick() + 1);
        self.tamper = Some(Tamper { tampering, from, change });
    }

    /// The events delivered in this update.
    pub(crate) fn events(&self) -> &[Event<G::Event>] {
        &self.events.delivered
    }

    /// The next state to vote on, once it is verified and hashed. See [`Ballots::next`].
    #[inline]
    pub(crate) fn next_final(
        &mut self,
        memory: impl FnOnce(bool) -> Option<G::State>,
    ) -> Option<Final<G::State>> {
        let exact = self.exact.as_mut()?;
        if self.ballots.is_empty() {
            exact.due_vote(self.bounds)?;
        }
        self.ballots.next(exact, self.bounds, self.worker.as_ref(), memory)
    }

    /// Whether [`next_final`](Self::next_final) has taken any time since the last call.
    #[inline]
    pub(crate) fn has_worked_on_votes(&mut self) -> bool {
        std::mem::take(&mut self.ballots.has_worked)
    }

    /// Whether the state for `vote` has been handed out, or never will be.
    pub(crate) fn has_passed(&self, vote: Tick) -> bool {
        let is_past = |exact: &Exact<G>| exact.next_vote.is_none_or(|next| next > vote);
        self.ballots.is_empty() && self.exact.as_deref().is_some_and(is_past)
    }

    /// Confirms the events of the verified ticks, and drops the snapshots that only they needed.
    /// `each` sees every tick's inputs once, in order.
    #[inline]
    pub(crate) fn confirm(&mut self, mut each: impl FnMut(Tick, &Inputs<G::Command>)) {
        let Some(exact) = &mut self.exact else { return };
        while self.events.confirmed() < exact.verified(self.bounds) {
            self.events.confirm_next(&mut self.schedule);
            let tick = self.events.confirmed();
            if tick <= exact.end(self.bounds) {
                each(tick, &self.schedule.slot(tick).inputs);
            }
        }
        exact.forget_snapshots(self.bounds);
    }
}

pub(crate) fn copy_reusing<S: State>(spare: Option<S>, source: &S) -> S {
    let Some(mut copy) = spare else { return source.copy() };
    copy.copy_from(source);
    copy
}

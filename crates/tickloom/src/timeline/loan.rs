//! The exact state while the worker has it, with the inputs of the ticks that it runs there.
//!
//! Inputs cannot be cloned, so they go along. What changes about them meanwhile is noted, and
//! applied when they are back.

use std::time::Duration;

use super::budget::Budget;
use super::delivery::Events;
use super::exact::{Bounds, Exact, Progress};
use super::schedule::Schedule;
use crate::game::Inputs;
use crate::worker::{Job, Lent, Worker};
use crate::{Game, PlayerId, PlayerSet, Tick};

pub(super) struct Loan<G: Game> {
    steps: Lent<Steps<G>>,
    /// How the state stood when it left.
    pub(super) progress: Progress,
    /// The first tick whose inputs have changed since.
    changed_from: Option<Tick>,
    /// The commands that were taken back. A client has a bounded number that it could.
    removed: Vec<(Tick, PlayerId, u32)>,
}

struct Steps<G: Game> {
    exact: Box<Exact<G>>,
    bounds: Bounds,
    /// The tick to go on from, which is restored first unless the state is there.
    from: Tick,
    ticks: Vec<LentTick<G>>,
    rerun_cost: Duration,
}

/// A tick's inputs, and then what it has emitted.
type LentTick<G> = (Inputs<<G as Game>::Command>, Vec<<G as Game>::Event>);

impl<G: Game> Job for Steps<G> {
    fn run(&mut self, clock: &mut dyn FnMut() -> Duration) {
        let (now, mut step_cost) = (clock(), Duration::ZERO);
        let mut budget = Budget::new(clock, now, (Duration::MAX, u32::MAX), &mut step_cost);
        if self.from < self.exact.tick {
            self.exact.restore(self.from);
            self.rerun_cost += budget.count_other_work();
        }
        for (inputs, emitted) in &mut self.ticks {
            self.rerun_cost += self.exact.step(self.bounds, inputs, emitted, &mut budget);
        }
    }
}

impl<G: Game> Loan<G> {
    /// Has the worker run the ticks after `from`, through `goal`.
    pub(super) fn new(
        worker: &Worker,
        exact: Box<Exact<G>>,
        bounds: Bounds,
        (from, goal): (Tick, Tick),
        schedule: &mut Schedule<G>,
    ) -> Self {
        let take = |offset| {
            let inputs = &mut schedule.slot(from + offset).inputs;
            (std::mem::replace(inputs, Inputs::new()), Vec::new())
        };
        let (progress, ticks) = (exact.progress(), (1..=goal.since(from)).map(take).collect());
        let steps = worker.lend(Steps { exact, bounds, from, ticks, rerun_cost: Duration::ZERO });
        Self { steps, progress, changed_from: None, removed: Vec::new() }
    }

    pub(super) fn is_back(&self) -> bool {
        self.steps.is_back()
    }

    pub(super) fn note_change(&mut self, tick: Tick) {
        self.changed_from = Some(self.changed_from.map_or(tick, |first| first.min(tick)));
    }

    pub(super) fn note_removal(&mut self, tick: Tick, player: PlayerId, number: u32) {
        self.removed.push((tick, player, number));
    }

    /// Puts the inputs back, and delivers the events. Returns the state, and what re-running has cost.
    pub(super) fn finish(
        self,
        schedule: &mut Schedule<G>,
        events: &mut Events<G::Event>,
    ) -> (Box<Exact<G>>, Duration) {
        let Steps { mut exact, bounds, from, ticks, rerun_cost } = self.steps.finish();
        for (offset, (mut inputs, emitted)) in (1..).zip(ticks) {
            let tick = from + offset;
            for &(_, player, number) in self.removed.iter().filter(|removed| removed.0 == tick) {
                inputs.remove_command(player, number);
            }
            let slot = &mut schedule.slot(tick).inputs;
            let later = std::mem::replace(slot, inputs);
            slot.merge(later);
            events.emitted.extend(emitted);
            events.reconcile(tick, schedule);
        }
        self.changed_from.into_iter().for_each(|tick| exact.invalidate(tick, bounds));
        (exact, rerun_cost)
    }

    /// See [`Exact::state_at`]. It waits if the worker is at its steps.
    pub(super) fn state_at(
        &self,
        confirmed: Tick,
        bounds: Bounds,
        schedule: &Schedule<G>,
    ) -> Option<(Tick, G::State, PlayerSet)> {
        self.steps.read(|Steps { exact, from, ticks, .. }| {
            let lent = |tick: Tick| ticks.get((tick.since(*from) as usize).checked_sub(1)?);
            exact.state_at(confirmed, bounds, |tick| {
                lent(tick).map(|it| &it.0).or(schedule.inputs(tick))
            })
        })
    }
}

//! Decides which state runs next, where, and when the shown one is copied afresh.
//!
//! An update calls [`work`](Timeline::work) until that has no more to do, then
//! [`show`](Timeline::show), and at its very end [`lend`](Timeline::lend).

use super::loan::Loan;
use super::shown::Shown;
use super::{Budget, Timeline, copy_reusing};
use crate::Clock;
use crate::{Game, Tick};

/// A shown state that is further behind the present than this waits, and leaves the budget to the
/// exact one. So a client catches up on one state, and on one thread.
const REACH: u32 = 4;
/// Previews drift from the truth, so a new copy is taken after this many ticks in any case.
const MAX_PREVIEW_AGE: u32 = 10;

impl<G: Game> Timeline<G> {
    /// Whether the shown state is to run ahead, and not only to stand in during a deep rollback.
    #[inline]
    fn shown_leads(&self, target: Tick) -> bool {
        (self.viewer.is_some() || self.worker.is_some())
            && self.predicts
            && target.since(self.front) <= REACH
            && !self.exact.as_ref().is_some_and(|exact| exact.is_final(self.bounds))
    }

    #[inline]
    fn uses_worker(&self, target: Tick) -> bool {
        self.worker.is_some() && self.shown_leads(target)
    }

    /// The tick that the exact state is to reach. Under previews it stays where nearly all inputs
    /// have come, and so seldom goes back.
    #[inline]
    pub(super) fn exact_goal(&self, target: Tick) -> Tick {
        let present = target.max(self.front);
        let is_open = self.bounds.sealed < self.bounds.last_tick;
        match self.viewer.is_some() && is_open && self.shown_leads(target) {
            true => {
                let trail = self.corrections.usual_lateness().min(self.max_trail);
                (present - trail).max(self.bounds.sealed.min(present))
            }
            false => present,
        }
    }

    /// Takes up the pending correction if its time has come, and returns the tick to restore.
    ///
    /// Corrections are gathered while the last is not yet drawn, and while their share of the time is
    /// used up. But a state that has run only sealed ticks is put right at once, since no later
    /// correction can undo that work, and a slow machine would otherwise go without a ballot for minutes.
    #[inline]
    fn begin_rollback(&mut self, target: Tick) -> Option<Tick> {
        let exact = self.exact.as_mut().filter(|exact| exact.wrong_from.is_some())?;
        let is_drawn = self.shown.as_ref().is_none_or(|shown| !shown.is_superseded)
            && exact.tick >= self.catch_up_to.min(target);
        if !(exact.tick <= self.bounds.sealed || (is_drawn && self.corrections.are_affordable())) {
            return None;
        }
        self.corrections.note_rollback();
        self.ballots.is_quiet = false;
        exact.begin_rollback(self.schedule.forgotten())
    }

    /// Does one step's work on the exact state. Returns `false` if there is none left for this
    /// thread, or if the budget is spent and there is a state to draw.
    #[inline]
    pub(crate) fn work(&mut self, target: Tick, budget: &mut Budget<'_, impl Clock>) -> bool {
        if self.uses_worker(target) {
            return false;
        }
        self.drop_shown_if_overtaken(target);
        if !budget.is_spent()
            && let Some(restored) = self.begin_rollback(target)
        {
            self.roll_back(restored, budget);
        }
        let goal = self.exact_goal(target);
        let Some(exact) = self.exact.as_mut().filter(|exact| exact.tick < goal) else {
            return false;
        };
        let must_stop = match (&self.shown, target.since(self.front)) {
            (Some(_), steps @ ..=REACH) if self.viewer.is_none() => budget.is_spent_but_for(steps),
            (Some(_), _) => budget.is_spent(),
            (None, _) => exact.tick == self.front && budget.is_spent(),
        };
        if must_stop {
            return false;
        }

        let tick = exact.tick + 1;
        self.counts.ticks += u64::from(tick > self.front && tick <= exact.end(self.bounds));
        self.front = self.front.max(tick);
        let inputs = &self.schedule.slot(tick).inputs;
        self.corrections.charge(exact.step(self.bounds, inputs, &mut self.events.emitted, budget));
        self.events.reconcile(tick, &mut self.schedule);
        true
    }

    #[inline]
    fn drop_shown_if_overtaken(&mut self, target: Tick) {
        let Some(exact) = &self.exact else { return };
        if let Some(shown) = self.shown.take_if(|shown| shown.tick <= exact.tick) {
            (self.spare, self.catch_up_to) = (Some(shown.state), target);
        }
    }

    fn roll_back(&mut self, restored: Tick, budget: &mut Budget<'_, impl Clock>) {
        if self.shown.is_none() && !budget.covers(self.front.since(restored)) {
            self.copy_exact();
        }
        self.shown.iter_mut().for_each(|shown| shown.is_superseded = true);
        self.exact.iter_mut().for_each(|exact| exact.restore(restored));
        self.corrections.charge(budget.count_other_work());
    }

    fn copy_exact(&mut self) {
        let Some(exact) = &self.exact else { return };
        let memory = self.shown.take().map(|shown| shown.state).or_else(|| self.spare.take());
        let state = copy_reusing(memory, &exact.state);
        self.shown = Some(Shown::new(state, exact.tick, exact.finish.is_some(), self.front));
        self.counts.copies += 1;
        self.ballots.is_quiet = false;
    }

    /// Brings the shown state to `target`, if the exact one is not the one to draw.
    #[inline]
    pub(crate) fn show(&mut self, target: Tick, budget: &mut Budget<'_, impl Clock>) {
        self.may_lend = self.uses_worker(target);
        let is_fresh = self.shown_leads(target) && self.needs_copy(target);
        if is_fresh {
            self.copy_exact();
            self.corrections.charge(budget.count_other_work());
        }
        if let Some(exact) = self.exact.as_ref().filter(|_| is_fresh || self.shown.is_none()) {
            self.corrections.note_shown(exact.wrong_from.is_none());
        }
        let is_near = target.since(self.front) <= REACH;
        while let Some(shown) = &self.shown
            && (shown.tick < self.front
                || (is_near
                    && shown.tick < target
                    && (self.viewer.is_some() || !budget.is_spent())))
        {
            self.step_shown(target, budget);
        }
    }

    fn needs_copy(&mut self, target: Tick) -> bool {
        let (goal, previews) = (self.exact_goal(target), self.viewer.is_some());
        let Some(exact) = &self.exact else { return false };
        let Some(shown) = &mut self.shown else {
            return exact.tick < target || self.worker.is_some();
        };
        let is_old = previews && target.since(shown.taken_on) >= MAX_PREVIEW_AGE;
        // Without previews, a copy of an exact state that awaits its rollback would be just as wrong.
        let is_stale = shown.is_stale && (previews || exact.wrong_from.is_none());
        if !(shown.is_superseded || ((is_stale || is_old) && self.corrections.are_affordable())) {
            return false;
        }
        // A copy that is behind must be run on in this frame. A worker that gains no more ground
        // would never offer a better one.
        let gap = goal.since(exact.tick);
        let has_gained = gap < std::mem::replace(&mut shown.last_gap, gap);
        gap <= if previews { REACH } else { target.since(self.front).max(1) }
            || (self.worker.is_some() && !has_gained)
    }

    fn step_shown(&mut self, target: Tick, budget: &mut Budget<'_, impl Clock>) {
        let is_extra = !self.shown_leads(target);
        let Some(shown) = &mut self.shown else { return };
        let (tick, viewer) = (shown.tick + 1, self.viewer.as_deref());
        let (inputs, emitted) = (&self.schedule.slot(tick).inputs, &mut self.events.emitted);
        let has_run = shown.step(&self.simulation, viewer, self.bounds.last_tick, inputs, emitted);
        self.events.predict(tick, &mut self.schedule);
        let is_new = tick > self.front;
        self.front = self.front.max(tick);
        if !has_run {
            return;
        }

        self.counts.ticks += u64::from(is_new);
        let cost = if viewer.is_some() {
            let cost = budget.count_other_work();
            self.preview_cost.note(cost);
            // All the previews after a copy must fit in one update. Where they are nearly as dear as
            // steps, the exact state therefore stays close, and rolls back as it would without them.
            self.max_trail = budget.time.div_duration_f32(self.preview_cost.0) as u32;
            self.counts.previews += 1;
            cost
        } else {
            self.counts.shown_steps += 1;
            budget.count_step()
        };
        if is_extra || !is_new {
            self.corrections.charge(cost);
        }
    }

    /// Gives the worker the exact state, if there is one and that has ticks to run.
    #[inline]
    pub(crate) fn lend(&mut self) {
        let target = self.front;
        if !(std::mem::take(&mut self.may_lend) && self.shown.is_some() && self.exact.is_some()) {
            return;
        }
        let restored = self.begin_rollback(target);
        let (goal, from) = (self.exact_goal(target), restored.unwrap_or(self.progress().tick));
        if let Some(worker) = &self.worker
            && let Some(exact) = self.exact.take_if(|_| restored.is_some() || from < goal)
        {
            self.shown.iter_mut().for_each(|shown| shown.is_superseded |= restored.is_some());
            self.loan =
                Some(Loan::new(worker, exact, self.bounds, (from, goal), &mut self.schedule));
        }
    }
}

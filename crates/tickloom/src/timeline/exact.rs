//! The exact state: the only one that is snapshotted, restored and voted on.

use std::time::Duration;

use super::budget::Budget;
use super::defeats::Defeats;
use super::rollback_log::RollbackLog;
use super::spacing::Spacing;
use super::tamper::{Tamper, Tampering};
use super::{Settings, copy_reusing};
use crate::Clock;
use crate::game::{Inputs, Simulation, StepResult};
use crate::state::Snapshots;
use crate::{Game, Outcome, PlayerSet, State, Tick};

/// What the log has said about the match's ticks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub(super) sealed: Tick,
    pub(super) last_tick: Tick,
    /// The last tick is voted on, although it is not one of the usual ones.
    pub(super) is_halted: bool,
}

/// The work that the exact state has done, and how it stands.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    pub(crate) tick: Tick,
    pub(crate) steps: u64,
    pub(crate) rollbacks: u64,
    pub(crate) ticks_resimulated: u64,
    pub(crate) last_depth: u32,
    pub(crate) max_depth: u32,
    pub(crate) snapshot_interval: u32,
    pub(crate) snapshot_bytes: usize,
}

pub(super) struct Exact<G: Game> {
    simulation: Simulation<G>,
    settings: Settings,
    pub(super) state: G::State,
    /// Past the end of the match the tick counts on and the state stays as it is, so a rollback that
    /// brings the end forward takes nothing back in time.
    pub(super) tick: Tick,
    /// The tick on which the game finished, on the way here.
    pub(super) finish: Option<(Tick, Outcome)>,
    /// The furthest tick that it has ever been at.
    reached: Tick,
    /// The first tick that it ran with other inputs than that has now.
    pub(super) wrong_from: Option<Tick>,
    snapshots: Snapshots<G::State>,
    saved_at: Tick,
    spacing: Spacing,
    pub(super) defeats: Defeats,
    /// The next tick to hand out for a vote, unless the game finishes before it.
    pub(super) next_vote: Option<Tick>,
    pub(super) tamper: Option<Tamper<G>>,
    pub(super) rollback_log: RollbackLog,
    counts: Progress,
}

impl<G: Game> Exact<G> {
    pub(super) fn new(
        simulation: Simulation<G>,
        tick: Tick,
        state: G::State,
        settings: Settings,
    ) -> Self {
        let mut exact = Self {
            simulation,
            settings,
            state,
            tick,
            finish: None,
            reached: tick,
            wrong_from: None,
            snapshots: Snapshots::new(),
            saved_at: tick,
            spacing: Spacing::new(settings.snapshot_interval),
            defeats: Defeats::default(),
            next_vote: None,
            tamper: None,
            rollback_log: RollbackLog::new(tick),
            counts: Progress::default(),
        };
        exact.begin();
        exact
    }

    /// Goes on from `state`, and returns the one that it had.
    pub(super) fn reset(&mut self, tick: Tick, state: G::State) -> G::State {
        let old = std::mem::replace(&mut self.state, state);
        (self.tick, self.finish, self.wrong_from) = (tick, None, None);
        self.rollback_log.note_heal(tick);
        self.begin();
        old
    }

    fn begin(&mut self) {
        self.defeats.forget_after(self.tick);
        self.next_vote = self.vote_after(self.tick);
        self.snapshots.clear();
        if self.settings.predicts {
            self.save();
        }
    }

    fn vote_after(&self, tick: Tick) -> Option<Tick> {
        let vote = self.simulation.header().vote_at_or_after(tick + 1);
        (vote > tick).then_some(vote)
    }

    #[inline]
    fn is_voted_on(&self, tick: Tick) -> bool {
        tick == self.simulation.header().vote_at_or_after(tick)
    }

    pub(super) fn progress(&self) -> Progress {
        let (snapshot_interval, snapshot_bytes) = (self.spacing.interval(), self.snapshots.size());
        Progress { tick: self.tick, snapshot_interval, snapshot_bytes, ..self.counts }
    }

    /// The last tick that is both sealed and simulated with its sealed inputs.
    #[inline]
    pub(super) fn verified(&self, bounds: Bounds) -> Tick {
        self.wrong_from.map_or(self.tick, |wrong| wrong - 1).min(bounds.sealed)
    }

    /// The tick on which the match ends as far as it knows: its finish, or the last.
    #[inline]
    pub(super) fn end(&self, bounds: Bounds) -> Tick {
        self.finish.as_ref().map_or(bounds.last_tick, |(tick, _)| *tick)
    }

    /// Whether it is the match's last state, for good.
    #[inline]
    pub(super) fn is_final(&self, bounds: Bounds) -> bool {
        self.wrong_from.is_none() && self.end(bounds) <= self.verified(bounds)
    }

    /// Notes that the inputs of `tick` have changed.
    #[inline]
    pub(super) fn invalidate(&mut self, tick: Tick, bounds: Bounds) {
        if tick <= self.tick.min(self.end(bounds)) {
            self.wrong_from = Some(self.wrong_from.map_or(tick, |wrong| wrong.min(tick)));
        }
    }

    /// Takes up the pending correction, and returns the tick to [restore](Self::restore) for it. The
    /// inputs up to `forgotten` are gone, which only stops a client that played past an end that it
    /// should have seen.
    #[inline]
    pub(super) fn begin_rollback(&mut self, forgotten: Tick) -> Option<Tick> {
        let restored = self.snapshots.tick_at_or_before(self.wrong_from.take()? - 1);
        restored.filter(|&tick| tick >= forgotten)
    }

    #[inline]
    pub(super) fn restore(&mut self, tick: Tick) {
        let (depth, counts) = (self.tick.since(tick), &mut self.counts);
        counts.rollbacks += 1;
        (counts.last_depth, counts.max_depth) = (depth, counts.max_depth.max(depth));

        self.snapshots.restore(tick, &mut self.state);
        (self.tick, self.finish, self.saved_at) = (tick, None, tick);
        self.defeats.forget_after(tick);
        self.rollback_log.note_rollback(tick);
        self.spacing.note_rollback();
    }

    /// Runs the next tick. Returns what that has cost, if it has run that tick before.
    #[inline]
    pub(super) fn step(
        &mut self,
        bounds: Bounds,
        inputs: &Inputs<G::Command>,
        emitted: &mut Vec<G::Event>,
        budget: &mut Budget<'_, impl Clock>,
    ) -> Duration {
        let (tick, is_rerun) = (self.tick + 1, self.tick < self.reached);
        let runs = tick <= self.end(bounds);
        let has_saved = runs && self.save_if_due(bounds);
        (self.tick, self.reached) = (tick, self.reached.max(tick));
        if !runs {
            budget.count_step();
            return Duration::ZERO;
        }

        let StepResult { outcome, defeated } =
            self.simulation.step(&mut self.state, tick, inputs, emitted);
        self.defeats.note(tick, defeated);
        self.rollback_log.note_step(tick, inputs);
        if let Some(tamper) = &self.tamper
            && (self.is_voted_on(tick) || outcome.is_some())
        {
            tamper.strike(&self.simulation, tick, &mut self.state);
        }
        self.finish = outcome.map(|outcome| (tick, outcome));
        self.counts.steps += 1;
        self.counts.ticks_resimulated += u64::from(is_rerun);
        let cost = budget.count_step();
        self.spacing.note_step(cost, has_saved);
        if is_rerun { cost } else { Duration::ZERO }
    }

    /// A tick is saved only as it is left, since a correction may come first. Nothing returns to a
    /// tick before the seal, or to one that is known to be wrong.
    #[inline]
    fn save_if_due(&mut self, bounds: Bounds) -> bool {
        let age = self.tick.since(self.saved_at);
        let is_due = self.settings.predicts
            && age > 0
            && self.wrong_from.is_none()
            && ((self.tick >= bounds.sealed && self.spacing.is_due(age))
                || self.is_voted_on(self.tick));
        if is_due {
            self.save();
        }
        is_due
    }

    #[inline]
    fn save(&mut self) {
        self.saved_at = self.tick;
        self.snapshots.save(self.tick, &mut self.state);
        let header = self.simulation.header();
        self.snapshots
            .thin(self.settings.snapshot_memory, |tick| tick == header.vote_at_or_after(tick));
    }

    /// Drops the snapshots that neither a correction nor a vote can need.
    #[inline]
    pub(super) fn forget_snapshots(&mut self, bounds: Bounds) {
        let verified = self.verified(bounds);
        self.snapshots.forget_before(self.next_vote.map_or(verified, |vote| vote.min(verified)));
    }

    /// The tick of the next state to vote on, once that is verified.
    #[inline]
    pub(super) fn due_vote(&self, bounds: Bounds) -> Option<Tick> {
        let (vote, header) = (self.next_vote?, self.simulation.header());
        let halts = bounds.is_halted && header.vote_at_or_after(bounds.last_tick) == vote;
        let due = if halts { bounds.last_tick } else { vote };
        let tick = self.finish.as_ref().map_or(due, |(finished, _)| due.min(*finished));
        // The tick of a halt has no snapshot, so a state that has run past it must go back first.
        let must_wait = tick > self.verified(bounds).min(bounds.last_tick)
            || (halts && self.wrong_from.is_some());
        (!must_wait).then_some(tick)
    }

    /// Whether the state at `tick` has a snapshot to wait in, and is the only one that waits.
    pub(super) fn can_put_off(&self, tick: Tick, bounds: Bounds) -> bool {
        self.settings.predicts
            && self.vote_after(tick).is_some_and(|next| next > self.verified(bounds))
    }

    /// Hands out the state that [is due](Self::due_vote) at `tick`, as a copy in `spare` if given,
    /// with its outcome.
    pub(super) fn take_vote(
        &mut self,
        tick: Tick,
        bounds: Bounds,
        spare: Option<G::State>,
    ) -> (G::State, Option<Outcome>) {
        let vote = self.next_vote.expect("a vote is due");
        let outcome = self.finish.clone().filter(|(finished, _)| *finished == tick).map(|it| it.1);
        self.next_vote = self.vote_after(vote).filter(|_| outcome.is_none());
        self.tamper.take_if(|tamper| tamper.tampering == Tampering::Once && tamper.from <= vote);
        if tick == self.tick.min(self.end(bounds)) {
            return (copy_reusing(spare, &self.state), outcome);
        }
        let mut state = spare.unwrap_or_else(|| self.state.copy());
        assert!(
            self.snapshots.read(tick, &mut state),
            "a tick that is voted on keeps its snapshot"
        );
        (state, outcome)
    }

    /// A copy of the state at the `confirmed` tick, or at the match's last; that tick; and the seats
    /// that were defeated. `inputs` gives those of each tick that is not forgotten.
    pub(super) fn state_at<'a>(
        &self,
        confirmed: Tick,
        bounds: Bounds,
        inputs: impl Fn(Tick) -> Option<&'a Inputs<G::Command>>,
    ) -> Option<(Tick, G::State, PlayerSet)> {
        let (mut state, mut tick) = (self.state.copy(), self.tick.min(self.end(bounds)));
        let mut has_finished = self.finish.is_some();
        if tick > confirmed {
            tick = self.snapshots.tick_at_or_before(confirmed)?;
            self.snapshots.read(tick, &mut state);
            has_finished = false;
        }

        // Snapshots may be sparse, and a client that heals is behind what it has confirmed.
        let mut defeated = self.defeats.through(tick);
        while !has_finished && tick < confirmed.min(bounds.last_tick) {
            tick = tick + 1;
            let result = self.simulation.step(&mut state, tick, inputs(tick)?, &mut Vec::new());
            (defeated, has_finished) = (defeated.union(result.defeated), result.outcome.is_some());
        }
        Some((tick, state, defeated))
    }
}

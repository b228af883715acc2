//! The shown state: a copy of the exact one that is drawn while that is behind, or with the worker.

use crate::game::{Inputs, Simulation, Viewer};
use crate::{Game, Tick};

pub(super) struct Shown<G: Game> {
    pub(super) state: G::State,
    pub(super) tick: Tick,
    pub(super) has_finished: bool,
    /// The tick that was drawn when it was copied.
    pub(super) taken_on: Tick,
    /// It has run a tick with other inputs, or another view, than there are now.
    pub(super) is_stale: bool,
    /// The exact state has gone back since the copy. It does not go back again before the next, or
    /// it might never reach the present.
    pub(super) is_superseded: bool,
    /// By how many ticks the exact state was too far behind to be copied, when that was last tried.
    pub(super) last_gap: u32,
}

impl<G: Game> Shown<G> {
    pub(super) fn new(state: G::State, tick: Tick, has_finished: bool, taken_on: Tick) -> Self {
        Self {
            state,
            tick,
            has_finished,
            taken_on,
            is_stale: false,
            is_superseded: false,
            last_gap: u32::MAX,
        }
    }

    /// Runs the next tick, as a preview if there is a viewer. Returns whether the game had anything to run.
    pub(super) fn step(
        &mut self,
        simulation: &Simulation<G>,
        viewer: Option<&dyn Viewer<G>>,
        last_tick: Tick,
        inputs: &Inputs<G::Command>,
        emitted: &mut Vec<G::Event>,
    ) -> bool {
        self.tick = self.tick + 1;
        if self.has_finished || self.tick > last_tick {
            return false;
        }
        let (state, tick) = (&mut self.state, self.tick);
        match viewer {
            Some(viewer) => simulation.preview(viewer, state, tick, inputs, emitted),
            None => {
                self.has_finished = simulation.step(state, tick, inputs, emitted).outcome.is_some()
            }
        }
        true
    }
}

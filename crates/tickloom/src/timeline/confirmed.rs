//! Makes a copy of the state at the confirmed tick, which a timeline has usually run past.

use super::Timeline;
use crate::game::Inputs;
use crate::{Game, PlayerSet, State, Tick};

impl<G: Game> Timeline<G> {
    /// The confirmed tick, or the match's last; the state then; and the seats that were defeated.
    /// It is `None` only for a client that has played past an end that it should have seen.
    pub(crate) fn confirmed_state(&self) -> Option<(Tick, G::State, PlayerSet)> {
        let (verified, mut state) = (self.verified(), self.working.state.copy());
        let mut tick = self.working.tick.min(self.end());
        let mut has_finished = self.working.finish.is_some();
        if tick > verified {
            tick = self.snapshots.tick_at_or_before(verified)?;
            (tick >= self.schedule.forgotten() && self.snapshots.read(tick, &mut state))
                .then_some(())?;
            has_finished = false;
        }

        // Snapshots may be sparse, and a client that heals is behind what it has confirmed.
        let (mut defeated, none) = (self.defeats.through(tick), Inputs::new());
        while !has_finished && tick < verified.max(self.confirmed()).min(self.last_tick) {
            tick = tick + 1;
            let inputs = self.schedule.inputs(tick).unwrap_or(&none);
            let result = self.simulation.step(&mut state, tick, inputs, &mut Vec::new());
            (defeated, has_finished) = (defeated.union(result.defeated), result.outcome.is_some());
        }
        Some((tick, state, defeated))
    }
}

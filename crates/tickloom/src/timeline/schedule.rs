//! The inputs and the predicted events of the ticks that may still be run.

use std::collections::VecDeque;

use super::event::EventId;
use crate::game::Inputs;
use crate::{Game, Tick};

/// All that is kept about one tick.
pub(super) struct Slot<G: Game> {
    pub(super) inputs: Inputs<G::Command>,
    /// The events that were delivered as predicted, and are not settled yet.
    pub(super) predicted: Vec<(EventId, G::Event)>,
}

/// A slot for each tick after `forgotten`. Forgotten slots are reused with their memory.
pub(super) struct Schedule<G: Game> {
    forgotten: Tick,
    slots: VecDeque<Slot<G>>,
    /// Those that have memory to offer, for the ticks that need some.
    spare_inputs: Vec<Inputs<G::Command>>,
    spare_events: Vec<Vec<(EventId, G::Event)>>,
    no_inputs: Inputs<G::Command>,
}

impl<G: Game> Schedule<G> {
    pub(super) fn new(first_tick: Tick) -> Self {
        let (spare_inputs, spare_events) = (Vec::new(), Vec::new());
        Self {
            forgotten: first_tick,
            slots: VecDeque::new(),
            spare_inputs,
            spare_events,
            no_inputs: Inputs::new(),
        }
    }

    pub(super) fn forgotten(&self) -> Tick {
        self.forgotten
    }

    /// The slot of a tick that has not been forgotten.
    #[inline]
    pub(super) fn slot(&mut self, tick: Tick) -> &mut Slot<G> {
        assert!(tick > self.forgotten, "tick {tick} is forgotten");
        let index = tick.since(self.forgotten) as usize - 1;
        while self.slots.len() <= index {
            self.slots.push_back(Slot { inputs: Inputs::new(), predicted: Vec::new() });
        }
        &mut self.slots[index]
    }

    /// The inputs of a tick, unless it has been forgotten.
    pub(super) fn inputs(&self, tick: Tick) -> Option<&Inputs<G::Command>> {
        let index = (tick.since(self.forgotten) as usize).checked_sub(1)?;
        Some(self.slots.get(index).map_or(&self.no_inputs, |slot| &slot.inputs))
    }

    /// The inputs of a tick, to be added to.
    pub(super) fn inputs_mut(&mut self, tick: Tick) -> &mut Inputs<G::Command> {
        if !self.slot(tick).inputs.has_memory()
            && let Some(spare) = self.spare_inputs.pop()
        {
            self.slot(tick).inputs = spare;
        }
        &mut self.slot(tick).inputs
    }

    /// The predicted events of a tick, to be added to.
    pub(super) fn predicted_mut(&mut self, tick: Tick) -> &mut Vec<(EventId, G::Event)> {
        if self.slot(tick).predicted.capacity() == 0
            && let Some(spare) = self.spare_events.pop()
        {
            self.slot(tick).predicted = spare;
        }
        &mut self.slot(tick).predicted
    }

    pub(super) fn forget_through(&mut self, tick: Tick) {
        let count = (tick.since(self.forgotten) as usize).min(self.slots.len());
        for Slot { mut inputs, mut predicted } in self.slots.drain(..count) {
            if inputs.has_memory() {
                inputs.clear();
                self.spare_inputs.push(inputs);
            }
            if predicted.capacity() > 0 {
                predicted.clear();
                self.spare_events.push(predicted);
            }
        }
        self.forgotten = self.forgotten.max(tick);
    }
}

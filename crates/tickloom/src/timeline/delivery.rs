//! Delivers each event once, however often its tick is run.

use super::event::{Event, EventId, EventStage};
use super::schedule::Schedule;
use crate::{Game, Tick};

pub(super) struct Events<E> {
    /// What the latest step emitted.
    pub(super) emitted: Vec<E>,
    pub(super) delivered: Vec<Event<E>>,
    /// Every event up to this tick is settled.
    confirmed: Tick,
    confirmed_only: bool,
    next_id: u64,
}

impl<E: Clone + PartialEq> Events<E> {
    pub(super) fn new(first_tick: Tick, confirmed_only: bool) -> Self {
        let (emitted, delivered) = (Vec::new(), Vec::new());
        Self { emitted, delivered, confirmed: first_tick, confirmed_only, next_id: 0 }
    }

    pub(super) fn confirmed(&self) -> Tick {
        self.confirmed
    }

    /// Compares what the exact state has just emitted on `tick` with what was delivered for that.
    #[inline]
    pub(super) fn reconcile<G: Game<Event = E>>(&mut self, tick: Tick, schedule: &mut Schedule<G>) {
        self.compare(tick, schedule, true);
    }

    /// Delivers what the shown state has just emitted on `tick`, unless it has been. That state may
    /// have skipped things, so it cancels nothing.
    pub(super) fn predict<G: Game<Event = E>>(&mut self, tick: Tick, schedule: &mut Schedule<G>) {
        self.compare(tick, schedule, false);
    }

    #[inline]
    fn compare<G: Game<Event = E>>(
        &mut self,
        tick: Tick,
        schedule: &mut Schedule<G>,
        cancels: bool,
    ) {
        let is_settled = tick <= self.confirmed;
        if is_settled || (self.emitted.is_empty() && schedule.slot(tick).predicted.is_empty()) {
            return self.emitted.clear();
        }
        let predicted = schedule.predicted_mut(tick);
        let mut deliver = |id, stage, value: &E| {
            if !self.confirmed_only {
                self.delivered.push(Event { id, tick, stage, value: value.clone() });
            }
        };
        // The first `kept` are this run's events. An unchanged run finds each at once.
        let mut kept = 0;
        for value in self.emitted.drain(..) {
            let earlier = predicted[kept..].iter().position(|(_, earlier)| *earlier == value);
            let index = earlier.map(|offset| kept + offset).unwrap_or_else(|| {
                let id = EventId(self.next_id);
                self.next_id += 1;
                deliver(id, EventStage::Predicted, &value);
                predicted.push((id, value));
                predicted.len() - 1
            });
            predicted[kept..=index].rotate_right(1);
            kept += 1;
        }
        if cancels {
            predicted
                .drain(kept..)
                .for_each(|(id, value)| deliver(id, EventStage::Cancelled, &value));
        }
    }

    /// Confirms the events of the next tick.
    #[inline]
    pub(super) fn confirm_next<G: Game<Event = E>>(&mut self, schedule: &mut Schedule<G>) {
        self.confirmed = self.confirmed + 1;
        let (tick, stage) = (self.confirmed, EventStage::Confirmed);
        let settled = schedule.slot(tick).predicted.drain(..);
        self.delivered.extend(settled.map(|(id, value)| Event { id, tick, stage, value }));
    }

    /// Gives up on the ticks through `tick`, which will never be run as they really were.
    pub(super) fn skip_through<G: Game<Event = E>>(
        &mut self,
        tick: Tick,
        shown: Tick,
        schedule: &mut Schedule<G>,
    ) {
        while self.confirmed < tick.min(shown) {
            self.reconcile(self.confirmed + 1, schedule);
            self.confirmed = self.confirmed + 1;
        }
        self.confirmed = self.confirmed.max(tick);
    }
}

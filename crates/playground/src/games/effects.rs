//! The game's recent events, kept for as long as their effects play.

use std::collections::VecDeque;
use std::time::Duration;

use tickloom::{Event, EventId, EventStage};

/// No effect plays for longer, in seconds.
const LIFETIME: f32 = 1.5;
/// How long the effect of a wrong prediction takes to fade, in seconds.
const CANCEL_FADE: f32 = 0.12;
/// The most that play at once. The oldest make way.
const MAX_EFFECTS: usize = 1024;

pub struct Effect<E> {
    pub event: E,
    /// The seconds since it began.
    age: f32,
    id: Option<EventId>,
    cancelled_at: Option<f32>,
}

impl<E> Effect<E> {
    /// For an animation that lasts `seconds`: how far it has come and how opaque it is, both from 0
    /// to 1. `None` once it is over.
    pub fn playing(&self, seconds: f32) -> Option<(f32, f32)> {
        let progress = self.age / seconds;
        let left = self.cancelled_at.map_or(1.0, |at| 1.0 - (self.age - at) / CANCEL_FADE);
        (progress < 1.0 && left > 0.0).then_some((progress, (1.0 - progress * progress) * left))
    }
}

/// Oldest first.
pub struct Effects<E>(VecDeque<Effect<E>>);

impl<E> Default for Effects<E> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<E: Clone> Effects<E> {
    /// Starts an effect on a prediction, and cuts it short if that turns out wrong.
    pub fn hear(&mut self, events: &[Event<E>]) {
        for event in events {
            match event.stage {
                EventStage::Predicted => self.start(Some(event.id), event.value.clone()),
                EventStage::Cancelled => {
                    if let Some(effect) = self.0.iter_mut().rfind(|it| it.id == Some(event.id)) {
                        effect.cancelled_at = Some(effect.age);
                    }
                }
                EventStage::Confirmed => {}
            }
        }
    }

    /// Starts the effects of events that are certain, as those of a replay are.
    pub fn hear_certain(&mut self, events: &[E]) {
        events.iter().for_each(|event| self.start(None, event.clone()));
    }

    fn start(&mut self, id: Option<EventId>, event: E) {
        if self.0.len() == MAX_EFFECTS {
            self.0.pop_front();
        }
        self.0.push_back(Effect { event, age: 0.0, id, cancelled_at: None });
    }

    pub fn advance(&mut self, elapsed: Duration) {
        self.0.iter_mut().for_each(|effect| effect.age += elapsed.as_secs_f32());
        self.0.drain(..self.0.partition_point(|effect| effect.age > LIFETIME));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Effect<E>> {
        self.0.iter()
    }
}

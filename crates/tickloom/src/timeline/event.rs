//! An event as a game receives it.

use crate::Tick;

/// Something that a step [emitted](crate::Step::emit), or news about it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event<E> {
    /// The same for an event's prediction and for its confirmation or cancellation.
    pub id: EventId,
    /// The tick on which it happened.
    pub tick: Tick,
    /// How sure it is.
    pub stage: EventStage,
    /// What the step emitted.
    pub value: E,
}

/// Tells one event from all others on the same client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventId(pub(super) u64);

impl EventId {
    /// The id as a number. They count up from 0.
    pub fn get(self) -> u64 {
        self.0
    }
}

/// Every event is delivered once as predicted, and then once as confirmed or as cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventStage {
    /// It has happened, as far as this client knows. Play the sound.
    Predicted,
    /// It has happened for everyone. Award the achievement.
    Confirmed,
    /// It did not happen after all, or not on that tick. Fade the sound out.
    Cancelled,
}

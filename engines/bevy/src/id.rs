//! What an entity is called on every machine.

use std::fmt;

use bevy_ecs::prelude::Component;
use serde::{Deserialize, Serialize};
use tickloom::{Name, State, Tick};

/// The top 16 bits of an automatic id's family. The tick and the shape's key follow.
const AUTOMATIC: u64 = 0xffff << 48;

/// Names a simulated entity on every machine, and through every rollback. Keep this in components
/// and commands where you would keep an `Entity`, and look it up in [`SimIds`](crate::SimIds).
///
/// An entity that is spawned without one, or with one that is in use, gets an automatic id: from
/// the tick, its set of components, and how many such entities that tick has spawned. A late command
/// can give that id to a sibling. So name whatever players select or target
/// [by its cause](tickloom::Name): a [root](Self::root), a [command](crate::PlayerCommand::id) or a
/// [child](Self::child).
#[derive(
    Component, State, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[component(immutable)]
#[state(display)]
pub struct SimId(pub Name);

impl SimId {
    /// The id of something that is there from the start, or of which each seat has one.
    pub const fn root(number: u32) -> Self {
        Self(Name::root(number))
    }

    /// The id of what this entity made after it had made `count` others. Keep the count in the maker.
    #[must_use]
    pub fn child(self, count: u32) -> Self {
        Self(self.0.child(count))
    }

    /// What an entity is spawned with, until it gets its automatic id.
    pub(crate) fn unnamed() -> Self {
        Self((0, 0).into())
    }

    pub(crate) fn automatic(tick: Tick, shape_key: u16, count: u32) -> Self {
        Self((AUTOMATIC | u64::from(tick.get()) << 16 | u64::from(shape_key), count).into())
    }
}

/// `seat2.17` is what seat 2's command 17 made. `tick90.3c6e.1` is the second entity of its shape
/// that tick 90 spawned without an id.
impl fmt::Display for SimId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.into() {
            (family @ AUTOMATIC.., count) => {
                write!(out, "tick{}.{:04x}.{count}", (family >> 16) as u32, family as u16)
            }
            _ => self.0.fmt(out),
        }
    }
}

impl fmt::Debug for SimId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

//! Buildings, and the empty plots that become them.

use tickloom::State;
use tickloom::math::Vec2;

use crate::TICK_RATE;
use crate::owner::{Army, Owner};

/// The highest level of a building.
pub const MAX_LEVEL: u8 = 3;
/// The radius of a building on the map. Its garrison camps outside.
pub const BUILDING_RADIUS: f32 = 24.0;

/// How long attackers must hold a camp before its building is theirs.
pub(crate) const CAPTURE_TICKS: u16 = TICK_RATE as u16;
/// How long after it was built or upgraded a building can be upgraded.
pub(crate) const WORKS_TICKS: u16 = 10 * TICK_RATE as u16;

/// An index into [`World::buildings`](crate::World::buildings).
pub type BuildingId = u8;

/// A building, or at level 0 an empty plot.
#[derive(State, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Building {
    /// Its center on the map.
    pub position: Vec2<f32>,
    /// Whose it is.
    pub owner: Owner,
    /// From 1 to [`MAX_LEVEL`], or 0 for an empty plot. A higher level breeds faster, and its
    /// garrison strikes harder.
    pub level: u8,
    /// The owner's units that camp here.
    pub garrison: u32,
    /// The owner's enemies that have reached the camp.
    pub besiegers: u32,
    /// The units of each army that camp here or are on their way.
    pub(crate) committed: [u32; Army::COUNT],
    /// The ticks for which attackers have held the camp.
    pub(crate) siege: u16,
    /// The ticks until it can be upgraded.
    pub(crate) works: u16,
    /// How far the next birth has come.
    pub(crate) brood: u32,
}

impl Building {
    /// Whether nobody has built here yet.
    pub fn is_plot(&self) -> bool {
        self.level == 0
    }

    /// How near it is to being captured, from 0 to 1.
    pub fn capture_progress(&self) -> f32 {
        f32::from(self.siege) / f32::from(CAPTURE_TICKS)
    }

    /// How much of the wait for its next upgrade is over, from 0 to 1.
    pub fn works_progress(&self) -> f32 {
        1.0 - f32::from(self.works) / f32::from(WORKS_TICKS)
    }

    /// Its share of all births, relative to the other buildings.
    pub fn fertility(&self) -> u32 {
        self.owner.player().map_or(0, |_| u32::from(self.level) + 1)
    }

    /// The units of all armies in its camp.
    pub(crate) fn crowd(&self) -> u32 {
        self.garrison.saturating_add(self.besiegers)
    }

    pub(crate) fn distance_squared(&self, other: &Self) -> f32 {
        self.position.distance_squared(other.position)
    }
}

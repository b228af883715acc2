//! Units: how they are stored, and how a renderer sees them.

use tickloom::State;
use tickloom::math::Vec2;

use crate::BuildingId;
use crate::owner::{Army, Owner};

/// Names a unit from its birth to its death. Interpolate between positions with the same id only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitId {
    pub(crate) slot: u32,
    pub(crate) generation: u16,
}

impl UnitId {
    /// A number below [`Options::units`](crate::Options::units) that no other living unit has.
    pub fn index(self) -> usize {
        self.slot as usize
    }
}

/// A living unit, for drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct UnitView {
    /// Its name.
    pub id: UnitId,
    /// Where it stands on the map.
    pub position: Vec2<f32>,
    /// Whom it fights for.
    pub owner: Owner,
    /// The building at which it camps, or to which it marches.
    pub camp: BuildingId,
    /// What is left of its health, above 0 and up to 1.
    pub health: f32,
    /// Whether it is still on its way.
    pub marching: bool,
    /// Whether it has an enemy within reach.
    pub fighting: bool,
}

/// All of a unit but its position: the fields that seldom change.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Unit {
    /// Counts the births in this slot.
    pub generation: u16,
    pub army: Army,
    pub camp: BuildingId,
    /// A slot with no health is vacant.
    pub health: u8,
    pub marching: bool,
    pub fighting: bool,
}

impl Unit {
    pub const FULL_HEALTH: u8 = 40;

    #[inline]
    pub fn is_alive(&self) -> bool {
        self.health > 0
    }

    /// Whether it is alive, belongs to `army`, and has reached its camp.
    #[inline]
    pub fn is_camping_for(&self, army: Army) -> bool {
        self.is_alive() && self.army == army && !self.marching
    }

    /// The next unit to live in this one's slot.
    pub fn successor(&self, army: Army, camp: BuildingId) -> Self {
        let generation = self.generation.wrapping_add(1);
        Self { generation, army, camp, health: Self::FULL_HEALTH, marching: false, fighting: false }
    }

    pub fn view(&self, slot: u32, position: Vec2<f32>) -> UnitView {
        UnitView {
            id: UnitId { slot, generation: self.generation },
            position,
            owner: self.army.into(),
            camp: self.camp,
            health: f32::from(self.health) / f32::from(Self::FULL_HEALTH),
            marching: self.marching,
            fighting: self.fighting,
        }
    }
}

//! The tables of what there is: factions, units and buildings.

use serde::{Deserialize, Serialize};
use tickloom::State;

/// A player's loadout. It decides which troops the player starts with and can train.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Faction {
    /// Slow and tough, with cannons.
    #[default]
    Settlers,
    /// Fast, and strong in the open.
    Raiders,
}

/// A row of the table of units.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UnitKind {
    /// Gathers gold.
    Worker,
    /// Fights hand to hand.
    Guard,
    /// Shoots.
    Archer,
    /// Fights hand to hand, and is the fastest.
    Rider,
    /// Shoots furthest, and needs a way that is two tiles wide.
    Cannon,
}

/// What all units of a kind have in common. Lengths are in tiles, and times in ticks.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct UnitStats {
    /// The gold for one order.
    pub price: u32,
    /// How long an order takes.
    pub training: u16,
    /// The damage that it can take.
    pub health: u16,
    /// The damage that it does on each beat.
    pub damage: u16,
    /// The widest gap across which it strikes.
    pub range: f32,
    /// How far it sees.
    pub sight: u8,
    /// The radius of its body.
    pub radius: f32,
    /// How far it walks in a tick.
    pub speed: f32,
}

/// A row of the table of buildings.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BuildingKind {
    /// Trains workers, and takes in their gold.
    Hall,
    /// Trains troops.
    Barracks,
}

/// What all buildings of a kind have in common.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BuildingStats {
    /// The gold that it costs.
    pub price: u32,
    /// The ticks that it takes to go up.
    pub construction: u16,
    /// The damage that it can take.
    pub health: u32,
    /// The tiles along its side.
    pub side: u16,
    /// How far it sees.
    pub sight: u8,
}

#[rustfmt::skip]
const UNITS: [UnitStats; 5] = [
    UnitStats { price:  40, training: 60, health:  30, damage: 1, range: 0.5, sight: 6, radius: 0.35, speed: 0.10 },
    UnitStats { price:  50, training: 45, health: 110, damage: 4, range: 0.5, sight: 7, radius: 0.40, speed: 0.09 },
    UnitStats { price:  50, training: 45, health:  45, damage: 3, range: 4.0, sight: 8, radius: 0.35, speed: 0.10 },
    UnitStats { price:  50, training: 40, health:  90, damage: 7, range: 0.5, sight: 9, radius: 0.45, speed: 0.16 },
    UnitStats { price: 120, training: 90, health:  70, damage: 6, range: 6.0, sight: 8, radius: 0.70, speed: 0.07 },
];

const BUILDINGS: [BuildingStats; 2] = [
    BuildingStats { price: 300, construction: 450, health: 6_000, side: 4, sight: 14 },
    BuildingStats { price: 150, construction: 240, health: 3_000, side: 3, sight: 10 },
];

impl UnitKind {
    /// Its row of the table.
    pub fn stats(self) -> &'static UnitStats {
        &UNITS[self as usize]
    }
}

impl BuildingKind {
    /// Its row of the table.
    pub fn stats(self) -> &'static BuildingStats {
        &BUILDINGS[self as usize]
    }

    /// What it trains for a player of `faction`. The commoner kinds are listed more than once.
    pub fn trains(self, faction: Faction) -> &'static [UnitKind] {
        use UnitKind::{Archer, Cannon, Guard, Rider, Worker};
        match (self, faction) {
            (Self::Hall, _) => &[Worker],
            (Self::Barracks, Faction::Settlers) => {
                &[Guard, Archer, Guard, Guard, Archer, Guard, Archer, Cannon]
            }
            (Self::Barracks, Faction::Raiders) => &[Rider, Archer],
        }
    }
}

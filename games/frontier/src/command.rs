//! What a player can order, and the checks that each order must pass.

use serde::{Deserialize, Serialize};
use tickloom::{Name, NameSet, PlayerId};
use tickloom_nav::{Area, Tile};

use crate::{BuildingKind, Order, UnitKind, World};

/// The most buildings that a player may have.
const MAX_BUILDINGS: usize = 24;
/// The most orders that wait in one building.
const MAX_QUEUE: usize = 5;

/// What a player sends. One that makes no sense, or that events have overtaken, does nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Command {
    /// Gives an order to the selected units.
    Order {
        /// Those that are gone, or another player's, are left out.
        units: NameSet,
        /// What they are to do.
        order: Order,
    },
    /// Pays for a worker or a squad of troops. They are the [children](Name::child) of this command.
    Train {
        /// Where they are trained.
        building: Name,
        /// What they are.
        kind: UnitKind,
    },
    /// Pays for a building and begins it. It takes this command's name.
    Build {
        /// What it is.
        kind: BuildingKind,
        /// Its tile with the lowest coordinates.
        corner: Tile,
    },
    /// Gives up. The player's units and buildings vanish.
    Surrender,
}

impl Command {
    /// Runs it for a player who has a camp. What it makes is named after `name`.
    pub(crate) fn run(&self, world: &mut World, player: PlayerId, name: Name) {
        match *self {
            Self::Order { order: Order::Move(goal) | Order::Assault(goal), .. }
                if !world.terrain.area().contains(goal) => {}
            Self::Order { ref units, order } => {
                for name in units.iter() {
                    if let Some(unit) = world.units.get_mut(name).filter(|it| it.owner == player) {
                        unit.obey(order);
                    }
                }
            }
            Self::Train { building, kind } if world.can_train(player, building, kind) => {
                world.players[player.index()].gold -= kind.stats().price;
                world.buildings[building].queue.push_back((name, kind));
            }
            Self::Build { kind, corner } if world.can_build(player, kind, corner) => {
                world.players[player.index()].gold -= kind.stats().price;
                world.found(name, player, kind, corner);
            }
            Self::Train { .. } | Self::Build { .. } => {}
            Self::Surrender => world.players[player.index()].has_surrendered = true,
        }
    }
}

impl World {
    /// Whether [`Command::Train`] would do anything now.
    pub fn can_train(&self, player: PlayerId, building: Name, kind: UnitKind) -> bool {
        let found = self.buildings.get(building).zip(self.terms.camp(player));
        found.is_some_and(|(building, camp)| {
            building.owner == player
                && building.kind.trains(camp.faction).contains(&kind)
                && building.queue.len() < MAX_QUEUE
                && self.players[player.index()].gold >= kind.stats().price
        })
    }

    /// Whether [`Command::Build`] would do anything now. The site must be in the team's sight, and
    /// have open ground all round it, so that no building closes a way.
    pub fn can_build(&self, player: PlayerId, kind: BuildingKind, corner: Tile) -> bool {
        let stats = kind.stats();
        let outside = Tile::new(corner.x.wrapping_sub(1), corner.y.wrapping_sub(1));
        self.terrain.is_passable(Area::new(outside, stats.side + 2, stats.side + 2))
            && self.fog(player).is_visible(corner)
            && (1..MAX_BUILDINGS).contains(&self.buildings_of(player).count())
            && self.players.get(player.index()).is_some_and(|it| it.gold >= stats.price)
    }
}

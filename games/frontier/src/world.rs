//! The state of a match.

use std::collections::VecDeque;
use std::iter::repeat_n;

use tickloom::kit::Grid;
use tickloom::{Name, NameMap, PlayerId, Scratch, State, Static};
use tickloom_nav::{Agent, Area, Crowd, Fog, Ground, Terrain, Tile};

use crate::map::tiles_around;
use crate::terms::{Camp, NO_SIDE, Terms};
use crate::{BEAT, BuildingKind, BuildingStats, Faction, MAX_PLAYERS, Order, UnitKind};

const FIRST_GOLD: u32 = 300;
const MINE_GOLD: u32 = 5_000;
const FIRST_WORKERS: usize = 6;
/// The maker of all that a round starts with.
const FOUNDERS: Name = Name::root(0);

/// Everything that changes during a match.
///
/// Units and buildings go by [`Name`]s, which come from what made them. So an order for one that a
/// player has only predicted reaches that one or nothing.
#[derive(State)]
pub struct World {
    pub(crate) terms: Static<Terms>,
    /// The map, with the tiles of buildings and mines blocked.
    pub terrain: Terrain,
    /// By seat.
    pub players: [Player; MAX_PLAYERS],
    /// The units of all players.
    pub units: NameMap<Unit>,
    /// The buildings of all players.
    pub buildings: NameMap<Building>,
    /// One near each player's home. Anyone may work it.
    pub mines: Vec<Mine>,
    /// How many rounds are over.
    pub round: u32,
    pub(crate) crowd: Crowd,
    /// By side.
    fogs: [Fog; NO_SIDE + 1],
    /// Where the units and buildings are. Each step fills it anew.
    pub(crate) targets: Scratch<Grid<f32>>,
}

/// What a seat has, besides its units and buildings.
#[derive(State, Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Player {
    /// What it can spend.
    pub gold: u32,
    /// The rounds that its team has won.
    pub wins: u32,
    /// Whether a person holds the seat. If not, the game plays it.
    pub is_human: bool,
    /// Whether it has given up, which is for good.
    pub has_surrendered: bool,
}

/// A worker or a soldier.
#[derive(State, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Unit {
    /// Its body and its way.
    pub agent: Agent,
    /// Whose it is.
    pub owner: PlayerId,
    /// What it is.
    pub kind: UnitKind,
    /// The damage that it can still take.
    pub health: u16,
    /// What it was last told, until that is done.
    pub order: Order,
    /// Whether it has left its way to fight.
    pub is_fighting: bool,
    /// Whether it carries gold.
    pub is_laden: bool,
    /// The tick of each beat on which it acts.
    pub(crate) turn: u8,
}

/// A hall or barracks.
#[derive(State, Clone, Debug)]
#[non_exhaustive]
pub struct Building {
    /// The tiles that it blocks.
    pub area: Area,
    /// Whose it is.
    pub owner: PlayerId,
    /// What it is.
    pub kind: BuildingKind,
    /// The damage that it can still take.
    pub health: u32,
    /// The ticks until it is complete.
    pub construction: u16,
    /// What it is to train, each under the name of the command that asked for it.
    pub queue: VecDeque<(Name, UnitKind)>,
    /// The ticks that it has spent on the first of those.
    pub training: u16,
}

/// Where gold comes from.
#[derive(State, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Mine {
    /// The tiles that it blocks.
    pub area: Area,
    /// What is left in it.
    pub gold: u32,
}

impl World {
    pub(crate) fn new(terms: Terms) -> Self {
        let mut world = Self {
            terrain: terms.terrain.clone(),
            terms: Static::new(terms),
            players: Default::default(),
            units: NameMap::new(),
            buildings: NameMap::new(),
            mines: Vec::new(),
            round: 0,
            crowd: Crowd::new(),
            fogs: Default::default(),
            targets: Scratch::default(),
        };
        world.start_round();
        world
    }

    pub(crate) fn start_round(&mut self) {
        (self.terrain, self.crowd) = (self.terms.terrain.clone(), Crowd::new());
        self.fogs = Default::default();
        self.units.clear();
        self.buildings.clear();
        self.mines.clear();
        for camp in self.terms.clone().camps() {
            let area = Area::new(Tile::new(camp.home.x - 6, camp.home.y - 6), 2, 2);
            self.terrain.set(area, Ground::BLOCKED);
            self.mines.push(Mine { area, gold: MINE_GOLD });
            if !self.players[camp.owner.index()].has_surrendered {
                self.settle(camp, area.corner);
            }
        }
        (0..self.terms.teams.len()).for_each(|side| self.look(side));
    }

    /// Gives a player its first buildings and units.
    fn settle(&mut self, camp: &Camp, mine: Tile) {
        let Camp { owner, faction, home: Tile { x, y }, .. } = *camp;
        let founder = FOUNDERS.child(self.round).child(owner.get().into());
        self.players[owner.index()].gold = FIRST_GOLD;
        let first = [
            (BuildingKind::Hall, Tile::new(x - 1, y - 1)),
            (BuildingKind::Barracks, Tile::new(x + 4, y + 4)),
        ];
        for ((kind, corner), count) in first.into_iter().zip(0..) {
            self.found(founder.child(count), owner, kind, corner).construction = 0;
        }

        let troops = BuildingKind::Barracks.trains(faction).iter().copied().cycle();
        let kinds = repeat_n(UnitKind::Worker, FIRST_WORKERS).chain(troops);
        let army = kinds.take(self.terms.army as usize);
        self.muster(founder.child(2), owner, army, Tile::new(x - 3, y - 3));
        for (_, unit) in self.units.iter_mut().filter(|(_, unit)| unit.owner == owner) {
            unit.obey(Order::Gather(mine));
        }
    }

    /// Begins a building, which blocks its tiles at once.
    pub(crate) fn found(
        &mut self,
        name: Name,
        owner: PlayerId,
        kind: BuildingKind,
        corner: Tile,
    ) -> &mut Building {
        let BuildingStats { side, health, construction, .. } = *kind.stats();
        let area = Area::new(corner, side, side);
        self.terrain.set(area, Ground::BLOCKED);
        let queue = VecDeque::new();
        let building = Building { area, owner, kind, health, construction, queue, training: 0 };
        self.buildings.insert(name, building);
        &mut self.buildings[name]
    }

    /// Puts new units on the tiles around `tile`, as the children of `maker`.
    pub(crate) fn muster(
        &mut self,
        maker: Name,
        owner: PlayerId,
        kinds: impl Iterator<Item = UnitKind>,
        tile: Tile,
    ) {
        let tiles = tiles_around(&self.terrain, tile).chain(std::iter::repeat(tile));
        for ((kind, tile), count) in kinds.zip(tiles).zip(0..) {
            let stats = kind.stats();
            let unit = Unit {
                agent: Agent::new(tile.center(), stats.radius, stats.speed),
                owner,
                kind,
                health: stats.health,
                order: Order::Stop,
                is_fighting: false,
                is_laden: false,
                turn: (count % BEAT) as u8,
            };
            self.units.insert(maker.child(count), unit);
        }
    }

    /// Renews what one side sees.
    pub(crate) fn look(&mut self, side: usize) {
        let Self { terms, terrain, units, buildings, fogs, .. } = self;
        if side >= terms.teams.len() {
            return;
        }
        let buildings = buildings.values().iter().filter(|it| terms.side(it.owner) == side);
        let units = units.values().iter().filter(|it| terms.side(it.owner) == side);
        let viewers = (buildings.map(|it| (Tile::at(it.area.center()), it.kind.stats().sight)))
            .chain(units.map(|it| (it.agent.tile(), it.kind.stats().sight)));
        fogs[side].update(terrain, viewers);
    }

    /// What the team of `player` sees and has seen.
    #[inline]
    pub fn fog(&self, player: PlayerId) -> &Fog {
        &self.fogs[self.terms.side(player)]
    }

    /// The faction that `player` has chosen.
    pub fn faction(&self, player: PlayerId) -> Faction {
        self.terms.camp(player).map(|camp| camp.faction).unwrap_or_default()
    }

    /// Whether two players are on different teams.
    #[inline]
    pub fn are_enemies(&self, one: PlayerId, other: PlayerId) -> bool {
        self.terms.side(one) != self.terms.side(other)
    }

    /// The units of other teams that the team of `player` can see.
    pub fn enemies_seen_by(&self, player: PlayerId) -> impl Iterator<Item = (Name, &Unit)> {
        let fog = self.fog(player);
        let enemies = self.units.iter().filter(move |(_, it)| self.are_enemies(player, it.owner));
        enemies.filter(|(_, unit)| fog.is_visible(unit.agent.tile()))
    }

    /// Whether any player on this side has a building.
    pub(crate) fn is_standing(&self, side: usize) -> bool {
        self.buildings.values().iter().any(|building| self.terms.side(building.owner) == side)
    }

    /// The units of one player.
    pub fn units_of(&self, player: PlayerId) -> impl DoubleEndedIterator<Item = (Name, &Unit)> {
        self.units.iter().filter(move |(_, unit)| unit.owner == player)
    }

    /// The buildings of one player.
    pub fn buildings_of(&self, player: PlayerId) -> impl Iterator<Item = (Name, &Building)> {
        self.buildings.iter().filter(move |(_, building)| building.owner == player)
    }
}

impl Unit {
    /// Takes an order, unless it is one to gather and this is no worker.
    pub(crate) fn obey(&mut self, order: Order) {
        match order {
            Order::Gather(_) if self.kind != UnitKind::Worker => return,
            Order::Move(goal) | Order::Assault(goal) => self.agent.go_to(goal.center()),
            Order::Stop | Order::Attack(_) | Order::Gather(_) => self.agent.stop(),
        }
        (self.order, self.is_fighting) = (order, false);
    }
}

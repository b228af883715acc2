//! The state of a match, and what a renderer or a bot can ask of it.

use tickloom::kit::Grid;
use tickloom::math::Vec2;
use tickloom::{Column, PlayerId, Scratch, SeatKind, Setup, State, Static};

use crate::owner::Army;
use crate::terms::Terms;
use crate::unit::Unit;
use crate::{Building, BuildingId, MAX_LEVEL, Options, Owner, UnitId, UnitView, map};

/// What building on a plot costs, in thousandths of all units.
const BUILD_COST: u32 = 20;
/// What an upgrade costs for each level that the building has, in thousandths of all units.
const UPGRADE_COST: u32 = 12;

/// Everything that changes during a match.
#[derive(State)]
pub struct World {
    /// The rounds that have been won so far.
    pub round: u32,
    /// Every seat, indexed by [`PlayerId::index`].
    pub players: Vec<Player>,
    /// Every building and empty plot. Seat `n` starts with building `n + 1`.
    pub buildings: Vec<Building>,
    /// One row for each slot. Every position changes on every tick and few units do, so they are
    /// apart: a snapshot copies all of the first column, and a few rows of the second.
    pub(crate) positions: Column<Vec2<f32>>,
    pub(crate) units: Column<Unit>,
    pub(crate) terms: Static<Terms>,
    pub(crate) grid: Scratch<Grid<f32>>,
}

/// One seat.
#[derive(State, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Player {
    /// Whether the game plays this seat, because nobody holds it.
    pub computer: bool,
    /// The rounds that its team has won.
    pub wins: u32,
    /// Where it last planted its [flag](crate::Command::Flag).
    pub flag: Option<BuildingId>,
}

impl World {
    pub(crate) fn new(setup: &Setup) -> Self {
        let terms = Terms::new(setup);
        let slots = terms.posts.len();
        let players = setup.seats().iter().map(|seat| Player {
            computer: seat.kind() != SeatKind::Required,
            ..Player::default()
        });
        let mut world = Self {
            round: 0,
            players: players.collect(),
            buildings: Vec::new(),
            positions: vec![Vec2::ZERO; slots].into(),
            units: vec![Unit::default(); slots].into(),
            terms: Static::new(terms),
            grid: Scratch::default(),
        };
        world.start_round();
        world
    }

    /// Lays out the map of the current round, with every unit in camp.
    pub(crate) fn start_round(&mut self) {
        self.buildings = map::generate(&self.terms, self.round);
        self.players.iter_mut().for_each(|player| player.flag = None);
        let mut slots = self.units.iter_mut().zip(self.positions.iter_mut()).zip(&self.terms.posts);
        for (camp, building) in (0..).zip(&mut self.buildings) {
            let army = Army::from(building.owner);
            let radius = self.terms.camp_radius(building.garrison);
            building.committed[army.index()] = building.garrison;
            for ((unit, position), post) in slots.by_ref().take(building.garrison as usize) {
                *unit = unit.successor(army, camp);
                *position = post.place(building.position, radius, map::heading(0.0));
            }
        }
    }

    /// The options of the match.
    pub fn options(&self) -> Options {
        self.terms.options
    }

    /// The living units, by rising id.
    pub fn units(&self) -> impl Iterator<Item = UnitView> + '_ {
        let slots = (0..).zip(self.units.iter().zip(self.positions.iter()));
        slots
            .filter(|(_, (unit, _))| unit.is_alive())
            .map(|(slot, (unit, &at))| unit.view(slot, at))
    }

    /// The unit with this id, if it is alive in this state.
    pub fn unit(&self, id: UnitId) -> Option<UnitView> {
        let (unit, &position) = self.units.get(id.index()).zip(self.positions.get(id.index()))?;
        (unit.is_alive() && unit.generation == id.generation).then(|| unit.view(id.slot, position))
    }

    /// The radius at which to draw a unit. The more units a match has, the smaller they are.
    pub fn unit_radius(&self) -> f32 {
        self.terms.reach / 5.0
    }

    /// The number of living units that `owner` has.
    pub fn army_size(&self, owner: Owner) -> u32 {
        let army = Army::from(owner).index();
        self.buildings.iter().map(|building| building.committed[army]).fold(0, u32::saturating_add)
    }

    /// The team of `player`, or `None` if the match has no such seat.
    pub fn team(&self, player: PlayerId) -> Option<u8> {
        self.terms.teams.get(player.index()).copied()
    }

    /// Whether the units of these two fight each other.
    pub fn are_enemies(&self, one: Owner, other: Owner) -> bool {
        self.terms.are_enemies(one.into(), other.into())
    }

    /// The units that building on a plot uses up.
    pub fn build_cost(&self) -> u32 {
        self.terms.per_mille(BUILD_COST)
    }

    /// The units of its garrison that upgrading `building` uses up. `None` for an empty plot, and at
    /// the highest level.
    pub fn upgrade_cost(&self, building: &Building) -> Option<u32> {
        let level = building.level;
        (1..MAX_LEVEL)
            .contains(&level)
            .then(|| self.terms.per_mille(UPGRADE_COST * u32::from(level)))
    }

    /// Whether [`Command::Upgrade`](crate::Command::Upgrade) would work now.
    pub fn can_upgrade(&self, player: PlayerId, building: BuildingId) -> bool {
        self.building_of(player, building).is_some_and(|building| {
            let cost = self.upgrade_cost(building);
            building.works == 0 && cost.is_some_and(|cost| cost <= building.garrison)
        })
    }

    /// Whether [`Command::Build`](crate::Command::Build) would work now.
    pub fn can_build(&self, player: PlayerId, plot: BuildingId) -> bool {
        self.sponsor(player, plot).is_some()
    }

    /// The building that would pay if `player` built on `plot`: the nearest that can afford to.
    pub(crate) fn sponsor(&self, player: PlayerId, plot: BuildingId) -> Option<BuildingId> {
        let plot = self.building(plot).filter(|site| site.is_plot())?;
        let able = self.buildings_of(player).filter(|(_, own)| own.garrison >= self.build_cost());
        least(able.map(|(id, own)| (own.distance_squared(plot), id)))
    }

    pub(crate) fn building(&self, id: BuildingId) -> Option<&Building> {
        self.buildings.get(usize::from(id))
    }

    pub(crate) fn building_of(&self, player: PlayerId, id: BuildingId) -> Option<&Building> {
        self.building(id).filter(|building| building.owner == Owner::Player(player))
    }

    /// Every building and plot, with its id.
    pub(crate) fn sites(&self) -> impl Iterator<Item = (BuildingId, &Building)> {
        (0..=BuildingId::MAX).zip(&self.buildings)
    }

    pub(crate) fn buildings_of(
        &self,
        player: PlayerId,
    ) -> impl Iterator<Item = (BuildingId, &Building)> {
        self.sites().filter(move |(_, building)| building.owner == Owner::Player(player))
    }
}

/// The item with the least key. Of equal keys the first wins, so ties break by id.
pub(crate) fn least<T>(keyed: impl Iterator<Item = (f32, T)>) -> Option<T> {
    keyed.reduce(|best, next| if next.0 < best.0 { next } else { best }).map(|(_, item)| item)
}

//! The flow fields that a crowd's groups follow, as the state has them, and the order of their growth.
//!
//! Work is counted as if every band were worked out when the state first needs it. So what is put
//! off to the next tick is the same whether or not the cache had it.

use std::cmp::Reverse;

use tickloom::State;

use super::cache::{Cache, Place};
use crate::terrain::Version;
use crate::{Size, Terrain, Tile};

/// How many groups can follow flow fields at once. Further ones find a path for each agent.
const MAX_ROUTES: usize = 64;
/// How far a field grows past its farthest agent, so that one who is pushed back stays on it.
const SPARE_BANDS: u32 = 8;
/// The ticks after which a field is made anew for a changed terrain, though it has led nobody into
/// a wall: a shorter way may have opened.
const REFRESH_TICKS: u16 = 128;
/// Clearing this many tiles for a new field counts as one unit of work.
const TILES_CLEARED_PER_WORK: u32 = 32;

#[derive(Default, State)]
pub(super) struct Routes {
    slots: Vec<Option<Route>>,
}

#[derive(State)]
struct Route {
    target: Tile,
    size: Size,
    /// The field that its agents follow.
    field: Growth,
    /// A field for a later terrain, which takes over once it reaches as far as they are.
    successor: Option<Growth>,
    age: u16,
    /// For how many ticks some of its agents have been waiting for work on it.
    waited: u16,
}

/// Which terrain a field is for, and how far it has grown.
#[derive(Clone, Copy, State)]
struct Growth {
    version: Version,
    bands: u32,
}

/// What a route's agents need of it in this step.
#[derive(Default)]
pub(super) struct Demand {
    /// The route's field, once an agent has asked for it.
    pub field: Option<(Place, u32)>,
    /// The most that any agent has left to walk.
    pub farthest: f32,
    /// The tiles of agents that the field does not reach yet.
    pub unreached: Vec<Tile>,
    /// Whether the field leads an agent into a new wall.
    pub is_obstructed: bool,
    /// Whether the field has stopped growing without reaching them.
    pub is_exhausted: bool,
}

/// The work that a step may still do.
pub(super) struct Budget(pub u32);

impl Budget {
    pub fn spend(&mut self, work: u32) {
        self.0 = self.0.saturating_sub(work);
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }
}

impl Routes {
    /// Begins a step with no demand on any route, and no field for a forgotten terrain.
    pub fn begin(&mut self, terrain: &Terrain, demands: &mut Vec<Demand>) {
        demands.clear();
        demands.resize_with(MAX_ROUTES, Demand::default);
        self.slots.truncate(MAX_ROUTES);
        for slot in &mut self.slots {
            slot.take_if(|route| {
                route.successor.take_if(|successor| !terrain.remembers(successor.version));
                !terrain.remembers(route.field.version)
            });
        }
    }

    pub fn find(&self, target: Tile, size: Size) -> Option<u8> {
        (0..self.slots.len() as u8).find(|&slot| self.leads(slot, target, size))
    }

    #[inline]
    pub fn leads(&self, slot: u8, target: Tile, size: Size) -> bool {
        let route = self.slots.get(usize::from(slot)).and_then(Option::as_ref);
        route.is_some_and(|route| (route.target, route.size) == (target, size))
    }

    /// Adds a route, if there is room.
    pub fn add(
        &mut self,
        terrain: &Terrain,
        target: Tile,
        size: Size,
        budget: &mut Budget,
    ) -> Option<u8> {
        let slot = self.slots.iter().position(Option::is_none).unwrap_or(self.slots.len());
        if slot == MAX_ROUTES {
            return None;
        }
        self.slots.resize_with(self.slots.len().max(slot + 1), || None);
        let field = Growth::begin(terrain, budget);
        self.slots[slot] = Some(Route { target, size, field, successor: None, age: 0, waited: 0 });
        Some(slot as u8)
    }

    /// The field of a route that is there, and the number of its bands that count.
    pub fn field(&self, slot: u8, terrain: &Terrain, cache: &mut Cache) -> (Place, u32) {
        let route = self.slots[usize::from(slot)].as_ref().expect("the agent's route was checked");
        (route.open(route.field, terrain, cache), route.field.bands)
    }

    /// Drops the routes that nobody follows, and spends the budget on the rest: first on those whose
    /// agents have waited longest.
    pub fn grow(
        &mut self,
        terrain: &Terrain,
        cache: &mut Cache,
        demands: &mut [Demand],
        budget: &mut Budget,
    ) {
        let mut queue = Vec::new();
        for (slot, demand) in self.slots.iter_mut().zip(demands) {
            slot.take_if(|_| demand.field.is_none());
            if let Some(route) = slot {
                let is_awaited = demand.is_obstructed || !demand.unreached.is_empty();
                route.waited = if is_awaited { route.waited.saturating_add(1) } else { 0 };
                route.age = route.age.saturating_add(1);
                queue.push((route, demand));
            }
        }
        queue.sort_by_key(|(route, _)| Reverse((route.waited, route.age)));
        // Nobody waits for a refresh, so it should not make a step as slow as it can be.
        let mut spare = Budget(budget.0 / 4);
        for (route, demand) in queue {
            spare.0 = spare.0.min(budget.0);
            let budget = if route.waited > 0 { &mut *budget } else { &mut spare };
            route.refresh(terrain, cache, demand, budget);
            route.reach(terrain, cache, demand, budget);
            if !budget.is_spent() {
                route.waited = 0;
            }
        }
    }
}

impl Route {
    fn open(&self, growth: Growth, terrain: &Terrain, cache: &mut Cache) -> Place {
        let place = cache.open(terrain, growth.version, self.target, self.size);
        cache.field(place).finish(growth.bands);
        place
    }

    /// Works on a successor, if the field needs one.
    fn refresh(
        &mut self,
        terrain: &Terrain,
        cache: &mut Cache,
        demand: &Demand,
        budget: &mut Budget,
    ) {
        let is_due = demand.is_obstructed || self.age >= REFRESH_TICKS;
        if self.successor.is_none() && is_due && self.is_stale(terrain) && !budget.is_spent() {
            self.successor = Some(Growth::begin(terrain, budget));
        }
        let Some(mut successor) = self.successor else { return };
        let place = self.open(successor, terrain, cache);
        let field = cache.field(place);
        let enough = (demand.farthest as u32).saturating_add(SPARE_BANDS);
        while successor.bands < enough && !budget.is_spent() {
            let Some(work) = field.work_of(successor.bands) else { break };
            successor.bands += 1;
            budget.spend(work);
        }
        self.successor = Some(successor);
        if !budget.is_spent() {
            (self.field, self.successor, self.age) = (successor, None, 0);
        }
    }

    /// Grows the field until it reaches all of its agents.
    fn reach(
        &mut self,
        terrain: &Terrain,
        cache: &mut Cache,
        demand: &mut Demand,
        budget: &mut Budget,
    ) {
        let place = self.open(self.field, terrain, cache);
        let field = cache.field(place);
        let mut spare_bands = if demand.unreached.is_empty() { 0 } else { SPARE_BANDS };
        while spare_bands > 0 && !budget.is_spent() {
            let Some(work) = field.work_of(self.field.bands) else {
                // Those that are left are cut off, or were when the field was begun.
                demand.is_exhausted = true;
                break;
            };
            self.field.bands += 1;
            budget.spend(work);
            let is_reached = |tile: &mut Tile| field.cost_within(*tile, self.field.bands).is_some();
            while demand.unreached.pop_if(is_reached).is_some() {}
            spare_bands -= u32::from(demand.unreached.is_empty());
        }
        demand.field = Some((place, self.field.bands));
        if demand.is_exhausted && self.is_stale(terrain) && self.successor.is_none() {
            self.successor = Some(Growth::begin(terrain, budget));
        }
    }

    fn is_stale(&self, terrain: &Terrain) -> bool {
        self.field.version.digest != terrain.version().digest
    }
}

impl Growth {
    fn begin(terrain: &Terrain, budget: &mut Budget) -> Self {
        budget.spend(
            u32::from(terrain.width()) * u32::from(terrain.height()) / TILES_CLEARED_PER_WORK,
        );
        Self { version: terrain.version(), bands: 0 }
    }
}

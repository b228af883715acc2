//! Gives each moving agent a tile to walk toward: straight at a near goal, along a path of its own,
//! or down its group's flow field.

use std::cmp::Reverse;

use super::agent::{Agent, LATER_CORNERS, Status, Way};
use super::cache::Cache;
use super::routes::{Budget, Demand, Routes};
use crate::terrain::Layer;
use crate::{FlowField, Path, Pathfinder, Size, Terrain, Tile};

/// The fewest agents with one goal that share a flow field.
const MIN_GROUP: usize = 12;
/// A goal in plain sight within this many tiles needs no search.
const NEAR: u32 = 24;
/// How many tiles of its way an agent looks ahead.
const LOOK_AHEAD: usize = 6;
/// An agent checks its aim on each new tile, and this often while it makes no headway.
const CHECK_TICKS: u16 = 8;
/// The work of finding the nearest reachable tile, for each row that it is away from the goal.
const WORK_PER_ROW: u32 = 8;

#[derive(Default)]
pub(super) struct Guide {
    cache: Cache,
    pathfinder: Pathfinder,
    demands: Vec<Demand>,
    requests: Vec<Request>,
    /// The agents that wait for work on their routes.
    waiting: Vec<usize>,
}

/// An agent that needs a way.
struct Request {
    /// Its goal, size and region. Agents with equal keys have the same target.
    key: (Tile, Size, u32),
    waited: u16,
    agent: usize,
}

impl Guide {
    pub fn aim(
        &mut self,
        terrain: &Terrain,
        routes: &mut Routes,
        agents: &mut [&mut Agent],
        budget: u32,
    ) {
        routes.begin(terrain, &mut self.demands);
        self.requests.clear();
        self.waiting.clear();
        for (index, agent) in agents.iter_mut().enumerate() {
            if agent.status == Status::Moving {
                self.follow(terrain, routes, agent, index);
            }
        }

        // Fields get at least half, so that a stream of lone agents cannot hold up an army.
        let mut left = Budget(budget / 2);
        self.plan(terrain, routes, agents, &mut left, budget / 4);
        left.0 += budget / 2;
        routes.grow(terrain, &mut self.cache, &mut self.demands, &mut left);

        for &index in &self.waiting {
            let agent = &mut *agents[index];
            let Way::Route(slot) = agent.way else { continue };
            let demand = &self.demands[usize::from(slot)];
            let Some((place, bands)) = demand.field else { continue };
            let sight =
                look_down(self.cache.field(place), bands, terrain.layer(agent.size()), agent);
            if sight == Sight::Unreached && demand.is_exhausted {
                agent.forget_way();
            }
        }
        self.cache.age();
    }

    /// Keeps an agent on its way, or notes what it needs.
    fn follow(&mut self, terrain: &Terrain, routes: &Routes, agent: &mut Agent, index: usize) {
        let (size, tile) = (agent.size(), agent.corner_tile(agent.position));
        let layer = terrain.layer(size);
        let is_due = agent.aim.is_none()
            || agent.checked != tile
            || agent.stalled % CHECK_TICKS == CHECK_TICKS - 1;
        agent.checked = tile;
        match agent.way {
            Way::Route(slot) if routes.leads(slot, agent.target, size) => {
                let demand = &mut self.demands[usize::from(slot)];
                let (place, bands) = *demand
                    .field
                    .get_or_insert_with(|| routes.field(slot, terrain, &mut self.cache));
                let sight = if is_due {
                    look_down(self.cache.field(place), bands, layer, agent)
                } else {
                    Sight::Clear
                };
                if agent.beyond > demand.farthest {
                    demand.farthest = agent.beyond;
                }
                match sight {
                    Sight::Clear => return,
                    Sight::Obstructed => demand.is_obstructed = true,
                    Sight::Unreached => demand.unreached.push(tile),
                }
                return self.waiting.push(index);
            }
            Way::Path { .. } if !is_due => return,
            _ => {}
        }
        if look_along(layer, agent) {
            return;
        }
        (agent.way, agent.aim) = (Way::Unknown, None);

        let goal = agent.corner_tile(agent.goal);
        let (straight, diagonal) = tile.steps_to(goal);
        if straight + diagonal <= NEAR
            && layer.is_clear(agent.on_layer(agent.position), goal, 1, u32::MAX)
        {
            (agent.target, agent.way) =
                (goal, Way::Path { corners: [goal; LATER_CORNERS], max_cost: 1 });
            (agent.aim, agent.beyond) = (Some(goal), 0.0);
        } else if let Some(region) = layer.regions().of(tile) {
            self.requests.push(Request {
                key: (goal, size, region),
                waited: agent.stalled,
                agent: index,
            });
        }
    }

    /// Finds ways for as many requests as the budget allows, those that have waited longest first.
    fn plan(
        &mut self,
        terrain: &Terrain,
        routes: &mut Routes,
        agents: &mut [&mut Agent],
        budget: &mut Budget,
        search_limit: u32,
    ) {
        let mut requests = std::mem::take(&mut self.requests);
        requests.sort_by_key(|request| (request.key, Reverse(request.waited)));
        let mut groups: Vec<_> = requests.chunk_by(|one, other| one.key == other.key).collect();
        groups.sort_by_key(|group| Reverse((group[0].waited, group.len())));

        for group in groups {
            if budget.is_spent() {
                break;
            }
            let (goal, size, region) = group[0].key;
            let layer = terrain.layer(size);
            let Some(target) = layer.regions().nearest(goal, Some(region)) else { continue };
            let (straight, diagonal) = goal.steps_to(target);
            budget.spend((1 + straight + diagonal).min(layer.height.into()) * WORK_PER_ROW);

            let mut slot = routes.find(target, size);
            if slot.is_none() && group.len() >= MIN_GROUP {
                slot = routes.add(terrain, target, size, budget);
            }
            for (place, request) in group.iter().enumerate() {
                let agent = &mut *agents[request.agent];
                agent.target = target;
                if slot.is_none() {
                    if place > 0 && budget.is_spent() {
                        break;
                    }
                    let (path, work) = self.pathfinder.find_within(
                        layer,
                        agent.checked,
                        target,
                        size,
                        search_limit,
                    );
                    budget.spend(work);
                    match path {
                        Some(path) => take_path(layer, agent, &path),
                        // A field can be grown over several ticks, which a search cannot.
                        None => slot = routes.add(terrain, target, size, budget),
                    }
                    agent.stalled = 0;
                }
                if let Some(slot) = slot {
                    (agent.way, agent.stalled) = (Way::Route(slot), 0);
                    self.follow(terrain, routes, agent, request.agent);
                }
            }
        }
        self.requests = requests;
    }
}

#[derive(PartialEq)]
enum Sight {
    Clear,
    /// The field leads into a wall that is newer than it.
    Obstructed,
    /// The field has not grown as far as the agent.
    Unreached,
}

/// Aims at a tile some way down the field that the agent can walk straight to.
fn look_down(field: &FlowField, bands: u32, layer: &Layer, agent: &mut Agent) -> Sight {
    agent.aim = None;
    if field.cost_within(agent.checked, bands).is_none() {
        return Sight::Unreached;
    }
    let (mut ahead, mut steps) = ([agent.checked; LOOK_AHEAD + 1], 0);
    let (mut sight, mut cheapest) = (Sight::Clear, u8::MAX);
    while let Some(next) = field.next(ahead[steps]).filter(|_| steps < LOOK_AHEAD) {
        let (from, to) = (ahead[steps].signed(), next.signed());
        if !layer.allows(layer.index(ahead[steps]), (to.0 - from.0, to.1 - from.1)) {
            sight = Sight::Obstructed;
            break;
        }
        steps += 1;
        (ahead[steps], cheapest) = (next, cheapest.min(layer.cost(next)));
    }
    let from = agent.on_layer(agent.position);
    while steps > 1 && !layer.is_clear(from, ahead[steps], cheapest, u32::MAX) {
        steps /= 2;
    }
    agent.aim = (steps > 0 || sight == Sight::Clear).then_some(ahead[steps]);
    agent.beyond = field.cost_within(ahead[steps], bands).unwrap_or(0.0);
    sight
}

fn take_path(layer: &Layer, agent: &mut Agent, path: &Path) {
    let mut waypoints = path.waypoints(layer);
    let aim = waypoints.next().unwrap_or(agent.target);
    let mut last = aim;
    let corners = std::array::from_fn(|_| {
        last = waypoints.next().unwrap_or(last);
        last
    });
    let ahead = path.tiles().skip(1).take_while(|&tile| tile != last).chain([last]);
    let max_cost = ahead.map(|tile| layer.cost(tile)).fold(1, u8::max);
    (agent.way, agent.aim) = (Way::Path { corners, max_cost }, Some(aim));
    agent.beyond = path.cost() as f32 - agent.checked.center().distance(aim.center());
}

/// Turns to the next corner of the agent's path when it is time. False if it needs a new path.
fn look_along(layer: &Layer, agent: &mut Agent) -> bool {
    let (from, tile) = (agent.on_layer(agent.position), agent.checked);
    let (Way::Path { corners, max_cost }, Some(aim)) = (&mut agent.way, &mut agent.aim) else {
        return false;
    };
    let is_clear = |from, to| layer.is_clear(from, to, *max_cost, 2 * LOOK_AHEAD as u32);
    if tile.x.abs_diff(aim.x) <= 1 && tile.y.abs_diff(aim.y) <= 1 && *aim != agent.target {
        if corners[0] == *aim {
            return false;
        } else if tile == *aim || is_clear(from, corners[0]) {
            agent.beyond -= aim.center().distance(corners[0].center());
            *aim = corners[0];
            corners.copy_within(1.., 0);
        }
    }
    // If the line from the middle of its tile is clear, it can slide along whatever it brushes.
    is_clear(from, *aim) || layer.is_uniform() && is_clear(tile.center(), *aim)
}

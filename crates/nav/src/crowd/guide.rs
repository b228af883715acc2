//! Gives each moving agent a tile to walk toward: straight at a near goal, along a path of its own,
//! or down its group's flow field.

use std::cmp::Reverse;

use super::agent::{Agent, AgentStatus, LATER_CORNERS, Way};
use super::aim::{self, Sight};
use super::cache::Cache;
use super::density::Density;
use super::routes::{Budget, Demand, Routes};
use crate::{Pathfinder, Size, Terrain, Tile};

/// The fewest agents with one goal that share a flow field.
const MIN_GROUP: usize = 12;
/// A goal in plain sight within this many tiles needs no search.
const NEAR: u32 = 24;
/// The work of finding the nearest reachable tile, for each row that it is away from the goal.
const WORK_PER_ROW: u32 = 8;

#[derive(Default)]
pub(super) struct Guide {
    cache: Cache,
    density: Density,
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
        self.density.measure(terrain, agents);
        self.requests.clear();
        self.waiting.clear();
        for (index, agent) in agents.iter_mut().enumerate() {
            if agent.status == AgentStatus::Moving {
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
            let sight = aim::down_field(
                self.cache.field(place),
                bands,
                &self.density,
                terrain.layer(agent.size()),
                agent,
            );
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
        let is_due = aim::is_due(layer, agent, tile);
        if is_due {
            agent.checked = tile;
        }
        match agent.way {
            Way::Route(slot) if routes.leads(slot, agent.target, size) => {
                let demand = &mut self.demands[usize::from(slot)];
                let (place, bands) = *demand
                    .field
                    .get_or_insert_with(|| routes.field(slot, terrain, &mut self.cache));
                let sight = if is_due {
                    aim::down_field(self.cache.field(place), bands, &self.density, layer, agent)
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
        if aim::along_path(layer, agent) {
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
                        Some(path) => aim::take_path(layer, agent, &path),
                        // A field can be grown over several ticks, which a search cannot.
                        None => slot = routes.add(terrain, target, size, budget),
                    }
                }
                if let Some(slot) = slot {
                    agent.way = Way::Route(slot);
                    self.follow(terrain, routes, agent, request.agent);
                }
            }
        }
        self.requests = requests;
    }
}

//! Decides when an order has been carried out, or cannot be.
//!
//! A group cannot all stand on its goal. An agent has arrived when it touches one that has, inside
//! the disc that those fill. Outside that disc it pushes on, and so the group ends up round its goal
//! and not in a trail along the way that it came.

use std::collections::BTreeMap;

use super::agent::{Agent, Status};
use crate::Tile;

/// After this many ticks without headway, an agent on its target's tile gets no nearer to the goal.
const SETTLE_TICKS: u16 = 6;
/// After this many, an agent stops at whatever is in its way and will not leave.
const GIVE_UP_TICKS: u16 = 120;

/// What an agent touched in a step.
#[derive(Default)]
pub(super) struct Contacts {
    /// One with the same goal that has arrived.
    pub arrived: bool,
    pub holding: bool,
}

/// For each goal, how many have arrived there, and the sum of their distances from it.
#[derive(Default)]
pub(super) struct Gatherings(BTreeMap<Tile, (f32, f32)>);

impl Gatherings {
    pub fn of(agents: &[&mut Agent]) -> Self {
        let mut gatherings = Self::default();
        for agent in agents.iter().filter(|it| it.status == Status::Arrived) {
            if let Some(goal) = agent.group() {
                let (count, sum) = gatherings.0.entry(goal).or_default();
                *count += 1.0;
                *sum += agent.position.distance(agent.standing_at(agent.target));
            }
        }
        gatherings
    }

    /// The points of a disc are on average two thirds of its radius from its middle. The same holds
    /// for the half or quarter disc that a group fills beside a wall or in a corner.
    fn radius(&self, agent: &Agent) -> f32 {
        let gathering = agent.group().and_then(|goal| self.0.get(&goal));
        gathering.map_or(0.0, |(count, sum)| 1.5 * sum / count)
    }

    /// Notes the headway of an agent that has tried to walk `stride`, and ends its order if it is time.
    #[inline]
    pub fn review(&self, agent: &mut Agent, stride: f32, contacts: &Contacts) {
        if agent.within.is_some_and(|within| agent.position.distance(agent.goal) <= within) {
            return agent.rest(Status::Arrived);
        }
        agent.stalled = agent.stalled.saturating_add(1);
        let Some(aim) = agent.aim_point() else { return };
        let left = agent.beyond + aim.distance(agent.position);
        if left < agent.record - 0.5 * stride {
            (agent.record, agent.stalled) = (left, 0);
        }

        let is_at_target = agent.aim == Some(agent.target)
            && (aim.distance(agent.position) < 1e-3
                || agent.stalled >= SETTLE_TICKS && agent.checked == agent.target);
        let has_given_up = agent.stalled >= GIVE_UP_TICKS;
        if is_at_target {
            let is_near_enough =
                agent.within.is_none() || agent.position.distance(agent.goal) < 1e-3;
            agent.rest(if is_near_enough { Status::Arrived } else { Status::Stuck });
        } else if contacts.arrived
            && (has_given_up || left < self.radius(agent) + 2.5 * agent.radius())
        {
            agent.rest(Status::Arrived);
        } else if contacts.holding && has_given_up {
            agent.rest(Status::Stuck);
        }
    }
}

//! Decides when an order has been carried out, or cannot be, and when an agent comes to rest.
//!
//! A group cannot all stand on its goal. An agent has arrived when it touches one that has, inside
//! a disc with room for those. Outside that disc it pushes on, and so the group ends up round its goal
//! and not in a trail along the way that it came.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use tickloom::math::Vec2;

use super::agent::{Agent, AgentStatus};
use crate::Tile;

/// After this many ticks without headway, an agent on its target's tile gets no nearer to the goal.
const SETTLE_TICKS: u16 = 6;
/// After this many, one beside a wall begins to squeeze past those that cross its way. Nothing else
/// would end a gridlock in alleys.
const PATIENT_TICKS: u16 = 40;
/// Its impatience then rises by this much on each tick, and falls as fast once it is through.
const IMPATIENCE_PER_TICK: u8 = 8;
/// After this many, an agent outside the disc joins its group where it is, as in a dead end.
const JOIN_TICKS: u16 = 40;
/// After this many, an agent stops at whatever is in its way and will not leave.
const GIVE_UP_TICKS: u16 = 120;
/// An agent whose way has grown by this many tiles, as when a building blocks it, starts a new record.
const SETBACK: f32 = 12.0;
/// The disc has this many times the area that its agents need, because a group comes from one side,
/// and its goal may be beside a wall.
const ROOM: f32 = 1.6;

/// An agent with no order ignores a push that is shorter than this, in tiles.
const LEAST_PUSH: f32 = 0.001;
/// That rises by this much on each tick on which it is pushed, and falls as fast while it is left in
/// peace. So all come to rest, even where they cannot all have room.
const TIRING: f32 = 0.00002;
/// A push that starts it or turns it counts this many times.
const JOLT: u16 = 16;

/// What an agent touched in a step.
#[derive(Clone, Copy, Default)]
pub(super) struct Touches {
    /// One with the same goal that has arrived.
    pub arrived: bool,
    /// Such a one that has no room to make way.
    pub packed: bool,
    /// One that holds its place, and is in its way.
    pub holding: bool,
    /// One that is on its way.
    pub moving: bool,
    /// One of another group that crosses its way, or is at rest.
    pub crossing: bool,
    /// Whether it is near enough to a wall that it could have touched one.
    pub wall: bool,
}

/// Those that have arrived at each goal.
#[derive(Default)]
pub(super) struct Gatherings(BTreeMap<Tile, Gathering>);

#[derive(Clone, Copy, Default)]
struct Gathering {
    /// The sum of the squares of their widths.
    area: f32,
    /// Whether one on its way is pushing in among them.
    is_growing: bool,
}

impl Gatherings {
    #[inline]
    pub fn count(&mut self, agent: &Agent, touches: Touches) {
        let has_arrived = agent.status == AgentStatus::Arrived;
        if (has_arrived || touches.arrived)
            && let Some(goal) = agent.group()
        {
            let gathering = self.0.entry(goal).or_default();
            if has_arrived {
                gathering.area += 4.0 * agent.radius() * agent.radius();
            } else {
                gathering.is_growing = true;
            }
        }
    }

    fn of(&self, agent: &Agent) -> Gathering {
        agent.group().and_then(|goal| self.0.get(&goal)).copied().unwrap_or_default()
    }

    fn radius(&self, agent: &Agent) -> f32 {
        (ROOM * self.of(agent).area / PI).sqrt()
    }

    /// Whether an agent with no order gives way to a push.
    #[inline]
    pub fn stirs(&self, agent: &mut Agent, push: Vec2<f32>, touches: Touches) -> bool {
        let length = push.length_squared().sqrt();
        if length < LEAST_PUSH {
            agent.stalled = agent.stalled.saturating_sub(1);
            return false;
        }
        let stirs = length >= LEAST_PUSH + TIRING * f32::from(agent.stalled);
        let is_steady = push.dot(agent.velocity) > 0.8 * length * agent.velocity.length();
        if touches.moving || self.of(agent).is_growing {
            agent.stalled = 1;
        } else if stirs {
            agent.stalled = agent.stalled.saturating_add(if is_steady { 1 } else { JOLT });
        }
        stirs
    }

    /// Notes the headway of an agent that had `left` to go and has tried to walk `stride`, and ends
    /// its order if it is time.
    #[inline]
    pub fn review(&self, agent: &mut Agent, left: f32, stride: f32, touches: Touches) {
        if agent.within.is_some_and(|within| agent.position.distance(agent.goal) <= within) {
            return agent.rest(AgentStatus::Arrived);
        }
        note_headway(agent, left, stride, touches);
        let Some(aim) = agent.aim else { return };

        let is_at_target = aim == agent.target
            && (agent.aim_point().is_some_and(|aim| aim.distance(agent.position) < 1e-3)
                || agent.stalled >= SETTLE_TICKS && agent.checked == agent.target);
        let has_no_room =
            (touches.packed && touches.wall || agent.stalled >= JOIN_TICKS) && !touches.crossing;
        if is_at_target {
            let is_near_enough =
                agent.within.is_none() || agent.position.distance(agent.goal) < 1e-3;
            agent.rest(if is_near_enough { AgentStatus::Arrived } else { AgentStatus::Stuck });
        } else if touches.arrived
            && (has_no_room || left < self.radius(agent) + 2.0 * agent.radius())
        {
            agent.rest(AgentStatus::Arrived);
        } else if touches.holding && agent.stalled >= GIVE_UP_TICKS {
            agent.rest(AgentStatus::Stuck);
        }
    }
}

/// `left` is `f32::MAX` for an agent that waits for a way.
#[inline]
fn note_headway(agent: &mut Agent, left: f32, stride: f32, touches: Touches) {
    let is_set_back = left > agent.record + SETBACK && left < f32::MAX;
    let is_record = left < agent.record - 0.5 * stride || is_set_back;
    agent.record = if is_record { left } else { agent.record };
    agent.stalled = if is_record { 0 } else { agent.stalled.saturating_add(1) };

    let is_held_up = agent.stalled >= PATIENT_TICKS || agent.impatience > 0;
    agent.impatience = if touches.crossing && touches.wall && is_held_up {
        agent.impatience.saturating_add(IMPATIENCE_PER_TICK)
    } else {
        agent.impatience.saturating_sub(IMPATIENCE_PER_TICK)
    };
}

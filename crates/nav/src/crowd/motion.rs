//! Moves each agent toward its aim, as far as the walls and the other agents allow.
//!
//! Agents move one at a time, those with the least way left first. Each keeps clear of those that
//! moved before it, and leaves the rest to make way. So the head of a queue is never held up by its
//! tail, and no pressure builds up in front of a choke. Agents at rest move last, in the order in
//! which a push reaches them.

use tickloom::math::{self, Vec2};

use super::agent::{Agent, Status};
use super::arrival::{Contacts, Gatherings};
use super::neighbors::{MARGIN, MAX_NEIGHBORS, Neighbors};
use super::walls::Walls;
use crate::{Size, Terrain, Tile};

/// How often an agent goes over its neighbours to find a place that is clear of all.
const ROUNDS: usize = 4;
/// The share of their distance by which a body at rest may be overlapped and stay at rest.
const SLACK: f32 = 0.02;
/// How far an agent may be pushed in one tick, in tiles, unless it walks faster.
const PUSH_SPEED: f32 = 0.25;

#[derive(Clone, Copy, Default)]
struct Body {
    radius: f32,
    /// The move that it would make alone.
    wish: Vec2<f32>,
    /// How far it may move in this step.
    reach: f32,
    agent: u32,
    group: Option<Tile>,
    size: Size,
    role: Role,
    turn: Turn,
}

/// A body makes way for those of an earlier role.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Holding,
    Moving,
    #[default]
    Resting,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Turn {
    #[default]
    NotYet,
    /// Another body has moved into it.
    Pushed,
    Taken,
}

#[derive(Default)]
pub(super) struct Motion {
    neighbors: Neighbors,
    /// In the places that `neighbors` gave them.
    bodies: Vec<Body>,
    /// For each body that is awake, its rank above its place.
    order: Vec<u64>,
    /// The places of the bodies that have been pushed, in that order.
    pushed: Vec<u32>,
}

impl Motion {
    pub fn step(&mut self, terrain: &Terrain, agents: &mut [&mut Agent]) {
        self.gather(terrain, agents);
        let gatherings = Gatherings::of(agents);
        let (mut next, mut next_pushed) = (0, 0);
        loop {
            let ranked = self.order.get(next).map(|&key| key as u32);
            let is_resting = |place| self.bodies[place as usize].role == Role::Resting;
            let place = match self.pushed.get(next_pushed) {
                Some(&place) if ranked.is_none_or(is_resting) => {
                    next_pushed += 1;
                    place as usize
                }
                _ => {
                    let Some(place) = ranked else { break };
                    next += 1;
                    place as usize
                }
            };
            let body = self.bodies[place];
            if body.turn == Turn::Taken {
                continue;
            }
            let (position, contacts) = self.take_turn(terrain, place);
            let agent = &mut *agents[body.agent as usize];
            (agent.velocity, agent.position) = (position - agent.position, position);
            agent.is_asleep = body.role != Role::Moving && agent.velocity == Vec2::ZERO;
            if body.role == Role::Moving {
                gatherings.review(agent, body.wish.length(), &contacts);
            }
        }
    }

    fn gather(&mut self, terrain: &Terrain, agents: &[&mut Agent]) {
        self.neighbors.count(agents);
        self.bodies.resize(agents.len(), Body::default());
        self.order.clear();
        self.pushed.clear();
        for (index, agent) in agents.iter().enumerate() {
            let (place, (body, rank)) =
                (self.neighbors.place(agent), Body::of(terrain, agent, index));
            self.bodies[place] = body;
            if !agent.is_asleep {
                self.order.push(u64::from(rank) << 32 | place as u64);
            }
        }
        // No two are equal.
        self.order.sort_unstable();
    }

    fn take_turn(&mut self, terrain: &Terrain, place: usize) -> (Vec2<f32>, Contacts) {
        let (start, body) = (self.neighbors.positions[place], self.bodies[place]);
        let mut near = [0; MAX_NEIGHBORS + 1];
        let near = self.neighbors.near(place, body.radius + body.reach, &mut near);

        let mut contacts = Contacts::default();
        let (mut obstacles, mut obstacle_count) = ([(Vec2::ZERO, 0.0); MAX_NEIGHBORS + 1], 0);
        let (mut wish, mut swerve) = (body.wish, Vec2::ZERO);
        for &index in near {
            let (other, mut at) =
                (&self.bodies[index as usize], self.neighbors.positions[index as usize]);
            if at.distance_squared(start) < 1e-6 {
                at = start + scatter(body.agent, other.agent) * 0.01;
            }
            let (apart, squared) = (body.radius + other.radius, at.distance_squared(start));
            let goes_first =
                other.role < body.role || other.role == body.role && other.turn == Turn::Taken;
            obstacles[obstacle_count] = (at, apart);
            obstacle_count += usize::from(goes_first);

            if body.role != Role::Moving {
                // Two that have not been pushed share the way apart.
                if other.role == body.role && !goes_first && overlaps(squared, apart) {
                    wish += (start - at) * (0.5 * apart / squared.sqrt() - 0.5);
                }
            } else if other.wish.dot(body.wish) <= 0.0 {
                let is_touching = squared < (apart + body.reach) * (apart + body.reach);
                let is_mate = other.role == Role::Resting
                    && other.group.is_some()
                    && other.group == body.group;
                contacts.arrived |= is_touching && is_mate;
                contacts.holding |= is_touching && other.role == Role::Holding;
                swerve += sidestep(body.wish, at - start, apart);
            }
        }
        if swerve != Vec2::ZERO {
            wish = (wish + swerve).normalize_or_zero() * body.wish.length();
        }

        let walls = Walls::new(terrain.layer(body.size), body.size.inset(), body.radius);
        let mut end = find_room(&walls, start, wish, body.reach, &obstacles[..obstacle_count]);
        if body.role != Role::Moving && end.distance_squared(start) < 1e-5 {
            end = start;
        }
        self.neighbors.positions[place] = end;
        self.bodies[place].turn = Turn::Taken;

        for &index in near {
            let (other, at) =
                (&mut self.bodies[index as usize], self.neighbors.positions[index as usize]);
            let is_pushed = other.turn == Turn::NotYet
                && (other.role == Role::Resting
                    || other.role == Role::Holding && body.role == Role::Holding);
            if is_pushed && overlaps(at.distance_squared(end), body.radius + other.radius) {
                other.turn = Turn::Pushed;
                self.pushed.push(index);
            }
        }
        (end, contacts)
    }
}

impl Body {
    /// An agent's body, and its rank: the lowest moves first.
    #[inline]
    fn of(terrain: &Terrain, agent: &Agent, index: usize) -> (Self, u32) {
        let (role, mut rank) = match agent.status {
            Status::Holding => (Role::Holding, 0),
            Status::Moving => (Role::Moving, u32::MAX - 1),
            Status::Idle | Status::Arrived | Status::Stuck => (Role::Resting, u32::MAX),
        };
        let mut wish = Vec2::ZERO;
        if let (Role::Moving, Some(aim)) = (role, agent.aim_point()) {
            let cost = terrain.layer(agent.size()).cost(agent.checked).max(1);
            wish = shorten(aim - agent.position, agent.speed() / f32::from(cost));
            rank = ((agent.beyond + aim.distance(agent.position)) * 64.0) as u32 / 2 + 1;
        }
        let body = Self {
            radius: agent.radius(),
            wish,
            reach: math::max(agent.speed(), PUSH_SPEED),
            agent: index as u32,
            group: agent.group(),
            size: agent.size(),
            role,
            turn: Turn::NotYet,
        };
        (body, rank)
    }
}

/// The place nearest to `start + wish` that is clear of the walls and, as far as a few rounds can
/// make it so, of the circles.
#[inline]
fn find_room(
    walls: &Walls<'_>,
    start: Vec2<f32>,
    wish: Vec2<f32>,
    reach: f32,
    circles: &[(Vec2<f32>, f32)],
) -> Vec2<f32> {
    let mut point = walls.slide(start, shorten(wish, reach));
    for _ in 0..ROUNDS {
        let mut is_clear = true;
        for &(center, radius) in circles {
            let squared = point.distance_squared(center);
            if overlaps(squared, radius) && squared > 0.0 {
                point = center + (point - center) * (radius / squared.sqrt());
                is_clear = false;
            }
        }
        if is_clear {
            break;
        }
        point = walls.slide(start, shorten(point - start, reach));
    }
    point
}

#[inline]
fn overlaps(distance_squared: f32, apart: f32) -> bool {
    distance_squared < apart * apart * ((1.0 - SLACK) * (1.0 - SLACK))
}

/// The sideways move that takes an agent round a body at `offset`, if that stands in its way.
#[inline]
fn sidestep(wish: Vec2<f32>, offset: Vec2<f32>, apart: f32) -> Vec2<f32> {
    let (width, across) = (apart * wish.length(), wish.cross(offset));
    if wish.dot(offset) <= 0.0 || across.abs() >= width || offset.length() > apart + 2.0 * MARGIN {
        return Vec2::ZERO;
    }
    let share = 1.0 - across.abs() / width;
    wish.perp() * if across > 0.0 { -share } else { share }
}

#[inline]
fn shorten(offset: Vec2<f32>, limit: f32) -> Vec2<f32> {
    let squared = offset.length_squared();
    if squared > limit * limit { offset * (limit / squared.sqrt()) } else { offset }
}

/// The direction from one agent to another on the same spot. It is the opposite for the other.
fn scatter(own: u32, other: u32) -> Vec2<f32> {
    let direction = Vec2::from_radians(own.wrapping_add(other) as f32 * 2.4);
    if own < other { direction } else { -direction }
}

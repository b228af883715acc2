//! An agent as one step of motion sees it.

use tickloom::math::Vec2;

use super::agent::{Agent, AgentStatus, bound};
use super::arrival::Touches;
use super::pairs::Circle;
use crate::Tile;
use crate::terrain::Layer;

/// How far an agent may be pushed in one tick, in tiles, unless it walks faster.
const PUSH_SPEED: f32 = 0.25;
/// A body looks at least this far beyond its edge for others.
const LEAST_MARGIN: f32 = 0.05;
/// The share of its last step that a body keeps: among others on its way, and when it has no order.
const INERTIA: f32 = 0.7;
const GLIDE: f32 = 0.7;
/// The tangent of the sharpest turn round those in its way.
const MAX_SWERVE: f32 = 2.0;
/// One that has arrived has no room to make way, if a body gets within this share of their distance.
const PACKED: f32 = 0.93;

pub(super) struct Body {
    pub position: Vec2<f32>,
    pub velocity: Vec2<f32>,
    /// The direction in which it wants to go, and how far.
    pub heading: Vec2<f32>,
    pub stride: f32,
    /// How far it may move in this step.
    pub reach: f32,
    pub radius: f32,
    /// What is left of its way.
    pub left: f32,
    /// How hard it turns to get round those in its way. Positive is toward `heading.perp()`.
    swerve: f32,
    group: Option<Tile>,
    pub role: Role,
    /// From 0 to 1, how little it heeds those that cross its way.
    pub squeeze: f32,
    /// Whether any other body is near.
    pub is_jostled: bool,
    pub touches: Touches,
}

/// A body makes way for those of an earlier role.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Holding,
    Moving,
    Resting,
}

impl Body {
    #[inline]
    pub fn of(agent: &Agent, layer: &Layer) -> Self {
        let role = match agent.status {
            AgentStatus::Holding => Role::Holding,
            AgentStatus::Moving => Role::Moving,
            AgentStatus::Idle | AgentStatus::Arrived | AgentStatus::Stuck => Role::Resting,
        };
        let index = layer.index(agent.corner_tile(agent.position));
        let (mut heading, mut stride, mut left) = (Vec2::ZERO, 0.0, f32::MAX);
        if let Some(aim) = agent.aim_point() {
            let offset = aim - agent.position;
            let distance = offset.length_squared().sqrt();
            heading = offset * (1.0 / bound(distance, 1e-6, f32::MAX));
            stride = bound(distance, 0.0, agent.speed() / f32::from(layer.cost_of_open(index)));
            left = agent.beyond + distance;
        }
        // One that has only just stopped does not glide on.
        let is_adrift = role == Role::Resting && agent.stalled > 0;
        let reach = bound(agent.speed(), PUSH_SPEED, Agent::MAX_SPEED);
        Self {
            position: agent.position,
            velocity: if role == Role::Moving || is_adrift { agent.velocity } else { Vec2::ZERO },
            heading,
            stride,
            reach,
            radius: agent.radius(),
            left,
            swerve: 0.0,
            group: agent.group(),
            role,
            squeeze: if role == Role::Moving { f32::from(agent.impatience) / 255.0 } else { 0.0 },
            is_jostled: false,
            touches: Touches {
                // A longer step than half a tile could meet a wall that is two tiles away.
                wall: reach > 0.5 || !layer.is_amid_open(index),
                ..Touches::default()
            },
        }
    }

    /// The circle within which it means to stay.
    #[inline]
    pub fn circle(&self, id: u32) -> Circle {
        let margin = bound(self.stride, LEAST_MARGIN, Agent::MAX_SPEED);
        Circle { center: self.position, radius: self.radius + margin, id }
    }

    /// The step that it would take if nothing stopped it. Among others it changes its pace only
    /// gradually, which keeps a queue from trembling, and gives the corrections a good start.
    #[inline]
    pub fn proposal(&self) -> Vec2<f32> {
        if self.role != Role::Moving {
            return self.velocity * GLIDE;
        }
        let mut swerve = self.swerve * (1.0 - self.squeeze);
        if self.touches.holding {
            // It keeps to the side that it has taken, or it would stick between two of a row.
            let drift = self.heading.cross(self.velocity) + 0.01 * self.stride * swerve;
            swerve += if drift < 0.0 { -MAX_SWERVE } else { MAX_SWERVE };
        }
        let turn = self.heading.perp() * bound(swerve, -MAX_SWERVE, MAX_SWERVE);
        let wish = (self.heading + turn) * self.stride;
        let inertia = if self.is_jostled { INERTIA } else { 0.0 };
        shorten(wish + (self.velocity - wish) * inertia, self.stride)
    }

    /// What it can do of a step. A push does not take it toward its aim faster than it walks.
    #[inline]
    pub fn limit(&self, step: Vec2<f32>) -> Vec2<f32> {
        let excess = bound(step.dot(self.heading) - self.stride, 0.0, f32::MAX);
        shorten(step - self.heading * excess, self.reach)
    }

    #[inline]
    pub fn is_still(&self) -> bool {
        self.role != Role::Moving && self.velocity == Vec2::ZERO
    }

    /// Takes note of a body at `offset` that does not go its way.
    #[inline]
    pub fn face(&mut self, other: &Self, offset: Vec2<f32>, apart: f32) {
        let is_mate = other.group.is_some() && other.group == self.group;
        if other.role == Role::Resting && is_mate {
            self.touches.arrived = true;
            self.touches.packed |= offset.length_squared() < apart * apart * PACKED * PACKED;
        }
        self.touches.moving |= other.role == Role::Moving;
        self.touches.crossing |= other.role != Role::Holding && !is_mate;

        let across = self.heading.cross(offset) / apart;
        if self.heading.dot(offset) > 0.0 && across.abs() < 1.0 {
            self.touches.holding |= other.role == Role::Holding;
            self.swerve += if across > 0.0 { across - 1.0 } else { across + 1.0 };
        }
    }
}

/// `offset`, cut down to a length of `limit`.
#[inline]
pub(super) fn shorten(offset: Vec2<f32>, limit: f32) -> Vec2<f32> {
    // Many steps are at their limit, and rounding alone should not cost them a square root.
    let squared = offset.length_squared();
    if squared > limit * limit * 1.0001 { offset * (limit / squared.sqrt()) } else { offset }
}

//! An agent as one step of motion sees it, and the rules for two that meet.

use tickloom::math::Vec2;

use super::agent::{Agent, Status, bound};
use super::arrival::Touches;
use super::pairs::Circle;
use crate::Tile;
use crate::terrain::Layer;

/// The share of their distance by which two bodies at rest may overlap and stay at rest.
const SLACK: f32 = 0.01;
/// How far an agent may be pushed in one tick, in tiles, unless it walks faster.
const PUSH_SPEED: f32 = 0.25;
/// A body looks at least this far beyond its edge for others.
const LEAST_MARGIN: f32 = 0.05;
/// The share of its last step that a body keeps: among others on its way, and when it has no order.
const INERTIA: f32 = 0.7;
const GLIDE: f32 = 0.7;
/// The tangent of the sharpest turn round those in its way.
const MAX_SWERVE: f32 = 2.0;
/// Two bodies that overlap by this share of their distance are parted at a slant. Side by side in a
/// narrow nook, they would otherwise only press each other into its walls.
const WEDGED: f32 = 0.3;
/// So are two with no order whose speeds add up to this, or a file of them would be pushed along a wall.
const SHOVED: f32 = 0.1;

// A correction is shared equally, but for the lead that one body has on the other.

/// For two that go the same way, this times how far one is ahead along each one's heading.
const LEAD_IN_FILE: f32 = 0.4;
/// For two that cross, the lead of the one with less way left. Any on its way has it on one at rest.
const RIGHT_OF_WAY: f32 = 0.3;
/// For two with no order, the lead of the one that is pushed into the other. It passes a push on.
const LEAD_AT_REST: f32 = 0.15;
/// The greatest lead. It falls to nothing as an overlap grows to [`DEEP`] of the bodies' distance,
/// because then the one that should make way has no room to.
const MAX_LEAD: f32 = 0.4;
const DEEP: f32 = 0.2;

pub(super) struct Body {
    pub position: Vec2<f32>,
    velocity: Vec2<f32>,
    /// The direction in which it wants to go, and how far.
    heading: Vec2<f32>,
    pub stride: f32,
    /// How far it may move in this step.
    pub reach: f32,
    radius: f32,
    /// What is left of its way.
    pub left: f32,
    /// How hard it turns to get round those in its way. Positive is toward `heading.perp()`.
    swerve: f32,
    group: Option<Tile>,
    role: Role,
    pub is_by_wall: bool,
    is_jostled: bool,
    /// Whether one that holds its place is in its way.
    is_barred: bool,
    pub touches: Touches,
}

/// A body makes way for those of an earlier role.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Holding,
    Moving,
    Resting,
}

impl Body {
    #[inline]
    pub fn of(agent: &Agent, layer: &Layer) -> Self {
        let role = match agent.status {
            Status::Holding => Role::Holding,
            Status::Moving => Role::Moving,
            Status::Idle | Status::Arrived | Status::Stuck => Role::Resting,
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
            is_by_wall: reach > 0.5 || !layer.is_amid_open(index),
            is_jostled: false,
            is_barred: false,
            touches: Touches::default(),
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
        let mut swerve = self.swerve;
        if self.is_barred {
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
    fn is_still(&self) -> bool {
        self.role != Role::Moving && self.velocity == Vec2::ZERO
    }

    /// Takes note of a body at `offset` that does not go its way.
    #[inline]
    fn face(&mut self, other: &Self, offset: Vec2<f32>, apart: f32) {
        let is_mate = other.group.is_some() && other.group == self.group;
        self.touches.arrived |= other.role == Role::Resting && is_mate;
        self.touches.holding |= other.role == Role::Holding;
        self.touches.moving |= other.role == Role::Moving;
        self.touches.crossing |= other.role == Role::Moving && !is_mate;

        let across = self.heading.cross(offset) / apart;
        if self.heading.dot(offset) > 0.0 && across.abs() < 1.0 {
            self.is_barred |= other.role == Role::Holding;
            self.swerve += if across > 0.0 { across - 1.0 } else { across + 1.0 };
        }
    }
}

/// Two bodies that could meet in this step.
pub(super) struct Contact {
    bodies: [u32; 2],
    /// The direction from the first to the second.
    normal: Vec2<f32>,
    /// How much nearer they may come. It is negative if they overlap.
    gap: f32,
    /// The first one's share of a correction.
    share: f32,
}

impl Contact {
    /// `None` for two that are at rest and may stay so.
    #[inline]
    pub fn between(bodies: &mut [Body], pair: [u32; 2]) -> Option<Self> {
        let [one, other] = bodies.get_disjoint_mut(pair.map(|id| id as usize)).ok()?;
        let mut offset = other.position - one.position;
        if offset.length_squared() < 1e-6 {
            offset = scatter(pair) * 0.01;
        }
        let (distance, apart) = (offset.length_squared().sqrt(), one.radius + other.radius);
        let (mut normal, mut gap) = (offset * (1.0 / distance), distance - apart);
        if gap < -WEDGED * apart {
            normal = slant(normal, 1.0);
        }
        (one.is_jostled, other.is_jostled) = (true, true);

        let lead = if one.heading.dot(other.heading) > 0.0 {
            LEAD_IN_FILE * normal.dot(one.heading + other.heading)
        } else if one.role == Role::Moving || other.role == Role::Moving {
            one.face(other, offset, apart);
            other.face(one, -offset, apart);
            if one.role == Role::Resting || other.role == Role::Resting {
                // The one at rest is pushed aside, and not along in front.
                let way = one.heading - other.heading;
                normal = slant(normal, way.cross(normal));
            }
            if (one.role, one.left) > (other.role, other.left) {
                RIGHT_OF_WAY
            } else {
                -RIGHT_OF_WAY
            }
        } else {
            gap += SLACK * apart;
            if gap >= 0.0 && one.is_still() && other.is_still() {
                return None;
            }
            let drift = one.velocity + other.velocity;
            if drift.length_squared() > SHOVED * SHOVED {
                normal = slant(normal, drift.cross(normal) * drift.dot(normal));
            }
            -LEAD_AT_REST * normal.dot(drift) / (drift.length() + 0.01)
        };
        let share = match (one.role == Role::Holding, other.role == Role::Holding) {
            (true, false) => 0.0,
            (false, true) => 1.0,
            _ => {
                let most = bound(MAX_LEAD * (1.0 + gap / (DEEP * apart)), 0.0, MAX_LEAD);
                0.5 + bound(lead, -most, most)
            }
        };
        Some(Self { bodies: pair, normal, gap, share })
    }

    /// Takes from the two steps what would make the bodies overlap.
    #[inline]
    pub fn correct(&self, steps: &mut [Vec2<f32>]) {
        let [one, other] = self.bodies.map(|id| id as usize);
        let (own, others) = (steps[one], steps[other]);
        let excess = (own - others).dot(self.normal) - self.gap;
        let excess = if excess > 0.0 { excess } else { 0.0 };
        steps[one] = own - self.normal * self.share * excess;
        steps[other] = others + self.normal * (1.0 - self.share) * excess;
    }
}

#[inline]
pub(super) fn shorten(offset: Vec2<f32>, limit: f32) -> Vec2<f32> {
    // Many steps are at their limit, and rounding alone should not cost them a square root.
    let squared = offset.length_squared();
    if squared > limit * limit * 1.0001 { offset * (limit / squared.sqrt()) } else { offset }
}

/// Turns a direction by 16°: toward its `perp()`, unless `side` is negative.
#[inline]
fn slant(direction: Vec2<f32>, side: f32) -> Vec2<f32> {
    direction * 0.96 + direction.perp() * if side < 0.0 { -0.28 } else { 0.28 }
}

/// A direction from one agent to another on the same spot.
#[cold]
fn scatter([one, other]: [u32; 2]) -> Vec2<f32> {
    Vec2::from_radians(one.wrapping_add(other) as f32 * 2.4)
}

//! The rules for two bodies that meet: which of them makes way, and in which direction.

use tickloom::math::Vec2;

use super::agent::bound;
use super::body::{Body, Role};

/// The share of their distance by which two bodies at rest may overlap and stay at rest.
const SLACK: f32 = 0.01;
/// Two bodies that overlap by this share of their distance are parted at a slant. Side by side in a
/// narrow nook, they would otherwise only press each other into its walls.
const WEDGED: f32 = 0.3;
/// So are two with no order whose speeds add up to this, or a file of them would be pushed along a wall.
const SHOVED: f32 = 0.1;

// A correction is shared equally, but for the lead that one body has on the other. With a lead of
// 0.3, a body takes 20% of it and the other 80%.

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
    /// Lets two bodies take note of each other. `None` for two that are at rest and may stay so.
    #[inline]
    pub fn between(bodies: &mut [Body], pair: [u32; 2]) -> Option<Self> {
        let [one, other] = bodies.get_disjoint_mut(pair.map(|id| id as usize)).ok()?;
        let mut offset = other.position - one.position;
        if offset.length_squared() < 1e-6 {
            offset = scatter(pair) * 0.01;
        }
        let (distance, apart) = (offset.length_squared().sqrt(), one.radius + other.radius);
        let (normal, gap) = (offset * (1.0 / distance), distance - apart);
        let normal = if gap < -WEDGED * apart { slant(normal, 1.0) } else { normal };
        (one.is_jostled, other.is_jostled) = (true, true);

        let mut contact = Self { bodies: pair, normal, gap, share: 0.5 };
        let others_lead = if one.heading.dot(other.heading) > 0.0 {
            contact.in_file(one, other, apart)
        } else if one.role == Role::Moving || other.role == Role::Moving {
            one.face(other, offset, apart);
            other.face(one, -offset, apart);
            contact.crossing(one, other, apart)
        } else {
            contact.at_rest(one, other, apart)?
        };
        let most = bound(MAX_LEAD * (1.0 + contact.gap / (DEEP * apart)), 0.0, MAX_LEAD);
        contact.share = match (one.role == Role::Holding, other.role == Role::Holding) {
            (true, false) => 0.0,
            (false, true) => 1.0,
            _ => 0.5 + bound(others_lead, -most, most),
        };
        Some(contact)
    }

    /// For two that go the same way. Like the next two, it returns the lead of `other` on `one`.
    #[inline]
    fn in_file(&mut self, one: &Body, other: &Body, apart: f32) -> f32 {
        let least_squeeze = bound(one.squeeze, 0.0, other.squeeze);
        self.gap += 2.0 * apart * least_squeeze;
        LEAD_IN_FILE * self.normal.dot(one.heading + other.heading)
    }

    /// For one on its way, and another that does not go that way.
    #[inline]
    fn crossing(&mut self, one: &Body, other: &Body, apart: f32) -> f32 {
        if one.role == Role::Resting || other.role == Role::Resting {
            // The one at rest is pushed aside, and not along in front.
            self.normal = slant(self.normal, (one.heading - other.heading).cross(self.normal));
        }
        if one.role != Role::Holding && other.role != Role::Holding {
            let most_squeeze = bound(one.squeeze, other.squeeze, 1.0);
            self.gap += 2.0 * apart * most_squeeze;
        }
        if (one.role, one.left) > (other.role, other.left) { RIGHT_OF_WAY } else { -RIGHT_OF_WAY }
    }

    /// For two with no order.
    #[inline]
    fn at_rest(&mut self, one: &Body, other: &Body, apart: f32) -> Option<f32> {
        self.gap += SLACK * apart;
        if self.gap >= 0.0 && one.is_still() && other.is_still() {
            return None;
        }
        let drift = one.velocity + other.velocity;
        if drift.length_squared() > SHOVED * SHOVED {
            self.normal = slant(self.normal, drift.cross(self.normal) * drift.dot(self.normal));
        }
        Some(-LEAD_AT_REST * self.normal.dot(drift) / (drift.length() + 0.01))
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

//! A thing that moves, and what happens when it runs into something.

use super::rebound::{Pull, share};
use super::{Contact, Hit, Shape};
use crate::State;
use crate::math::{Real, Vec2};

/// The most surfaces that one motion slides along. What is left after that is dropped.
const MAX_SLIDES: usize = 4;
/// How often a push out of a wall is doubled, when rounding keeps swallowing it.
const MAX_NUDGES: usize = 16;
/// In a pile, the speed that gravity adds is handed down over several steps. Bodies that would part
/// with less than this many steps give do not bounce, or the pile would never settle.
const SETTLING_STEPS: i32 = 4;

/// A shape with a position and a velocity. It does not rotate.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
// Its fields are in the hashes of games' states, so one that is added must not be encoded.
#[non_exhaustive]
pub struct Body<T> {
    /// Where it is.
    pub position: Vec2<T>,
    /// In units a second.
    pub velocity: Vec2<T>,
    /// Its shape, relative to its position.
    pub shape: Shape<T>,
    /// How hard it is to push, above 0. It is 1 at first. At `T::MAX`, no lighter body moves it.
    pub mass: T,
    /// The share of its speed with which it rebounds: from 0, as at first, to 1. Between two bodies
    /// the lesser counts. At 1 a dropped body keeps its height, and below that it comes to rest.
    pub bounce: T,
    /// The sum of the normals of all that it ran into during its last step. With gravity toward -y,
    /// it stands on something if `y` is positive.
    pub blocked: Vec2<T>,
}

impl<T: Real> Default for Body<T> {
    fn default() -> Self {
        Self::new(Vec2::ZERO, Shape::default())
    }
}

impl<T: Real> Body<T> {
    /// A body at rest.
    pub const fn new(position: Vec2<T>, shape: Shape<T>) -> Self {
        let zero = Vec2::ZERO;
        Self { position, velocity: zero, shape, mass: T::ONE, bounce: T::ZERO, blocked: zero }
    }

    /// Its shape, where it is now.
    #[inline]
    pub fn placed(&self) -> Shape<T> {
        self.shape.moved(self.position)
    }

    /// Moves by `motion`, sliding along and rebounding from the walls in its way.
    pub fn slide(&mut self, motion: Vec2<T>, walls: &[Shape<T>]) {
        self.slide_among(motion, Pull::NONE, walls, &mut [], &[]);
    }

    /// Parts two bodies that overlap, the lighter giving way more, and stops them from closing in.
    /// Neither is pushed into a wall. Returns the contact of this one with `other`, if there was one.
    pub fn resolve(&mut self, other: &mut Self, walls: &[Shape<T>]) -> Option<Contact<T>> {
        let contact = self.placed().contact(&other.placed())?;
        self.rebound_from(other, contact.normal, Pull::NONE, Vec2::ZERO);
        let push = contact.normal * contact.depth;
        let own_push = share(push, self.mass, other.mass);
        self.slide(own_push, walls);
        other.slide(own_push - push, walls);
        Some(contact)
    }

    /// As [`slide`](Self::slide), with those of `bodies` whose indices are in `near` in the way too.
    pub(super) fn slide_among(
        &mut self,
        mut motion: Vec2<T>,
        pull: Pull<T>,
        walls: &[Shape<T>],
        bodies: &mut [Self],
        near: &[u32],
    ) {
        let start = self.position;
        for _ in 0..MAX_SLIDES {
            if motion == Vec2::ZERO {
                break;
            }
            let Some((hit, body)) = self.first_hit(motion, walls, bodies, near) else {
                self.position += motion;
                break;
            };
            self.position += hit.travel;
            self.blocked += hit.normal;
            let moved = self.position - start;
            match body {
                Some(index) => self.rebound_from(&mut bodies[index], hit.normal, pull, moved),
                None => self.rebound_from_wall(hit.normal, pull, moved),
            }
            motion = along_surface(motion - hit.travel, hit.normal);
            self.leave(walls);
        }
    }

    /// The soonest hit, with the index of the body if it is one. Ties go to walls, then by index.
    fn first_hit(
        &self,
        motion: Vec2<T>,
        walls: &[Shape<T>],
        bodies: &[Self],
        near: &[u32],
    ) -> Option<(Hit<T>, Option<usize>)> {
        let shape = self.placed();
        let walls = shape.sealed(motion, walls).map(|wall| (wall, None));
        let bodies = near.iter().map(|&id| (bodies[id as usize].placed(), Some(id as usize)));
        walls
            .chain(bodies)
            .filter_map(|(obstacle, body)| Some((shape.sweep(motion, &obstacle)?, body)))
            .reduce(|first, next| if next.0.is_before(&first.0) { next } else { first })
    }

    /// Gets out of any wall. Rounding can leave a body a hair inside the floor, where it would
    /// catch on the side of the next tile.
    fn leave(&mut self, walls: &[Shape<T>]) {
        for wall in walls {
            let Some(Contact { normal, mut depth }) = self.placed().contact(wall) else { continue };
            for _ in 0..MAX_NUDGES {
                self.position += normal * depth;
                if !self.placed().overlaps(wall) {
                    break;
                }
                depth += depth;
            }
        }
    }

    fn rebound_from_wall(&mut self, normal: Vec2<T>, pull: Pull<T>, moved: Vec2<T>) {
        let (closing, gravity) = (closing(self.velocity, normal), pull.against(normal));
        match pull.impact(self.velocity, moved, normal).map(|speed| speed * self.bounce) {
            None => self.velocity -= closing * (T::ONE + self.bounce),
            // A hop of under two steps is where a bouncing body comes to rest.
            Some(speed) if speed <= gravity.abs() => self.velocity -= closing,
            // The next step takes a whole step's gravity off, to get its velocity at halfway.
            Some(speed) => self.velocity += normal * (speed + gravity * T::HALF) - closing,
        }
    }

    /// Trades momentum with `other`, out of which `normal` points.
    fn rebound_from(&mut self, other: &mut Self, normal: Vec2<T>, pull: Pull<T>, moved: Vec2<T>) {
        let (bounce, gravity) = (self.bounce.min(other.bounce), pull.against(normal));
        let approach = closing(self.velocity - other.velocity, normal);
        // A body that stands on something has no more speed than this step's gravity gave it.
        let is_standing = (-gravity..=T::ZERO).contains(&other.velocity.dot(normal));
        let change = match pull.impact(self.velocity, moved, normal) {
            Some(speed) if is_standing && speed * bounce > gravity => {
                self.velocity -=
                    closing(self.velocity, normal) + normal * (speed - gravity * T::HALF);
                -normal * speed * (T::ONE + bounce)
            }
            Some(_)
                if -approach.dot(normal) * bounce
                    <= gravity.abs() * T::from_int(SETTLING_STEPS) =>
            {
                approach
            }
            _ => approach * (T::ONE + bounce),
        };
        let own_change = share(change, self.mass, other.mass);
        self.velocity -= own_change;
        other.velocity += change - own_change;
    }
}

/// The part of `motion` that goes into the surface with this normal.
fn closing<T: Real>(motion: Vec2<T>, normal: Vec2<T>) -> Vec2<T> {
    normal * motion.dot(normal).min(T::ZERO)
}

/// What is left of `motion` on the surface with this normal.
fn along_surface<T: Real>(motion: Vec2<T>, normal: Vec2<T>) -> Vec2<T> {
    // A slanted normal is rounded. Turning a little away keeps the same surface from being hit again.
    let is_exact = normal.x == T::ZERO || normal.y == T::ZERO;
    motion - closing(motion, normal) * if is_exact { T::ONE } else { T::from_ratio(33, 32) }
}

//! A thing that moves, and what happens when it runs into something.

use super::{Contact, Hit, Shape};
use crate::State;
use crate::math::{Real, Vec2};

/// The most surfaces that one motion slides along. What is left after that is dropped.
const MAX_SLIDES: usize = 4;
/// How often a push out of a wall is doubled, when rounding keeps swallowing it.
const MAX_NUDGES: usize = 16;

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
    /// How hard it is to push, above 0. It is 1 at first.
    pub mass: T,
    /// The share of its speed with which it rebounds: from 0, as at first, to 1. Between two bodies
    /// the lesser counts.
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
        self.slide_among(motion, walls, &mut [], &[]);
    }

    /// Parts two bodies that overlap, the lighter giving way more, and stops them from closing in.
    /// Neither is pushed into a wall. Returns the contact of this one with `other`, if there was one.
    pub fn resolve(&mut self, other: &mut Self, walls: &[Shape<T>]) -> Option<Contact<T>> {
        let contact = self.placed().contact(&other.placed())?;
        self.rebound_from(other, contact.normal);
        let push = contact.normal * contact.depth;
        let own_push = push * other.mass / (self.mass + other.mass);
        self.slide(own_push, walls);
        other.slide(own_push - push, walls);
        Some(contact)
    }

    /// As [`slide`](Self::slide), with those of `bodies` whose indices are in `near` in the way too.
    pub(super) fn slide_among(
        &mut self,
        mut motion: Vec2<T>,
        walls: &[Shape<T>],
        bodies: &mut [Self],
        near: &[u32],
    ) {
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
            match body {
                Some(index) => self.rebound_from(&mut bodies[index], hit.normal),
                None => {
                    self.velocity -= closing(self.velocity, hit.normal) * (T::ONE + self.bounce)
                }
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
        let walls = walls.iter().map(|&wall| (wall, None));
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

    /// Trades momentum with `other`, out of which `normal` points.
    fn rebound_from(&mut self, other: &mut Self, normal: Vec2<T>) {
        let bounce = self.bounce.min(other.bounce);
        let change = closing(self.velocity - other.velocity, normal) * (T::ONE + bounce);
        let own_change = change * other.mass / (self.mass + other.mass);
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

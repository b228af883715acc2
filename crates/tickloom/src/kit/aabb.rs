//! Boxes whose sides follow the axes.

use crate::State;
use crate::math::{Real, Vec2};

/// A box whose sides follow the axes.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Aabb<T> {
    /// The corner with the lowest coordinates.
    pub min: Vec2<T>,
    /// The corner with the highest coordinates.
    pub max: Vec2<T>,
}

impl<T: Real> Aabb<T> {
    /// The box from `min` to `max`.
    #[inline]
    pub const fn new(min: Vec2<T>, max: Vec2<T>) -> Self {
        Self { min, max }
    }

    /// The box that is `size` wide and high, around `center`.
    #[inline]
    pub fn from_center(center: Vec2<T>, size: Vec2<T>) -> Self {
        Self::new(center - size * T::HALF, center + size * T::HALF)
    }

    /// The width and height.
    #[inline]
    pub fn size(&self) -> Vec2<T> {
        self.max - self.min
    }

    /// Whether the boxes share some area. Touching edges don't overlap.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        self.min.x < other.max.x
            && other.min.x < self.max.x
            && self.min.y < other.max.y
            && other.min.y < self.max.y
    }

    /// Whether `point` is inside or on the edge.
    #[inline]
    pub fn contains(&self, point: Vec2<T>) -> bool {
        (self.min.x..=self.max.x).contains(&point.x) && (self.min.y..=self.max.y).contains(&point.y)
    }

    /// This box with every side moved out by `margin`.
    #[inline]
    #[must_use]
    pub fn grown(&self, margin: T) -> Self {
        Self::new(self.min - Vec2::splat(margin), self.max + Vec2::splat(margin))
    }
}

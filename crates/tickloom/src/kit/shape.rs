//! Boxes and circles, and how deep they overlap.

use super::Aabb;
use crate::State;
use crate::math::{Real, Vec2};

/// A box or a circle. Shapes that only touch don't overlap.
///
/// ```
/// use tickloom::kit::Shape;
/// use tickloom::math::Vec2;
///
/// let floor = Shape::rectangle(Vec2::new(0.0, -1.0), Vec2::new(100.0, 2.0));
/// let ball = Shape::circle(Vec2::new(3.0, 0.75), 1.0);
/// let contact = ball.contact(&floor).unwrap();
/// assert_eq!((contact.normal, contact.depth), (Vec2::Y, 0.25));
/// ```
//
// Both are a box with a margin around it: a circle's box is a point, and a box has no margin. All
// places where one such shape overlaps another are again such a shape, so every test between two
// shapes is one test between a point and a shape.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape<T> {
    pub(super) core: Aabb<T>,
    pub(super) radius: T,
}

/// How to part two shapes that overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contact<T> {
    /// The unit vector along which the first shape is soonest clear of the second.
    pub normal: Vec2<T>,
    /// How far it has to go.
    pub depth: T,
}

impl<T: Real> Shape<T> {
    /// The box that is `size` wide and high, around `center`.
    pub fn rectangle(center: Vec2<T>, size: Vec2<T>) -> Self {
        Self::from_box(Aabb::from_center(center, size))
    }

    /// The shape of this box.
    pub const fn from_box(bounds: Aabb<T>) -> Self {
        Self { core: bounds, radius: T::ZERO }
    }

    /// The circle around `center`.
    pub const fn circle(center: Vec2<T>, radius: T) -> Self {
        Self { core: Aabb::new(center, center), radius }
    }

    /// The smallest box that holds it.
    #[inline]
    pub fn bounds(&self) -> Aabb<T> {
        self.core.grown(self.radius)
    }

    /// This shape, moved by `offset`.
    #[inline]
    #[must_use]
    pub fn moved(&self, offset: Vec2<T>) -> Self {
        Self { core: Aabb::new(self.core.min + offset, self.core.max + offset), ..*self }
    }

    /// Whether the shapes share some area.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        self.contact(other).is_some()
    }

    /// How this shape gets clear of `other`, if they overlap. Of equally short ways it takes the
    /// first of +y, -y, +x and -x.
    #[inline]
    pub fn contact(&self, other: &Self) -> Option<Contact<T>> {
        self.forbidden_offsets(other).escape()
    }

    /// The offsets by which this shape could be moved to overlap `other`.
    #[inline]
    pub(super) fn forbidden_offsets(&self, other: &Self) -> Self {
        let core = Aabb::new(other.core.min - self.core.max, other.core.max - self.core.min);
        Self { core, radius: self.radius + other.radius }
    }

    /// The shortest way out for the origin, if it is inside.
    #[inline]
    pub(super) fn escape(&self) -> Option<Contact<T>> {
        if !self.bounds().overlaps(&Aabb::default()) {
            return None;
        }
        let Aabb { min, max } = self.core;
        let outward = -Vec2::ZERO.clamp(min, max);
        let gap = outward.length();
        if gap > T::ZERO {
            let depth = self.radius - gap;
            return (depth > T::ZERO).then(|| Contact { normal: direction(outward), depth });
        }
        let sides = [(Vec2::Y, max.y), (-Vec2::Y, -min.y), (Vec2::X, max.x), (-Vec2::X, -min.x)];
        let nearest =
            sides.into_iter().reduce(|best, side| if side.1 < best.1 { side } else { best });
        nearest.map(|(normal, depth)| Contact { normal, depth: depth + self.radius })
    }
}

/// The unit vector along `vector`, with all its digits even if that is short or infinite.
pub(super) fn direction<T: Real>(vector: Vec2<T>) -> Vec2<T> {
    match vector.length() {
        length if length > T::MAX => vector.map(|part| part.clamp(T::MIN, T::MAX)),
        length if length > T::ZERO && length < T::ONE => vector / length,
        _ => vector,
    }
    .normalize_or_zero()
}

//! Rays and points, which have no width and so could slip between two tiles that touch.

use super::sweep::{path_of, widened};
use super::{Aabb, Hit, Shape};
use crate::math::{Real, Vec2};

impl<T: Real> Shape<T> {
    /// Where the ray from `origin` to `origin + reach` first meets this shape. One that starts
    /// inside meets it at once.
    ///
    /// A ray that runs along an edge or through a corner meets the shape too, so none passes
    /// between two tiles. One that only ends on the surface, or leaves from it, does not.
    pub fn ray_cast(&self, origin: Vec2<T>, reach: Vec2<T>) -> Option<Hit<T>> {
        let point = Self::circle(origin, T::ZERO);
        match point.contact(self) {
            Some(contact) => Some(Hit { travel: Vec2::ZERO, normal: contact.normal }),
            None => point.sweep(reach, self).or_else(|| {
                let shape = point.forbidden_offsets(self);
                along_edge(&shape, reach).or_else(|| through_corner(&shape, reach))
            }),
        }
    }

    /// `walls`, as they must be to stop this shape on its way by `motion`. If it has no area, a box
    /// is laid across each seam near its path, and a wall with no thickness is given some.
    #[inline]
    pub(super) fn sealed(self, motion: Vec2<T>, walls: &[Self]) -> impl Iterator<Item = Self> {
        let (bounds, path) = (self.bounds(), path_of(motion));
        let has_area = bounds.min.x < bounds.max.x && bounds.min.y < bounds.max.y;
        let (plain, leaky) = walls.split_at(if has_area { walls.len() } else { 0 });

        let (low, high) = (bounds.min + path.min, bounds.max + path.max);
        let near = leaky.iter().filter(move |wall| {
            wall.radius == T::ZERO && is_ordered(low.max(wall.core.min), high.min(wall.core.max))
        });
        let seams = near.clone().flat_map(move |one| {
            near.clone().filter_map(|other| across_seam(one.core, other.core)).map(Self::from_box)
        });
        plain.iter().copied().chain(leaky.iter().copied().chain(seams).map(thickened))
    }
}

fn is_ordered<T: Real>(low: Vec2<T>, high: Vec2<T>) -> bool {
    low.x <= high.x && low.y <= high.y
}

/// The box across the seam where `first` ends and `second` begins, or the corner that they share.
fn across_seam<T: Real>(first: Aabb<T>, second: Aabb<T>) -> Option<Aabb<T>> {
    let mut seam = Aabb::new(first.min.max(second.min), first.max.min(second.max));
    if !is_ordered(seam.min, seam.max) {
        return None;
    }
    if first.max.x == second.min.x && seam.min.y < seam.max.y {
        (seam.min.x, seam.max.x) = (first.min.x, second.max.x);
    } else if first.max.y == second.min.y && seam.min.x < seam.max.x {
        (seam.min.y, seam.max.y) = (first.min.y, second.max.y);
    } else if seam.min != seam.max {
        return None;
    }
    Some(seam)
}

/// `wall`, a hair thick where it was flat. A point on a line could not tell which side it is on.
fn thickened<T: Real>(wall: Shape<T>) -> Shape<T> {
    let Aabb { min, max } = wall.bounds();
    // Far from zero, the steps between floats grow.
    let growth = (T::EPSILON - T::TRUNCATION) * T::from_int(4);
    let hair =
        |low: T, high| if low == high { T::HALF_DIGITS + low.abs() * growth } else { T::ZERO };
    let margin = Vec2::new(hair(min.x, max.x), hair(min.y, max.y));
    Shape { core: Aabb::new(wall.core.min - margin, wall.core.max + margin), ..wall }
}

/// Where a ray from the origin that follows an axis begins to run along the side of `shape`.
fn along_edge<T: Real>(shape: &Shape<T>, reach: Vec2<T>) -> Option<Hit<T>> {
    let (Aabb { min, max }, mut edge) = (shape.bounds(), shape.core);
    if reach.x == T::ZERO && (min.x == T::ZERO || max.x == T::ZERO) {
        (edge.min.x, edge.max.x) = (-T::ONE, T::ONE);
    } else if reach.y == T::ZERO && (min.y == T::ZERO || max.y == T::ZERO) {
        (edge.min.y, edge.max.y) = (-T::ONE, T::ONE);
    } else {
        return None;
    }
    let travel = Vec2::ZERO.clamp(edge.min, edge.max);
    (reach != Vec2::ZERO && edge.overlaps(&path_of(reach)))
        .then(|| Hit { travel, normal: -reach.map(sign) })
}

/// The corner of a box that a slanted ray from the origin grazes. Two tiles work out the same side
/// for the corner that they share, so it stops the ray for at least one of them.
fn through_corner<T: Real>(shape: &Shape<T>, reach: Vec2<T>) -> Option<Hit<T>> {
    if shape.radius > T::ZERO || !shape.core.overlaps(&path_of(reach)) {
        return None;
    }
    let (Aabb { min, max }, aim) = (shape.core, widened(reach));
    let ends = |part: T, low, high| if part > T::ZERO { (low, high) } else { (high, low) };
    let ((near_x, far_x), (near_y, far_y)) =
        (ends(reach.x, min.x, max.x), ends(reach.y, min.y, max.y));
    let [one, other] = [
        Hit { travel: Vec2::new(near_x, far_y), normal: Vec2::new(-sign(reach.x), T::ZERO) },
        Hit { travel: Vec2::new(far_x, near_y), normal: Vec2::new(T::ZERO, -sign(reach.y)) },
    ];
    let [one_side, other_side] = [one, other].map(|it| aim.cross(it.travel.map(T::to_f64)));
    let is_between =
        Real::min(one_side, other_side) <= 0.0 && Real::max(one_side, other_side) >= 0.0;
    is_between.then_some(if one_side.abs() < other_side.abs() { one } else { other })
}

fn sign<T: Real>(number: T) -> T {
    T::from_int(i32::from(number > T::ZERO) - i32::from(number < T::ZERO))
}

//! Where a moving shape first meets another.

use super::shape::direction;
use super::{Aabb, Shape};
use crate::math::{Real, Vec2};

/// Where a motion is stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit<T> {
    /// The part of the motion that comes before the touch.
    pub travel: Vec2<T>,
    /// The unit vector that points out of what was hit.
    pub normal: Vec2<T>,
}

impl<T: Real> Shape<T> {
    /// Where this shape would first run into `obstacle` if it moved by `motion`, however far that
    /// is and however thin the obstacle.
    ///
    /// Sliding along the obstacle, or ending on its edge, is no hit. A shape that already overlaps
    /// it may leave, and is stopped at once if it goes deeper.
    #[inline]
    pub fn sweep(&self, motion: Vec2<T>, obstacle: &Self) -> Option<Hit<T>> {
        let forbidden = self.forbidden_offsets(obstacle);
        if !forbidden.bounds().overlaps(&path_of(motion)) {
            return None;
        }
        match forbidden.escape() {
            Some(contact) => (contact.normal.dot(direction(motion)) < T::ZERO)
                .then_some(Hit { travel: Vec2::ZERO, normal: contact.normal }),
            None => enter_at_any_scale(&forbidden, motion),
        }
    }
}

impl<T: Real> Hit<T> {
    /// Whether this comes sooner than another hit of the same motion.
    #[inline]
    pub fn is_before(&self, other: &Self) -> bool {
        self.travel.manhattan_distance(Vec2::ZERO) < other.travel.manhattan_distance(Vec2::ZERO)
    }
}

/// The box that holds `motion` from the origin.
#[inline]
pub(super) fn path_of<T: Real>(motion: Vec2<T>) -> Aabb<T> {
    Aabb::new(motion.min(Vec2::ZERO), motion.max(Vec2::ZERO))
}

/// `motion` in `f64`, cut to a length whose products still fit.
pub(super) fn widened<T: Real>(motion: Vec2<T>) -> Vec2<f64> {
    const LONGEST: f64 = 1e150;
    let motion = motion.map(T::to_f64);
    if motion.length() > LONGEST { direction(motion) * LONGEST } else { motion }
}

/// As [`enter`]. Where the products in `T` may have overflowed or lost their digits, it does the
/// work again in `f64`, and takes that answer unless the two agree.
fn enter_at_any_scale<T: Real>(shape: &Shape<T>, motion: Vec2<T>) -> Option<Hit<T>> {
    let hit = enter(shape, motion);
    let is_safe =
        |it: T| it == T::ZERO || (T::LEAST_FACTOR..=T::GREATEST_FACTOR).contains(&it.abs());
    if [motion.x, motion.y, shape.radius].into_iter().all(is_safe) {
        return hit;
    }
    let core = Aabb::new(shape.core.min.map(T::to_f64), shape.core.max.map(T::to_f64));
    let wide = enter(&Shape { core, radius: shape.radius.to_f64() }, widened(motion))?;
    let (travel, normal) = (wide.travel.map(T::from_f64), wide.normal.map(T::from_f64));
    let rounding = travel.length() / T::from_int(100) + T::TRUNCATION * T::from_int(4);
    let tolerance = T::HALF_DIGITS.min(rounding);
    let agrees = |hit: &Hit<T>| {
        hit.travel.distance(travel) <= tolerance && hit.normal.distance(normal) <= T::HALF_DIGITS
    };
    hit.filter(agrees).or(Some(Hit { travel, normal }))
}

/// Where a point that starts at the origin, outside `shape`, enters it. The bounds of the shape and
/// of the motion must overlap.
fn enter<T: Real>(shape: &Shape<T>, motion: Vec2<T>) -> Option<Hit<T>> {
    let bounds = shape.bounds();
    // A point can start within the bounds and outside the shape only beside a round corner.
    let hit =
        if bounds.overlaps(&Aabb::default()) { None } else { Some(enter_box(bounds, motion)?) };
    let entry = hit.map_or(Vec2::ZERO, |hit| hit.travel);
    let corner = entry.clamp(shape.core.min, shape.core.max);
    if shape.radius > T::ZERO && corner.x != entry.x && corner.y != entry.y {
        enter_circle(corner, shape.radius, motion)
    } else {
        hit
    }
}

/// It compares distances and never fractions of the motion, which in thousandths are too coarse to
/// tell the two sides of a thin wall apart.
fn enter_box<T: Real>(bounds: Aabb<T>, motion: Vec2<T>) -> Option<Hit<T>> {
    // Mirror everything so that the motion goes up and to the right.
    let signs = motion.map(|part| if part < T::ZERO { -T::ONE } else { T::ONE });
    let mirror = |vector: Vec2<T>| Vec2::new(vector.x * signs.x, vector.y * signs.y);
    let (one, other) = (mirror(bounds.min), mirror(bounds.max));
    let (near, far, motion) = (one.min(other), one.max(other), motion.abs());

    // The face that is hit is the one whose line is crossed last.
    let hits_side =
        near.y < T::ZERO || (near.x >= T::ZERO && near.x * motion.y > near.y * motion.x);
    let (travel, normal) = if hits_side {
        (Vec2::new(near.x, near.x * motion.y / motion.x), -Vec2::X)
    } else {
        (Vec2::new(near.y * motion.x / motion.y, near.y), -Vec2::Y)
    };
    let is_on_face = if hits_side { travel.y < far.y } else { travel.x < far.x };
    is_on_face.then(|| Hit { travel: mirror(travel), normal: mirror(normal) })
}

fn enter_circle<T: Real>(center: Vec2<T>, radius: T, motion: Vec2<T>) -> Option<Hit<T>> {
    // In fixed point a product with a short vector loses its digits, and so does a unit vector
    // times a long way.
    let length = motion.length();
    let aim = if length < T::ONE { direction(motion) } else { motion };
    let (along, across) = (aim.dot(center) / aim.length(), aim.cross(center) / aim.length());
    if !(along > T::ZERO && across.abs() < radius) {
        return None;
    }
    let distance = (along - ((radius - across) * (radius + across)).sqrt()).max(T::ZERO);
    let travel = aim * distance / aim.length();
    (distance < length).then(|| Hit { travel, normal: direction(travel - center) })
}

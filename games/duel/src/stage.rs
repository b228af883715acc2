//! The floor, the walls and the laws of motion. The floor is at y = 0, and +y is up.

use tickloom::kit::{Aabb, Physics, Shape};
use tickloom::math::{Fixed, Vec2};

use crate::TICK_RATE;

/// The distance between the walls. The middle of the stage is at x = 0.
pub const STAGE_WIDTH: i32 = 900;

const EDGE: i32 = STAGE_WIDTH / 2;
/// Further than anything can get.
const FAR: i32 = 10_000;

pub(crate) const WALLS: &[Shape<Fixed>] =
    &[block([-FAR, -FAR], [FAR, 0]), block([-FAR, 0], [-EDGE, FAR]), block([EDGE, 0], [FAR, FAR])];

pub(crate) const IN_THE_AIR: Physics<Fixed> = Physics::new(TICK_RATE).with_gravity(point(0, -3600));
pub(crate) const ON_THE_FLOOR: Physics<Fixed> = IN_THE_AIR.with_friction(Fixed::from_ratio(1, 8));

pub(crate) const fn point(x: i32, y: i32) -> Vec2<Fixed> {
    Vec2::new(Fixed::from_int(x), Fixed::from_int(y))
}

pub(crate) const fn block(min: [i32; 2], max: [i32; 2]) -> Shape<Fixed> {
    Shape::from_box(Aabb::new(point(min[0], min[1]), point(max[0], max[1])))
}

/// A shape that is `width` wide around x = 0, and too tall to jump over.
pub(crate) const fn pillar(width: i32) -> Shape<Fixed> {
    block([-width / 2, -FAR], [width / 2, FAR])
}

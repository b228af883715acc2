//! Steps bodies: gravity, then friction, then position.

use super::rebound::Pull;
use super::{Aabb, Body, Grid, GridPoint, Shape};
use crate::math::{Real, Vec2};

/// The laws that bodies move by. It holds nothing between steps, so all that a rollback has to
/// restore is the bodies.
///
/// ```
/// use tickloom::kit::{Body, Physics, Shape};
/// use tickloom::math::Vec2;
///
/// let physics = Physics::new(60).with_gravity(Vec2::new(0.0, -10.0));
/// let floor = Shape::rectangle(Vec2::new(0.0, -1.0), Vec2::new(100.0, 2.0));
/// let mut ball = Body::new(Vec2::new(0.0, 4.0), Shape::circle(Vec2::ZERO, 0.5));
/// for _ in 0..60 {
///     physics.advance(&mut ball, &[floor]);
/// }
/// assert_eq!((ball.position.y, ball.blocked), (0.5, Vec2::Y));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Physics<T> {
    // Dividing by the rate is exact where multiplying by a step of 0.016 would be 4% short.
    tick_rate: i32,
    gravity: Vec2<T>,
    friction: T,
}

/// The working memory of [`Physics::step`]. Keep it in [`Scratch`](crate::Scratch): no result
/// depends on what it holds.
#[derive(Clone, Debug, Default)]
pub struct Solver<T> {
    grid: Grid<T>,
    motions: Vec<Vec2<T>>,
    near: Vec<u32>,
}

impl<T: Real> Physics<T> {
    /// Steps that last `1 / tick_rate` seconds, with no gravity or friction.
    ///
    /// # Panics
    ///
    /// If `tick_rate` is 0, or over 65,535.
    pub const fn new(tick_rate: u32) -> Self {
        assert!(matches!(tick_rate, 1..=65_535), "physics takes 1 to 65,535 steps a second");
        Self { tick_rate: tick_rate as i32, gravity: Vec2::ZERO, friction: T::ZERO }
    }

    /// Sets the acceleration of every body, in units a second squared.
    #[must_use]
    pub const fn with_gravity(self, gravity: Vec2<T>) -> Self {
        Self { gravity, ..self }
    }

    /// Sets the share of its velocity that a body loses in each step, from 0 to 1.
    #[must_use]
    pub const fn with_friction(self, friction: T) -> Self {
        Self { friction, ..self }
    }

    /// Steps one body among walls. It passes through none, at any speed.
    pub fn advance(&self, body: &mut Body<T>, walls: &[Shape<T>]) {
        let motion = self.accelerate(body);
        body.slide_among(motion, self.pull(), walls, &mut [], &[]);
    }

    /// Steps bodies that collide with the walls and with each other.
    ///
    /// They move one at a time in the order of the slice, each swept against all the rest, so none
    /// passes through another. Then any that overlap are [resolved](Body::resolve), pair by pair in
    /// rising order.
    pub fn step(&self, bodies: &mut [Body<T>], walls: &[Shape<T>], solver: &mut Solver<T>) {
        let Solver { grid, motions, near } = solver;
        motions.clear();
        motions.extend(bodies.iter_mut().map(|body| self.accelerate(body)));
        let reach = fill_grid(grid, bodies, motions);

        for (index, &motion) in motions.iter().enumerate() {
            let mut body = bodies[index];
            grid.within(body.position, reach, u32::MAX, near);
            near.retain(|&other| other as usize != index);
            body.slide_among(motion, self.pull(), walls, bodies, near);
            bodies[index] = body;
        }
        for index in 0..bodies.len() {
            grid.within(bodies[index].position, reach, u32::MAX, near);
            for &other in near.iter().filter(|&&other| other as usize > index) {
                let (before, after) = bodies.split_at_mut(other as usize);
                before[index].resolve(&mut after[0], walls);
            }
        }
    }

    /// Applies gravity and friction, and returns how far the body wants to go.
    fn accelerate(&self, body: &mut Body<T>) -> Vec2<T> {
        let Pull { per_step, tick_rate } = self.pull();
        body.velocity = (body.velocity + per_step) * (T::ONE - self.friction);
        body.blocked = Vec2::ZERO;
        body.velocity / tick_rate
    }

    fn pull(&self) -> Pull<T> {
        let tick_rate = T::from_int(self.tick_rate);
        Pull { per_step: self.gravity / tick_rate, tick_rate }
    }
}

/// Puts the bodies in the grid. Returns how far apart two can be and still meet in this step.
fn fill_grid<T: Real>(grid: &mut Grid<T>, bodies: &[Body<T>], motions: &[Vec2<T>]) -> T {
    let mut area = Aabb::new(Vec2::splat(T::MAX), Vec2::splat(T::MIN));
    let mut range = T::ZERO;
    for (body, motion) in bodies.iter().zip(motions) {
        let Shape { core, radius } = body.shape;
        range = range.max(core.min.abs().max(core.max.abs()).length() + radius + motion.length());
        area = Aabb::new(area.min.min(body.position), area.max.max(body.position));
    }
    let reach = range + range;
    // About one cell for each body at most, however far they have scattered.
    let side = area.size().x.max(area.size().y);
    let cell_size = reach.max(side / T::from_int(bodies.len().isqrt() as i32 + 1));
    let points = (0..).zip(bodies).map(|(id, body)| GridPoint::new(id, body.position));
    grid.rebuild(area, cell_size, points);
    reach
}

//! A bounce under gravity keeps the energy that it is told to, and no more.

use tickloom::Rng;
use tickloom::kit::{Body, Physics, Shape, Solver};
use tickloom::math::{Real, Vec2};

use crate::{ball, point, wall};

for_every_number!(
    each_bounce_keeps_its_share_of_the_height,
    a_perfect_ball_keeps_its_energy_in_a_closed_room,
    a_perfect_ball_keeps_its_height_on_a_body_that_cannot_be_moved,
    imperfect_balls_come_to_rest_alone_and_in_a_stack,
);

const GRAVITY: f64 = 12.0;

fn physics<T: Real>(rate: u32) -> Physics<T> {
    Physics::new(rate).with_gravity(point(0.0, -GRAVITY))
}

fn floor<T: Real>() -> Shape<T> {
    wall(-50.0, -9.0, 50.0, -1.0)
}

fn bouncy<T: Real>(height: f64, bounce: f64) -> Body<T> {
    let mut body = ball(0.0, height);
    body.bounce = T::from_f64(bounce);
    body
}

/// The height that the body could reach, from its speed at the end of the step.
fn energy<T: Real>(body: &Body<T>, rate: u32) -> f64 {
    let velocity = body.velocity.map(T::to_f64) - Vec2::new(0.0, GRAVITY / f64::from(rate) / 2.0);
    body.position.y.to_f64() + velocity.length_squared() / (2.0 * GRAVITY)
}

fn each_bounce_keeps_its_share_of_the_height<T: Real>() {
    let mut rng = Rng::new(1);
    for round in 0..100 {
        let (rate, bounce) = ([10, 30, 60][round % 3], [1.0, 0.9, 0.5, 1.0][round % 4]);
        let mut body = bouncy::<T>(rng.range(5.0..20.0), bounce);
        let height = energy(&body, rate);
        while body.blocked == Vec2::ZERO {
            physics(rate).advance(&mut body, &[floor()]);
        }
        let kept = energy(&body, rate) / height;
        assert!((kept - bounce * bounce).abs() < 0.006, "round {round}: {kept} for {bounce}");
    }
}

fn a_perfect_ball_keeps_its_energy_in_a_closed_room<T: Real>() {
    let room = [
        floor(),
        wall(-50.0, 7.0, 50.0, 9.0),
        wall(-9.0, -9.0, -4.0, 9.0),
        wall(4.0, -9.0, 9.0, 9.0),
    ];
    let mut rng = Rng::new(1);
    for round in 0..30 {
        let mut body = bouncy::<T>(rng.range(1.0..5.0), 1.0);
        body.velocity = point(rng.range(-9.0..9.0), rng.range(-12.0..12.0));
        let before = energy(&body, 60);
        (0..3_600).for_each(|_| physics(60).advance(&mut body, &room));
        let kept = energy(&body, 60) / before;
        assert!((kept - 1.0).abs() < 0.03, "round {round}: {kept} after a minute");
    }
}

fn a_perfect_ball_keeps_its_height_on_a_body_that_cannot_be_moved<T: Real>() {
    for first in 0..2 {
        let mut anvil = Body::new(Vec2::ZERO, wall(-5.0, -1.0, 5.0, 0.0));
        (anvil.mass, anvil.bounce) = (T::MAX, T::ONE);
        let (mut bodies, mut solver) = ([bouncy::<T>(4.0, 1.0), anvil], Solver::default());
        bodies.rotate_left(first);
        (0..3_600).for_each(|_| physics(60).step(&mut bodies, &[floor()], &mut solver));
        let height = energy(&bodies[first], 60);
        assert!((height - 4.0).abs() < 0.1, "{height} with the ball at {first}");
    }
}

fn imperfect_balls_come_to_rest_alone_and_in_a_stack<T: Real>() {
    let stacks = (1..=4).flat_map(|count| [0.3, 0.5, 0.8].map(|bounce| (count, bounce)));
    for (count, bounce) in stacks.chain([(1, 0.9), (1, 0.95)]) {
        for is_top_first in [false, true] {
            let mut bodies: Vec<_> =
                (0..count).map(|index| bouncy::<T>(1.0 + 2.5 * f64::from(index), bounce)).collect();
            if is_top_first {
                bodies.reverse();
            }
            let mut solver = Solver::default();
            for step in 0..5_400 {
                physics(60).step(&mut bodies, &[floor()], &mut solver);
                let top = bodies.iter().map(|it| it.position.y.to_f64()).fold(0.0, f64::max);
                let gap = top - 2.0 * f64::from(count - 1);
                assert!(step < 5_000 || gap < 0.001, "{count} at {bounce} still hop by {gap}");
            }
        }
    }
}

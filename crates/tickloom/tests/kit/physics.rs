//! Bodies that fall, slide and pile up.

use tickloom::kit::{Body, Physics, Shape, Solver};
use tickloom::math::{Real, Vec2};
use tickloom::{Rng, Tick, state};

use crate::{ball, point, random_point, wall};

for_every_number!(
    a_step_applies_gravity_then_friction_then_position,
    nothing_tunnels_through_a_thin_wall_or_body,
    a_box_slides_over_the_seams_of_a_tiled_floor,
    a_collision_keeps_momentum_and_bounces_as_told,
    the_lighter_of_two_overlapping_bodies_gives_way,
    a_pile_up_restored_midway_equals_the_unbroken_run,
);

fn a_step_applies_gravity_then_friction_then_position<T: Real>() {
    let physics = Physics::new(4).with_gravity(point(0.0, -32.0)).with_friction(T::from_f64(0.25));
    let mut body = ball::<T>(0.0, 10.0);
    body.velocity = point(16.0, 0.0);
    physics.advance(&mut body, &[]);
    assert_eq!((body.velocity, body.position), (point(12.0, -6.0), point(3.0, 8.5)));
}

fn nothing_tunnels_through_a_thin_wall_or_body<T: Real>() {
    let foil = wall::<T>(0.0, -9000.0, 0.002, 9000.0);
    let mut rng = Rng::new(3);
    for _ in 0..200 {
        let mut bullet = ball::<T>(rng.range(-50.0..-2.0), 0.0);
        bullet.velocity = point(rng.range(3_000.0..60_000.0), rng.range(-2_000.0..2_000.0));
        let mut bodies = [bullet, Body::new(Vec2::ZERO, foil)];
        Physics::new(60).step(&mut bodies, &[], &mut Solver::default());
        assert!(bodies[0].position.x < bodies[1].position.x, "{bullet:?}");

        for _ in 0..3 {
            Physics::new(60).advance(&mut bullet, &[foil]);
        }
        assert!((bullet.position.x.to_f64() + 1.0).abs() < 0.001, "{bullet:?}");
        assert_eq!(bullet.velocity.x, T::ZERO);
    }
}

fn a_box_slides_over_the_seams_of_a_tiled_floor<T: Real>() {
    let physics = Physics::new(60).with_gravity(point(0.0, -30.0));
    let mut rng = Rng::new(5);
    for _ in 0..50 {
        let top = rng.range(-3.0..3.0);
        let tiles: Vec<_> =
            (-5..30).map(f64::from).map(|x| wall::<T>(x, -9.0, x + 1.0, top)).collect();
        let shape = Shape::rectangle(Vec2::ZERO, point(0.7, rng.range(0.3..4.0)));
        let mut body = Body::new(point(0.0, top + rng.range(2.1..4.0)), shape);
        body.velocity.x = T::from_int(12);
        (0..100).for_each(|_| physics.advance(&mut body, &tiles));
        assert_eq!((body.velocity.x, body.blocked), (T::from_int(12), Vec2::Y), "floor at {top}");
    }
}

fn a_collision_keeps_momentum_and_bounces_as_told<T: Real>() {
    for (bounce, after) in [(T::ZERO, [2.0, 2.0]), (T::ONE, [-4.0, 4.0])] {
        let mut bodies = [ball::<T>(0.0, 0.0), ball(3.0, 0.0)];
        (bodies[0].velocity.x, bodies[1].mass) = (T::from_int(8), T::from_int(3));
        bodies.iter_mut().for_each(|body| body.bounce = bounce);
        Physics::new(4).step(&mut bodies, &[], &mut Solver::default());
        assert_eq!(bodies.map(|body| body.velocity), after.map(|speed| point(speed, 0.0)));
    }
}

fn the_lighter_of_two_overlapping_bodies_gives_way<T: Real>() {
    let mut bodies = [ball::<T>(0.0, 0.0), ball(1.0, 0.0)];
    bodies[1].mass = T::from_int(3);
    Physics::new(60).step(&mut bodies, &[], &mut Solver::default());
    assert_eq!(bodies.map(|body| body.position), [point(-0.75, 0.0), point(1.25, 0.0)]);
}

fn a_pile_up_restored_midway_equals_the_unbroken_run<T: Real>() {
    let physics = Physics::new(60).with_gravity(point(0.0, -30.0)).with_friction(T::from_f64(0.01));
    let pit =
        [wall(-9.0, -1.0, 9.0, 0.0), wall(-9.0, 0.0, -8.0, 500.0), wall(8.0, 0.0, 9.0, 500.0)];
    let run = |bodies: &mut Vec<Body<T>>, solver: &mut Solver<T>, ticks| {
        (0..ticks).for_each(|_| physics.step(bodies, &pit, solver));
        state::hash(Tick::ZERO, bodies)
    };
    let mut rng = Rng::new(17);
    let mut bodies: Vec<_> = (0..40)
        .map(|index| {
            let mut body = ball::<T>(rng.range(-6.0..6.0), 2.0 + f64::from(index));
            if index % 3 == 0 {
                body.shape = Shape::rectangle(Vec2::ZERO, point(2.0, 1.5));
            }
            (body.velocity, body.bounce) = (random_point(&mut rng, 10.0), T::from_f64(0.3));
            body
        })
        .collect();

    let mut solver = Solver::default();
    let midway = run(&mut bodies, &mut solver, 70);
    let touching = bodies.iter().filter(|body| body.blocked != Vec2::ZERO).count();
    assert!((8..40).contains(&touching), "{touching} bodies touch: that is no pile-up in progress");
    let saved = state::encode(Tick::ZERO, &bodies);
    let unbroken = run(&mut bodies, &mut solver, 300);
    assert_ne!(unbroken, midway);

    for (index, body) in bodies.iter().enumerate() {
        assert!(body.position.x.abs() < T::from_int(8) && body.position.y > T::ZERO, "{body:?}");
        let contacts = bodies[..index].iter().filter_map(|it| it.placed().contact(&body.placed()));
        assert!(contacts.map(|contact| contact.depth.to_f64()).all(|depth| depth < 0.02));
    }
    // Once with the solver that has seen the future, as after a rollback, and once with a new one.
    for mut solver in [solver, Solver::default()] {
        state::decode(&saved, &mut bodies).unwrap();
        assert_eq!(run(&mut bodies, &mut solver, 300), unbroken);
    }
}

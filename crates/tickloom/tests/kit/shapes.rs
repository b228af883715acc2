//! Overlaps, contacts, sweeps and rays.

use tickloom::Rng;
use tickloom::kit::{Aabb, Shape};
use tickloom::math::{Real, Vec2};

use crate::{point, random_point};

for_every_number!(
    touching_edges_do_not_overlap,
    a_contact_is_the_shortest_way_out,
    a_ray_stops_at_the_first_surface,
    a_ray_into_the_very_corner_of_a_box_hits,
    a_shape_may_slide_along_or_leave_what_it_touches,
    a_sweep_stops_where_small_steps_first_overlap,
);

fn square<T: Real>(x: f64, y: f64, side: f64) -> Shape<T> {
    Shape::rectangle(point(x, y), point(side, side))
}

fn circle<T: Real>(x: f64, y: f64, radius: f64) -> Shape<T> {
    Shape::circle(point(x, y), T::from_f64(radius))
}

#[track_caller]
fn assert_near<T: Real>(actual: Vec2<T>, x: f64, y: f64) {
    assert!(actual.distance(point(x, y)).to_f64() < 0.01, "{actual:?} is not ({x}, {y})");
}

fn touching_edges_do_not_overlap<T: Real>() {
    let touching: [(Shape<T>, Shape<T>); 4] = [
        (square(0.0, 0.0, 2.0), square(2.0, 0.5, 2.0)),
        (square(0.0, 0.0, 2.0), circle(2.0, 0.5, 1.0)),
        (square(0.0, 0.0, 2.0), circle(5.0, 4.0, 5.0)),
        (circle(0.0, 0.0, 2.0), circle(4.0, 3.0, 3.0)),
    ];
    for (one, other) in touching {
        assert!(!one.overlaps(&other) && !other.overlaps(&one), "{one:?} {other:?}");
        let nearer = other.moved(point(-0.01, 0.0));
        assert!(one.overlaps(&nearer) && nearer.overlaps(&one), "{one:?} {other:?}");
    }
    let unit = Aabb::<T>::new(Vec2::ZERO, point(1.0, 1.0));
    assert!(!unit.overlaps(&Aabb::new(point(0.0, 1.0), point(1.0, 2.0))));
}

fn a_contact_is_the_shortest_way_out<T: Real>() {
    let way_out =
        |one: Shape<T>, other| one.contact(&other).map(|it| it.normal * it.depth).unwrap();
    assert_near(way_out(square(-1.5, 0.25, 2.0), square(0.0, 0.0, 2.0)), -0.5, 0.0);
    assert_near(way_out(circle(3.0, 4.0, 4.0), circle(0.0, 0.0, 2.0)), 0.6, 0.8);
    assert_near(way_out(circle(0.0, -3.0, 1.0), square(0.0, 0.0, 8.0)), 0.0, -2.0);
    assert_near(way_out(circle(0.0, 0.0, 1.0), circle(0.0, 0.0, 1.0)), 0.0, 2.0);
}

fn a_ray_stops_at_the_first_surface<T: Real>() {
    let hit = square::<T>(0.0, 0.0, 2.0).ray_cast(point(5.0, 2.0), point(-8.0, -4.0)).unwrap();
    assert_eq!((hit.travel, hit.normal), (point(-4.0, -2.0), Vec2::X));
    let ball = circle::<T>(10.0, 3.0, 5.0);
    let hit = ball.ray_cast(Vec2::ZERO, point(100.0, 0.0)).unwrap();
    assert_near(hit.travel, 6.0, 0.0);
    assert_near(hit.normal, -0.8, -0.6);
    assert_eq!(ball.ray_cast(Vec2::ZERO, point(5.9, 0.0)), None);
    assert_eq!(ball.ray_cast(Vec2::ZERO, point(-100.0, 0.0)), None);
    assert_eq!(ball.ray_cast(Vec2::ZERO, Vec2::ZERO), None);
    assert_eq!(ball.ray_cast(point(9.0, 3.0), -Vec2::X).map(|hit| hit.travel), Some(Vec2::ZERO));
}

fn a_ray_into_the_very_corner_of_a_box_hits<T: Real>() {
    let block = Shape::<T>::from_box(Aabb::new(point(0.0, 0.0), point(9.0, 9.0)));
    let mut rng = Rng::new(1);
    for _ in 0..500 {
        let origin = random_point::<T>(&mut rng, 20.0) - point(21.0, 21.0);
        let hit = block.ray_cast(origin, -origin * T::from_int(7)).expect("it leaked through");
        assert_near(origin + hit.travel, 0.0, 0.0);
    }
}

fn a_shape_may_slide_along_or_leave_what_it_touches<T: Real>() {
    let floor = square::<T>(0.0, -50.0, 100.0);
    for shape in [square(0.0, 1.0, 2.0), circle(0.0, 1.0, 1.0), circle(0.0, 0.5, 1.0)] {
        assert_eq!(shape.sweep(point(30.0, 0.0), &floor), None);
        assert_eq!(shape.sweep(point(1.0, 3.0), &floor), None);
        let hit = shape.sweep(point(1.0, -3.0), &floor).unwrap();
        assert_eq!((hit.travel, hit.normal), (Vec2::ZERO, Vec2::Y));
    }
}

fn a_sweep_stops_where_small_steps_first_overlap<T: Real>() {
    const STEPS: i32 = 400;
    let mut hits = 0;
    for seed in 0..1500 {
        let mut rng = Rng::new(seed);
        let mut shape = || {
            let (center, size) = (random_point::<T>(&mut rng, 6.0), rng.range(1.0..5.0));
            if rng.chance(0.5) {
                Shape::circle(center, T::from_f64(size / 2.0))
            } else {
                Shape::rectangle(center, point(size, rng.range(1.0..5.0)))
            }
        };
        let (mover, obstacle) = (shape(), shape());
        let motion = random_point::<T>(&mut rng, 15.0);
        if mover.overlaps(&obstacle) {
            continue;
        }
        let hit = mover.sweep(motion, &obstacle);
        let travel = hit.map_or(motion, |hit| hit.travel);
        let slack = T::from_f64(0.02);
        for step in 0..=STEPS {
            let there = mover.moved(travel * T::from_int(step) / T::from_int(STEPS));
            assert!(there.contact(&obstacle).is_none_or(|it| it.depth < slack), "seed {seed}");
        }
        if let Some(hit) = hit {
            hits += 1;
            assert!(mover.moved(travel - hit.normal * slack).overlaps(&obstacle), "seed {seed}");
        }
    }
    assert!(hits > 100, "only {hits} sweeps hit anything");
}

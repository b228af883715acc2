//! Nothing slips between two tiles that touch, not even a ray or a point.

use tickloom::Rng;
use tickloom::kit::{Aabb, Body, Hit, Physics, Shape};
use tickloom::math::{Real, Vec2};

use crate::{point, random_point, wall};

for_every_number!(
    a_ray_meets_a_tile_exactly_where_whole_numbers_say,
    no_ray_passes_between_tiles_that_share_a_corner,
    a_ray_between_two_circles_that_touch_meets_them,
    a_point_never_leaves_a_room_of_tiles,
    a_point_slides_over_seams_until_a_wall_stops_it,
    a_point_rests_on_a_floor_with_no_thickness,
);

fn first_hit<T: Real>(walls: &[Shape<T>], origin: Vec2<T>, reach: Vec2<T>) -> Option<Hit<T>> {
    let hits = walls.iter().filter_map(|wall| wall.ray_cast(origin, reach));
    hits.reduce(|first, next| if next.is_before(&first) { next } else { first })
}

/// Every ray between whole points near a tile, so all edges and corners are met in every way.
fn a_ray_meets_a_tile_exactly_where_whole_numbers_say<T: Real>() {
    // Any two crossings of a line, as parts of a ray that is up to 6 long, are two of these apart.
    const PARTS: i32 = 120;
    let places = || (-2..=4).flat_map(|x| (-2..=4).map(move |y| Vec2::new(x, y)));
    let tile = wall::<T>(0.0, 0.0, 2.0, 2.0);
    for (from, to) in places().flat_map(|from| places().map(move |to| (from, to))) {
        let is_on_tile = |part: &i32| {
            let Vec2 { x, y } = from * PARTS + (to - from) * *part;
            (0..=2 * PARTS).contains(&x) && (0..=2 * PARTS).contains(&y)
        };
        let truth = match from == to {
            true => (from == Vec2::splat(1)).then_some(0),
            false => (1..PARTS).find(is_on_tile).and((0..PARTS).find(is_on_tile)),
        };
        let reach = to - from;
        let hit = tile.ray_cast(from.map(T::from_int), reach.map(T::from_int));
        assert_eq!(hit.is_some(), truth.is_some(), "{from:?} to {to:?}");
        if let Some((hit, part)) = hit.zip(truth) {
            let travel = (reach * part).map(f64::from) / f64::from(PARTS);
            assert!(hit.travel.map(T::to_f64).distance(travel) < 0.002, "{from:?} to {to:?}");
            assert_eq!(hit.normal.length(), T::ONE, "{from:?} to {to:?}");
        }
    }
}

fn no_ray_passes_between_tiles_that_share_a_corner<T: Real>() {
    let mut rng = Rng::new(1);
    for round in 0..5_000 {
        let (corner, side) = (random_point::<T>(&mut rng, 50.0), T::from_int(9));
        let tiles = [Vec2::new(side, -side), Vec2::new(-side, side)].map(|way| {
            Shape::from_box(Aabb::new(corner.min(corner + way), corner.max(corner + way)))
        });
        let origin = corner - point(rng.range(0.01..8.0), rng.range(0.01..8.0));
        let hit = first_hit(&tiles, origin, (corner - origin) * T::from_int(rng.range(2..9)));
        let miss = hit.map(|hit| (origin + hit.travel).distance(corner).to_f64());
        assert!(miss.is_some_and(|miss| miss < 0.02), "round {round}: {miss:?}");
    }
}

fn a_ray_between_two_circles_that_touch_meets_them<T: Real>() {
    let balls = [-1.0, 1.0].map(|x| Shape::circle(point(x, 0.0), T::ONE));
    let hit = first_hit(&balls, point(0.0, 5.0), point(0.0, -10.0));
    assert_eq!(hit.map(|hit| hit.travel), Some(point(0.0, -5.0)));
}

/// The room has no tiles in its corners, and the points fly along its seams and diagonals.
fn a_point_never_leaves_a_room_of_tiles<T: Real>() {
    let ring = (0..4).flat_map(|it| [(it, -1), (it, 4), (-1, it), (4, it)]);
    let tile = |x: f64, y: f64| wall::<T>(x, y, x + 1.0, y + 1.0);
    let tiles: Vec<_> = ring.map(|(x, y)| tile(x.into(), y.into())).collect();
    let room = Aabb::new(point(0.0, 0.0), point(4.0, 4.0));
    let mut rng = Rng::new(1);
    for _ in 0..300 {
        let mut whole = |low, high| Vec2::new(rng.range(low..=high), rng.range(low..=high));
        let mut body = Body::new(whole(1, 3).map(T::from_int), Shape::default());
        body.velocity = (whole(-1, 1) * 24).map(T::from_int);
        body.bounce = T::from_int(rng.range(0..=1));
        let start = body;
        for _ in 0..20 {
            Physics::new(16).advance(&mut body, &tiles);
            assert!(room.contains(body.position), "{start:?} got to {:?}", body.position);
        }
    }
}

fn a_point_slides_over_seams_until_a_wall_stops_it<T: Real>() {
    let mut walls: Vec<_> = (0..9).map(f64::from).map(|x| wall(x, -1.0, x + 1.0, 0.0)).collect();
    walls.push(wall(6.0, 0.0, 7.0, 1.0));
    let mut body = Body::<T>::new(point(1.0, 0.0), Shape::default());
    body.velocity.x = T::from_int(8);
    (0..20).for_each(|_| Physics::new(16).with_gravity(-Vec2::Y).advance(&mut body, &walls));
    assert!(body.position.distance(point(6.0, 0.0)).to_f64() < 0.01, "{body:?}");
}

fn a_point_rests_on_a_floor_with_no_thickness<T: Real>() {
    for height in [0.0, 0.3, -7.7, 5_000.1] {
        let floor = [wall::<T>(-9.0, height, 9.0, height)];
        let mut body = Body::new(point(0.0, height + 1.0), Shape::default());
        (0..99).for_each(|_| Physics::new(16).with_gravity(-Vec2::Y).advance(&mut body, &floor));
        assert!((0.0..0.01).contains(&(body.position.y.to_f64() - height)), "{body:?}");
    }
}

//! The smallest, the largest and infinite values of the kit's parameters.

use tickloom::Rng;
use tickloom::kit::{Aabb, Grid, GridPoint, Physics, Shape, Solver};
use tickloom::math::{Real, Vec2};

use crate::{ball, point, random_point, wall};

for_every_number!(
    a_sweep_at_any_scale_is_the_one_at_a_scale_of_one,
    a_ray_may_reach_as_far_as_its_type_goes,
    a_wall_may_be_as_large_as_its_type_goes,
    only_the_ratio_of_two_masses_counts,
    the_largest_mass_gives_way_only_to_its_equal,
    the_grid_tells_distances_apart_at_any_scale,
);

/// Powers of ten up to `most`, at which `T` holds a thousand times as much, and a hundredth.
fn scales<T: Real>(most: i32) -> impl Iterator<Item = f64> {
    let fits = |it: f64| (T::from_f64(it).to_f64() / it - 1.0).abs() < 1e-3;
    (-most..=most).map(|it| 10f64.powi(it)).filter(move |it| fits(it / 100.0) && fits(it * 1e3))
}

/// The type's largest value, and infinity if it has that.
fn largest<T: Real>() -> [T; 2] {
    [T::MAX, T::from_f64(f64::INFINITY)]
}

/// Scenes whose answer a nudge would change are left out.
fn a_sweep_at_any_scale_is_the_one_at_a_scale_of_one<T: Real>() {
    fn sweep<T: Real>(scene: [Vec2<f64>; 3], is_round: bool, scale: f64) -> Option<[Vec2<f64>; 2]> {
        let [center, size, motion] = scene.map(|it| (it * scale).map(T::from_f64));
        let mover = Shape::circle(Vec2::ZERO, if is_round { size.x } else { T::ZERO });
        let obstacle = Shape::from_box(Aabb::new(center, center + size));
        let hit = mover.sweep(motion, &obstacle)?;
        Some([hit.travel.map(T::to_f64) / scale, hit.normal.map(T::to_f64)])
    }
    let (mut rng, mut hits) = (Rng::new(1), 0);
    for scale in scales::<T>(40) {
        for round in 0..400 {
            let mut whole = |low, high| Vec2::new(low, low).map(|_: i32| rng.range(low..=high));
            let mut scene = [whole(-9, 9), whole(1, 5), whole(-20, 20)].map(|it| it.map(f64::from));
            scene[0] += Vec2::new(0.3, 0.1);
            let truths = [-0.02, 0.0, 0.02].map(|nudge| {
                let [center, size, motion] = scene;
                let nudged = [center - Vec2::splat(nudge), size + Vec2::splat(2.0 * nudge), motion];
                sweep::<f64>(nudged, round % 2 == 0, 1.0)
            });
            let is_near =
                |one: Option<[Vec2<f64>; 2]>, other: Option<[Vec2<f64>; 2]>| match (one, other) {
                    (Some(one), Some(other)) => {
                        one[0].distance(other[0]) < 0.2 && one[1].distance(other[1]) < 0.1
                    }
                    _ => one == other,
                };
            if is_near(truths[0], truths[2]) {
                let found = sweep::<T>(scene, round % 2 == 0, scale);
                assert!(is_near(found, truths[1]), "{scene:?} at {scale:e}: {found:?}, {truths:?}");
                hits += u32::from(found.is_some());
            }
        }
    }
    assert!(hits > 300, "only {hits} sweeps hit anything");
}

fn a_ray_may_reach_as_far_as_its_type_goes<T: Real>() {
    let shapes = [wall::<T>(7.0, -20.0, 9.0, 20.0), Shape::circle(point(9.0, 1.0), T::from_int(8))];
    let ways = [(T::ONE, T::ZERO), (T::ONE, T::ONE), (T::ONE, -T::HALF)];
    for (shape, (x, y)) in shapes.into_iter().flat_map(|shape| ways.map(|way| (shape, way))) {
        let near = shape.ray_cast(Vec2::ZERO, Vec2::new(x, y) * T::from_int(50)).unwrap();
        for far in largest::<T>().into_iter().take(if y == -T::HALF { 1 } else { 2 }) {
            let reach = Vec2::new(x, y).map(|it| if it == T::ZERO { it } else { it * far });
            let hit = shape.ray_cast(Vec2::ZERO, reach).expect("it passed through");
            assert!(hit.travel.distance(near.travel).to_f64() < 0.01, "{hit:?} for {reach:?}");
            assert!(hit.normal.distance(near.normal).to_f64() < 0.01, "{hit:?} for {reach:?}");
            assert_eq!(shape.ray_cast(Vec2::ZERO, -reach), None);
        }
    }
}

fn a_wall_may_be_as_large_as_its_type_goes<T: Real>() {
    for far in largest::<T>() {
        let ground = Shape::from_box(Aabb::new(Vec2::splat(-far), Vec2::new(far, T::ZERO)));
        let hit = ground.ray_cast(point(3.0, 4.0), point(4.0, -8.0));
        assert_eq!(hit.map(|hit| (hit.travel, hit.normal)), Some((point(2.0, -4.0), Vec2::Y)));
        let mut body = ball::<T>(0.0, 3.0);
        body.slide(point(8.0, -8.0), &[ground]);
        assert_eq!(body.position, point(8.0, 1.0));
    }
}

/// The velocities after a body at 800 runs into one at rest.
fn collide<T: Real>(masses: [T; 2]) -> [f64; 2] {
    let mut bodies = [ball::<T>(0.0, 0.0), ball(3.0, 0.0)];
    (bodies[0].velocity.x, [bodies[0].mass, bodies[1].mass]) = (T::from_int(800), masses);
    Physics::new(4).step(&mut bodies, &[], &mut Solver::default());
    bodies.map(|body| body.velocity.x.to_f64())
}

fn only_the_ratio_of_two_masses_counts<T: Real>() {
    let huge = T::MAX / T::from_f64(3.5);
    for mass in scales::<T>(300).map(T::from_f64).chain([T::EPSILON, huge]) {
        let speeds = collide([mass, mass * T::from_int(3)]);
        assert!(speeds.iter().all(|speed| (speed - 200.0).abs() < 0.1), "{mass}: {speeds:?}");
    }
}

fn the_largest_mass_gives_way_only_to_its_equal<T: Real>() {
    for most in largest::<T>() {
        assert_eq!(collide([T::ONE, most]), [0.0; 2]);
        assert_eq!(collide([most, T::ONE]), [800.0; 2]);
        assert_eq!(collide([most, most]), [400.0; 2]);
    }
    assert_eq!(collide([T::ZERO; 2]), [400.0; 2]);
}

fn the_grid_tells_distances_apart_at_any_scale<T: Real>() {
    let (mut rng, mut grid, mut ids) = (Rng::new(1), Grid::default(), Vec::new());
    for scale in scales::<T>(16) {
        let mut place = || random_point::<f64>(&mut rng, 9.0);
        let places = [(); 40].map(|()| (place() * scale).map(T::from_f64));
        let points = (0..).zip(places).map(|(id, place)| GridPoint::new(id, place));
        grid.rebuild(Aabb::new(places[0], places[1]), T::from_f64(scale), points);
        let gap = |id: &u32| places[*id as usize].map(T::to_f64).length() / scale;

        let nearest = (0..40).min_by(|one, other| gap(one).total_cmp(&gap(other)));
        for radius in largest::<T>() {
            assert_eq!(grid.nearest(Vec2::ZERO, radius, 1).map(|it| it.id), nearest, "{scale:e}");
        }
        grid.within(Vec2::ZERO, T::from_f64(7.05 * scale), 1, &mut ids);
        let radius = T::from_f64(7.05 * scale).to_f64() / scale;
        assert!(ids.iter().copied().eq((0..40).filter(|id| gap(id) <= radius)), "{scale:e}");
    }
}

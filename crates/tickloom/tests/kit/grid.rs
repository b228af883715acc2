//! The grid gives the answers of a search through every point.

use tickloom::Rng;
use tickloom::kit::{Aabb, Grid, GridPoint};
use tickloom::math::{Real, Vec2};

use crate::point;

for_every_number!(
    answers_equal_a_full_search_for_any_layout_and_order,
    a_tie_in_distance_breaks_by_id,
);

fn answers_equal_a_full_search_for_any_layout_and_order<T: Real>() {
    let mut grid = Grid::default();
    let (mut ids, mut pairs) = (Vec::new(), Vec::new());
    for seed in 0..40 {
        let mut rng = Rng::new(seed);
        // Whole coordinates make many ties, and put many points on the edges of cells.
        let mut place = || Vec2::new(rng.range(-30..=30), rng.range(-30..=30));
        let places: Vec<Vec2<i32>> = (0..120).map(|_| place()).collect();
        let layers = |id: u32| 1 << (id % 3);
        let mut points: Vec<_> = (0..)
            .zip(&places)
            .map(|(id, at)| GridPoint::new(id, at.map(T::from_int)).on_layers(layers(id)))
            .collect();
        rng.shuffle(&mut points);
        let area = Aabb::new(point(-20.0, -25.0), point(20.0, 10.0));
        grid.rebuild(area, T::from_int(rng.range(1..=50)), points);

        let radius = rng.range(0..=12);
        let gap = |from: Vec2<i32>, id: u32| {
            let offset = places[id as usize] - from;
            offset.x * offset.x + offset.y * offset.y
        };
        let search = |from, wanted: u32| {
            (0..120).filter(move |&id| layers(id) & wanted != 0 && gap(from, id) <= radius * radius)
        };
        for &place in &places {
            let (center, radius, wanted) =
                (place.map(T::from_int), T::from_int(radius), rng.below(8));
            grid.within(center, radius, wanted, &mut ids);
            assert_eq!(ids, search(place, wanted).collect::<Vec<_>>(), "seed {seed}");
            let odd = grid.nearest_where(center, radius, wanted, |id| id % 2 == 1);
            let truth =
                search(place, wanted).filter(|id| id % 2 == 1).min_by_key(|&id| gap(place, id));
            assert_eq!(odd.map(|found| found.id), truth, "seed {seed}");
        }
        grid.pairs(T::from_int(radius), &mut pairs);
        let partners = |id| search(places[id as usize], layers(id)).map(move |other| (id, other));
        let truth: Vec<_> = (0..120).flat_map(partners).filter(|(id, other)| id < other).collect();
        assert_eq!(pairs, truth, "seed {seed}");
    }
}

fn a_tie_in_distance_breaks_by_id<T: Real>() {
    let ring = [(3.0, 4.0), (-5.0, 0.0), (0.0, 5.0), (-4.0, -3.0)];
    for turn in 0..4 {
        let points = (0..)
            .zip(ring)
            .map(|(index, (x, y))| GridPoint::new((index + turn) % 4, point::<T>(x, y)));
        let mut grid = Grid::default();
        grid.rebuild(Aabb::new(point(-8.0, -8.0), point(8.0, 8.0)), T::ONE, points);
        assert_eq!(grid.nearest(Vec2::ZERO, T::from_int(5), u32::MAX).map(|it| it.id), Some(0));
    }
}

#[test]
fn nonsense_sizes_and_positions_lose_no_ordinary_point() {
    let oddities = [0.0, -1.0, 1e-30, f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
    let mut grid = Grid::default();
    assert_eq!(grid.nearest(Vec2::ZERO, 1.0, u32::MAX), None);
    for (side, odd) in oddities.into_iter().flat_map(|side| oddities.map(|odd| (side, odd))) {
        let points = [GridPoint::new(0, Vec2::new(odd, 90.0)), GridPoint::new(1, Vec2::splat(7.0))];
        grid.rebuild(Aabb::new(Vec2::ZERO, Vec2::new(side, 100.0)), odd, points);
        assert_eq!(grid.nearest(Vec2::splat(7.5), 1.0, u32::MAX), Some(points[1]));
        assert_eq!(grid.nearest(Vec2::splat(f32::NAN), odd, u32::MAX), None);
    }
}

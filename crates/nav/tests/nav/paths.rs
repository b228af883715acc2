//! Paths, flow fields and regions, against Dijkstra's algorithm.

use tickloom::Rng;
use tickloom_nav::{FlowField, Ground, Pathfinder, Size, Terrain, Tile};

use crate::maps::{self, any_area, any_tile, cost_at, costs_to, step_cost};

/// Calls `check` on random maps, with each size, before and after buildings rise and fall.
fn on_random_maps(maps: u64, mut check: impl FnMut(&Terrain, Size, &mut Rng)) {
    for seed in 0..maps {
        println!("seed {seed}");
        let rng = &mut Rng::new(seed);
        let mut terrain = maps::random(rng);
        let size = *rng.choose(&[Size::One, Size::ALL[seed as usize % 4]]).unwrap();
        check(&terrain, size, rng);
        terrain.set(any_area(&terrain, rng, 6), Ground::BLOCKED);
        terrain.restore(any_area(&terrain, rng, 20));
        check(&terrain, size, rng);
    }
}

#[test]
fn path_is_walkable_and_as_cheap_as_dijkstras() {
    let (mut pathfinder, mut found) = (Pathfinder::new(), 0);
    on_random_maps(300, |terrain, size, rng| {
        let to = any_tile(terrain, rng);
        let truth = costs_to(terrain, to, size);
        for from in (0..30).map(|_| any_tile(terrain, rng)).chain([to]) {
            let path = pathfinder.find(terrain, from, to, size);
            assert_eq!(path.is_some(), truth.contains_key(&from), "{from:?} to {to:?}");
            let Some(path) = path else { continue };
            let tiles: Vec<_> = path.tiles().collect();
            let walked: f64 =
                tiles.windows(2).map(|it| step_cost(terrain, it[0], it[1], size).unwrap()).sum();
            assert_eq!((tiles[0], tiles[tiles.len() - 1]), (from, to));
            assert!((walked - truth[&from]).abs() < 1e-6, "{from:?} to {to:?}");
            assert!((walked - path.cost()).abs() < 1e-6);
            found += 1;
        }
    });
    assert!(found > 5000, "{found}");
}

#[test]
fn path_does_not_depend_on_earlier_searches() {
    let mut used = Pathfinder::new();
    on_random_maps(50, |terrain, size, rng| {
        for _ in 0..10 {
            let (from, to) = (any_tile(terrain, rng), any_tile(terrain, rng));
            assert_eq!(
                used.find(terrain, from, to, size),
                Pathfinder::new().find(terrain, from, to, size)
            );
        }
    });
}

#[test]
fn smoothed_path_touches_no_wall_and_is_no_longer() {
    let (mut pathfinder, mut corners_saved) = (Pathfinder::new(), 0);
    let length = |tiles: &[Tile]| -> f32 {
        tiles.windows(2).map(|it| it[0].center().distance(it[1].center())).sum()
    };
    on_random_maps(150, |terrain, size, rng| {
        let (from, to) = (any_tile(terrain, rng), any_tile(terrain, rng));
        let Some(path) = pathfinder.find(terrain, from, to, size) else { return };
        let smoothed = path.smoothed(terrain);
        assert_eq!((smoothed[0], smoothed[smoothed.len() - 1]), (from, to));
        assert!(length(&smoothed) <= length(path.corners()) + 1e-3);
        for leg in smoothed.windows(2) {
            let mut touched =
                terrain.area().tiles().filter(|&it| maps::touches(leg[0], leg[1], it));
            assert!(touched.all(|tile| cost_at(terrain, tile, size).is_some()), "{leg:?}");
        }
        corners_saved += path.corners().len() - smoothed.len();
    });
    assert!(corners_saved > 100, "{corners_saved}");
}

#[test]
fn smoothing_does_not_cut_through_costly_ground() {
    let mut terrain = maps::open(21, 21);
    terrain.set(tickloom_nav::Area::new(Tile::new(8, 5), 5, 11), Ground::with_cost(9));
    let path = Pathfinder::new().find(&terrain, Tile::new(0, 10), Tile::new(20, 10), Size::One);
    for leg in path.unwrap().smoothed(&terrain).windows(2) {
        let mut touched = terrain.area().tiles().filter(|&it| maps::touches(leg[0], leg[1], it));
        // A diagonal step may brush past a costly tile.
        assert!(
            touched.all(|it| terrain.ground(it).cost == 1 || [5, 15].contains(&it.y)),
            "{leg:?}"
        );
    }
}

#[test]
fn blocked_goal_gives_the_nearest_tile_that_can_be_reached() {
    on_random_maps(150, |terrain, size, rng| {
        let from = any_tile(terrain, rng);
        let reachable = costs_to(terrain, from, size);
        for goal in (0..5).map(|_| any_tile(terrain, rng)).chain([Tile::new(u16::MAX, 150)]) {
            let key = |it: &Tile| {
                let [x, y] = [it.x.abs_diff(goal.x), it.y.abs_diff(goal.y)].map(u64::from);
                (x * x + y * y, it.y, it.x)
            };
            let nearest = reachable.keys().copied().min_by_key(key);
            assert_eq!(terrain.nearest_reachable(from, goal, size), nearest);
            let path = Pathfinder::new().find_nearest(terrain, from, goal, size);
            assert_eq!(path.and_then(|path| path.tiles().last()), nearest);

            let open = terrain.area().tiles().filter(|&it| cost_at(terrain, it, size).is_some());
            assert_eq!(terrain.nearest_open(goal, size), open.min_by_key(key));
        }
    });
}

#[test]
fn flow_field_has_dijkstras_costs_and_steps_down_them() {
    on_random_maps(200, |terrain, size, rng| {
        let goal = any_tile(terrain, rng);
        let (field, truth) = (FlowField::new(terrain, goal, size), costs_to(terrain, goal, size));
        for tile in terrain.area().tiles().chain([Tile::new(500, 0), Tile::new(0, 500)]) {
            assert_eq!(field.cost(tile).is_some(), truth.contains_key(&tile), "{tile:?}");
            assert_eq!(field.next(tile).is_some(), truth.contains_key(&tile) && tile != goal);
            let Some(next) = field.next(tile) else { continue };
            let is_right = |cost: f64| (cost - truth[&tile]).abs() <= 1e-5 * cost;
            assert!(is_right(field.cost(tile).unwrap().into()), "{tile:?}");
            assert!(
                is_right(step_cost(terrain, tile, next, size).unwrap() + truth[&next]),
                "{tile:?}"
            );
        }
    });
}

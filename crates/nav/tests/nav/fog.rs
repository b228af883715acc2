//! Sight, against a test of every line.

use tickloom::Rng;
use tickloom_nav::{Area, Fog, Ground, Terrain, Tile};

use crate::maps::{self, any_area, any_tile};

fn sees(terrain: &Terrain, walls: &[Tile], (viewer, range): (Tile, u8), tile: Tile) -> bool {
    let hides = |&wall: &Tile| wall != viewer && wall != tile && maps::touches(viewer, tile, wall);
    terrain.area().contains(tile)
        && viewer.center().distance(tile.center()) <= f32::from(range.min(Fog::MAX_RANGE))
        && !walls.iter().any(hides)
}

#[test]
fn tile_is_visible_if_a_viewer_has_a_clear_line_and_explored_ever_after() {
    for seed in 0..60 {
        println!("seed {seed}");
        let rng = &mut Rng::new(seed);
        let (mut terrain, mut fog, mut explored) = (maps::random(rng), Fog::new(), Vec::new());
        for _ in 0..3 {
            terrain.set(any_area(&terrain, rng, 8), Ground::WALL);
            let mut viewer =
                |_| (any_tile(&terrain, rng), *rng.choose(&[0, 1, 5, 9, 200]).unwrap());
            let viewers: Vec<_> = (0..seed % 7).map(&mut viewer).collect();
            fog.update(&terrain, viewers.iter().copied().chain([(Tile::new(141, 141), 255)]));

            let walls: Vec<_> =
                terrain.area().tiles().filter(|&it| terrain.ground(it).is_opaque).collect();
            let map_and_more =
                Area::new(Tile::new(0, 0), terrain.width() + 200, terrain.height() + 3);
            explored.resize(map_and_more.tiles().count(), false);
            for (tile, explored) in map_and_more.tiles().zip(&mut explored) {
                let is_seen = viewers.iter().any(|&viewer| sees(&terrain, &walls, viewer, tile));
                *explored |= is_seen;
                assert_eq!(
                    (fog.is_visible(tile), fog.is_explored(tile)),
                    (is_seen, *explored),
                    "{tile:?}"
                );
            }
        }
    }
}

#[test]
fn building_is_seen_by_its_nearest_tile() {
    let mut fog = Fog::new();
    fog.update(&maps::open(40, 40), [(Tile::new(5, 5), 6)]);
    assert!(fog.is_any_visible(Area::new(Tile::new(11, 4), 4, 4)));
    assert!(!fog.is_any_visible(Area::new(Tile::new(12, 4), 4, 4)));
}

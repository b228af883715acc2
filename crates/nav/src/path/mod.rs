//! Exact shortest paths for one unit.

mod jump;
mod search;

use std::f64::consts::SQRT_2;

use self::search::Search;
use crate::terrain::Layer;
use crate::{Size, Terrain, Tile};

/// Finds shortest paths. It holds only working memory, so keep it in a
/// [`Scratch`](tickloom::Scratch): no answer depends on an earlier one.
///
/// A step goes to one of eight neighbours and cuts no corner. It costs what the tile that it enters
/// costs, times √2 if it is diagonal. A map without costly tiles is searched by jump points, which
/// is many times faster than the A* that other maps need.
///
/// ```
/// use tickloom_nav::{Area, Ground, Pathfinder, Size, Terrain, Tile};
///
/// let mut terrain = Terrain::from_fn(20, 20, |_| Ground::OPEN)?;
/// terrain.set(Area::new(Tile::new(10, 0), 1, 15), Ground::WALL);
///
/// let (from, to) = (Tile::new(2, 2), Tile::new(18, 2));
/// let path = Pathfinder::new().find(&terrain, from, to, Size::One).unwrap();
/// assert_eq!(format!("{:.2}", path.cost()), "33.80");
/// assert_eq!(path.smoothed(&terrain), [from, Tile::new(9, 15), Tile::new(11, 15), to]);
/// # Ok::<(), tickloom_nav::TerrainError>(())
/// ```
#[derive(Default)]
pub struct Pathfinder {
    search: Search,
}

impl Pathfinder {
    /// A pathfinder that takes its memory at the first search.
    pub fn new() -> Self {
        Self::default()
    }

    /// A cheapest path between two tiles, if there is any path.
    pub fn find(&mut self, terrain: &Terrain, from: Tile, to: Tile, size: Size) -> Option<Path> {
        if !terrain.is_reachable(from, to, size) {
            return None;
        }
        self.find_within(terrain.layer(size), from, to, size, u32::MAX).0
    }

    /// A cheapest path to `goal`, or to the [nearest reachable](Terrain::nearest_reachable) tile if
    /// the goal is blocked or cut off. `None` if the unit does not fit at `from`.
    pub fn find_nearest(
        &mut self,
        terrain: &Terrain,
        from: Tile,
        goal: Tile,
        size: Size,
    ) -> Option<Path> {
        self.find(terrain, from, terrain.nearest_reachable(from, goal, size)?, size)
    }

    /// Searches between two open tiles, and gives up once it has done `limit` work. Also returns
    /// the work that it did.
    pub(crate) fn find_within(
        &mut self,
        layer: &Layer,
        from: Tile,
        to: Tile,
        size: Size,
        limit: u32,
    ) -> (Option<Path>, u32) {
        let expand = if layer.is_uniform() { jump::expand } else { search::expand_neighbors };
        let corners = self.search.run(layer, from, to, limit, expand);
        (corners.map(|corners| Path::new(layer, corners, size)), self.search.work)
    }
}

/// A way over the tiles, in straight and diagonal legs.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    corners: Vec<Tile>,
    size: Size,
    cost: f64,
}

impl Path {
    fn new(layer: &Layer, corners: Vec<Tile>, size: Size) -> Self {
        let mut costs = [0_u32; 2];
        for leg in corners.windows(2) {
            let is_diagonal = leg[0].x != leg[1].x && leg[0].y != leg[1].y;
            costs[usize::from(is_diagonal)] +=
                entered(leg[0], leg[1]).map(|tile| u32::from(layer.cost(tile))).sum::<u32>();
        }
        Self { corners, size, cost: f64::from(costs[0]) + f64::from(costs[1]) * SQRT_2 }
    }

    /// The start, each tile at which the path turns, and the end.
    pub fn corners(&self) -> &[Tile] {
        &self.corners
    }

    /// Every tile from the start to the end.
    pub fn tiles(&self) -> impl Iterator<Item = Tile> {
        let rest = self.corners.windows(2).flat_map(|leg| entered(leg[0], leg[1]));
        std::iter::once(self.corners[0]).chain(rest)
    }

    /// The sum of its steps' costs. On open ground, that is its length in tiles.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// The corners that are left when legs at any angle replace those that they can. Such a leg
    /// touches no blocked tile, and none that costs more than any on the stretch that it replaces.
    pub fn smoothed(&self, terrain: &Terrain) -> Vec<Tile> {
        std::iter::once(self.corners[0]).chain(self.waypoints(terrain.layer(self.size))).collect()
    }

    /// The smoothed corners after the start, each worked out when it is asked for.
    pub(crate) fn waypoints(&self, layer: &Layer) -> impl Iterator<Item = Tile> {
        let mut rest = &self.corners[..];
        std::iter::from_fn(move || {
            let from = rest[0];
            let mut cheapest = u8::MAX;
            let in_sight = rest.windows(2).take_while(|leg| {
                cheapest = entered(leg[0], leg[1]).map(|it| layer.cost(it)).fold(cheapest, u8::min);
                leg[0] == from
                    || layer.is_open(from)
                        && layer.is_clear(from.center(), leg[1], cheapest, u32::MAX)
            });
            let legs = in_sight.count();
            rest = &rest[legs..];
            (legs > 0).then_some(rest[0])
        })
    }
}

/// The step that leads from one tile toward another.
fn heading(from: Tile, to: Tile) -> (i32, i32) {
    (to.x.cmp(&from.x) as i32, to.y.cmp(&from.y) as i32)
}

/// The tiles of a straight or diagonal leg, without its first.
fn entered(from: Tile, to: Tile) -> impl Iterator<Item = Tile> {
    let ((x, y), (straight, diagonal)) = (heading(from, to), from.steps_to(to));
    (1..=(straight + diagonal) as i32).map(move |steps| from.offset((x * steps, y * steps)))
}

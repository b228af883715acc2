//! A map that is small enough to travel in the options, and the places on it where players start.

use std::f32::consts::TAU;

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use serde::{Deserialize, Serialize};
use tickloom::limits;
use tickloom::math::Vec2;
use tickloom_nav::{Area, Ground, Size, Terrain, Tile};

use crate::SetupError;

/// The north-west quarter of the built-in map. The other three mirror it.
const QUARTER: [&[u8; 16]; 16] = [
    b"###.......##....",
    b"#.........##....",
    b"#..........#....",
    b"................",
    b"................",
    b"................",
    b"...........#....",
    b"..........###...",
    b"..........####..",
    b"...........~~...",
    b"##.....##.......",
    b"###...####......",
    b".......##~......",
    b"........#~....~~",
    b".............~~~",
    b".............~~~",
];

/// What the options need besides the map's tiles.
const OTHER_OPTIONS_BYTES: usize = 32;
/// A map is enlarged until it has this many open tiles for each unit, and if it can be, this
/// many along a side.
const TILES_PER_UNIT: usize = 6;
const WANTED_SIDE: u16 = 64;
/// The ground is cleared this far on all sides of where a player starts.
const CLEARING: u16 = 7;

/// Open ground, water and rock.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Map {
    width: u16,
    height: u16,
    /// A byte for each tile, as in [`QUARTER`], compressed with DEFLATE.
    tiles: Vec<u8>,
}

impl Map {
    /// The map of `terrain`, such as one from [`tickloom_nav::moving_ai::read_map`].
    ///
    /// It must compress to 16 KiB, as a usual map of 512 by 512 tiles does three times over. One
    /// with more detail is made smaller until it does, which [`size`](Self::size) shows.
    pub fn new(terrain: &Terrain) -> Self {
        let shrunk = |factor: u16| {
            let [width, height] = [terrain.width(), terrain.height()].map(|it| it.div_ceil(factor));
            let tiles = Area::new(Tile::default(), width, height).tiles().map(|Tile { x, y }| {
                let block = Area::new(Tile::new(x * factor, y * factor), factor, factor);
                let open = block.tiles().filter(|&tile| terrain.is_passable(tile)).count();
                match terrain.ground(block.corner).is_opaque {
                    _ if 2 * open >= usize::from(factor * factor) => b'.',
                    true => b'#',
                    false => b'~',
                }
            });
            Self { width, height, tiles: compress_to_vec(&tiles.collect::<Vec<_>>(), 9) }
        };
        let fits = |map: &Self| map.tiles.len() + OTHER_OPTIONS_BYTES <= limits::OPTIONS_BYTES;
        (1..=u8::MAX.into()).map(shrunk).find(fits).expect("a few tiles always fit")
    }

    /// Its width and height in tiles.
    pub fn size(&self) -> (u16, u16) {
        (self.width, self.height)
    }

    fn unpack(&self) -> Option<(u16, u16, Vec<u8>)> {
        let is_possible = |side| (1..=Terrain::MAX_SIDE).contains(&side);
        let count = (is_possible(self.width) && is_possible(self.height))
            .then(|| usize::from(self.width) * usize::from(self.height))?;
        let tiles = decompress_to_vec_with_limit(&self.tiles, count).ok()?;
        (tiles.len() == count).then_some((self.width, self.height, tiles))
    }
}

/// The terrain for a match of so many units, and the middle of a clearing for each player.
pub(crate) fn lay_out(
    map: Option<&Map>,
    units: u32,
    players: usize,
) -> Result<(Terrain, Vec<Tile>), SetupError> {
    let (width, height, tiles) = match map {
        Some(map) => map.unpack().ok_or(SetupError::Options)?,
        None => {
            let mirrored = || (0..16).chain((0..16).rev());
            (32, 32, mirrored().flat_map(|y| mirrored().map(move |x| QUARTER[y][x])).collect())
        }
    };
    let open = tiles.iter().filter(|&&tile| tile == b'.').count();
    let largest_scale = Terrain::MAX_SIDE / width.max(height);
    let least_side = (width.min(height) * largest_scale).clamp(2 * CLEARING + 1, WANTED_SIDE);
    let is_roomy = |&scale: &u16| {
        width.min(height) * scale >= least_side
            && open * usize::from(scale).pow(2) >= TILES_PER_UNIT * units as usize
    };
    let scale = (1..=largest_scale).find(is_roomy).ok_or(SetupError::Crowded)?;
    let ground = |Tile { x, y }| match tiles
        [usize::from(y / scale) * usize::from(width) + usize::from(x / scale)]
    {
        b'.' => Ground::OPEN,
        b'~' => Ground::BLOCKED,
        _ => Ground::WALL,
    };
    let terrain_with = |clearings: &[Area]| {
        let is_cleared = |tile| clearings.iter().any(|clearing| clearing.contains(tile));
        let ground = |tile| if is_cleared(tile) { Ground::OPEN } else { ground(tile) };
        Terrain::from_fn(width * scale, height * scale, ground)
            .expect("the scale keeps it in bounds")
    };

    let wild = terrain_with(&[]);
    let homes = [Size::Three, Size::One].into_iter().find_map(|size| homes(&wild, players, size));
    let homes = homes.ok_or(SetupError::Crowded)?;
    let clearings: Vec<_> = homes.iter().map(|&home| square_around(home, CLEARING)).collect();
    Ok((terrain_with(&clearings), homes))
}

/// Places between which a body of this size can walk. They lie in a ring where the map allows, and
/// otherwise as far apart as they can. `None` if their clearings would overlap.
fn homes(terrain: &Terrain, count: usize, size: Size) -> Option<Vec<Tile>> {
    let middle = terrain.area().center();
    let on_ring = |turns: f32, radius: f32| {
        let way = Vec2::from_radians(turns * TAU) * radius;
        Tile::at(middle + Vec2::new(middle.x * way.x, middle.y * way.y))
    };
    // The mainland is where the most of some probes, spread over the map, can reach each other.
    let probes = (0..48_u8).map(|it| on_ring(f32::from(it) * 0.382, f32::from(it) / 48.0));
    let probes: Vec<_> = probes.filter_map(|tile| terrain.nearest_open(tile, size)).collect();
    let company =
        |&&one: &&Tile| probes.iter().filter(|&&it| terrain.is_reachable(one, it, size)).count();
    let mainland = *probes.iter().max_by_key(company)?;

    let inland = |Tile { x, y }| {
        let clamp = |at: u16, side: u16| at.clamp(CLEARING, side - 1 - CLEARING);
        Tile::new(clamp(x, terrain.width()), clamp(y, terrain.height()))
    };
    let mut homes: Vec<Tile> = Vec::new();
    for index in 0..count {
        let gap = |tile: &Tile| {
            let gaps = homes.iter().map(|it| it.x.abs_diff(tile.x).max(it.y.abs_diff(tile.y)));
            gaps.min().unwrap_or(u16::MAX)
        };
        let is_apart = |tile: &Tile| gap(tile) > 2 * CLEARING;
        let loneliest = || {
            let tiles =
                terrain.area().tiles().filter(|&it| terrain.is_reachable(mainland, it, size));
            tiles.map(inland).max_by_key(gap).filter(is_apart)
        };
        let wish = on_ring(0.625 + index as f32 / count as f32, 0.85);
        let nearest = terrain.nearest_reachable(mainland, wish, size).map(inland);
        homes.push(nearest.filter(is_apart).or_else(loneliest)?);
    }
    Some(homes)
}

/// The tiles up to `reach` from `middle` along each axis, less those at negative coordinates.
pub(crate) fn square_around(middle: Tile, reach: u16) -> Area {
    let corner = Tile::new(middle.x.saturating_sub(reach), middle.y.saturating_sub(reach));
    let side = |middle: u16, corner: u16| middle - corner + reach + 1;
    Area::new(corner, side(middle.x, corner.x), side(middle.y, corner.y))
}

/// The tiles that can be walked to from `start`, ring by ring outward.
pub(crate) fn tiles_around(terrain: &Terrain, start: Tile) -> impl Iterator<Item = Tile> {
    let ring = move |reach: i16| {
        let sides =
            move |along| [(along, -reach), (reach, along), (-along, reach), (-reach, -along)];
        (-reach..reach).flat_map(sides).filter_map(move |(x, y)| {
            Some(Tile::new(start.x.checked_add_signed(x)?, start.y.checked_add_signed(y)?))
        })
    };
    let rings = (1..terrain.width().max(terrain.height()).cast_signed()).flat_map(ring);
    rings.filter(move |&tile| terrain.is_reachable(start, tile, Size::One))
}

//! The tile map as part of a game's state: a fixed map, and the changes that the match has made.

mod layer;
mod layout;
mod regions;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::sync::Arc;

use tickloom::State;
use tickloom::state::{DecodeError, Decoder, Encoder, Value};

pub(crate) use self::layer::Layer;
use self::layout::Layout;
use crate::bits::BitRows;
use crate::{Area, Ground, Size, Tile};

/// How many changes of a tile can be undone, to find the terrain that a flow field was made for.
const MAX_HISTORY: usize = 4096;

/// The tiles of a map, which may change in mid-match.
///
/// A snapshot or a clone shares its memory, and only the changes are encoded and hashed. A machine
/// that receives a state takes the rest from its own `start`, as with a [`Static`](tickloom::Static).
/// So make the terrain in `start`, and keep it in a field that is always there. Better still, make
/// it once and clone it in `start`: the clones share the tables that the first search builds.
#[derive(Clone)]
pub struct Terrain {
    original: Arc<Layout>,
    current: Arc<Layout>,
    edits: Arc<Edits>,
}

#[derive(Clone, Default, State)]
struct Edits {
    /// The tiles that differ from the original.
    changed: BTreeMap<Tile, Ground>,
    /// Counts the changes. A rollback uses its values again, so it never identifies a cache entry.
    revision: u32,
    /// What the latest changes replaced, oldest first.
    replaced: VecDeque<(Tile, Ground)>,
}

/// A terrain as it was at some time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub(crate) struct Version {
    revision: u32,
    /// A hash of all tiles.
    pub digest: u64,
}

/// A map's width or height is outside the limits.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "a map of {width} by {height} tiles is not possible: each side must be 1 to {}",
    Terrain::MAX_SIDE
)]
pub struct TerrainError {
    width: u16,
    height: u16,
}

impl Terrain {
    /// The most tiles along a side.
    pub const MAX_SIDE: u16 = 2048;

    /// A map whose tiles are what `ground` says. It is asked row by row.
    pub fn from_fn(
        width: u16,
        height: u16,
        ground: impl FnMut(Tile) -> Ground,
    ) -> Result<Self, TerrainError> {
        if ![width, height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side)) {
            return Err(TerrainError { width, height });
        }
        let original = Arc::new(Layout::new(width, height, ground));
        Ok(Self { current: Arc::clone(&original), original, edits: Arc::default() })
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> u16 {
        self.current.width
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> u16 {
        self.current.height
    }

    /// The whole map.
    #[inline]
    pub fn area(&self) -> Area {
        Area::new(Tile::new(0, 0), self.width(), self.height())
    }

    /// What lies on `tile` now. Off the map, that is [`Ground::WALL`].
    #[inline]
    pub fn ground(&self, tile: Tile) -> Ground {
        self.current.ground(tile)
    }

    /// Whether all of `area` is on the map and passable, as the site of a building should be.
    pub fn is_passable(&self, area: impl Into<Area>) -> bool {
        let area = area.into();
        area == area.clip(self.width(), self.height())
            && area.tiles().all(|tile| self.ground(tile).is_passable())
    }

    /// Changes the tiles of `area` that are on the map. An agent that this walls in is moved to the
    /// nearest open tile by the next [`Crowd::step`](crate::Crowd::step).
    pub fn set(&mut self, area: impl Into<Area>, ground: Ground) {
        for tile in area.into().clip(self.width(), self.height()).tiles() {
            self.change(tile, ground);
        }
    }

    /// Gives `area` back the ground that the map was made with, as when a building falls.
    pub fn restore(&mut self, area: impl Into<Area>) {
        for tile in area.into().clip(self.width(), self.height()).tiles() {
            self.change(tile, self.original.ground(tile));
        }
    }

    /// Whether a unit of this size can walk from one tile to the other.
    pub fn is_reachable(&self, from: Tile, to: Tile, size: Size) -> bool {
        let regions = self.layer(size).regions();
        regions.of(from).is_some_and(|region| regions.of(to) == Some(region))
    }

    /// The tile nearest to `goal`, in a straight line, that a unit at `from` can walk to. Of equals
    /// it is the first, row by row. `None` if the unit does not fit at `from`.
    pub fn nearest_reachable(&self, from: Tile, goal: Tile, size: Size) -> Option<Tile> {
        let regions = self.layer(size).regions();
        regions.nearest(goal, Some(regions.of(from)?))
    }

    /// The tile nearest to `tile` at which a unit of this size fits, if there is one.
    pub fn nearest_open(&self, tile: Tile, size: Size) -> Option<Tile> {
        self.layer(size).regions().nearest(tile, None)
    }

    fn change(&mut self, tile: Tile, ground: Ground) {
        let old = self.ground(tile);
        if old == ground {
            return;
        }
        Arc::make_mut(&mut self.current).set(tile, ground);

        let edits = Arc::make_mut(&mut self.edits);
        if ground == self.original.ground(tile) {
            edits.changed.remove(&tile);
        } else {
            edits.changed.insert(tile, ground);
        }
        if edits.replaced.len() == MAX_HISTORY {
            edits.replaced.pop_front();
        }
        edits.replaced.push_back((tile, old));
        edits.revision = edits.revision.wrapping_add(1);
    }

    /// The map as units of one size see it.
    #[inline]
    pub(crate) fn layer(&self, size: Size) -> &Arc<Layer> {
        self.current.layer_from(&self.original, self.edits.changed.keys().copied(), size)
    }

    pub(crate) fn opaque(&self) -> &BitRows {
        &self.current.opaque
    }

    pub(crate) fn version(&self) -> Version {
        Version { revision: self.edits.revision, digest: self.current.digest }
    }

    /// Whether `version` is recent enough for [`Self::layer_at`].
    pub(crate) fn remembers(&self, version: Version) -> bool {
        self.changes_since(version) <= self.edits.replaced.len()
    }

    /// The layer as it was in a version that the terrain remembers.
    pub(crate) fn layer_at(&self, version: Version, size: Size) -> Arc<Layer> {
        let mut past = self.clone();
        for &(tile, ground) in self.edits.replaced.iter().rev().take(self.changes_since(version)) {
            past.change(tile, ground);
        }
        Arc::clone(past.layer(size))
    }

    fn changes_since(&self, version: Version) -> usize {
        self.edits.revision.wrapping_sub(version.revision) as usize
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Terrain"))
            .field("width", &self.width())
            .field("height", &self.height())
            .field("changed", &self.edits.changed)
            .finish()
    }
}

impl State for Terrain {
    fn copy(&self) -> Self {
        self.clone()
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        self.original.digest.encode(out);
        self.edits.as_ref().encode(out);
    }

    fn decode(_: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Err(DecodeError::new(
            "a `Terrain` inside an enum, an `Option` or a growable container cannot be rebuilt by \
             `start`; move it to a field that is always there",
        ))
    }

    fn decode_into(&mut self, input: &mut Decoder<'_>) -> Result<(), DecodeError> {
        if u64::decode(input)? != self.original.digest {
            return Err(DecodeError::new("it is of another map than the one that `start` made"));
        }
        let (edits, map) = (Edits::decode(input)?, self.area());
        let is_change =
            |(&tile, &ground)| map.contains(tile) && ground != self.original.ground(tile);
        if !edits.changed.iter().all(is_change)
            || !edits.replaced.iter().all(|&(tile, _)| map.contains(tile))
            || edits.replaced.len() > MAX_HISTORY
        {
            return Err(DecodeError::new("its changes do not fit the map"));
        }
        self.current = Arc::clone(&self.original);
        for (&tile, &ground) in &edits.changed {
            Arc::make_mut(&mut self.current).set(tile, ground);
        }
        self.edits = Arc::new(edits);
        Ok(())
    }

    fn describe(&self) -> Value {
        #[derive(State)]
        struct Terrain {
            map: u64,
            edits: Edits,
        }
        Terrain { map: self.original.digest, edits: Edits::clone(&self.edits) }.describe()
    }

    fn heap_size(&self) -> usize {
        0
    }
}

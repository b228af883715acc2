//! Fog of war: the tiles that one team sees, and those that it has seen.

mod shadows;

use tickloom::State;

use self::shadows::Shadows;
use crate::bits::{BitRows, WINDOW};
use crate::{Area, Terrain, Tile};

/// What one team sees and has seen. Keep one for each team in the state.
///
/// A viewer sees a tile within its range if the line between their middles touches no
/// [opaque](crate::Ground::is_opaque) tile but those two. So the face of a wall is seen, and sight
/// is mutual.
///
/// ```
/// use tickloom_nav::{Fog, Ground, Terrain, Tile};
///
/// let mut terrain = Terrain::from_fn(30, 30, |_| Ground::OPEN)?;
/// terrain.set(Tile::new(12, 10), Ground::WALL);
///
/// let mut fog = Fog::new();
/// fog.update(&terrain, [(Tile::new(10, 10), 6)]);
/// assert!(fog.is_visible(Tile::new(12, 10)) && !fog.is_visible(Tile::new(13, 10)));
/// # Ok::<(), tickloom_nav::TerrainError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, State)]
pub struct Fog {
    visible: BitRows,
    explored: BitRows,
}

impl Fog {
    /// The longest range of sight, in tiles. A longer one counts as this.
    pub const MAX_RANGE: u8 = WINDOW as u8 / 2;

    /// A fog in which nothing has been seen.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces what is visible with what these viewers see. Each is a tile and a range in tiles.
    ///
    /// It need not be called on every tick. With thousands of units, let the teams take turns.
    pub fn update(&mut self, terrain: &Terrain, viewers: impl IntoIterator<Item = (Tile, u8)>) {
        self.visible.fit(terrain.width(), terrain.height());
        self.explored.fit(terrain.width(), terrain.height());
        self.visible.clear();
        for (tile, range) in viewers.into_iter().filter(|&(tile, _)| terrain.area().contains(tile))
        {
            self.look(terrain, tile, range.min(Self::MAX_RANGE));
        }
        self.explored.insert_all(&self.visible);
    }

    /// Whether `tile` was in sight at the last update.
    #[inline]
    pub fn is_visible(&self, tile: Tile) -> bool {
        self.visible.get(tile.x, tile.y)
    }

    /// Whether any of `area` was in sight at the last update.
    pub fn is_any_visible(&self, area: Area) -> bool {
        area.clip(Terrain::MAX_SIDE, Terrain::MAX_SIDE).tiles().any(|tile| self.is_visible(tile))
    }

    /// Whether `tile` was in sight at any update.
    #[inline]
    pub fn is_explored(&self, tile: Tile) -> bool {
        self.explored.get(tile.x, tile.y)
    }

    /// Adds one viewer's sight. It works on the square around the viewer, with a word for each row.
    fn look(&mut self, terrain: &Terrain, viewer: Tile, range: u8) {
        let shadows = Shadows::of_range(range);
        let (left, top) =
            (i32::from(viewer.x) - i32::from(range), i32::from(viewer.y) - i32::from(range));
        let side = shadows.disc.len() as i32;
        let rows = (-top).max(0) as usize..side.min(i32::from(terrain.height()) - top) as usize;
        let on_map =
            !0 << (-left).max(0) & ((1 << side.min(i32::from(terrain.width()) - left)) - 1);

        // Most of an army sees nothing that those before it have not.
        let unseen =
            |row: usize| shadows.disc[row] & on_map & !self.visible.window(left, top + row as i32);
        if rows.clone().fold(0, |any, row| any | unseen(row)) == 0 {
            return;
        }
        let (mut seen, mut opaque) = ([0; WINDOW as usize], [0; WINDOW as usize + 2]);
        for row in rows.clone() {
            seen[row] = unseen(row);
            opaque[row + 1] = terrain.opaque().window(left, top + row as i32) & shadows.disc[row];
        }
        opaque[usize::from(range) + 1] &= !(1 << range);

        for row in rows.clone() {
            // A line that touches a tile inside a wall has touched one on its face before.
            let [above, own, below] = [opaque[row], opaque[row + 1], opaque[row + 2]];
            let mut faces = own & !(above & below & own << 1 & own >> 1);
            while faces != 0 {
                shadows.cast(faces.trailing_zeros() as usize, row, &mut seen);
                faces &= faces - 1;
            }
        }
        for row in rows.filter(|&row| seen[row] != 0) {
            self.visible.insert(left, top + row as i32, seen[row]);
        }
    }
}

//! Places on the map, what lies on them, and the sizes of what crosses them.

use serde::{Deserialize, Serialize};
use tickloom::State;
use tickloom::math::Vec2;

/// A square of the map. It may go in a command: a tile off the map counts as a wall.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, State,
)]
pub struct Tile {
    /// The column, from 0.
    pub x: u16,
    /// The row, from 0.
    pub y: u16,
}

impl Tile {
    /// The tile in this column and row.
    #[inline]
    pub const fn new(x: u16, y: u16) -> Self {
        Self { x, y }
    }

    /// The tile that holds `point`. A negative coordinate counts as 0.
    #[inline]
    pub fn at(point: Vec2<f32>) -> Self {
        Self::new(point.x as u16, point.y as u16)
    }

    /// The point in its middle.
    #[inline]
    pub fn center(self) -> Vec2<f32> {
        Vec2::new(f32::from(self.x) + 0.5, f32::from(self.y) + 0.5)
    }

    #[inline]
    pub(crate) fn signed(self) -> (i32, i32) {
        (self.x.into(), self.y.into())
    }

    #[inline]
    pub(crate) fn offset(self, (x, y): (i32, i32)) -> Self {
        Self::new(self.x.wrapping_add(x as u16), self.y.wrapping_add(y as u16))
    }

    /// How many steps part two tiles on open ground: the straight ones, and the diagonal ones.
    #[inline]
    pub(crate) fn steps_to(self, other: Self) -> (u32, u32) {
        let (across, down) = (self.x.abs_diff(other.x), self.y.abs_diff(other.y));
        (across.abs_diff(down).into(), across.min(down).into())
    }
}

/// The steps to a tile's neighbours. The first four are straight.
pub(crate) const STEPS: [(i32, i32); 8] =
    [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

/// A rectangle of tiles, such as a building's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, State)]
pub struct Area {
    /// The tile with the lowest coordinates.
    pub corner: Tile,
    /// The number of columns.
    pub width: u16,
    /// The number of rows.
    pub height: u16,
}

impl Area {
    /// The rectangle that starts at `corner`.
    pub const fn new(corner: Tile, width: u16, height: u16) -> Self {
        Self { corner, width, height }
    }

    /// The point in its middle.
    pub fn center(self) -> Vec2<f32> {
        let Self { corner, width, height } = self;
        Vec2::new(corner.x, corner.y).map(f32::from) + Vec2::new(width, height).map(f32::from) * 0.5
    }

    /// Whether `tile` is one of its own.
    pub fn contains(self, tile: Tile) -> bool {
        tile.x.checked_sub(self.corner.x).is_some_and(|x| x < self.width)
            && tile.y.checked_sub(self.corner.y).is_some_and(|y| y < self.height)
    }

    /// Its tiles, row by row.
    pub fn tiles(self) -> impl Iterator<Item = Tile> {
        let Tile { x, y } = self.corner;
        (y..y.saturating_add(self.height))
            .flat_map(move |y| (x..x.saturating_add(self.width)).map(move |x| Tile::new(x, y)))
    }

    /// The part that lies on a map of this size.
    pub(crate) fn clip(self, width: u16, height: u16) -> Self {
        let width = self.width.min(width.saturating_sub(self.corner.x));
        let height = self.height.min(height.saturating_sub(self.corner.y));
        Self { width, height, ..self }
    }
}

impl From<Tile> for Area {
    fn from(tile: Tile) -> Self {
        Self::new(tile, 1, 1)
    }
}

/// What lies on a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, State)]
#[non_exhaustive]
pub struct Ground {
    /// How many times longer it takes to cross than open ground. Nothing crosses a cost of 0.
    pub cost: u8,
    /// Whether it hides what is behind it.
    pub is_opaque: bool,
}

impl Ground {
    /// Plain ground.
    pub const OPEN: Self = Self::with_cost(1);
    /// Stops units but not sight, as water or a building does.
    pub const BLOCKED: Self = Self::with_cost(0);
    /// Stops both units and sight.
    pub const WALL: Self = Self::BLOCKED.opaque();

    /// Ground of this cost that hides nothing.
    pub const fn with_cost(cost: u8) -> Self {
        Self { cost, is_opaque: false }
    }

    /// The same ground, hiding what is behind it, as a forest does.
    #[must_use]
    pub const fn opaque(self) -> Self {
        Self { is_opaque: true, ..self }
    }

    /// Whether units can cross it.
    pub const fn is_passable(self) -> bool {
        self.cost > 0
    }
}

/// The side of the square of tiles that a unit needs.
///
/// Paths and fields name the square by its corner: a unit of size two at tile (3, 5) covers
/// columns 3 and 4 of rows 5 and 6. It pays the highest cost among those tiles.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, State,
)]
#[non_exhaustive]
pub enum Size {
    /// One tile, for a radius up to 0.5.
    #[default]
    One,
    /// Two by two tiles, for a radius up to 1.
    Two,
    /// Three by three tiles, for a radius up to 1.5.
    Three,
    /// Four by four tiles, for a radius up to 2.
    Four,
}

impl Size {
    /// All sizes, from the smallest.
    pub const ALL: [Self; 4] = [Self::One, Self::Two, Self::Three, Self::Four];

    /// The smallest size that holds a body of this radius, or else the largest.
    #[inline]
    pub fn of_radius(radius: f32) -> Self {
        Self::ALL[usize::from(radius > 0.5) + usize::from(radius > 1.0) + usize::from(radius > 1.5)]
    }

    /// The number of tiles along a side.
    #[inline]
    pub const fn side(self) -> u16 {
        self as u16 + 1
    }

    /// From the middle of a square's corner tile to the middle of the square, along each axis.
    #[inline]
    pub(crate) fn inset(self) -> f32 {
        f32::from(self as u16) * 0.5
    }
}

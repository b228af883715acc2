//! Tables of the tiles that each opaque tile hides from a viewer, as a word for each row.

use std::ops::Range;
use std::sync::OnceLock;

use crate::bits::WINDOW;

/// For the square of tiles around a viewer with some range.
pub(super) struct Shadows {
    /// The tiles within range.
    pub disc: Vec<u64>,
    /// For each tile, row by row: the first row of its shadow, and the shadow's place in `rows`.
    shadows: Vec<(usize, Range<usize>)>,
    rows: Vec<u64>,
}

impl Shadows {
    /// The tables depend on nothing but the range, so all matches share them.
    pub fn of_range(range: u8) -> &'static Self {
        const RANGES: usize = WINDOW as usize / 2 + 1;
        static TABLES: [OnceLock<Shadows>; RANGES] = [const { OnceLock::new() }; RANGES];
        TABLES[usize::from(range)].get_or_init(|| Self::new(range.into()))
    }

    fn new(range: i32) -> Self {
        let offsets = || -range..=range;
        let picture = |is_set: &dyn Fn(i32, i32) -> bool| -> Vec<u64> {
            let row = |y| offsets().rev().fold(0, |row, x| row << 1 | u64::from(is_set(x, y)));
            offsets().map(row).collect()
        };
        let is_in_range = |x: i32, y: i32| x * x + y * y <= range * range;
        let mut table = Self { disc: picture(&is_in_range), shadows: Vec::new(), rows: Vec::new() };
        for wall in offsets().flat_map(|y| offsets().map(move |x| (x, y))) {
            let shadow = picture(&|x, y| is_in_range(x, y) && hides(wall, (x, y)));
            let first = shadow.iter().position(|&row| row != 0).unwrap_or(0);
            let end = shadow.iter().rposition(|&row| row != 0).map_or(0, |last| last + 1);
            table.shadows.push((first, table.rows.len()..table.rows.len() + end - first));
            table.rows.extend(&shadow[first..end]);
        }
        table
    }

    /// Takes from `seen` what an opaque tile in this column and row of the square hides.
    #[inline]
    pub fn cast(&self, column: usize, row: usize, seen: &mut [u64]) {
        let (first, place) = &self.shadows[row * self.disc.len() + column];
        for (seen, shadow) in seen[*first..].iter_mut().zip(&self.rows[place.clone()]) {
            *seen &= !shadow;
        }
    }
}

/// Whether the line from the middle of tile (0, 0) to the middle of `target` touches `wall`.
fn hides(wall: (i32, i32), target: (i32, i32)) -> bool {
    let is_between = |wall: i32, end: i32| (end.min(0)..=end.max(0)).contains(&wall);
    wall != target
        && is_between(wall.0, target.0)
        && is_between(wall.1, target.1)
        && 2 * (wall.0 * target.1 - wall.1 * target.0).abs() <= target.0.abs() + target.1.abs()
}

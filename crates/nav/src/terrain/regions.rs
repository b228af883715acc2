//! Which open tiles are connected, found from runs of tiles so that it is cheap to do again.

use crate::Tile;
use crate::bits::{BitRows, WINDOW};

/// Names a set of tiles among which a unit can walk, until the terrain changes.
pub(crate) type Region = u32;

/// Open tiles side by side in a row.
#[derive(Clone, Copy)]
struct Run {
    start: u16,
    end: u16,
    /// The first run of its region. While the regions are being joined, any earlier run of it.
    region: Region,
}

pub(crate) struct Regions {
    runs: Vec<Run>,
    /// Where each row's runs start, and where the last one's end.
    row_starts: Vec<usize>,
}

impl Regions {
    /// A diagonal step needs both tiles beside it, so only runs that share a column are joined.
    pub(super) fn of_rows(rows: &BitRows, width: u16, height: u16) -> Self {
        let mut regions = Self { runs: Vec::new(), row_starts: vec![0] };
        let mut above = 0;
        for y in 0..height {
            let first = regions.runs.len();
            regions.push_runs(rows, width, y);
            let mut below = first;
            while above < first && below < regions.runs.len() {
                let (upper, lower) = (regions.runs[above], regions.runs[below]);
                if upper.start < lower.end && lower.start < upper.end {
                    regions.join(above, below);
                }
                *if upper.end < lower.end { &mut above } else { &mut below } += 1;
            }
            above = first;
        }
        for index in 0..regions.runs.len() {
            regions.runs[index].region = regions.runs[regions.runs[index].region as usize].region;
        }
        regions
    }

    fn push_runs(&mut self, rows: &BitRows, width: u16, y: u16) {
        let mut start = None;
        for x in (0..=i32::from(width)).step_by(WINDOW as usize) {
            let open = rows.window(x, y.into());
            let mut edges = (open ^ (open << 1 | u64::from(start.is_some()))) & ((1 << WINDOW) - 1);
            while edges != 0 {
                let edge = x as u16 + edges.trailing_zeros() as u16;
                match start.take() {
                    None => start = Some(edge),
                    Some(start) => {
                        self.runs.push(Run { start, end: edge, region: self.runs.len() as Region });
                    }
                }
                edges &= edges - 1;
            }
        }
        self.row_starts.push(self.runs.len());
    }

    fn join(&mut self, first: usize, second: usize) {
        let (first, second) = (self.root(first), self.root(second));
        self.runs[first.max(second)].region = first.min(second) as Region;
    }

    fn root(&mut self, mut index: usize) -> usize {
        while self.runs[index].region as usize != index {
            self.runs[index].region = self.runs[self.runs[index].region as usize].region;
            index = self.runs[index].region as usize;
        }
        index
    }

    fn row(&self, y: usize) -> &[Run] {
        self.row_starts.get(y..y + 2).map_or(&[], |bounds| &self.runs[bounds[0]..bounds[1]])
    }

    /// `None` for a blocked tile.
    pub fn of(&self, tile: Tile) -> Option<Region> {
        let row = self.row(tile.y.into());
        let run = row.get(row.partition_point(|run| run.end <= tile.x))?;
        (run.start <= tile.x).then_some(run.region)
    }

    /// The open tile nearest to `goal`, in `region` if one is given. Of equals, the first by rows.
    pub fn nearest(&self, goal: Tile, region: Option<Region>) -> Option<Tile> {
        let height = self.row_starts.len() as u16 - 1;
        let square = |from: u16, to: u16| u64::from(from.abs_diff(to)).pow(2);
        let mut best: Option<(u64, u16, u16)> = None;
        // Looks at a row, unless it is too far to hold a nearer tile.
        let mut visit = |y: u16| {
            if best.is_some_and(|(distance, ..)| square(y, goal.y) > distance) {
                return false;
            }
            for run in self.row(y.into()) {
                let x = goal.x.clamp(run.start, run.end - 1);
                let found = (square(x, goal.x) + square(y, goal.y), y, x);
                if region.is_none_or(|it| it == run.region) && best.is_none_or(|it| found < it) {
                    best = Some(found);
                }
            }
            true
        };
        let middle = goal.y.min(height);
        let (mut up, mut down) = ((0..middle).rev(), middle..height);
        while down.next().is_some_and(&mut visit) | up.next().is_some_and(&mut visit) {}
        best.map(|(_, y, x)| Tile::new(x, y))
    }
}

//! Jump point search (Harabor and Grastien), which reads the rows and columns a word at a time.
//!
//! Where all tiles cost the same, some shortest path takes its diagonal steps as early as it can,
//! and leaves a straight leg only just past the end of a wall. Only such tiles enter the queue.

use super::heading;
use super::search::{Search, Visit, distance};
use crate::Tile;
use crate::bits::{BitRows, WINDOW};
use crate::terrain::Layer;
use crate::tile::STEPS;

/// The successors of a tile are the jump points that a shortest path through it may come to next.
pub(super) fn expand(search: &mut Search, layer: &Layer, from: Visit) {
    let mut jumps = Jumps { search, layer, from };
    if from.parent == from.tile {
        STEPS[..4].iter().for_each(|&step| jumps.straight(from.tile, step));
        STEPS[4..].iter().for_each(|&step| jumps.diagonal(step));
        return;
    }
    // The way from the parent ends in a straight leg, along the axis on which it is longer.
    let (x, y) = heading(from.parent, from.tile);
    let is_across = from.parent.x.abs_diff(from.tile.x) > from.parent.y.abs_diff(from.tile.y);
    let (x, y) = if is_across { (x, 0) } else { (0, y) };

    jumps.straight(from.tile, (x, y));
    let index = layer.index(from.tile);
    for side in [(y, x), (-y, -x)] {
        if layer.costs[layer.neighbor(index, (side.0 - x, side.1 - y))] == 0 {
            jumps.straight(from.tile, side);
            jumps.diagonal((x + side.0, y + side.1));
        }
    }
}

struct Jumps<'a> {
    search: &'a mut Search,
    layer: &'a Layer,
    from: Visit,
}

impl Jumps<'_> {
    /// Walks a diagonal to its end, and looks along both axes from each tile.
    fn diagonal(&mut self, (x, y): (i32, i32)) {
        let (mut tile, mut index) = (self.from.tile, self.layer.index(self.from.tile));
        while self.layer.allows(index, (x, y)) {
            (tile, index) = (tile.offset((x, y)), self.layer.neighbor(index, (x, y)));
            if tile == self.search.goal {
                return self.reach(tile);
            }
            self.straight(tile, (x, 0));
            self.straight(tile, (0, y));
        }
    }

    /// Looks along a row or a column for the goal or a jump point.
    #[inline(always)]
    fn straight(&mut self, tile: Tile, (x, y): (i32, i32)) {
        self.search.work += 1;
        let (own, goal) = (tile.signed(), self.search.goal.signed());
        let (bits, (along, line), (goal_along, goal_line)) = if y == 0 {
            (&self.layer.rows, own, goal)
        } else {
            (&self.layer.columns, (own.1, own.0), (goal.1, goal.0))
        };
        let (steps, is_open) = if x + y > 0 {
            scan::<true>(bits, along, line)
        } else {
            scan::<false>(bits, along, line)
        };

        let to_goal = (goal_along - along) * (x + y);
        if line == goal_line && 0 < to_goal && to_goal < steps {
            self.reach(self.search.goal);
        } else if is_open {
            self.reach(tile.offset((x * steps, y * steps)));
        }
    }

    fn reach(&mut self, tile: Tile) {
        let (parent, cost) = (self.from.tile, self.from.cost + distance(self.from.tile, tile));
        self.search.reach(self.layer, Visit { tile, parent, cost });
    }
}

/// The steps to the first tile that is blocked, or beside which a wall has just ended, and whether
/// that tile is open.
#[inline(always)]
fn scan<const FORWARD: bool>(bits: &BitRows, start: i32, line: i32) -> (i32, bool) {
    let mut steps = 0;
    loop {
        let [left, own, right] = [line - 1, line, line + 1].map(|line| match FORWARD {
            true => bits.window(start + steps, line),
            false => bits.window_back(start - steps, line),
        });
        // The window's first tile has been looked at already.
        let (first, blocked) = if FORWARD {
            let stops = !own | (left & !(left << 1) | right & !(right << 1)) & !1;
            (stops.trailing_zeros(), (!own).trailing_zeros())
        } else {
            let stops = !own | (left & !(left >> 1) | right & !(right >> 1)) & !(1 << 63);
            (stops.leading_zeros(), (!own).leading_zeros())
        };
        if first < WINDOW as u32 {
            return (steps + first as i32, first != blocked);
        }
        steps += WINDOW - 1;
    }
}

//! A*, with the choice of a tile's successors left to the caller.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::heading;
use crate::Tile;
use crate::terrain::Layer;
use crate::tile::STEPS;

/// The cost of a straight and of a diagonal step. Their ratio is √2 to within 2 parts in 10¹².
const STRAIGHT: u64 = 470_832;
const DIAGONAL: u64 = 665_857;
/// The work of putting a tile in the queue and taking it out, beside that of a flow field's tile.
const WORK_PER_NODE: u32 = 8;

/// Calls [`Search::reach`] for each successor of a tile, given the tile that it was reached from.
pub(super) type Expand = fn(&mut Search, &Layer, Visit);

#[derive(Clone, Copy, Default)]
pub(super) struct Visit {
    pub tile: Tile,
    pub parent: Tile,
    pub cost: u64,
}

#[derive(Default)]
pub(super) struct Search {
    /// The cheapest known way to each tile that this search has reached.
    visits: Vec<Visit>,
    /// For each tile, its place in `visits`. A place that holds another tile is a leftover.
    places: Vec<u32>,
    /// The estimated cost of the whole path, then the place. The newest of equals comes first.
    queue: BinaryHeap<(Reverse<u64>, u32)>,
    pub goal: Tile,
    pub work: u32,
}

impl Search {
    /// The corners of a cheapest path, unless there is none or the work passes `limit`.
    pub fn run(
        &mut self,
        layer: &Layer,
        from: Tile,
        to: Tile,
        limit: u32,
        expand: Expand,
    ) -> Option<Vec<Tile>> {
        self.visits.clear();
        self.queue.clear();
        if self.places.len() != layer.costs.len() {
            self.places = vec![0; layer.costs.len()];
        }
        (self.goal, self.work) = (to, 0);

        self.reach(layer, Visit { tile: from, parent: from, cost: 0 });
        while let Some((Reverse(estimate), place)) = self.queue.pop() {
            let visit = self.visits[place as usize];
            if visit.tile == to {
                return Some(self.corners(layer, visit));
            } else if self.work > limit {
                break;
            } else if estimate == visit.cost + distance(visit.tile, to) {
                expand(self, layer, visit);
            }
        }
        None
    }

    /// Notes a way to a tile, if it is the cheapest so far.
    #[inline]
    pub fn reach(&mut self, layer: &Layer, visit: Visit) {
        let place = &mut self.places[layer.index(visit.tile)];
        match self.visits.get_mut(*place as usize).filter(|known| known.tile == visit.tile) {
            Some(known) if known.cost <= visit.cost => return,
            Some(known) => *known = visit,
            None => {
                *place = self.visits.len() as u32;
                self.visits.push(visit);
            }
        }
        self.queue.push((Reverse(visit.cost + distance(visit.tile, self.goal)), *place));
        self.work += WORK_PER_NODE;
    }

    /// Follows the parents back. From its parent, a tile is reached diagonally and then straight.
    fn corners(&self, layer: &Layer, mut visit: Visit) -> Vec<Tile> {
        let mut corners = vec![visit.tile];
        while visit.parent != visit.tile {
            let (x, y) = heading(visit.parent, visit.tile);
            let diagonals = visit.parent.steps_to(visit.tile).1 as i32;
            for corner in [visit.parent.offset((x * diagonals, y * diagonals)), visit.parent] {
                match corners[..] {
                    [.., last] if last == corner => {}
                    [.., before, ref mut last]
                        if heading(before, *last) == heading(*last, corner) =>
                    {
                        *last = corner;
                    }
                    _ => corners.push(corner),
                }
            }
            visit = self.visits[self.places[layer.index(visit.parent)] as usize];
        }
        corners.reverse();
        corners
    }
}

/// The cost between two tiles over open ground.
#[inline]
pub(super) fn distance(from: Tile, to: Tile) -> u64 {
    let (straight, diagonal) = from.steps_to(to);
    u64::from(straight) * STRAIGHT + u64::from(diagonal) * DIAGONAL
}

/// Every neighbour is a successor.
pub(super) fn expand_neighbors(search: &mut Search, layer: &Layer, from: Visit) {
    let index = layer.index(from.tile);
    for step in STEPS.into_iter().filter(|&step| layer.allows(index, step)) {
        let tile = from.tile.offset(step);
        let cost = from.cost + distance(from.tile, tile) * u64::from(layer.cost(tile));
        search.reach(layer, Visit { tile, parent: from.tile, cost });
    }
}

//! A spatial grid, whose answers depend on nothing but the points in it.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::Aabb;
use crate::math::{Real, Vec2};

/// Bounds the memory of a grid. Cells that would be more are made larger.
const MAX_CELLS_PER_SIDE: u32 = 2048;

/// Something that a [`Grid`] can find.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GridPoint<T> {
    /// Where it is.
    pub position: Vec2<T>,
    /// Its name in answers, which also breaks ties. No two points should share one.
    pub id: u32,
    /// One bit for each layer that it is on, such as its team. A query names the layers to search.
    pub layers: u32,
}

impl<T> GridPoint<T> {
    /// A point on every layer.
    #[inline]
    pub const fn new(id: u32, position: Vec2<T>) -> Self {
        Self { position, id, layers: u32::MAX }
    }

    /// This point on these layers only.
    #[inline]
    #[must_use]
    pub fn on_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }
}

/// Finds the points that are near a place, or near each other.
///
/// Answers come by rising id, and ties go to the lowest. They never depend on the order in which
/// points were given, the size of the cells, or what the grid held before. So keep it in
/// [`Scratch`](crate::Scratch) and rebuild it in each step, which allocates nothing once warm.
///
/// ```
/// use tickloom::kit::{Aabb, Grid, GridPoint};
/// use tickloom::math::Vec2;
///
/// let map = Aabb::new(Vec2::ZERO, Vec2::splat(100.0));
/// let points = [(7, 40.0), (3, 60.0)].map(|(id, x)| GridPoint::new(id, Vec2::new(x, 50.0)));
/// let mut grid = Grid::default();
/// grid.rebuild(map, 10.0, points);
/// let nearest = grid.nearest(Vec2::splat(50.0), 20.0, u32::MAX);
/// assert_eq!(nearest.map(|point| point.id), Some(3));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Grid<T> {
    layout: Layout,
    cells: Vec<Cell>,
    /// Sorted by cell.
    points: Vec<GridPoint<T>>,
    /// The points as they were given, each with its cell.
    unsorted: Vec<(u32, GridPoint<T>)>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Cell {
    /// Its points run from here to the next cell's start.
    start: u32,
    /// The layers of all its points, so that a search can pass over it.
    layers: u32,
}

/// Maps positions to cells. It only has to keep their order, so `f32` serves every number type.
#[derive(Clone, Copy, Debug, Default)]
struct Layout {
    origin: Vec2<f32>,
    cells_per_unit: Vec2<f32>,
    /// The last column and row.
    last: Vec2<f32>,
    columns: u32,
}

impl Layout {
    fn new<T: Real>(area: Aabb<T>, cell_size: T) -> Self {
        let size = area.size().map(T::to_f32);
        let counts =
            size.map(|side| ((side / cell_size.to_f32()) as u32).clamp(1, MAX_CELLS_PER_SIDE));
        let density = |count: u32, side: f32| if side > 0.0 { count as f32 / side } else { 0.0 };
        Self {
            origin: area.min.map(T::to_f32),
            cells_per_unit: Vec2::new(density(counts.x, size.x), density(counts.y, size.y)),
            last: counts.map(|count| (count - 1) as f32),
            columns: counts.x,
        }
    }

    fn cell_count(&self) -> usize {
        self.columns as usize * (self.last.y as usize + 1)
    }

    /// The column and row of `position`, or of the nearest place inside the area.
    #[inline]
    fn locate<T: Real>(&self, position: Vec2<T>) -> Vec2<u32> {
        let offset = position.map(T::to_f32) - self.origin;
        Vec2::new(
            nearest_index(offset.x * self.cells_per_unit.x, self.last.x),
            nearest_index(offset.y * self.cells_per_unit.y, self.last.y),
        )
    }
}

/// The whole number in `0..=last` that is nearest to `place - 0.5`, and 0 for NaN.
#[inline]
fn nearest_index(place: f32, last: f32) -> u32 {
    // From 2^23 on a float has no fraction, so the sum's low bits are the index. A cast would
    // check the range once more, and this runs for every point on every tick.
    const WHOLE: f32 = (1 << 23) as f32;
    let place = place - 0.5;
    let place = if place > 0.0 { place } else { 0.0 };
    let place = if place < last { place } else { last };
    (place + WHOLE).to_bits() - WHOLE.to_bits()
}

impl<T: Real> Grid<T> {
    /// Replaces all points.
    ///
    /// `area` and `cell_size` only decide the speed: points outside the area are found too. Cells
    /// about as wide as the usual query's radius, or twice that, are fastest.
    pub fn rebuild(
        &mut self,
        area: Aabb<T>,
        cell_size: T,
        points: impl IntoIterator<Item = GridPoint<T>>,
    ) {
        let layout = Layout::new(area, cell_size);
        self.layout = layout;
        self.unsorted.clear();
        self.unsorted.extend(points.into_iter().map(|point| {
            let place = layout.locate(point.position);
            (place.y * layout.columns + place.x, point)
        }));

        // A counting sort. `start` holds first a cell's count, then its end, and at last its start.
        self.cells.clear();
        self.cells.resize(layout.cell_count() + 1, Cell::default());
        let cells = self.cells.as_mut_slice();
        for (cell, point) in &self.unsorted {
            let cell = &mut cells[*cell as usize];
            cell.start += 1;
            cell.layers |= point.layers;
        }
        let mut total = 0;
        for cell in cells.iter_mut() {
            total += cell.start;
            cell.start = total;
        }
        self.points.resize(self.unsorted.len(), GridPoint::default());
        let sorted = self.points.as_mut_slice();
        for &(cell, point) in &self.unsorted {
            let cell = &mut cells[cell as usize];
            cell.start -= 1;
            sorted[cell.start as usize] = point;
        }
    }

    /// The nearest point on any of `layers` that is at most `radius` from `center`. Of equally near
    /// points it is the one with the lowest id.
    #[inline]
    pub fn nearest(&self, center: Vec2<T>, radius: T, layers: u32) -> Option<GridPoint<T>> {
        self.nearest_where(center, radius, layers, |_| true)
    }

    /// As [`nearest`](Self::nearest), among the ids that `accept` agrees to. It is asked about some
    /// of the points, in no promised order.
    #[inline]
    pub fn nearest_where(
        &self,
        center: Vec2<T>,
        radius: T,
        layers: u32,
        accept: impl Fn(u32) -> bool,
    ) -> Option<GridPoint<T>> {
        let mut best: Option<(T::SquaredDistance, &GridPoint<T>)> = None;
        self.search(center, radius, layers, |point, distance_squared| {
            let is_better =
                best.is_none_or(|(least, best)| distance_squared < least || point.id < best.id);
            if is_better && accept(point.id) {
                best = Some((distance_squared, point));
            }
            best.map(|(least, _)| least)
        });
        best.map(|(_, point)| *point)
    }

    /// Fills `ids` with the points on any of `layers` that are at most `radius` from `center`, in
    /// rising order.
    pub fn within(&self, center: Vec2<T>, radius: T, layers: u32, ids: &mut Vec<u32>) {
        ids.clear();
        self.search(center, radius, layers, |point, _| {
            ids.push(point.id);
            None
        });
        ids.sort_unstable();
    }

    /// Fills `pairs` with every two points that are at most `distance` apart and share a layer. Each
    /// pair has its lower id first, and the pairs are in rising order.
    pub fn pairs(&self, distance: T, pairs: &mut Vec<(u32, u32)>) {
        pairs.clear();
        for first in &self.points {
            self.search(first.position, distance, first.layers, |second, _| {
                if first.id < second.id {
                    pairs.push((first.id, second.id));
                }
                None
            });
        }
        pairs.sort_unstable();
    }

    /// Calls `visit` with each point in range and the square of its distance, in any order. If it
    /// returns a square, points beyond that are passed over from then on.
    #[inline]
    fn search<'a>(
        &'a self,
        center: Vec2<T>,
        radius: T,
        layers: u32,
        mut visit: impl FnMut(&'a GridPoint<T>, T::SquaredDistance) -> Option<T::SquaredDistance>,
    ) {
        if self.points.is_empty() {
            return;
        }
        let bounds = Aabb::new(center, center).grown(radius);
        let (low, high) = (self.layout.locate(bounds.min), self.layout.locate(bounds.max));
        let mut limit = T::squared_distance_between([T::ZERO; 2], [radius, T::ZERO]);
        for row in low.y..high.y + 1 {
            let first = row * self.layout.columns;
            for point in self.candidates(first + low.x..first + high.x + 1, layers) {
                let distance_squared =
                    T::squared_distance_between(center.into(), point.position.into());
                // In a crowd neither test can be predicted, but their conjunction is nearly always
                // false. So they share one branch.
                let wanted = select_unpredictable(distance_squared <= limit, layers, 0);
                // A rounded square can pass for a point just outside the bounds. It must not count,
                // since whether its cell is searched depends on the layout.
                if point.layers & wanted != 0 && bounds.contains(point.position) {
                    limit = visit(point, distance_squared).unwrap_or(limit);
                }
            }
        }
    }

    /// The points in a run of cells, less the cells at its ends that have none of `layers`.
    #[inline]
    fn candidates(&self, run: Range<u32>, layers: u32) -> &[GridPoint<T>] {
        let mut wanted =
            run.map(|cell| cell as usize).filter(|&cell| self.cells[cell].layers & layers != 0);
        let Some(first) = wanted.next() else { return &[] };
        let last = wanted.next_back().unwrap_or(first);
        &self.points[self.cells[first].start as usize..self.cells[last + 1].start as usize]
    }
}

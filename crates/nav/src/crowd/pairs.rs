//! Finds the circles that overlap, at a cost that does not grow with the map.

use std::ops::Range;

use tickloom::math::Vec2;

/// The largest radius of each class but the last. Each class has cells of its own, so that one
/// large circle does not widen every search.
const CLASS_RADII: [f32; 3] = [0.3, 0.7, 1.4];
/// The most circles of one row of cells that another is tried against, which bounds the cost of a
/// heap.
const MAX_CANDIDATES: usize = 48;
/// The rows of cells are laid end to end this far apart, and wound round a table that is sized by
/// the number of circles. Cells that meet there are far apart on the map.
const ROW_STRIDE: u32 = 181;
/// Enough that no search meets a cell twice.
const MIN_CELLS: usize = 4096;

#[derive(Clone, Copy, Default)]
pub(super) struct Circle {
    pub center: Vec2<f32>,
    pub radius: f32,
    pub id: u32,
}

#[derive(Default)]
pub(super) struct Pairs {
    classes: [Cells; CLASS_RADII.len() + 1],
    found: Found,
}

impl Pairs {
    /// Adds a circle to the next search.
    #[inline]
    pub fn insert(&mut self, circle: Circle) {
        let class = CLASS_RADII.iter().filter(|&&radius| circle.radius > radius).count();
        self.classes[class].added.push(circle);
    }

    /// The ids of every two circles that overlap, roughly row by row. The circles are forgotten.
    pub fn find(&mut self) -> &[[u32; 2]] {
        self.found.count = 0;
        self.classes.iter_mut().for_each(Cells::sort);
        for (class, cells) in self.classes.iter().enumerate() {
            for (place, circle) in cells.sorted.iter().enumerate() {
                cells.after(place, |others| self.found.test(circle, others));
            }
            for smaller in self.classes[..class].iter().filter(|it| !it.sorted.is_empty()) {
                for circle in &cells.sorted {
                    smaller.around(circle, |others| self.found.test(circle, others));
                }
            }
        }
        &self.found.pairs[..self.found.count]
    }
}

#[derive(Default)]
struct Found {
    pairs: Vec<[u32; 2]>,
    count: usize,
}

impl Found {
    /// Every pair is written and only those that overlap are counted, which needs no branch.
    #[inline(always)]
    fn test(&mut self, circle: &Circle, others: &[Circle]) {
        if self.pairs.len() < self.count + MAX_CANDIDATES {
            self.pairs.resize(2 * self.count + MAX_CANDIDATES, [0; 2]);
        }
        let (room, mut count) = (&mut self.pairs[self.count..][..MAX_CANDIDATES], 0);
        for other in others.iter().take(MAX_CANDIDATES) {
            let apart = circle.radius + other.radius;
            room[count] = [circle.id, other.id];
            count += usize::from(circle.center.distance_squared(other.center) < apart * apart);
        }
        self.count += count;
    }
}

/// Circles sorted by square cells, which are as wide as the largest of them.
#[derive(Default)]
struct Cells {
    added: Vec<Circle>,
    sorted: Vec<Circle>,
    /// Where each cell starts in `sorted`, and where the last one ends.
    starts: Vec<u32>,
    largest: f32,
    per_tile: f32,
    mask: u32,
}

impl Cells {
    /// Takes in the circles that were added, with a counting sort.
    fn sort(&mut self) {
        self.sorted.resize(self.added.len(), Circle::default());
        if self.added.is_empty() {
            return;
        }
        let cells = (2 * self.added.len()).next_power_of_two().max(MIN_CELLS);
        let larger = |largest, it: &Circle| if it.radius > largest { it.radius } else { largest };
        self.largest = self.added.iter().fold(0.0, larger);
        (self.per_tile, self.mask) = (0.5 / self.largest, cells as u32 - 1);

        self.starts.clear();
        self.starts.resize(cells + 1, 0);
        for circle in &self.added {
            let cell = self.cell(self.locate(circle.center));
            self.starts[cell as usize] += 1;
        }
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        while let Some(circle) = self.added.pop() {
            let cell = self.cell(self.locate(circle.center)) as usize;
            self.starts[cell] -= 1;
            self.sorted[self.starts[cell] as usize] = circle;
        }
    }

    /// Visits half of the neighbours of the circle at `place`, so that each pair is met once: the
    /// rest of its cell, the next cell, and the three cells below.
    #[inline(always)]
    fn after(&self, place: usize, mut visit: impl FnMut(&[Circle])) {
        let cell = self.cell(self.locate(self.sorted[place].center));
        let below = (cell + ROW_STRIDE - 1) & self.mask;
        self.visit(place + 1, cell..cell + 2, &mut visit);
        self.visit(self.starts[below as usize] as usize, below..below + 3, &mut visit);
    }

    /// Visits all cells that may hold a circle which overlaps `circle`.
    #[inline(always)]
    fn around(&self, circle: &Circle, mut visit: impl FnMut(&[Circle])) {
        let range = Vec2::splat(circle.radius + self.largest);
        let (low, high) = (self.locate(circle.center - range), self.locate(circle.center + range));
        for y in low.y..high.y + 1 {
            let first = self.cell(Vec2::new(low.x, y));
            let cells = first..first + high.x - low.x + 1;
            self.visit(self.starts[first as usize] as usize, cells, &mut visit);
        }
    }

    /// Visits the circles from `place` to the end of `cells`, which may wind round the table.
    #[inline(always)]
    fn visit(&self, mut place: usize, cells: Range<u32>, visit: &mut impl FnMut(&[Circle])) {
        if cells.end > self.mask {
            visit(&self.sorted[place..]);
            place = 0;
        }
        visit(&self.sorted[place..self.starts[(cells.end & self.mask) as usize] as usize]);
    }

    #[inline]
    fn locate(&self, point: Vec2<f32>) -> Vec2<u32> {
        point.map(|coordinate| u32::from((coordinate * self.per_tile) as u16))
    }

    #[inline]
    fn cell(&self, at: Vec2<u32>) -> u32 {
        (at.y * ROW_STRIDE + at.x) & self.mask
    }
}

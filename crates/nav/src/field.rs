//! Flow fields: the cheapest way to one goal from every tile.

use std::sync::Arc;

use crate::terrain::Layer;
use crate::tile::STEPS;
use crate::{Size, Terrain, Tile};

/// The cost of a straight and of a diagonal step. Their ratio is √2 to within 2 parts in a million.
const STRAIGHT: u32 = 408;
const DIAGONAL: u32 = 577;
/// A tile's label is its cost, above this many bits that give its step as a place in [`STEPS`].
const STEP_BITS: u32 = 3;
/// The labels of a band span the cost of the cheapest step, so no tile leads to one of its own band.
const BAND: u32 = STRAIGHT << STEP_BITS;
/// More bands than the costliest step spans.
const QUEUES: usize = 512;
/// A label in a later band could overflow when a step is added.
const MAX_BANDS: u32 = u32::MAX / BAND - QUEUES as u32;
/// The bit in which the places of two opposite [`STEPS`] differ.
const BACK: u32 = 2;

/// The cheapest way to one goal from every tile, on the terrain as it was when the field was made.
///
/// A [`Crowd`](crate::Crowd) makes and caches its own. This type is for movement or maps of influence
/// that you write yourself. Steps cost what they do for a [`Pathfinder`](crate::Pathfinder).
///
/// ```
/// use tickloom_nav::{FlowField, Ground, Size, Terrain, Tile};
///
/// let terrain = Terrain::from_fn(20, 20, |_| Ground::OPEN)?;
/// let field = FlowField::new(&terrain, Tile::new(3, 3), Size::One);
/// assert_eq!(field.next(Tile::new(9, 3)), Some(Tile::new(8, 3)));
/// assert_eq!(field.cost(Tile::new(9, 3)), Some(6.0));
/// # Ok::<(), tickloom_nav::TerrainError>(())
/// ```
pub struct FlowField {
    layer: Arc<Layer>,
    goal: Tile,
    /// The complement of each tile's label, so that untouched memory means "not reached".
    labels: Vec<u32>,
    /// The tiles that have been reached and not yet expanded, by band, in a ring.
    queues: Vec<Vec<u32>>,
    queued: usize,
    /// The work that each finished band took. Dial's algorithm finishes them outward from the goal.
    work: Vec<u32>,
}

impl FlowField {
    /// Works out the whole field. If the unit does not fit at `goal`, no tile has a way.
    pub fn new(terrain: &Terrain, goal: Tile, size: Size) -> Self {
        let mut field = Self::begin(Arc::clone(terrain.layer(size)), goal);
        field.finish(u32::MAX);
        field
    }

    /// The neighbour to step to. `None` at the goal, and where there is no way.
    #[inline]
    pub fn next(&self, tile: Tile) -> Option<Tile> {
        let label = self.label(tile, self.bands()).filter(|_| tile != self.goal)?;
        Some(tile.offset(STEPS[label as usize % STEPS.len()]))
    }

    /// The cost of the way from `tile`, if there is one.
    #[inline]
    pub fn cost(&self, tile: Tile) -> Option<f32> {
        self.cost_within(tile, self.bands())
    }

    /// The place in [`STEPS`] of the step from the tile at `index`, which lies in a finished band.
    /// `None` at the goal. A straight step is preferred to a diagonal one that is as good on `layer`, unless
    /// `prefers_diagonal` is set.
    #[inline]
    pub(crate) fn step_from(
        &self,
        layer: &Layer,
        index: usize,
        prefers_diagonal: bool,
    ) -> Option<usize> {
        let label = !self.labels[index];
        let mut best = label as usize % STEPS.len();
        if prefers_diagonal {
            for diagonal in [4 + best % 4, 4 + (best + 3) % 4] {
                let neighbor = layer.neighbor(index, STEPS[diagonal]);
                let cost = DIAGONAL * u32::from(layer.cost_of_open(neighbor));
                let is_as_good = (!self.labels[neighbor] >> STEP_BITS) + cost == label >> STEP_BITS;
                if is_as_good & (layer.exits(index) >> diagonal & 1 == 1) {
                    best = diagonal;
                }
            }
        }
        (label > 0).then_some(best)
    }

    /// A field with no band finished.
    pub(crate) fn begin(layer: Arc<Layer>, goal: Tile) -> Self {
        let (mut labels, mut queues) = (vec![0; layer.costs.len()], vec![Vec::new(); QUEUES]);
        if layer.is_open(goal) {
            labels[layer.index(goal)] = !0;
            queues[0].push(layer.index(goal) as u32);
        }
        Self { queued: queues[0].len(), layer, goal, labels, queues, work: Vec::new() }
    }

    /// Finishes the first `bands` bands, or all that there are.
    pub(crate) fn finish(&mut self, bands: u32) {
        while self.bands() < bands.min(MAX_BANDS) && self.queued > 0 {
            self.expand_band();
        }
    }

    /// The work that a band takes, whether or not it had been done. `None` past the last band.
    pub(crate) fn work_of(&mut self, band: u32) -> Option<u32> {
        self.finish(band.saturating_add(1));
        self.work.get(band as usize).copied()
    }

    /// The cost from `tile`, if it lies in the first `bands` bands, which must be finished.
    #[inline]
    pub(crate) fn cost_within(&self, tile: Tile, bands: u32) -> Option<f32> {
        Some((self.label(tile, bands)? >> STEP_BITS) as f32 / STRAIGHT as f32)
    }

    fn bands(&self) -> u32 {
        self.work.len() as u32
    }

    #[inline]
    fn label(&self, tile: Tile, bands: u32) -> Option<u32> {
        Some(!self.labels[self.layer.index(tile)])
            .filter(|label| label / BAND < bands.min(MAX_BANDS))
    }

    fn expand_band(&mut self) {
        let band = self.bands();
        let mut tiles = std::mem::take(&mut self.queues[band as usize % QUEUES]);
        let (layer, labels) = (&*self.layer, &mut self.labels[..]);
        let offsets = STEPS.map(|step| layer.neighbor(0, step));
        let can_prune = layer.is_uniform() && band > 0;
        for index in tiles.iter().map(|&index| index as usize) {
            let label = !labels[index];
            if label < band * BAND {
                continue;
            }
            let cost = u32::from(layer.cost_of_open(index));
            let mut places = layer.exits(index);
            if can_prune {
                places &=
                    ONWARD[label as usize % STEPS.len()][usize::from(layer.surroundings[index])];
            }
            while places != 0 {
                let place = places.trailing_zeros() as usize % STEPS.len();
                places &= places - 1;
                let length = if place < 4 { STRAIGHT } else { DIAGONAL };
                let offer =
                    ((label >> STEP_BITS) + length * cost) << STEP_BITS | place as u32 ^ BACK;
                let neighbor = index.wrapping_add(offsets[place]);
                let known = !labels[neighbor];
                if offer < known {
                    labels[neighbor] = !offer;
                    if offer / BAND != known / BAND {
                        self.queues[(offer / BAND) as usize % QUEUES].push(neighbor as u32);
                        self.queued += 1;
                    }
                }
            }
        }
        self.queued -= tiles.len();
        self.work.push(1 + tiles.len() as u32);
        // The queue that is first written next takes over the memory.
        tiles.clear();
        let heir = &mut self.queues[(band as usize + 3) % QUEUES];
        if heir.is_empty() {
            *heir = tiles;
        }
    }
}

/// [`onward`] for every step and all surroundings.
static ONWARD: [[u8; 256]; STEPS.len()] = {
    let (mut table, mut entry) = ([[0; 256]; STEPS.len()], 0);
    while entry < 256 * STEPS.len() {
        table[entry / 256][entry % 256] = onward(entry / 256, entry as u8);
        entry += 1;
    }
    table
};

/// The steps by which a field must grow from a tile whose own step is `back`, where all tiles cost
/// the same. As in a jump point search, every other neighbour has a way as short without this tile.
const fn onward(back: usize, surroundings: u8) -> u8 {
    // Diagonal 4 + n lies between the straight steps n and n + 1.
    let [back_bit, left, ahead, right] =
        [1 << (back % 4), 1 << ((back + 1) % 4), 1 << ((back + 2) % 4), 1 << ((back + 3) % 4)];
    if back >= 4 {
        return ahead | ahead << 4 | right;
    }
    // A straight way turns off only round the end of a wall.
    let mut steps = ahead;
    if surroundings & back_bit << 4 == 0 {
        steps |= left | left << 4;
    }
    if surroundings & right << 4 == 0 {
        steps |= right | ahead << 4;
    }
    steps
}

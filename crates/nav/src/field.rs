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
/// For each of [`STEPS`], the place of the one that undoes it.
const BACK: [u32; 8] = [2, 3, 0, 1, 6, 7, 4, 5];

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
/// # Ok::<(), tickloom_nav::SizeError>(())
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
        let layer = &*self.layer;
        for index in tiles.iter().map(|&index| index as usize) {
            let label = !self.labels[index];
            if label / BAND != band {
                continue;
            }
            for (place, step) in STEPS.into_iter().enumerate() {
                let length = if place < 4 { STRAIGHT } else { DIAGONAL };
                let cost = (label >> STEP_BITS) + length * u32::from(layer.costs[index]);
                let (neighbor, offer) =
                    (layer.neighbor(index, step), cost << STEP_BITS | BACK[place]);
                let known = !self.labels[neighbor];
                if offer < known && layer.allows(index, step) {
                    self.labels[neighbor] = !offer;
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

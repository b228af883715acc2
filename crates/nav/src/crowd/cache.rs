//! The tiles of a crowd's flow fields, which are no part of the state.

use crate::terrain::Version;
use crate::{FlowField, Size, Terrain, Tile};

/// How many fields that no route uses are kept for a rollback, and for how many steps.
const MAX_SPARE: usize = 32;
const SPARE_STEPS: u32 = 256;

/// All that a field depends on.
#[derive(PartialEq)]
struct Key {
    target: Tile,
    size: Size,
    digest: u64,
}

struct Entry {
    key: Key,
    field: FlowField,
    idle_steps: u32,
}

/// A field in here may have grown farther than the state says, in a step that was rolled back. So
/// whoever reads one says how many bands of it to see.
#[derive(Default)]
pub(super) struct Cache {
    entries: Vec<Entry>,
}

/// A field's place in the cache, until the next [`Cache::age`].
#[derive(Clone, Copy, Default)]
pub(super) struct Place(usize);

impl Cache {
    /// Finds or begins the field for a version that the terrain remembers.
    pub fn open(&mut self, terrain: &Terrain, version: Version, target: Tile, size: Size) -> Place {
        let key = Key { target, size, digest: version.digest };
        let place = self.entries.iter().position(|entry| entry.key == key).unwrap_or_else(|| {
            let field = FlowField::begin(terrain.layer_at(version, size), target);
            self.entries.push(Entry { key, field, idle_steps: 0 });
            self.entries.len() - 1
        });
        self.entries[place].idle_steps = 0;
        Place(place)
    }

    #[inline]
    pub fn field(&mut self, place: Place) -> &mut FlowField {
        &mut self.entries[place.0].field
    }

    /// Ends a step, and drops the fields that have been out of use for longest.
    pub fn age(&mut self) {
        self.entries.sort_by_key(|entry| entry.idle_steps);
        let in_use = self.entries.partition_point(|entry| entry.idle_steps == 0);
        self.entries.truncate(in_use + MAX_SPARE);
        self.entries.retain_mut(|entry| {
            entry.idle_steps += 1;
            entry.idle_steps <= SPARE_STEPS
        });
    }
}

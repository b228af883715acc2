//! Text files with a hash or a readable state for each tick, by which two builds are compared.
//!
//! ```text
//! tickloom hashes 1          tickloom states 1
//! game dice v1               game dice v1
//! algorithm xxh3             algorithm xxh3
//! 0 3f1c09a2b7d4e655         tick 0
//! 1 b02e77c1d9a04f13         scores.len() = 1
//!                            scores[0] = 0
//!                            hash 3f1c09a2b7d4e655
//! ```

mod read;
mod write;

use std::collections::{BTreeMap, BTreeSet};

pub use self::read::HistoryError;
pub use self::write::HistoryWriter;
use crate::Tick;
use crate::state::{ABSENT, Difference, HashAlgorithm};

const VERSION: u32 = 1;
/// How many fields of two state logs are listed before the rest are only counted.
const MAX_FIELDS: usize = 40;

/// What a history holds for each tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HistoryKind {
    /// A hash history: one hash.
    Hashes(HashAlgorithm),
    /// A state log: the fields that changed since the tick before, and the XXH3 hash.
    States,
}

impl HistoryKind {
    fn algorithm(self) -> HashAlgorithm {
        match self {
            Self::Hashes(algorithm) => algorithm,
            Self::States => HashAlgorithm::Xxh3,
        }
    }
}

/// A hash history or a state log, as a [`HistoryWriter`] wrote it.
#[derive(Clone, Debug)]
pub struct History {
    kind: HistoryKind,
    game: String,
    /// By rising tick.
    entries: Vec<Entry>,
    is_cut: bool,
}

#[derive(Clone, Debug)]
struct Entry {
    tick: Tick,
    hash: String,
    /// Paths and their new values.
    changes: Vec<(String, String)>,
}

/// How two histories compare on the ticks that both hold.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// On how many ticks they are equal before they part.
    pub equal_ticks: usize,
    /// The last of those.
    pub last_equal: Option<Tick>,
    /// The first tick on which they differ, if there is one.
    pub parts_at: Option<Tick>,
    /// The fields that differ on that tick. Only two state logs can tell.
    pub fields: Vec<Difference>,
}

/// Why two histories say nothing about each other.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Incomparable {
    /// They hold different kinds of hash.
    #[error("one holds {0} hashes and the other {1}; write both with the same algorithm")]
    Algorithms(HashAlgorithm, HashAlgorithm),
    /// No tick is in both.
    #[error("they have no tick in common")]
    NoCommonTick,
}

impl History {
    /// Whether it holds hashes or states.
    pub fn kind(&self) -> HistoryKind {
        self.kind
    }

    /// The game and version that wrote it, like `dice v1`.
    pub fn game(&self) -> &str {
        &self.game
    }

    /// The ticks that it holds, rising.
    pub fn ticks(&self) -> impl DoubleEndedIterator<Item = Tick> + ExactSizeIterator {
        self.entries.iter().map(|entry| entry.tick)
    }

    /// Whether the file ends in the middle of a tick, which is then left out.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// Finds the first tick, and the fields, at which this history (left) and `other` part.
    pub fn compare(&self, other: &Self) -> Result<Comparison, Incomparable> {
        let algorithms = (self.kind.algorithm(), other.kind.algorithm());
        if algorithms.0 != algorithms.1 {
            return Err(Incomparable::Algorithms(algorithms.0, algorithms.1));
        }
        let has_fields = self.kind == HistoryKind::States && other.kind == HistoryKind::States;
        let (mut left, mut right) = (Cursor::new(self), Cursor::new(other));
        let mut comparison =
            Comparison { equal_ticks: 0, last_equal: None, parts_at: None, fields: Vec::new() };
        let mut touched = Vec::new();
        for tick in self.ticks() {
            let hashes = (left.go_to(tick, &mut touched), right.go_to(tick, &mut touched));
            let (Some(left_hash), Some(right_hash)) = hashes else { continue };
            if has_fields {
                comparison.fields = differences(&touched, &left, &right);
            }
            if left_hash != right_hash || !comparison.fields.is_empty() {
                return Ok(Comparison { parts_at: Some(tick), ..comparison });
            }
            touched.clear();
            comparison.equal_ticks += 1;
            comparison.last_equal = Some(tick);
        }
        if comparison.equal_ticks == 0 { Err(Incomparable::NoCommonTick) } else { Ok(comparison) }
    }
}

/// The fields of a history at some tick.
struct Cursor<'a> {
    ahead: &'a [Entry],
    values: BTreeMap<&'a str, &'a str>,
}

impl<'a> Cursor<'a> {
    fn new(history: &'a History) -> Self {
        Self { ahead: &history.entries, values: BTreeMap::new() }
    }

    /// Applies the changes up to `tick`, and returns its hash if the history holds that very tick.
    fn go_to(&mut self, tick: Tick, touched: &mut Vec<&'a str>) -> Option<&'a str> {
        let (passed, ahead) =
            self.ahead.split_at(self.ahead.partition_point(|entry| entry.tick <= tick));
        self.ahead = ahead;
        for (path, value) in passed.iter().flat_map(|entry| &entry.changes) {
            self.values.insert(path, value);
            touched.push(path);
        }
        passed.last().filter(|entry| entry.tick == tick).map(|entry| &*entry.hash)
    }

    fn value(&self, path: &str) -> &'a str {
        self.values.get(path).unwrap_or(&ABSENT)
    }
}

/// All other fields were equal on the last common tick, and have not changed.
fn differences(touched: &[&str], left: &Cursor<'_>, right: &Cursor<'_>) -> Vec<Difference> {
    let mut listed = BTreeSet::new();
    let mut different = (touched.iter())
        .filter(|path| left.value(path) != right.value(path) && listed.insert(**path))
        .map(|path| Difference::new(path, left.value(path), right.value(path)));
    let mut fields: Vec<_> = different.by_ref().take(MAX_FIELDS).collect();
    let unlisted = different.count();
    fields.extend((unlisted > 0).then(|| Difference::summary("", unlisted)));
    fields
}

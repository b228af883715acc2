//! Which bytes of a stream have arrived, as either end knows it.

use std::ops::Range;

/// The most separate runs of bytes that are kept beyond a gap.
const MAX_RUNS: usize = 512;

/// A stream's beginning, and some runs of bytes after it.
#[derive(Debug, Default)]
pub(super) struct Runs {
    whole: u64,
    /// Sorted, and touching neither the beginning nor each other.
    beyond: Vec<Range<u64>>,
}

impl Runs {
    /// The end of the beginning: no byte before it is missing.
    pub(super) fn whole(&self) -> u64 {
        self.whole
    }

    pub(super) fn has_gap(&self) -> bool {
        !self.beyond.is_empty()
    }

    pub(super) fn covers(&self, range: &Range<u64>) -> bool {
        range.end <= self.whole || {
            let index = self.beyond.partition_point(|run| run.end < range.end);
            self.beyond.get(index).is_some_and(|run| run.start <= range.start)
        }
    }

    /// Adds `range`, and returns the run that it has become part of. An empty range is left out,
    /// and so is one that would make too many runs.
    pub(super) fn insert(&mut self, range: Range<u64>) -> Option<Range<u64>> {
        if range.is_empty() {
            return None;
        }
        let first = self.beyond.partition_point(|run| run.end < range.start);
        let last = self.beyond.partition_point(|run| run.start <= range.end);
        let touched = &self.beyond[first..last];
        let start = touched.first().map_or(range.start, |run| run.start.min(range.start));
        let end = touched.last().map_or(range.end, |run| run.end.max(range.end));

        if start <= self.whole {
            self.beyond.drain(..last);
            self.whole = self.whole.max(end);
            return Some(0..self.whole);
        }
        if touched.is_empty() && self.beyond.len() == MAX_RUNS {
            return None;
        }
        self.beyond.drain(first..last);
        self.beyond.insert(first, start..end);
        Some(start..end)
    }
}

//! Remembers which rows of a column were written since it was last saved.

/// The rows that may differ from the last save: those marked, and all from `tracked` on.
///
/// A column that is never saved tracks no rows, so marking it costs no memory.
#[derive(Default)]
pub(super) struct Marks {
    tracked: usize,
    /// A bit for each tracked row. Bits past `tracked` mean nothing.
    words: Vec<u64>,
}

impl Marks {
    pub const fn new() -> Self {
        Self { tracked: 0, words: Vec::new() }
    }

    /// Starts over, with `length` rows that are all unwritten.
    pub fn reset(&mut self, length: usize) {
        self.tracked = length;
        self.words.clear();
        self.words.resize(length.div_ceil(64), 0);
    }

    #[inline]
    pub fn mark(&mut self, row: usize) {
        if let Some(word) = self.words.get_mut(row / 64) {
            *word |= 1 << (row % 64);
        }
    }

    /// Counts `row` and all after it as written.
    #[inline]
    pub fn mark_from(&mut self, row: usize) {
        self.tracked = self.tracked.min(row);
        self.words.truncate(self.tracked.div_ceil(64));
    }

    pub fn tracked(&self) -> usize {
        self.tracked
    }

    pub fn is_marked(&self, row: usize) -> bool {
        (self.words[row / 64] >> (row % 64)) & 1 == 1
    }

    /// Gives up on single rows if so many were written that one bulk copy is cheaper.
    pub fn simplify(&mut self) {
        let marked: usize = self.words.iter().map(|word| word.count_ones() as usize).sum();
        if marked > self.tracked / 4 {
            self.mark_from(0);
        }
    }

    /// The marked rows before `tracked`, in order.
    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = usize> + Clone {
        let (mut words, mut word, mut end) = (self.words.iter(), 0_u64, 0);
        std::iter::from_fn(move || {
            while word == 0 {
                (word, end) = (*words.next()?, end + 64);
            }
            let row = end - 64 + word.trailing_zeros() as usize;
            word &= word - 1;
            (row < self.tracked).then_some(row)
        })
    }
}

/// Pairs each of `rows` with the one a few places later, which is then worth prefetching: written
/// rows are scattered, and seldom in the cache.
#[inline]
pub(super) fn with_lookahead(
    rows: impl Iterator<Item = usize> + Clone,
) -> impl Iterator<Item = (usize, usize)> {
    let mut later = rows.clone().skip(8);
    rows.map(move |row| (row, later.next().unwrap_or(row)))
}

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

    /// Visits the marked rows before `tracked`, in order.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(usize)) {
        for (position, mut word) in self.words.iter().copied().enumerate() {
            while word != 0 {
                let row = position * 64 + word.trailing_zeros() as usize;
                if row < self.tracked {
                    visit(row);
                }
                word &= word - 1;
            }
        }
    }
}

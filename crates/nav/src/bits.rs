//! One bit for each tile, in rows that can be read many tiles at a time.

use tickloom::State;

/// How many tiles of a row one read gives: a word, less the bits before the first tile in its byte.
pub(crate) const WINDOW: i32 = 57;
/// The clear bits before and after each row, so that a window may hang over either end.
const MARGIN: i32 = 64;

/// Rows of bits, with a clear row above and below them.
#[derive(Clone, Debug, Default, PartialEq, Eq, State)]
pub(crate) struct BitRows {
    bytes_per_row: u16,
    bytes: Vec<u8>,
}

impl BitRows {
    pub fn new(width: u16, height: u16) -> Self {
        let mut rows = Self::default();
        rows.fit(width, height);
        rows
    }

    /// Takes this size. Clears all bits, unless it had that size.
    pub fn fit(&mut self, width: u16, height: u16) {
        let bytes_per_row = width.div_ceil(8) + 2 * MARGIN as u16 / 8;
        let length = usize::from(bytes_per_row) * (usize::from(height) + 2);
        if (self.bytes_per_row, self.bytes.len()) != (bytes_per_row, length) {
            *self = Self { bytes_per_row, bytes: vec![0; length] };
        }
    }

    pub fn clear(&mut self) {
        self.bytes.fill(0);
    }

    /// The byte that holds a bit, and the bit's place in it.
    #[inline]
    fn locate(&self, x: i32, y: i32) -> (usize, u32) {
        let bit = (x + MARGIN) as usize;
        ((y + 1) as usize * usize::from(self.bytes_per_row) + bit / 8, bit as u32 % 8)
    }

    /// False anywhere outside the rows.
    #[inline]
    pub fn get(&self, x: u16, y: u16) -> bool {
        let (byte, bit) = self.locate(x.into(), y.into());
        x / 8 + MARGIN as u16 / 8 < self.bytes_per_row
            && self.bytes.get(byte).is_some_and(|byte| byte >> bit & 1 == 1)
    }

    #[inline]
    pub fn set(&mut self, x: u16, y: u16, value: bool) {
        let (byte, bit) = self.locate(x.into(), y.into());
        self.bytes[byte] = self.bytes[byte] & !(1 << bit) | u8::from(value) << bit;
    }

    /// The bits of row `y` from `x` on, lowest first. Only [`WINDOW`] of them are sure to be there.
    #[inline]
    pub fn window(&self, x: i32, y: i32) -> u64 {
        let (byte, bit) = self.locate(x, y);
        u64::from_le_bytes(self.bytes[byte..byte + 8].try_into().expect("eight bytes")) >> bit
    }

    /// The bits of row `y` from `x` backward, highest first.
    #[inline]
    pub fn window_back(&self, x: i32, y: i32) -> u64 {
        let (byte, bit) = self.locate(x, y);
        u64::from_le_bytes(self.bytes[byte - 7..=byte].try_into().expect("eight bytes"))
            << (7 - bit)
    }

    /// Sets the bits that are set in `window`, which is laid out as [`Self::window`] gives it.
    #[inline]
    pub fn insert(&mut self, x: i32, y: i32, window: u64) {
        let (byte, bit) = self.locate(x, y);
        let word: &mut [u8; 8] = (&mut self.bytes[byte..byte + 8]).try_into().expect("eight bytes");
        *word = (u64::from_le_bytes(*word) | window << bit).to_le_bytes();
    }

    /// Sets the bits that are set in `other`, which has the same size.
    pub fn insert_all(&mut self, other: &Self) {
        self.bytes.iter_mut().zip(&other.bytes).for_each(|(own, other)| *own |= other);
    }
}

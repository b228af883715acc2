//! Cuts an encoded state into pieces that are compressed one by one, and puts it together again.
//!
//! No piece depends on another. So neither end stops for long to work, a relay can pass each on as it
//! is, and a transfer can go on from any of them.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_slice_iter_to_slice;
use twox_hash::XxHash3_64;

use crate::codec::{Wire, WireError, wire_struct};

/// The bytes of a state in each piece but the last.
pub const PIECE_BYTES: usize = 32 * 1024;
/// What DEFLATE may add to bytes that it cannot compress.
const MAX_GROWTH: usize = 1024;
/// A piece is padded so that it unpacks to no more than this many times its size. DEFLATE alone
/// reaches 1,000, and would let a sender claim far more memory than it pays for.
const MAX_RATIO: usize = 64;
/// The quickest level, since a donor compresses between its frames.
const LEVEL: u8 = 1;

/// One piece of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece<'a> {
    /// The bytes of the whole state.
    pub size: u64,
    /// Its place. A piece with the index 0 begins a state afresh.
    pub index: u32,
    /// Its bytes, as a raw DEFLATE stream, and any padding.
    pub packed: &'a [u8],
}

impl Piece<'_> {
    /// Whether no more follow.
    pub fn is_last(&self) -> bool {
        (u64::from(self.index) + 1) * PIECE_BYTES as u64 >= self.size
    }
}

impl<'a> Wire<'a> for Piece<'a> {
    fn put(&self, out: &mut Vec<u8>) {
        self.size.put(out);
        self.index.put(out);
        self.packed.put(out);
    }

    fn take(input: &mut &'a [u8]) -> Result<Self, WireError> {
        Ok(Self { size: Wire::take(input)?, index: Wire::take(input)?, packed: Wire::take(input)? })
    }
}

/// How far a transfer has come. It names the bytes so far, so two states are never spliced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    /// How many pieces there have been.
    pub pieces: u32,
    digest: u64,
}

wire_struct!(Mark { pieces, digest });

impl Mark {
    /// The mark after the next `bytes` of a state of `size`.
    fn after(self, size: usize, bytes: &[u8]) -> Self {
        let seed = if self.pieces == 0 { size as u64 } else { self.digest };
        Self { pieces: self.pieces + 1, digest: XxHash3_64::oneshot_with_seed(seed, bytes) }
    }
}

/// Hands out the pieces of a state.
#[derive(Debug)]
pub struct Packer {
    state: Vec<u8>,
    next: u32,
    packed: Vec<u8>,
    /// All its pieces, if they have been compressed ahead.
    ahead: Vec<Vec<u8>>,
}

impl Packer {
    /// Begins with the first piece of `state`.
    pub fn new(state: Vec<u8>) -> Self {
        Self { state, next: 0, packed: Vec::new(), ahead: Vec::new() }
    }

    /// The whole state.
    pub fn state(&self) -> &[u8] {
        &self.state
    }

    /// Compresses every piece now, for a caller that has the time.
    pub fn pack_ahead(&mut self) {
        self.ahead = self.state.chunks(PIECE_BYTES).map(compress).collect();
    }

    /// Goes on after `mark`, if that lies inside this state. Returns whether it does.
    pub fn seek(&mut self, mark: Mark) -> bool {
        let (size, pieces) = (self.state.len(), self.state.chunks(PIECE_BYTES));
        let is_inside = (1..pieces.len()).contains(&(mark.pieces as usize)) && {
            let before = pieces.take(mark.pieces as usize);
            before.fold(Mark::default(), |mark, bytes| mark.after(size, bytes)) == mark
        };
        if is_inside {
            self.next = mark.pieces;
        }
        is_inside
    }

    /// Compresses the next piece, if there is one.
    pub fn pack(&mut self) -> Option<Piece<'_>> {
        let index = self.next;
        let bytes = self.state.chunks(PIECE_BYTES).nth(index as usize)?;
        self.packed = self.ahead.get(index as usize).cloned().unwrap_or_else(|| compress(bytes));
        self.next += 1;
        Some(Piece { size: self.state.len() as u64, index, packed: &self.packed })
    }
}

fn compress(bytes: &[u8]) -> Vec<u8> {
    let mut packed = compress_to_vec(bytes, LEVEL);
    packed.resize(packed.len().max(bytes.len() / MAX_RATIO), 0);
    packed
}

/// Collects the pieces of a state. It holds only what has arrived, whatever size they claim.
#[derive(Debug, Default)]
pub struct Unpacker {
    state: Vec<u8>,
    size: usize,
    mark: Mark,
}

impl Unpacker {
    /// Takes the next piece of a state of at most `max_bytes`. After an error, only a first piece
    /// will do.
    pub fn unpack(&mut self, piece: Piece<'_>, max_bytes: usize) -> Result<(), WireError> {
        let Self { mut state, mut size, mut mark } = std::mem::take(self);
        if piece.size > max_bytes as u64 {
            return Err(WireError::Invalid("the size of a state"));
        }
        if piece.index == 0 {
            (state, size, mark) = (Vec::new(), piece.size as usize, Mark::default());
        }
        let (start, length) = (state.len(), PIECE_BYTES.min(size - state.len()));
        if (piece.index, piece.size) != (mark.pieces, size as u64) || length == 0 {
            return Err(WireError::Invalid("the order of a state's pieces"));
        }
        state.resize(start + length, 0);
        let (bytes, packed) = (&mut state[start..], std::iter::once(piece.packed));
        if !(length / MAX_RATIO..=length + MAX_GROWTH).contains(&piece.packed.len())
            || decompress_slice_iter_to_slice(bytes, packed, false, true) != Ok(length)
        {
            return Err(WireError::Invalid("a piece of a state"));
        }
        *self = Self { mark: mark.after(size, bytes), state, size };
        Ok(())
    }

    /// How far it has come.
    pub fn mark(&self) -> Mark {
        self.mark
    }

    /// The bytes so far.
    pub fn bytes(&self) -> &[u8] {
        &self.state
    }

    /// The share of the state that has arrived.
    pub fn share(&self) -> f32 {
        self.state.len() as f32 / self.size.max(1) as f32
    }

    /// Takes the state out, once it is whole.
    pub fn take_whole(&mut self) -> Option<Vec<u8>> {
        (self.size > 0 && self.state.len() == self.size).then(|| std::mem::take(self).state)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Bytes that no compression shrinks.
    fn noise(seed: u64, size: usize) -> Vec<u8> {
        let word = |at: u64| XxHash3_64::oneshot_with_seed(seed, &at.to_le_bytes()).to_le_bytes();
        (0..).flat_map(word).take(size).collect()
    }

    /// Moves up to `count` pieces, and returns their packed bytes.
    fn pass(from: &mut Packer, to: &mut Unpacker, count: usize) -> usize {
        let mut pass_one = || {
            let piece = from.pack()?;
            to.unpack(piece, usize::MAX).unwrap();
            assert_eq!(piece.is_last(), to.share() == 1.0);
            Some(piece.packed.len())
        };
        std::iter::from_fn(&mut pass_one).take(count).sum()
    }

    #[test]
    fn state_of_any_size_arrives_whole_and_noise_hardly_grows() {
        for size in [1, 4, PIECE_BYTES - 1, PIECE_BYTES, PIECE_BYTES + 1, 5 * PIECE_BYTES] {
            for (state, most) in [(noise(1, size), size + size / 500), (vec![7; size], size / 50)] {
                let mut unpacker = Unpacker::default();
                let packed = pass(&mut Packer::new(state.clone()), &mut unpacker, usize::MAX);
                assert!(packed <= most + 16, "{size} became {packed}");
                assert_eq!(unpacker.take_whole(), Some(state));
            }
        }
    }

    #[test]
    fn only_the_same_state_goes_on_from_a_mark() {
        let (state, mut unpacker) = (noise(1, 100_000), Unpacker::default());
        pass(&mut Packer::new(state.clone()), &mut unpacker, 2);
        assert_eq!(unpacker.take_whole(), None);
        for other in [noise(2, 100_000), noise(1, 100_001), noise(1, 50_000)] {
            assert!(!Packer::new(other).seek(unpacker.mark()));
        }
        let mut same = Packer::new(state.clone());
        assert!(same.seek(unpacker.mark()));
        assert!(pass(&mut same, &mut unpacker, usize::MAX) < 35_000);
        assert_eq!(unpacker.take_whole(), Some(state));
    }

    #[test]
    fn piece_that_is_too_big_too_small_damaged_or_out_of_order_is_refused() {
        let zeros = |size| compress_to_vec(&vec![0; size], 9);
        let [bomb, whole, short] = [8 << 20, PIECE_BYTES, 100]
            .map(|size| [zeros(size), vec![0; PIECE_BYTES / MAX_RATIO]].concat());
        let (unpadded, cut) = (zeros(PIECE_BYTES), compress_to_vec(&noise(1, PIECE_BYTES), 9));
        let piece = |size, index, packed| Piece { size, index, packed };
        let refused = [
            piece(1 << 20, 0, &bomb[..]),
            piece(1 << 20, 0, &short),
            piece(1 << 20, 0, &unpadded),
            piece(1 << 20, 0, &cut[..cut.len() / 2]),
            piece(1 << 20, 2, &whole),
            piece(1 << 19, 1, &whole),
            piece(u64::MAX, 0, &whole),
            piece(0, 0, &[3, 0]),
        ];
        for bad in refused {
            let mut unpacker = Unpacker::default();
            unpacker.unpack(piece(1 << 20, 0, &whole), 1 << 20).unwrap();
            assert!(unpacker.unpack(bad, 1 << 20).is_err(), "{} {}", bad.size, bad.index);
            assert!(unpacker.bytes().is_empty());
        }
    }
}

//! Random numbers that live in the state, and so rewind with it.

use std::ops::{Range, RangeInclusive};

use crate::State;

/// A seeded random number generator: PCG32, bit for bit the reference `pcg32_random_r`.
///
/// Keep it in the game's state, so that a rollback rewinds it. It is not cryptographic, and every
/// player's machine can see what it will roll next.
///
/// ```
/// use tickloom::Rng;
///
/// let mut rng = Rng::new(7);
/// let pips = rng.range(1..=6);
/// assert_eq!(pips, Rng::new(7).range(1..=6));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, State)]
// C and C# games hold one in their own memory.
#[repr(C)]
pub struct Rng {
    position: u64,
    stream: u64,
}

impl Rng {
    const MULTIPLIER: u64 = 6_364_136_223_846_793_005;

    /// A generator on stream 0.
    pub fn new(seed: u64) -> Self {
        Self::with_stream(seed, 0)
    }

    /// A generator on one of 2^63 different sequences. The top bit of `stream` is ignored.
    pub fn with_stream(seed: u64, stream: u64) -> Self {
        let mut rng = Self { position: 0, stream: stream & (u64::MAX >> 1) };
        rng.next_u32();
        rng.position = rng.position.wrapping_add(seed);
        rng.next_u32();
        rng
    }

    /// A new, independent generator, whose seed and stream are drawn from this one.
    ///
    /// Give each system its own, and an extra roll for loot no longer changes the weather.
    pub fn fork(&mut self) -> Self {
        Self::with_stream(self.next_u64(), self.next_u64())
    }

    /// 32 random bits.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        let old = self.position;
        self.position = old.wrapping_mul(Self::MULTIPLIER).wrapping_add(self.stream << 1 | 1);
        let mixed = (((old >> 18) ^ old) >> 27) as u32;
        mixed.rotate_right((old >> 59) as u32)
    }

    /// 64 random bits, from two draws: the high half first.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        u64::from(self.next_u32()) << 32 | u64::from(self.next_u32())
    }

    /// A number in `0..bound`, each equally likely.
    ///
    /// # Panics
    ///
    /// If `bound` is 0.
    #[inline]
    #[track_caller]
    pub fn below(&mut self, bound: u32) -> u32 {
        assert!(bound > 0, "there is no number below 0 to draw");
        // Lemire's method: the high half of the product is the answer, and the low half tells
        // whether this is one of the few draws that would favour some answers.
        loop {
            let product = u64::from(self.next_u32()) * u64::from(bound);
            let low = product as u32;
            if low >= bound || low >= bound.wrapping_neg() % bound {
                return (product >> 32) as u32;
            }
        }
    }

    /// A number in `low..high` or `low..=high`, each equally likely. Floats take only `low..high`.
    ///
    /// # Panics
    ///
    /// If the range is empty, or is a range of floats whose width is not finite.
    #[inline]
    #[track_caller]
    pub fn range<T>(&mut self, range: impl SampleRange<T>) -> T {
        range.sample(self)
    }

    /// A multiple of 2^-24 in `0.0..1.0`.
    #[inline]
    pub fn f32(&mut self) -> f32 {
        (self.next_u32() >> 8) as f32 / (1u32 << 24) as f32
    }

    /// A multiple of 2^-53 in `0.0..1.0`.
    #[inline]
    pub fn f64(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// True with the given probability: never at 0 or less (or NaN), always at 1 or more.
    #[inline]
    pub fn chance(&mut self, probability: f32) -> bool {
        self.f32() < probability
    }

    /// Puts `items` in a random order, each order equally likely.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.range(0..=last));
        }
    }

    /// One of `items`, or `None` if there are none.
    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        let last = items.len().checked_sub(1)?;
        items.get(self.range(0..=last))
    }

    /// A number in `0..=span`. The draws depend on the value of `span` and not on the width of the
    /// caller's type, so a range of `usize` gives the same answer on 32 and 64 bits.
    #[inline]
    fn up_to(&mut self, span: u64) -> u64 {
        if span < u64::from(u32::MAX) {
            return self.below(span as u32 + 1).into();
        }
        let mask = u64::MAX >> span.leading_zeros();
        loop {
            let candidate = self.next_u64() & mask;
            if candidate <= span {
                return candidate;
            }
        }
    }
}

/// A range that [`Rng::range`] can draw a `T` from.
pub trait SampleRange<T>: sealed::Sealed {
    /// Draws one value, and panics if the range is empty.
    fn sample(self, rng: &mut Rng) -> T;
}

mod sealed {
    pub trait Sealed {}
    impl<T> Sealed for std::ops::Range<T> {}
    impl<T> Sealed for std::ops::RangeInclusive<T> {}
}

macro_rules! sample_integers {
    ($($integer:ty),*) => {$(
        impl SampleRange<$integer> for RangeInclusive<$integer> {
            #[inline]
            #[track_caller]
            fn sample(self, rng: &mut Rng) -> $integer {
                assert!(!self.is_empty(), "cannot draw from the empty range {self:?}");
                let (low, high) = self.into_inner();
                low.wrapping_add(rng.up_to(high.abs_diff(low) as u64) as $integer)
            }
        }

        impl SampleRange<$integer> for Range<$integer> {
            #[inline]
            #[track_caller]
            fn sample(self, rng: &mut Rng) -> $integer {
                assert!(!self.is_empty(), "cannot draw from the empty range {self:?}");
                rng.range(self.start..=self.end - 1)
            }
        }
    )*};
}
sample_integers!(u8, u16, u32, u64, usize, i8, i16, i32, i64);

macro_rules! sample_floats {
    ($($float:ident),*) => {$(
        impl SampleRange<$float> for Range<$float> {
            #[inline]
            #[track_caller]
            fn sample(self, rng: &mut Rng) -> $float {
                let width = self.end - self.start;
                assert!(width > 0.0 && width.is_finite(), "cannot draw from the range {self:?}");
                // Rounding can land on the end, which the range leaves out.
                loop {
                    let value = self.start + width * rng.$float();
                    if value < self.end {
                        return value;
                    }
                }
            }
        }
    )*};
}
sample_floats!(f32, f64);

/// The classic C generator, `x = (x * 1103515245 + 12345) & 0x7fffffff`, for porting a game whose
/// rolls must stay as they were. New games should use [`Rng`].
///
/// **Its lowest bit alternates**, and its lowest `n` bits repeat every 2^n draws: `next_u31() % 2`
/// is no coin toss. Use the high bits.
#[derive(Clone, Debug, PartialEq, Eq, State)]
pub struct ClassicRng {
    last: u32,
}

impl ClassicRng {
    /// A generator whose `x` starts as `seed`.
    pub fn new(seed: u32) -> Self {
        Self { last: seed }
    }

    /// The next `x`, which is below 2^31.
    #[inline]
    pub fn next_u31(&mut self) -> u32 {
        self.last = self.last.wrapping_mul(1_103_515_245).wrapping_add(12_345) & 0x7fff_ffff;
        self.last
    }
}

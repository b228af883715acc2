//! Square roots and trigonometry on integers, which the fixed-point types and angles share.

/// A number with 60 fractional bits: far finer than any type that is rounded from it.
#[derive(Clone, Copy)]
pub(super) struct Fine(i64);

impl Fine {
    const BITS: u32 = 60;
    pub(super) const PI: Self = Self(3_622_009_729_038_561_421);

    /// The nearest whole number of `1 / scale`, with halves away from zero.
    #[inline]
    pub(super) const fn round(self, scale: i64) -> i64 {
        let scaled = self.0.unsigned_abs() as u128 * scale as u128;
        let magnitude = ((scaled + (1 << (Self::BITS - 1))) >> Self::BITS) as i64;
        if self.0 < 0 { -magnitude } else { magnitude }
    }
}

/// A quarter turn as a phase. A whole turn is 2^64, so phases wrap as angles do.
const QUARTER_TURN: u64 = 1 << 62;

/// 2^128 / 2π.
const PHASE_OF_RADIAN: u128 = 0x28be_60db_9391_054a_7f09_d5f4_7d4d_3770;

/// A Chebyshev fit of sin(qπ/2) / q in q², for |q| ≤ 1, highest power first. It errs by 8e-14.
const SINE: [i64; 7] = [
    62_978_912_089,
    -4_145_566_537_522,
    184_973_633_334_579,
    -5_397_694_162_738_677,
    91_879_342_414_746_044,
    -744_745_899_209_968_708,
    1_811_004_864_519_189_528,
];

/// A Chebyshev fit of atan(t) / t in t², for |t| ≤ 1/2, highest power first. It errs by 6e-13.
const ARCTANGENT: [i64; 9] = [
    26_861_683_313_406_584,
    -61_065_607_352_690_994,
    85_062_875_723_837_374,
    -104_306_132_686_524_960,
    128_060_172_029_607_382,
    -164_701_064_147_879_965,
    230_584_252_677_712_919,
    -384_307_167_753_154_015,
    1_152_921_504_606_154_835,
];

/// The phase of `count / scale` radians.
#[inline]
pub(super) const fn phase(count: u64, scale: i64) -> u64 {
    ((count as u128).wrapping_mul(PHASE_OF_RADIAN / scale as u128) >> 64) as u64
}

#[inline]
pub(super) fn sin(phase: u64) -> Fine {
    let in_half_turn = phase % (2 * QUARTER_TURN);
    let from_zero = in_half_turn.min(2 * QUARTER_TURN - in_half_turn);
    let magnitude = odd_polynomial(&SINE, (from_zero >> 2) as i64);
    Fine(if phase < 2 * QUARTER_TURN { magnitude } else { -magnitude })
}

#[inline]
pub(super) fn cos(phase: u64) -> Fine {
    sin(phase.wrapping_add(QUARTER_TURN))
}

/// In radians; zero at the origin. Only the ratio of the arguments matters.
#[inline]
pub(super) fn atan2(y: i64, x: i64) -> Fine {
    let (rise, run) = (u128::from(y.unsigned_abs()), u128::from(x.unsigned_abs()));
    let (short, long) = (rise.min(run), rise.max(run));
    if long == 0 {
        return Fine(0);
    }
    // Nearer the diagonal than the polynomial reaches, measure from the diagonal.
    let near_diagonal = 2 * short > long;
    let (top, bottom) = if near_diagonal { (long - short, long + short) } else { (short, long) };
    let angle = odd_polynomial(&ARCTANGENT, ((top << Fine::BITS) / bottom) as i64);

    let Fine(pi) = Fine::PI;
    let in_octant = if near_diagonal { pi / 4 - angle } else { angle };
    let in_quadrant = if rise > run { pi / 2 - in_octant } else { in_octant };
    let in_half = if x < 0 { pi - in_quadrant } else { in_quadrant };
    Fine(if y < 0 { -in_half } else { in_half })
}

#[inline]
fn odd_polynomial<const TERMS: usize>(coefficients: &[i64; TERMS], x: i64) -> i64 {
    // Both are under 2, so they have two bits to spare. Using those puts the answer in the product's
    // upper word, which takes half the time of shifting it there.
    const SPARE: u32 = (64 - Fine::BITS) / 2;
    let times = |a: i64, b: i64| ((i128::from(a << SPARE) * i128::from(b << SPARE)) >> 64) as i64;
    let square = times(x, x);
    times(x, coefficients.iter().fold(0, |sum, coefficient| times(sum, square) + coefficient))
}

/// √(`a` × `b`), rounded down. Both must be at least zero.
#[inline]
pub(super) fn root_of_product(a: i64, b: i64) -> u64 {
    floor_sqrt(a as u128 * b as u128, a as f64 * b as f64)
}

/// √(x² + y²), rounded down.
#[inline]
pub(super) fn length(x: i64, y: i64) -> u64 {
    let square = |side: i64| (i128::from(side) * i128::from(side)) as u128;
    floor_sqrt(square(x) + square(y), x as f64 * x as f64 + y as f64 * y as f64)
}

/// The processor's float root gives a guess, which integers then make exact. So the answer does
/// not depend on how floats round.
#[inline]
fn floor_sqrt(square: u128, roughly: f64) -> u64 {
    // Below this, the few last places by which the float root may err come to less than one.
    const LARGEST_GUESSABLE: f64 = (1u128 << 98) as f64;
    if roughly > LARGEST_GUESSABLE {
        return square.isqrt() as u64;
    }
    let guess = roughly.sqrt() as i64;
    // The remainder is small, so its low 64 bits are all of it.
    let remainder = (square as i64).wrapping_sub(guess.wrapping_mul(guess));
    (guess - i64::from(remainder < 0) + i64::from(remainder > 2 * guess)) as u64
}

/// `wide`, or the nearest value that fits.
#[inline]
pub(super) const fn saturate(wide: i128) -> i64 {
    if wide as i64 as i128 == wide {
        wide as i64
    } else if wide < 0 {
        i64::MIN
    } else {
        i64::MAX
    }
}

/// The quotient toward zero. Dividing by zero gives the limit of the dividend's sign, or 0 for 0.
#[inline]
pub(super) const fn divide(dividend: i128, divisor: i64) -> i64 {
    if divisor == 0 {
        saturate(dividend.signum() << 64)
    } else if dividend as i64 as i128 == dividend {
        // Most quotients need only the processor's own division.
        (dividend as i64).saturating_div(divisor)
    } else {
        saturate(dividend / divisor as i128)
    }
}

//! A quick test of whether this thread computes as every other machine does.

use std::hint::black_box;

use twox_hash::XxHash3_64;

use super::{Fixed, Float, Real, Rng};

/// A hash of how this thread computes, equal on every machine that can stay in sync.
///
/// It is worked out afresh on every call, in some tens of microseconds, because a library or a
/// host program can change the processor's float settings at any time, one thread at a time.
/// [`fingerprint_parts`] tells what is amiss.
pub fn fingerprint() -> u64 {
    let mut results = Results::default();
    fingerprint_parts().iter().for_each(|part| results.bits(part.value));
    results.hash()
}

/// The parts of the [`fingerprint`]. The first that is not standard is the cause of the rest.
///
/// ```
/// for part in tickloom::math::fingerprint_parts() {
///     assert!(part.is_standard(), "{}: {}", part.name(), part.advice());
/// }
/// ```
pub fn fingerprint_parts() -> Vec<FingerprintPart> {
    let run = |check: &'static Check| {
        let mut results = Results::default();
        // Hidden from the optimiser, which would otherwise compute the answers with its own settings.
        (check.run)(&mut results, &mut Rng::new(black_box(0)));
        FingerprintPart { check, value: results.hash() }
    };
    CHECKS.iter().map(run).collect()
}

/// One aspect of the [`fingerprint`], as measured on one thread.
#[derive(Clone, Debug)]
pub struct FingerprintPart {
    check: &'static Check,
    value: u64,
}

impl FingerprintPart {
    /// One word for what this part covers, such as `rounding` or `libm`.
    pub fn name(&self) -> &'static str {
        self.check.name
    }

    /// The hash of its results.
    pub fn value(&self) -> u64 {
        self.value
    }

    /// Whether the results are those of every conforming machine.
    pub fn is_standard(&self) -> bool {
        self.value == self.check.standard
    }

    /// The likely cause and its cure, for when this part is not standard.
    pub fn advice(&self) -> &'static str {
        self.check.advice
    }
}

#[derive(Debug)]
struct Check {
    name: &'static str,
    run: fn(&mut Results, &mut Rng),
    standard: u64,
    advice: &'static str,
}

/// Rooms demand equal fingerprints, so a change to this list would lock two releases apart.
static CHECKS: [Check; 6] = [
    Check {
        name: "rounding",
        run: rounding,
        standard: 0x7d46_72be_3d45_a6d1,
        advice: "floats do not round to nearest; find the library that calls fesetround or \
                 _controlfp, or run the game on a thread that it has not touched",
    },
    Check {
        name: "subnormals",
        run: subnormals,
        standard: 0x48e3_255b_f7c2_e687,
        advice: "tiny floats are flushed to zero; audio engines and libraries built with \
                 -ffast-math turn this on, so turn it off for the thread that runs the game",
    },
    Check {
        name: "operations",
        run: operations,
        standard: 0xfb46_429a_2e59_247b,
        advice: "basic float operations are fused or carry extra precision; build without \
                 fast-math options",
    },
    Check {
        name: "trigonometry",
        run: trigonometry,
        standard: 0x4bda_111c_796d_80d3,
        advice: "Tickloom's own sin, cos or atan2 is miscompiled; please report the target and \
                 the compiler's version",
    },
    Check {
        name: "libm",
        run: library_functions,
        standard: 0xb97e_fb6b_0d38_7372,
        advice: "this release of the libm crate returns other bits; run \
                 `cargo update libm --precise 0.2.16`",
    },
    Check {
        name: "integers",
        run: integers,
        standard: 0x7fec_dbd6_d304_fb23,
        advice: "fixed point or Rng is miscompiled; please report the target and the compiler's \
                 version",
    },
];

const SAMPLES: usize = 64;

#[derive(Default)]
struct Results(Vec<u8>);

impl Results {
    fn bits(&mut self, bits: u64) {
        self.0.extend(bits.to_le_bytes());
    }

    fn numbers<T: Real>(&mut self, numbers: &[T]) {
        numbers.iter().for_each(|number| self.bits(number.to_f64().to_bits()));
    }

    fn hash(&self) -> u64 {
        XxHash3_64::oneshot(&self.0)
    }
}

fn rounding(results: &mut Results, _: &mut Rng) {
    fn thirds_and_ties<T: Real>() -> [T; 4] {
        let (one, three, half_step) = black_box((T::ONE, T::from_int(3), T::EPSILON * T::HALF));
        [one / three, one + half_step, one + three * half_step, black_box(-one) - half_step]
    }
    results.numbers(&thirds_and_ties::<f32>());
    results.numbers(&thirds_and_ties::<f64>());
}

/// Both making a subnormal and reading one, which processors switch off separately. Every result
/// is exact, so the rounding mode plays no part.
fn subnormals(results: &mut Results, _: &mut Rng) {
    results.bits((black_box(f32::MIN_POSITIVE) / 4.0).to_bits().into());
    results.bits((black_box(f32::from_bits(1)) * (1u64 << 60) as f32).to_bits().into());
    results.bits((black_box(f64::MIN_POSITIVE) / 4.0).to_bits());
    results.bits((black_box(f64::from_bits(1)) * (1u64 << 60) as f64).to_bits());
}

fn operations(results: &mut Results, rng: &mut Rng) {
    fn of<T: Real>(a: T, b: T) -> [T; 5] {
        [a + b - a, a * b - a, a / b, a.sqrt(), T::from_int((a * b).floor_to_i32())]
    }
    for _ in 0..SAMPLES {
        let (a, b) = (rng.range(0.1..1000.0f64), rng.range(-9.0..-0.1f64));
        results.numbers(&of(a, b));
        results.numbers(&of(a as f32, b as f32));
    }
}

fn trigonometry(results: &mut Results, rng: &mut Rng) {
    let [ys, xs] = [(); 2].map(|()| [(); SAMPLES].map(|()| rng.range(-100.0..100.0f32)));
    let mut answers = [0.0; SAMPLES];
    super::sin_slice(&xs, &mut answers);
    results.numbers(&answers);
    super::atan2_slice(&ys, &xs, &mut answers);
    results.numbers(&answers);
    results.numbers(&xs.map(super::cos));
}

fn library_functions(results: &mut Results, rng: &mut Rng) {
    use super::{acos, asin, atan, atan2, cos, exp, hypot, ln, pow, sin, tan};

    fn of<T: Float + Real>(unit: T, wide: T) -> [T; 8] {
        let positive = Real::abs(wide);
        [
            asin(unit),
            acos(unit),
            atan(wide * unit * unit),
            tan(wide),
            exp(wide),
            ln(positive),
            pow(positive, unit),
            hypot(wide, unit),
        ]
    }
    for _ in 0..SAMPLES {
        let (unit, wide) = (rng.range(-1.0..1.0f64), rng.range(-20.0..20.0f64));
        results.numbers(&of(unit, wide));
        results.numbers(&of(unit as f32, wide as f32));
        results.numbers(&[sin(wide), cos(wide), atan2(unit, wide)]);
    }
}

fn integers(results: &mut Results, rng: &mut Rng) {
    for _ in 0..SAMPLES / 4 {
        let [a, b] = [(); 2].map(|()| rng.range(Fixed::from_int(-999)..Fixed::from_int(999)));
        results.numbers(&[a * b, a / b, a.sqrt(), a.sin(), a.atan2(b)]);
    }
}

//! `Fixed` and `Decimal` against exact integer arithmetic and against f64.

use tickloom::Rng;
use tickloom::math::{Decimal, Fixed, ParseNumberError};

/// Pairs of the extremes, then of raw values of every magnitude.
fn raw_pairs() -> impl Iterator<Item = (i64, i64)> {
    const EDGES: [i64; 8] = [0, 1, -1, 1_000, 1 << 32, i64::MAX, i64::MIN, i64::MIN + 1];
    let mut rng = Rng::new(1);
    let mut draw = move || rng.next_u64().cast_signed() >> rng.below(64);
    let edges = EDGES.into_iter().flat_map(|a| EDGES.map(|b| (a, b)));
    edges.chain((0..50_000).map(move |_| (draw(), draw())))
}

fn saturate(wide: i128) -> i64 {
    wide.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

macro_rules! tests_of_both_types {
    ($module:ident, $number:ident, $scale:expr) => {
        mod $module {
            use super::*;

            const SCALE: i128 = $scale;

            fn parse(text: &str) -> $number {
                text.parse().unwrap()
            }

            #[test]
            fn arithmetic_truncates_toward_zero_and_saturates() {
                for (a, b) in raw_pairs() {
                    let (x, y) = ($number::from_raw(a), $number::from_raw(b));
                    let (a, b) = (i128::from(a), i128::from(b));
                    let ours = [x + y, x - y, x * y, -x, x * -7, x / -7].map($number::to_raw);
                    let exact = [a + b, a - b, a * b / SCALE, -a, a * -7, a / -7];
                    assert_eq!(ours, exact.map(saturate), "{x}, {y}");
                    if b != 0 {
                        let exact = [a * SCALE / b, a % b].map(saturate);
                        assert_eq!([x / y, x % y].map($number::to_raw), exact, "{x}, {y}");
                    }
                }
            }

            #[test]
            fn dividing_by_zero_gives_the_limit_of_the_dividends_sign() {
                let zero = $number::ZERO;
                assert_eq!($number::DELTA / zero, $number::MAX);
                assert_eq!(-$number::DELTA / 0, $number::MIN);
                assert_eq!($number::from_ratio(3, 0), $number::MAX);
                assert_eq!([zero / zero, $number::ONE % zero], [zero; 2]);
            }

            #[test]
            fn roots_are_exactly_rounded_down() {
                // A perfect square and its neighbours are where a guess from floats goes wrong.
                let near_squares = (1..30_000i64).flat_map(|root| {
                    [-1, 0, 1].map(|offset| (root * root * SCALE as i64 + offset, 0))
                });
                for (a, b) in raw_pairs().chain(near_squares) {
                    let (x, y) = ($number::from_raw(a), $number::from_raw(b));
                    let root = (i128::from(a.max(0)) * SCALE).isqrt();
                    assert_eq!(x.sqrt().to_raw(), saturate(root), "{x}");
                    let squares = [a, b].map(|side| u128::from(side.unsigned_abs()).pow(2));
                    let length = (squares[0] + squares[1]).isqrt().cast_signed();
                    assert_eq!(x.hypot(y).to_raw(), saturate(length), "{x}, {y}");
                }
            }

            #[test]
            fn trigonometry_is_within_one_step_of_f64() {
                let assert_close = |ours: $number, truth: f64, x: $number| {
                    let steps = (ours.to_raw() as f64 - truth * SCALE as f64).abs();
                    assert!(steps < 1.0, "at {x}: {ours} is {steps} steps from {truth}");
                };
                for (a, b) in raw_pairs() {
                    let (x, y) = ($number::from_raw(a), $number::from_raw(b));
                    // An f64 cannot hold all of a large angle, so it goes in as a sum.
                    let whole = (i128::from(a) / SCALE) as i64;
                    let high = (whole & !0xffff) as f64;
                    let low =
                        (whole & 0xffff) as f64 + (i128::from(a) % SCALE) as f64 / SCALE as f64;
                    assert_close(x.sin(), high.sin() * low.cos() + high.cos() * low.sin(), x);
                    assert_close(x.cos(), high.cos() * low.cos() - high.sin() * low.sin(), x);
                    assert_close(y.atan2(x), (b as f64).atan2(a as f64), x);
                }
                assert_eq!(($number::PI / 2).sin(), $number::ONE);
                assert_eq!($number::ZERO.cos(), $number::ONE);
            }

            #[test]
            fn rounding_to_whole_numbers_matches_floats() {
                for quarters in -12..=12 {
                    let (x, float) = ($number::from_ratio(quarters, 4), f64::from(quarters) / 4.0);
                    let ours = [x.floor(), x.ceil(), x.round()].map($number::to_f64);
                    assert_eq!(ours, [float.floor(), float.ceil(), float.round()]);
                    assert_eq!(x.floor_to_i32(), float.floor() as i32);
                }
            }

            #[test]
            fn any_float_converts() {
                let floats = [-2.25, f32::NAN, f32::INFINITY, -1e30];
                let expected = [parse("-2.25"), $number::ZERO, $number::MAX, $number::MIN];
                assert_eq!(floats.map($number::from_f32), expected);
                assert_eq!($number::from_f64(10.2), parse("10.2"));
            }

            #[test]
            fn printing_then_parsing_changes_nothing() {
                for x in raw_pairs().map(|(raw, _)| $number::from_raw(raw)) {
                    assert_eq!(parse(&x.to_string()), x);
                }
            }

            #[test]
            fn printing_follows_the_format() {
                let x = parse("-2.375");
                assert_eq!(format!("{x} {x:.0} {x:.1} {x:.5}"), "-2.375 -2 -2.4 -2.37500");
                assert_eq!(format!("{x:8}|{x:<8}|{:+}", -x), "  -2.375|-2.375  |+2.375");
                assert_eq!(format!("{} {:.1}", parse("100"), parse("9.96")), "100 10.0");
            }

            #[test]
            fn parsing_says_what_is_wrong() {
                for text in ["", "-", ".", "1.2.3", "--1", "1,5", " 1", "1e3", "NaN", "１", "1.-2"]
                {
                    assert_eq!(text.parse::<$number>(), Err(ParseNumberError::Malformed), "{text}");
                }
                assert_eq!("9".repeat(50).parse::<$number>(), Err(ParseNumberError::OutOfRange));
                assert_eq!(["+.5", "00.500000"].map(parse), [$number::HALF; 2]);
                assert_eq!(parse("-1."), -$number::ONE);
            }

            #[test]
            fn serde_writes_text_for_people_and_integers_for_the_wire() {
                let x = parse("-1.5");
                assert_eq!(serde_json::to_string(&x).unwrap(), r#""-1.5""#);
                assert_eq!(serde_json::from_str::<$number>(r#""-1.5""#).unwrap(), x);
                let bytes = postcard::to_allocvec(&x).unwrap();
                assert_eq!(bytes, postcard::to_allocvec(&x.to_raw()).unwrap());
                assert_eq!(postcard::from_bytes::<$number>(&bytes).unwrap(), x);
            }
        }
    };
}
tests_of_both_types!(binary, Fixed, 1 << 32);
tests_of_both_types!(decimal, Decimal, 1_000);

#[test]
fn decimal_sums_are_exact_and_no_digit_is_dropped() {
    let sum = "100.5".parse::<Decimal>().unwrap() + "10.2".parse().unwrap();
    assert_eq!((sum.to_raw(), sum.to_string().as_str()), (110_700, "110.7"));
    assert_eq!("0.0001".parse::<Decimal>(), Err(ParseNumberError::TooPrecise));
}

//! The generators against published sequences, and their draws against the odds.

use std::collections::{BTreeMap, BTreeSet};

use tickloom::Rng;
use tickloom::math::{ClassicRng, Decimal};

/// Asserts that `draw` gives `outcomes` different values, each within five deviations of its share.
fn assert_uniform<T: Ord + std::fmt::Debug>(outcomes: usize, mut draw: impl FnMut(&mut Rng) -> T) {
    const DRAWS: u32 = 60_000;
    let mut rng = Rng::new(1);
    let mut counts = BTreeMap::new();
    for _ in 0..DRAWS {
        *counts.entry(draw(&mut rng)).or_insert(0.0) += 1.0;
    }
    assert_eq!(counts.len(), outcomes, "{counts:?}");
    let share = f64::from(DRAWS) / outcomes as f64;
    assert!(counts.values().all(|count| (count - share).abs() < 5.0 * share.sqrt()), "{counts:?}");
}

#[test]
fn rng_matches_the_pcg32_reference() {
    let mut rng = Rng::with_stream(42, 54);
    assert_eq!([(); 4].map(|()| rng.next_u32()), [0xa15c02b7, 0x7b47f409, 0xba1d3330, 0x83d2f293]);
    assert_eq!(Rng::with_stream(42, 54).next_u64(), 0xa15c02b7_7b47f409);
}

#[test]
fn classic_generator_matches_c_and_its_low_bit_alternates() {
    let mut rng = ClassicRng::new(1);
    assert_eq!([(); 3].map(|()| rng.next_u31()), [1103527590, 377401575, 662824084]);
    assert_eq!([(); 6].map(|()| rng.next_u31() % 2), [1, 0, 1, 0, 1, 0]);
}

#[test]
fn bounds_that_do_not_divide_the_word_are_unbiased() {
    // A bare remainder would give the first third twice its share, and a bare product every third number.
    assert_uniform(3, |rng| rng.below(3 << 30) >> 30);
    assert_uniform(3, |rng| rng.below(3 << 30) % 3);
    assert_uniform(3, |rng| rng.range(0..3u64 << 62) >> 62);
}

#[test]
fn ranges_reach_both_ends_and_nothing_beyond() {
    let mut rng = Rng::new(2);
    let drawn: BTreeSet<i32> = (0..200).map(|_| rng.range(-2..=2)).collect();
    assert!(drawn.into_iter().eq(-2..=2));
    assert_uniform(256, |rng| rng.range(i8::MIN..=i8::MAX));
    assert_uniform(2, |rng| rng.range(i64::MIN..=i64::MAX) < 0);
    assert_uniform(2, |rng| rng.range(0..=u32::MAX) >> 31);
    assert_uniform(4, |rng| rng.range(Decimal::ZERO..Decimal::from_raw(4)));
    assert_uniform(1, |rng| rng.range(1.0..1.0f32.next_up()).to_bits());
}

#[test]
fn the_width_of_an_integer_type_does_not_change_the_draw() {
    let (mut narrow, mut wide) = (Rng::new(3), Rng::new(3));
    for _ in 0..100 {
        assert_eq!(narrow.range(5..900u16) as usize, wide.range(5..900usize));
    }
}

#[test]
fn floats_and_chances_are_uniform() {
    assert_uniform(10, |rng| (rng.f32() * 10.0).floor() as i32);
    assert_uniform(10, |rng| (rng.f64() * 10.0).floor() as i32);
    assert_uniform(8, |rng| rng.range(-4.0..4.0f32).floor() as i32);
    assert_uniform(2, |rng| rng.chance(0.5));
    let mut rng = Rng::new(4);
    assert!((0..1000).all(|_| rng.chance(1.0) && !rng.chance(0.0) && !rng.chance(f32::NAN)));
}

#[test]
fn every_order_and_every_choice_is_equally_likely() {
    assert_uniform(24, |rng| {
        let mut cards = [1, 2, 3, 4];
        rng.shuffle(&mut cards);
        cards
    });
    assert_uniform(3, |rng| rng.choose(&[7, 8, 9]).copied());
    assert_eq!(Rng::new(5).choose::<u8>(&[]), None);
}

#[test]
fn streams_and_forks_do_not_follow_each_other() {
    let mut parent = Rng::new(6);
    let mut fork = parent.fork();
    assert_uniform(16, |_| (parent.below(4), fork.below(4)));
    let (mut first, mut second) = (Rng::with_stream(6, 1), Rng::with_stream(6, 2));
    assert_uniform(16, |_| (first.below(4), second.below(4)));
}

#[test]
#[should_panic(expected = "cannot draw from the empty range 3..3")]
fn an_empty_range_is_refused() {
    Rng::new(7).range(3..3);
}

//! The canonical encoding, and that the bulk paths give the same bytes.

use tickloom::state::{HashAlgorithm, encode, first_nan, hash, hash_and_size};
use tickloom::{PlayerId, Rng, State, Tick};
use twox_hash::XxHash3_64;

use crate::bytes_of;

#[derive(State)]
enum Order {
    Hold,
    Attack { target: u16 },
}

#[test]
fn the_encoding_is_the_tick_and_then_the_fields_in_order() {
    #[derive(State)]
    struct Sample {
        flag: bool,
        wide: u32,
        name: String,
        orders: Vec<Order>,
        owner: Option<PlayerId>,
        point: [f32; 2],
    }
    let sample = Sample {
        flag: true,
        wide: 0x0102_0304,
        name: "é".into(),
        orders: vec![Order::Attack { target: 9 }, Order::Hold],
        owner: Some(PlayerId::new(2)),
        point: [1.0, -0.0],
    };
    let expected: &[&[u8]] = &[
        &[7, 0, 0, 0],
        &[1],
        &[4, 3, 2, 1],
        &[2, 0, 0, 0, 0xc3, 0xa9],
        &[2, 0, 0, 0, 1, 0, 0, 0, 9, 0, 0, 0, 0, 0],
        &[1, 0, 0, 0, 2],
        &[0, 0, 0x80, 0x3f, 0, 0, 0, 0x80],
    ];
    assert_eq!(encode(Tick::new(7), &sample), expected.concat());
}

#[test]
fn every_nan_is_one_value() {
    let nans = (f32::from_bits(0xffc0_1234), f64::from_bits(0xfff0_0000_0000_0001));
    assert_eq!(bytes_of(&nans), [0, 0, 0xc0, 0x7f, 0, 0, 0, 0, 0, 0, 0xf8, 0x7f]);
}

/// Compares a vector's encoding with that of its items one at a time, which takes no bulk path.
fn assert_bulk_is_item_by_item<T: State>(make: impl Fn(f32, f64, u32) -> T) {
    let rng = &mut Rng::new(3);
    for length in [0, 1, 17, 700, 5_000] {
        for nan_at in [length, 0, length / 2, length.max(1) - 1] {
            let is_wide = rng.chance(0.5);
            let rows: Vec<T> = (0..length)
                .map(|row| {
                    let (single, double) = match (row == nan_at, is_wide) {
                        (true, false) => (f32::from_bits(0xff80_0001), 0.0),
                        (true, true) => (0.0, f64::from_bits(0xfff0_0000_0000_0001)),
                        _ if row % 1_000 == 999 => (f32::NEG_INFINITY, f64::MAX),
                        _ => (rng.f32() - 0.5, rng.f64()),
                    };
                    // As a float, this integer would often be a NaN.
                    make(single, double, rng.next_u32() | 0x7f00_0000)
                })
                .collect();
            let mut expected = vec![5, 0, 0, 0, 1];
            expected.extend((length as u32).to_le_bytes());
            rows.iter().for_each(|row| expected.extend(bytes_of(row)));
            let holds_nan = rows.get(nan_at).is_some_and(|row| first_nan(row).is_some());

            let (tick, state) = (Tick::new(5), (1_u8, rows.copy()));
            let case = format!("{} × {length}, NaN at {nan_at}", std::any::type_name::<T>());
            assert!(encode(tick, &state) == expected, "{case}");
            let oneshot = XxHash3_64::oneshot(&expected);
            assert_eq!(hash_and_size(tick, &state), (oneshot, expected.len()), "{case}");
            assert_eq!(first_nan(&state).is_some(), holds_nan, "{case}");
        }
    }
}

#[test]
fn bulk_paths_give_the_same_bytes_as_single_items() {
    #[derive(State)]
    #[repr(C)]
    struct InOrder(f64, u32, f32);
    #[derive(State)]
    struct Reordered(u16, f32, u16, [f64; 2], u32, u32);
    #[derive(State)]
    struct Padded(u8, f32, f64, PlayerId, Stance);
    #[derive(State)]
    enum Stance {
        Calm = 40,
        Angry = 7,
    }

    assert_bulk_is_item_by_item(|single, _, _| single);
    assert_bulk_is_item_by_item(|_, double, _| double);
    assert_bulk_is_item_by_item(|_, _, integer| integer);
    assert_bulk_is_item_by_item(|single, double, integer| InOrder(double, integer, single));
    assert_bulk_is_item_by_item(|single, double, integer| {
        Reordered(1, single, 2, [1.0, double], integer, 3)
    });
    assert_bulk_is_item_by_item(|single, double, integer| {
        let stance = if integer % 2 == 0 { Stance::Calm } else { Stance::Angry };
        Padded(1, single, double, PlayerId::new(2), stance)
    });
    assert_bulk_is_item_by_item(|single, _, integer| ([integer; 127], single));
    assert_bulk_is_item_by_item(|single, _, integer| ([integer; 128], single));
    assert_bulk_is_item_by_item(|single, _, integer| {
        (Some(single), Order::Attack { target: integer as u16 })
    });
}

#[test]
fn the_offline_hashes_cover_the_same_bytes() {
    // The tick spells "foob", so the encoding is the published test input "foobar".
    let (tick, state) = (Tick::new(u32::from_le_bytes(*b"foob")), *b"ar");
    assert_eq!(HashAlgorithm::Fnv1a.hex(tick, &state), "85944171f73967e8");
    assert_eq!(HashAlgorithm::Xxh3.hex(tick, &state), format!("{:016x}", hash(tick, &state)));
    assert_eq!("SHA-256".parse::<HashAlgorithm>().unwrap(), HashAlgorithm::Sha256);
}

//! Decoding, of good bytes and of hostile ones.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::time::Duration;

use tickloom::{Arena, Column, Rng, Scratch, State, Static};

use crate::{bytes_of, from_bytes};

fn refusal<S: State>(bytes: &[u8], state: S) -> String {
    from_bytes(bytes, state).err().expect("the bytes are refused").to_string()
}

#[test]
fn a_static_is_kept_from_the_fresh_state() {
    #[derive(State)]
    struct World {
        maps: [Box<(Static<&'static str>, u8)>; 1],
    }
    let world = |map, number| World { maps: [Box::new((Static::new(map), number))] };
    let decoded = from_bytes(&bytes_of(&world("sent", 1)), world("local", 0)).unwrap();
    assert_eq!((*decoded.maps[0].0, decoded.maps[0].1), ("local", 1));
}

#[test]
fn a_static_whose_place_can_change_is_refused_by_name() {
    #[derive(State)]
    struct World {
        teams: Vec<Team>,
    }
    #[derive(State)]
    struct Team {
        stats: Option<Static<u8>>,
    }
    let world = || World { teams: vec![Team { stats: Some(Static::new(1)) }] };
    let message = refusal(&bytes_of(&world()), world());
    assert!(message.contains("at `teams[0].stats`: a `Static` inside"), "{message}");
}

#[test]
fn values_that_no_encoder_writes_are_refused() {
    assert!(refusal(&[1, 2], 0_u8).contains("1 bytes are left over"));
    assert!(refusal(&[1], 0_u16).contains("ends too early"));
    assert!(refusal(&[2], false).contains("2 is not a `bool`"));
    assert!(refusal(&[0, 0xd8, 0, 0], 'a').contains("not a `char`"));
    assert!(refusal(&[0], NonZero::<u8>::MIN).contains("0 is not a"));
    assert!(refusal(&[1, 0, 0xc0, 0x7f], 0_f32).contains("canonical"));
    assert!(refusal(&[2, 0, 0, 0], None::<u8>).contains("no variant number 2"));
    assert!(refusal(&[1, 0, 0, 0, 0xff], String::new()).contains("UTF-8"));
    assert!(refusal(&[2, 0, 0, 0, 5, 5], BTreeSet::<u8>::new()).contains("repeated"));
    assert!(refusal(&[0xff; 12], Duration::ZERO).contains("not a `Duration`"));
}

#[test]
fn a_false_length_costs_neither_memory_nor_time() {
    let huge = [0xff; 4];
    assert!(refusal(&huge, Vec::<u64>::new()).contains("far more items"));
    assert!(refusal(&huge, Vec::<()>::new()).contains("far more items"));
    assert!(refusal(&huge, Column::<Scratch<u64>>::new()).contains("far more items"));

    let many_modest_lengths = bytes_of(&vec![60_000_u32; 20_000]);
    assert!(refusal(&many_modest_lengths, Vec::<Vec<()>>::new()).contains("far more items"));
    let many_nones = bytes_of(&vec![None::<u8>; 20_000]);
    assert!(refusal(&many_nones, Vec::<Option<[u8; 1 << 16]>>::new()).contains("far more items"));

    assert_eq!(from_bytes(&[9, 0, 0, 0], Vec::<()>::new()).unwrap().len(), 9);
}

#[test]
fn endless_nesting_is_refused() {
    #[derive(State)]
    struct Chain(Option<Box<Chain>>);
    #[derive(State)]
    struct Bush(BTreeMap<(), Bush>);
    let ones = [1, 0, 0, 0].repeat(100_000);
    assert!(refusal(&ones, Chain(None)).contains("nests more than"));
    assert!(refusal(&ones, Bush(BTreeMap::new())).contains("nests more than"));
}

#[test]
fn damaged_bytes_are_refused_or_encode_to_themselves() {
    type Mix = (Arena<Option<f32>>, BTreeMap<u8, String>, Vec<Result<bool, char>>, Column<f64>);
    let mut arena: Arena<_> = [Some(1.0), None, Some(f32::NAN)].into_iter().collect();
    arena.retain(|id, _| id.index() != 1);
    let names = BTreeMap::from([(1, "one".into()), (2, "two".into())]);
    let good = bytes_of::<Mix>(&(arena, names, vec![Ok(true), Err('x')], vec![0.5].into()));

    let rng = &mut Rng::new(1);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut bytes = good.clone();
        for _ in 0..=rng.below(3) {
            bytes[rng.below(good.len() as u32) as usize] =
                *rng.choose(&[0, 1, 2, 0x7f, 0xff]).unwrap();
        }
        if let Ok(state) = from_bytes(&bytes, Mix::default()) {
            assert_eq!(bytes_of(&state), bytes);
            accepted += 1;
        }
    }
    assert!(accepted > 100);
    assert!((0..good.len()).all(|length| from_bytes(&good[..length], Mix::default()).is_err()));
}

//! A described state behaves as the derive's does.

use std::ffi::c_void;

use tickloom::math::Fixed;
use tickloom::{Rng, State, Tick, state};
use tickloom_ffi::*;

use crate::caller::*;

#[derive(State)]
#[repr(C)]
struct Everything {
    byte: u8,
    large: u64,
    signed: i8,
    shorts: [i16; 3],
    count: u32,
    long: i64,
    floats: [f32; 3],
    price: Fixed,
    deposits: [Deposit; 2],
    rng: Rng,
}

#[derive(State)]
struct Derived {
    total: u32,
    things: Vec<Everything>,
}

/// Writes field by field, so that the padding keeps whatever it held.
fn fill(it: &mut Everything, seed: u8) {
    (it.byte, it.large, it.signed, it.count) = (seed, u64::MAX - 5, -3, 70_000);
    (it.shorts, it.long, it.price) = ([-1, 2, 300], i64::MIN + 1, Fixed::from_ratio(5, 2));
    (it.floats, it.rng) = ([-0.0, 1.5, f32::from_bits(0xffc0_1234)], Rng::new(9));
    for (amount, deposit) in (1..).zip(&mut it.deposits) {
        (deposit.urgent, deposit.amount, deposit.note, deposit.rate) = (true, amount, 7, 0.25);
    }
}

/// `user` holds the byte for the padding, and above it the seed of the second thing.
unsafe extern "C" fn start(user: *mut c_void, state: *mut TickloomState, _: *const TickloomSetup) {
    let [padding, second_seed, ..] = user.addr().to_le_bytes();
    unsafe {
        *tickloom_state_write(state.as_mut(), 0, 4, None).cast() = 12_u32;
        for seed in [1, second_seed] {
            let thing = tickloom_state_push(state.as_mut(), 1, size_of::<Everything>());
            let mut value = std::mem::zeroed();
            fill(&mut value, seed);
            thing.cast::<Everything>().write(value);
            for gap in [1..8, 17..18, 28..32, 52..56, 65..68, 74..80] {
                thing.cast::<u8>().add(gap.start).write_bytes(padding, gap.len());
            }
        }
    }
}

fn session(padding: u8, second_seed: u8) -> Session {
    let deposit = type_of::<Deposit>(c"Deposit", deposit_fields());
    let fields = vec![
        field!(Everything, byte, TICKLOOM_KIND_U8),
        field!(Everything, large, TICKLOOM_KIND_U64),
        field!(Everything, signed, TICKLOOM_KIND_I8),
        field!(Everything, shorts, TICKLOOM_KIND_I16, count = 3),
        field!(Everything, count, TICKLOOM_KIND_U32),
        field!(Everything, long, TICKLOOM_KIND_I64),
        field!(Everything, floats, TICKLOOM_KIND_F32, count = 3),
        field!(Everything, price, TICKLOOM_KIND_FIXED),
        field!(Everything, deposits, TICKLOOM_KIND_STRUCT, r#type = deposit, count = 2),
        field!(Everything, rng, TICKLOOM_KIND_RNG),
    ];
    let total = TickloomPart { kind: TICKLOOM_KIND_U32, name: c"total".as_ptr(), ..blank() };
    let user = std::ptr::without_provenance_mut(u16::from_le_bytes([padding, second_seed]).into());
    let game = TickloomGame { start: Some(start), user, ..bank() };
    Session::offline(&with_parts(
        game,
        vec![total, array(c"things", type_of::<Everything>(c"Everything", fields))],
    ))
}

fn derived() -> Derived {
    let thing = |seed| {
        let mut thing = unsafe { std::mem::zeroed() };
        fill(&mut thing, seed);
        thing
    };
    Derived { total: 12, things: vec![thing(1), thing(2)] }
}

fn state_of(session: &Session) -> &TickloomState {
    unsafe { &*session.state() }
}

#[test]
fn it_encodes_and_hashes_as_the_derive_does_whatever_the_padding_holds() {
    let tick = Tick::new(3);
    for padding in [0, 0xa5] {
        let session = session(padding, 2);
        assert_eq!(state::encode(tick, state_of(&session)), state::encode(tick, &derived()));
        assert_eq!(tickloom_state_hash(Some(state_of(&session)), 3), state::hash(tick, &derived()));
    }
}

#[test]
fn it_decodes_what_the_derive_wrote_and_refuses_every_shorter_input() {
    let mut expected = derived();
    expected.things.truncate(1);
    expected.things[0].deposits[1].rate = -8.0;
    let bytes = state::encode(Tick::ZERO, &expected);
    let mut decoded = state_of(&session(0xa5, 2)).copy();
    for length in 0..bytes.len() {
        assert!(state::decode(&bytes[..length], &mut decoded).is_err());
    }
    state::decode(&bytes, &mut decoded).unwrap();
    assert_eq!(state::encode(Tick::ZERO, &decoded), bytes);
}

#[test]
fn a_diff_names_the_field() {
    let (left, same, other) = (session(0, 2), session(0xa5, 2), session(0, 9));
    ok(tickloom_state_compare(Some(state_of(&left)), Some(state_of(&same))));
    let code = tickloom_state_compare(Some(state_of(&left)), Some(state_of(&other)));
    refused(code, TICKLOOM_ERROR_MISMATCH, "things[1].byte is 2 here and 9 there");

    let mut difference = blank();
    ok(unsafe { tickloom_error_difference(0, &mut difference) });
    assert_eq!(unsafe { std::ffi::CStr::from_ptr(difference.path) }, c"things[1].byte");
    assert_eq!(unsafe { tickloom_error_difference(1, &mut difference) }, TICKLOOM_NONE);
}

#[test]
fn a_snapshot_reuses_its_memory() {
    let session = session(0, 2);
    let (source, mut snapshot) = (state_of(&session), state_of(&session).copy());
    ok(tickloom_state_resize(Some(&mut snapshot), 1, 0));
    assert_eq!(allocation_counter::measure(|| snapshot.copy_from(source)).count_total, 0);
    assert_eq!(state::diff(source, &snapshot), []);
}

#[test]
fn items_that_come_back_after_a_shrink_are_zeros() {
    let mut state = state_of(&session(0xa5, 2)).copy();
    ok(tickloom_state_resize(Some(&mut state), 1, 0));
    let item = tickloom_state_push(Some(&mut state), 1, size_of::<Everything>());
    let bytes = unsafe { std::slice::from_raw_parts(item.cast::<u8>(), size_of::<Everything>()) };
    assert!(bytes.iter().all(|&byte| byte == 0));
}

#[test]
fn wrong_parts_sizes_and_indices_are_refused() {
    let mut state = state_of(&session(0, 2)).copy();
    let argument = |code, words| refused(code, TICKLOOM_ERROR_ARGUMENT, words);
    argument(tickloom_state_resize(Some(&mut state), 2, 1), "no part 2");
    argument(tickloom_state_resize(Some(&mut state), 0, 1), "`total` is one value");
    argument(tickloom_state_resize(Some(&mut state), 1, usize::MAX), "holds at most");
    argument(tickloom_state_remove(Some(&mut state), 1, 2), "no item 2");
    let mut count = 9;
    assert!(tickloom_state_read(Some(&state), 0, 8, Some(&mut count)).is_null());
    assert_eq!((count, &*message()), (0, "`total` is described with 4 bytes, not 8"));
}

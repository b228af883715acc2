//! Runs every fuzz target on mutations of a real match, and on random choices.
//!
//! `TICKLOOM_SEEDS=17..18` repeats a failure, and a wider range searches further.

use std::ops::Range;
use std::panic::catch_unwind;

use tickloom::Rng;
use tickloom_hostile_input::choices::{EXTREMES, FIRST_EXTREME, chunks, join};
use tickloom_hostile_input::{self as hostile, Recording, Target};
use tickloom_protocol::codec::Wire;

fn seeds(count: u64) -> Range<u64> {
    let Ok(range) = std::env::var("TICKLOOM_SEEDS") else { return 0..count };
    let (start, end) = range.split_once("..").expect("TICKLOOM_SEEDS is a range, like 0..1000");
    start.parse().unwrap()..end.parse().unwrap()
}

/// Checks one input for each seed, and that they do not all get refused at once.
fn search(target: &Target, count: u64, input: impl Fn(&mut Rng) -> Vec<u8>) {
    let (mut deep, mut failed) = (0, Vec::new());
    for seed in seeds(count) {
        let input = input(&mut Rng::new(seed));
        match catch_unwind(|| target.check(&input)) {
            Ok(reach) => deep += u64::from(reach.is_deep),
            Err(_) => failed.push(seed),
        }
    }
    assert!(failed.is_empty(), "{} fails on the seeds {failed:?}", target.name);
    println!("{}: {deep} of {} inputs got deep", target.name, seeds(count).count());
    assert!(deep >= seeds(count).count() as u64 / 50, "{}: too few got deep", target.name);
}

fn mutated(target: &Target, count: u64) {
    let sound = Recording::play().inputs(target);
    assert!(sound.iter().all(|input| target.check(input).is_deep), "the recording is not taken");
    search(target, count, |rng| {
        let mut chunks: Vec<_> = chunks(rng.choose(&sound).unwrap()).map(<[u8]>::to_vec).collect();
        (0..=rng.below(4)).for_each(|_| mutate(&mut chunks, rng));
        join(chunks)
    });
}

fn mutate(chunks: &mut Vec<Vec<u8>>, rng: &mut Rng) {
    // Each byte is as likely as any other, so long chunks are chosen more often.
    let mut place = rng.below(chunks.iter().map(Vec::len).sum::<usize>().max(1) as u32) as usize;
    let holds_place =
        |chunk: &Vec<u8>| place.checked_sub(chunk.len()).map(|rest| place = rest).is_none();
    let Some(index) = chunks.iter().position(holds_place) else { return };
    let (other, chunk, mut extreme) =
        (rng.below(chunks.len() as u32) as usize, &mut chunks[index], Vec::new());
    rng.choose(&EXTREMES).unwrap().put(&mut extreme);
    match rng.below(10) {
        0..3 => chunk[place] ^= 1 << rng.below(8),
        3 => chunk[place] = rng.next_u32() as u8,
        4 => chunk.truncate(place),
        5 => drop(chunk.splice(place..=place, extreme)),
        6 => chunk[place..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
        7 => {
            let piece = chunk[place..chunk.len().min(place + 1 + rng.below(4) as usize)].to_vec();
            chunk.splice(place..place, piece.repeat(*rng.choose(&[1, 200, 20_000]).unwrap()));
        }
        8 => chunks.swap(index, other),
        _ => chunks.insert(other, chunks[index].clone()),
    }
}

/// Most choices are ordinary, or the first extreme one would end nearly every conversation.
fn random(target: &Target, count: u64, most_chunks: u32) {
    search(target, count, |rng| {
        let extreme_odds = *rng.choose(&[0.0, 0.003, 0.02, 0.1]).unwrap();
        let length = 1 + rng.below(most_chunks);
        let mut choice = || match rng.chance(extreme_odds) {
            true => FIRST_EXTREME + rng.below(16) as u8,
            false => rng.below(FIRST_EXTREME.into()) as u8,
        };
        join((0..length).map(|_| [(); 28].map(|()| choice())))
    });
}

macro_rules! searches {
    ($($name:ident: $search:ident($target:ident, $($size:literal),*);)*) => {$(
        #[test]
        fn $name() {
            $search(&hostile::$target, $($size),*);
        }
    )*};
}

searches! {
    room_survives_a_mutated_match: mutated(ROOM, 200);
    room_survives_random_messages: random(ROOM, 400, 400);
    client_survives_a_mutated_match: mutated(CLIENT, 200);
    client_survives_random_messages: random(CLIENT, 2_100, 300);
    mutated_replay_is_refused_or_plays: mutated(REPLAY, 300);
    random_replay_is_refused_or_plays: random(REPLAY, 500, 40);
    mutated_report_is_refused_or_read: mutated(REPORT, 1_000);
    random_report_is_refused_or_read: random(REPORT, 1_000, 10);
    mutated_rollbacks_never_make_a_sound_game_differ: mutated(ROLLBACKS, 500);
    random_rollbacks_never_make_a_sound_game_differ: random(ROLLBACKS, 1_000, 40);
    mutated_seating_is_refused_or_restores_a_room: mutated(SEATING, 100);
    random_seating_is_refused_or_restores_a_room: random(SEATING, 750, 30);
    mutated_state_is_refused_or_can_be_stepped: mutated(STATE, 2_000);
    mutated_history_is_refused_or_can_be_compared: mutated(HISTORY, 1_000);
    mutated_command_is_skipped_or_run: mutated(COMMAND, 2_000);
}

#[test]
#[cfg(debug_assertions)]
#[should_panic = "overflow"]
fn an_overflow_would_be_noticed() {
    let _ = std::hint::black_box(u32::MAX) + 1;
}

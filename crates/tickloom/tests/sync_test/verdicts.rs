//! That the sync test passes sound games, and that each of its runs can catch what the others miss.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use serde::{Deserialize, Serialize};
use tickloom::check::{Playback, Rerun, Symptom, SyncTest, SyncTestError, sync_test};
use tickloom::{Column, Outcome, PlayerId, Presence, Rng, Scratch, Seat, SeatKind, Setup};
use tickloom::{State, Static, Step, Tick};

use crate::{Small, assert_found, fault_of, fault_with_bot};

#[derive(State)]
struct Race {
    track: Static<Vec<u32>>,
    places: Column<u32>,
    rng: Rng,
    movers: Scratch<Vec<usize>>,
}

fn race() -> Small<Race, u8> {
    Small {
        start: || Race {
            track: Static::new(vec![1, 2, 3]),
            places: vec![0; 100].into(),
            rng: Rng::new(4),
            movers: Scratch::default(),
        },
        step: |race, step| {
            race.movers.clear();
            race.movers.extend(step.commands().map(|(_, &runner)| usize::from(runner % 100)));
            for &runner in race.movers.iter() {
                race.places[runner] += race.rng.choose(&race.track).unwrap();
                step.emit(race.places[runner]);
            }
            if step.tick().get() == 500 {
                step.finish(Outcome::draw());
            }
        },
    }
}

#[test]
fn a_sound_game_passes_and_its_replay_reaches_the_same_state() {
    let passed = sync_test(race(), |_, _, rng| rng.below(256) as u8).unwrap();
    assert_eq!(passed.last_tick, Tick::new(500));
    assert!(passed.commands > 200 && passed.steps > 8 * 500, "{passed:?}");

    let mut playback = Playback::new(race(), &passed.replay).unwrap();
    playback.seek(passed.last_tick);
    assert_eq!(playback.hash(), passed.hash);
    assert_eq!(SyncTest::new(race()).run_replay(&passed.replay).unwrap().hash, passed.hash);
}

#[test]
fn a_setup_that_cannot_start_is_not_a_fault() {
    let result = SyncTest::new(race()).with_setup(Setup::new(1, 0)).run(|_, _, _| 0);
    assert!(matches!(result, Err(SyncTestError::Start(_))), "{result:?}");
}

#[test]
fn leftovers_from_further_ahead_need_a_deeper_rollback() {
    let fault = fault_of(|(spoiled, furthest): &mut (bool, Scratch<u32>), step| {
        let tick = step.tick().get();
        *spoiled = **furthest >= tick + 4;
        **furthest = tick.max(**furthest);
    });
    assert!(
        matches!(&fault.symptom, Symptom::Differs(runs) if runs == &[Rerun::RolledBack { depth: 5 }]),
        "{fault}"
    );
}

#[test]
fn what_changes_only_between_runs_is_caught_by_the_fresh_one() {
    static LAST_TICK_RAN: AtomicU32 = AtomicU32::new(0);
    let fault = fault_of(|(hour,): &mut (u32,), step| match step.tick().get() {
        7 => *hour = LAST_TICK_RAN.load(Ordering::Relaxed),
        200 => LAST_TICK_RAN.store(1, Ordering::Relaxed),
        _ => {}
    });
    assert_found(&fault, 7, "0", Rerun::Fresh);
}

#[test]
fn a_start_that_differs_is_caught_at_tick_0() {
    static STARTS: AtomicU32 = AtomicU32::new(0);
    let game =
        Small::<[u32; 1]> { start: || [STARTS.fetch_add(1, Ordering::Relaxed)], step: |_, _| {} };
    assert_found(&fault_with_bot(game, |_, _, _| None), 0, "[0]", Rerun::Fresh);
}

#[test]
fn events_and_the_outcome_are_compared_too() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let fault = fault_of(|(): &mut (), step| step.emit(CALLS.fetch_add(1, Ordering::Relaxed)));
    assert_found(&fault, 1, "(events)", Rerun::Fresh);

    let fault = fault_of(|leader: &mut Scratch<u8>, step| match step.tick().get() {
        3 => **leader = 1,
        9 => step.finish(Outcome::winner(PlayerId::new(**leader))),
        _ => {}
    });
    assert_found(&fault, 9, "(outcome)", Rerun::Decoded);
}

#[test]
fn defeats_are_compared_too() {
    let fault = fault_of(|loser: &mut Scratch<u8>, step| match step.tick().get() {
        3 => **loser = 1,
        9 => step.defeat(PlayerId::new(**loser)),
        _ => {}
    });
    assert_found(&fault, 9, "(defeated)", Rerun::Decoded);
    assert_eq!(fault.fields[0].to_string(), "(defeated) is {1} here and {0} there");
}

#[test]
fn a_misplaced_static_is_caught_before_a_late_joiner_meets_it() {
    let fault = fault_of(|map: &mut Option<Static<u8>>, step| {
        *map = (step.tick().get() >= 5).then(Static::default);
    });
    assert_eq!(fault.tick, Tick::new(5));
    assert!(matches!(&fault.symptom, Symptom::UndecodableState(why) if why.contains("`Static`")));
}

#[test]
fn a_command_that_postcard_cannot_read_back_is_caught() {
    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Loose {
        Number(u8),
    }
    let game = Small::<(), Loose> { start: || (), step: |_, _| {} };
    let fault = fault_with_bot(game, |_, _, _| Some(Loose::Number(1)));
    assert!(matches!(fault.symptom, Symptom::UndecodableCommand(..)), "{fault}");
}

#[test]
fn a_bug_in_how_players_come_and_go_is_caught() {
    static VISITS: AtomicU32 = AtomicU32::new(0);
    static BROKEN: Mutex<Presence> = Mutex::new(Presence::Joined);
    let step = |visitor: &mut [u32; 1], step: &mut Step<'_, _>| {
        let is_broken = step.presences().any(|(_, it)| it == *BROKEN.lock().unwrap());
        if is_broken && step.tick().get() > 1 {
            visitor[0] = VISITS.fetch_add(1, Ordering::Relaxed);
        }
    };
    let open = Seat::new(0).with_kind(SeatKind::DropIn);
    let setup = Setup::from_seats(1, [Seat::new(0), open.clone(), open.clone(), open]);
    use Presence::*;
    for presence in [Joined, Away, Back, Quit, TimedOut] {
        *BROKEN.lock().unwrap() = presence;
        let game = Small::<[u32; 1]> { start: || [0], step };
        let found = SyncTest::new(game).with_setup(setup.clone()).run(|_, _, _| None);
        assert!(matches!(found, Err(SyncTestError::Fault(_))), "{presence:?}: {found:?}");
    }
}

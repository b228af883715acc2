//! A player resumes its seat after an outage, a suspension or a restart, and nobody waits for it.

use tickloom::{Failure, Join, Notice, Presence, RefusalReason, Status};

use crate::ledger::Order;
use crate::table::*;

const WENT_AND_CAME: [Presence; 3] = [Presence::Joined, Presence::Away, Presence::Back];

fn assert_nobody_else_stalled(table: &Table, affected: usize) {
    for index in (0..table.net.machines().len()).filter(|&index| index != affected) {
        assert_eq!(table.net.client(index).stats().ticks_stalled, 0, "seed {}", table.seed);
    }
}

#[test]
fn outage_of_about_the_away_timeout_stalls_nobody() {
    let mut went_away = 0;
    for (seed, lasts) in (2_000..6_000).step_by(100).enumerate() {
        let cut = with_outage(link(300), seconds(2)..ms(2_000 + lasts));
        let mut table = Table::new(seed as u64, rules(18), &[link(300), link(300), cut]);
        table.finish_in_sync();
        assert_nobody_else_stalled(&table, 2);
        went_away += usize::from(table.presences_of(2) == WENT_AND_CAME);
    }
    assert!((20..40).contains(&went_away), "{went_away} of 40 went away");
}

#[test]
fn player_returns_from_ninety_seconds_and_the_others_see_it_on_the_same_ticks() {
    let cut = with_outage(lossy(100, 0.02), seconds(5)..seconds(95));
    let mut table = Table::new(1, rules(110), &[link(40), lossy(250, 0.1), cut]);
    table.finish_in_sync();
    assert_nobody_else_stalled(&table, 2);
    assert_eq!(table.presences_of(2), WENT_AND_CAME);
    let seen = |index: usize| -> Vec<&Notice> {
        table.diaries[index]
            .notices
            .iter()
            .filter(|it| matches!(it, Notice::Presence { .. }))
            .collect()
    };
    assert_eq!(seen(0), seen(1));
    assert_eq!(seen(0), seen(2));
}

#[test]
fn suspended_process_resumes() {
    let mut table = Table::new(1, rules(60), &[link(40), link(40)]);
    table.run_until(seconds(5));
    table.net.machine(1).freeze(seconds(40));
    table.finish_in_sync();
    assert_eq!(table.presences_of(1), WENT_AND_CAME);
}

#[test]
fn cost_of_rejoining_does_not_grow_with_the_age_of_the_match() {
    let cost_at = |age: u32| {
        let mut table = Table::new(1, rules(age + 30), &[link(40), link(40)]);
        (0..2).for_each(|index| table.net.machine(index).set_frame_rate(10));
        table.run_until(seconds(age.into()));
        table.net.machine(1).restart(seconds(8));
        table.diaries[1] = Diary::default();
        table.finish();
        table.assert_in_sync([0, 1]);
        let stats = table.client(1).stats();
        (stats.ticks, stats.bytes_down)
    };
    let (early, late) = (cost_at(60), cost_at(2 * 60 * 60));
    assert!(
        late.0 <= early.0 + 60 && late.1 < 2 * early.1,
        "{early:?} after a minute, {late:?} after two hours"
    );
}

#[test]
fn seat_is_held_for_its_time_and_only_for_its_owner() {
    let mut rules = rules(60);
    rules.seat_hold = seconds(20);
    let cut = with_outage(link(40), seconds(2)..seconds(40));
    let mut table = Table::new(1, rules, &[link(40), link(40), cut]);
    table.run_until(seconds(10));
    let stranger = table.net.add(Join::player(), &link(40)).unwrap();
    table.run_until(seconds(22));
    assert_eq!(table.presences_of(2), [Presence::Joined, Presence::Away]);
    table.finish();
    table.assert_in_sync([0, 1]);
    assert_eq!(*table.client(2).status(), Status::Removed(Presence::TimedOut));
    let Status::Failed(Failure::Refused(refusal)) = table.client(stranger).status() else {
        panic!()
    };
    assert_eq!(refusal.reason(), RefusalReason::RoomFull);
}

#[test]
fn player_who_is_cut_off_at_the_end_comes_back_for_the_result() {
    let cut = with_outage(link(40), seconds(8)..seconds(50));
    let mut table = Table::new(1, rules(10), &[link(40), link(40), cut]);
    table.finish_in_sync();
}

#[test]
fn restarted_relay_takes_the_match_up_and_its_downtime_is_a_pause() {
    let mut table = Table::new(1, rules(30), &vec![lossy(80, 0.05); 3]);
    table.run_until(seconds(10));
    let log_before = table.net.room().log().to_vec();
    table.net.restart_relay(seconds(8));
    table.finish_in_sync();
    assert!(table.net.room().log().starts_with(&log_before));
    assert!(table.net.now() > seconds(38));
    assert!((0..3).all(|seat| table.presences_of(seat) == [Presence::Joined]));
}

#[test]
fn player_who_restarts_from_the_final_state_runs_no_tick_past_it() {
    let mut table = Table::new(1, rules(60), &[link(40), link(400), link(200)]);
    table.run_until(ms(15_100));
    table.net.machine(2).restart(seconds(2));
    table.diaries[2] = Diary::default();
    // These are logged for ticks after the end, and take many packets to read.
    table.client(0).submit(Order::Win).unwrap();
    table.run_until(ms(15_200));
    (0..2).for_each(|_| table.client(1).submit_bytes(None, &[0; 7_000]).unwrap());
    (0..2).for_each(|_| table.client(0).submit_bytes(None, &[0; 7_000]).unwrap());
    table.run_until(ms(15_900));
    // It keeps the donors in the room.
    table.net.machine(1).freeze(seconds(4));
    table.finish();
    assert_eq!(table.net.room().stats().snapshots, 1);
    table.assert_in_sync(0..3);
}

//! A deep rollback or a long catch-up spreads over frames.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tickloom::{Join, Notice, Setup};

use crate::ledger::{Ledger, Order};
use crate::table::*;

/// The first machine's steps cost `step_cost` each, and its link is `link`.
fn slow_table(step_cost: Duration, budget: Duration, link: &tickloom::check::LinkProfile) -> Table {
    let mut rules = rules(30);
    rules.grace = seconds(5);
    let mut table = Table::empty(1, Setup::new(1, 2), rules);
    let build = Arc::new(Ledger::default());
    let steps = build.steps.clone();
    table.net.seat_build(build, Join::player().time_budget(budget), link).unwrap();
    table.net.machine(0).set_work_meter(move || step_cost * steps.load(Ordering::Relaxed) as u32);
    table.net.seat(Join::player(), &crate::table::link(20)).unwrap();
    table
}

/// Plays until `time`, and returns the cost of the first machine's dearest update.
fn dearest_update(table: &mut Table, time: Duration) -> Duration {
    let mut dearest = Duration::ZERO;
    while table.net.now() < time {
        table.run_until(table.net.now() + ms(5));
        dearest = dearest.max(table.net.machine(0).last_update_cost());
    }
    dearest
}

#[test]
fn hundred_tick_rollback_overruns_no_budget_by_more_than_a_step() {
    for budget in [ms(8), ms(12), ms(15)] {
        let mut table = slow_table(ms(6), budget, &with_outage(link(40), seconds(3)..ms(6_500)));
        table.run_until(ms(3_050));
        table.client(1).submit(Order::Claim).unwrap();
        let dearest = dearest_update(&mut table, seconds(12));
        assert!(table.client(0).stats().max_rollback_depth >= 100);
        assert!(budget <= dearest && dearest < budget + ms(6), "{dearest:?} of {budget:?}");
        assert_eq!(table.client(0).state().unwrap().claimed_by, Some(player(1)));
        table.finish_in_sync();
    }
}

#[test]
fn drawn_state_keeps_moving_and_shows_own_commands_while_rollbacks_never_let_up() {
    let mut table = slow_table(ms(6), ms(12), &link(1_000));
    (table.chance, table.idle) = (0.5, vec![0]);
    for second in 3..20 {
        assert!(dearest_update(&mut table, seconds(second)) < ms(18));
        let ticks = [0, 1].map(|index| table.net.client(index).tick());
        assert!(ticks[0] + 4 >= ticks[1], "{ticks:?} after {second} s");
        table.client(0).submit(Order::Note(second as u32 - 3)).unwrap();
        table.run_until(table.net.now() + ms(100));
        assert_eq!(table.client(0).state().unwrap().notes[0].0, second as u32 - 2);
    }
    table.diaries[0].notes_given = 17;
    table.finish_in_sync();
}

#[test]
fn machine_that_cannot_keep_up_is_told_so_and_one_that_catches_up_is_not() {
    let is_told = |step_cost| {
        let mut table = slow_table(step_cost, ms(12), &link(40));
        table.run_until(seconds(2));
        table.net.machine(0).freeze(seconds(10));
        table.run_until(seconds(25));
        table.diaries[0].notices.iter().any(|notice| matches!(notice, Notice::TooSlow { .. }))
    };
    assert!(is_told(ms(40)));
    assert!(!is_told(ms(12)));
}

#[test]
fn machine_that_draws_rarely_keeps_up_and_one_hitch_lengthens_no_frame() {
    for (frames, step_cost) in [(60, ms(8)), (10, ms(6)), (4, ms(4)), (1, ms(10))] {
        let mut table = Table::empty(1, Setup::new(1, 2), rules(90));
        let build = Arc::new(Ledger::default());
        let steps = build.steps.clone();
        table.net.seat_build(build, Join::player(), &link(40)).unwrap();
        table.net.seat(Join::player(), &link(40)).unwrap();
        let machine = table.net.machine(0);
        machine.set_work_meter(move || step_cost * steps.load(Ordering::Relaxed) as u32);
        machine.set_frame_rate(frames);
        table.chance = 0.0;
        table.run_until(seconds(60));
        assert!(
            table.client(0).tick() + 45 >= table.client(1).tick(),
            "at {frames} frames a second"
        );

        table.net.machine(0).set_frame_rate(60);
        table.run_until(seconds(63));
        table.net.machine(0).freeze(seconds(2));
        assert!(dearest_update(&mut table, seconds(70)) < ms(12) + step_cost);
    }
}

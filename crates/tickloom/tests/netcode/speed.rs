//! A clock that runs faster or slower than real time.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use tickloom::{Join, Mode, Setup, SpeedControl, Status};

use crate::ledger::Ledger;
use crate::skirmish::Hall;
use crate::table::{Table, link, lossy, ms, rules, seconds};

#[test]
fn ticks_come_at_the_chosen_speed_and_commands_keep_their_ticks() {
    for mode in [Mode::Rollback, Mode::Lockstep { turn: ms(200) }] {
        let mut rules = rules(120);
        (rules.mode, rules.speed_control) = (mode, SpeedControl::Anyone);
        let mut table = Table::new(3, rules, &[link(40), lossy(100, 0.01)]);
        for (percent, ticks) in [(200, 600), (25, 75), (400, 1_200), (100, 300)] {
            table.run_until(table.net.now() + seconds(1));
            table.client(1).set_speed(percent).unwrap();
            table.run_until(table.net.now() + seconds(2));
            let before = table.client(0).tick();
            table.run_until(table.net.now() + seconds(10));
            let run = table.client(0).tick().since(before);
            assert!(run.abs_diff(ticks) <= 2 + ticks / 30, "{mode:?} at {percent}%: {run} ticks");
            assert_eq!(
                (table.client(0).speed(), table.net.client(1).status().is_over()),
                (percent, false)
            );
        }
        table.finish_in_sync();
        assert_eq!(table.client(1).stats().commands_moved, 0, "{mode:?}");
    }
}

#[test]
fn only_those_whom_the_rules_name_change_it_and_a_restart_keeps_it() {
    let players = || [Join::player(), Join::player()];
    let mut plain = Hall::new(Setup::new(1, 2), |_| {}).with(players());
    assert!(plain.client(0).set_speed(200).is_err());

    let mut hall =
        Hall::new(Setup::new(1, 2), |it| it.speed_control = SpeedControl::Owner).with(players());
    assert!(hall.client(1).set_speed(200).is_err());
    assert!([24, 401].iter().all(|&percent| hall.client(0).set_speed(percent).is_err()));
    hall.client(0).set_speed(300).unwrap();
    hall.wait(seconds(1));
    hall.net.restart_relay(seconds(1));
    hall.wait(seconds(8));
    assert_eq!((hall.client(1).speed(), hall.client(1).status()), (300, &Status::Playing));
}

/// How many ticks a machine with 40 ms steps is behind after 5 minutes, and the match's tick.
fn weak_machine(adaptive_speed: bool) -> (u32, u32) {
    let mut rules = rules(3_600);
    (rules.mode, rules.adaptive_speed) = (Mode::Lockstep { turn: ms(200) }, adaptive_speed);
    rules.allowance = seconds(10);
    let mut table = Table::empty(1, Setup::new(1, 2), rules);
    let weak = Arc::new(Ledger::default());
    table.net.seat(Join::player(), &link(40)).unwrap();
    table.net.seat_build(weak.clone(), Join::player(), &link(40)).unwrap();
    table.net.machine(1).set_work_meter(move || ms(40 * weak.steps.load(Ordering::Relaxed)));
    table.run_until(seconds(300));
    let [strong, weak] = [0, 1].map(|index| table.client(index).tick());
    (strong.since(weak), strong.get())
}

#[test]
fn adaptive_lockstep_slows_to_what_a_weak_machine_can_do() {
    let (behind, tick) = weak_machine(true);
    // At 40 ms a step, it can run 7,500 ticks in that time.
    assert!(behind <= 12 && tick > 6_500, "{behind} ticks behind at tick {tick}");
    assert!(weak_machine(false).0 > 1_000);
}

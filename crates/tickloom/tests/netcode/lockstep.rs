//! Lockstep runs sealed ticks only, and both modes can be paused.

use tickloom::{Mode, Rules, Status, SubmitError, Tick};

use crate::ledger::Order;
use crate::table::*;

fn lockstep(length: u32) -> Rules {
    let mut rules = rules(length);
    rules.mode = Mode::Lockstep { turn: ms(200) };
    rules
}

#[test]
fn lockstep_never_predicts_and_dates_commands_one_turn_ahead() {
    let mut table = Table::new(1, lockstep(20), &vec![link(60); 3]);
    table.idle.push(0);
    table.run_until(seconds(5));
    let given_at = table.client(0).tick();
    table.client(0).submit(Order::Claim).unwrap();
    table.finish_in_sync();
    assert_eq!(table.commands_of(player(0)), [(given_at + 7, Order::Claim)]);
    for index in 0..3 {
        let stats = table.client(index).stats();
        assert_eq!((stats.rollbacks, stats.steps, table.diaries[index].max_lead), (0, 600, 0));
        assert!(stats.ticks_stalled < 6, "{stats:?}");
    }
}

#[test]
fn lockstep_waits_for_a_player_and_names_it() {
    let cut = with_outage(link(60), seconds(3)..seconds(5));
    let mut table = Table::new(1, lockstep(12), &[link(60), cut, link(60)]);
    table.run_until(seconds(4));
    let tick = table.client(0).tick();
    table.run_until(ms(4_900));
    assert_eq!(table.client(0).tick(), tick);
    assert_eq!(*table.client(0).status(), Status::Waiting { players: player(1).into() });
    table.finish_in_sync();
    assert!(table.net.now() > ms(13_500), "the clock did not stop");
    assert!((50..70).contains(&table.client(0).stats().ticks_stalled));
}

#[test]
fn lockstep_stops_waiting_for_a_player_whose_allowance_is_spent() {
    let mut rules = lockstep(40);
    rules.allowance = seconds(5);
    let mut table = Table::new(1, rules, &[link(40), link(900)]);
    table.run_until(seconds(20));
    let tick = table.client(0).tick();
    table.run_until(seconds(30));
    assert!(table.client(0).tick() >= tick + 298);
    table.finish_in_sync();
}

#[test]
fn pause_holds_everyone_and_any_player_ends_it() {
    for rules in [rules(15), lockstep(15)] {
        let mut table = Table::new(1, rules, &[lossy(40, 0.05), lossy(120, 0.05)]);
        table.run_until(seconds(3));
        table.client(0).pause().unwrap();
        table.run_until(seconds(4));
        let ticks = [0, 1].map(|index| table.net.client(index).tick());
        table.run_until(seconds(30));
        assert_eq!([0, 1].map(|index| table.net.client(index).tick()), ticks);
        assert_eq!(*table.client(1).status(), Status::Paused { by: Some(player(0)) });
        table.client(1).resume().unwrap();
        table.run_until(seconds(32));
        assert!(table.client(0).tick() > ticks[0] + 50);
        table.finish_in_sync();
    }
}

#[test]
fn pause_ends_with_the_allowance_and_no_other_follows() {
    let mut rules = rules(20);
    rules.allowance = seconds(4);
    let mut table = Table::new(1, rules, &[link(40), link(40)]);
    for (second, answer) in [(2, Ok(())), (8, Err(SubmitError::AllowanceSpent))] {
        table.run_until(seconds(second));
        assert_eq!(table.client(0).pause(), answer);
    }
    table.run_until(seconds(14));
    assert!((Tick::new(290)..Tick::new(305)).contains(&table.client(1).tick()));
}

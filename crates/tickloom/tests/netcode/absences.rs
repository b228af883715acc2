//! A client can say who is awaited, and for how long.

use std::time::Duration;

use tickloom::{Notice, PlayerSet, Presence, Status};

use crate::table::*;

/// Two players, of whom the second vanishes after 5 s.
fn with_a_closed_tab(seed: u64, match_seconds: u32) -> Table {
    let vanishing = with_outage(link(60), seconds(5)..Duration::MAX);
    Table::new(seed, rules(match_seconds), &[lossy(80, 0.02), vanishing])
}

fn time_left(table: &mut Table) -> Option<Duration> {
    table.client(0).absences().find(|&(away, _)| away == player(1)).map(|(_, left)| left)
}

fn has_timed_out(table: &Table) -> bool {
    let is_it = |it: &Notice| matches!(it, Notice::Presence { presence: Presence::TimedOut, .. });
    table.diaries[0].notices.iter().any(is_it)
}

#[test]
fn the_time_left_runs_out_when_the_seat_is_lost() {
    for seed in 0..5 {
        let mut table = with_a_closed_tab(seed, 200);
        table.run_until(seconds(5));
        assert_eq!(time_left(&mut table), None, "seed {seed}");
        table.run_until(seconds(20));
        let deadline = seconds(20) + time_left(&mut table).expect("the friend is away");

        table.run_until(deadline - seconds(4));
        assert!(!has_timed_out(&table), "seed {seed}");
        table.run_until(deadline + seconds(1));
        assert!(has_timed_out(&table), "seed {seed}");
        assert_eq!(time_left(&mut table), None, "seed {seed}");
    }
}

#[test]
fn a_result_that_needs_an_absent_players_vote_says_so() {
    for (seed, match_seconds) in [(0, 6), (1, 15)] {
        let mut table = with_a_closed_tab(seed, match_seconds);
        table.run_until(seconds(20));
        let players = PlayerSet::from(player(1));
        assert_eq!(table.client(0).status(), &Status::Waiting { players }, "seed {seed}");

        let left = time_left(&mut table).expect("the friend is away");
        table.run_until(seconds(22) + left);
        assert_eq!(table.client(0).status(), &Status::Ended, "seed {seed}");
        assert!(!table.client(0).was_stopped_by_relay());
    }
}

#[test]
fn a_player_who_is_back_is_no_longer_absent() {
    let shaky = with_outage(link(60), seconds(5)..seconds(12));
    let mut table = Table::new(3, rules(30), &[link(80), shaky]);
    table.run_until(seconds(11));
    assert!(time_left(&mut table).is_some());
    table.run_until(seconds(18));
    assert_eq!(time_left(&mut table), None);
}

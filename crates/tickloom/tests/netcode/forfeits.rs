//! A forfeit goes only to a side that is there and not beaten, and a reported end outlasts its player.

use tickloom::check::{Playback, VirtualMatch};
use tickloom::{Ending, Join, Notice, Outcome, PlayerSet, Seat, Setup, Status};
use tickloom::{Offence, Presence};
use tickloom_protocol::log::Summary;

use crate::ledger::{Ledger, Order};
use crate::table::*;

#[test]
fn match_whose_players_all_stay_away_is_abandoned() {
    for head_start in [0, 100, 2_900, 60_000] {
        let cut = |from| with_outage(link(40), from..seconds(300));
        let mut table = Table::new(1, rules(400), &[cut(seconds(5)), cut(ms(5_000 + head_start))]);
        table.run_until(seconds(200));
        assert_eq!(table.ending(), (Ending::Abandoned, None), "{head_start} ms apart");
    }
}

#[test]
fn match_that_nobody_comes_back_to_after_a_relay_outage_is_abandoned() {
    for round_trip in [0, 1, 50, 400] {
        let mut table = Table::new(1, rules(400), &vec![link(round_trip); 2]);
        table.run_until(seconds(5));
        table.net.restart_relay(seconds(600));
        table.run_until(seconds(800));
        assert_eq!(table.ending(), (Ending::Abandoned, None), "at {round_trip} ms");
    }
}

#[test]
fn player_who_is_away_when_its_opponent_leaves_wins_once_it_is_back() {
    let mut table =
        Table::new(1, rules(400), &[link(40), with_outage(link(40), seconds(2)..seconds(60))]);
    table.run_until(seconds(10));
    table.client(0).quit();
    table.net.run_until(seconds(30), |_, _, _| {});
    table.net.restart_relay(seconds(5));
    table.run_until(seconds(59));
    assert_eq!(table.net.room().result(), None);
    table.finish();
    assert_eq!(table.ending(), (Ending::Forfeit, Some(Outcome::winner(player(1)))));
    table.assert_in_sync([1]);
}

#[test]
fn winner_who_has_reported_and_gone_still_wins_after_the_relay_restarts() {
    for comes_back in [true, false] {
        let cut = with_outage(link(40), seconds(4)..seconds(if comes_back { 12 } else { 900 }));
        let mut table = Table::new(1, rules(900), &[link(40), cut]);
        table.run_until(seconds(5));
        table.client(0).submit(Order::Win).unwrap();
        table.run_until(seconds(8));
        table.net.machine(0).freeze(seconds(9_999));
        table.net.restart_relay(seconds(1));
        table.run_until(seconds(200));
        let ending = if comes_back { Ending::Finished } else { Ending::Forfeit };
        assert_eq!(table.ending(), (ending, Some(Outcome::winner(player(0)))));
    }
}

#[test]
fn winner_who_quits_before_its_win_is_final_still_wins() {
    let mut table = Table::new(1, rules(60), &[link(200), link(200)]);
    table.run_until(seconds(5));
    table.client(0).submit(Order::Win).unwrap();
    table.run_until(ms(5_100));
    table.client(0).quit();
    table.finish();
    assert_eq!(table.ending(), (Ending::Finished, Some(Outcome::winner(player(0)))));
}

#[test]
fn player_who_has_surrendered_wins_nothing_when_the_others_quit() {
    // The vote has had time to agree on the defeat, or has not.
    for wait in [5_000, 50] {
        let mut table = Table::new(1, rules(60), &vec![link(60); 3]);
        table.run_until(seconds(3));
        table.client(2).submit(Order::Surrender).unwrap();
        table.run_until(ms(3_000 + wait));
        (0..2).for_each(|index| table.client(index).quit());
        table.finish();
        assert_eq!(table.ending(), (Ending::Abandoned, None), "after {wait} ms");
        assert_eq!(table.net.room().result().unwrap().defeated, player(2).into());
    }
}

#[test]
fn last_undefeated_team_wins_by_forfeit_and_the_others_rank_by_how_long_they_lasted() {
    let mut table =
        Table::empty(1, Setup::from_seats(1, [0, 1, 2, 2, 3].map(Seat::new)), rules(60));
    (0..5).for_each(|_| _ = table.net.seat(Join::player(), &link(60)).unwrap());
    for (second, seat) in [(3, 2), (6, 0), (12, 3)] {
        table.run_until(seconds(second));
        table.client(seat).submit(Order::Surrender).unwrap();
    }
    table.run_until(seconds(16));
    assert_eq!(table.net.room().result(), None, "two teams are left");
    table.client(1).quit();
    table.finish();
    assert_eq!(table.ending(), (Ending::Forfeit, Some(Outcome::ranked([4, 2, 3, 3, 1]))));

    let told = table.diaries[4].notices.iter().filter_map(|notice| match notice {
        Notice::Defeated { player, .. } => Some(player.get()),
        _ => None,
    });
    assert_eq!(told.collect::<Vec<_>>(), [2, 0, 3]);
}

#[test]
fn defeats_break_ties_in_the_games_own_outcome_and_a_replay_confirms_that() {
    let mut table = Table::new(1, rules(60), &vec![link(60); 3]);
    for (second, seat, order) in [(3, 0, Order::Surrender), (9, 2, Order::Win)] {
        table.run_until(seconds(second));
        table.client(seat).submit(order).unwrap();
    }
    table.finish();
    assert_eq!(table.ending(), (Ending::Finished, Some(Outcome::ranked([3, 2, 1]))));
    assert!(
        Playback::<Ledger>::new(Ledger::default(), &table.net.replay()).unwrap().verify().is_ok()
    );
}

#[test]
fn defeat_alone_leaves_the_end_to_the_game() {
    let mut table = Table::new(1, rules(10), &[link(60), link(60)]);
    table.run_until(seconds(3));
    table.client(0).submit(Order::Surrender).unwrap();
    table.finish();
    let result = table.net.room().result().unwrap();
    assert_eq!((result.ending, result.defeated), (Ending::TimeLimit, player(0).into()));
}

#[test]
fn defeat_that_was_only_predicted_is_taken_back() {
    let mut table = Table::new(1, rules(60), &[link(400), link(400)]);
    table.run_until(seconds(3));
    table.client(1).submit(Order::Win).unwrap();
    table.run_until(ms(3_100));
    table.client(0).submit(Order::Surrender).unwrap();
    table.finish();
    assert_eq!(*table.client(0).status(), Status::Ended);
    assert_eq!(table.net.room().result().unwrap().defeated, PlayerSet::EMPTY);
}

#[test]
fn saved_match_remembers_a_defeat_even_if_the_saver_came_after_it() {
    let mut table = Table::new(1, rules(60), &vec![link(60); 3]);
    table.run_until(seconds(2));
    table.client(2).submit(Order::Surrender).unwrap();
    table.run_until(seconds(30));
    table.net.machine(1).restart(seconds(1));
    table.diaries[1] = Diary::default();
    table.run_until(seconds(35));
    for saver in 0..2 {
        let creator = Join::player().saved_state(table.client(saver).save().unwrap());
        let mut net = VirtualMatch::new(Ledger::default(), &creator, 1).unwrap();
        (0..3).for_each(|_| _ = net.seat(Join::player(), &link(60)).unwrap());
        net.run_until(seconds(2), |_, _, _| {});
        net.machine(0).client_mut().quit();
        net.run_until(seconds(5), |_, _, _| {});
        let outcome = net.client(1).result().and_then(|result| result.outcome.clone());
        assert_eq!(outcome, Some(Outcome::ranked([2, 1, 3])), "saved by {saver}");
    }
}

#[test]
fn player_who_quits_just_after_anothers_defeat_does_not_rank_behind_it() {
    let mut table = Table::new(1, rules(60), &vec![link(60); 3]);
    table.run_until(ms(2_100));
    table.client(2).submit(Order::Surrender).unwrap();
    table.run_until(ms(2_500));
    table.client(0).quit();
    table.finish();
    assert_eq!(table.ending(), (Ending::Forfeit, Some(Outcome::ranked([2, 1, 2]))));
}

#[test]
fn log_tells_of_a_player_who_is_removed_after_the_last_tick() {
    let mut table = Table::new(1, rules(10), &[link(60), link(60)]);
    table.run_until(seconds(5));
    table.net.machine(0).stop_updating();
    table.run_until(seconds(80));
    let departure = Summary::from(&table.net.replay()).seats[0].departure;
    assert_eq!(departure, Some(Presence::Evicted(Offence::WithheldVotes)));
}

#[test]
fn win_on_the_last_tick_stands_if_its_player_leaves_after_it_and_the_relay_restarts() {
    let game =
        || std::sync::Arc::new(Ledger { rigged: Some((player(0), 300)), ..Ledger::default() });
    let mut table = Table::empty(1, Setup::new(1, 2), rules(10));
    for link in [link(60), with_outage(link(60), seconds(9)..seconds(20))] {
        table.net.seat_build(game(), Join::player(), &link).unwrap();
    }
    table.run_until(ms(9_900));
    table.client(0).quit();
    table.run_until(seconds(12));
    table.net.restart_relay(seconds(1));
    table.finish();
    assert_eq!(table.ending(), (Ending::TimeLimit, Some(Outcome::winner(player(0)))));
}

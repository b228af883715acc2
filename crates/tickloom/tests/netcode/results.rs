//! The relay decides the result from the players' reports, and neither lies nor silence bend it.

use std::sync::Arc;

use tickloom::check::LinkProfile;
use tickloom::{Ending, Join, Offence, Outcome, Presence, Setup, Status};

use crate::ledger::{Ledger, Order};
use crate::table::*;

/// The first player's build says that it wins on tick 100. The second really does, at 8 s.
fn play_with_liar(links: &[LinkProfile], has_referee: bool) -> Table {
    let mut table = Table::empty(1, Setup::new(1, links.len() as u8), rules(300));
    let rigged = Arc::new(Ledger { rigged: Some((player(0), 100)), ..Ledger::default() });
    table.net.seat_build(rigged, Join::player(), &links[0]).unwrap();
    links[1..].iter().for_each(|link| _ = table.net.seat(Join::player(), link).unwrap());
    if has_referee {
        table.provide_referee();
    }
    table.run_until(seconds(8));
    table.client(1).submit(Order::Win).unwrap();
    table.finish();
    table
}

#[test]
fn lie_about_the_result_is_outvoted() {
    let table = play_with_liar(&vec![lossy(80, 0.05); 3], false);
    assert_eq!(table.ending(), (Ending::Finished, Some(Outcome::winner(player(1)))));
    table.assert_in_sync([1, 2]);
    assert!(table.net.now() < seconds(12));
}

#[test]
fn lie_about_the_result_is_overruled_even_while_the_opponent_is_away() {
    let table = play_with_liar(&[link(60), with_outage(link(60), seconds(1)..seconds(40))], true);
    assert_eq!(table.ending(), (Ending::Finished, Some(Outcome::winner(player(1)))));
}

/// Has a client read the log and acknowledge it, as its transport does, but never update.
fn withhold(table: &mut Table, index: usize) {
    table.net.machine(index).stop_updating();
}

#[test]
fn player_who_withholds_votes_blocks_nobody_and_is_evicted_after_a_minute() {
    let mut table = Table::new(1, rules(100), &vec![link(60); 3]);
    table.run_until(seconds(5));
    withhold(&mut table, 0);
    table.run_until(seconds(60));
    assert_eq!(table.presences_of(0), [Presence::Joined]);
    table.run_until(seconds(110));
    assert_eq!(
        table.presences_of(0),
        [Presence::Joined, Presence::Evicted(Offence::WithheldVotes)]
    );
    table.assert_in_sync([1, 2]);
    assert_eq!(table.net.room().stats().votes_agreed, 100);
}

#[test]
fn loser_gains_nothing_by_withholding_the_result() {
    for (has_referee, winner_quits) in [(true, false), (false, false), (false, true)] {
        let mut table = Table::new(1, rules(600), &[link(60), link(60)]);
        if has_referee {
            table.provide_referee();
        }
        table.run_until(seconds(5));
        withhold(&mut table, 0);
        table.client(1).submit(Order::Win).unwrap();
        table.run_until(seconds(7));
        if winner_quits {
            table.client(1).quit();
        }
        table.run_until(seconds(if has_referee { 20 } else { 70 }));
        let ending = if has_referee { Ending::Finished } else { Ending::Forfeit };
        assert_eq!(table.ending(), (ending, Some(Outcome::winner(player(1)))));
    }
}

#[test]
fn end_of_the_match_is_never_announced_on_a_prediction() {
    let mut table = Table::new(1, rules(60), &[link(400), link(400)]);
    table.run_until(seconds(3));
    table.client(1).submit(Order::Win).unwrap();
    table.run_until(ms(3_100));
    table.client(0).submit(Order::Win).unwrap();
    // The first player sees itself win for a while, and must never be told so.
    table.run_with(seconds(6), |_, client| {
        assert_eq!(client.result().is_some(), *client.status() == Status::Ended);
        assert!(client.result().is_none_or(|it| it.outcome == Some(Outcome::winner(player(1)))));
    });
    table.finish();
    table.assert_in_sync([0, 1]);
    assert_eq!(table.ending(), (Ending::Finished, Some(Outcome::winner(player(1)))));
}

#[test]
fn evicted_player_ranks_last_whatever_the_game_says() {
    let mut table = Table::empty(1, Setup::new(1, 3), rules(60));
    let favouring = || Arc::new(Ledger { rigged: Some((player(0), 900)), ..Ledger::default() });
    (0..3).for_each(|_| _ = table.net.seat_build(favouring(), Join::player(), &link(60)).unwrap());
    table.run_until(seconds(1));
    table.client(0).corrupt(tickloom::Tampering::Always);
    table.finish();
    assert_eq!(table.ending(), (Ending::Finished, Some(Outcome::ranked([2, 1, 1]))));
    let mut playback =
        tickloom::check::Playback::<Ledger>::new(favouring(), &table.net.replay()).unwrap();
    assert_eq!(playback.verify(), Ok(30));
}

#[test]
fn player_who_is_slow_but_keeps_voting_is_not_evicted() {
    let joins = vec![(Join::player().step_budget(2), link(40)), (Join::player(), link(40))];
    let mut table = Table::with_joins(1, rules(400), joins);
    // 40 steps a second make up 100 s in 300 s.
    table.net.machine(0).set_frame_rate(20);
    table.idle = vec![0, 1];
    table.run_until(seconds(2));
    table.net.machine(0).freeze(seconds(100));
    table.finish_in_sync();
}

#[test]
fn loser_who_plays_for_time_cannot_outlast_a_winner_who_has_left() {
    let mut table = Table::new(1, rules(3_000), &[link(60), link(60)]);
    table.run_until(seconds(5));
    withhold(&mut table, 0);
    table.client(1).submit(Order::Win).unwrap();
    table.run_until(seconds(7));
    table.client(1).quit();
    // It shows itself just often enough to keep its seat, and too briefly to owe a vote.
    let cuts = (0..9).map(|cycle| seconds(8 + 100 * cycle)..seconds(106 + 100 * cycle));
    table.net.machine(0).set_link(&cuts.fold(link(60), with_outage));
    table.run_until(seconds(400));
    assert_eq!(table.ending(), (Ending::Forfeit, Some(Outcome::winner(player(1)))));
}

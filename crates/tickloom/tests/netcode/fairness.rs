//! An honest player keeps its seat and its match, and a dishonest one gains nothing from a restart.

use std::sync::Arc;

use tickloom::check::{Playback, Run};
use tickloom::{Ending, Failure, Join, Mode, Notice, Offence, Outcome, Presence, Replay};
use tickloom::{Setup, Status, SubmitError, Tampering, Tick};
use tickloom_protocol::ReplayLog;
use tickloom_protocol::log::{Entry, Verdict};

use crate::ledger::Ledger;
use crate::table::*;

#[test]
fn glitch_in_a_match_of_two_heals_without_a_referee() {
    for seed in 0..20 {
        let (mut table, glitched) =
            (Table::new(seed, rules(20), &vec![lossy(120, 0.1); 2]), seed as usize % 2);
        table.run_until(ms(5_500));
        table.client(glitched).corrupt_with(Tampering::Once, |books| books.cells[17] ^= 4);
        table.finish();
        table.assert_in_sync(0..2);
        assert_eq!(table.ending().0, Ending::TimeLimit, "seed {seed}");
        let healed = |index: usize| {
            table.diaries[index].notices.iter().find_map(|notice| match notice {
                Notice::Healed { differences, .. } => Some(differences[0].path()),
                _ => None,
            })
        };
        assert_eq!(
            (healed(glitched), healed(1 - glitched)),
            (Some("cells[17]"), None),
            "seed {seed}"
        );
        let sides = &table.net.reports()[0].sides;
        assert!(sides.len() == 2 && sides.iter().all(|side| side.state.is_some()), "seed {seed}");
    }
}

#[test]
fn friends_whose_games_keep_differing_play_to_the_end_without_a_referee() {
    let mut rules = rules(60);
    rules.never_evict = true;
    let mut table = Table::new(1, rules, &[link(60), link(60)]);
    table.run_until(seconds(3));
    table.client(1).corrupt(Tampering::Always);
    table.finish();
    table.assert_in_sync(0..2);
    assert_eq!((table.ending().0, table.net.room().stats().evictions), (Ending::TimeLimit, 0));
}

#[test]
fn machine_that_runs_a_thirtieth_as_fast_as_the_match_keeps_its_seat() {
    let joins = [Join::player().step_budget(1), Join::player(), Join::player()];
    let mut table = Table::with_joins(1, rules(900), joins.map(|join| (join, link(40))).into());
    table.chance = 0.0;
    table.net.machine(0).set_frame_rate(1);
    table.run_until(seconds(600));
    assert!(table.client(0).tick().get() < 700);
    assert_eq!(table.presences_of(0), [Presence::Joined]);
}

#[test]
fn slow_machine_that_must_run_the_log_from_its_start_keeps_its_seat() {
    let joins = vec![(Join::player().step_budget(2), link(40)), (Join::player(), link(40))];
    let mut rules = rules(900);
    rules.seat_hold = seconds(600);
    let mut table = Table::with_joins(1, rules, joins);
    table.chance = 0.0;
    table.run_until(seconds(100));
    // The only other player is away, so there is no state to be had, and old votes take five minutes.
    table.net.machine(1).freeze(seconds(400));
    table.net.machine(0).restart(seconds(5));
    table.net.machine(0).set_frame_rate(5);
    table.diaries[0] = Diary::default();
    table.run_until(seconds(450));
    assert_eq!(table.net.room().stats().snapshots, 0);
    assert_eq!(table.presences_of(0), [Presence::Joined, Presence::Away, Presence::Back]);
}

#[test]
fn strikes_survive_restarts_of_the_relay() {
    let mut table = Table::new(1, rules(90), &vec![link(60); 3]);
    for round in 0..3 {
        table.run_until(seconds(20 * round + 10));
        table.client(0).corrupt(Tampering::Once);
        table.run_until(seconds(20 * round + 15));
        table.net.restart_relay(seconds(1));
    }
    table.finish();
    assert_eq!(*table.client(0).status(), Status::Removed(Presence::Evicted(Offence::LostVotes)));
}

#[test]
fn withholding_and_absence_add_up_across_restarts_of_the_relay() {
    let mut table = Table::new(1, rules(900), &vec![link(60); 5]);
    table.run_until(seconds(5));
    table.net.machine(0).stop_updating();
    table.net.machine(1).freeze(seconds(9_999));
    for round in 1..=6 {
        table.run_until(seconds(35 * round));
        table.net.restart_relay(ms(100));
    }
    let has_left = |seat| table.presences_of(seat).last().unwrap().is_departure();
    assert!(has_left(0) && has_left(1), "{:?}", [0, 1].map(|seat| table.presences_of(seat)));
}

#[test]
fn colluding_majority_decides_nothing_while_the_referee_is_silent() {
    let mut rules = rules(120);
    rules.always_referee = true;
    let mut table = Table::new(1, rules, &vec![link(60); 3]);
    table.provide_referee();
    table.run_until(seconds(3));
    (0..2).for_each(|index| table.client(index).corrupt(Tampering::Always));
    // Each referee hangs as soon as it has been started, also across a restart of the relay.
    for hundredth in 300..9_000 {
        table
            .net
            .referees()
            .to_vec()
            .into_iter()
            .for_each(|it| table.net.machine(it).freeze(seconds(99)));
        if hundredth == 5_000 {
            table.net.restart_relay(seconds(1));
        }
        table.run_until(ms(10 * hundredth));
    }
    let replay = table.net.replay();
    let verdicts = replay.entries().filter_map(|entry| match entry {
        Entry::Verdict { tick, verdict } if tick.get() > 120 => Some(verdict),
        _ => None,
    });
    let verdicts: Vec<_> = verdicts.collect();
    assert!(
        verdicts.len() > 30 && verdicts.iter().all(|it| *it == Verdict::Unchecked),
        "{verdicts:?}"
    );

    table.run_until(seconds(200));
    assert_eq!(table.ending(), (Ending::Forfeit, Some(Outcome::winner(player(2)))));
}

#[test]
fn seat_is_held_for_as_long_as_the_match_is_paused_for_it() {
    let mut rules = rules(60);
    rules.allowance = seconds(600);
    let mut table = Table::new(1, rules, &[link(60), link(60)]);
    table.run_until(seconds(5));
    table.net.machine(1).freeze(seconds(300));
    table.client(0).pause().unwrap();
    table.run_until(seconds(310));
    table.client(0).resume().unwrap();
    table.finish_in_sync();
    assert_eq!(table.ending().0, Ending::TimeLimit);
}

#[test]
fn match_does_not_start_with_a_player_who_has_fallen_silent() {
    let mut table = Table::empty(1, Setup::new(1, 2), rules(10));
    table.net.seat(Join::player(), &link(40)).unwrap();
    table.run_until(seconds(1));
    table.net.machine(0).freeze(seconds(10));
    table.run_until(seconds(6));
    table.net.add(Join::player(), &link(40)).unwrap();
    table.run_until(seconds(10));
    assert_eq!(*table.client(1).status(), Status::Lobby { missing: player(0).into() });
    assert_eq!(table.client(1).pause(), Err(SubmitError::NotUnderWay));
    assert_eq!(table.client(1).resume(), Err(SubmitError::NotUnderWay));
    table.finish_in_sync();
}

#[test]
fn lockstep_goes_on_soon_after_its_relay_is_back() {
    for (seed, round_trip) in (0..).zip([0, 0, 1, 10, 60, 150]) {
        let mut rules = rules(60);
        rules.mode = Mode::Lockstep { turn: ms(200) };
        let mut table = Table::new(seed, rules, &vec![link(round_trip); 2]);
        table.run_until(seconds(5));
        table.net.restart_relay(seconds(10));
        table.run_until(seconds(18));
        for second in 19..40 {
            let before = table.client(0).tick();
            table.run_until(seconds(second));
            assert!(table.client(0).tick() > before, "seed {seed}: it stands in second {second}");
        }
    }
}

#[test]
fn save_holds_the_confirmed_tick_however_long_nobody_has_answered() {
    let mut rules = rules(1_200);
    rules.seat_hold = seconds(900);
    let mut table = Table::new(1, rules, &[link(40), link(40)]);
    table.run_until(seconds(10));
    table.net.machine(1).freeze(seconds(9_999));
    table.run_until(seconds(800));

    let save = Replay::from_bytes(&table.client(0).save().unwrap()).unwrap();
    let saved = Run::<Ledger>::at_start_of(Arc::new(Ledger::default()), &save).unwrap();
    let mut truth = Playback::new(Ledger::default(), &table.net.replay()).unwrap();
    truth.seek(table.client(0).confirmed_tick());
    assert_eq!((saved.tick(), saved.hash()), (truth.tick(), truth.hash()));
    assert!(saved.tick() > Tick::new(790 * 30));
}

#[test]
fn client_gives_up_on_a_relay_that_has_gone_for_good_but_not_for_having_slept() {
    let joins =
        [Join::player(), Join::player().give_up_after(seconds(30)), Join::player(), Join::player()];
    let mut table = Table::with_joins(1, rules(60), joins.map(|join| (join, link(40))).into());
    table.run_until(seconds(5));
    table.net.restart_relay(seconds(99_999));
    table.net.machine(2).freeze(seconds(480));
    table.client(3).quit();
    let has_failed = |table: &Table, index| {
        matches!(table.net.client(index).status(), Status::Failed(Failure::Transport(_)))
    };
    table.run_until(seconds(40));
    assert_eq!([0, 1, 2].map(|index| has_failed(&table, index)), [false, true, false]);
    table.run_until(seconds(490));
    assert_eq!([0, 1, 2].map(|index| has_failed(&table, index)), [true, true, false]);
    assert!([0, 1, 3].iter().all(|&index| table.net.client(index).is_settled()));
}

#[test]
fn slow_machine_goes_on_voting_while_it_takes_back_a_long_prediction() {
    for seed in 0..10 {
        let joins = [Join::player().step_budget(4), Join::player(), Join::player()];
        let mut table =
            Table::with_joins(seed, rules(200), joins.map(|join| (join, link(200))).into());
        (table.chance, table.idle) = (0.5, vec![0]);
        table.run_until(seconds(3));
        table.net.restart_relay(seconds(20));
        table.run_until(seconds(24));
        table.net.machine(0).set_frame_rate(2);
        table.run_until(seconds(150));
        assert_eq!(table.net.room().stats().evictions, 0, "seed {seed}");
    }
}

#[test]
fn glitch_costs_one_strike_even_if_its_verdict_arrives_with_the_next_votes_seal() {
    for first_ms in (3_000..4_000).step_by(100) {
        // In a quiet match, verdicts and seals share packets. After an outage they do in any.
        let cut_off = with_outage(link(60), ms(first_ms + 1_500)..ms(first_ms + 3_500));
        for last_link in [link(60), cut_off] {
            let mut table = Table::new(first_ms, rules(20), &[link(60), link(60), last_link]);
            table.chance = 0.0;
            for time in [first_ms, first_ms + 7_000] {
                table.run_until(ms(time));
                table.client(2).corrupt(Tampering::Once);
            }
            table.finish();
            table.assert_in_sync(0..3);
            assert_eq!(table.net.reports().len(), 2, "first glitch at {first_ms} ms");
        }
    }
}

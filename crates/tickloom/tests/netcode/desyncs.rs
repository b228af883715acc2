//! The minority heals, a cheat is removed, and a split goes to the referee.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use tickloom::check::{LinkProfile, VirtualMatch};
use tickloom::{Ending, Game, GameInfo, Join, Notice, Offence, Outcome, Presence, Seat, Setup};
use tickloom::{Status, Step, Tampering, Tick, state};
use tickloom_protocol::DesyncReport;

use crate::ledger::{Books, Ledger};
use crate::table::*;

const EVICTED: Status = Status::Removed(Presence::Evicted(Offence::LostVotes));

fn spoil(books: &mut Books) {
    books.cells[17] ^= 4;
}

fn links(count: usize) -> Vec<LinkProfile> {
    vec![lossy(120, 0.05); count]
}

#[test]
fn glitch_is_healed_from_the_last_agreed_state_and_names_its_field() {
    let mut table = Table::new(1, rules(20), &links(4));
    table.run_until(ms(5_500));
    table.client(2).corrupt_with(Tampering::Once, spoil);
    table.finish();
    table.assert_in_sync(0..4);
    (0..4).for_each(|index| table.assert_notes_landed(index));

    let healed = table.diaries[2].notices.iter().find_map(|notice| match notice {
        Notice::Healed { tick, differences, .. } => {
            Some((tick.get(), differences[0].path(), differences.len()))
        }
        _ => None,
    });
    assert_eq!(healed, Some((180, "cells[17]", 1)));
    let stats = table.net.room().stats();
    assert_eq!((stats.heals, stats.evictions, stats.snapshots), (1, 0, 0));
}

#[test]
fn glitches_minutes_apart_evict_nobody() {
    let mut table = Table::new(1, rules(900), &links(3));
    for minute in [1, 4, 7, 10, 13] {
        table.run_until(seconds(60 * minute));
        table.client(0).corrupt(Tampering::Once);
    }
    table.finish();
    table.assert_in_sync(0..3);
    assert_eq!(table.client(0).stats().heals, 5);
}

#[test]
fn one_glitch_is_one_strike_even_with_a_hash_on_every_tick() {
    let mut rules = rules(15);
    rules.hash_interval = 1;
    let mut table = Table::new(1, rules, &vec![link(300); 3]);
    table.run_until(seconds(3));
    table.client(1).corrupt(Tampering::Once);
    table.finish();
    table.assert_in_sync(0..3);
    assert!(table.net.room().stats().dissents > 3);
}

#[test]
fn glitch_on_the_last_tick_is_healed_after_the_result() {
    for tampering in [Tampering::Once, Tampering::Always] {
        let mut table = Table::new(1, rules(10), &links(3));
        table.run_until(ms(9_600));
        table.client(1).corrupt(tampering);
        table.finish();
        table.assert_in_sync(0..3);
        assert_eq!(table.client(1).stats().heals, 1);
    }
}

#[test]
fn cheat_is_evicted_and_the_others_play_on_undisturbed() {
    for seed in 0..20 {
        let mut table = Table::new(seed, rules(30), &links(4));
        table.run_until(seconds(3));
        table.client(2).corrupt(Tampering::Always);
        table.finish();
        assert_eq!(*table.client(2).status(), EVICTED, "seed {seed}");
        table.assert_in_sync([0, 1, 3]);
        for index in [0, 1, 3] {
            let stats = table.client(index).stats();
            assert_eq!((stats.ticks_stalled, stats.heals), (0, 0));
        }
        assert!(table.net.room().stats().snapshots >= 2, "it was never given a chance to heal");
    }
}

#[test]
fn sparse_snapshots_do_not_change_which_tick_finds_a_fault() {
    let mut rules = rules(15);
    rules.hash_interval = 60;
    let joins = links(3).into_iter().map(|link| (Join::player().snapshot_interval(16), link));
    let mut table = Table::with_joins(1, rules, joins.collect());
    table.chance = 0.2;
    table.run_until(ms(4_500));
    table.client(0).corrupt(Tampering::Once);
    table.finish();
    table.assert_in_sync(0..3);
    let is_told = |it: &Notice| matches!(it, Notice::Desynced { tick, .. } if tick.get() == 180);
    assert!(table.diaries[0].notices.iter().any(is_told));
}

#[test]
fn every_side_reports_and_saves_the_same_tick_in_any_order_of_hashes() {
    for seed in 0..40 {
        let round_trips = [10, 150, 400, 900];
        let links: Vec<_> =
            (0..4).map(|index| link(round_trips[(index + seed as usize) % 4])).collect();
        let mut table = Table::new(seed, rules(15), &links);
        table.run_until(ms(4_500));
        table.client(1).corrupt_with(Tampering::Once, spoil);
        table.finish();

        let lost = |it: &Notice| matches!(*it, Notice::LostVote { player, tick, .. } if (player.get(), tick.get()) == (1, 150));
        assert!(table.diaries.iter().all(|diary| diary.notices.iter().any(lost)), "seed {seed}");
        let report = DesyncReport::from_bytes(&table.net.reports()[0].to_bytes()).unwrap();
        let [right, wrong] = &report.sides[..] else {
            panic!("seed {seed}: {:?}", report.sides.len())
        };
        assert_eq!((right.upheld, wrong.upheld, wrong.players), (true, false, player(1).into()));
        let [right, wrong] = [right, wrong].map(|side| {
            let mut books = Ledger::default().start(report.replay.setup());
            let bytes = side.state.as_ref().unwrap_or_else(|| panic!("seed {seed}: no state"));
            assert_eq!(state::decode(bytes, &mut books), Ok(Tick::new(150)));
            books
        });
        assert_eq!(state::diff(&right, &wrong)[0].path(), "cells[17]");
    }
}

#[test]
fn referee_evicts_the_cheat_in_either_seat_and_the_other_wins_by_forfeit() {
    for cheat in 0..2 {
        let mut table = Table::new(1, rules(60), &links(2));
        table.provide_referee();
        table.run_until(seconds(3));
        table.client(cheat).corrupt(Tampering::Always);
        table.finish();
        assert_eq!(*table.client(cheat).status(), EVICTED);
        table.assert_in_sync([1 - cheat, 2]);
        let result = table.net.room().result().unwrap();
        assert_eq!(
            (result.ending, &result.outcome),
            (Ending::Forfeit, &Some(Outcome::winner(player(1 - cheat))))
        );
        let sides = &table.net.reports()[0].sides;
        assert!(sides.len() == 3 && sides.iter().all(|side| side.state.is_some()));
    }
}

#[test]
fn split_with_no_referee_is_disputed_and_nobody_is_blamed() {
    for players in [2, 4] {
        let mut table = Table::new(1, rules(60), &links(players));
        table.run_until(seconds(3));
        (0..players / 2).for_each(|index| table.client(index).corrupt(Tampering::Always));
        table.finish();
        assert_eq!(table.net.room().result().unwrap().ending, Ending::Disputed);
        assert_eq!((table.net.room().stats().dissents, table.net.room().stats().evictions), (0, 0));
        assert!((0..players).all(|index| *table.net.client(index).status() == Status::Ended));
        assert!(
            table.net.reports()[0].sides.iter().all(|side| side.state.is_some() && !side.upheld)
        );
    }
}

#[test]
fn referee_evicts_a_cheating_team() {
    let mut table = Table::empty(1, Setup::from_seats(1, [0, 0, 1, 1].map(Seat::new)), rules(60));
    links(4).iter().for_each(|link| _ = table.net.seat(Join::player(), link).unwrap());
    table.provide_referee();
    table.run_until(seconds(3));
    (0..2).for_each(|index| table.client(index).corrupt(Tampering::Always));
    table.finish();
    assert!((0..2).all(|index| *table.net.client(index).status() == EVICTED));
    table.assert_in_sync(2..5);
    assert_eq!(
        table.net.room().result().unwrap().outcome,
        Some(Outcome::winners([player(2), player(3)]))
    );
}

#[test]
fn cheat_gains_nothing_from_its_opponents_outage() {
    for has_referee in [false, true] {
        let cut = with_outage(link(60), seconds(2)..seconds(50));
        let mut table = Table::new(1, rules(120), &[link(60), cut]);
        if has_referee {
            table.provide_referee();
        }
        table.run_until(seconds(4));
        table.client(0).corrupt(Tampering::Always);
        table.run_until(seconds(49));
        assert!(
            table.net.room().stats().votes_unchecked > 30 && table.net.room().result().is_none()
        );
        table.finish();
        let result = table.net.room().result().unwrap();
        let expected = if has_referee { Some(Outcome::winner(player(1))) } else { None };
        assert_eq!((&result.outcome, table.net.client(1).stats().heals), (&expected, 0));
    }
}

#[test]
fn referee_that_always_looks_outranks_a_colluding_majority() {
    let mut rules = rules(60);
    rules.always_referee = true;
    let mut table = Table::new(1, rules, &links(3));
    table.provide_referee();
    table.run_until(seconds(3));
    (0..2).for_each(|index| table.client(index).corrupt(Tampering::Always));
    table.finish();
    assert_eq!(table.net.room().result().unwrap().outcome, Some(Outcome::winner(player(2))));
}

#[test]
fn referee_that_hangs_costs_a_verdict_and_the_next_one_decides() {
    let mut table = Table::new(1, rules(120), &links(2));
    table.provide_referee();
    table.run_until(seconds(3));
    table.client(0).corrupt(Tampering::Always);
    while table.net.referees().is_empty() {
        table.run_until(table.net.now() + ms(10));
    }
    table.net.machine(2).freeze(seconds(9_999));
    table.run_until(seconds(100));
    assert!(table.net.room().stats().votes_unchecked > 0);
    assert_eq!(*table.client(0).status(), EVICTED);
    table.assert_in_sync([1, 3]);
}

/// Counts its steps outside its state.
struct Leaky(AtomicU32);

impl Game for Leaky {
    type State = [u32; 1];
    type Command = ();
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("leaky", 1)
    }

    fn start(&self, _: &Setup) -> [u32; 1] {
        [0]
    }

    fn step(&self, state: &mut [u32; 1], step: &mut Step<'_, Self>) {
        if step.tick() == Tick::new(40) {
            state[0] = self.0.fetch_add(1, Ordering::Relaxed);
        }
    }
}

#[test]
fn live_sync_test_names_the_tick_without_a_second_player() {
    let join = Join::player().or_create(Setup::new(1, 1)).sync_test();
    let mut net = VirtualMatch::<Leaky>::new(Arc::new(Leaky(AtomicU32::new(0))), &join, 1).unwrap();
    net.add(join, &link(50)).unwrap();
    let mut faults = Vec::new();
    net.run_until(seconds(5), |_, _, client| {
        faults.extend(client.notices().iter().filter_map(|notice| match notice {
            Notice::SyncFault(fault) => Some(fault.tick.get()),
            _ => None,
        }));
    });
    assert_eq!(faults, [40]);
}

#[test]
fn friendly_match_heals_a_state_that_keeps_differing_and_evicts_nobody() {
    let mut rules = rules(60);
    rules.never_evict = true;
    let mut table = Table::new(1, rules, &links(3));
    table.run_until(seconds(3));
    table.client(2).corrupt(Tampering::Always);
    table.finish();
    table.assert_in_sync(0..3);
    assert_eq!(table.presences_of(2), [Presence::Joined]);
    assert!(table.client(2).stats().heals > 10, "{:?}", table.client(2).stats());
}

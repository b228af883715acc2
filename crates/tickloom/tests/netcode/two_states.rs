//! Gathered corrections, previews and a second thread keep a dear game's cost level as its lag grows.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tickloom::{Client, EventStage, Join, PlayerId, Preview, Save, Setup, State, Step, Tick};

use crate::ledger::{Books, Ledger, News, Order};
use crate::table::*;

const STEP: Duration = Duration::from_millis(6);
const RUMOUR: News = News::Noted(PlayerId::new(9), 0);

/// As rough as a preview can be: it sees one seat's notes, spoils the rest, and tells a lie.
impl Preview for Ledger {
    type View = PlayerId;

    fn preview(&self, books: &mut Books, step: &mut Step<'_, Self>, &seen: &PlayerId) {
        (books.digest, books.cells[0]) = (0, u32::MAX);
        for (player, order) in step.commands() {
            if let (Order::Note(note), true) = (order, player == seen) {
                books.notes[player.index()].1 = *note;
                step.emit(News::Noted(player, *note));
                step.emit(RUMOUR);
            }
        }
        step.finish(tickloom::Outcome::winner(seen));
    }
}

/// Four players, `delay_ms` apart, who give 4.2 commands a second. The first one's steps cost `step`.
fn table(delay_ms: u64, step: Duration, join: Join) -> Table {
    let mut table = Table::empty(1, Setup::new(1, 4), rules(40));
    let (build, link) = (Arc::new(Ledger::default()), link(delay_ms).with_loss(0.01));
    let steps = build.steps.clone();
    table.net.seat_build(build, join, &link).unwrap();
    table.net.machine(0).set_work_meter(move || step * steps.load(Ordering::Relaxed) as u32);
    (1..4).for_each(|_| _ = table.net.seat(Join::player(), &link).unwrap());
    table.chance = 0.07;
    table
}

/// Plays on for 30 s, and checks that the first player's notes always show on the next tick.
fn play(table: &mut Table, mut frame: impl FnMut(&mut Client<Ledger>)) {
    table.idle = vec![0];
    table.run_until(seconds(3));
    let (mut given, mut awaited, mut next) = (0, None::<Tick>, Tick::ZERO);
    table.run_with(seconds(33), |index, client| {
        if index > 0 {
            return;
        }
        if let Some(tick) = awaited.take_if(|tick| client.tick() > *tick) {
            assert_eq!(client.state().unwrap().notes[0].1, given - 1, "given on {tick}");
        }
        if awaited.is_none() && client.tick() >= next {
            client.submit(Order::Note(given)).unwrap();
            (given, awaited, next) = (given + 1, Some(client.tick()), client.tick() + 6);
        }
        frame(client);
    });
    assert!(given > 100, "{given} notes");
    table.diaries[0].notes_given = given;
}

/// Each event was predicted at most once, and then settled once. Returns how many were cancelled.
fn assert_events_settled(table: &Table) -> usize {
    let mut stages = BTreeMap::<_, Vec<_>>::new();
    let events = &table.diaries[0].events;
    events.iter().for_each(|event| stages.entry(event.id).or_default().push(event.stage));
    for stages in stages.values() {
        use EventStage::*;
        assert!(matches!(stages[..], [Predicted, Confirmed | Cancelled]), "{stages:?}");
    }
    let confirmed = |index: usize| {
        let events = table.diaries[index].events.iter();
        let confirmed = events.filter(|event| event.stage == EventStage::Confirmed);
        confirmed.map(|event| (event.tick, event.value.clone())).collect::<Vec<_>>()
    };
    assert_eq!(confirmed(0), confirmed(1));
    events.iter().filter(|event| event.stage == EventStage::Cancelled).count()
}

#[test]
fn corrections_keep_to_their_share_and_own_commands_still_show_at_once() {
    let stats = |share, delay_ms| {
        let join = Join::player().rollback_share(share).time_budget(seconds(1));
        let mut table = table(delay_ms, STEP, join);
        play(&mut table, |_| {});
        let stats = table.client(0).stats();
        table.finish_in_sync();
        assert_events_settled(&table);
        stats
    };
    let (at_once, near, far) = (stats(1.0, 400), stats(0.3, 200), stats(0.3, 400));
    assert!(at_once.steps_per_tick() > 4.0, "{at_once:?}");
    for gathered in [near, far] {
        // A tick has 33 ms, and 0.3 of that buys 1.67 steps.
        assert!((2.0..2.75).contains(&gathered.steps_per_tick()), "{gathered:?}");
        assert!((ms(1)..ms(250)).contains(&gathered.correction_delay()), "{gathered:?}");
    }
}

#[test]
fn cheap_game_is_corrected_at_once_however_long_the_lag() {
    let mut table = table(400, Duration::from_micros(50), Join::player());
    play(&mut table, |_| {});
    let stats = table.client(0).stats();
    assert!(stats.late_inputs > 300 && stats.correction_delay().is_zero(), "{stats:?}");
    table.finish_in_sync();
}

#[test]
fn previews_let_each_tick_run_about_once_and_reach_no_vote_save_or_confirmed_event() {
    for has_thread in [false, true] {
        let mut table = table(400, STEP, Join::player());
        if has_thread {
            table.net.machine(0).add_second_thread(ms(10));
        }
        table.client(0).set_view(Some(player(0)));
        play(&mut table, |client| assert!(!client.status().is_over()));
        let stats = table.client(0).stats();
        assert!(stats.steps_per_tick() < 1.3 && stats.previews > stats.ticks, "{stats:?}");
        assert!(stats.trail > 5 && stats.copies > 100, "{stats:?}");
        assert_eq!(table.client(0).state().unwrap().digest, 0);

        table.finish_in_sync();
        assert!(assert_events_settled(&table) > 100);
        let last = straight_run(&table.net.replay());
        assert_eq!(table.client(0).state().unwrap().digest, last.state().digest);
    }
}

#[test]
fn new_view_shows_in_the_next_update_and_no_view_brings_whole_steps_back() {
    let mut table = table(300, STEP, Join::player());
    table.client(0).set_view(Some(player(0)));
    table.run_until(seconds(5));
    let copies = table.client(0).stats().copies;
    table.client(0).set_view(Some(player(1)));
    table.run_until(seconds(5) + ms(17));
    assert_eq!(table.client(0).stats().copies, copies + 1);

    table.client(0).set_view(None);
    table.run_until(seconds(6));
    let previews = table.client(0).stats().previews;
    table.run_until(seconds(8));
    assert_eq!(table.client(0).stats().previews, previews);
    assert_ne!(table.client(0).state().unwrap().digest, 0);
    table.finish_in_sync();
}

#[test]
fn frame_with_a_second_thread_costs_one_step_however_deep_the_rollback() {
    let mut table = table(400, STEP, Join::player());
    table.net.machine(0).add_second_thread(ms(12));
    table.run_until(seconds(3));
    let mut dearest = Duration::ZERO;
    while table.net.now() < seconds(30) {
        table.run_until(table.net.now() + ms(5));
        dearest = dearest.max(table.net.machine(0).last_update_cost());
    }
    let stats = table.client(0).stats();
    assert!(stats.max_rollback_depth >= 12 && stats.second_thread_time > seconds(10), "{stats:?}");
    assert_eq!(dearest, STEP);
    table.finish_in_sync();
    assert_events_settled(&table);
}

#[test]
fn worker_that_drops_its_tasks_loses_nothing() {
    let mut table = table(200, STEP, Join::player());
    table.client(0).set_second_thread(drop);
    table.finish_in_sync();
    assert_events_settled(&table);
}

#[test]
fn save_is_of_the_exact_state_while_the_worker_has_that() {
    let mut table = table(200, STEP, Join::player());
    table.net.machine(0).add_second_thread(ms(100));
    table.client(0).set_view(Some(player(0)));
    table.run_until(seconds(5));
    let mut saves = [BTreeMap::new(), BTreeMap::new()];
    table.run_with(seconds(10), |index, client| {
        if let Some(saves) = saves.get_mut(index) {
            let save = Save::from_bytes(&client.save().unwrap()).unwrap();
            let mut books = client.state().unwrap().copy();
            save.read_state(&mut books).unwrap();
            saves.insert(save.tick(), books.digest);
        }
    });
    let shared: Vec<_> = saves[0].keys().filter(|tick| saves[1].contains_key(tick)).collect();
    assert!(shared.len() > 5, "{} saves of the same tick", shared.len());
    assert!(shared.iter().all(|tick| saves[0][tick] == saves[1][tick]));
    table.finish_in_sync();
}

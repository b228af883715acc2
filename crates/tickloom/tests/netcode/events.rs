//! An event is delivered once as predicted, and once as confirmed or cancelled.

use tickloom::{EventStage, Join};

use crate::ledger::{News, Order};
use crate::table::*;

fn stages(table: &Table, index: usize, news: &News) -> Vec<EventStage> {
    table.diaries[index].events.iter().filter(|it| it.value == *news).map(|it| it.stage).collect()
}

#[test]
fn wrong_prediction_is_cancelled_once_and_a_right_one_played_once() {
    let mut table = Table::new(1, rules(10), &[link(400), link(400)]);
    table.chance = 0.0;
    table.run_until(seconds(2));
    table.client(1).submit(Order::Claim).unwrap();
    // A note on every frame has the other player re-run the next ticks over and over.
    (table.chance, table.idle) = (1.0, vec![0]);
    table.run_until(ms(2_380));
    table.client(0).submit(Order::Claim).unwrap();
    table.client(0).submit(Order::Note(7)).unwrap();
    let rollbacks = table.client(0).stats().rollbacks;
    table.run_until(ms(2_780));
    assert!(table.client(0).stats().rollbacks >= rollbacks + 10);
    table.finish();

    let settled_as = |stage| [EventStage::Predicted, stage];
    assert_eq!(stages(&table, 0, &News::Claimed(player(0))), settled_as(EventStage::Cancelled));
    assert_eq!(stages(&table, 0, &News::Claimed(player(1))), settled_as(EventStage::Confirmed));
    assert_eq!(stages(&table, 0, &News::Noted(player(0), 7)), settled_as(EventStage::Confirmed));
}

#[test]
fn game_can_ask_for_confirmed_events_only() {
    let joins = [Join::player().confirmed_events_only(), Join::player()];
    let mut table = Table::with_joins(1, rules(12), joins.map(|it| (it, lossy(900, 0.2))).to_vec());
    table.finish_in_sync();
    let confirmed = |index: usize| -> Vec<_> {
        let events =
            table.diaries[index].events.iter().filter(|it| it.stage == EventStage::Confirmed);
        events.map(|event| (event.tick, event.value.clone())).collect()
    };
    assert_eq!(confirmed(0), confirmed(1));
    assert_eq!(confirmed(0).len(), table.diaries[0].events.len());
    assert_eq!(confirmed(0).len() as u64, table.net.room().stats().commands);
}

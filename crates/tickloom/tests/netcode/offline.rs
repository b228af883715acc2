//! The same frame loop runs a match with the room in the process.

use tickloom::{Client, Ending, EventStage, Offline, Outcome, Setup, Status, Tick};

use crate::ledger::{Ledger, Order};
use crate::table::*;

#[test]
fn two_players_on_one_couch_play_to_a_result() {
    let mut client = Offline::new(Ledger::default(), Setup::new(1, 2)).unwrap();
    let mut confirmed_on = Vec::new();
    for frame in 0..200 {
        match frame {
            50 => client.submit(Order::Claim).unwrap(),
            100 => client.submit_as(player(1), Order::Win).unwrap(),
            _ => {}
        }
        client.update(seconds(1_000) + seconds(frame) / 60);
        let confirmed = client.events().iter().filter(|event| event.stage == EventStage::Confirmed);
        confirmed_on.extend(confirmed.map(|_| frame));
    }
    assert!(matches!(confirmed_on[..], [51..=57]), "{confirmed_on:?}");
    let result = client.result().unwrap();
    assert_eq!(
        (result.ending, &result.outcome),
        (Ending::Finished, &Some(Outcome::winner(player(1))))
    );
    assert!(client.is_settled() && client.stats().rollbacks == 0);
}

#[test]
fn breakpoint_does_not_skip_the_match_ahead() {
    let mut client = Offline::new(Ledger::default(), Setup::new(1, 1)).unwrap();
    (0..60).for_each(|frame| client.update(seconds(frame) / 60));
    client.update(seconds(600));
    assert!(client.tick() < Tick::new(40) && *client.status() == Status::Playing);
}

#[test]
fn clients_can_be_shared_between_threads() {
    fn check<T: Send + Sync + 'static>(_: &T) {}
    let offline = Offline::new(Ledger::default(), Setup::new(1, 1)).unwrap();
    check(&offline);
    check::<Client<Ledger>>(&offline);
    assert_eq!(*offline.status(), Status::Joining);
}

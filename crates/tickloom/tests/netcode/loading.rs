//! The clock waits for machines that load.

use tickloom::{Client, Join, Secret, Setup, Status, Tick};

use crate::skirmish::{Hall, Skirmish};
use crate::table::{ms, seconds};

fn with_a_loader(load_seconds: Option<u64>) -> Hall {
    let hall = Hall::new(Setup::new(1, 2), |rules| rules.load_time = load_seconds.map(seconds));
    hall.with([Join::player(), Join::player().loading()])
}

#[test]
fn clock_starts_when_a_machine_that_was_frozen_for_20_s_has_loaded() {
    let mut hall = with_a_loader(None);
    assert!(hall.client(1).is_loading() && !hall.client(0).is_loading());
    hall.client(1).set_loaded(40).unwrap();
    hall.wait(ms(500));
    hall.net.machine(1).freeze(seconds(20));
    hall.wait(seconds(19));
    assert_eq!(hall.client(0).status(), &Status::Loading);
    assert_eq!(
        hall.client(0).participants().iter().map(|it| it.loaded).collect::<Vec<_>>(),
        [100, 40]
    );

    hall.wait(seconds(2));
    hall.client(1).set_loaded(100).unwrap();
    hall.wait(seconds(2));
    assert!((Tick::new(20)..=Tick::new(60)).contains(&hall.client(1).tick()));
    assert!(hall.armies(0).iter().all(|army| army.history == "J"));
}

#[test]
fn match_starts_at_the_time_limit_and_the_slow_machine_catches_up() {
    let mut hall = with_a_loader(Some(5));
    hall.net.machine(1).freeze(seconds(12));
    hall.wait(seconds(4));
    assert_eq!(hall.client(0).status(), &Status::Loading);
    hall.wait(seconds(2));
    assert_eq!(hall.client(0).status(), &Status::Playing);
    hall.wait(seconds(10));
    assert_eq!(hall.client(1).status(), &Status::Playing);
}

#[test]
fn leaver_sends_those_who_load_back_to_wait_for_another() {
    let mut hall = with_a_loader(None);
    hall.client(0).quit();
    hall.wait(seconds(1));
    assert!(matches!(hall.client(1).status(), Status::Lobby { missing } if missing.len() == 1));
    hall.client(1).set_loaded(100).unwrap();
    let newcomer = hall.add(Join::player());
    assert_eq!(hall.client(newcomer).status(), &Status::Playing);
}

#[test]
fn restarted_relay_goes_on_waiting_for_a_machine_that_loads() {
    let mut hall = with_a_loader(None);
    hall.net.machine(1).block(seconds(25));
    hall.net.restart_relay(seconds(2));
    hall.wait(seconds(28));
    assert_eq!(hall.client(0).status(), &Status::Loading);
    hall.client(1).set_loaded(100).unwrap();
    hall.wait(seconds(1));
    assert_eq!(hall.client(1).status(), &Status::Playing);
}

#[test]
fn progress_that_would_count_for_nothing_is_refused() {
    let (join, secret) = (Join::player().loading(), Secret::from_bytes([1; 16]));
    let mut early = Client::<Skirmish>::new(Skirmish, join, secret).unwrap();
    assert!(early.set_loaded(100).unwrap_err().to_string().contains("wait for `is_loading`"));
    let error = with_a_loader(None).client(0).set_loaded(100).unwrap_err();
    assert!(error.to_string().contains("`Join::loading`"));
}

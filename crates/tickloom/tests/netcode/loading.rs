//! The clock waits for machines that load.

use tickloom::{Join, Setup, Status, Tick};

use crate::skirmish::Hall;
use crate::table::{ms, seconds};

fn with_a_loader(load_seconds: Option<u64>) -> Hall {
    let hall = Hall::new(Setup::new(1, 2), |rules| rules.load_time = load_seconds.map(seconds));
    hall.with([Join::player(), Join::player().loading()])
}

#[test]
fn clock_starts_when_a_machine_that_was_frozen_for_20_s_has_loaded() {
    let mut hall = with_a_loader(None);
    assert!(hall.client(1).is_loading() && !hall.client(0).is_loading());
    hall.client(1).set_loaded(40);
    hall.wait(ms(500));
    hall.net.machine(1).freeze(seconds(20));
    hall.wait(seconds(19));
    assert_eq!(hall.client(0).status(), &Status::Loading);
    assert_eq!(
        hall.client(0).participants().iter().map(|it| it.loaded).collect::<Vec<_>>(),
        [100, 40]
    );

    hall.wait(seconds(2));
    hall.client(1).set_loaded(100);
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
    hall.client(1).set_loaded(100);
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
    hall.client(1).set_loaded(100);
    hall.wait(seconds(1));
    assert_eq!(hall.client(1).status(), &Status::Playing);
}

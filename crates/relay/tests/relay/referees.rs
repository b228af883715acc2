//! Disputes, and who may settle them.

use tickloom_protocol::wire::Role;
use tickloom_protocol::{Ending, RefusalReason};
use tickloom_relay::{DesyncReport, Key};

use crate::support::*;

#[test]
fn referee_who_stands_by_is_called_to_a_dispute_and_the_report_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let (relay, mut clients) = start(|config| config.folder = Some(folder.path().into()));
    let mut foreign = with_role(Role::Referee, None);
    foreign.hello.device.fingerprint = 1;
    let foreign = clients.add(&relay.url(), foreign).unwrap();
    until(&mut clients, |_| relay.standby_referees() == 1);
    clients.add(&relay.url(), with_role(Role::Referee, None)).unwrap();
    until(&mut clients, |_| relay.standby_referees() == 2);

    let players = fill(&mut clients, &relay, "duel", &endless(2));
    clients[players[1]].error = 1;
    let finished = finish(&mut clients, &relay);
    assert_eq!(finished.result.ending, Ending::Forfeit);
    assert_eq!(finished.result.outcome.unwrap().rank(clients[players[0]].seat.unwrap()), 1);
    assert!(clients[foreign].header.is_none());

    drop(relay);
    let stored = files(&folder.path().join("reports"), "tkd").into_iter().min().unwrap();
    let stored = DesyncReport::from_bytes(&std::fs::read(stored).unwrap()).unwrap();
    assert!(finished.reports.contains(&stored));
}

#[test]
fn dispute_waits_for_a_referee_who_is_between_two_connections() {
    let (relay, mut clients) = start(|_| {});
    clients.add(&relay.url(), with_role(Role::Referee, None)).unwrap();
    until(&mut clients, |_| relay.standby_referees() == 1);
    let mut long = endless(2);
    long.rules.always_referee = true;
    fill(&mut clients, &relay, "first", &long);
    until(&mut clients, |_| relay.standby_referees() == 0);

    let players = fill(&mut clients, &relay, "second", &endless(2));
    clients[players[1]].error = 1;
    let later = clients.now() + std::time::Duration::from_secs(1);
    until(&mut clients, |clients| clients.now() > later);
    clients.add(&relay.url(), with_role(Role::Referee, None)).unwrap();
    assert_eq!(finish(&mut clients, &relay).result.ending, Ending::Forfeit);
}

#[test]
fn split_with_no_referee_is_disputed() {
    let (relay, mut clients) = start(|_| {});
    fill(&mut clients, &relay, "duel", &endless(2));
    clients[1].error = 1;
    assert_eq!(finish(&mut clients, &relay).result.ending, Ending::Disputed);
}

#[test]
fn referee_must_show_the_secret_once_there_is_one() {
    let (relay, mut clients) = start(|config| config.referee_secret = Some(Key::generate()));
    fill(&mut clients, &relay, "duel", &endless(2));
    let secret = relay.referee_url().split_once("token=").map(|(_, secret)| secret.to_owned());
    for (token, reason) in [
        (None, Some(RefusalReason::TokenMissing)),
        (Some("guess".into()), Some(RefusalReason::TokenForged)),
        (secret, None),
    ] {
        let mut referee = with_role(Role::Referee, Some("duel"));
        referee.hello.token = token;
        assert_eq!(refusal(&mut clients, &relay, referee), reason);
    }
}

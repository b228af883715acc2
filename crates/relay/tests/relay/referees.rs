//! Disputes, and who may settle them.

use tickloom_protocol::wire::Role;
use tickloom_protocol::{Ending, RefusalReason};
use tickloom_relay::{DesyncReport, Key};

use crate::support::*;

#[test]
fn referee_who_stands_by_is_called_to_a_dispute_and_the_report_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let (relay, mut crowd) = start(|config| config.folder = Some(folder.path().into()));
    let mut foreign = with_role(Role::Referee, None);
    foreign.hello.device.fingerprint = 1;
    let foreign = crowd.add(&relay.url(), foreign).unwrap();
    until(&mut crowd, |_| relay.standby_referees() == 1);
    crowd.add(&relay.url(), with_role(Role::Referee, None)).unwrap();
    until(&mut crowd, |_| relay.standby_referees() == 2);

    let players = fill(&mut crowd, &relay, "duel", &endless(2));
    crowd[players[1]].error = 1;
    let finished = finish(&mut crowd, &relay);
    assert_eq!(finished.result.ending, Ending::Forfeit);
    assert_eq!(finished.result.outcome.unwrap().rank(crowd[players[0]].seat.unwrap()), 1);
    assert!(crowd[foreign].header.is_none());

    drop(relay);
    let stored = files(&folder.path().join("reports"), "tkd").into_iter().min().unwrap();
    let stored = DesyncReport::from_bytes(&std::fs::read(stored).unwrap()).unwrap();
    assert!(finished.reports.contains(&stored));
}

#[test]
fn dispute_waits_for_a_referee_who_is_between_two_connections() {
    let (relay, mut crowd) = start(|_| {});
    crowd.add(&relay.url(), with_role(Role::Referee, None)).unwrap();
    until(&mut crowd, |_| relay.standby_referees() == 1);
    let mut long = endless(2);
    long.rules.always_referee = true;
    fill(&mut crowd, &relay, "first", &long);
    until(&mut crowd, |_| relay.standby_referees() == 0);

    let players = fill(&mut crowd, &relay, "second", &endless(2));
    crowd[players[1]].error = 1;
    let later = crowd.now() + std::time::Duration::from_secs(1);
    until(&mut crowd, |crowd| crowd.now() > later);
    crowd.add(&relay.url(), with_role(Role::Referee, None)).unwrap();
    assert_eq!(finish(&mut crowd, &relay).result.ending, Ending::Forfeit);
}

#[test]
fn split_with_no_referee_is_disputed() {
    let (relay, mut crowd) = start(|_| {});
    fill(&mut crowd, &relay, "duel", &endless(2));
    crowd[1].error = 1;
    assert_eq!(finish(&mut crowd, &relay).result.ending, Ending::Disputed);
}

#[test]
fn referee_must_show_the_secret_once_there_is_one() {
    let (relay, mut crowd) = start(|config| config.referee_secret = Some(Key::generate()));
    fill(&mut crowd, &relay, "duel", &endless(2));
    let secret = relay.referee_url().split_once("token=").map(|(_, secret)| secret.to_owned());
    for (token, reason) in [
        (None, Some(RefusalReason::TokenMissing)),
        (Some("guess".into()), Some(RefusalReason::TokenForged)),
        (secret, None),
    ] {
        let mut referee = with_role(Role::Referee, Some("duel"));
        referee.hello.token = token;
        assert_eq!(refusal(&mut crowd, &relay, referee), reason);
    }
}

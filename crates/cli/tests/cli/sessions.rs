//! Lobbies, accounts, quick matches and a backend's commands, through a real relay.

use tickloom::{LobbyChange, LobbyError, Locks, Notice, PlayerId, RefusalReason, Setup, Status};
use tickloom_net::Session;
use tickloom_relay::TokenRole;

use crate::studio::*;
use crate::support::{column, wait_until};

fn sees(count: usize) -> impl Fn(&mut Session<Realms>) -> bool {
    move |session| {
        session.participants().iter().filter(|it| it.round_trip.is_some()).count() == count
    }
}

fn playing_in(studio: &Studio, room: &str) -> [Session<Realms>; 2] {
    let connect = |seat: u8| {
        let token = account(&format!("account-{seat}")).with_room(room);
        studio.connect(
            &token,
            join(&[0, 1]).seat(PlayerId::new(seat)).loadout(["elves", "orcs"][usize::from(seat)]),
        )
    };
    let mut sessions = [0, 1].map(connect);
    until(&mut sessions, is_playing);
    sessions
}

#[test]
fn player_declines_a_pairing_without_a_loss_and_the_other_is_matched_again() {
    let studio = Studio::open();
    let queue = |name: &str| studio.connect(&account(name).with_name(name), join(&[0, 1]).lobby());
    let mut sessions = ["patient", "picky"].map(queue);
    until(&mut sessions, sees(2));
    assert!(sessions[1].participants().iter().any(|it| it.name == "patient"));
    let change = LobbyChange::Options { options: b"mine".into() };
    assert_eq!(sessions[0].change_lobby(change), Err(LobbyError::Locked.into()));
    sessions[0].set_ready(true).unwrap();

    let picky = std::mem::replace(&mut sessions[1], queue("third"));
    assert!(picky.close());
    until(&mut sessions[..1], |it| it.notices().contains(&Notice::Requeued));
    until(&mut sessions, sees(2));
    sessions.iter_mut().for_each(|it| it.set_ready(true).unwrap());
    until(&mut sessions, is_playing);
    sessions[0].submit(Order::Surrender).unwrap();
    until(&mut sessions, |it| it.status().is_over());
    assert!(!column(&studio.folder.results(1)[0], "subject").contains(&"picky".into()));
}

#[test]
fn account_finds_its_quick_match_from_another_device() {
    let studio = Studio::open();
    let queue = |name| studio.connect(&account(name), join(&[0, 1]));
    let mut sessions = ["first", "second"].map(queue);
    until(&mut sessions, is_playing);
    let seat = sessions[1].player();

    let phone = std::mem::replace(&mut sessions[1], queue("second"));
    until(&mut sessions, is_playing);
    assert_eq!((sessions[1].room(), sessions[1].player()), (sessions[0].room(), seat));
    assert_eq!(refusal(phone), RefusalReason::Replaced);
}

#[test]
fn party_that_fits_no_team_is_refused_at_once() {
    let studio = Studio::open();
    let trio = studio.connect(&account("any").with_party("trio", 3), join(&[0, 0, 1, 1]));
    assert_eq!(refusal(trio), RefusalReason::Malformed);
}

#[test]
fn token_outranks_the_players_wishes_and_locks_what_it_says() {
    let studio = Studio::open();
    let join = || join(&[0, 1]).lobby().name("Admin").loadout("dragons");
    let early = account("early").with_room("cup").with_name("Guest").with_loadout(b"elves");
    let mut sessions = vec![studio.connect(&early, join())];
    until(&mut sessions, sees(1));
    let host = account("host").with_room("cup").with_ownership().with_locks(Locks::OPTIONS);
    sessions.push(studio.connect(&host, join()));
    until(&mut sessions, sees(2));

    let people: Vec<_> =
        sessions[0].participants().iter().map(|it| (&*it.name, it.is_owner)).collect();
    assert_eq!(people, [("Guest", false), ("Admin", true)]);
    let loadouts: Vec<_> =
        sessions[1].setup().unwrap().seats().iter().map(|it| it.loadout()).collect();
    assert_eq!(loadouts, [&b"elves"[..], b"dragons"]);
    assert_eq!([sessions[0].locks(), sessions[1].locks()], [Locks::LOADOUT, Locks::OPTIONS]);

    let fixed = account("other").with_room("league").with_setup(&Setup::new(1, 2));
    let mut sessions = [studio.connect(&fixed, join())];
    until(&mut sessions, sees(1));
    assert_eq!(sessions[0].locks(), Locks::all());
}

#[test]
fn restart_keeps_the_lobbys_terms_the_accounts_and_the_backends_keys() {
    let (studio, server) = (Studio::open(), token(TokenRole::Server));
    let mut sessions = playing_in(&studio, "a b/c");
    let (_, receipt) = studio.post("a%20b%2Fc", &server, "once", &grant(1, 9));
    let studio = studio.restart();
    assert_eq!(studio.post("a%20b%2Fc", &server, "once", &grant(1, 9)), (200, receipt));

    sessions[1] = studio.connect(&account("account-1").with_room("a b/c"), join(&[0, 1]));
    let expected = vec![("elves".into(), 0), ("orcs".into(), 9)];
    until(&mut sessions, |it| it.state() == Some(&expected));
    sessions[0].submit(Order::Surrender).unwrap();
    until(&mut sessions, |it| *it.status() == Status::Ended);
    assert_eq!(column(&studio.folder.results(1)[0], "subject"), ["account-0", "account-1"]);
}

#[test]
fn each_bad_request_of_a_backend_has_its_own_answer() {
    let (studio, server) = (Studio::open(), token(TokenRole::Server));
    let mut waiting = [studio.connect(&account("alone").with_room("lobby"), join(&[0, 1]))];
    until(&mut waiting, sees(1));
    let mut sessions = playing_in(&studio, "final");
    let error = |room, token, key, body: &[u8]| {
        let (status, answer) = studio.post(room, token, key, body);
        (status, answer["error"].as_str().unwrap_or_default().to_owned())
    };
    let (player, elsewhere) =
        (account("account-0").with_room("final"), server.clone().with_room("other"));
    let expired = tickloom_relay::Token::new(TokenRole::Server, std::time::UNIX_EPOCH);
    for (answer, status, name) in [
        (error("final", &server, "key", &grant(0, 1)), 201, ""),
        (error("final", &server, "key", &grant(0, 2)), 422, "key_reused"),
        (error("final", &server, "", &grant(0, 1)), 400, "bad_request"),
        (error("final", &server, "big", &[0; 65_537]), 413, "too_much"),
        (error("final", &expired, "new", &[]), 401, "unauthorized"),
        (error("final", &player, "new", &[]), 403, "forbidden"),
        (error("final", &elsewhere, "new", &[]), 403, "forbidden"),
        (error("nowhere", &server, "new", &[]), 404, "no_such_room"),
        (error("lobby", &server, "new", &[]), 409, "not_started"),
    ] {
        assert_eq!(answer, (status, name.into()));
    }
    assert_eq!(refusal(studio.connect(&server, join(&[0, 1]))), RefusalReason::TokenRole);

    sessions[0].submit(Order::Surrender).unwrap();
    until(&mut sessions, |it| *it.status() == Status::Ended);
    assert_eq!(error("final", &server, "late", &grant(0, 1)), (410, "over".into()));
}

#[test]
fn name_is_free_while_the_last_players_linger_and_a_join_can_learn_that_it_is_over() {
    let studio = Studio::open();
    let visit =
        |room| studio.connect(&account("visitor").with_room(room), join(&[0, 1]).existing_only());
    let mut first = playing_in(&studio, "friday");
    first[0].submit(Order::Surrender).unwrap();
    until(&mut first, |it| it.can_rematch());
    assert_eq!(refusal(visit("friday")), RefusalReason::RoomClosed);

    let stranger = |name| studio.connect(&account(name).with_room("friday"), join(&[0, 1]));
    let mut second = ["north", "south"].map(stranger);
    until(&mut second, is_playing);
    first.iter_mut().for_each(|it| it.rematch().unwrap());
    until(&mut first, |it| it.round() == 1 && is_playing(it));
    assert_eq!(first[0].state().unwrap()[1].0, "orcs");

    for session in first.into_iter().chain(second) {
        session.close();
    }
    wait_until(|| studio.relay.active_rooms() == 0);
    assert_eq!(refusal(visit("friday")), RefusalReason::RoomClosed);
    assert_eq!(refusal(visit("saturday")), RefusalReason::NoSuchRoom);
}

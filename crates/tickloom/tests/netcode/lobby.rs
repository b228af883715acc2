//! Before the start: seats, teams, loadouts, readiness and the owner.

use tickloom::{
    Ending, Failure, Join, LobbyChange, LobbyError, Notice, RefusalReason, SeatKind, Setup,
};
use tickloom::{StartError, Status, SubmitError};

use crate::skirmish::{Hall, Order, refusal_of};
use crate::table::{link, ms, player, seconds};

fn lobby(seats: u8, names: &[&str]) -> Hall {
    let hall = Hall::new(Setup::new(1, seats), |rules| rules.lobby = true);
    hall.with(names.iter().map(|&name| Join::player().lobby().name(name)))
}

fn change(hall: &mut Hall, index: usize, change: LobbyChange) {
    hall.client(index).change_lobby(change).unwrap();
    hall.wait(ms(500));
}

fn ready(hall: &mut Hall, machines: impl IntoIterator<Item = usize>) {
    machines.into_iter().for_each(|index| hall.client(index).set_ready(true).unwrap());
    hall.wait(ms(1_000));
}

fn loadout(seat: usize, faction: &str) -> LobbyChange {
    LobbyChange::Loadout { seat: player(seat), loadout: faction.into() }
}

#[test]
fn players_see_each_others_names_and_pings_and_start_once_all_are_ready() {
    let mut hall = lobby(2, &["north", "south\n\u{202e}<b>"]);
    hall.wait(seconds(3));
    let seen = hall.client(0).participants().to_vec();
    assert_eq!(
        seen.iter().map(|it| (&*it.name, it.is_owner)).collect::<Vec<_>>(),
        [("north", true), ("south<b>", false)]
    );
    assert!(seen.iter().all(|it| (ms(70)..ms(110)).contains(&it.round_trip.unwrap())), "{seen:?}");

    ready(&mut hall, [0]);
    assert!(matches!(hall.client(1).status(), Status::Lobby { .. }));
    assert!(hall.client(1).participants()[0].is_ready);
    ready(&mut hall, [1]);
    assert_eq!(hall.client(0).status(), &Status::Playing);
    assert_eq!(hall.client(0).change_lobby(loadout(0, "elf")), Err(LobbyError::Closed.into()));
}

#[test]
fn match_starts_on_the_seats_teams_and_loadouts_that_were_chosen() {
    let mut hall = lobby(4, &["a", "b"]);
    change(&mut hall, 1, loadout(1, "orc"));
    change(&mut hall, 1, LobbyChange::Move { from: player(1), to: player(3) });
    change(&mut hall, 0, LobbyChange::Kind { seat: player(1), kind: SeatKind::Closed });
    change(&mut hall, 0, LobbyChange::Kind { seat: player(2), kind: SeatKind::Unowned });
    change(&mut hall, 0, loadout(2, "elf"));
    change(&mut hall, 0, LobbyChange::Options { options: b"delta".into() });
    ready(&mut hall, [0, 1]);
    hall.client(1).submit(Order::Mine(5)).unwrap();
    hall.wait(seconds(1));

    let armies: Vec<_> = hall.armies(0).iter().map(|it| (it.faction as char, it.gold)).collect();
    assert_eq!(armies, [('-', 100), ('-', 0), ('e', 100), ('o', 105)]);
    assert_eq!(hall.net.replay().setup().options(), b"delta");
}

#[test]
fn team_chat_and_a_forfeit_follow_the_teams_of_the_lobby() {
    let mut hall = lobby(3, &["a", "b", "c"]);
    change(&mut hall, 2, LobbyChange::Team { seat: player(2), team: 0 });
    hall.client(0).chat_to_team(b"rush").unwrap();
    ready(&mut hall, 0..3);
    assert_eq!(hall.hearers_of(b"rush"), [2]);

    hall.client(1).quit();
    hall.wait(seconds(5));
    let result = hall.client(0).result().unwrap();
    let ranks = [0, 1, 2].map(|seat| result.outcome.as_ref().unwrap().rank(player(seat)));
    assert_eq!(
        (result.ending, ranks[0] == ranks[2], ranks[0] < ranks[1]),
        (Ending::Forfeit, true, true)
    );
}

#[test]
fn change_of_terms_clears_ready_even_if_the_two_cross() {
    let mut hall = lobby(2, &["a", "b"]);
    hall.client(0).change_lobby(LobbyChange::Options { options: b"unfair".into() }).unwrap();
    hall.client(0).set_ready(true).unwrap();
    hall.wait(ms(30));
    ready(&mut hall, [1]);
    let is_ready: Vec<_> = hall.client(0).participants().iter().map(|it| it.is_ready).collect();
    assert_eq!(is_ready, [true, false]);
    ready(&mut hall, [1]);
    assert_eq!(hall.client(1).status(), &Status::Playing);
}

#[test]
fn game_guards_each_change_and_nobody_starts_on_two_that_cross() {
    let mut hall = lobby(2, &["a", "b"]);
    let refused = hall.client(0).change_lobby(loadout(0, "dragon"));
    assert_eq!(refused, Err(SubmitError::Setup("there is no such faction".into())));

    (0..2).for_each(|index| hall.client(index).change_lobby(loadout(index, "king")).unwrap());
    ready(&mut hall, [0, 1]);
    assert_eq!(hall.client(0).setup_problem(), Some("there is only one king"));
    assert!(hall.client(0).set_ready(true).is_err());
    change(&mut hall, 1, loadout(1, "orc"));
    ready(&mut hall, [0, 1]);
    assert_eq!(hall.armies(1).iter().map(|it| it.faction).collect::<Vec<_>>(), b"ko");
}

#[test]
fn player_changes_only_what_is_its_own() {
    let mut hall = lobby(3, &["owner", "guest"]);
    for (change, error) in [
        (loadout(0, "orc"), LobbyError::NotYourSeat),
        (loadout(2, "orc"), LobbyError::NotYourSeat),
        (loadout(9, "orc"), LobbyError::NoSuchSeat),
        (loadout(1, &"x".repeat(1_025)), LobbyError::TooBig),
        (LobbyChange::Move { from: player(1), to: player(0) }, LobbyError::SeatTaken),
        (LobbyChange::Remove { seat: player(0) }, LobbyError::NotOwner),
    ] {
        assert_eq!(hall.client(1).change_lobby(change), Err(error.into()));
    }
    for index in 0..2 {
        hall.client(index)
            .change_lobby(LobbyChange::Move { from: player(index), to: player(2) })
            .unwrap();
    }
    hall.wait(seconds(1));
    let refused =
        |(_, notice): &&(_, Notice)| *notice == Notice::LobbyRefused(LobbyError::SeatTaken);
    assert_eq!(hall.notices.iter().filter(refused).count(), 1);
}

#[test]
fn removed_account_stays_out_and_ownership_passes_on_even_across_a_restart() {
    let mut hall = lobby(4, &["first", "second"]);
    let pest = hall
        .net
        .add_with_subject("pest", Join::player().lobby().loadout("orc"), &link(80))
        .unwrap();
    hall.wait(seconds(1));
    change(&mut hall, 1, loadout(1, "elf"));
    change(&mut hall, 0, LobbyChange::Remove { seat: player(2) });
    hall.net.restart_relay(seconds(1));
    hall.wait(seconds(5));
    let again = hall.net.add_with_subject("pest", Join::player(), &link(80)).unwrap();
    hall.client(0).quit();
    hall.wait(seconds(2));

    assert_eq!(
        [pest, again].map(|it| refusal_of(hall.net.client(it))),
        [Some(RefusalReason::Kicked); 2]
    );
    let client = hall.net.client(1);
    assert!(matches!(client.participants(), [only] if only.is_owner && only.name == "second"));
    let loadouts: Vec<_> = client.setup().unwrap().seats().iter().map(|it| it.loadout()).collect();
    assert_eq!(loadouts, [&b""[..], b"elf", b"", b""]);
}

#[test]
fn join_names_a_seat_and_brings_a_loadout_with_no_lobby_screen() {
    let creator = Join::player().or_create(Setup::new(1, 2)).loadout("orc").seat(player(1));
    let mut hall = Hall::of(&creator).with([creator]);
    let rival = hall.add(Join::player().seat(player(1)));
    assert_eq!(refusal_of(hall.net.client(rival)), Some(RefusalReason::SeatTaken));
    let second = hall.add(Join::player().loadout("elf"));
    assert_eq!(hall.armies(second).iter().map(|it| it.faction).collect::<Vec<_>>(), b"eo");

    let unknown = Join::player().or_create(Setup::new(1, 2)).loadout("dragon");
    assert!(matches!(hall.net.add(unknown, &link(0)), Err(StartError::Setup(_))));
}

#[test]
fn seated_client_has_its_seat_at_once() {
    let mut hall = Hall::new(Setup::new(1, 2), |_| {});
    for seat in 0..2 {
        let index = hall.net.seat(Join::player(), &link(200)).unwrap();
        assert_eq!(hall.client(index).player(), Some(player(seat)));
        hall.client(index).submit(Order::Mine(7)).unwrap();
    }
    hall.wait(seconds(2));
    assert!(hall.armies(0).iter().all(|army| army.gold == 107));
}

#[test]
fn account_takes_its_seat_back_from_another_device_and_is_shown_to_nobody() {
    let mut hall =
        Hall::new(Setup::new(1, 2), |rules| rules.record_names = true).with([Join::player()]);
    let join = || Join::player().name("Shown");
    let phone = hall.net.add_with_subject("secret-account", join(), &link(80)).unwrap();
    hall.wait(seconds(5));
    let laptop = hall.net.add_with_subject("secret-account", join(), &link(80)).unwrap();
    hall.wait(seconds(2));
    hall.client(laptop).submit(Order::Surrender).unwrap();
    hall.wait(seconds(5));

    assert_eq!(refusal_of(hall.net.client(phone)), Some(RefusalReason::Replaced));
    hall.assert_in_sync([0, laptop]);
    assert_eq!(hall.net.subject_of(player(1)), Some("secret-account"));
    let file = String::from_utf8_lossy(&hall.net.replay().to_bytes()).into_owned();
    assert!(file.contains("Shown") && !file.contains("secret-account"));
}

#[test]
fn replay_holds_names_open_chat_and_the_content_hash_and_spectators_talk_apart() {
    let hall = Hall::new(Setup::new(1, 2), |it| (it.record_names, it.record_chat) = (true, true));
    let mut hall = hall.with(["east", "west"].map(|name| Join::player().name(name)));
    let [fan, other] = ["fan", "other"].map(|name| hall.add(Join::spectator().name(name)));
    hall.client(0).chat(b"good luck").unwrap();
    hall.client(1).chat_to_team(b"private").unwrap();
    hall.client(fan).chat_to_spectators(b"he is behind you").unwrap();
    assert!(hall.client(0).chat_to_spectators(b"where is he?").is_err());
    hall.wait(seconds(1));

    assert_eq!(hall.hearers_of(b"he is behind you"), [other]);
    let replay = hall.net.replay();
    assert_eq!(replay.names().map(|it| it.2).collect::<Vec<_>>(), ["east", "west"]);
    assert_eq!(
        replay.chat().map(|it| (it.1, it.2)).collect::<Vec<_>>(),
        [(player(0), &b"good luck"[..])]
    );
    assert_eq!(replay.game_content(), Some(77));
}

#[test]
fn newcomer_with_no_lobby_screen_fails_if_its_loadout_would_block_the_start() {
    let creator = Join::player().or_create(Setup::new(1, 2)).loadout("king");
    let mut hall = Hall::of(&creator).with([creator]);
    for faction in ["dragon", "king"] {
        let guest = hall.add(Join::player().loadout(faction));
        let status = hall.net.client(guest).status();
        assert!(
            matches!(status, Status::Failed(Failure::Start(StartError::Setup(_)))),
            "{status:?}"
        );
    }
    let guest = hall.add(Join::player().loadout("elf"));
    assert_eq!(hall.armies(guest).iter().map(|it| it.faction).collect::<Vec<_>>(), b"ke");
}

//! After the end: chat, and another match with the same people.

use tickloom::{Join, LobbyChange, Notice, Offline, Replay, Rules, SeatKind, Setup, Status, Tick};

use crate::skirmish::{Hall, Order, Skirmish};
use crate::table::{ms, player, seconds};

fn ended(players: u8, join: Join, change: impl FnOnce(&mut Rules)) -> Hall {
    let hall = Hall::new(Setup::new(1, players), |rules| {
        (rules.last_tick, rules.rematch_time) = (Some(Tick::new(60)), seconds(30));
        change(rules);
    });
    let mut hall = hall.with((0..players).map(|_| join.clone()));
    hall.client(0).submit(Order::Mine(9)).unwrap();
    hall.wait(seconds(4));
    hall.assert_in_sync(0..players.into());
    hall
}

#[test]
fn players_chat_and_play_again_with_a_new_seed_and_a_new_recording() {
    let mut hall = ended(2, Join::player().record(), |_| {});
    hall.client(1).chat(b"gg").unwrap();
    hall.client(1).rematch().unwrap();
    hall.wait(seconds(20));
    assert_eq!(hall.hearers_of(b"gg"), [0]);
    assert!(hall.client(0).participants()[1].wants_rematch);
    assert_eq!(hall.client(1).status(), &Status::Ended);

    hall.client(0).rematch().unwrap();
    let (mut recording, mut notices) = (Vec::new(), 0);
    hall.net.run_until(hall.net.now() + seconds(5), |_, index, client| {
        notices += client.notices().iter().filter(|it| **it == Notice::Rematch).count();
        recording.extend(client.recorded().iter().filter(|_| index == 1));
    });
    hall.assert_in_sync([0, 1]);
    assert_eq!((notices, hall.client(1).round(), hall.client(1).player()), (2, 1, Some(player(1))));
    let (first, second) = (&hall.net.earlier_replays()[0], hall.net.replay());
    assert_ne!(first.setup().seed(), second.setup().seed());
    assert_eq!([first.commands().count(), second.commands().count()], [1, 0]);
    assert_eq!(Replay::from_bytes(&recording).unwrap(), second);
}

#[test]
fn rematch_is_off_once_a_player_has_left_or_the_time_is_over() {
    let mut hall = ended(2, Join::player(), |_| {});
    hall.client(0).rematch().unwrap();
    hall.client(1).quit();
    hall.wait(seconds(1));
    assert!(hall.client(0).participants()[1].has_left && hall.client(0).rematch().is_err());
    assert_eq!(hall.client(1).status(), &Status::Ended);

    let mut hall = ended(2, Join::player(), |_| {});
    hall.client(0).rematch().unwrap();
    hall.wait(seconds(31));
    assert!(hall.net.is_settled() && hall.net.earlier_replays().is_empty());
}

#[test]
fn room_without_the_rule_closes_as_it_always_has() {
    let mut hall = ended(2, Join::player(), |rules| rules.rematch_time = seconds(0));
    assert!(hall.net.is_settled());
    assert!(hall.client(0).rematch().unwrap_err().to_string().contains("rematch_time"));
}

#[test]
fn lobby_of_a_rematch_keeps_the_loadouts_and_can_fill_a_leavers_seat() {
    let mut hall = ended(3, Join::player().loadout("orc"), |rules| rules.lobby = true);
    hall.client(2).quit();
    (0..2).for_each(|index| hall.client(index).rematch().unwrap());
    hall.wait(seconds(2));
    assert_eq!(hall.client(0).status(), &Status::Lobby { missing: player(2).into() });
    hall.client(0)
        .change_lobby(LobbyChange::Kind { seat: player(2), kind: SeatKind::Unowned })
        .unwrap();
    hall.wait(seconds(1));
    assert_eq!(hall.armies(1).iter().map(|it| it.faction).collect::<Vec<_>>(), b"oo-");
}

#[test]
fn spectator_watches_the_old_match_to_its_end_while_the_next_is_played() {
    let hall = Hall::new(Setup::new(1, 2), |rules| {
        (rules.last_tick, rules.rematch_time) = (Some(Tick::new(150)), seconds(30));
        rules.spectator_delay = seconds(4);
    });
    let mut hall = hall.with([Join::player(), Join::player()]);
    let spectator = hall.add(Join::spectator());
    hall.wait(ms(4_500));
    let end = hall.client(0).final_hash().unwrap();
    (0..2).for_each(|index| hall.client(index).rematch().unwrap());
    hall.wait(seconds(5));
    assert_eq!((hall.client(0).round(), hall.client(spectator).final_hash()), (1, Some(end)));
}

#[test]
fn offline_game_plays_again() {
    let mut rules = Rules::default();
    (rules.last_tick, rules.rematch_time) = (Some(Tick::new(30)), seconds(30));
    let join = Join::player().or_create(Setup::new(1, 1)).rules(rules);
    let mut game = Offline::<Skirmish>::with_join(Skirmish, join).unwrap();
    (0..200).for_each(|frame| game.update(ms(10 * frame)));
    game.rematch().unwrap();
    (200..250).for_each(|frame| game.update(ms(10 * frame)));
    assert_eq!((game.status(), game.round()), (&Status::Playing, 1));
}

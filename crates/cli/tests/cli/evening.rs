//! A whole evening on real sockets, with each player on a thread of its own.

use std::slice::from_mut;
use std::time::Duration;

use tickloom::{Notice, Status, Tick};
use tickloom_relay::TokenRole;

use crate::studio::{Order, Studio, account, grant, is_playing, join, token, until};
use crate::support::column;

const LOADING: Duration = Duration::from_secs(20);
/// Each player's account, party and faction. They queue in this order, more or less.
const PLAYERS: [[&str; 3]; 4] = [
    ["account-0", "red", "elves"],
    ["account-1", "blue", "orcs"],
    ["account-2", "blue", "dwarves"],
    ["account-3", "red", "trolls"],
];

/// Player 0 surrenders the first match, and player 1 the second.
fn spend_evening(studio: &Studio, index: usize) {
    let [subject, party, faction] = PLAYERS[index];
    let join = join(&[0, 1, 0, 1]).party(party, 2).loadout(faction).loading();
    let session = &mut studio.connect(&account(subject).with_name(format!("Name {index}")), join);
    for round in 0..2 {
        until(from_mut(session), |it| it.round() == round && it.is_loading());
        if (index, round) == (3, 0) {
            std::thread::sleep(LOADING);
        }
        _ = session.set_loaded(100);
        until(from_mut(session), is_playing);
        assert!(session.tick() < Tick::new(300), "the clock ran while a machine was loading");
        let seat = session.player().unwrap();
        assert_eq!(session.state().unwrap()[seat.index()], (faction.into(), 0));

        if index == round as usize {
            let (room, key) = (session.room().unwrap(), format!("reward-{round}"));
            let post =
                || studio.post(room, &token(TokenRole::Server), &key, &grant(seat.get(), 50));
            let (first, again) = (post(), post());
            assert_eq!((first.0, again.0, &first.1["round"]), (201, 200, &round.into()));
            assert_eq!(first.1, again.1);
            session.set_speed(200).unwrap();
            until(from_mut(session), |it| {
                it.speed() == 200 && it.state().unwrap()[seat.index()].1 > 0
            });
            session.submit(Order::Surrender).unwrap();
        }
        let (mut greetings, mut speed) = (0, session.speed());
        let mut listen = |session: &tickloom::Client<_>| {
            let is_gg =
                |it: &&Notice| matches!(it, Notice::Chat { message, .. } if message == b"gg");
            greetings += session.notices().iter().filter(is_gg).count();
            speed = speed.max(session.speed());
            greetings
        };
        until(from_mut(session), |it| {
            listen(it);
            *it.status() == Status::Ended
        });
        session.chat(b"gg").unwrap();
        until(from_mut(session), |it| listen(it) == 3 && (round == 1 || it.can_rematch()));

        assert_eq!(speed, 200);
        assert_eq!(session.state().unwrap().iter().map(|realm| realm.1).sum::<u32>(), 50);
        let own = session.participants().iter().find(|it| it.seats.contains(seat));
        assert_eq!(own.unwrap().name, format!("Name {index}"));
        if round == 0 {
            session.rematch().unwrap();
        }
    }
    session.quit();
    until(from_mut(session), |it| it.is_settled());
}

#[test]
fn two_parties_queue_load_get_gold_speed_up_surrender_and_play_again() {
    let studio = &Studio::open();
    std::thread::scope(|scope| {
        (0..PLAYERS.len()).for_each(|index| _ = scope.spawn(move || spend_evening(studio, index)));
    });

    let results = studio.folder.results(2);
    assert_eq!(results[0]["room"], results[1]["room"]);
    for (result, losers) in results.iter().zip(["red", "blue"]) {
        let (subjects, ranks) = (column(result, "subject"), column(result, "rank"));
        for [subject, party, _] in PLAYERS {
            let row = subjects.iter().position(|it| it == subject).unwrap();
            assert_eq!(ranks[row], if party == losers { 2 } else { 1 }, "{result}");
        }
        let replay = studio.folder.read(result["replay"].as_str().unwrap());
        assert!(!String::from_utf8_lossy(&replay).contains("account-"));
    }
}

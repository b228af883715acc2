//! Today's room understands the clients of 0.2, and today's client understands its relay and peers.

use std::time::Duration;

use duel::Duel;
use frontier::Frontier;
use tickloom::check::Playback;
use tickloom::{Action, Client, Game, Join, PlayerId, Replay, Secret, Tick};
use tickloom_protocol::{LocalRelay, Quotas, ReplayLog, Room};

use crate::fixtures::{frames, recorded, replay};

/// Where the clients of each recorded match ended.
pub const EVENING_END: (Tick, u64) = (Tick::new(634), 0x4c85_bda1_0711_b26d);
const FIGHT_END: (Tick, u64) = (Tick::new(240), 0xb328_2b93_d801_039b);
const FRAMES: u64 = 860;

/// Gives a new room what the clients sent, and checks that it makes the recorded match of it.
fn rerun_room<G: Game>(
    game: G,
    name: &str,
    mut backend: impl FnMut(Duration, &mut Room),
) -> (Tick, u64) {
    let header = replay(&format!("0.2/{name}-terms.tkr")).header().clone();
    let room = Room::new(Duration::ZERO, "pinned", header, Quotas::default()).unwrap();
    let (mut relay, mut connections) = (LocalRelay::new(room), [None; 4]);
    let sent = recorded(&format!("0.2/{name}-datagrams.txt"), "up");
    for now in frames(FRAMES) {
        while relay.poll(now).is_some() {}
        backend(now, relay.room_mut());
        for datagram in sent.iter().filter(|datagram| datagram.at == now) {
            let from = *connections[datagram.connection].get_or_insert_with(|| relay.connect(now));
            relay.handle_datagram(now, from, &datagram.bytes);
        }
    }

    let (room, pinned) = (relay.room(), replay(&format!("0.2/{name}.tkr")));
    let made = Replay::from_log(room.header().clone(), room.log().to_vec()).unwrap();
    assert_eq!((made.setup(), made.result()), (pinned.setup(), pinned.result()));
    assert!(made.commands().eq(pinned.commands()) && made.names().eq(pinned.names()));
    assert!(made.chat().eq(pinned.chat()));
    assert_eq!((room.stats().heals, room.stats().malformed), (1, 0));
    let mut playback = Playback::<G>::new(game, &made).unwrap();
    playback.verify().unwrap();
    (playback.tick(), playback.hash())
}

/// Gives a new client what one of the recorded ones received. Returns it, and the signals that it got.
fn rerun_client<G: Game>(
    game: G,
    name: &str,
    connection: usize,
    join: Join,
) -> (Client<G>, Vec<u8>) {
    let path = format!("0.2/{name}-datagrams.txt");
    let (down, direct) = (recorded(&path, "down"), recorded(&path, "direct"));
    let secret = Secret::from_bytes([0; 16]);
    let mut client = Client::<G>::new(game, join.room("pinned"), secret).unwrap();
    client.set_direct(!direct.is_empty());

    let first = down.iter().find(|it| it.connection == connection).unwrap().at;
    let mut signals = Vec::new();
    client.handle_connected(first);
    for now in frames(FRAMES).filter(|&now| now >= first) {
        for datagram in down.iter().filter(|it| (it.at, it.connection) == (now, connection)) {
            client.handle_datagram(now, &datagram.bytes);
        }
        for datagram in direct.iter().filter(|it| (it.at, it.connection) == (now, connection)) {
            client.handle_direct(now, PlayerId::new(1 - connection as u8), &datagram.bytes);
        }
        client.update(now);
        while let Some(action) = client.poll(now) {
            if let Action::Signal { message, .. } = action {
                signals.extend(message);
            }
        }
    }
    assert_eq!(client.stats().malformed, 0);
    (client, signals)
}

#[test]
fn room_makes_the_same_evening_of_what_the_clients_sent() {
    let end = rerun_room(Frontier, "evening", |now, room| {
        if now == Duration::from_secs(9) {
            room.server_command(now, [7; 16], &[3]).unwrap();
        }
    });
    assert_eq!(end, EVENING_END);
}

#[test]
fn room_makes_the_same_fight_of_what_the_clients_sent() {
    assert_eq!(rerun_room(Duel, "fight", |_, _| {}), FIGHT_END);
}

#[test]
fn players_and_a_late_spectator_reach_the_same_end_of_the_evening() {
    let player = Join::player().lobby();
    for (connection, join) in [(0, player.clone()), (2, player), (3, Join::spectator())] {
        let (client, _) = rerun_client(Frontier, "evening", connection, join);
        assert_eq!(client.final_hash(), Some(EVENING_END), "{connection}: {:?}", client.status());
        let names: Vec<_> = client.participants().iter().map(|it| it.name.as_str()).collect();
        assert_eq!(names, ["North", "South", "West"], "{connection}");
    }
}

#[test]
fn fighter_takes_its_peers_signal_and_guesses_and_reaches_the_same_end() {
    let (client, signals) = rerun_client(Duel, "fight", 1, Join::player());
    assert_eq!(client.final_hash(), Some(FIGHT_END), "{:?}", client.status());
    assert_eq!(signals, b"candidate");
    // The room moved one of those commands.
    assert_eq!((client.stats().commands_guessed, client.stats().false_guesses), (25, 1));
}

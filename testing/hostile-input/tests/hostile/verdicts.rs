//! A client that sends whatever it likes tries to bend a vote, a result, or what it may see.

use std::time::Duration;

use tickloom::{Ending, Game, Join, Offence, Outcome, PlayerId, Presence, RefusalReason, Rules};
use tickloom::{Setup, Tampering, Tick, math};
use tickloom_hostile_input::endpoint::hello;
use tickloom_hostile_input::game::TestGame;
use tickloom_hostile_input::harness::Harness;
use tickloom_protocol::link::Stream;
use tickloom_protocol::log::{Entry, StateHash, Verdict};
use tickloom_protocol::wire::{Ballot, Farewell, Hello, Request, Role};
use tickloom_protocol::{Features, Header, Quotas, ReplayLog, Room};

const FRAME: Duration = Duration::from_millis(50);
const PLAYER: Role = Role::Player { seats: 1 };

/// A match that has just begun, with an attacker in the seat after the `honest` ones.
fn begin(honest: u8, attacker: &Hello, change: impl FnOnce(&mut Rules, &mut Quotas)) -> Harness {
    let seats = honest + u8::from(attacker.role == PLAYER);
    let mut header = Header::new(&TestGame.info(), Setup::new(1, seats));
    let mut quotas = Quotas::default();
    header.fingerprint = math::fingerprint();
    change(&mut header.rules, &mut quotas);
    let mut harness = Harness::new(Room::new(Duration::ZERO, "hostile", header, quotas).unwrap());
    (0..honest).for_each(|_| harness.add_client(Join::player()));
    connect(&mut harness, attacker);
    (0..4).for_each(|_| harness.frame(FRAME));
    harness
}

fn connect(harness: &mut Harness, hello: &Hello) {
    let attacker = harness.add_attacker();
    attacker.keeps_received = true;
    attacker.endpoint.greet(hello);
}

fn play(harness: &mut Harness, seconds: u32) {
    (0..20 * seconds).for_each(|_| harness.frame(FRAME));
}

/// Sends from the attacker's newest connection.
fn send(harness: &mut Harness, request: &Request<'_>) {
    harness.attackers.last_mut().unwrap().endpoint.send(Stream::Live, request);
}

fn vote(harness: &mut Harness, tick: Tick, hash: StateHash, outcome: Option<Outcome>) {
    let ballot = Ballot { tick, hash, outcome };
    send(harness, &Request::Vote { ballot, defeated: Default::default() });
}

fn agreed(harness: &Harness) -> Vec<(Tick, StateHash)> {
    let replay = harness.replay();
    let agreed = replay.entries().filter_map(|entry| match entry {
        Entry::Verdict { tick, verdict: Verdict::Agreed { hash, .. } } => Some((tick, hash)),
        _ => None,
    });
    agreed.collect()
}

fn removal(harness: &Harness) -> Option<Presence> {
    harness.attackers.iter().find_map(|attacker| match attacker.farewell {
        Some(Farewell::Removed { presence }) => Some(presence),
        _ => None,
    })
}

#[test]
fn old_ballots_add_nothing_to_the_log_however_many_votes_are_open() {
    let log_after = |repeats: u32| {
        let mut harness = begin(1, &hello(PLAYER, 0), |rules, _| rules.hash_interval = 1);
        play(&mut harness, 50);
        harness.clients.clear();
        for repeat in 0..repeats {
            vote(&mut harness, Tick::new(1 + repeat % 2), StateHash(repeat.into()), None);
        }
        play(&mut harness, 2);
        assert!(harness.relay.room().stats().votes_unchecked > 1_100);
        harness.relay.room().stats().votes_unchecked
    };
    assert_eq!(log_after(1_000), log_after(0));
}

#[test]
fn false_end_in_a_forgotten_vote_does_not_void_a_match_with_a_referee() {
    let mut harness = begin(1, &hello(PLAYER, 0), |rules, _| rules.hash_interval = 1);
    harness.relay.room_mut().set_referee_available(true);
    play(&mut harness, 45);
    vote(&mut harness, Tick::new(1), StateHash(0), Some(Outcome::winner(PlayerId::new(1))));
    play(&mut harness, 15);
    harness.add_client(Join::referee());
    play(&mut harness, 90);
    let result = harness.relay.room().result().unwrap();
    assert_eq!(result.outcome, Some(Outcome::winner(PlayerId::new(0))), "{result:?}");
}

#[test]
fn coming_back_as_a_new_process_with_an_old_ballot_does_not_restart_the_clock_on_withholding() {
    let mut harness = begin(2, &hello(PLAYER, 0), |_, _| {});
    play(&mut harness, 3);
    let (tick, hash) = agreed(&harness)[0];
    for _ in 0..10 {
        connect(&mut harness, &hello(PLAYER, 0));
        play(&mut harness, 1);
        vote(&mut harness, tick, hash, None);
        play(&mut harness, 9);
    }
    assert_eq!(removal(&harness), Some(Presence::Evicted(Offence::WithheldVotes)));
}

#[test]
fn downloading_without_end_does_not_stop_the_clock_on_withholding() {
    let mut header = Header::new(&TestGame.info(), Setup::new(1, 1).with_options([0; 8_000]));
    header.fingerprint = math::fingerprint();
    let room = Room::new(Duration::ZERO, "hostile", header, Quotas::default());
    let mut harness = Harness::new(room.unwrap());
    for second in (0..180).step_by(5) {
        assert!(second > 100 || removal(&harness).is_none(), "no download was excused");
        connect(&mut harness, &hello(PLAYER, 0));
        play(&mut harness, 5);
    }
    assert_eq!(removal(&harness), Some(Presence::Evicted(Offence::WithheldVotes)));
}

#[test]
fn pauses_are_charged_to_the_share_of_whoever_asks() {
    let mut harness = begin(2, &hello(PLAYER, 0), |_, quotas| quotas.log_bytes = 3 * 200);
    for _ in 0..30 {
        send(&mut harness, &Request::Pause);
        send(&mut harness, &Request::Resume);
        play(&mut harness, 1);
    }
    assert_eq!(removal(&harness), Some(Presence::Evicted(Offence::Flooding)));
}

#[test]
fn split_with_a_client_that_cannot_run_a_span_again_is_disputed_at_once() {
    for (features, is_disputed) in [(Features::empty(), true), (Features::all(), false)] {
        let mut harness = begin(1, &Hello { features, ..hello(PLAYER, 0) }, |_, _| {});
        play(&mut harness, 3);
        vote(&mut harness, Tick::new(30), StateHash(0), None);
        play(&mut harness, 1);
        let ending = harness.relay.room().result().map(|result| result.ending);
        assert_eq!(ending, is_disputed.then_some(Ending::Disputed));
    }
}

#[test]
fn no_hash_reaches_anyone_before_its_vote_has_closed() {
    let mut known = begin(2, &hello(Role::Spectator, 0), |_, _| {});
    play(&mut known, 20);
    let hashes: Vec<_> = agreed(&known).iter().map(|(_, hash)| hash.0.to_le_bytes()).collect();

    // The same match, in which the second player asks for all that it can, and casts no ballot.
    let shown = |voter_is_honest: bool| {
        let role = if voter_is_honest { Role::Spectator } else { PLAYER };
        let mut harness = begin(1 + u8::from(voter_is_honest), &hello(role, 0), |_, _| {});
        let mut shown = 0;
        for frame in 0..400 {
            if frame % 40 == 0 {
                send(&mut harness, &Request::Snapshot { at_least: Tick::new(30) });
            }
            harness.frame(FRAME);
            let received = std::mem::take(&mut harness.attackers[0].received);
            shown += hashes.iter().filter(|hash| received.windows(8).any(|it| it == *hash)).count();
        }
        shown + if voter_is_honest { 0 } else { harness.relay.room().stats().snapshots as usize }
    };
    assert!(shown(true) >= 15, "this test cannot see a hash");
    assert_eq!(shown(false), 0);
}

#[test]
fn echoing_verdicts_decides_no_vote() {
    let mut harness = begin(2, &hello(PLAYER, 0), |_, _| {});
    let echo = |harness: &mut Harness, seconds| {
        for _ in 0..seconds {
            play(harness, 1);
            agreed(harness)
                .last()
                .into_iter()
                .for_each(|&(tick, hash)| vote(harness, tick, hash, None));
        }
    };
    echo(&mut harness, 10);
    harness.clients[1].client.corrupt(Tampering::Always);
    echo(&mut harness, 3);
    let decided = agreed(&harness).len();
    echo(&mut harness, 20);
    assert_eq!((agreed(&harness).len(), harness.relay.room().stats().dissents), (decided, 0));
}

#[test]
fn command_cannot_be_dated_further_back_than_the_grace() {
    let mut harness = begin(2, &hello(PLAYER, 0), |_, _| {});
    play(&mut harness, 10);
    let (sealed, shown) = (harness.relay.room().sealed(), harness.clients[0].client.tick());
    let (tick, player) = (Tick::new(1), PlayerId::new(2));
    send(&mut harness, &Request::Command { tick, player, number: 0, bytes: &[0] });
    play(&mut harness, 1);
    let (logged, ..) = harness.replay().commands().next().unwrap();
    assert!(logged > sealed && logged + 15 >= shown, "{logged} with {shown} shown");
}

#[test]
fn seat_cannot_be_taken_without_its_secret() {
    let mut harness = begin(2, &hello(Role::Spectator, 0), |_, _| {});
    play(&mut harness, 2);
    harness.clients.pop();
    play(&mut harness, 20);
    // The absent player's secret is sixteen times 201.
    let nearly = |index: usize| {
        tickloom::Secret::from_bytes(std::array::from_fn(|it| 201 ^ u8::from(it == index)))
    };
    for (secret, resume) in (0..16).map(nearly).zip([None, Some(0)].into_iter().cycle()) {
        connect(&mut harness, &Hello { secret, resume, ..hello(PLAYER, 0) });
        play(&mut harness, 1);
        let farewell = &harness.attackers.last().unwrap().farewell;
        let Some(Farewell::Refused { refusal }) = farewell else { panic!("{farewell:?}") };
        assert!(matches!(refusal.reason(), RefusalReason::RoomFull | RefusalReason::SeatLost));
    }
    connect(&mut harness, &hello(PLAYER, 201));
    play(&mut harness, 1);
    assert_eq!(harness.attackers.last().unwrap().farewell, None);
}

#[test]
fn delayed_spectator_gets_nothing_newer_by_resuming_late_or_asking_for_a_state() {
    const SECRET: &[u8] = b"the plan of attack";
    let delay = |rules: &mut Rules, _: &mut Quotas| rules.spectator_delay = Duration::from_secs(30);
    let mut harness = begin(2, &hello(Role::Spectator, 0), delay);
    play(&mut harness, 40);
    let resume = Some(harness.relay.room().log().len() as u64);
    harness.clients[0].client.submit_bytes(None, SECRET).unwrap();
    harness.clients[0].client.chat(SECRET).unwrap();
    connect(&mut harness, &Hello { resume, ..hello(Role::Spectator, 0) });
    play(&mut harness, 3);
    send(&mut harness, &Request::Snapshot { at_least: Tick::new(1_230) });

    let has_leaked = |harness: &Harness| {
        let mut received = harness.attackers.iter().map(|attacker| &attacker.received);
        received.any(|bytes| bytes.windows(SECRET.len()).any(|it| it == SECRET))
    };
    play(&mut harness, 25);
    assert!(!has_leaked(&harness) && harness.relay.room().stats().snapshots == 0);
    play(&mut harness, 10);
    assert!(has_leaked(&harness) && harness.relay.room().stats().snapshots == 1);
}

#[test]
fn referee_that_comes_late_is_given_no_players_state() {
    let mut harness = begin(2, &hello(Role::Spectator, 0), |_, _| {});
    play(&mut harness, 30);
    harness.add_client(Join::referee());
    play(&mut harness, 5);
    assert_eq!(harness.relay.room().stats().snapshots, 0);
    assert!(harness.clients[2].client.stats().ticks > 30 * 30);
}

//! Donors and requesters that stall, trickle or are of the first release, played by raw endpoints.

use std::time::Duration;

use tickloom::{Game, Offence, Presence, Rng, Setup, Tick, math};
use tickloom_hostile_input::endpoint::hello;
use tickloom_hostile_input::game::TestGame;
use tickloom_hostile_input::harness::Harness;
use tickloom_protocol::codec::Framed;
use tickloom_protocol::link::Stream;
use tickloom_protocol::log::{Entry, StateHash};
use tickloom_protocol::pieces::{PIECE_BYTES, Packer};
use tickloom_protocol::wire::{Ballot, Download, Hello, Request, Role, Upload, Wanted};
use tickloom_protocol::{Features, Header, Quotas, ReplayLog, Room};

const FRAME: Duration = Duration::from_millis(50);
/// The only vote that these players cast a ballot in.
const VOTE: Tick = Tick::new(30);

/// A match whose players have agreed on a state of 200 kB, and of whom the last asks for it.
fn begin(features: &[Features], never_evict: bool) -> (Harness, Vec<u8>) {
    let mut header = Header::new(&TestGame.info(), Setup::new(1, features.len() as u8));
    header.fingerprint = math::fingerprint();
    (header.rules.never_evict, header.rules.seat_hold) = (never_evict, Duration::from_secs(3_600));
    let room = Room::new(Duration::ZERO, "hostile", header, Quotas::default()).unwrap();
    let (mut harness, mut rng) = (Harness::new(room), Rng::new(1));
    for (secret, &features) in (0..).zip(features) {
        let greeting = Hello { features, ..hello(Role::Player { seats: 1 }, secret) };
        harness.add_attacker().endpoint.greet(&greeting);
    }
    run(&mut harness, 2);
    let noise = std::iter::repeat_with(|| rng.next_u32() as u8).take(200_000);
    let state: Vec<u8> = VOTE.get().to_le_bytes().into_iter().chain(noise).collect();
    let ballot = Ballot { tick: VOTE, hash: StateHash::of(&state), outcome: None };
    for player in &mut harness.attackers {
        let vote = Request::Vote { ballot: ballot.clone(), defeated: Default::default() };
        player.endpoint.send(Stream::Live, &vote);
    }
    run(&mut harness, 1);
    let needy = harness.attackers.last_mut().unwrap();
    needy.keeps_received = true;
    needy.endpoint.send(Stream::Live, &Request::Snapshot { at_least: VOTE });
    run(&mut harness, 1);
    (harness, state)
}

fn run(harness: &mut Harness, seconds: u32) {
    (0..20 * seconds).for_each(|_| harness.frame(FRAME));
}

/// Sends the next piece, and returns whether there was one.
fn send_piece(harness: &mut Harness, donor: usize, packer: &mut Packer) -> bool {
    let upload =
        packer.pack().map(|piece| Upload::Piece { wanted: Wanted::Agreed, piece, rollbacks: &[] });
    upload.map(|upload| harness.attackers[donor].endpoint.send(Stream::Bulk, &upload)).is_some()
}

/// A false state of the largest size, with the right tick.
fn junk() -> Packer {
    let mut junk = vec![0; 1_024 * PIECE_BYTES];
    junk[..4].copy_from_slice(&VOTE.get().to_le_bytes());
    Packer::new(junk)
}

fn has_been_denied(harness: &Harness) -> bool {
    let mut denial = Vec::new();
    Download::NoSnapshot.put_frame(&mut denial);
    harness.attackers.last().unwrap().kinds_received.contains(&(Stream::Bulk, denial[0].into()))
}

#[test]
fn donor_that_trickles_is_overtaken_by_the_next() {
    let (mut harness, state) = begin(&[Features::all(); 3], true);
    let mut junk = junk();
    for _ in 0..21 {
        (0..3).for_each(|_| _ = send_piece(&mut harness, 0, &mut junk));
        run(&mut harness, 1);
    }
    let mut honest = Packer::new(state);
    while send_piece(&mut harness, 1, &mut honest) {}
    run(&mut harness, 3);
    let stats = harness.relay.room().stats();
    assert_eq!((stats.snapshots, stats.malformed), (1, 0));
}

#[test]
fn lone_donor_that_trickles_holds_a_player_for_ten_and_a_half_minutes_at_most() {
    // At the first pace it would take 17 minutes, and at the second it stays just within the limit.
    for (gap, given_up_within) in [(20, 70..80), (12, 600..631)] {
        let ((mut harness, _), mut junk) = (begin(&[Features::all(); 2], true), junk());
        while !has_been_denied(&harness) {
            send_piece(&mut harness, 0, &mut junk);
            (0..gap).for_each(|_| harness.frame(FRAME));
            assert!(harness.now.as_secs() < given_up_within.end);
        }
        assert!(given_up_within.contains(&harness.now.as_secs()), "{:?}", harness.now);
        assert_eq!(harness.relay.room().stats().snapshots, 0);
    }
}

#[test]
fn state_passes_whole_from_a_donor_or_to_a_player_of_the_first_release() {
    let (old, new) = (Features::empty(), Features::all());
    for features in [[old, new], [new, old], [old, old]] {
        let (mut harness, state) = begin(&features, false);
        if features[0] == old {
            let upload =
                Upload::State { wanted: Wanted::Agreed, state: Some(&state), rollbacks: &[] };
            harness.attackers[0].endpoint.send(Stream::Bulk, &upload);
        } else {
            let mut packer = Packer::new(state.clone());
            while send_piece(&mut harness, 0, &mut packer) {}
        }
        run(&mut harness, 5);
        let needy = &harness.attackers[1];
        let bulk = needy.kinds_received.iter().filter(|(stream, _)| *stream == Stream::Bulk);
        assert_eq!(bulk.count(), 1, "{features:?}");
        assert!(needy.received.windows(state.len()).any(|it| it == state), "{features:?}");
    }
}

#[test]
fn player_who_asks_for_a_state_and_never_takes_it_is_not_excused_from_voting() {
    let (mut harness, state) = begin(&[Features::all(); 2], false);
    harness.attackers[1].drops_incoming = true;
    let mut packer = Packer::new(state);
    while send_piece(&mut harness, 0, &mut packer) {}
    for _ in 0..70 {
        let ballot = Ballot {
            tick: harness.relay.room().sealed() - harness.relay.room().sealed().get() % 30,
            hash: StateHash(0),
            outcome: None,
        };
        let vote = Request::Vote { ballot, defeated: Default::default() };
        harness.attackers[0].endpoint.send(Stream::Live, &vote);
        run(&mut harness, 1);
    }
    let evicted = Presence::Evicted(Offence::WithheldVotes);
    assert!(harness.replay().entries().any(|entry| {
        matches!(entry, Entry::Presence { player, presence, .. } if (player.index(), presence) == (1, evicted))
    }));
}

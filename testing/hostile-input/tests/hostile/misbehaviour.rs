//! One client misbehaves. It is dropped, counted, refused or evicted, and nobody else notices.

use std::time::Duration;

use tickloom::check::Playback;
use tickloom::{Game, Join, Offence, PlayerId, Presence, RefusalReason, Setup, Status, Tick};
use tickloom::{limits, math};
use tickloom_hostile_input::endpoint::{hello, packet};
use tickloom_hostile_input::game::{Order, TestGame};
use tickloom_hostile_input::harness::{Attacker, Harness};
use tickloom_protocol::codec::Wire;
use tickloom_protocol::link::Stream;
use tickloom_protocol::log::{Entry, StateHash};
use tickloom_protocol::wire::{Ballot, Farewell, Request, Role, Upload, Wanted};
use tickloom_protocol::{Header, Quotas, ReplayLog, Room};

const FRAME: Duration = Duration::from_millis(25);
const FRAMES_PER_SECOND: u32 = 40;
const SECONDS: u32 = 20;
const PLAYER: Role = Role::Player { seats: 1 };
/// The seat of an attacker who asks for one.
const SEAT: PlayerId = PlayerId::new(3);

/// A match of three honest players and an attacker, which has just begun.
fn begin(role: Role, log_bytes: usize) -> Harness {
    let mut header = Header::new(&TestGame.info(), Setup::new(1, 3 + u8::from(role == PLAYER)));
    header.fingerprint = math::fingerprint();
    header.rules.last_tick = Some(Tick::new(30 * SECONDS));
    let mut quotas = Quotas::default();
    quotas.log_bytes = log_bytes;
    let mut harness = Harness::new(Room::new(Duration::ZERO, "hostile", header, quotas).unwrap());
    (0..3).for_each(|_| harness.add_client(Join::player()));
    harness.add_attacker().endpoint.greet(&hello(role, 0));
    (0..4).for_each(|_| harness.frame(FRAME));
    harness
}

fn attacker(harness: &mut Harness) -> &mut Attacker {
    &mut harness.attackers[0]
}

/// Plays to the end with `misbehave` before each frame, and checks that the honest ones finish in
/// sync, with every command and no stall. Returns the most memory that all of it held.
fn finish(harness: &mut Harness, mut misbehave: impl FnMut(&mut Harness, u32)) -> u64 {
    let memory = allocation_counter::measure(|| {
        for frame in 0..(SECONDS + 3) * FRAMES_PER_SECOND {
            if frame < (SECONDS - 2) * FRAMES_PER_SECOND {
                harness.clients[frame as usize % 3].client.submit(Order::Note(frame)).unwrap();
            }
            misbehave(harness, frame);
            harness.frame(FRAME);
        }
    });
    let mut playback = Playback::new(TestGame, &harness.replay()).unwrap();
    playback.verify().unwrap();
    for client in harness.clients.iter().map(|real| &real.client) {
        let stats = client.stats();
        assert_eq!(client.status(), &Status::Ended);
        assert_eq!(client.final_hash(), Some((Tick::new(30 * SECONDS), playback.hash())));
        assert_eq!((stats.commands_applied, stats.commands_moved), (stats.commands_sent, 0));
        assert_eq!((stats.heals, stats.connections), (0, 1));
        assert!(client.player().is_none() || stats.ticks_stalled == 0);
    }
    memory.bytes_max
}

/// Sends commands of `size` bytes as fast as the link takes them.
fn flood(size: usize) -> impl FnMut(&mut Harness, u32) {
    let (mut number, bytes) = (0, vec![0; size]);
    move |harness, _| {
        let (tick, endpoint) = (harness.relay.room().sealed(), &mut attacker(harness).endpoint);
        while endpoint.link.live_backlog() < 32 * 1024 {
            endpoint.send(
                Stream::Live,
                &Request::Command { tick, player: SEAT, number, bytes: &bytes },
            );
            number += 1;
        }
    }
}

/// The sizes of the attacker's commands in the log.
fn logged(harness: &Harness) -> Vec<usize> {
    let size = |entry| match entry {
        Entry::Command { player: SEAT, bytes, .. } => Some(bytes.len()),
        _ => None,
    };
    harness.replay().entries().filter_map(size).collect()
}

const ROOMY: usize = 64 << 20;
/// Enough for the three clients and the room of a match in which nobody misbehaves.
const ORDINARY_MEMORY: u64 = 512 * 1024;

#[test]
fn truncated_packets_and_false_lengths_are_dropped_and_counted() {
    let mut harness = begin(PLAYER, ROOMY);
    let mut false_length = vec![6];
    u64::MAX.put(&mut false_length);
    let bad = [
        Vec::new(),
        packet(1, 0, &[])[..3].to_vec(),
        packet(1, 0, &false_length),
        packet(1, 0, &[6, 3, 0, 0, 100]),
        packet(1, 0, &[4, 4, 0, 0xff, 0xff, 0x7f]),
        packet(1, 0, &[0; limits::DATAGRAM_BYTES]),
    ];
    let memory = finish(&mut harness, |harness, frame| {
        let id = attacker(harness).id;
        bad.iter().filter(|_| frame < 100).for_each(|datagram| harness.send(id, datagram));
    });
    assert_eq!(harness.relay.room().stats().malformed, 100 * bad.len() as u64);
    assert!(memory < ORDINARY_MEMORY, "{memory}");
}

#[test]
fn absurd_ticks_and_other_players_seats_are_dropped_and_counted() {
    let mut harness = begin(PLAYER, ROOMY);
    let (tick, soon, bytes) = (Tick::new(u32::MAX), Tick::new(9), &[2][..]);
    let requests = [
        Request::Command { tick, player: SEAT, number: 0, bytes },
        Request::Command { tick: soon, player: SEAT, number: u32::MAX, bytes },
        Request::Command { tick: soon, player: PlayerId::new(0), number: 0, bytes },
        Request::Command { tick: soon, player: PlayerId::new(63), number: 0, bytes },
        Request::Promise { tick },
        Request::Vote {
            ballot: Ballot { tick, hash: StateHash(0), outcome: None },
            defeated: Default::default(),
        },
    ];
    requests.iter().for_each(|request| attacker(&mut harness).endpoint.send(Stream::Live, request));
    finish(&mut harness, |_, _| {});
    assert_eq!(harness.relay.room().stats().malformed, requests.len() as u64);
    assert!(logged(&harness).is_empty());
}

#[test]
fn oversized_frame_is_refused_by_name_before_it_has_arrived() {
    let bytes = &vec![0; 8 << 20];
    for stream in [Stream::Live, Stream::Bulk] {
        let mut harness = begin(PLAYER, ROOMY);
        let endpoint = &mut attacker(&mut harness).endpoint;
        match stream {
            Stream::Live => endpoint.send(
                stream,
                &Request::Command { tick: Tick::new(9), player: SEAT, number: 0, bytes },
            ),
            Stream::Bulk => endpoint.send(
                stream,
                &Upload::State { wanted: Wanted::Agreed, state: Some(bytes), rollbacks: &[] },
            ),
        }
        harness.frame(FRAME);
        harness.frame(FRAME);
        let Some(Farewell::Refused { refusal }) = &attacker(&mut harness).farewell else {
            panic!("the attacker was not refused");
        };
        assert_eq!(refusal.reason(), RefusalReason::Malformed);
        assert!(finish(&mut harness, |_, _| {}) < ORDINARY_MEMORY);
    }
}

#[test]
fn flood_of_commands_is_slowed_to_the_rate() {
    for size in [2, 4_096] {
        let mut harness = begin(PLAYER, ROOMY);
        let memory = finish(&mut harness, flood(size));
        let rate = limits::COMMANDS_PER_SECOND.min(limits::COMMAND_BYTES_PER_SECOND / size as u32);
        let count = logged(&harness).len() as u32;
        assert!(
            (rate * (SECONDS - 1)..=rate * (SECONDS + 2)).contains(&count),
            "{count} of {size}"
        );
        assert!(
            memory < 2 * ORDINARY_MEMORY + 3 * harness.relay.room().log().len() as u64,
            "{memory}"
        );
    }
}

#[test]
fn flooder_is_evicted_past_its_share_of_the_log() {
    let (share, size) = (100_000, 4_096);
    let mut harness = begin(PLAYER, 4 * share);
    finish(&mut harness, flood(size));
    let presence = Presence::Evicted(Offence::Flooding);
    assert_eq!(attacker(&mut harness).farewell, Some(Farewell::Removed { presence }));
    assert!(logged(&harness).iter().sum::<usize>().abs_diff(share) <= size);
}

#[test]
fn flood_of_chat_is_dropped_and_counted() {
    let mut harness = begin(PLAYER, ROOMY);
    let chat = Request::Chat { team_only: false, bytes: b"spam" };
    (0..1_000).for_each(|_| attacker(&mut harness).endpoint.send(Stream::Live, &chat));
    finish(&mut harness, |_, _| {});
    assert_eq!(harness.relay.room().stats().throttled, 1_000 - u64::from(limits::REQUEST_BURST));
}

#[test]
fn spectator_that_stops_acknowledging_costs_one_window() {
    let memory_with_spectator = |drops_incoming| {
        let mut harness = begin(Role::Spectator, ROOMY);
        attacker(&mut harness).drops_incoming = drops_incoming;
        let memory = finish(&mut harness, |harness, frame| {
            if frame % 4 == 0 && frame < (SECONDS - 2) * FRAMES_PER_SECOND {
                // The players take turns, since one seat may not send this much.
                let player = &mut harness.clients[frame as usize % 3].client;
                player.submit_bytes(None, &[0; 2_000]).unwrap();
            }
        });
        assert!(harness.relay.room().log().len() > 300_000);
        memory
    };
    let (deaf, attentive) = (memory_with_spectator(true), memory_with_spectator(false));
    assert!(deaf < attentive + 64 * 1024, "{deaf} against {attentive}");
}

#[test]
fn asking_for_snapshots_without_end_gets_a_burst_and_then_one_in_five_seconds() {
    let mut harness = begin(Role::Spectator, ROOMY);
    let request = Request::Snapshot { at_least: Tick::new(30) };
    finish(&mut harness, |harness, frame| {
        if frame >= 4 * FRAMES_PER_SECOND {
            attacker(harness).endpoint.send(Stream::Live, &request);
        }
    });
    let given = harness.relay.room().stats().snapshots;
    assert!((2..=6 + u64::from(SECONDS / 5)).contains(&given), "{given}");
}

#[test]
fn lying_donors_cost_a_newcomer_only_time() {
    /// Only a state makes a datagram this long, and its last byte is the state's.
    const STATE_DATAGRAM: usize = 200;
    for liars in [2, 3] {
        let (mut harness, mut lies) = (begin(Role::Spectator, ROOMY), 0);
        finish(&mut harness, |harness, frame| {
            for real in &mut harness.clients[..liars] {
                lies +=
                    real.sent.iter().filter(|it| frame > 0 && it.len() > STATE_DATAGRAM).count();
                real.tamper = Some(|datagram| {
                    datagram
                        .iter_mut()
                        .skip(STATE_DATAGRAM)
                        .last()
                        .into_iter()
                        .for_each(|byte| *byte ^= 1);
                });
            }
            if frame == 14 * FRAMES_PER_SECOND {
                harness.add_client(Join::spectator());
            }
        });
        assert_eq!(lies, liars);
        assert_eq!(harness.relay.room().stats().snapshots, 3 - liars as u64);
    }
}

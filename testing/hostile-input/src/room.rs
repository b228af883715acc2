//! Hostile clients in a room, beside an honest one that must still understand all it is told.
//!
//! The first chunk chooses the match. Each later one is an action, and the connection that takes it.

use std::time::Duration;

use tickloom::{Join, PlayerId, Tick};
use tickloom_protocol::Room;
use tickloom_protocol::codec::Enclosed;
use tickloom_protocol::link::Stream;
use tickloom_protocol::log::{Entry, StateHash};
use tickloom_protocol::wire::{Ballot, Hello, Request, Role, Upload, Wanted};
use tickloom_protocol::{Features, Quotas, ReplayLog};

use crate::choices::{Choices, FIRST_EXTREME, chunks};
use crate::game::orders;
use crate::harness::Harness;
use crate::{Reach, endpoint, session, terms};

/// The actions that a recording is made of.
pub(crate) const WAIT: u8 = 0;
pub(crate) const DATAGRAM: u8 = FIRST_EXTREME;
pub(crate) const CONNECT: u8 = FIRST_EXTREME + 1;

const MAX_ACTIONS: usize = 4_000;
const MAX_CONNECTIONS: usize = 24;
/// Actions choose among the newest few connections, which are the likeliest to be open.
pub(crate) const CHOICE_OF_CONNECTIONS: usize = 4;

pub(crate) fn run(input: &[u8]) -> Reach {
    let mut chunks = chunks(input).map(Choices);
    let mut harness = set_up(&mut chunks.next().unwrap_or(Choices(&[])));
    chunks.take(MAX_ACTIONS).for_each(|mut choices| act(&mut harness, &mut choices));
    harness.frame(Duration::ZERO);
    let stats = *harness.relay.room().stats();
    let is_deep = stats.commands > 0 && stats.votes_agreed + stats.votes_unchecked > 0;
    harness.restart();
    Reach { bytes: harness.bytes_up, is_deep }
}

pub(crate) fn set_up(choices: &mut Choices<'_>) -> Harness {
    let mut quotas = Quotas::default();
    quotas.log_bytes = choices.pick(&[quotas.log_bytes, 3_000]);
    let witness =
        choices.pick(&[None, Some(Join::player()), Some(Join::spectator()), Some(Join::referee())]);
    let (has_referee, endpoints) = (choices.flag(), choices.byte() % 4);
    let room = Room::new(Duration::ZERO, "hostile", terms::valid_header(choices), quotas);
    let mut harness = Harness::new(room.expect("the header is valid"));
    harness.relay.room_mut().set_referee_available(has_referee);
    for secret in 0..endpoints {
        harness.add_attacker().endpoint.greet(&endpoint::hello(Role::Player { seats: 1 }, secret));
    }
    witness.into_iter().for_each(|join| harness.add_client(join));
    harness
}

pub(crate) fn act(harness: &mut Harness, choices: &mut Choices<'_>) {
    let (action, has_space) = (choices.byte(), harness.attackers.len() < MAX_CONNECTIONS);
    let is_ordinary = action < FIRST_EXTREME;
    match action {
        CONNECT if has_space => _ = harness.add_attacker(),
        0xf2 => harness.restart(),
        _ if is_ordinary && action % 32 < 10 => harness.frame(terms::pause(choices)),
        _ if is_ordinary && action % 32 == 10 && has_space => {
            let hello = greeting(harness, choices);
            harness.add_attacker().endpoint.greet(&hello);
        }
        _ if is_ordinary && action % 32 == 11 => {
            harness
                .clients
                .iter_mut()
                .for_each(|real| _ = real.client.submit(choices.pick(&orders())));
        }
        _ => {
            let age = usize::from(choices.byte()) % CHOICE_OF_CONNECTIONS;
            if let Some(index) = harness.attackers.len().checked_sub(age + 1) {
                if is_ordinary {
                    speak(harness, index, action % 32, choices)
                } else {
                    garble(harness, index, action, choices)
                }
            }
        }
    }
}

fn greeting(harness: &Harness, choices: &mut Choices<'_>) -> Hello {
    let player = Role::Player { seats: choices.near(1, 0) as u8 };
    let role =
        choices.pick(&[player, player, Role::Player { seats: 2 }, Role::Spectator, Role::Referee]);
    let hello = endpoint::hello(role, choices.byte() % 4);
    let logged = harness.relay.room().log().len() as u64;
    let resume = choices.flag().then(|| choices.near(logged.saturating_sub(3), 4));
    let proposal = choices.flag().then(|| Box::new(terms::header(choices)));
    let (round, wishes) =
        (choices.near_u32(harness.relay.room().round(), 0), Enclosed(session::wishes(choices)));
    let features = choices.pick(&[Features::all(), Features::empty()]);
    Hello { resume, proposal, features, download: terms::mark(choices), round, wishes, ..hello }
}

/// Sends a message that decodes.
fn speak(harness: &mut Harness, index: usize, action: u8, choices: &mut Choices<'_>) {
    let (room, bytes) = (harness.relay.room(), &mut Vec::new());
    let (sealed, interval) = (room.sealed(), room.header().rules.hash_interval);
    let newest_vote =
        if sealed == room.header().last_tick() { sealed } else { sealed - sealed.get() % interval };
    let vote = choices.tick(newest_vote, 0) - choices.pick(&[0, 0, 0, interval, 1]);
    let request = match action {
        _ if room.is_gathering() && room.header().rules.lobby => session::request(choices),
        18 => session::request(choices),
        ..16 => {
            let player = PlayerId::new(choices.near(index as u64 % 3, 0) as u8);
            let number = choices.near_u32(commands_of(harness, player), 0);
            let tick = choices.tick(sealed - 5, 120);
            *bytes = terms::command(choices);
            Request::Command { tick, player, number, bytes }
        }
        16 | 17 => Request::Promise { tick: choices.tick(sealed, 120) },
        19..26 => {
            let hash = StateHash::of(&terms::world(vote, terms::variant(choices)));
            let ballot = Ballot { tick: vote, hash, outcome: terms::outcome(choices) };
            let defeated = (0..choices.byte() % 3).map(|_| PlayerId::new(choices.near(0, 3) as u8));
            Request::Vote { ballot, defeated: defeated.collect() }
        }
        26..29 => {
            let wanted = choices.pick(&[Wanted::Agreed, Wanted::Evidence { vote }]);
            let state = if choices.byte() % 4 == 3 {
                choices.blob()
            } else {
                terms::world(vote, terms::variant(choices))
            };
            if choices.flag() {
                return terms::pieces(&state, choices, |piece| {
                    let upload = Upload::Piece { wanted, piece, rollbacks: &[] };
                    harness.attackers[index].endpoint.send(Stream::Bulk, &upload);
                });
            }
            let (state, rollbacks) = (Some(&state[..]).filter(|it| !it.is_empty()), choices.rest());
            let upload = Upload::State { wanted, state, rollbacks };
            return harness.attackers[index].endpoint.send(Stream::Bulk, &upload);
        }
        29 => Request::Snapshot { at_least: choices.pick(&[vote, Tick::ZERO, sealed + 1]) },
        30 => {
            let team_only = choices.flag();
            *bytes = choices.blob();
            Request::Chat { team_only, bytes }
        }
        _ => choices.pick(&[
            Request::Pause,
            Request::Resume,
            Request::Resume,
            Request::Quit,
            Request::Done,
            Request::Rerunning { vote },
        ]),
    };
    harness.attackers[index].endpoint.send(Stream::Live, &request);
}

fn commands_of(harness: &Harness, seat: PlayerId) -> u32 {
    let is_its =
        |entry: &Entry<'_>| matches!(entry, Entry::Command { player, .. } if *player == seat);
    harness.replay().entries().filter(is_its).count() as u32
}

/// Sends what may not decode, or stops listening.
fn garble(harness: &mut Harness, index: usize, action: u8, choices: &mut Choices<'_>) {
    let attacker = &mut harness.attackers[index];
    let id = attacker.id;
    match action {
        DATAGRAM => harness.send(id, choices.rest()),
        0xf3 => harness.relay.room_mut().handle_disconnect(id),
        0xf4 => attacker.drops_incoming ^= true,
        0xf5 => attacker.endpoint.is_sending ^= true,
        0xf6 | 0xf7 => attacker.endpoint.send_raw(endpoint::stream(choices), &choices.blob()),
        0xf8..0xfb => {
            let mut frame = Vec::new();
            choices.frame(70, &mut frame);
            attacker.endpoint.send_raw(endpoint::stream(choices), &frame);
        }
        _ => harness.send(id, &endpoint::forged_packet(choices)),
    }
}

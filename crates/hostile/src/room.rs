//! Hostile clients in a room, beside an honest one that must still understand all it is told.
//!
//! The first chunk sets the scene. Each later one is an action, and the connection that takes it.

use std::time::Duration;

use tickloom::{Join, PlayerId, Tick};
use tickloom_protocol::Quotas;
use tickloom_protocol::Room;
use tickloom_protocol::link::Stream;
use tickloom_protocol::log::{Entry, StateHash};
use tickloom_protocol::wire::{Ballot, Hello, Request, Role, Upload, Wanted};

use crate::game::orders;
use crate::tape::{Tape, WILD, chunks};
use crate::venue::Venue;
use crate::{Reach, puppet, terms};

/// The actions that a recording is made of.
pub(crate) const WAIT: u8 = 0;
pub(crate) const DATAGRAM: u8 = WILD;
pub(crate) const CONNECT: u8 = WILD + 1;

const MAX_ACTIONS: usize = 4_000;
const MAX_CONNECTIONS: usize = 24;
/// Actions choose among the newest few connections, which are the likeliest to be open.
pub(crate) const CHOICE_OF_CONNECTIONS: usize = 4;

pub(crate) fn run(input: &[u8]) -> Reach {
    let mut chunks = chunks(input).map(Tape);
    let mut venue = set_scene(&mut chunks.next().unwrap_or(Tape(&[])));
    chunks.take(MAX_ACTIONS).for_each(|mut tape| act(&mut venue, &mut tape));
    venue.frame(Duration::ZERO);
    let stats = *venue.host.room().stats();
    let is_deep = stats.commands > 0 && stats.votes_agreed + stats.votes_unchecked > 0;
    venue.restart();
    Reach { bytes: venue.bytes_up, is_deep }
}

pub(crate) fn set_scene(tape: &mut Tape<'_>) -> Venue {
    let mut quotas = Quotas::default();
    quotas.log_bytes = tape.pick(&[quotas.log_bytes, 3_000]);
    let witness =
        tape.pick(&[None, Some(Join::player()), Some(Join::spectator()), Some(Join::referee())]);
    let (has_referee, puppets) = (tape.flag(), tape.byte() % 4);
    let room = Room::new(Duration::ZERO, "venue", terms::valid_header(tape), quotas);
    let mut venue = Venue::new(room.expect("the header is valid"));
    venue.host.room_mut().set_referee_available(has_referee);
    for secret in 0..puppets {
        venue.intrude().puppet.greet(&puppet::hello(Role::Player { seats: 1 }, secret));
    }
    witness.into_iter().for_each(|join| venue.invite(join));
    venue
}

pub(crate) fn act(venue: &mut Venue, tape: &mut Tape<'_>) {
    let (action, has_space) = (tape.byte(), venue.intruders.len() < MAX_CONNECTIONS);
    let is_tame = action < WILD;
    match action {
        CONNECT if has_space => _ = venue.intrude(),
        0xf2 => venue.restart(),
        _ if is_tame && action % 32 < 10 => venue.frame(terms::pause(tape)),
        _ if is_tame && action % 32 == 10 && has_space => {
            let hello = greeting(venue, tape);
            venue.intrude().puppet.greet(&hello);
        }
        _ if is_tame && action % 32 == 11 => {
            venue.guests.iter_mut().for_each(|guest| _ = guest.client.submit(tape.pick(&orders())));
        }
        _ => {
            let age = usize::from(tape.byte()) % CHOICE_OF_CONNECTIONS;
            if let Some(index) = venue.intruders.len().checked_sub(age + 1) {
                if is_tame {
                    speak(venue, index, action % 32, tape)
                } else {
                    garble(venue, index, action, tape)
                }
            }
        }
    }
}

fn greeting(venue: &Venue, tape: &mut Tape<'_>) -> Hello {
    let player = Role::Player { seats: tape.near(1, 0) as u8 };
    let role =
        tape.pick(&[player, player, Role::Player { seats: 2 }, Role::Spectator, Role::Referee]);
    let hello = puppet::hello(role, tape.byte() % 4);
    let logged = venue.host.room().log().len() as u64;
    let resume = tape.flag().then(|| tape.near(logged.saturating_sub(3), 4));
    Hello { resume, proposal: tape.flag().then(|| Box::new(terms::header(tape))), ..hello }
}

/// Sends a message that decodes.
fn speak(venue: &mut Venue, index: usize, action: u8, tape: &mut Tape<'_>) {
    let (room, bytes) = (venue.host.room(), &mut Vec::new());
    let (sealed, interval) = (room.sealed(), room.header().rules.hash_interval);
    let newest_vote =
        if sealed == room.header().last_tick() { sealed } else { sealed - sealed.get() % interval };
    let vote = tape.tick(newest_vote, 0) - tape.pick(&[0, 0, 0, interval, 1]);
    let request = match action {
        ..16 => {
            let player = PlayerId::new(tape.near(index as u64 % 3, 0) as u8);
            let number = tape.near_u32(commands_of(venue, player), 0);
            let tick = tape.tick(sealed - 5, 120);
            *bytes = terms::command(tape);
            Request::Command { tick, player, number, bytes }
        }
        16..19 => Request::Promise { tick: tape.tick(sealed, 120) },
        19..26 => {
            let hash = StateHash::of(&terms::world(vote, terms::variant(tape)));
            Request::Vote { ballot: Ballot { tick: vote, hash, outcome: terms::outcome(tape) } }
        }
        26..29 => {
            let wanted = tape.pick(&[Wanted::Agreed, Wanted::Evidence { vote }]);
            let state = if tape.byte() % 4 == 3 {
                tape.blob()
            } else {
                terms::world(vote, terms::variant(tape))
            };
            let upload =
                Upload::State { wanted, state: Some(&state[..]).filter(|it| !it.is_empty()) };
            return venue.intruders[index].puppet.say(Stream::Bulk, &upload);
        }
        29 => Request::Snapshot { at_least: tape.pick(&[vote, Tick::ZERO, sealed + 1]) },
        30 => {
            let team_only = tape.flag();
            *bytes = tape.blob();
            Request::Chat { team_only, bytes }
        }
        _ => tape.pick(&[
            Request::Pause,
            Request::Resume,
            Request::Resume,
            Request::Quit,
            Request::Done,
        ]),
    };
    venue.intruders[index].puppet.say(Stream::Live, &request);
}

fn commands_of(venue: &Venue, seat: PlayerId) -> u32 {
    let is_its =
        |entry: &Entry<'_>| matches!(entry, Entry::Command { player, .. } if *player == seat);
    venue.replay().entries().filter(is_its).count() as u32
}

/// Sends what may not decode, or stops listening.
fn garble(venue: &mut Venue, index: usize, action: u8, tape: &mut Tape<'_>) {
    let intruder = &mut venue.intruders[index];
    let id = intruder.id;
    match action {
        DATAGRAM => venue.send(id, tape.rest()),
        0xf3 => venue.host.room_mut().handle_disconnect(id),
        0xf4 => intruder.is_deaf ^= true,
        0xf5 => intruder.puppet.is_awake ^= true,
        0xf6 | 0xf7 => intruder.puppet.say_raw(puppet::stream(tape), &tape.blob()),
        0xf8..0xfb => {
            let mut frame = Vec::new();
            tape.frame(48, &mut frame);
            intruder.puppet.say_raw(puppet::stream(tape), &frame);
        }
        _ => venue.send(id, &puppet::forged_packet(tape)),
    }
}

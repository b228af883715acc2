//! What a hostile player or relay can say about timing, and on a direct link.

use tickloom::{PlayerSet, Tick};
use tickloom_protocol::codec::{Enclosed, Framed};
use tickloom_protocol::wire::{DirectPart, Notification, Request, RoomInfo, RoomStage};
use tickloom_protocol::wire::{SharedDelay, Telemetry};
use tickloom_protocol::{Participant, PlayerId};

use crate::choices::Choices;
use crate::terms::{command, player};

/// The seat of the other player that a hostile relay makes up.
pub(crate) const OTHER: PlayerId = PlayerId::new(1);

fn telemetry(choices: &mut Choices<'_>) -> Telemetry {
    let numbers = [0, 200, -200, i32::MAX, i32::MIN];
    Telemetry {
        allows_direct: !choices.flag(),
        round_trip: choices.time(&[40, 0, 900]),
        jitter: choices.time(&[1, 0]),
        delay: choices.near_u32(0, 9),
        lag: choices.pick(&numbers),
        lateness: choices.flag().then(|| choices.pick(&numbers)),
    }
}

pub(crate) fn request(choices: &mut Choices<'_>) -> Request<'static> {
    match choices.flag() {
        false => Request::Telemetry { telemetry: telemetry(choices) },
        true => {
            Request::Signal { to: player(choices), bytes: choices.pick(&[&[1][..], &[0; 5_000]]) }
        }
    }
}

/// Tells a client in the first seat of another player, and then anything about it.
pub(crate) fn notifications(choices: &mut Choices<'_>, now: Tick) -> [Notification<'static>; 3] {
    let (own, seats) = (PlayerSet::from(PlayerId::new(0)), PlayerSet::from(OTHER));
    let mut other = Participant::default();
    other.seats = seats.union(choices.pick(&[seats, PlayerId::new(63).into()]));
    let telemetry = Notification::Telemetry { seats: other.seats, telemetry: telemetry(choices) };
    let info = RoomInfo {
        stage: RoomStage::Started,
        own,
        participants: vec![Enclosed(other)],
        ..RoomInfo::default()
    };
    let (before, after, tick) =
        (choices.near_u32(0, 9), choices.near_u32(0, 9), choices.tick(now, 30));
    let more = choices.pick(&[
        Notification::Promised { tick },
        Notification::Delay { delay: SharedDelay { before, from: tick, after } },
        Notification::Hiccup { players: seats },
        Notification::Signal { from: OTHER, bytes: b"offer" },
    ]);
    [Notification::Room { info: Box::new(info) }, telemetry, more]
}

pub(crate) fn direct_datagram(choices: &mut Choices<'_>, now: Tick) -> Vec<u8> {
    let mut datagram = Vec::new();
    DirectPart::Head { round: 0, sent_at: choices.time(&[0]) }.put_frame(&mut datagram);
    for number in 0..u32::from(choices.byte() % 8) {
        let player = choices.pick(&[OTHER, OTHER, OTHER, PlayerId::new(0), PlayerId::new(63)]);
        let (tick, count, bytes) =
            (choices.tick(now - 3, 9), choices.near_u32(number, 2), &command(choices));
        let part = match choices.byte() % 8 {
            0..4 => DirectPart::Command { tick, player, number: count, bytes },
            4 => DirectPart::Promise { tick, player, count },
            5 => DirectPart::Ack { player, count },
            _ => DirectPart::Echo { sent_at: choices.time(&[0]), held: choices.time(&[0, 5]) },
        };
        part.put_frame(&mut datagram);
    }
    datagram.extend(choices.rest());
    datagram
}

//! What a dishonest player tells the other players on direct links.

use std::time::Duration;

use tickloom_protocol::wire::{DirectPart, Request, Telemetry};

use super::faults::pick;
use crate::{Client, Game, PlayerId, Rng};

/// What a cheat can do to each part of a direct datagram.
pub(super) const LIES: [fn(&mut DirectPart<'_>); 5] = [
    |part| {
        if let DirectPart::Command { tick, .. } = part {
            *tick = *tick - 2;
        }
    },
    |part| match part {
        DirectPart::Command { tick, .. } | DirectPart::Promise { tick, .. } => *tick = *tick + 90,
        _ => {}
    },
    |part| {
        if let DirectPart::Command { bytes, .. } = part {
            *bytes = &bytes[bytes.len().min(1)..];
        }
    },
    |part| match part {
        DirectPart::Command { number, .. } => *number = number.wrapping_add(1),
        DirectPart::Promise { count, .. } | DirectPart::Ack { count, .. } => *count = 0,
        _ => {}
    },
    |part| {
        if let DirectPart::Command { player, .. } = part {
            *player = PlayerId::new(player.get() ^ 1);
        }
    },
];

/// Has a cheat lie on its direct links and in its telemetry, and send signals to anyone.
pub(super) fn mislead_peers<G: Game>(client: &mut Client<G>, lie: usize, rng: &mut Rng) {
    client.lie_directly(LIES[lie]);
    let mut any = || pick(rng, [i32::MIN, -300, 0, 300, i32::MAX]);
    let (lag, lateness, far) =
        (any(), Some(any()), Duration::from_micros(any().unsigned_abs().into()));
    let telemetry = Telemetry {
        round_trip: far,
        jitter: far,
        delay: any() as u32,
        lag,
        lateness,
        allows_direct: true,
    };
    client.send_raw(&Request::Telemetry { telemetry });
    client.send_raw(&Request::Signal { to: PlayerId::new(rng.below(6) as u8), bytes: b"junk" });
}

//! What a seed adds for fighting games: their rules, direct links, and lies on those.

use std::time::Duration;

use tickloom_protocol::wire::{DirectPart, Request, Telemetry};

use super::cheat::Trick;
use super::faults::{self, Fault, milliseconds, pick};
use super::plan::{Plan, STORM};
use crate::check::LinkProfile;
use crate::{Client, Game, Mode, PlayerId, Rng, limits};

/// What a cheat can do to each part of a direct datagram.
const LIES: [fn(&mut DirectPart<'_>); 5] = [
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

impl Plan {
    pub(super) fn add_fighting(&mut self, rng: &mut Rng) {
        let count = self.players.len();
        self.rules.shared_delay = rng.chance(0.5);
        if self.rules.mode == Mode::Rollback && rng.chance(0.4) {
            self.rules.max_prediction = Some(pick(rng, [1, 4, 8, 8, 30]));
            self.rules.allowance = milliseconds(rng, 1_000..30_000);
        }
        for player in &mut self.players {
            if rng.chance(0.5) {
                player.join = player.join.clone().one_tick_per_frame();
            }
            if let Some((trick, _)) = player.cheat.as_mut().filter(|_| rng.chance(0.6)) {
                *trick = Trick::MisleadPeers(rng.below(LIES.len() as u32) as usize);
            }
        }

        let pairs = (0..count).flat_map(|first| (first + 1..count).map(move |it| (first, it)));
        for (first, second) in pairs.filter(|_| count <= limits::PEERS + 1) {
            let near = LinkProfile::default().with_round_trip(milliseconds(rng, 0..40));
            let link = if rng.chance(0.5) { near } else { faults::any_link(rng) };
            let opens_at = if rng.chance(0.8) { Duration::ZERO } else { STORM.mul_f32(rng.f32()) };
            self.faults.push((opens_at, first, Fault::DirectLink(second, link.clone())));
            if rng.chance(0.4) {
                let cut_at = opens_at.max(STORM.mul_f32(rng.f32()));
                let during = cut_at..cut_at + milliseconds(rng, 0..5_000);
                let cut = link
                    .with_outage(pick(rng, [faults::BOTH_WAYS[0], faults::BOTH_WAYS[1]]), during);
                self.faults.push((cut_at, first, Fault::DirectLink(second, cut)));
            }
        }
        self.faults.sort_by_key(|(at, ..)| *at);
    }
}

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

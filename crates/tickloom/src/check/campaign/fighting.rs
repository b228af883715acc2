//! What a seed adds for fighting games: their rules, direct links, and lies on those.

use std::time::Duration;

use super::cheat::Trick;
use super::direct_lies::LIES;
use super::faults::{self, Fault, milliseconds, pick};
use super::plan::{Plan, STORM};
use crate::check::LinkProfile;
use crate::{Mode, Rng, limits};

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

//! Holds each match of an evening against what its players have agreed to and seen.

use std::sync::Arc;

use tickloom_protocol::ReplayLog;
use tickloom_protocol::log::Entry;

use super::Trial;
use super::guest::{FORGERY, Guest};
use crate::check::campaign::CampaignRun;
use crate::check::campaign::audit::require;
use crate::check::campaign::judgement::Truth;
use crate::{Ending, Game, Replay, SpeedControl};

impl<G: Game> Trial<'_, G> {
    pub(super) fn describe_standstill(&self) -> String {
        let statuses: Vec<_> = self.net.machines().iter().map(|it| it.client().status()).collect();
        format!(
            "match {} does not get past {:?}: {statuses:?}",
            self.net.room().round(),
            self.phase()
        )
    }

    /// Checks that a match has started with everyone, on terms that they took, once they had loaded.
    pub(super) fn check_start(&self) -> Result<(), String> {
        let (room, setup) = (self.net.room(), &self.net.room().header().setup);
        require(room.players().count() == self.evening.players, || {
            "the match lacks a player".into()
        })?;
        let is_forged =
            setup.options() == FORGERY || setup.seats().iter().any(|it| it.loadout() == FORGERY);
        require(!is_forged, || "the cheat has changed the terms".into())?;
        for (index, guest) in self.guests.iter().enumerate().filter(|(_, it)| !it.is_cheat()) {
            let memory = guest.memories.get(&room.round());
            let has_agreed =
                memory.is_some_and(|it| it.has_changed_terms || it.agreed_to.contains(setup));
            require(has_agreed || !guest.says_ready, || {
                format!("player {index} never agreed to {setup:?}")
            })?;
            let has_loaded = memory.is_some_and(|it| it.has_loaded);
            require(has_loaded || !guest.loads, || {
                format!("the clock runs, and player {index} loads")
            })?;
            let seat = room.seats_of(&self.net.client(index).secret()).first();
            require(seat.and_then(|seat| room.subject_of(seat)) == Some(&guest.account()), || {
                format!("the seat of player {index} is not its account's")
            })?;
        }
        Ok(())
    }

    pub(super) fn review(&self, game: &Arc<G>) -> Result<CampaignRun, String> {
        let replays = [self.net.earlier_replays(), &[self.net.replay()]].concat();
        require(replays.len() == self.evening.matches as usize, || self.describe_standstill())?;
        let (faults, cheats) = (self.faults, self.evening.has_cheat.into());
        let mut run = CampaignRun {
            faults,
            cheats,
            rematches: replays.len() as u64 - 1,
            ..CampaignRun::default()
        };
        for (round, replay) in (0..).zip(&replays) {
            self.review_match(game, round, replay)
                .map_err(|what| format!("match {round}: {what}"))?;
            run.ticks += u64::from(replay.last_tick().get());
            run.commands += replay.commands().count() as u64;
        }
        let is_repeated =
            replays.windows(2).any(|pair| pair[0].setup().seed() == pair[1].setup().seed());
        require(!is_repeated, || "a rematch has the seed of the match before".into()).map(|()| run)
    }

    fn review_match(&self, game: &Arc<G>, round: u32, replay: &Replay) -> Result<(), String> {
        let (truth, result) =
            (Truth::of(game, replay)?, replay.result().ok_or("it has no result")?);
        let is_played_out = match result.ending {
            Ending::Finished | Ending::TimeLimit => true,
            ending => ending == Ending::Forfeit && !result.defeated.is_empty(),
        };
        require(is_played_out && result.evicted.is_empty(), || format!("it ends as {result:?}"))?;

        let file = replay.to_bytes();
        for (index, guest) in self.guests.iter().enumerate() {
            let end = guest.memories.get(&round).and_then(|memory| memory.end);
            let (_, hash) = end.ok_or_else(|| format!("player {index} has not seen it end"))?;
            require(hash == (truth.tick, truth.hash), || {
                format!("player {index} ends on another state")
            })?;
            let account = guest.account().into_bytes();
            require(!file.windows(account.len()).any(|it| it == account), || {
                "its replay has an account".into()
            })?;
        }
        let names = if self.evening.rules.record_names { self.guests.len() } else { 0 };
        require(replay.names().count() == names, || format!("it does not have {names} names"))?;

        let cheat = self.guests.last().filter(|it| it.is_cheat());
        let seat = cheat
            .and_then(|Guest { memories, .. }| memories.get(&round)?.end)
            .map(|(seat, _)| seat);
        let is_its = |entry| matches!(entry, Entry::Speed { player, .. } if Some(player) == seat);
        let may = self.evening.rules.speed_control == SpeedControl::Anyone;
        require(may || !replay.entries().any(is_its), || "the cheat has set the speed".into())?;

        let receipts = self.gifts.iter().filter_map(|gift| gift.logged).filter(|it| it.0 == round);
        let mut given: Vec<_> = receipts.map(|(_, tick)| tick).collect();
        given.sort();
        let logged: Vec<_> = replay.server_commands().map(|(tick, _)| tick).collect();
        require(logged == given, || {
            format!("the backend was told {given:?}, and the log has {logged:?}")
        })
    }
}

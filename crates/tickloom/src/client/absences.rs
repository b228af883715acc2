//! Follows who is away, and for how much longer their seats are held.

use std::time::Duration;

use super::{Client, Notice, Status};
use crate::{Ending, Game, PlayerId, PlayerSet, Presence};

/// The players who are away, each with the time that its seat has been held for.
#[derive(Debug, Default)]
pub(super) struct Absences(Vec<(PlayerId, Duration)>);

impl Absences {
    pub(super) fn seats(&self) -> PlayerSet {
        self.0.iter().map(|&(player, _)| player).collect()
    }

    fn follow(&mut self, away: PlayerSet, elapsed: Duration) {
        self.0.retain(|&(player, _)| away.contains(player));
        self.0.iter_mut().for_each(|(_, held)| *held += elapsed);
        let newly_away = away.difference(self.seats());
        self.0.extend(newly_away.iter().map(|player| (player, Duration::ZERO)));
    }

    fn backdate(&mut self, player: PlayerId, since: Duration) {
        if let Some((_, held)) = self.0.iter_mut().find(|(away, _)| *away == player) {
            *held = since;
        }
    }
}

impl<G: Game> Client<G> {
    /// The other players who have gone silent in this match, each with the longest that the room will
    /// still [hold its seat](crate::Rules::seat_hold). It is empty on a relay of the first release.
    #[doc(alias("disconnected", "timeout"))]
    pub fn absences(&self) -> impl Iterator<Item = (PlayerId, Duration)> + use<'_, G> {
        let hold = self.rules().map_or(Duration::ZERO, |rules| rules.seat_hold);
        self.absences.0.iter().map(move |&(player, held)| (player, hold.saturating_sub(held)))
    }

    /// Whether the match has [ended as abandoned](Ending::Abandoned) although this player was still in
    /// it. Then its relay was shut down, or the relay's operator ended the match.
    pub fn was_stopped_by_relay(&self) -> bool {
        self.result().is_some_and(|result| {
            result.ending == Ending::Abandoned
                && !self.players.difference(result.defeated).is_empty()
        })
    }

    #[inline]
    pub(super) fn watch_absences(&mut self, elapsed: Duration) {
        let silent = self.room.participants.iter().filter(|it| !it.is_connected && !it.has_left);
        let away = silent.fold(PlayerSet::EMPTY, |all, it| all.union(it.seats));
        let away = away.difference(self.players);
        let play = self.play.as_ref().filter(|_| !away.is_empty() && self.has_started());
        let Some(play) = play.filter(|play| play.result.is_none()) else {
            return self.absences.0.clear();
        };
        let is_paused = matches!(self.status, Status::Paused { .. });
        self.absences.follow(away, if is_paused { Duration::ZERO } else { elapsed });

        // A client that has just come reads in the log when they went.
        for notice in &self.notices {
            if let Notice::Presence { player, presence: Presence::Away, tick } = *notice {
                let since = self.clock.time().saturating_sub(play.header().rate().time_of(tick));
                self.absences.backdate(player, since * 100 / self.clock.speed().percent());
            }
        }
    }
}

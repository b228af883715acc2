//! When each seat went out of a match, and what that does to the ranks.

use std::cmp::Reverse;

use super::Entry;
use crate::{Outcome, PlayerId, PlayerSet, Presence, SeatKind, Setup, Tick};

/// Follows a log's defeats and departures. The room ranks a result with it, and a replay checks that.
#[derive(Clone, Debug)]
pub struct Eliminations {
    seats: Vec<SeatFate>,
}

#[derive(Clone, Copy, Debug)]
struct SeatFate {
    team: u8,
    defeated: Option<Tick>,
    /// Since when nobody has held it, if somebody should.
    vacant: Option<Tick>,
}

impl Eliminations {
    /// For the start of a match.
    pub fn new(setup: &Setup) -> Self {
        let fate = |seat: &crate::Seat| {
            let vacant = (seat.kind() == SeatKind::DropIn).then_some(Tick::ZERO);
            SeatFate { team: seat.team(), defeated: None, vacant }
        };
        Self { seats: setup.seats().iter().map(fate).collect() }
    }

    /// Takes the next entry of a log that has been checked.
    pub fn observe(&mut self, entry: &Entry<'_>) {
        match *entry {
            Entry::Presence { player, presence: Presence::Joined, .. } => {
                self.seats[player.index()].vacant = None;
            }
            Entry::Presence { tick, player, presence } if presence.is_departure() => {
                self.seats[player.index()].vacant = Some(tick);
            }
            Entry::Defeat { tick, players } => {
                players
                    .iter()
                    .for_each(|it| _ = self.seats[it.index()].defeated.get_or_insert(tick));
            }
            _ => {}
        }
    }

    /// The final ranks of a match that ended on `last_tick` with `outcome`.
    ///
    /// The `evicted` come last. If anyone was defeated, teams that share a rank are put in the order
    /// in which they went out. Leaving counts as going out, so quitting just before a defeat gains
    /// nothing.
    pub fn rank(&self, outcome: Outcome, last_tick: Tick, evicted: PlayerSet) -> Outcome {
        let went_out = |seat: &SeatFate| {
            let ticks = seat.defeated.into_iter().chain(seat.vacant);
            ticks.filter(|&tick| tick <= last_tick).min().unwrap_or(last_tick + 1)
        };
        let lasted = |player: PlayerId| {
            let team = self.seats.iter().filter(|it| it.team == self.seats[player.index()].team);
            team.map(went_out).max()
        };
        let standing = |player| (outcome.rank(player), Reverse(lasted(player)));
        let players = (0..=u8::MAX).take(self.seats.len()).map(PlayerId::new);
        let breaks_a_tie = players.clone().any(|one| {
            let mut peers = players.clone().filter(|&it| outcome.rank(it) == outcome.rank(one));
            peers.any(|other| lasted(other) != lasted(one))
        });
        let has_defeats = self.seats.iter().any(|seat| seat.defeated.is_some());
        let refined =
            (has_defeats && breaks_a_tie).then(|| outcome.ranked_by(self.seats.len(), standing));
        refined.unwrap_or(outcome).demoting(evicted, self.seats.len())
    }
}

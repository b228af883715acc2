//! When each seat went out of a match, and what that does to the ranks.

use std::cmp::Reverse;

use crate::log::Entry;
use crate::{Header, Outcome, PlayerId, PlayerSet, Presence, Seat, SeatKind, Tick};

/// Follows a log's defeats and departures.
#[derive(Clone, Debug)]
pub(super) struct Eliminations {
    seats: Vec<SeatFate>,
    hash_interval: u32,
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
    pub(super) fn new(header: &Header) -> Self {
        let fate = |(player, seat): (PlayerId, &Seat)| SeatFate {
            team: seat.team(),
            defeated: header.defeated_at_start().contains(player).then_some(Tick::ZERO),
            vacant: match (seat.kind(), header.occupancy_at_start().presence_of(player)) {
                (SeatKind::Closed, _) | (SeatKind::DropIn, None) => Some(Tick::ZERO),
                (SeatKind::Unowned, _) | (_, None) => None,
                (_, Some(presence)) => presence.is_departure().then_some(Tick::ZERO),
            },
        };
        let seats = header.setup.players().zip(header.setup.seats()).map(fate).collect();
        Self { seats, hash_interval: header.rules.hash_interval }
    }

    /// The seats whose defeat had been agreed by the vote on `tick`.
    pub(super) fn defeated_by(&self, tick: Tick) -> PlayerSet {
        let seats = (0..=u8::MAX).map(PlayerId::new).zip(&self.seats);
        seats
            .filter(|(_, seat)| seat.defeated.is_some_and(|on| on <= tick))
            .map(|it| it.0)
            .collect()
    }

    /// Takes the next entry of a log that has been checked.
    pub(super) fn observe(&mut self, entry: &Entry<'_>) {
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
    pub(super) fn rank(&self, outcome: Outcome, last_tick: Tick, evicted: PlayerSet) -> Outcome {
        let went_out = |seat: &SeatFate| {
            let ticks = seat.defeated.into_iter().chain(seat.vacant);
            let first = ticks.filter(|&tick| tick <= last_tick).min();
            // A defeat is known only by the vote that shows it, so a departure counts by that too.
            first.map_or(Tick::new(u32::MAX), |tick| tick.round_up_to(self.hash_interval))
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

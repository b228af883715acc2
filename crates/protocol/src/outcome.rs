//! How a match came out, and why it ended.

use std::fmt;

use crate::codec::{Wire, WireError, wire_enum, wire_struct};
use crate::{PlayerId, PlayerSet, Tick, limits};

/// Who won: a rank for every seat. Rank 1 is the best, and seats may share a rank.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The ranks of the first seats. It never ends in `rest`, so equal outcomes compare equal.
    ranks: Vec<u8>,
    rest: u8,
    data: Vec<u8>,
}

impl Outcome {
    /// `player` has rank 1, and everyone else rank 2.
    pub fn winner(player: PlayerId) -> Self {
        Self::winners([player])
    }

    /// These players, such as a team, have rank 1, and everyone else rank 2. In a co-operative
    /// game, name all players or none.
    pub fn winners(players: impl IntoIterator<Item = PlayerId>) -> Self {
        let winners: PlayerSet = players.into_iter().collect();
        let seats = (0..limits::SEATS as u8).map(PlayerId::new);
        Self::ranked(seats.map(|seat| if winners.contains(seat) { 1 } else { 2 }))
    }

    /// Everyone has rank 1.
    pub fn draw() -> Self {
        Self::ranked([])
    }

    /// A rank for each seat in order. Seats that are left out share the worst of them.
    pub fn ranked(ranks: impl IntoIterator<Item = u8>) -> Self {
        let mut ranks: Vec<u8> = ranks.into_iter().take(limits::SEATS).collect();
        let rest = ranks.iter().copied().max().unwrap_or(1);
        while ranks.pop_if(|rank| *rank == rest).is_some() {}
        Self { ranks, rest, data: Vec::new() }
    }

    /// Adds bytes of the game's own, such as scores.
    ///
    /// # Panics
    ///
    /// If there are more than 256 of them.
    #[must_use]
    pub fn with_data(mut self, data: impl Into<Vec<u8>>) -> Self {
        self.data = data.into();
        assert!(self.data.len() <= limits::OUTCOME_BYTES, "an outcome holds at most 256 bytes");
        self
    }

    /// This outcome for a match of `seats` seats, with the `evicted` ones behind all others.
    #[must_use]
    pub(crate) fn demoting(self, evicted: PlayerSet, seats: usize) -> Self {
        if evicted.is_empty() {
            return self;
        }
        self.ranked_by(seats, |player| (evicted.contains(player), self.rank(player)))
    }

    /// This outcome for a match of `seats` seats, with the least `standing` as the best rank.
    pub(crate) fn ranked_by<K: Ord>(&self, seats: usize, standing: impl Fn(PlayerId) -> K) -> Self {
        let players = (0..=u8::MAX).take(seats).map(PlayerId::new);
        let mut standings: Vec<_> = players.clone().map(&standing).collect();
        standings.sort_unstable();
        standings.dedup();
        // A match that nobody has won stays so.
        let best = players.clone().map(|player| self.rank(player)).min().unwrap_or(1);
        let ahead_of = |player| standings.partition_point(|better| *better < standing(player));
        let rank = |player| best.saturating_add(ahead_of(player) as u8);
        Self { data: self.data.clone(), ..Self::ranked(players.map(rank)) }
    }

    /// The rank of `player`.
    pub fn rank(&self, player: PlayerId) -> u8 {
        self.ranks.get(player.index()).copied().unwrap_or(self.rest)
    }

    /// The bytes of the game's own.
    pub fn data(&self) -> &[u8] {
        &self.data
    }
}

impl Wire<'_> for Outcome {
    fn put(&self, out: &mut Vec<u8>) {
        self.ranks.put(out);
        self.rest.put(out);
        self.data.put(out);
    }

    fn take(input: &mut &[u8]) -> Result<Self, WireError> {
        let outcome =
            Self { ranks: Wire::take(input)?, rest: Wire::take(input)?, data: Wire::take(input)? };
        let fits =
            outcome.ranks.len() <= limits::SEATS && outcome.data.len() <= limits::OUTCOME_BYTES;
        fits.then_some(outcome).ok_or(WireError::Invalid("the size of an outcome"))
    }
}

/// Why a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ending {
    /// The game said so.
    Finished,
    /// It reached its last tick.
    TimeLimit,
    /// The other teams had left or were defeated, and the last one was there.
    Forfeit,
    /// Everyone had left or was defeated, or the relay stopped the match.
    Abandoned,
    /// The players' states parted, and there was no majority and no referee to say who was right.
    Disputed,
}

wire_enum!(Ending, "an ending" {
    0 => Finished, 1 => TimeLimit, 2 => Forfeit, 3 => Abandoned, 4 => Disputed,
});

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Finished => "finished",
            Self::TimeLimit => "time limit",
            Self::Forfeit => "forfeit",
            Self::Abandoned => "abandoned",
            Self::Disputed => "disputed",
        })
    }
}

/// The relay's last word on a match.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatchResult {
    /// The tick of the final state.
    pub tick: Tick,
    /// Why the match ended.
    pub ending: Ending,
    /// The ranks. An abandoned or disputed match has none, and neither has one that ran out of
    /// time without the game naming a winner on its last tick.
    pub outcome: Option<Outcome>,
    /// The seats whose players were evicted. They rank last, whatever the game said.
    pub evicted: PlayerSet,
    /// The seats that the game declared defeated, as far as the vote agreed.
    pub defeated: PlayerSet,
}

wire_struct!(MatchResult { tick, ending, outcome, evicted; defeated });

/// Whether a room would give `result` its ranks, in a match of `seats` seats whose game ended with
/// `outcome`. The order of defeats may have broken ties, and a log that begins in mid-match does not
/// show all of it.
pub fn ranks_follow_from(result: &MatchResult, outcome: Option<&Outcome>, seats: usize) -> bool {
    let Some((ranks, outcome)) = result.outcome.as_ref().zip(outcome) else {
        return result.outcome.as_ref() == outcome;
    };
    let expected = outcome.clone().demoting(result.evicted, seats);
    let refined = expected.ranked_by(seats, |player| (expected.rank(player), ranks.rank(player)));
    *ranks == expected || (!result.defeated.is_empty() && *ranks == refined)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evicted_winner_falls_behind_everyone() {
        let demoted = Outcome::ranked([1, 3, 2]).demoting(PlayerId::new(0).into(), 3);
        assert_eq!(demoted, Outcome::ranked([3, 2, 1]));
    }

    #[test]
    fn eviction_does_not_turn_a_shared_loss_into_a_win() {
        let demoted = Outcome::winners([]).demoting(PlayerId::new(0).into(), 3);
        assert_eq!(demoted, Outcome::ranked([3, 2, 2]));
    }

    #[test]
    fn the_same_ranks_are_the_same_outcome_however_they_are_written() {
        assert_eq!(Outcome::winner(PlayerId::new(1)), Outcome::ranked([2, 1, 2]));
        assert_eq!(Outcome::draw(), Outcome::ranked([1, 1]));
        let podium = Outcome::ranked([3, 1, 2]);
        assert_eq!([0, 1, 2, 3].map(|seat| podium.rank(PlayerId::new(seat))), [3, 1, 2, 3]);
    }
}

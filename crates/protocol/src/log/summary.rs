//! What a log adds up to, for a match's result and for the tools' reports.

use super::{Basis, Entry, StateHash, Verdict};
use crate::{Presence, Tick};

/// The totals of a match's log.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// One for each seat, in order.
    pub seats: Vec<SeatSummary>,
    /// The votes on which at least two simulations agreed. A lone player's vote checks nothing.
    pub votes_agreed: u64,
    /// The votes that closed with too few ballots.
    pub votes_unchecked: u64,
    /// The last hash that the log accepted, even from a lone player. After a late vote, it need
    /// not be of the latest tick.
    pub last_agreed: Option<AgreedHash>,
    /// The accepted hash of the last tick.
    pub final_hash: Option<StateHash>,
}

/// A hash that a vote accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AgreedHash {
    /// The tick of the state.
    pub tick: Tick,
    /// The hash of the state.
    pub hash: StateHash,
    /// On whose word it stands.
    pub basis: Basis,
}

/// The totals of one seat, over all who have held it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SeatSummary {
    /// Whether anyone ever took the seat.
    pub has_joined: bool,
    /// How its last holder lost it.
    pub departure: Option<Presence>,
    /// The commands that ran.
    pub commands: u64,
    /// The size of those commands.
    pub command_bytes: u64,
    /// The commands that were logged for ticks which the match never reached.
    pub commands_not_run: u64,
    /// How often its holder went silent.
    pub times_away: u64,
    /// How often its holder's state differed from the agreed one.
    pub votes_lost: u64,
}

impl Summary {
    /// `entries` come from a [`Reader`](super::Reader), which has checked that their seats exist.
    pub(crate) fn new<'a>(
        seat_count: usize,
        last_tick: Tick,
        entries: impl Iterator<Item = Entry<'a>>,
    ) -> Self {
        let mut summary =
            Self { seats: vec![SeatSummary::default(); seat_count], ..Self::default() };
        entries.for_each(|entry| summary.add(&entry, last_tick));
        summary
    }

    fn add(&mut self, entry: &Entry<'_>, last_tick: Tick) {
        match *entry {
            Entry::Command { tick, player, .. } if tick > last_tick => {
                self.seats[player.index()].commands_not_run += 1;
            }
            Entry::Command { player, bytes, .. } => {
                let seat = &mut self.seats[player.index()];
                seat.commands += 1;
                seat.command_bytes += bytes.len() as u64;
            }
            Entry::Presence { player, presence, .. }
            | Entry::LateDeparture { player, presence, .. } => {
                self.seats[player.index()].add(presence)
            }
            Entry::Dissent { player, .. } => self.seats[player.index()].votes_lost += 1,
            Entry::Verdict { tick, verdict: Verdict::Agreed { hash, basis } } => {
                self.votes_agreed += u64::from(basis != Basis::Alone);
                self.last_agreed = Some(AgreedHash { tick, hash, basis });
                if tick == last_tick {
                    self.final_hash.get_or_insert(hash);
                }
            }
            Entry::Verdict { verdict: Verdict::Unchecked, .. } => self.votes_unchecked += 1,
            _ => {}
        }
    }
}

impl SeatSummary {
    fn add(&mut self, presence: Presence) {
        match presence {
            Presence::Joined => (self.has_joined, self.departure) = (true, None),
            Presence::Away => self.times_away += 1,
            Presence::Back => {}
            Presence::Quit | Presence::TimedOut | Presence::Evicted(_) => {
                self.departure = Some(presence);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PlayerId;

    fn agreed(tick: u32, basis: Basis) -> Entry<'static> {
        let verdict = Verdict::Agreed { hash: StateHash(tick.into()), basis };
        Entry::Verdict { tick: Tick::new(tick), verdict }
    }

    #[test]
    fn a_lone_vote_gives_a_hash_but_is_no_agreement() {
        let log = [agreed(30, Basis::Majority), agreed(60, Basis::Alone)];
        let summary = Summary::new(2, Tick::new(60), log.into_iter());
        assert_eq!((summary.votes_agreed, summary.final_hash), (1, Some(StateHash(60))));
    }

    #[test]
    fn a_late_vote_does_not_replace_the_final_hash() {
        let log = [agreed(60, Basis::Majority), agreed(30, Basis::Majority)];
        assert_eq!(Summary::new(2, Tick::new(60), log.into_iter()).final_hash, Some(StateHash(60)));
    }

    #[test]
    fn a_command_after_the_last_tick_has_not_run() {
        let player = PlayerId::new(0);
        let command =
            |number| Entry::Command { tick: Tick::new(60 + number), player, number, bytes: b"go" };
        let seat = &Summary::new(1, Tick::new(60), (0..3).map(command)).seats[0];
        assert_eq!((seat.commands, seat.command_bytes, seat.commands_not_run), (1, 2, 2));
    }
}

//! One voter's ballots in the votes that are still open.
//!
//! Each voter has a store of its own, with a bound, so nobody can push out another's ballots.

use std::collections::VecDeque;

use crate::codec::wire_struct;
use crate::wire::Ballot;
use crate::{PlayerSet, Tick};

/// The most ballots that are kept for one voter. The oldest makes way.
pub(super) const MAX_BALLOTS: usize = 1024;

/// A ballot as it was cast.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Cast {
    pub(super) vote: Tick,
    pub(super) ballot: Ballot,
    /// The seats that the voter's game has declared defeated so far.
    pub(super) defeated: PlayerSet,
    /// It says that the match is over.
    pub(super) is_final: bool,
}

wire_struct!(Cast { vote, ballot, defeated, is_final });

/// Where a voter stands in one vote.
#[derive(Clone, Copy, Debug)]
pub(super) enum Position<'a> {
    /// It has not come this far.
    Outstanding,
    /// It has voted on later ticks, and its ballot for this one is not at hand.
    Passed,
    /// Its ballot in this vote, or the one in which it said that the match had ended before.
    Cast(&'a Cast),
}

impl<'a> Position<'a> {
    pub(super) fn cast(self) -> Option<&'a Cast> {
        if let Self::Cast(cast) = self { Some(cast) } else { None }
    }
}

/// Ballots in the order of their votes. Only the last can be final.
#[derive(Debug, Default)]
pub(super) struct Ballots(VecDeque<Cast>);

impl Ballots {
    /// Takes a ballot. One that is known changes nothing, since clients repeat theirs on every new
    /// connection. One that differs withdraws all later ones, which followed from another state.
    pub(super) fn cast(&mut self, cast: Cast) {
        let index = self.0.partition_point(|known| known.vote < cast.vote);
        match self.0.get(index) {
            Some(known) if *known == cast => return,
            Some(known) if known.vote == cast.vote || cast.is_final => self.0.truncate(index),
            Some(_) => {}
            None => _ = self.0.pop_back_if(|last| last.is_final),
        }
        self.0.insert(index.min(self.0.len()), cast);
        if self.0.len() > MAX_BALLOTS {
            self.0.pop_front();
        }
    }

    /// The end of the match that the voter has reported.
    pub(super) fn reported_end(&self) -> Option<&Cast> {
        self.0.back().filter(|last| last.is_final)
    }

    pub(super) fn position(&self, vote: Tick) -> Position<'_> {
        match self.0.get(self.0.partition_point(|cast| cast.vote < vote)) {
            Some(cast) if cast.vote == vote => Position::Cast(cast),
            Some(_) => Position::Passed,
            None => self.reported_end().map_or(Position::Outstanding, Position::Cast),
        }
    }

    /// The first vote after `vote` that has a ballot.
    pub(super) fn vote_after(&self, vote: Tick) -> Option<Tick> {
        self.0.get(self.0.partition_point(|cast| cast.vote <= vote)).map(|cast| cast.vote)
    }

    pub(super) fn forget_through(&mut self, vote: Tick) {
        self.0.drain(..self.0.partition_point(|cast| cast.vote <= vote));
    }

    #[cfg(test)]
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }
}

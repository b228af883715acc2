//! Keeps each player's voting record, and removes those who keep losing or stop voting.

use std::time::Duration;

use super::Room;
use super::member::MemberId;
use super::voting::deadline;
use crate::log::Entry;
use crate::{Offence, Presence, Tick, limits};

/// A player who votes at least this share of the match's speed is only slow, and withholds nothing.
const SLOWEST_VOTER: u32 = 2;
/// Time counts this many times less against a player who waits for a state that others must supply.
const LOADING_LENIENCE: u32 = 4;

impl Room {
    /// Notes that a member has cast a ballot in `vote`.
    pub(super) fn note_progress(&mut self, id: MemberId, vote: Tick) {
        let (rate, record) = (self.header.rate(), &mut self.member_mut(id).record);
        let made_up = SLOWEST_VOTER * rate.time_of(Tick::new(vote.since(record.reached)));
        record.overdue_for = record.overdue_for.saturating_sub(made_up);
        (record.reached, record.voted) = (record.reached.max(vote), record.voted.max(vote));
    }

    pub(super) fn note_win(&mut self, id: MemberId, vote: Tick) {
        let record = &mut self.member_mut(id).record;
        if record.is_healing && Some(vote) >= record.lost {
            record.is_healing = false;
            self.stats.heals += 1;
        }
    }

    /// Returns whether this loss is news.
    pub(super) fn log_dissent(&mut self, id: MemberId, vote: Tick, tick: Tick) -> bool {
        let member = self.member_mut(id);
        if member.record.lost >= Some(vote) {
            return false;
        }
        (member.record.lost, member.record.is_healing) = (Some(vote), true);
        let player = member.first_seat();
        self.stats.dissents += 1;
        if self.is_playing() {
            self.append(&Entry::Dissent { tick, player });
        }
        true
    }

    pub(super) fn note_loss(&mut self, id: MemberId, vote: Tick, tick: Tick) {
        if !self.log_dissent(id, vote, tick) {
            return;
        }
        // One fault spoils every ballot until the client reads the verdict. It has read it by the
        // time it reads a later seal, so only ballots past the present seal are new faults.
        let (time, sealed) = (self.clock.time(), self.sealed);
        let (evicts, record) = (!self.header.rules.never_evict, &mut self.member_mut(id).record);
        if evicts && vote > record.pardoned {
            record.pardoned = sealed.max(vote);
            record.strikes.retain(|&struck| time < struck + limits::STRIKE_WINDOW);
            record.strikes.push_back(time);
            if record.strikes.len() >= limits::STRIKES {
                self.remove_member(id, Presence::Evicted(Offence::LostVotes));
            }
        }
    }

    pub(super) fn watch_withholders(&mut self, elapsed: Duration) {
        let mut next = MemberId::default();
        while let Some((&id, member)) = self.members.range(next..).next() {
            next = MemberId(id.0 + 1);
            if !member.is_present() {
                continue;
            }
            let owed = self.header.vote_at_or_after(member.record.voted + 1);
            let owes_ballot = member.record.voted < owed
                && owed <= self.sealed
                && self.clock.time() >= deadline(&self.header, owed)
                && !self.votes.has_reported_end(id);
            let is_loading =
                || self.peer_of(id).is_some_and(|peer| self.peers[peer].awaits_state());
            let overdue_for = match owes_ballot {
                false => Duration::ZERO,
                true if is_loading() => member.record.overdue_for + elapsed / LOADING_LENIENCE,
                true => member.record.overdue_for + elapsed,
            };
            self.member_mut(id).record.overdue_for = overdue_for;
            if limits::VOTE_WINDOW + overdue_for >= limits::WITHHOLDING {
                self.remove_member(id, Presence::Evicted(Offence::WithheldVotes));
            }
        }
    }
}

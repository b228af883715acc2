//! Applies what the vote and the end of the match decide.

use std::time::Duration;

use super::ending::{End, FinalVote};
use super::peers::Peer;
use super::voting::{Activity, Effect, Moment};
use super::{Output, Room, Stage};
use crate::log::{Basis, Entry, Verdict};
use crate::wire::{Farewell, Notification};
use crate::{Ending, MatchResult, PlayerId, PlayerSet, Presence};

/// Storing the seating costs the member who caused it this much of its budget for commands.
const STORE_COST: Duration = Duration::from_millis(100);

impl Room {
    /// Says whether the host can bring a referee when asked. Without one, a split is a dispute.
    /// Once it could, the room waits for one through [an outage](crate::limits::REFEREE_OUTAGE).
    pub fn set_referee_available(&mut self, available: bool) {
        if available && !self.voting.has_referee() {
            self.voting.expect_referee();
            self.checkpoint.require();
        }
    }

    pub(super) fn moment(&self) -> Moment {
        Moment { time: self.clock.time(), sealed: self.sealed() }
    }

    pub(super) fn watch_votes(&mut self, played: Duration) {
        if !self.is_playing() {
            return;
        }
        let (moment, Self { now, roster, peers, snapshots, voting, .. }) =
            (self.moment(), &mut *self);
        let is_loading = |peer: &Peer| {
            (snapshots.is_awaited_by(peer.id) && !peer.is_busy()) || peer.is_downloading(*now)
        };
        voting.wait(played, moment, |member| match peers.of(member) {
            _ if !roster[member].is_present() => Activity::Away,
            Some(peer) if is_loading(peer) => Activity::Loading,
            Some(peer) if peer.is_stranded(*now) => Activity::Away,
            _ => Activity::Present,
        });
        self.judge(true);
    }

    /// Does all that the vote asks for, and then ends the match if that is due. `has_changed` says
    /// that someone may have come or gone.
    pub(super) fn judge(&mut self, mut has_changed: bool) {
        // A halt changes how the votes are counted, so it comes before each count.
        let mut needs_review = has_changed;
        loop {
            if needs_review && self.voting.is_between_counts() {
                needs_review = false;
                self.halt_if_forfeited();
            }
            let Some(effect) = self.voting.poll(self.moment()) else { break };
            let changes = self.apply(effect);
            (needs_review, has_changed) = (needs_review || changes, has_changed || changes);
        }
        if has_changed
            && self.is_playing()
            && let Some(end) = self.end.decide(&self.attendance())
        {
            self.end_match(end);
        }
    }

    /// Returns whether the effect bears on the end of the match.
    fn apply(&mut self, effect: Effect) -> bool {
        match effect {
            Effect::Verdict { tick, verdict } => {
                self.sequencer.append(&Entry::Verdict { tick, verdict });
                match verdict {
                    Verdict::Agreed { basis: Basis::Alone, .. } | Verdict::Disputed => {}
                    Verdict::Agreed { .. } => self.stats.votes_agreed += 1,
                    Verdict::Unchecked => self.stats.votes_unchecked += 1,
                }
            }
            Effect::Dissent { member, tick } => {
                self.stats.dissents += 1;
                if self.is_playing() {
                    let player = self.roster[member].first_seat();
                    self.sequencer.append(&Entry::Dissent { tick, player });
                    self.enforce_share(member);
                }
                return true;
            }
            Effect::Healed => self.stats.heals += 1,
            Effect::Desync(desync) => self.begin_report(&desync),
            Effect::Rerun { member, vote } => {
                self.peers.notify(member, &Notification::Rerun { vote })
            }
            Effect::CallReferee if self.peers.open().any(Peer::is_referee) => {}
            Effect::CallReferee => self.pending.push_back(Output::RefereeWanted),
            Effect::DismissReferees => {
                let referees = self.peers.iter_mut().filter(|peer| peer.is_referee());
                referees.for_each(|referee| referee.link.close(Some(Farewell::Done)));
            }
            Effect::Store(member) => {
                self.roster[member].commands.charge(self.now, STORE_COST);
                self.checkpoint.require();
            }
            Effect::Defeat { tick, seats } => {
                self.sequencer.append(&Entry::Defeat { tick, players: seats });
                return true;
            }
            Effect::Remove { member, presence } => {
                self.remove_member(member, presence);
                return true;
            }
            Effect::Closed { ballot, basis, reporters } => {
                let reporters = self.roster.seats_where(|member, _| reporters.contains(&member));
                self.end.note_final_vote(FinalVote { ballot, basis, reporters });
                return true;
            }
            Effect::Disputed => {
                self.end.note_dispute();
                return true;
            }
        }
        false
    }

    fn halt_if_forfeited(&mut self) {
        if self.is_playing()
            && let Some(forfeit_from) = self.end.review(&self.attendance())
        {
            let tick = self.sequencer.seal_everything(self.notice_tick().max(self.sealed() + 1));
            self.sequencer.append(&Entry::Halt { tick, forfeit_from });
            self.voting.halt(tick);
            self.release_clock();
        }
    }

    /// A match that ends without a final state of the game's ends on a tick that no client has shown.
    fn end_match(&mut self, End { tick, ending, outcome }: End) {
        let tick = tick.unwrap_or_else(|| self.sequencer.seal_everything(self.notice_tick()));
        let is_evicted = |seat: &PlayerId| {
            matches!(self.sequencer.last_presence(*seat), Some((_, Presence::Evicted(_))))
        };
        let evicted: PlayerSet = self.header.setup.players().filter(is_evicted).collect();
        let outcome = outcome.map(|it| self.sequencer.eliminations().rank(it, tick, evicted));
        let defeated = self.voting.defeats().agreed;
        let result = MatchResult { tick, ending, outcome, evicted, defeated };
        self.release_clock();
        self.voting.close();
        self.sequencer.append(&Entry::End { result: result.clone() });
        self.stage = Stage::Ended { at: self.now, result };
        self.briefing.publish(self.now);
        self.pending.push_back(Output::Ended);
    }

    pub(super) fn abandon_match(&mut self) {
        self.end_match(End::undecided(Ending::Abandoned));
    }
}

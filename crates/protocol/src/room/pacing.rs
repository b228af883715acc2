//! Starts, stops and ends the match.

use std::time::Duration;

use super::clock::Pause;
use super::member::MemberId;
use super::sealing::is_waited_for;
use super::{Output, Room, Stage};
use crate::log::Entry;
use crate::wire::Farewell;
use crate::{
    Ending, MatchResult, Outcome, PlayerId, PlayerSet, Presence, Refusal, RefusalReason, Tick,
};

/// A pause costs at least this much allowance, so that short ones are not free.
const MIN_PAUSE_COST: Duration = Duration::from_secs(1);
/// How long a restored room waits for all its players before it plays on without them.
const RESTORE_WAIT: Duration = Duration::from_secs(10);
/// How long those who are done stay after the end, in case someone needs their state.
const DONOR_STAY: Duration = Duration::from_secs(15);

impl Room {
    pub(super) fn start_if_full(&mut self) {
        let has_players = self.holders().next().is_some();
        if matches!(self.stage, Stage::Lobby { .. })
            && has_players
            && self.missing_seats().is_empty()
        {
            self.stage = Stage::Playing;
            for id in self.holder_ids() {
                let first = self.header.first_tick();
                let member = self.member_mut(id);
                (member.keeps_pace, member.promise) = (true, first);
                self.log_presence(id, Presence::Joined);
            }
            self.pending.push_back(Output::Started);
        }
    }

    pub(super) fn run_clock(&mut self, elapsed: Duration) {
        if matches!(self.stage, Stage::Lobby { .. } | Stage::Closed { .. }) {
            return;
        }
        if let Some(Pause { by, .. }) = self.clock.pause() {
            return self.draw_allowance(by.into_iter().collect(), elapsed);
        }
        let laggards = self.laggards();
        let limit = (!laggards.is_empty()).then(|| self.header.rate().time_of(self.sealed + 1));
        let waited = self.clock.run(elapsed, limit);
        self.clock.set_waiting_for(if waited.is_zero() { PlayerSet::EMPTY } else { laggards });
        if !waited.is_zero() {
            self.draw_allowance(laggards, waited);
        }
    }

    /// The seats whose promise a lockstep match needs for its next seal.
    fn laggards(&self) -> PlayerSet {
        if !self.is_lockstep() || !self.is_playing() || self.sealed == self.header.last_tick() {
            return PlayerSet::EMPTY;
        }
        let members = self.members.values();
        let behind =
            members.filter(|member| is_waited_for(member) && member.promise <= self.sealed);
        behind.flat_map(|member| member.seats.iter()).collect()
    }

    fn draw_allowance(&mut self, seats: PlayerSet, time: Duration) {
        for member in self.members.values_mut().filter(|it| seats.contains(it.first_seat())) {
            member.allowance = member.allowance.saturating_sub(time);
        }
    }

    pub(super) fn pause_for(&mut self, id: MemberId) {
        let member = &self.members[&id];
        if self.is_playing() && self.clock.pause().is_none() && !member.allowance.is_zero() {
            self.set_pause(Some(Pause { by: Some(member.first_seat()), since: self.now }));
        }
    }

    /// Any player may end a player's pause.
    pub(super) fn resume_for(&mut self, _: MemberId) {
        if self.clock.pause().is_some_and(|pause| pause.by.is_some()) {
            self.set_pause(None);
        }
    }

    pub(super) fn set_pause(&mut self, pause: Option<Pause>) {
        if let Some(Pause { by: Some(by), since }) = self.clock.pause() {
            self.draw_allowance(by.into(), MIN_PAUSE_COST.saturating_sub(self.now - since));
        }
        self.clock.set_pause(pause);
        let tick = self.clock_tick().min(self.header.last_tick());
        self.append(&pause.map_or(Entry::Resume { tick }, |it| Entry::Pause { tick, by: it.by }));
    }

    pub(super) fn watch_pause(&mut self) {
        let is_over = match self.clock.pause() {
            None => false,
            Some(Pause { by: Some(by), .. }) => {
                !self.holders().any(|(_, it)| it.seats.contains(by) && !it.allowance.is_zero())
            }
            Some(Pause { by: None, since }) => {
                let mut expected = self.holders().filter(|(_, member)| member.is_present());
                self.now >= since + RESTORE_WAIT
                    || expected.all(|(id, _)| self.peer_of(id).is_some())
            }
        };
        if is_over {
            self.set_pause(None);
        }
    }

    /// Ends the match without a vote on its result, on a tick that no client has shown yet.
    pub(super) fn cut_short(&mut self, ending: Ending, outcome: Option<Outcome>) {
        let logged = self.seats.iter().map(|seat| seat.floor()).max().unwrap_or(Tick::ZERO);
        self.sealed = self.sealed.max(logged).max(self.notice_tick()).min(self.header.last_tick());
        self.end(self.sealed, ending, outcome);
    }

    pub(super) fn end(&mut self, tick: Tick, ending: Ending, outcome: Option<Outcome>) {
        let is_evicted = |seat: &PlayerId| {
            matches!(self.seats[seat.index()].last_presence, Some((_, Presence::Evicted(_))))
        };
        let evicted = self.header.setup.players().filter(is_evicted).collect();
        let outcome = outcome.map(|outcome| outcome.demoting(evicted, self.seats.len()));
        let result = MatchResult { tick, ending, outcome, evicted };
        // Clients and delayed spectators still have to get to the last tick.
        if self.clock.pause().is_some() {
            self.set_pause(None);
        }
        self.clock.set_waiting_for(PlayerSet::EMPTY);
        self.append(&Entry::End { result: result.clone() });
        self.stage = Stage::Ended { at: self.now, result };
        self.pending.push_back(Output::Ended);
    }

    /// Ends the room now, as a relay that must stop does. A running match counts as abandoned.
    pub fn abandon(&mut self, now: Duration) {
        self.advance(now);
        match self.stage {
            Stage::Lobby { .. } => self.close("the relay is shutting down"),
            Stage::Playing => self.cut_short(Ending::Abandoned, None),
            Stage::Ended { .. } | Stage::Closed { .. } => {}
        }
    }

    pub(super) fn note_done(&mut self, peer: usize) {
        self.peers[peer].done = true;
        if let Some(member) = self.peers[peer].member() {
            self.member_mut(member).done = true;
        }
        self.watch_closing();
    }

    pub(super) fn watch_closing(&mut self) {
        let rules = &self.header.rules;
        match self.stage {
            Stage::Lobby { since } if self.now >= since + self.quotas.lobby_time => {
                self.close("the room's players did not all come in time");
            }
            Stage::Lobby { .. } if self.next_member != MemberId(0) && self.peers.is_empty() => {
                if self.members.is_empty() {
                    self.close("everyone has left");
                }
            }
            Stage::Ended { at, .. } => {
                let latest = at + rules.seat_hold + rules.spectator_delay + DONOR_STAY;
                self.release_those_done(self.now >= at + DONOR_STAY);
                let all_told = self.peers.is_empty() && self.holders().all(|(_, it)| it.done);
                if all_told || self.now >= latest {
                    self.close("the match is over");
                }
            }
            Stage::Lobby { .. } | Stage::Playing | Stage::Closed { .. } => {}
        }
    }

    fn release_those_done(&mut self, has_stayed: bool) {
        let mut open = self.peers.iter().filter(|peer| peer.is_open());
        let may_need_state = open.any(|peer| !peer.done && !peer.is_spectator());
        if has_stayed || !may_need_state {
            for peer in self.peers.iter_mut().filter(|peer| peer.done && !peer.owes_state()) {
                peer.link.close(Some(Farewell::Done));
            }
        }
    }

    fn close(&mut self, why: &str) {
        self.finish_inquiry();
        for peer in &mut self.peers {
            peer.link.close(Some(Refusal::new(RefusalReason::RoomClosed, why).into()));
        }
        self.stage = Stage::Closed { result: self.result().cloned() };
    }
}

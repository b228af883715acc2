//! What follows a match: the time for chat and a rematch, the release of its clients, and the close.
//!
//! A rematch is a new room with the same name and members, so that it has a log of its own, and so
//! that the old one can go on serving those who still watch it.

use std::time::Duration;

use super::roster::{Member, MemberId};
use super::{Output, Room, Stage};
use crate::wire::Farewell;
use crate::{Features, Header, PlayerSet, Refusal, RefusalReason, SeatKind, Tick, limits};

/// How long those who are done stay after the end, in case someone needs their state.
const DONOR_STAY: Duration = Duration::from_secs(15);
/// How long a player who comes back to the old room is sent on again. If its host has not opened the
/// new one by then, it never will.
const HANDOVER_TIME: Duration = Duration::from_secs(5);

/// Has a client say hello again, which now leads to the new room.
const COME_AGAIN: Farewell = Farewell::Redirect { url: None, room: None, token: None };

impl Room {
    /// Whether its players can still chat and ask for a rematch.
    pub(super) fn is_post_game(&self) -> bool {
        let Stage::Ended { at, .. } = self.stage else { return false };
        self.now < at + self.header.rules.rematch_time && self.rematched_at.is_none()
    }

    fn stayers(&self) -> impl Iterator<Item = (MemberId, &Member)> {
        self.roster.holders().filter(|(_, member)| member.stays(self.now))
    }

    fn staying_seats(&self) -> PlayerSet {
        self.roster.seats_where(|_, member| member.stays(self.now))
    }

    /// Only in a lobby that others can find is there a way to fill or close a leaver's seat.
    pub(super) fn can_rematch(&self) -> bool {
        if !self.is_post_game() {
            return false;
        }
        let (staying, setup) = (self.staying_seats(), &self.header.setup);
        let is_whole = setup.seats_of_kind(SeatKind::Required).difference(staying).is_empty();
        let can_refill = self.header.rules.lobby && !self.lobby.is_quick_match;
        !staying.is_empty() && (is_whole || can_refill)
    }

    pub(super) fn watch_post_game(&mut self) {
        if self.can_rematch() && self.stayers().all(|(_, member)| member.wants_rematch) {
            self.rematched_at = Some(self.now);
            self.pending.push_back(Output::Rematch);
        }
    }

    /// The answer to [`Output::Rematch`]: the room for the next match, which is from tick 0 and has
    /// this seed. The players are told to connect again, and the host must lead them there.
    pub fn rematch(&mut self, seed: u64) -> Self {
        let vacated = self.header.setup.open_seats().difference(self.staying_seats());
        let setup = self.lobby.vacate(self.header.setup.clone(), vacated).with_seed(seed);
        let mut header = Header { setup, saved: None, ..self.header.clone() };
        let latest = Tick::new(header.rate().ticks_in(limits::MATCH_LENGTH));
        header.rules.last_tick = header.rules.last_tick.map(|tick| tick.min(latest));

        let mut next = Self::with_valid_terms(self.now, self.name.clone(), header, self.quotas);
        next.round = self.round.saturating_add(1);
        next.lobby = self.lobby.for_next_round();
        next.server_commands = self.server_commands.for_next_round();
        for (_, member) in self.stayers() {
            let id = next.roster.add(member.for_next_round(self.now));
            next.voting.admit(id, member.features.contains(Features::RERUN));
        }
        next.checkpoint.require();
        for (id, _) in self.roster.holders().filter(|(_, member)| member.stays(self.now)) {
            self.peers.dismiss(id, Some(COME_AGAIN));
        }
        next
    }

    /// The farewell for a member who has come back to the room that its rematch has left.
    pub(super) fn send_on(&self, member: &Member) -> Option<Farewell> {
        let is_recent = self.rematched_at.is_some_and(|at| self.now < at + HANDOVER_TIME);
        (is_recent && member.wants_rematch).then_some(COME_AGAIN)
    }

    /// Ends the room now, as a relay that must stop does. A running match counts as abandoned.
    pub fn abandon(&mut self, now: Duration) {
        self.abandon_because(now, "the relay is shutting down");
    }

    /// The same, with what the players in a lobby are told.
    pub fn abandon_because(&mut self, now: Duration, why: &str) {
        self.advance(now);
        match self.stage {
            Stage::Lobby { .. } => self.close(Refusal::new(RefusalReason::RoomClosed, why)),
            Stage::Playing => self.abandon_match(),
            Stage::Ended { .. } | Stage::Closed { .. } => {}
        }
    }

    pub(super) fn watch_closing(&mut self) {
        match self.stage {
            Stage::Lobby { since } => self.watch_lobby(since),
            Stage::Ended { at, .. } => {
                let rules = &self.header.rules;
                let stay = (rules.seat_hold + rules.spectator_delay).max(rules.rematch_time);
                self.release_those_done(self.now >= at + DONOR_STAY);
                let is_awaited = self.is_post_game() && self.stayers().next().is_some();
                let all_told =
                    self.peers.is_empty() && self.roster.holders().all(|(_, it)| it.done);
                if (all_told && !is_awaited) || self.now >= at + stay + DONOR_STAY {
                    self.close(Refusal::new(RefusalReason::RoomClosed, "the match is over"));
                }
            }
            Stage::Playing | Stage::Closed { .. } => {}
        }
    }

    fn release_those_done(&mut self, has_stayed: bool) {
        let may_need_state = self.peers.open().any(|peer| !peer.done && !peer.is_spectator());
        // Those of a rematch are sent on as soon as the host has answered.
        let players_stay = self.is_post_game() || self.rematched_at == Some(self.now);
        if has_stayed || !may_need_state {
            for peer in self.peers.iter_mut().filter(|peer| peer.done && !peer.owes_state()) {
                if !(players_stay && peer.member().is_some()) {
                    peer.link.close(Some(Farewell::Done));
                }
            }
        }
    }

    pub(super) fn close(&mut self, refusal: Refusal) {
        self.finish_report(true);
        for peer in self.peers.iter_mut() {
            peer.link.close(Some(refusal.clone().into()));
        }
        self.stage = Stage::Closed { result: self.result().cloned(), refusal };
    }
}

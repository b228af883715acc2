//! Follows who is there, and writes comings and goings into the log.

use std::time::Duration;

use super::Room;
use super::ending::Attendance;
use super::roster::{Member, MemberId, Standing};
use crate::wire::Farewell;
use crate::{Features, Offence, PlayerSet, Presence, SeatKind, Tick, limits};

/// How far ahead a departure is dated, so that most clients hear of it before its tick and need no
/// rollback.
const NOTICE: Duration = Duration::from_millis(250);

impl Room {
    /// Whether a member is connected, and has been heard lately.
    fn is_live(&self, id: MemberId, member: &Member) -> bool {
        !member.is_silent(self.now) && self.peers.of(id).is_some()
    }

    pub(super) fn live_seats(&self) -> PlayerSet {
        self.roster.seats_where(|id, member| self.is_live(id, member))
    }

    /// The seats that a lobby waits for. One whose holder has fallen silent is among them, although
    /// it is kept for that holder a while longer.
    pub(super) fn missing_seats(&self) -> PlayerSet {
        self.header.setup.seats_of_kind(SeatKind::Required).difference(self.live_seats())
    }

    pub(super) fn attendance(&self) -> Attendance {
        let is_there =
            |id, member: &_| self.is_live(id, member) || self.voting.has_reported_end(id);
        let presences =
            self.header.setup.players().filter_map(|it| self.sequencer.last_presence(it));
        let departures = presences.filter(|(_, presence)| presence.is_departure());
        Attendance {
            held: self.roster.held_seats(),
            present: self.roster.seats_where(is_there),
            defeats: self.voting.defeats(),
            can_halt: self.roster.holders().all(|(_, it)| it.features.contains(Features::HALT)),
            tick: departures.map(|(tick, _)| tick).fold(self.sealed() + 1, Tick::max),
        }
    }

    /// Notes that a connection was heard.
    pub(super) fn hear(&mut self, peer: usize) {
        let Some(id) = self.peers[peer].member() else { return };
        if self.roster.hear(id, self.now) {
            self.log_presence(self.roster[id].seats, Presence::Back);
            self.enforce_share(id);
        }
        self.start_if_full();
    }

    /// A seat is held by the match's clock, so a pause is a way to wait for its player.
    pub(super) fn watch_members(&mut self, played: Duration) {
        // Nobody can be heard by a relay that is still waiting for them to find it again.
        let is_restoring = self.clock.pause().is_some_and(|pause| pause.by.is_none());
        let (is_in_lobby, is_playing) = (self.is_in_lobby(), self.is_playing());
        let mut next = MemberId::FIRST;
        while let Some(id) = self.roster.holder_from(next) {
            next = id.successor();
            let member = &mut self.roster[id];
            match member.standing {
                _ if is_in_lobby && self.now > member.heard_at + limits::CONNECTION_IDLE => {
                    self.free_lobby_seat(id, None);
                }
                Standing::Present if is_playing && member.is_silent(self.now) && !is_restoring => {
                    (member.standing, member.keeps_pace) = (Standing::Away(Duration::ZERO), false);
                    self.log_presence(self.roster[id].seats, Presence::Away);
                }
                Standing::Away(held_for) if is_playing => {
                    let held_for = held_for.saturating_add(played);
                    member.standing = Standing::Away(held_for);
                    if held_for >= self.header.rules.seat_hold && !self.voting.has_reported_end(id)
                    {
                        self.remove_member(id, Presence::TimedOut);
                    }
                }
                _ => {}
            }
        }
    }

    /// Evicts a member who has used up its share of the log.
    pub(super) fn enforce_share(&mut self, id: MemberId) {
        if self.sequencer.is_over_share(self.roster[id].seats) {
            self.remove_member(id, Presence::Evicted(Offence::Flooding));
        }
    }

    fn free_lobby_seat(&mut self, id: MemberId, farewell: Option<Farewell>) {
        self.peers.dismiss(id, farewell);
        self.roster.forget(id);
        self.voting.remove(id);
        self.checkpoint.require();
    }

    /// Takes a member's seats away for good. It never ends the match: that is decided afterwards,
    /// when everyone who leaves in the same moment has left.
    pub(super) fn remove_member(&mut self, id: MemberId, presence: Presence) {
        let farewell = Some(Farewell::Removed { presence });
        if self.is_in_lobby() {
            return self.free_lobby_seat(id, farewell);
        }
        if !self.is_playing() || !self.roster[id].holds_seats() {
            return;
        }
        self.log_presence(self.roster[id].seats, presence);
        self.roster[id].standing = Standing::Gone(presence);
        self.voting.remove(id);
        self.voting.note_departure();
        self.peers.dismiss(id, farewell);
        self.checkpoint.require();
        self.stats.evictions += u64::from(matches!(presence, Presence::Evicted(_)));
    }

    /// A tick that clients on an ordinary link have not shown when they hear of it.
    pub(super) fn notice_tick(&self) -> Tick {
        self.header.rate().tick_at(self.clock.time() + NOTICE) + 1
    }

    pub(super) fn log_presence(&mut self, seats: PlayerSet, presence: Presence) {
        let is_arrival = matches!(presence, Presence::Joined | Presence::Back);
        let earliest = if is_arrival { self.clock_tick() + 1 } else { self.notice_tick() };
        if self.is_playing() {
            self.sequencer.log_presence(seats, presence, earliest);
        }
    }
}

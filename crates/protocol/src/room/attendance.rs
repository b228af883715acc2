//! Follows who is there, and writes comings and goings into the log.

use std::time::Duration;

use super::Room;
use super::ending::Attendance;
use super::roster::{Member, MemberId, Standing};
use crate::log::Entry;
use crate::wire::Farewell;
use crate::{Features, Offence, PlayerSet, Presence, Tick};

/// How far ahead a departure is dated, so that most clients hear of it before its tick and need no
/// rollback.
const NOTICE: Duration = Duration::from_millis(250);

impl Room {
    /// Whether a member is connected, and has been heard lately.
    pub(super) fn is_live(&self, id: MemberId, member: &Member) -> bool {
        !member.is_silent(self.now) && self.peers.of(id).is_some()
    }

    pub(super) fn live_seats(&self) -> PlayerSet {
        self.roster.seats_where(|id, member| self.is_live(id, member))
    }

    /// The seats that a lobby waits for. One whose holder has fallen silent is among them, although
    /// it is kept for that holder a while longer.
    pub(super) fn missing_seats(&self) -> PlayerSet {
        self.header.awaited_seats().difference(self.live_seats())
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
        self.start_if_due();
    }

    /// A seat is held by the match's clock, so a pause is a way to wait for its player.
    pub(super) fn watch_members(&mut self, played: Duration) {
        // Nobody can be heard by a relay that is still waiting for them to find it again.
        let is_restoring = self.clock.pause().is_some_and(|pause| pause.by.is_none());
        let is_playing = self.is_playing();
        let mut holders = self.roster.walk();
        while let Some(id) = holders.next(&self.roster) {
            let has_deserted = self.is_in_lobby() && self.has_deserted_lobby(&self.roster[id]);
            let member = &mut self.roster[id];
            match member.standing {
                _ if has_deserted => self.free_lobby_seat(id, None),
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
        self.header.rate().tick_at(self.clock.time() + self.clock.speed().match_time(NOTICE)) + 1
    }

    /// Tells the game that a member is there, unless the saved match that it goes on from knows that.
    pub(super) fn log_arrival(&mut self, id: MemberId) {
        let seats = self.roster[id].seats;
        let last = |seat| self.sequencer.last_presence(seat).map(|(_, presence)| presence);
        let away = seats.iter().filter(|&seat| last(seat) == Some(Presence::Away)).collect();
        self.log_presence(seats.difference(self.sequencer.taken_seats()), Presence::Joined);
        self.log_presence(away, Presence::Back);

        let name = &self.roster[id].profile.name;
        if self.is_playing() && self.header.rules.record_names && !name.is_empty() {
            let tick = self.next_tick();
            for player in seats.iter() {
                self.sequencer.append(&Entry::Name { tick, player, name: name.clone() });
            }
        }
    }

    pub(super) fn log_presence(&mut self, seats: PlayerSet, presence: Presence) {
        let is_arrival = matches!(presence, Presence::Joined | Presence::Back);
        let earliest = if is_arrival { self.clock_tick() + 1 } else { self.notice_tick() };
        if self.is_playing() {
            self.sequencer.log_presence(seats, presence, earliest);
            self.briefing.note_change();
        }
    }
}

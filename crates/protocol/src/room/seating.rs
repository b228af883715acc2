//! Follows who is there, and writes comings and goings into the log.

use std::time::Duration;

use super::member::{Member, MemberId, Standing};
use super::{Room, Stage};
use crate::log::Entry;
use crate::wire::{Device, Farewell};
use crate::{Ending, Outcome, PlayerSet, Presence, SeatKind, Tick, limits};

/// How far ahead a departure is dated, so that most clients hear of it before its tick and need no
/// rollback.
const NOTICE: Duration = Duration::from_millis(250);
/// The most departed members that are remembered, where players drop in and out.
const MAX_GONE: usize = 256;

impl Room {
    /// The members who hold seats, whether present or away.
    pub(super) fn holders(&self) -> impl Iterator<Item = (MemberId, &Member)> + Clone {
        self.members.iter().map(|(&id, member)| (id, member)).filter(|(_, it)| it.holds_seats())
    }

    /// The same, for a caller that changes the room as it goes.
    pub(super) fn holder_ids(&self) -> Vec<MemberId> {
        self.holders().map(|(id, _)| id).collect()
    }

    /// The seats and the device of each player who holds any.
    pub fn players(&self) -> impl Iterator<Item = (PlayerSet, &Device)> {
        self.holders().map(|(_, member)| (member.seats, &member.device))
    }

    pub(super) fn member_mut(&mut self, id: MemberId) -> &mut Member {
        self.members.get_mut(&id).expect("a member is forgotten only once nothing names it")
    }

    /// The index of a member's open connection.
    pub(super) fn peer_of(&self, id: MemberId) -> Option<usize> {
        self.peers.iter().position(|peer| peer.member() == Some(id) && peer.is_open())
    }

    pub(super) fn add_member(&mut self, member: Member) -> MemberId {
        let mut gone = self.members.iter().rev().filter(|(_, member)| !member.holds_seats());
        if let Some((&oldest, _)) = gone.nth(MAX_GONE) {
            self.members.remove(&oldest);
        }
        let id = self.next_member;
        self.next_member.0 += 1;
        self.members.insert(id, member);
        self.seating_changed = true;
        id
    }

    /// The seats of a kind that nobody holds.
    pub(super) fn vacant_seats(&self, kind: SeatKind) -> PlayerSet {
        let setup = &self.header.setup;
        let is_held = |seat| self.holders().any(|(_, member)| member.seats.contains(seat));
        setup
            .players()
            .filter(|&it| setup.seats()[it.index()].kind() == kind && !is_held(it))
            .collect()
    }

    pub(super) fn missing_seats(&self) -> PlayerSet {
        self.vacant_seats(SeatKind::Required)
    }

    /// Notes that a connection was heard.
    pub(super) fn hear(&mut self, peer: usize) {
        let Some(id) = self.peers[peer].member() else { return };
        let (now, member) = (self.now, self.member_mut(id));
        member.heard_at = now;
        if matches!(member.standing, Standing::Away { .. }) {
            member.standing = Standing::Present;
            let size = self.log_presence(id, Presence::Back);
            self.charge_log(id, 2 * size); // It pays for having gone away too.
        }
    }

    pub(super) fn watch_members(&mut self) {
        let mut next = MemberId::default();
        while let Some((&id, member)) = self.members.range(next..).next() {
            next = MemberId(id.0 + 1);
            // Nobody can be heard by a relay that is still waiting for them to find it again.
            let restoring = self.clock.pause().is_some_and(|pause| pause.by.is_none());
            let silence = self.now.saturating_sub(member.heard_at);
            match (&self.stage, member.standing) {
                (Stage::Lobby { .. }, _) if silence > limits::CONNECTION_IDLE => {
                    self.free_lobby_seat(id, None);
                }
                (Stage::Playing, Standing::Present)
                    if silence >= limits::AWAY_AFTER && !restoring =>
                {
                    let (since, member) = (self.now, self.member_mut(id));
                    (member.standing, member.keeps_pace) = (Standing::Away { since }, false);
                    self.log_presence(id, Presence::Away);
                }
                (Stage::Playing, Standing::Away { since }) if self.has_timed_out(id, since) => {
                    self.remove_member(id, Presence::TimedOut);
                }
                _ => {}
            }
        }
    }

    /// Whoever has reported the game's end may leave, and keeps its seat until that vote is decided.
    fn has_timed_out(&self, id: MemberId, away_since: Duration) -> bool {
        self.now >= away_since + self.header.rules.seat_hold && !self.votes.has_reported_end(id)
    }

    fn free_lobby_seat(&mut self, id: MemberId, farewell: Option<Farewell>) {
        if let Some(peer) = self.peer_of(id) {
            self.peers[peer].link.close(farewell);
        }
        self.members.remove(&id);
        self.seating_changed = true;
    }

    /// Takes a member's seats away for good, and ends the match if that decides it.
    pub(super) fn remove_member(&mut self, id: MemberId, presence: Presence) {
        let farewell = Farewell::Removed { presence };
        if matches!(self.stage, Stage::Lobby { .. }) {
            return self.free_lobby_seat(id, Some(farewell));
        }
        if !self.is_playing() || !self.members[&id].holds_seats() {
            return;
        }
        let teams_before = self.standing_teams();
        self.log_presence(id, presence);
        self.member_mut(id).standing = Standing::Gone(presence);
        self.leave_debts(id);
        self.seating_changed = true;
        self.stats.evictions += u64::from(matches!(presence, Presence::Evicted(_)));
        if let Some(peer) = self.peer_of(id) {
            self.peers[peer].link.close(Some(farewell));
        }

        let teams = self.standing_teams();
        if self.holders().next().is_none() {
            self.cut_short(Ending::Abandoned, None);
        } else if let [team] = teams[..]
            && teams_before.len() > 1
            && self.header.rules.forfeit
        {
            let setup = &self.header.setup;
            let winners = setup.players().filter(|it| setup.seats()[it.index()].team() == team);
            self.cut_short(Ending::Forfeit, Some(Outcome::winners(winners)));
        } else {
            self.votes.voters_changed = true;
        }
    }

    /// Leaves what a member has used with its seats, so that coming back as a stranger gains nothing.
    fn leave_debts(&mut self, id: MemberId) {
        let Member { seats, log_bytes, allowance, .. } = self.members[&id];
        for seat in seats.iter() {
            let record = &mut self.seats[seat.index()];
            record.log_bytes = log_bytes.div_ceil(seats.len());
            record.allowance_spent =
                self.header.rules.allowance.saturating_sub(allowance / seats.len() as u32);
        }
    }

    /// The teams with a seat that is held, or that the game plays, or that can still be taken.
    fn standing_teams(&self) -> Vec<u8> {
        let (setup, given_up) = (&self.header.setup, self.missing_seats());
        let standing = setup.players().filter(|&seat| !given_up.contains(seat));
        let mut teams: Vec<u8> = standing.map(|seat| setup.seats()[seat.index()].team()).collect();
        teams.sort_unstable();
        teams.dedup();
        teams
    }

    /// A tick that clients on an ordinary link have not shown when they hear of it.
    pub(super) fn notice_tick(&self) -> Tick {
        self.header.rate().tick_at(self.clock.time() + NOTICE) + 1
    }

    /// Logs a presence for each of a member's seats, all on one tick. Returns their size.
    pub(super) fn log_presence(&mut self, id: MemberId, presence: Presence) -> usize {
        self.log_presence_of(self.members[&id].seats, presence)
    }

    pub(super) fn log_presence_of(&mut self, seats: PlayerSet, presence: Presence) -> usize {
        let is_arrival = matches!(presence, Presence::Joined | Presence::Back);
        let wanted = if is_arrival { self.clock_tick() + 1 } else { self.notice_tick() };
        // A tick's presences run before its commands, so one that follows a command takes the next.
        let records = seats.iter().map(|seat| &self.seats[seat.index()]);
        let floor = records.map(|record| record.floor().max(record.last_command + 1)).max();
        let tick = wanted.max(self.sealed + 1).max(floor.unwrap_or_default());

        let mut size = 0;
        for player in seats.iter() {
            self.seats[player.index()].last_presence = Some((tick, presence));
            if self.is_playing() && tick <= self.header.last_tick() {
                size += self.append(&Entry::Presence { tick, player, presence });
            }
        }
        size
    }
}

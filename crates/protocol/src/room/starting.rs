//! Takes a room from its first player to its first tick: changes of terms, readiness and loading.

use std::time::Duration;

use super::ending::EndOfMatch;
use super::roster::{Member, MemberId};
use super::sequencer::Sequencer;
use super::{Output, Room, Stage};
use crate::log::Entry;
use crate::wire::{Farewell, Notification, Readiness};
use crate::{Features, LobbyChange, LobbyError, Locks, Occupancy, PlayerSet, Presence};
use crate::{Refusal, RefusalReason, Rights, Setup, limits};

impl Room {
    /// Marks a new room as one that the matchmaker has filled. Its players can change nothing but
    /// their loadouts, and if one leaves before the start, the others go back to the queue.
    pub fn set_quick_match(&mut self) {
        self.lobby.is_quick_match = true;
    }

    /// Whether it still waits for players, or for them to be ready.
    pub fn is_gathering(&self) -> bool {
        self.is_in_lobby() && self.lobby.locked_at.is_none()
    }

    pub(super) fn are_terms_open(&self) -> bool {
        self.header.rules.lobby && self.is_gathering()
    }

    /// What a player may not change, by its token and by the kind of match.
    pub(super) fn locks_with(&self, own: Locks) -> Locks {
        let quick = if self.lobby.is_quick_match { !Locks::LOADOUT } else { Locks::empty() };
        let saved =
            self.header.saved.as_ref().map(|_| Locks::TEAM | Locks::LOADOUT | Locks::OPTIONS);
        own | quick | saved.unwrap_or_default()
    }

    pub(super) fn take_lobby_change(&mut self, id: MemberId, change: &LobbyChange) {
        // Each one is stored, and sent to everyone.
        let cost = Duration::from_secs(1) / (2 * limits::LOBBY_CHANGES_PER_SECOND);
        self.roster[id].commands.charge(self.now, cost);
        if let Err(error) = self.change_lobby(id, change)
            && let Some(peer) = self.peers.of_mut(id)
        {
            peer.tell_unless_behind(&Notification::ChangeRefused { error });
        }
    }

    fn change_lobby(&mut self, id: MemberId, change: &LobbyChange) -> Result<(), LobbyError> {
        if !self.are_terms_open() {
            return Err(LobbyError::Closed);
        }
        let Member { seats: own, ref profile, .. } = self.roster[id];
        let mut rights = Rights {
            own,
            others: self.roster.held_seats().difference(own),
            is_owner: self.roster.owner() == Some(id),
            locks: self.locks_with(profile.locks),
        };
        let setup = change.apply(&self.header, &mut rights)?;
        match *change {
            LobbyChange::Remove { seat } => {
                let other = self.roster.holder_of(seat).ok_or(LobbyError::NobodyThere)?;
                let Member { secret, ref profile, .. } = self.roster[other];
                self.lobby.ban(secret, profile.subject.clone());
                self.free_lobby_seat(other, Some(kicked().into()));
            }
            LobbyChange::Owner { seat } => {
                self.roster.set_owner(self.roster.holder_of(seat).ok_or(LobbyError::NobodyThere)?);
                self.note_roster_change();
            }
            _ if setup == self.header.setup && rights.own == own => {}
            _ => {
                self.roster[id].seats = rights.own;
                self.revise(setup, Some(id));
            }
        }
        Ok(())
    }

    /// Changes the terms, to which nobody has agreed then.
    pub(super) fn revise(&mut self, setup: Setup, author: Option<MemberId>) {
        self.set_setup(setup);
        self.lobby.revise(author);
        self.roster.clear_readiness();
        self.note_roster_change();
    }

    /// The log must still be empty.
    pub(super) fn set_setup(&mut self, setup: Setup) {
        self.header.setup = setup;
        self.sequencer = Sequencer::new(&self.header, self.quotas.log_bytes);
        self.end = EndOfMatch::new(&self.header);
    }

    pub(super) fn take_readiness(&mut self, id: MemberId, readiness: Readiness) {
        let Readiness { revision, is_ready, loaded, wants_rematch } = readiness;
        let (are_terms_open, has_ended) = (self.are_terms_open(), self.result().is_some());
        let member = &mut self.roster[id];
        let before = (member.is_ready, member.loaded, member.wants_rematch);
        if are_terms_open {
            member.is_ready = is_ready && self.lobby.is_known_to(id, revision);
        } else if revision == self.lobby.revision() {
            member.loaded = loaded.clamp(member.loaded, Readiness::LOADED);
        }
        member.wants_rematch |= wants_rematch && has_ended;
        if before != (member.is_ready, member.loaded, member.wants_rematch) {
            self.briefing.note_change();
            self.start_if_due();
            self.watch_post_game();
        }
    }

    /// Makes the terms final once everyone is there and ready, and starts once all have loaded.
    pub(super) fn start_if_due(&mut self) {
        if !self.is_in_lobby() || self.live_seats().is_empty() {
            return;
        }
        let is_full = self.missing_seats().is_empty();
        let all = |holds: fn(&Member) -> bool| self.roster.holders().all(|(_, it)| holds(it));
        let is_agreed = !self.header.rules.lobby || all(|member| member.is_ready);
        let has_loaded = all(Member::has_loaded);
        if self.is_gathering() && is_full && is_agreed {
            self.lobby.locked_at = Some(self.now);
            self.checkpoint.require();
            self.briefing.publish(self.now);
        }
        let Some(locked_at) = self.lobby.locked_at else { return };
        if (is_full && has_loaded) || self.now >= locked_at + self.load_time() {
            self.start();
        }
    }

    fn load_time(&self) -> Duration {
        self.header.rules.load_time.unwrap_or(limits::LOAD_TIME)
    }

    fn start(&mut self) {
        (self.stage, self.has_unstored_terms) = (Stage::Playing, self.lobby.revision() > 0);
        let (first, occupancy) = (self.header.first_tick(), self.header.occupancy_at_start());
        if occupancy != Occupancy::default() {
            // There may be no presence to log, and an empty log means that the match has not begun.
            self.sequencer.append(&Entry::Resume { tick: first });
        }
        let mut holders = self.roster.walk();
        while let Some(id) = holders.next(&self.roster) {
            let member = &mut self.roster[id];
            (member.keeps_pace, member.promise) = (true, first);
            self.log_arrival(id);
        }
        let absent = self.sequencer.taken_seats().difference(self.roster.held_seats());
        self.sequencer.log_presence(absent, Presence::Quit, first + 1);
        if !absent.is_empty() {
            self.voting.note_departure();
        }
        self.briefing.publish(self.now);
        self.pending.push_back(Output::Started);
    }

    /// Whether a member has been silent for so long that its seat in the lobby is freed. A machine
    /// that loads may be unable to speak.
    pub(super) fn has_deserted_lobby(&self, member: &Member) -> bool {
        let is_loading = member.loads && !member.has_loaded() && !self.are_terms_open();
        let patience = match is_loading {
            true if self.lobby.locked_at.is_some() => return false,
            true => self.load_time().max(limits::CONNECTION_IDLE),
            false => limits::CONNECTION_IDLE,
        };
        self.now > member.heard_at + patience
    }

    /// Forgets a member before the start. Those who were loading are back in the lobby.
    pub(super) fn free_lobby_seat(&mut self, id: MemberId, farewell: Option<Farewell>) {
        let seats = self.roster[id].seats;
        self.peers.dismiss(id, farewell);
        self.roster.forget(id);
        self.voting.remove(id);
        self.lobby.locked_at = None;
        if self.header.rules.lobby {
            let setup = self.header.setup.clone();
            let keeps_loadouts = self.header.saved.is_some();
            let vacated = if keeps_loadouts { PlayerSet::EMPTY } else { seats };
            self.revise(self.lobby.vacate(setup, vacated), None);
        }
        self.checkpoint.require();
        self.briefing.publish(self.now);

        // Nobody else can find the room. But a client of the first release cannot queue again.
        let can_requeue =
            self.roster.holders().all(|(_, it)| it.features.contains(Features::LOBBY));
        if self.lobby.is_quick_match && can_requeue {
            self.close(Refusal::new(
                RefusalReason::Cancelled,
                "a player has left before the start",
            ));
        }
    }

    /// Closes a room that has gathered its players in vain.
    pub(super) fn watch_lobby(&mut self, since: Duration) {
        let closed = |why| Refusal::new(RefusalReason::RoomClosed, why);
        let is_offer = self.lobby.is_quick_match && self.are_terms_open() && self.round == 0;
        if is_offer && self.now >= since + limits::OFFER_TIME {
            for (id, _) in self.roster.holders().filter(|(_, member)| !member.is_ready) {
                self.peers.dismiss(id, Some(closed("the match was not accepted in time").into()));
            }
            self.close(Refusal::new(RefusalReason::Cancelled, "a player has not accepted in time"));
        } else if self.is_gathering() && self.now >= since + self.quotas.lobby_time {
            self.close(closed("the room's players did not all come in time"));
        } else if self.roster.is_deserted() && self.peers.is_empty() {
            self.close(closed("everyone has left"));
        } else if self
            .lobby
            .locked_at
            .is_some_and(|at| self.now >= at + self.load_time() + limits::CONNECTION_IDLE)
        {
            self.close(closed("nobody has come back from loading"));
        }
    }
}

pub(super) fn kicked() -> Refusal {
    Refusal::new(RefusalReason::Kicked, "the lobby's owner has removed this player")
}

//! Keeps every client's picture of the room up to date: its stage, its terms and its people.

use std::time::Duration;

use super::peers::{Briefed, Peer};
use super::roster::{Member, MemberId};
use super::{Room, Stage};
use crate::codec::Enclosed;
use crate::link::{LIVE_WINDOW, Urgency};
use crate::wire::{Notification, RoomInfo, RoomStage};
use crate::{Participant, PlayerSet};

/// Changes are gathered for this long, so that a flood of them costs the others little.
const MIN_GAP: Duration = Duration::from_millis(100);
/// Outside the match, pings and who is connected are renewed this often.
const REFRESH_GAP: Duration = Duration::from_secs(1);

/// Counts the versions of the picture.
#[derive(Debug, Default)]
pub(super) struct Briefing {
    version: u64,
    has_changed: bool,
    published_at: Duration,
}

impl Briefing {
    /// Has clients told soon.
    pub(super) fn note_change(&mut self) {
        self.has_changed = true;
    }

    /// Has clients told before they get anything more of the log.
    pub(super) fn publish(&mut self, now: Duration) {
        (self.version, self.has_changed, self.published_at) = (self.version + 1, false, now);
    }

    pub(super) fn watch(&mut self, now: Duration, refreshes: bool) {
        let age = now - self.published_at;
        if (self.has_changed && age >= MIN_GAP) || (refreshes && age >= REFRESH_GAP) {
            self.publish(now);
        }
    }
}

impl Room {
    /// Notes a change that must be both stored and told.
    pub(super) fn note_roster_change(&mut self) {
        self.checkpoint.require();
        self.briefing.note_change();
    }

    /// Tells a peer how the room stands, if that is news and its stream has space. One that is slow
    /// skips versions.
    #[inline]
    pub(super) fn brief(&mut self, index: usize) {
        let (peer, version) = (&self.peers[index], Some(self.briefing.version));
        if let Some(briefed) = peer.briefed.filter(|briefed| briefed.version != version)
            && peer.is_open()
            && peer.link.live_backlog() < LIVE_WINDOW
        {
            let info = Box::new(self.info_for(peer, briefed));
            let urgency = if self.is_playing() { Urgency::Lazy } else { Urgency::Urgent };
            let peer = &mut self.peers[index];
            peer.briefed = Some(Briefed { version, revision: info.revision });
            peer.link.send(&Notification::Room { info }, urgency);
        }
    }

    fn info_for(&self, peer: &Peer, briefed: Briefed) -> RoomInfo {
        let (member, revision) = (peer.member().map(|id| &self.roster[id]), self.lobby.revision());
        // How the players fare now would tell a delayed spectator the future.
        let is_delayed = peer.is_spectator()
            && !self.header.rules.spectator_delay.is_zero()
            && !self.is_in_lobby();
        let describe = |(id, member): (_, &Member)| {
            let (seats, name) = (member.seats, member.profile.name.clone());
            let named = Participant { seats, name, ..Participant::default() };
            Enclosed(if is_delayed { named } else { self.complete(id, named) })
        };
        let mut participants: Vec<_> = self.roster.last_holders().map(describe).collect();
        participants.sort_by_key(|it| it.0.seats.first());
        RoomInfo {
            stage: match self.stage {
                Stage::Lobby { .. } if self.is_gathering() => RoomStage::Gathering,
                Stage::Lobby { .. } => RoomStage::Loading,
                _ if self.is_post_game() && member.is_some() => {
                    RoomStage::PostGame { can_rematch: self.can_rematch() }
                }
                _ => RoomStage::Started,
            },
            revision,
            setup: (briefed.revision != revision).then(|| self.header.setup.clone()),
            participants,
            own: member.map_or(PlayerSet::EMPTY, |member| member.seats),
            locks: self.locks_with(member.map(|it| it.profile.locks).unwrap_or_default()),
            is_quick_match: self.lobby.is_quick_match,
        }
    }

    fn complete(&self, id: MemberId, named: Participant) -> Participant {
        let member = &self.roster[id];
        Participant {
            round_trip: self.peers.of(id).and_then(|peer| peer.link.path().round_trip()),
            is_connected: self.is_live(id, member),
            has_left: !member.holds_seats() || (self.is_post_game() && !member.stays(self.now)),
            is_owner: self.roster.owner() == Some(id),
            is_ready: member.is_ready,
            loaded: member.loaded,
            wants_rematch: member.wants_rematch,
            ..named
        }
    }
}

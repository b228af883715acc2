//! A client's picture of its room, and the readiness that it reports in return.

use std::time::Duration;

use tickloom_protocol::wire::{Readiness, RoomInfo, RoomStage};
use tickloom_protocol::{Features, Header, Rights, Throttle};

use crate::{Locks, Participant, PlayerSet};

/// Progress in loading is reported this often at most.
const PROGRESS_GAP: Duration = Duration::from_millis(100);

#[derive(Debug, Default)]
pub(super) struct RoomView {
    /// What the relay can do.
    pub(super) relay: Features,
    /// It is `None` from a welcome until the room has said how it stands.
    pub(super) stage: Option<RoomStage>,
    pub(super) participants: Vec<Participant>,
    pub(super) locks: Locks,
    pub(super) is_quick_match: bool,
    revision: u32,
    /// The terms while a lobby can change them. There is no simulation until then.
    pub(super) open_terms: Option<Header>,
    /// Why the game refuses those.
    pub(super) problem: Option<String>,
    /// The lobby as this client's changes will leave it, until the room has confirmed any.
    pub(super) expected: Option<(Header, Rights)>,
    pub(super) changes: Throttle,

    /// The revision that the player has said ready to.
    ready_for: Option<u32>,
    pub(super) loaded: u8,
    pub(super) wants_rematch: bool,
    /// The player has chosen to go, after the end.
    pub(super) is_leaving: bool,
    /// What this connection has last carried, and when.
    sent: Option<(Readiness, Duration)>,
}

impl RoomView {
    pub(super) fn handle_welcome(&mut self, relay: Features) {
        (self.relay, self.sent) = (relay, None);
    }

    /// Starts afresh in a room, which has the same terms as before or others.
    pub(super) fn enter(&mut self, has_same_terms: bool) {
        (self.stage, self.open_terms, self.expected) = (None, None, None);
        if !has_same_terms {
            (self.ready_for, self.loaded) = (None, 0);
        }
    }

    pub(super) fn handle_info(&mut self, info: RoomInfo) {
        if std::mem::replace(&mut self.revision, info.revision) != info.revision {
            (self.expected, self.loaded) = (None, 0);
        }
        (self.stage, self.locks) = (Some(info.stage), info.locks);
        self.is_quick_match = info.is_quick_match;
        self.participants = info.participants.into_iter().map(|it| it.0).collect();
        // The room has taken a ready that followed changes of its own. Another relay would not know.
        if self.participant(info.own).is_some_and(|own| own.is_ready) {
            self.ready_for = self.ready_for.and(Some(self.revision));
        }
    }

    fn participant(&self, seats: PlayerSet) -> Option<&Participant> {
        self.participants.iter().find(|it| it.seats == seats)
    }

    /// What the holder of `own` may do.
    pub(super) fn rights(&self, own: PlayerSet) -> Rights {
        let held = self.participants.iter().fold(PlayerSet::EMPTY, |all, it| all.union(it.seats));
        let is_owner = self.participant(own).is_some_and(|own| own.is_owner);
        Rights { own, others: held.difference(own), is_owner, locks: self.locks }
    }

    pub(super) fn set_ready(&mut self, is_ready: bool) {
        self.ready_for = is_ready.then_some(self.revision);
    }

    /// Notes that a change has been sent. The room clears ready for it, so that must be said anew.
    pub(super) fn note_change(&mut self, expected: (Header, Rights)) {
        (self.expected, self.ready_for, self.sent) = (Some(expected), None, None);
    }

    /// What to tell the room, if that has changed. The game may leave saying ready, and that it has
    /// loaded, to the client.
    pub(super) fn poll(
        &mut self,
        now: Duration,
        (game_says_ready, game_loads): (bool, bool),
    ) -> Option<Readiness> {
        self.stage?;
        let is_open = self.open_terms.is_some();
        let ready_for = if game_says_ready { self.ready_for } else { Some(self.revision) };
        let ready_for = ready_for.filter(|_| is_open && self.problem.is_none());
        let readiness = Readiness {
            revision: ready_for.unwrap_or(self.revision),
            is_ready: ready_for.is_some(),
            loaded: if is_open {
                0
            } else if game_loads {
                self.loaded
            } else {
                Readiness::LOADED
            },
            wants_rematch: self.wants_rematch,
        };
        let is_due = self.sent.is_none_or(|(sent, at)| {
            let is_only_progress = readiness.loaded < Readiness::LOADED
                && sent == Readiness { loaded: sent.loaded, ..readiness };
            sent != readiness && !(is_only_progress && now < at + PROGRESS_GAP)
        });
        is_due.then(|| self.sent.insert((readiness, now)).0)
    }
}

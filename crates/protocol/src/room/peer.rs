//! One connection to a room.

use std::sync::Arc;
use std::time::Duration;

use super::donation::Snapshot;
use super::member::MemberId;
use crate::link::{FRAME_ALLOWANCE, Link, Urgency};
use crate::wire::{Device, Notification, Wanted};
use crate::{ConnectionId, Throttle, Tick};

#[derive(Debug)]
pub(super) enum Part {
    Player(MemberId),
    Spectator,
    Referee(Device),
    /// It was refused, and stays only to be told so.
    Stranger,
}

/// A peer's wait for an agreed state.
#[derive(Debug)]
pub(super) struct Wish {
    pub(super) at_least: Tick,
    /// The state that it will get, once that is old enough for it to see.
    pub(super) reserved: Option<Arc<Snapshot>>,
    pub(super) since: Duration,
}

impl Wish {
    pub(super) fn new(since: Duration, at_least: Tick) -> Self {
        Self { at_least, reserved: None, since }
    }
}

#[derive(Debug)]
pub(super) struct Peer {
    pub(super) id: ConnectionId,
    pub(super) link: Link,
    pub(super) part: Part,
    /// How much of the log is on its stream. It has none until it knows where it starts.
    pub(super) cursor: Option<usize>,
    pub(super) wish: Option<Wish>,
    pub(super) wishes: Throttle,
    /// The states that it was asked for and has not sent.
    states_owed: u32,
    /// It has the final state.
    pub(super) done: bool,
}

impl Peer {
    pub(super) fn new(id: ConnectionId, link: Link, part: Part) -> Self {
        let wishes = Throttle::default();
        Self { id, link, part, cursor: None, wish: None, wishes, states_owed: 0, done: false }
    }

    pub(super) fn member(&self) -> Option<MemberId> {
        match self.part {
            Part::Player(member) => Some(member),
            _ => None,
        }
    }

    pub(super) fn is_open(&self) -> bool {
        !self.link.is_closing()
    }

    pub(super) fn is_spectator(&self) -> bool {
        matches!(self.part, Part::Spectator)
    }

    pub(super) fn is_referee(&self) -> bool {
        matches!(self.part, Part::Referee(_))
    }

    /// Asks for a state. Only now may the peer send anything large.
    pub(super) fn ask_for_state(&mut self, wanted: Wanted, max_bytes: usize) {
        self.states_owed = self.states_owed.saturating_add(1);
        self.link.raise_max_bulk_frame(max_bytes + FRAME_ALLOWANCE);
        let request = Notification::WantState { wanted, max_bytes: max_bytes as u64 };
        self.link.send(&request, Urgency::Urgent);
    }

    /// Notes that a state has come. Returns whether one was asked for.
    pub(super) fn receive_state(&mut self) -> bool {
        let Some(still_owed) = self.states_owed.checked_sub(1) else { return false };
        self.states_owed = still_owed;
        if still_owed == 0 {
            self.link.reset_max_bulk_frame();
        }
        true
    }

    /// Whether it cannot go on until a state has reached it.
    pub(super) fn awaits_state(&self) -> bool {
        self.wish.is_some() || self.link.bulk_backlog() > 0
    }

    pub(super) fn owes_state(&self) -> bool {
        self.states_owed > 0
    }
}

//! A room's connections.

use std::time::Duration;

use super::roster::MemberId;
use crate::link::{FRAME_ALLOWANCE, Link, Urgency};
use crate::log::StateHash;
use crate::wire::{Device, Farewell, Notification, Wanted};
use crate::{ConnectionId, Throttle};

/// A download counts as moving while this many bytes of it arrive in every [`DOWNLOAD_STALL`].
const DOWNLOAD_STEP: u64 = 4 * 1024;
const DOWNLOAD_STALL: Duration = Duration::from_secs(10);

/// What a connection was admitted as.
#[derive(Debug)]
pub(super) enum PeerKind {
    Player(MemberId),
    Spectator,
    Referee(Device),
    /// It stays only to be told why it was refused.
    Refused,
}

#[derive(Debug)]
pub(super) struct Peer {
    pub(super) id: ConnectionId,
    pub(super) link: Link,
    pub(super) kind: PeerKind,
    /// How much of the log is on its stream. It has none until it knows where it starts.
    pub(super) cursor: Option<usize>,
    pub(super) snapshot_requests: Throttle,
    /// When it was last told that nobody has a state for it.
    pub(super) denied_at: Option<Duration>,
    /// It has the final state.
    pub(super) done: bool,
    /// The states that it was asked for and has not sent.
    states_owed: u32,
    /// The bulk bytes that it had acknowledged when its download last moved, and when that was.
    download: Option<(u64, Duration)>,
}

impl Peer {
    pub(super) fn new(id: ConnectionId, link: Link) -> Self {
        Self {
            id,
            link,
            kind: PeerKind::Refused,
            cursor: None,
            snapshot_requests: Throttle::default(),
            denied_at: None,
            done: false,
            states_owed: 0,
            download: None,
        }
    }

    pub(super) fn member(&self) -> Option<MemberId> {
        if let PeerKind::Player(member) = self.kind { Some(member) } else { None }
    }

    pub(super) fn is_open(&self) -> bool {
        !self.link.is_closing()
    }

    pub(super) fn is_spectator(&self) -> bool {
        matches!(self.kind, PeerKind::Spectator)
    }

    pub(super) fn is_referee(&self) -> bool {
        matches!(self.kind, PeerKind::Referee(_))
    }

    /// Asks for a state. Only now may the peer send anything large.
    pub(super) fn ask_for_state(
        &mut self,
        wanted: Wanted,
        max_bytes: usize,
        cast: Option<StateHash>,
    ) {
        self.states_owed = self.states_owed.saturating_add(1);
        self.link.raise_max_bulk_frame(max_bytes + FRAME_ALLOWANCE);
        let request = Notification::WantState { wanted, max_bytes: max_bytes as u64, cast };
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

    pub(super) fn owes_state(&self) -> bool {
        self.states_owed > 0
    }

    pub(super) fn watch_download(&mut self, now: Duration) {
        let delivered = self.link.bulk_delivered();
        if delivered >= self.download.map_or(0, |(before, _)| before) + DOWNLOAD_STEP {
            self.download = Some((delivered, now));
        }
    }

    /// Whether it keeps asking for a state that nobody has.
    pub(super) fn is_stranded(&self, now: Duration) -> bool {
        self.denied_at.is_some_and(|at| now < at + DOWNLOAD_STALL)
    }

    /// Whether a state is moving toward it, or has only just arrived.
    pub(super) fn is_downloading(&self, now: Duration) -> bool {
        self.download.is_some_and(|(_, moved_at)| now < moved_at + DOWNLOAD_STALL)
    }
}

/// The connections in the order of their admission, those that are closing included.
#[derive(Debug, Default)]
pub(super) struct Peers(Vec<Peer>);

impl Peers {
    pub(super) fn position(&self, id: ConnectionId) -> Option<usize> {
        self.0.iter().position(|peer| peer.id == id)
    }

    pub(super) fn open(&self) -> impl DoubleEndedIterator<Item = &Peer> {
        self.0.iter().filter(|peer| peer.is_open())
    }

    /// A member's open connection.
    pub(super) fn of(&self, member: MemberId) -> Option<&Peer> {
        self.open().find(|peer| peer.member() == Some(member))
    }

    pub(super) fn of_mut(&mut self, member: MemberId) -> Option<&mut Peer> {
        self.0.iter_mut().find(|peer| peer.member() == Some(member) && peer.is_open())
    }

    /// Sends a member a message, if it is connected.
    pub(super) fn notify(&mut self, member: MemberId, notification: &Notification<'_>) {
        if let Some(peer) = self.of_mut(member) {
            peer.link.send(notification, Urgency::Urgent);
        }
    }

    /// Closes a member's connection, if it has one.
    pub(super) fn dismiss(&mut self, member: MemberId, farewell: Option<Farewell>) {
        if let Some(peer) = self.of_mut(member) {
            peer.link.close(farewell);
        }
    }
}

impl std::ops::Deref for Peers {
    type Target = Vec<Peer>;

    fn deref(&self) -> &Vec<Peer> {
        &self.0
    }
}

impl std::ops::DerefMut for Peers {
    fn deref_mut(&mut self) -> &mut Vec<Peer> {
        &mut self.0
    }
}

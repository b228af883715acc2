//! A room's connections.

use std::time::Duration;

use super::roster::MemberId;
use super::timing::Timing;
use super::transfers::Ask;
use crate::link::{FRAME_ALLOWANCE, LIVE_WINDOW, Link, Urgency};
use crate::pieces::Mark;
use crate::wire::{Device, Farewell, Hello, Notification, Wanted};
use crate::{ConnectionId, Features, Offence, Presence, Throttle};

/// A download counts as moving while this many bytes of it arrive in every [`DOWNLOAD_STALL`].
const DOWNLOAD_STEP: u64 = 4 * 1024;
const DOWNLOAD_STALL: Duration = Duration::from_secs(10);
/// How long a player who is evicted for a lost vote may stay, to send its evidence.
const PARTING_TIME: Duration = Duration::from_secs(5);

/// A reader with more than this still to read gets no chat.
const CHAT_BACKLOG: usize = 2 * LIVE_WINDOW;

/// What a connection was admitted as.
#[derive(Debug)]
pub(super) enum PeerKind {
    Player(MemberId),
    Spectator,
    Referee(Device),
    /// It stays only to be told why it was refused or evicted.
    Refused,
}

#[derive(Debug)]
pub(super) struct Peer {
    pub(super) id: ConnectionId,
    pub(super) link: Link,
    pub(super) kind: PeerKind,
    /// How much of the log is on its stream. It has none until it knows where it starts.
    pub(super) cursor: Option<usize>,
    /// A client of the first release is told nothing about the room.
    pub(super) briefed: Option<Briefed>,
    pub(super) timing: Timing,
    /// A spectator's name.
    pub(super) name: String,
    /// The limit on a spectator's chat, or on a player's signals.
    pub(super) messages: Throttle,
    pub(super) snapshot_requests: Throttle,
    /// When it was last told that nobody has a state for it.
    pub(super) denied_at: Option<Duration>,
    /// It has the final state.
    pub(super) done: bool,
    /// The states that it was asked for and has not sent.
    states_owed: u32,
    /// The agreed state is one of them.
    owes_snapshot: bool,
    pub(super) takes_pieces: bool,
    /// How much of a snapshot it came with, until it asks for one.
    pub(super) earlier_download: Mark,
    /// It is sent away with this once it owes no state, or at this time.
    parting: Option<(Farewell, Duration)>,
    /// The bulk bytes that it had acknowledged when its download last moved, and when that was.
    download: Option<(u64, Duration)>,
}

/// What a client has been told of the room.
#[derive(Clone, Copy, Debug)]
pub(super) struct Briefed {
    pub(super) version: Option<u64>,
    /// The revision of the terms.
    pub(super) revision: u32,
}

impl Peer {
    pub(super) fn new(id: ConnectionId, link: Link) -> Self {
        Self {
            id,
            link,
            kind: PeerKind::Refused,
            cursor: None,
            briefed: None,
            timing: Timing::default(),
            name: String::new(),
            messages: Throttle::default(),
            snapshot_requests: Throttle::default(),
            denied_at: None,
            done: false,
            states_owed: 0,
            owes_snapshot: false,
            takes_pieces: false,
            earlier_download: Mark::default(),
            parting: None,
            download: None,
        }
    }

    pub(super) fn note_hello(&mut self, hello: &Hello) {
        self.takes_pieces = hello.features.contains(Features::PIECES);
        self.earlier_download = hello.download;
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

    /// Sends a message that it can do without, such as chat.
    pub(super) fn tell_unless_behind(&mut self, notification: &Notification<'_>) {
        if !self.is_behind() {
            self.link.send(notification, Urgency::Urgent);
        }
    }

    /// Whether it is closing, or has so much to read that it gets only what it must.
    pub(super) fn is_behind(&self) -> bool {
        !self.is_open() || self.link.live_backlog() >= CHAT_BACKLOG
    }

    /// Asks for a state. Only now may the peer send anything large.
    pub(super) fn ask_for_state(&mut self, Ask { wanted, max_bytes, cast, after, .. }: Ask) {
        self.states_owed = self.states_owed.saturating_add(1);
        self.owes_snapshot |= wanted == Wanted::Agreed;
        self.link.raise_max_bulk_frame(max_bytes + FRAME_ALLOWANCE);
        let (max_bytes, pieces) = (max_bytes as u64, self.takes_pieces.then_some(after));
        self.link
            .send(&Notification::WantState { wanted, max_bytes, cast, pieces }, Urgency::Urgent);
    }

    /// Has it cut the agreed state short, if it can.
    pub(super) fn stop_upload(&mut self) {
        if self.owes_snapshot && self.takes_pieces {
            self.link.send(&Notification::StopUpload, Urgency::Urgent);
        }
    }

    /// Notes that the end of a state has come.
    pub(super) fn receive_state(&mut self, wanted: Wanted) {
        self.states_owed = self.states_owed.saturating_sub(1);
        self.owes_snapshot &= wanted != Wanted::Agreed;
        if self.states_owed == 0 {
            self.link.reset_max_bulk_frame();
        }
    }

    pub(super) fn owes_state(&self) -> bool {
        self.states_owed > 0
    }

    /// Whether it can be asked for the agreed state. Its pieces would overtake those of evidence.
    pub(super) fn can_donate(&self) -> bool {
        !self.owes_snapshot && (self.takes_pieces || !self.owes_state())
    }

    pub(super) fn is_parting(&self) -> bool {
        self.parting.is_some()
    }

    /// Whether something large is still waiting to be sent to it.
    pub(super) fn is_busy(&self) -> bool {
        self.link.bulk_backlog() > 0
    }

    fn dismiss(&mut self, farewell: Option<Farewell>) {
        let lost = Farewell::Removed { presence: Presence::Evicted(Offence::LostVotes) };
        if self.owes_state() && farewell.as_ref() == Some(&lost) {
            (self.kind, self.cursor) = (PeerKind::Refused, None);
            self.parting = Some((lost, self.link.heard_at() + PARTING_TIME));
        } else {
            self.link.close(farewell);
        }
    }

    fn part_if_due(&mut self, now: Duration) {
        if let Some((farewell, _)) = self.parting.take_if(|it| now >= it.1 || self.states_owed == 0)
        {
            self.link.close(Some(farewell));
        }
    }

    pub(super) fn watch_transfers(&mut self, now: Duration) {
        self.part_if_due(now);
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
            peer.dismiss(farewell);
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

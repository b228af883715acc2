//! A room: one match as its relay sees it. It runs no game code.
//!
//! Datagrams and the time go in; [`Room::poll`] says what to store, send and close. The work is
//! split by subject: `admission` seats newcomers, `sealing` dates commands and makes ticks final,
//! `pacing` starts and stops the clock, `seating` follows who is there, `voting` compares hashes,
//! `conduct` removes offenders, `donation` and `inquiry` fetch states, `delivery` feeds the log to
//! its readers, and `restore` takes a room up from its files.

mod admission;
mod clock;
mod conduct;
mod delivery;
mod donation;
mod inquiry;
mod member;
mod output;
mod pacing;
mod peer;
mod poll;
mod requests;
mod restore;
mod sealing;
mod seating;
mod voting;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

pub use output::{Output, RoomStats};

use self::clock::Clock;
use self::donation::Donations;
use self::inquiry::Inquiries;
use self::member::{Member, MemberId, SeatRecord};
use self::peer::Peer;
use self::voting::Votes;
use crate::log::{Entry, Log};
use crate::terms::within;
use crate::wire::Phase;
use crate::{ConnectionId, Header, InvalidTerms, MatchResult, Tick};
use crate::{Quotas, limits};

/// Timeouts are looked at no more often than this, so that a packet costs little.
const UPKEEP_MIN_GAP: Duration = Duration::from_millis(50);
/// A room that nothing else wakes looks at its timeouts this often.
const UPKEEP_MAX_GAP: Duration = Duration::from_millis(250);

/// One match: its log, its clock and its connections.
#[derive(Debug)]
pub struct Room {
    name: String,
    header: Header,
    quotas: Quotas,
    stage: Stage,
    /// The latest time that the room has been told.
    now: Duration,
    upkept_at: Duration,
    clock: Clock,

    log: Log,
    /// How much of the log has been handed out to be stored.
    recorded: usize,
    /// The last tick that is final. The log says so only once a packet is leaving anyway.
    sealed: Tick,
    logged_seal: Tick,

    seats: Vec<SeatRecord>,
    members: BTreeMap<MemberId, Member>,
    next_member: MemberId,
    seating_changed: bool,
    peers: Vec<Peer>,

    votes: Votes,
    donations: Donations,
    inquiries: Inquiries,

    /// Rare outputs. Each kind comes a bounded number of times.
    pending: VecDeque<Output<'static>>,
    stats: RoomStats,
    /// Holds the frame being read, or the datagram being written.
    scratch: Vec<u8>,
}

#[derive(Debug)]
enum Stage {
    Lobby {
        since: Duration,
    },
    Playing,
    /// Players can still come back for the result, and states can still be fetched.
    Ended {
        at: Duration,
        result: MatchResult,
    },
    Closed {
        result: Option<MatchResult>,
    },
}

impl Room {
    /// A room that waits for its players.
    pub fn new(
        now: Duration,
        name: impl Into<String>,
        header: Header,
        quotas: Quotas,
    ) -> Result<Self, InvalidTerms> {
        header.validate()?;
        let first = header.first_tick();
        within("the number of ticks to play", header.last_tick().since(first), 1..=u32::MAX)?;
        Ok(Self {
            name: name.into(),
            quotas,
            stage: Stage::Lobby { since: now },
            now,
            upkept_at: now,
            clock: Clock::new(header.rate().time_of(first)),
            log: Log::default(),
            recorded: 0,
            sealed: first,
            logged_seal: first,
            seats: vec![SeatRecord::default(); header.setup.player_count()],
            members: BTreeMap::new(),
            next_member: MemberId::default(),
            seating_changed: false,
            peers: Vec::new(),
            votes: Votes::new(&header),
            donations: Donations::default(),
            inquiries: Inquiries::default(),
            pending: VecDeque::new(),
            stats: RoomStats::default(),
            scratch: Vec::new(),
            header,
        })
    }

    /// Takes a datagram. One that is malformed is dropped and counted.
    pub fn handle_datagram(&mut self, now: Duration, from: ConnectionId, datagram: &[u8]) {
        self.advance(now);
        let Some(peer) = self.peers.iter().position(|peer| peer.id == from) else { return };
        if self.peers[peer].link.handle_datagram(self.now, datagram).is_err() {
            self.stats.malformed += 1;
        } else if !self.peers[peer].link.is_closing() {
            self.hear(peer);
            self.read_requests(peer);
            self.seal();
        }
    }

    /// Forgets a connection that the transport has lost. Its player keeps the seat.
    pub fn handle_disconnect(&mut self, id: ConnectionId) {
        self.peers.retain(|peer| peer.id != id);
    }

    /// The next thing to do. Call it until it is `None`, after every other call and when it is due.
    ///
    /// What must be stored always comes before the datagrams that reveal it.
    pub fn poll(&mut self, now: Duration) -> Option<Output<'_>> {
        self.advance(now);
        let sender = self.next_sender();

        if std::mem::take(&mut self.seating_changed) {
            return Some(Output::Seating(self.encode_seating()));
        }
        if self.recorded < self.log.len() {
            let start = std::mem::replace(&mut self.recorded, self.log.len());
            return Some(Output::Record(&self.log.bytes()[start..]));
        }
        if let Some(output) = self.pending.pop_front() {
            return Some(output);
        }

        let sender = sender?;
        if self.peers[sender].link.is_closed() {
            return Some(Output::Close(self.peers.remove(sender).id));
        }
        let reading = self.clock_reading(&self.peers[sender]);
        let peer = &mut self.peers[sender];
        peer.link.poll_transmit(self.now, Some(reading), &mut self.scratch);
        Some(Output::Transmit { to: peer.id, datagram: &self.scratch })
    }

    /// When [`poll`](Self::poll) is next due.
    pub fn due_at(&self) -> Duration {
        let peers = self.peers.iter().map(|peer| peer.link.due_at());
        peers.fold(self.upkept_at + UPKEEP_MAX_GAP, Duration::min)
    }

    fn advance(&mut self, now: Duration) {
        if now <= self.now {
            return;
        }
        let elapsed = now - std::mem::replace(&mut self.now, now);
        self.run_clock(elapsed);
        self.seal();
        if now >= self.upkept_at + UPKEEP_MIN_GAP {
            self.upkept_at = now;
            self.upkeep();
        }
    }

    fn upkeep(&mut self) {
        for peer in 0..self.peers.len() {
            if self.now > self.peers[peer].link.heard_at() + limits::CONNECTION_IDLE {
                self.peers[peer].link.close(None);
            }
            // Requests that had to wait for their budget.
            self.read_requests(peer);
        }
        self.watch_members();
        self.watch_pause();
        self.watch_votes();
        self.watch_donations();
        self.watch_inquiry();
        self.watch_closing();
        self.seal();
    }

    /// Appends to the log, behind the seal that it was dated against. Returns the entry's size.
    fn append(&mut self, entry: &Entry<'_>) -> usize {
        self.log_seal();
        self.log.append(entry)
    }

    fn log_seal(&mut self) {
        if self.logged_seal < self.sealed {
            self.logged_seal = self.sealed;
            self.log.append(&Entry::Seal { tick: self.sealed });
        }
    }

    fn is_playing(&self) -> bool {
        matches!(self.stage, Stage::Playing)
    }

    /// The room's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The terms of the match.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The bounds that its operator chose.
    pub fn quotas(&self) -> Quotas {
        self.quotas
    }

    /// The whole log so far.
    pub fn log(&self) -> &[u8] {
        self.log.bytes()
    }

    /// The last tick that is final.
    pub fn sealed(&self) -> Tick {
        self.sealed
    }

    /// Whether the clock runs, and if not, why.
    pub fn phase(&self) -> Phase {
        match self.stage {
            Stage::Lobby { .. } | Stage::Closed { result: None } => {
                Phase::Lobby { missing: self.missing_seats() }
            }
            _ => self.clock.phase(),
        }
    }

    /// How the match ended, once it has.
    pub fn result(&self) -> Option<&MatchResult> {
        match &self.stage {
            Stage::Ended { result, .. } | Stage::Closed { result: Some(result) } => Some(result),
            _ => None,
        }
    }

    /// Whether the room has nothing more to do, and can be dropped.
    pub fn is_closed(&self) -> bool {
        matches!(self.stage, Stage::Closed { .. }) && self.peers.is_empty()
    }

    /// What has happened so far.
    pub fn stats(&self) -> &RoomStats {
        &self.stats
    }
}

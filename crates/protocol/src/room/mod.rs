//! A room: one match as its relay sees it. It runs no game code.
//!
//! Datagrams and the time go in; [`Room::poll`] says what to store, send and close. The state is in
//! parts, which do not call each other:
//!
//! | Part | Owns |
//! |---|---|
//! | `lobby` | The revisions of the terms before the start, and the bans |
//! | `clock`, `governor` | The match's time, and why it stands; its speed |
//! | `sequencer` | The log, its seal, each seat's share of it, and the `eliminations` that it shows |
//! | `roster` | Who holds which seats, and their allowances |
//! | `peers` | The connections |
//! | `server_commands` | The keys of a backend's commands |
//! | `voting` | Ballots, strikes and the referee's timer |
//! | `transfers` | States on their way: snapshots, and evidence for reports |
//! | `ending` | Whether the match is over, and how |
//!
//! The last three are state machines that answer with what should happen. The other modules are the
//! room's own work, which is to carry input to the parts and apply their answers: `admission`,
//! `seat_choice` and `requests` read what clients say, `starting` leads up to the first tick, `pacing`
//! and `attendance` act on the time, `judging` applies verdicts and ends, `post_game` leads to a
//! rematch or the close, `delivery`, `briefing`, `timing` and `chat` send, and `restore` takes a
//! room up from its files.

mod admission;
mod attendance;
mod briefing;
mod chat;
mod clock;
mod delivery;
mod eliminations;
mod ending;
mod governor;
mod judging;
mod lobby;
mod output;
mod pacing;
mod pass;
mod peers;
mod post_game;
mod requests;
mod restore;
mod returnees;
mod roster;
mod seat_choice;
mod sequencer;
mod server_commands;
mod starting;
mod timing;
mod transfers;
mod voting;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

pub use output::{Output, RoomStats};
pub use pass::Pass;
pub use returnees::Returnees;
pub use server_commands::{Receipt, ServerCommandError};

use self::briefing::Briefing;
use self::clock::Clock;
use self::ending::EndOfMatch;
use self::governor::Governor;
use self::lobby::Lobby;
use self::peers::Peers;
use self::restore::Checkpoint;
use self::roster::Roster;
use self::sequencer::Sequencer;
use self::server_commands::ServerCommands;
use self::transfers::{Evidence, Snapshots};
use self::voting::Voting;
use crate::terms::within;
use crate::wire::{Device, Phase, Secret, SharedDelay};
use crate::{ConnectionId, Header, InvalidTerms, MatchResult, PlayerId, PlayerSet, Tick};
use crate::{Quotas, Refusal, Speed, Throttle, limits};

/// Timeouts are looked at no more often than this, so that a packet costs little.
const UPKEEP_MIN_GAP: Duration = Duration::from_millis(50);
/// A room that nothing else wakes looks at its timeouts this often.
const UPKEEP_MAX_GAP: Duration = Duration::from_millis(250);
/// A longer gap means that the relay itself was held up, and the rest counts against no player.
const LONGEST_GAP: Duration = Duration::from_secs(1);

/// One match: its log, its clock and its connections.
#[derive(Debug)]
pub struct Room {
    name: String,
    header: Header,
    quotas: Quotas,
    stage: Stage,
    /// How many rematches have led to this match.
    round: u32,
    /// When its players agreed on a rematch, which has a room of its own.
    rematched_at: Option<Duration>,
    /// The stored log begins with other terms than those that the match has started on.
    has_unstored_terms: bool,
    /// The latest time that the room has been told.
    now: Duration,
    /// The relay's time and the clock's running time at the last upkeep.
    upkept_at: (Duration, Duration),

    lobby: Lobby,
    clock: Clock,
    governor: Governor,
    sequencer: Sequencer,
    roster: Roster,
    peers: Peers,
    voting: Voting,
    snapshots: Snapshots,
    evidence: Evidence,
    end: EndOfMatch,
    server_commands: ServerCommands,
    checkpoint: Checkpoint,
    briefing: Briefing,
    spectator_chat: Throttle,
    /// The players' input delay, if they share one, and when it last changed.
    shared_delay: (SharedDelay, Duration),
    /// The secrets of the latest spectators and referees, who may come back.
    onlookers: VecDeque<Secret>,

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
        /// What everyone is told.
        refusal: Refusal,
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
        Ok(Self::with_valid_terms(now, name.into(), header, quotas))
    }

    fn with_valid_terms(now: Duration, name: String, header: Header, quotas: Quotas) -> Self {
        Self {
            name,
            quotas,
            stage: Stage::Lobby { since: now },
            round: 0,
            rematched_at: None,
            has_unstored_terms: false,
            now,
            upkept_at: (now, Duration::ZERO),
            lobby: Lobby::new(header.setup.clone()),
            clock: Clock::new(header.rate().time_of(header.first_tick()), Speed::NORMAL),
            governor: Governor::default(),
            sequencer: Sequencer::new(&header, quotas.log_bytes),
            roster: Roster::new(&header),
            peers: Peers::default(),
            voting: Voting::new(&header),
            snapshots: Snapshots::default(),
            evidence: Evidence::default(),
            end: EndOfMatch::new(&header),
            server_commands: ServerCommands::default(),
            checkpoint: Checkpoint::default(),
            briefing: Briefing::default(),
            spectator_chat: Throttle::default(),
            shared_delay: Default::default(),
            onlookers: VecDeque::new(),
            pending: VecDeque::new(),
            stats: RoomStats::default(),
            scratch: Vec::new(),
            header,
        }
    }

    /// Takes a datagram. One that is malformed is dropped and counted.
    pub fn handle_datagram(&mut self, now: Duration, from: ConnectionId, datagram: &[u8]) {
        self.advance(now);
        let Some(peer) = self.peers.position(from) else { return };
        if self.peers[peer].link.handle_datagram(self.now, datagram).is_err() {
            self.stats.malformed += 1;
        } else if self.peers[peer].is_open() {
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

        if std::mem::take(&mut self.has_unstored_terms) {
            return Some(Output::Terms);
        }
        if let Some(seating) = self.take_seating() {
            return Some(Output::Seating(seating));
        }
        if self.sequencer.has_unrecorded() {
            return Some(Output::Record(self.sequencer.take_unrecorded()));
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
        peers.fold(self.upkept_at.0 + UPKEEP_MAX_GAP, Duration::min)
    }

    fn advance(&mut self, now: Duration) {
        if now <= self.now {
            return;
        }
        let elapsed = now - std::mem::replace(&mut self.now, now);
        self.run_clock(elapsed);
        self.seal();
        self.watch_hiccups();
        if now >= self.upkept_at.0 + UPKEEP_MIN_GAP {
            let running_time = self.clock.running_time();
            let (_, before) = std::mem::replace(&mut self.upkept_at, (now, running_time));
            self.upkeep(running_time.saturating_sub(before).min(LONGEST_GAP));
        }
    }

    /// Acts on every timeout. `played` is for how long the match's clock has run since the last time.
    fn upkeep(&mut self, played: Duration) {
        for peer in 0..self.peers.len() {
            if self.now > self.peers[peer].link.heard_at() + limits::CONNECTION_IDLE {
                self.peers[peer].link.close(None);
            }
            self.peers[peer].watch_transfers(self.now);
            // Requests that had to wait for their budget.
            self.read_requests(peer);
        }
        self.watch_members(played);
        self.start_if_due();
        self.watch_pause();
        self.watch_votes(played);
        self.pass_on_telemetry();
        self.share_delay();
        self.move_snapshots();
        self.finish_report(false);
        self.watch_post_game();
        self.watch_closing();
        self.seal();
        self.checkpoint.watch(self.now);
        self.briefing.watch(self.now, self.is_in_lobby() || self.is_post_game());
    }

    fn is_playing(&self) -> bool {
        matches!(self.stage, Stage::Playing)
    }

    fn is_in_lobby(&self) -> bool {
        matches!(self.stage, Stage::Lobby { .. })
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
        self.sequencer.log().bytes()
    }

    /// The whole log so far, with no copy made. An entry that is added while this is held makes one.
    pub fn shared_log(&self) -> Arc<Vec<u8>> {
        self.sequencer.log().shared()
    }

    /// The last tick that is final.
    pub fn sealed(&self) -> Tick {
        self.sequencer.sealed()
    }

    /// The seats and the device of each player who holds any.
    pub fn players(&self) -> impl Iterator<Item = (PlayerSet, &Device)> {
        self.roster.holders().map(|(_, member)| (member.seats, &member.device))
    }

    /// How many rematches have led to its match.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// The account of whoever holds a seat, or held it last.
    pub fn subject_of(&self, seat: PlayerId) -> Option<&str> {
        let (_, member) = self.roster.members().rfind(|(_, member)| member.seats.contains(seat))?;
        member.profile.subject.as_deref()
    }

    /// Whether the clock runs, and if not, why.
    pub fn phase(&self) -> Phase {
        match self.stage {
            Stage::Lobby { .. } | Stage::Closed { result: None, .. } => {
                Phase::Lobby { missing: self.missing_seats() }
            }
            _ => self.clock.phase(),
        }
    }

    /// How the match ended, once it has.
    pub fn result(&self) -> Option<&MatchResult> {
        match &self.stage {
            Stage::Ended { result, .. } | Stage::Closed { result: Some(result), .. } => {
                Some(result)
            }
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

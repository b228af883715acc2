//! The client: a timeline, the log, a clock and a vote, with no socket and no clock of its own.

mod absences;
mod agreement;
mod cadence;
mod clock;
mod connection;
mod delay;
mod direct;
mod hosting;
mod join;
mod lateness;
mod lobby;
mod misconduct;
mod offline;
mod outbox;
mod pacing;
mod packing;
mod peers;
mod play;
mod presences;
mod receive;
mod requests;
mod room_view;
mod saved;
mod stats;
mod status;
mod transport;
mod two_states;
mod uploads;

use std::sync::Arc;
use std::time::Duration;

pub use connection::Action;
pub use hosting::{Guest, Host};
pub use join::{InputDelay, Join};
pub use offline::{Checkpoint, Offline, Recording, Training};
pub use peers::PeerStats;
pub use saved::Save;
pub use stats::Stats;
pub use status::{Failure, Notice, Status, SubmitError};
use tickloom_protocol::pieces::Unpacker;
use tickloom_protocol::wire::{Hello, Role};
use tickloom_protocol::{Header, Throttle};

use self::absences::Absences;
use self::clock::MatchClock;
use self::connection::Connection;
use self::direct::Direct;
use self::join::Options;
use self::outbox::Outbox;
use self::pacing::Pacing;
use self::peers::Peers;
use self::play::Play;
use self::room_view::RoomView;
use self::uploads::Uploads;
use crate::Clock;
use crate::game::{Simulation, Viewer, command};
use crate::timeline::{Event, Tampering};
use crate::worker::Worker;
use crate::{Game, MatchResult, PlayerId, PlayerSet, Presence, Rules, Secret, Setup};
use crate::{RefusalReason, StartError, Tick, limits, state};

/// One machine's part in a match, as a player, a spectator or a referee.
///
/// A frame is [`submit`](Self::submit), [`update`](Self::update), and drawing
/// [`state`](Self::state). The client does the saving, restoring, pacing, voting, healing and
/// reconnecting. Games get one from `tickloom_net::Session` or from [`Offline`].
pub struct Client<G: Game> {
    game: Arc<G>,
    options: Options,
    connection: Connection,
    clock: MatchClock,
    pacing: Pacing,
    outbox: Outbox,
    players: PlayerSet,
    room: RoomView,
    peers: Peers,
    absences: Absences,
    direct: Direct,
    /// The match and its first state, while a later state to start from is awaited.
    unstarted: Option<(Simulation<G>, G::State)>,
    play: Option<Play<G>>,
    viewer: Option<Arc<dyn Viewer<G>>>,
    worker: Option<Worker>,
    status: Status,
    notices: Vec<Notice>,
    uploads: Uploads,
    /// The pieces of a snapshot so far. They outlast a connection.
    download: Unpacker,
    goodbye_sent: bool,
    has_spent_allowance: bool,
    requests: Throttle,
    now: Duration,
    /// The counts that no other part keeps.
    traffic: Stats,
    buffer: Vec<u8>,
}

impl<G: Game> Client<G> {
    /// A client that is still to connect. `secret` must be random, or the one from before a restart.
    pub fn new(game: impl Into<Arc<G>>, join: Join, secret: Secret) -> Result<Self, StartError> {
        let (game, options) = (game.into(), join.options);
        let hello = join.into_hello(&game.info(), secret)?;
        lobby::check_proposal(&*game, &hello)?;
        Ok(Self::with_hello(game, options, hello))
    }

    fn with_hello(game: Arc<G>, options: Options, hello: Hello) -> Self {
        Self {
            game,
            options,
            connection: Connection::new(hello),
            clock: MatchClock::default(),
            pacing: Pacing::default(),
            outbox: Outbox::default(),
            players: PlayerSet::EMPTY,
            room: RoomView::default(),
            peers: Peers::default(),
            absences: Absences::default(),
            direct: Direct::default(),
            unstarted: None,
            play: None,
            viewer: None,
            worker: None,
            status: Status::Joining,
            notices: Vec::new(),
            uploads: Uploads::default(),
            download: Unpacker::default(),
            goodbye_sent: false,
            has_spent_allowance: false,
            requests: Throttle::default(),
            now: Duration::ZERO,
            traffic: Stats::default(),
            buffer: Vec::new(),
        }
    }

    /// Gives a command for this client's first seat. It shows on the next tick, and lands exactly
    /// once, even if it is given before the match starts or while the link is down.
    #[doc(alias = "add_local_input")]
    pub fn submit(&mut self, command: G::Command) -> Result<(), SubmitError> {
        self.submit_encoded(None, |bytes| command::encode(&command, bytes))
    }

    /// Gives a command for one of this client's seats.
    pub fn submit_as(&mut self, player: PlayerId, command: G::Command) -> Result<(), SubmitError> {
        self.submit_encoded(Some(player), |bytes| command::encode(&command, bytes))
    }

    /// Gives a command that is encoded already, for one of this client's seats or for its first.
    /// Bytes after the command travel, and are ignored.
    pub fn submit_bytes(
        &mut self,
        player: Option<PlayerId>,
        command: &[u8],
    ) -> Result<(), SubmitError> {
        self.submit_encoded(player, |bytes| {
            bytes.extend_from_slice(command);
            Ok(())
        })
    }

    fn submit_encoded(
        &mut self,
        player: Option<PlayerId>,
        encode: impl FnOnce(&mut Vec<u8>) -> Result<(), String>,
    ) -> Result<(), SubmitError> {
        self.check_seat(player)?;
        let mut bytes = self.outbox.buffer();
        encode(&mut bytes).map_err(SubmitError::Encoding)?;
        self.outbox.give(player, bytes)?;
        self.traffic.commands_sent += 1;
        Ok(())
    }

    fn check_seat(&self, player: Option<PlayerId>) -> Result<(), SubmitError> {
        let is_player = matches!(self.connection.hello.role, Role::Player { .. });
        if self.status.is_over() {
            Err(SubmitError::Over)
        } else if is_player && player.is_none_or(|player| self.players.contains(player)) {
            Ok(())
        } else {
            Err(SubmitError::NoSeat)
        }
    }

    /// Reads what has arrived, corrects wrong predictions, and runs the game up to the present.
    /// Call it once a frame, at any frame rate.
    #[doc(alias = "advance_frame")]
    pub fn update(&mut self, mut clock: impl Clock) {
        let now = clock.now().max(self.now);
        let elapsed = now - std::mem::replace(&mut self.now, now);
        self.notices.clear();
        if let Some(play) = &mut self.play {
            play.begin_update(elapsed);
        }
        if let Err(failure) = self.receive(self.now) {
            self.fail(failure);
        }
        self.watch_relay(elapsed);
        self.watch_absences(elapsed);
        if !self.status.is_over() {
            self.keep_pace(self.now, clock);
        }
        self.upload_states(elapsed);
        self.play.iter_mut().for_each(|play| play.timeline.lend());
        self.report_readiness();
        self.report_telemetry();
        if self.status.is_over() {
            self.say_goodbye();
        }
    }

    fn fail(&mut self, failure: Failure) {
        // A client that cannot play the match gives its seat back.
        let is_seated_in_vain = match &failure {
            Failure::Start(_) => true,
            Failure::Refused(refusal) => {
                refusal.reason() == RefusalReason::Feature && self.connection.is_welcomed
            }
            _ => false,
        };
        if !is_seated_in_vain {
            self.connection.close();
        }
        if !self.status.is_over() {
            self.status = Status::Failed(failure);
        }
    }

    /// The state to draw, once the client is in a room and past its lobby. It is a prediction until
    /// the match has ended.
    pub fn state(&self) -> Option<&G::State> {
        self.play.as_ref().map(|play| play.timeline.state())
    }

    /// The tick of [`state`](Self::state). It never goes back, so after the end of the match it may
    /// be a little past the [final one](Self::final_hash).
    #[doc(alias = "current_frame")]
    pub fn tick(&self) -> Tick {
        self.play.as_ref().map_or(Tick::ZERO, |play| play.timeline.tick())
    }

    /// The tick that this client began with. It delivers the events of all later ones.
    pub(crate) fn first_tick(&self) -> Tick {
        self.play.as_ref().map_or(Tick::ZERO, Play::first_tick)
    }

    /// How far the match's clock is on its way to the next tick, from 0 to 1. Draw this far between
    /// the previous state and the present one.
    #[doc(alias("alpha", "interpolation"))]
    pub fn fraction(&self) -> f32 {
        let Some(rate) = self.play.as_ref().map(|play| play.header().rate()) else { return 0.0 };
        if let Some(cadence) = &self.pacing.cadence {
            return cadence.fraction(self.tick());
        }
        let past = self.clock.time().saturating_sub(rate.time_of(self.tick()));
        (past.as_secs_f32() * rate.0 as f32).min(1.0)
    }

    /// The last tick that no correction can change any more.
    #[doc(alias = "confirmed_frame")]
    pub fn confirmed_tick(&self) -> Tick {
        self.play.as_ref().map_or(Tick::ZERO, |play| play.timeline.confirmed())
    }

    /// Where the client stands, as of the last update.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// Whether the relay has been heard lately. The client reconnects by itself.
    pub fn is_connected(&self) -> bool {
        let heard_at = self.connection.link().map(|link| link.heard_at());
        self.connection.is_welcomed && heard_at.is_some_and(|at| self.now < at + limits::AWAY_AFTER)
    }

    /// The events of the last update, in the order in which they became known.
    pub fn events(&self) -> &[Event<G::Event>] {
        self.play.as_ref().map_or(&[], |play| play.timeline.events())
    }

    /// What else the last update learned: comings and goings, chat, desyncs.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// This client's first seat, once it has one.
    pub fn player(&self) -> Option<PlayerId> {
        self.players.first()
    }

    /// All this client's seats.
    #[doc(alias = "local_player_handles")]
    pub fn players(&self) -> PlayerSet {
        self.players
    }

    /// The room's name, once it is known.
    pub fn room(&self) -> Option<&str> {
        self.connection.hello.room.as_deref()
    }

    fn header(&self) -> Option<&Header> {
        self.play.as_ref().map(Play::header).or(self.room.open_terms.as_ref())
    }

    /// What the match starts from, once the client is in a room. In a lobby it can still change.
    pub fn setup(&self) -> Option<&Setup> {
        self.header().map(|header| &header.setup)
    }

    /// The room's rules, once the client is in one.
    pub fn rules(&self) -> Option<&Rules> {
        self.header().map(|header| &header.rules)
    }

    /// The key to this client's seats. Store it with the [`room`](Self::room) to resume them after
    /// a restart.
    pub fn secret(&self) -> Secret {
        self.connection.hello.secret
    }

    /// How the match ended, once the status is [`Status::Ended`].
    pub fn result(&self) -> Option<&MatchResult> {
        self.play.as_ref()?.result.as_ref().filter(|_| self.status == Status::Ended)
    }

    /// The tick and the hash of this client's own final state, once the match has ended.
    pub fn final_hash(&self) -> Option<(Tick, u64)> {
        let play = self.play.as_ref().filter(|_| self.status == Status::Ended)?;
        let tick = play.final_tick()?;
        Some((tick, state::hash(tick, play.timeline.state())))
    }

    /// The bytes that the last update added to the replay file, if [`Join::record`] asked for one.
    pub fn recorded(&self) -> &[u8] {
        self.play.as_ref().filter(|play| play.offset > 0).map_or(&[], Play::recorded)
    }

    /// Changes the input delay, at any time.
    pub fn set_input_delay(&mut self, delay: InputDelay) {
        self.options.input_delay = delay;
    }

    /// Gives up this client's seats, after the commands given so far. Keep updating until
    /// [`is_settled`](Self::is_settled), or the others will wait for the seat hold to run out.
    ///
    /// Before the start it costs nothing, so it also declines a quick match. After the end it leaves
    /// a room that waits for a rematch.
    pub fn quit(&mut self) {
        if self.stays_after_end() {
            (self.room.is_leaving, self.goodbye_sent) = (true, false);
        } else if !self.status.is_over() {
            self.status = Status::Removed(Presence::Quit);
            if self.players.is_empty() && !self.connection.is_welcomed
                || self.connection.hello.role == Role::Spectator
            {
                self.connection.close();
            }
        }
    }

    /// Corrupts this client's simulation, to test what follows: a lost vote, healing, eviction.
    pub fn corrupt(&mut self, tampering: Tampering) {
        if let Some(play) = &mut self.play {
            play.timeline.tamper(tampering, None);
        }
    }

    /// Like [`corrupt`](Self::corrupt), with a change of your own.
    pub fn corrupt_with(
        &mut self,
        tampering: Tampering,
        change: impl Fn(&mut G::State) + Send + Sync + 'static,
    ) {
        if let Some(play) = &mut self.play {
            play.timeline.tamper(tampering, Some(Box::new(change)));
        }
    }
}

impl<G: Game> std::fmt::Debug for Client<G> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Client")
            .field("status", &self.status)
            .field("tick", &self.tick())
            .finish_non_exhaustive()
    }
}

//! A training mode: checkpoints, slow motion, single frames, rewinding, and a dummy.
//!
//! A client's ticks never go back. So going back starts a new client in a new room, from a saved
//! match, and has the two meet before the next frame.

use std::collections::VecDeque;
use std::time::Duration;

use tickloom_protocol::codec::Enclosed;
use tickloom_protocol::wire::{Hello, Wishes};
use tickloom_protocol::{Header, Occupancy, SavedMatch};

use super::dummy::{Dummy, Recording};
use super::{LocalRoom, Offline, ROOM};
use crate::client::join::Options;
use crate::timeline::copy_reusing;
use crate::{Client, Game, PlayerId, PlayerSet, SubmitError, Tick, limits, state};

/// How far back [`Training::rewind`] reaches, unless the game says otherwise.
const REWIND: Duration = Duration::from_secs(10);
/// A dummy's commands are scheduled this far ahead, which is more than a frame and any input delay.
const LOOKAHEAD: Duration = limits::AHEAD;
/// A new client is playing after two updates. This many are allowed for.
const MAX_UPDATES: usize = 8;

const NOT_RUNNING: SubmitError = SubmitError::NotAllowed("the match has not begun, or is over");

/// One frame of a match in [training](Training), to come back to.
pub struct Checkpoint<G: Game> {
    tick: Tick,
    state: G::State,
    occupancy: Occupancy,
    defeated: PlayerSet,
}

impl<G: Game> Checkpoint<G> {
    /// The frame that `client` shows, unless the game has finished by then. It reuses `memory`.
    fn of(client: &Client<G>, memory: Option<Self>) -> Option<Self> {
        let play = client.play.as_ref().filter(|_| client.has_started())?;
        let (tick, (outcome, defeated)) = (client.tick(), play.timeline.predicted_result());
        if outcome.is_some() || tick >= play.last_tick() || client.status().is_over() {
            return None;
        }
        let state = copy_reusing(memory.map(|it| it.state), play.timeline.state());
        let defeated = defeated.union(play.defeats.through(tick));
        Some(Self { tick, state, occupancy: play.presences.occupancy_at(tick), defeated })
    }

    /// Its tick.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// Its state.
    pub fn state(&self) -> &G::State {
        &self.state
    }
}

impl<G: Game> std::fmt::Debug for Checkpoint<G> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Checkpoint").field("tick", &self.tick).finish_non_exhaustive()
    }
}

/// What a match in training keeps between frames.
pub(super) struct Drill<G: Game> {
    speed: u32,
    /// The single frames that are still to be run.
    steps: u32,
    /// The frames that were drawn, oldest first.
    history: VecDeque<Checkpoint<G>>,
    history_ticks: u32,
    /// The seat that is being recorded, and the tick after which that began.
    recording: Option<(PlayerId, Tick)>,
    dummy: Option<Dummy>,
}

impl<G: Game> Drill<G> {
    /// Returns how far the match's time moves in a frame of this length.
    pub(super) fn begin_frame(&mut self, elapsed: Duration, client: &mut Client<G>) -> Duration {
        let Some(rate) = client.header().map(Header::rate).filter(|_| client.has_started()) else {
            return elapsed;
        };
        if let Some(dummy) = &mut self.dummy {
            dummy.give_through(client.tick() + rate.ticks_in(LOOKAHEAD), &mut client.outbox);
        }
        // The vote on the last tick needs time to pass.
        let has_finished = client.timeline().is_some_and(|it| it.predicted_result().0.is_some());
        let is_frozen = self.speed == 0 && !has_finished;
        let steps = std::mem::take(&mut self.steps);
        client.pacing.pinned = is_frozen.then(|| client.tick() + steps);
        match self.speed {
            _ if is_frozen => rate.period() * steps,
            0 => elapsed,
            speed => elapsed * speed / 100,
        }
    }

    pub(super) fn end_frame(&mut self, client: &Client<G>) {
        if self.history.back().is_none_or(|last| last.tick < client.tick())
            && !client.status().is_over()
        {
            let oldest =
                self.history.pop_front_if(|it| it.tick + self.history_ticks < client.tick());
            self.history.extend(Checkpoint::of(client, oldest));
            while self
                .history
                .pop_front_if(|it| it.tick + self.history_ticks < client.tick())
                .is_some()
            {}
        }
    }
}

/// The controls of a training mode, from [`Offline::training`]. The frame loop stays the same.
///
/// Going back forgets the commands that have not taken effect yet, and ends a
/// [replay](crate::Join::record) or a [recording](Self::start_recording) that is being made. A game
/// that submits only changes of the buttons must submit them anew. The
/// [view](Client::set_view) and the [second thread](Client::set_second_thread) are dropped, since a
/// checkpoint must be exact.
pub struct Training<'a, G: Game> {
    offline: &'a mut Offline<G>,
}

impl<'a, G: Game> Training<'a, G> {
    pub(super) fn new(offline: &'a mut Offline<G>) -> Self {
        let client = &mut offline.room.client;
        if offline.drill.is_none() {
            client.set_viewer(None);
            let mut drill = Drill {
                speed: 100,
                steps: 0,
                history: VecDeque::new(),
                history_ticks: offline.room.relay.room().header().rate().ticks_in(REWIND),
                recording: None,
                dummy: None,
            };
            drill.end_frame(client);
            offline.drill = Some(Box::new(drill));
        }
        Self { offline }
    }

    fn drill(&mut self) -> &mut Drill<G> {
        self.offline.drill.as_mut().expect("`new` has made it")
    }

    /// The frame that is on the screen. There is none before the match has begun, or after its end.
    pub fn save(&self) -> Option<Checkpoint<G>> {
        Checkpoint::of(&self.offline.room.client, None)
    }

    /// Goes to a frame that was saved in this match, even after its end. It is the
    /// [state](Client::state) at once. A dummy starts again from its beginning.
    pub fn load(&mut self, checkpoint: &Checkpoint<G>) -> Result<(), SubmitError> {
        self.go_to(checkpoint)?;
        let start = self.offline.room.client.pacing.promise;
        let Offline { room, drill: Some(drill), .. } = self.offline else { return Ok(()) };
        drill.history.clear();
        drill.end_frame(&room.client);
        drill.dummy.iter_mut().for_each(|dummy| dummy.go_back(start, true));
        Ok(())
    }

    /// Goes back to the last frame that was drawn at least this many ticks ago, or to the oldest that
    /// is kept. Returns its tick.
    pub fn rewind(&mut self, ticks: u32) -> Result<Tick, SubmitError> {
        let goal = self.offline.tick() - ticks;
        let history = &mut self.drill().history;
        history.truncate(history.partition_point(|frame| frame.tick <= goal).max(1));
        let frame = history.pop_back().ok_or(NOT_RUNNING)?;
        let (tick, outcome) = (frame.tick, self.go_to(&frame));
        let drill = self.drill();
        drill.history.push_back(frame);
        drill.dummy.iter_mut().for_each(|dummy| dummy.go_back(tick, false));
        outcome.map(|()| tick)
    }

    /// Sets how many ticks back [`rewind`](Self::rewind) reaches: 10 seconds' worth by default. Each
    /// takes the memory of one state.
    pub fn set_rewind_limit(&mut self, ticks: u32) {
        self.drill().history_ticks = ticks;
    }

    fn go_to(&mut self, checkpoint: &Checkpoint<G>) -> Result<(), SubmitError> {
        let (old, &Checkpoint { tick, occupancy, defeated, .. }) = (&self.offline.room, checkpoint);
        let (state, seats) = (state::encode(tick, &checkpoint.state), old.client.players);
        let saved =
            SavedMatch { tick, state, defeated, occupancy, saver: seats, ..SavedMatch::default() };
        let mut header = Header { saved: Some(saved), ..old.relay.room().header().clone() };
        (header.rules.lobby, header.rules.load_time) = (false, None);

        let wishes = Enclosed(Wishes { seats, ..Wishes::default() });
        let hello = Hello {
            resume: None,
            proposal: None,
            round: 0,
            wishes,
            ..old.client.connection.hello.clone()
        };
        let options = Options { record: false, uses_lobby: false, ..old.client.options };
        let client = Client::with_hello(old.client.game.clone(), options, hello);
        let room = LocalRoom::new(client, ROOM, header)
            .map_err(|it| SubmitError::Setup(it.to_string()))?;
        let mut next =
            Offline { room, drill: None, updated_at: self.offline.updated_at, now: Duration::ZERO };
        next.room.client.pacing.pinned = Some(tick);
        for _ in 0..MAX_UPDATES {
            next.run(Duration::ZERO);
            if next.has_started() && !next.status().is_over() {
                next.drill = self.offline.drill.take();
                *self.offline = next;
                self.drill().recording = None;
                return Ok(());
            }
        }
        Err(SubmitError::Setup(format!("the checkpoint cannot be played: {}", next.status())))
    }

    /// Runs the match at this share of real time, in percent, up to 400. At 0 it is frozen.
    pub fn set_speed(&mut self, percent: u32) {
        self.drill().speed = percent.min(limits::MAX_SPEED);
    }

    /// What [`set_speed`](Self::set_speed) has set, or 0 after a [`step`](Self::step).
    pub fn speed(&self) -> u32 {
        self.offline.drill.as_ref().map_or(100, |drill| drill.speed)
    }

    /// Freezes the match, and has the next update run one tick, with the commands given so far.
    pub fn step(&mut self) {
        let drill = self.drill();
        (drill.speed, drill.steps) = (0, (drill.steps + 1).min(limits::TICK_RATE));
    }

    /// Begins to record the commands of one of this client's seats.
    pub fn start_recording(&mut self, seat: PlayerId) -> Result<(), SubmitError> {
        self.drill().recording = Some((seat, self.next_open(seat)?));
        Ok(())
    }

    /// Ends the recording that is being made, if one is.
    pub fn stop_recording(&mut self) -> Option<Recording> {
        let (seat, start) = self.drill().recording.take()?;
        let LocalRoom { client, relay, .. } = &self.offline.room;
        Some(Recording::of(relay.room(), seat, start, client.pacing.promise))
    }

    /// Has a dummy in one of this client's seats give the recorded commands, tick for tick and over
    /// and over. It replaces any other dummy.
    pub fn play(&mut self, seat: PlayerId, recording: Recording) -> Result<(), SubmitError> {
        let dummy = Dummy::new(seat, recording, self.next_open(seat)?);
        self.stop_playing();
        self.drill().dummy = Some(dummy);
        Ok(())
    }

    /// Stops the dummy. Its last command stands.
    pub fn stop_playing(&mut self) {
        self.drill().dummy = None;
        self.offline.room.client.outbox.scheduled.clear();
    }

    /// The tick after which a command for `seat` would take effect.
    fn next_open(&self, seat: PlayerId) -> Result<Tick, SubmitError> {
        let client = &self.offline.room.client;
        if !client.has_started() {
            return Err(NOT_RUNNING);
        }
        client.check_seat(Some(seat)).map(|()| client.pacing.promise)
    }
}

impl<G: Game> std::fmt::Debug for Training<'_, G> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Training").field(&self.offline).finish()
    }
}

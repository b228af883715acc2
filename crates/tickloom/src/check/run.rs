//! A game run straight through, with no network, prediction or snapshot.

use std::collections::BTreeMap;
use std::sync::Arc;

use tickloom_protocol::log::Entry;
use tickloom_protocol::{Header, ReplayLog};

use crate::game::{Inputs, Simulation, View};
use crate::{Game, Outcome, PlayerId, PlayerSet, Presence, Preview, Replay, Rules, Setup};
use crate::{StartError, State, Tick, state};

/// A game that is stepped by hand: for its unit tests, and as the truth that a client must equal.
///
/// It never snapshots or rolls back, and it runs commands as they are given, without encoding them.
pub struct Run<G: Game> {
    simulation: Simulation<G>,
    state: G::State,
    tick: Tick,
    next: Inputs<G::Command>,
    /// The number of each seat's next command.
    numbers: BTreeMap<PlayerId, u32>,
    events: Vec<G::Event>,
    outcome: Option<Outcome>,
    defeated: PlayerSet,
}

impl<G: Game> Run<G> {
    /// Starts `game` at tick 0. Nobody joins unless you say so.
    pub fn new(game: impl Into<Arc<G>>, setup: Setup) -> Result<Self, StartError> {
        let game = game.into();
        let header = Header::new(&game.info(), setup);
        Self::from_header(game, header)
    }

    /// Like [`new`](Self::new), under other rules than the game's own, such as a last tick.
    pub fn with_rules(
        game: impl Into<Arc<G>>,
        setup: Setup,
        rules: Rules,
    ) -> Result<Self, StartError> {
        let game = game.into();
        let header = Header { rules, ..Header::new(&game.info(), setup) };
        Self::from_header(game, header)
    }

    /// Starts `game` where `replay` starts: with its setup and rules, and from its saved state if it
    /// has one. None of its commands are given.
    #[doc(hidden)]
    pub fn at_start_of(game: impl Into<Arc<G>>, replay: &Replay) -> Result<Self, StartError> {
        let mut run = Self::from_header(game.into(), replay.header().clone())?;
        // The recording of someone who joined late does not begin with the seats' first commands.
        for entry in replay.entries() {
            if let Entry::Command { player, number, .. } = entry {
                run.numbers.entry(player).or_insert(number);
            }
        }
        Ok(run)
    }

    fn from_header(game: Arc<G>, header: Header) -> Result<Self, StartError> {
        let tick = header.first_tick();
        let (simulation, state) = Simulation::start(game, header)?;
        let (next, events) = (Inputs::new(), Vec::new());
        Ok(Self {
            simulation,
            state,
            tick,
            next,
            numbers: BTreeMap::new(),
            events,
            outcome: None,
            defeated: PlayerSet::EMPTY,
        })
    }

    /// Gives a command for the next tick. Its [name](crate::Step::named_commands) is that of the
    /// seat's next command in a real match.
    pub fn command(&mut self, player: PlayerId, command: G::Command) {
        let number = self.numbers.entry(player).or_default();
        self.next.add_command(player, *number, command);
        *number = number.saturating_add(1);
    }

    /// Gives a [backend's command](crate::Step::server_commands) for the next tick.
    pub fn server_command(&mut self, command: G::Command) {
        self.next.add_server_command(command);
    }

    /// Has a player come or go on the next tick.
    pub fn presence(&mut self, player: PlayerId, presence: Presence) {
        self.next.add_presence(player, presence);
    }

    /// Runs the next tick and returns its events. It does nothing once the game has finished.
    pub fn step(&mut self) -> &[G::Event] {
        self.events.clear();
        if self.outcome.is_none() {
            self.tick = self.tick + 1;
            let result =
                self.simulation.step(&mut self.state, self.tick, &self.next, &mut self.events);
            (self.outcome, self.defeated) = (result.outcome, self.defeated.union(result.defeated));
        }
        self.next.clear();
        &self.events
    }

    /// The tick of [`state`](Self::state).
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The state after the last step.
    pub fn state(&self) -> &G::State {
        &self.state
    }

    /// The state, for a test to arrange.
    pub fn state_mut(&mut self) -> &mut G::State {
        &mut self.state
    }

    /// The hash of the state.
    pub fn hash(&self) -> u64 {
        state::hash(self.tick, &self.state)
    }

    /// The outcome, once the game has finished.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }

    /// The seats that the game has [declared defeated](crate::Step::defeat) so far.
    pub fn defeated(&self) -> PlayerSet {
        self.defeated
    }
}

/// A branch of the match, to try two things from one tick.
impl<G: Game<Command: Clone>> Clone for Run<G> {
    fn clone(&self) -> Self {
        Self {
            simulation: self.simulation.clone(),
            state: self.state.copy(),
            next: self.next.clone(),
            numbers: self.numbers.clone(),
            events: Vec::new(),
            outcome: self.outcome.clone(),
            ..*self
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.simulation = source.simulation.clone();
        self.state.copy_from(&source.state);
        self.next.clone_from(&source.next);
        self.numbers.clone_from(&source.numbers);
        self.outcome.clone_from(&source.outcome);
        (self.tick, self.defeated) = (source.tick, source.defeated);
    }
}

impl<G: Preview> Run<G> {
    /// Runs the next tick as a [preview](Preview) and returns its events, to test how that looks.
    pub fn preview(&mut self, view: G::View) -> &[G::Event] {
        self.events.clear();
        self.tick = self.tick + 1;
        self.simulation.preview(
            &View::<G>(view),
            &mut self.state,
            self.tick,
            &self.next,
            &mut self.events,
        );
        self.next.clear();
        &self.events
    }
}

impl<G: Game> std::fmt::Debug for Run<G> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Run").field("tick", &self.tick).finish_non_exhaustive()
    }
}

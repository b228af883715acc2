//! Plays a recorded match again: forward, backward, and against its stored hashes.

use std::sync::Arc;

use tickloom_protocol::ReplayLog;
use tickloom_protocol::log::{Entry, Verdict};
use tickloom_protocol::ranks_follow_from;

use super::keyframes::Keyframes;
use super::script::Script;
use crate::game::{Inputs, Simulation};
use crate::{
    Ending, Game, MatchResult, Outcome, PlayerSet, Replay, StartError, State, Tick, state,
};

const DEFAULT_KEYFRAME_BYTES: usize = 64 * 1024 * 1024;

/// A replay player.
///
/// It keeps keyframes of the ticks that it has passed, evenly spaced within a memory budget. Once
/// they are built, a seek costs the same anywhere in the match.
///
/// ```no_run
/// # use tickloom::{Game, Replay, Tick, check::Playback};
/// # fn watch(game: impl Game) -> Result<(), Box<dyn std::error::Error>> {
/// let replay = Replay::from_bytes(&std::fs::read("final.tkr")?)?;
/// let mut playback = Playback::new(game, &replay)?;
/// playback.seek(Tick::new(9_000));
/// while playback.step() {
///     // Draw `playback.state()`, and sound `playback.events()`.
/// }
/// # Ok(()) }
/// ```
pub struct Playback<G: Game> {
    simulation: Simulation<G>,
    pub(super) script: Script,
    /// The hashes that votes agreed on, by tick.
    agreed: Vec<(Tick, u64)>,
    result: Option<MatchResult>,
    last_tick: Tick,
    keyframes: Keyframes<G::State>,
    pub(super) state: G::State,
    pub(super) tick: Tick,
    pub(super) inputs: Inputs<G::Command>,
    events: Vec<G::Event>,
    pub(super) outcome: Option<Outcome>,
    /// The defeats that the present tick declared.
    pub(in crate::check) defeated: PlayerSet,
}

/// Where a replay, played again, parts from what its players agreed on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Mismatch {
    /// The state differs. The cause lies on this tick, or after the vote before it.
    #[error("tick {tick}: the state's hash is {found:016x} here and {agreed:016x} in the replay")]
    Hash {
        /// The first tick whose stored hash differs.
        tick: Tick,
        /// The stored hash.
        agreed: u64,
        /// This build's.
        found: u64,
    },
    /// The game finishes here, where the recorded one is known to have gone on.
    #[error("tick {tick}: the game finishes here, but goes on in the replay")]
    FinishedEarly {
        /// The tick on which it finishes.
        tick: Tick,
    },
    /// The final states are equal, but the game names another winner, or does not finish.
    #[error("tick {tick}: the game's outcome here is not the one in the replay")]
    Outcome {
        /// The recorded match's last tick.
        tick: Tick,
    },
}

impl Mismatch {
    /// The first tick that is known to differ.
    pub fn tick(&self) -> Tick {
        let (Self::Hash { tick, .. } | Self::FinishedEarly { tick } | Self::Outcome { tick }) =
            self;
        *tick
    }
}

impl<G: Game> Playback<G> {
    /// Opens `replay` at its first tick. If it is of another game, version or content, the error
    /// says which.
    pub fn new(game: impl Into<Arc<G>>, replay: &Replay) -> Result<Self, StartError> {
        let (simulation, state) = Simulation::start(game.into(), replay.header().clone())?;
        let agreed_hash = |entry| match entry {
            Entry::Verdict { tick, verdict: Verdict::Agreed { hash, .. } } => Some((tick, hash.0)),
            _ => None,
        };
        let mut agreed: Vec<_> = replay.entries().filter_map(agreed_hash).collect();
        agreed.retain(|&(tick, _)| tick <= replay.last_tick());
        agreed.sort_by_key(|&(tick, _)| tick);
        Ok(Self {
            simulation,
            script: Script::new(replay),
            agreed,
            result: replay.result().cloned(),
            last_tick: replay.last_tick(),
            keyframes: Keyframes::new(replay.first_tick(), &state, DEFAULT_KEYFRAME_BYTES),
            state,
            tick: replay.first_tick(),
            inputs: Inputs::new(),
            events: Vec::new(),
            outcome: None,
            defeated: PlayerSet::EMPTY,
        })
    }

    /// Sets the memory for keyframes, 64 MiB by default. Less makes seeks slower. The state at the
    /// first tick is kept in any case.
    #[must_use]
    pub fn with_memory_budget(mut self, bytes: usize) -> Self {
        self.keyframes.set_budget(bytes);
        self
    }

    /// Runs the next tick. Returns false, and changes nothing, once the replay is over or the game
    /// has finished.
    pub fn step(&mut self) -> bool {
        if self.outcome.is_some() || self.tick >= self.last_tick {
            return false;
        }
        self.keyframes.offer(self.tick, &self.state);
        self.script.read(self.tick + 1, &mut self.inputs);
        self.run_next_tick();
        true
    }

    /// Runs the next tick with whatever `inputs` holds.
    pub(super) fn run_next_tick(&mut self) {
        self.tick = self.tick + 1;
        self.events.clear();
        let result =
            self.simulation.step(&mut self.state, self.tick, &self.inputs, &mut self.events);
        (self.outcome, self.defeated) = (result.outcome, result.defeated);
    }

    /// Goes to `tick`, or as near to it as the match reaches.
    pub fn seek(&mut self, tick: Tick) {
        let target = tick.min(self.last_tick);
        if target == self.tick {
            return;
        }
        // The target's own step must run, for its events and its outcome.
        let before = Tick::new(target.get().saturating_sub(1));
        let (keyframe_tick, keyframe) = self.keyframes.at_or_before(before);
        if target < self.tick || keyframe_tick > self.tick {
            self.state.copy_from(keyframe);
            (self.tick, self.outcome) = (keyframe_tick, None);
            self.events.clear();
        }
        while self.tick < target && self.step() {}
    }

    /// Plays the whole match and compares it with every hash that its players agreed on, and with
    /// its result. Returns the number of hashes, and stays on the last tick that it ran.
    pub fn verify(&mut self) -> Result<usize, Mismatch> {
        self.verify_with_progress(|_| {})
    }

    /// Like [`verify`](Self::verify), and tells `progress` each tick that it has reached.
    pub fn verify_with_progress(
        &mut self,
        mut progress: impl FnMut(Tick),
    ) -> Result<usize, Mismatch> {
        let mut run_to = |playback: &mut Self, tick| {
            while playback.tick < tick && playback.step() {
                progress(playback.tick);
            }
            playback.tick == tick
        };
        self.seek(Tick::ZERO);
        for index in 0..self.agreed.len() {
            let (tick, agreed) = self.agreed[index];
            if !run_to(self, tick) {
                return Err(Mismatch::FinishedEarly { tick: self.tick });
            }
            let found = self.hash();
            if found != agreed {
                return Err(Mismatch::Hash { tick, agreed, found });
            }
        }
        let reached_end = run_to(self, self.last_tick);

        let seats = self.simulation.header().setup.player_count();
        // Any other ending is the relay's own decision, and may come after the game's last tick.
        let by_the_game =
            |result: &&MatchResult| matches!(result.ending, Ending::Finished | Ending::TimeLimit);
        match self.result.as_ref().filter(by_the_game) {
            Some(_) if !reached_end => Err(Mismatch::FinishedEarly { tick: self.tick }),
            // A match that runs out of time with its last vote undecided has no outcome.
            Some(result) if result.outcome.is_none() && !self.has_agreed_end() => {
                Ok(self.agreed.len())
            }
            Some(result) if !ranks_follow_from(result, self.outcome.as_ref(), seats) => {
                Err(Mismatch::Outcome { tick: self.tick })
            }
            _ => Ok(self.agreed.len()),
        }
    }

    fn has_agreed_end(&self) -> bool {
        self.agreed.last().is_some_and(|&(tick, _)| tick == self.last_tick)
    }

    /// The tick of [`state`](Self::state).
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The state at the present tick.
    pub fn state(&self) -> &G::State {
        &self.state
    }

    /// The events of the present tick.
    pub fn events(&self) -> &[G::Event] {
        &self.events
    }

    /// The hash of the state.
    pub fn hash(&self) -> u64 {
        state::hash(self.tick, &self.state)
    }

    /// The outcome, if the game finished on the present tick.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }
}

impl<G: Game> std::fmt::Debug for Playback<G> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Playback").field("tick", &self.tick).finish_non_exhaustive()
    }
}

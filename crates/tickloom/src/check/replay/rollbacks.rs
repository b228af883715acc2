//! Plays a log with the rollbacks that a client really made, and holds that to a straight run.
//!
//! The record comes from a stranger. Only ticks that a later rollback undoes get the inputs that it
//! names, and every tick that stands gets the log's. So no record can make a sound game differ.

use std::collections::BTreeSet;
use std::sync::Arc;

use tickloom_protocol::ReplayLog;
use tickloom_protocol::codec::WireError;
use tickloom_protocol::wire::{Rollback, RollbackRecord};

use super::playback::Playback;
use super::script::CommandIndex;
use crate::rerun::{Rerun, Symptom, SyncFault};
use crate::state::{self, Snapshots};
use crate::{Game, Replay, StartError, State, Tick, limits};

/// The most steps that are run only to be undone. Older rollbacks are left out.
const MAX_UNDONE_STEPS: u32 = 100_000;
/// The most ticks that can wait to be undone at once, each of which may need a snapshot.
const MAX_DEPTH: u32 = 2 * limits::PREDICTION_TICKS;

/// What came of a client's rollbacks in this build.
#[derive(Clone, Debug)]
pub struct RollbackRun {
    /// How many were run.
    pub rollbacks: u32,
    /// Whether those are all that the client made in the match, each with all its inputs.
    pub is_whole: bool,
    /// The hash of the state that they led to.
    pub hash: u64,
    /// The first tick that they made differ from the straight run.
    pub fault: Option<SyncFault>,
}

/// Why a client's rollbacks cannot be run.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RollbackError {
    /// The match could not begin.
    #[error(transparent)]
    Start(#[from] StartError),
    /// The record does not decode.
    #[error("their record cannot be read: {0}")]
    Unreadable(#[from] WireError),
    /// No client can have made them in this match.
    #[error("their ticks do not fit the match")]
    Impossible,
}

/// Plays `replay` up to `tick`, with the rollbacks of an encoded [`RollbackRecord`].
pub fn run_rollbacks<G: Game>(
    game: &Arc<G>,
    replay: &Replay,
    record: &[u8],
    tick: Tick,
) -> Result<RollbackRun, RollbackError> {
    let mut record = RollbackRecord::from_bytes(record)?;
    if !is_possible(&record, replay, tick) {
        return Err(RollbackError::Impossible);
    }
    let floors = keep_affordable(&mut record, tick);
    // The runs take turns and do not interleave, or they would share a cache outside the state.
    let open = || Playback::<G>::new(Arc::clone(game), replay).map(|it| it.with_memory_budget(0));
    let first_compared = floors.first().map_or(tick, |&floor| floor).min(record.since);
    let straight = StraightHashes::of(open()?, first_compared, tick);

    let mut run = Run::new(open()?, &record, &straight);
    let undone = record.rollbacks.iter().zip(floors);
    let done = undone.take_while(|&(rollback, floor)| run.mispredict(rollback, floor)).count();
    if done == record.rollbacks.len() {
        run.stand_through(tick);
    }

    let mut fault = None;
    if let Some((tick, wrong)) = &run.first_wrong {
        let mut right = open()?;
        right.seek(*tick);
        let symptom = Symptom::Differs(vec![Rerun::RecordedRollbacks]);
        fault = Some(SyncFault::new(*tick, symptom, state::diff(right.state(), wrong)));
    }
    // A cache outside the state outlives a heal from another client's state, where a record begins.
    let is_from_start = record.is_whole && record.since == replay.first_tick();
    Ok(RollbackRun {
        rollbacks: done as u32,
        is_whole: is_from_start && run.has_all_inputs && done == record.rollbacks.len(),
        hash: run.playback.hash(),
        fault,
    })
}

/// Whether each rollback goes back from a tick that the one before can have led to.
fn is_possible(record: &RollbackRecord, replay: &Replay, tick: Tick) -> bool {
    let start = if record.is_whole { record.since } else { replay.first_tick() };
    let (mut earliest, mut at) = (start, start);
    for &Rollback { from, to, is_heal, .. } in &record.rollbacks {
        if !(at..=replay.header().last_tick()).contains(&from) || !(earliest..=from).contains(&to) {
            return false;
        }
        (earliest, at) = (if is_heal { to } else { earliest }, to);
    }
    start >= replay.first_tick() && (at..=replay.last_tick()).contains(&tick)
}

/// Drops the oldest rollbacks until the others are within the bounds on work and memory. Returns the
/// floor of each that is left: the last tick that neither it nor a later one undoes.
fn keep_affordable(record: &mut RollbackRecord, tick: Tick) -> Vec<Tick> {
    let (mut floors, mut floor, mut steps) = (Vec::new(), tick, 0);
    for (index, &Rollback { from, to, .. }) in record.rollbacks.iter().enumerate().rev() {
        floor = floor.min(to);
        steps = from.since(to).saturating_add(steps);
        if from.since(floor) > MAX_DEPTH || steps > MAX_UNDONE_STEPS {
            (record.since, record.is_whole) = (to, false);
            record.rollbacks.drain(..=index);
            break;
        }
        floors.push(floor);
    }
    floors.reverse();
    floors
}

/// The hashes of a straight run, for consecutive ticks.
struct StraightHashes {
    first: Tick,
    hashes: Vec<u64>,
}

impl StraightHashes {
    fn of<G: Game>(mut playback: Playback<G>, first: Tick, last: Tick) -> Self {
        playback.seek(first);
        let (first, mut hashes) = (playback.tick, vec![playback.hash()]);
        while playback.tick < last && playback.step() {
            hashes.push(playback.hash());
        }
        Self { first, hashes }
    }

    fn at(&self, tick: Tick) -> Option<u64> {
        self.hashes.get(tick.get().checked_sub(self.first.get())? as usize).copied()
    }
}

/// The run that does as the client did.
struct Run<'a, G: Game> {
    playback: Playback<G>,
    commands: CommandIndex,
    straight: &'a StraightHashes,
    snapshots: Snapshots<G::State>,
    /// The ticks that a rollback returns to. No other needs a snapshot.
    targets: BTreeSet<Tick>,
    /// Until the first rollback, the record does not know the inputs up to this tick.
    unknown_through: Tick,
    has_all_inputs: bool,
    first_wrong: Option<(Tick, G::State)>,
}

impl<'a, G: Game> Run<'a, G> {
    fn new(
        mut playback: Playback<G>,
        record: &RollbackRecord,
        straight: &'a StraightHashes,
    ) -> Self {
        if record.is_whole && record.since > playback.tick {
            // The client went on from a copy, in which every `Scratch` is empty.
            playback.seek(record.since);
            playback.state = playback.state.copy();
        }
        let mut run = Self {
            commands: playback.script.index_commands(),
            playback,
            straight,
            snapshots: Snapshots::new(),
            targets: record.rollbacks.iter().map(|rollback| rollback.to).collect(),
            unknown_through: record.since,
            has_all_inputs: true,
            first_wrong: None,
        };
        run.save_if_needed();
        run
    }

    /// Runs up to where `rollback` began, and goes back. Returns `false` if there is no way back,
    /// since the game finished here where the client's went on.
    fn mispredict(&mut self, rollback: &Rollback, floor: Tick) -> bool {
        self.stand_through(floor);
        self.snapshots.forget_before(floor);
        while let Some(tick) = self.next_tick_through(rollback.from) {
            let Playback { script, inputs, .. } = &mut self.playback;
            if tick <= self.unknown_through {
                script.read(tick, inputs);
            } else {
                self.has_all_inputs &=
                    script.read_predicted(tick, &rollback.inputs, &self.commands, inputs);
            }
            self.step();
        }
        self.unknown_through = Tick::ZERO;

        if self.snapshots.tick_at_or_before(rollback.to) != Some(rollback.to) {
            return false;
        }
        self.snapshots.restore(rollback.to, &mut self.playback.state);
        (self.playback.tick, self.playback.outcome) = (rollback.to, None);
        if rollback.is_heal {
            self.playback.state = self.playback.state.copy();
            self.snapshots.clear();
            self.save_if_needed();
        }
        true
    }

    /// Runs ticks that no rollback undoes, and compares them with the straight run.
    fn stand_through(&mut self, last: Tick) {
        while let Some(tick) = self.next_tick_through(last) {
            self.playback.script.read(tick, &mut self.playback.inputs);
            self.step();
            if self.first_wrong.is_none()
                && self.straight.at(tick).is_some_and(|hash| hash != self.playback.hash())
            {
                self.first_wrong = Some((tick, self.playback.state.copy()));
            }
        }
    }

    fn next_tick_through(&self, last: Tick) -> Option<Tick> {
        let Playback { tick, outcome, .. } = &self.playback;
        (*tick < last && outcome.is_none()).then(|| *tick + 1)
    }

    fn step(&mut self) {
        self.playback.run_next_tick();
        self.save_if_needed();
    }

    fn save_if_needed(&mut self) {
        let Playback { tick, state, outcome, .. } = &mut self.playback;
        if outcome.is_none() && self.targets.contains(tick) {
            self.snapshots.save(*tick, state);
        }
    }
}

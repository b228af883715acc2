//! The straight run of a sync test, and the runs that are held to it.

use super::commands::check_stable;
use super::record::{Moment, Output, Record, Turn};
use super::{Rerun, Symptom, SyncFault, SyncPassed};
use crate::game::{Simulation, StepResult, Viewer};
use crate::state::{self, Difference, Snapshots, Value};
use crate::{Game, State, Tick};

/// How many fresh runs must agree with the straight one before a fault is blamed on something
/// else. A small hash container or a coin toss can agree by chance.
const FRESH_RUNS_AFTER_A_FAULT: usize = 8;

type Found<T = ()> = Result<T, SyncFault>;

pub(crate) struct Runs<G: Game> {
    judge: Judge<G>,
    /// Never restored, copied or decoded.
    straight: G::State,
    rolled_back: G::State,
    snapshots: Snapshots<G::State>,
    max_rollback: u32,
    copied: G::State,
    /// The straight run's latest state, through its encoding.
    decoded: G::State,
}

impl<G: Game> Runs<G> {
    /// `first_state` makes the state at `tick`, once for each run.
    pub fn new(
        simulation: Simulation<G>,
        tick: Tick,
        first_state: impl Fn(&Simulation<G>) -> G::State,
        max_rollback: u32,
    ) -> Self {
        let [straight, rolled_back, copied, decoded] =
            std::array::from_fn(|_| first_state(&simulation));
        let nothing = Output { events: Vec::new(), result: StepResult::default() };
        let record =
            Record::new(tick, moment(tick, &straight, Turn::default(), nothing), max_rollback);
        let (judge, snapshots) = (Judge { simulation, record, steps: 0 }, Snapshots::new());
        Self { judge, straight, rolled_back, snapshots, max_rollback, copied, decoded }
    }

    pub fn tick(&self) -> Tick {
        self.judge.record.last_tick()
    }

    pub fn state(&self) -> &G::State {
        &self.straight
    }

    pub fn has_finished(&self) -> bool {
        self.judge.record.at(self.tick()).output.result.outcome.is_some()
    }

    pub fn check_start(&mut self) -> Found {
        let tick = self.tick();
        self.judge.compare(Rerun::Fresh, tick, &self.rolled_back)?;
        self.snapshots.save(tick, &mut self.rolled_back);
        merge(self.check_snapshot(), self.decode_latest()).and_then(|()| self.check_for_nan())
    }

    /// Takes every run one tick further.
    pub fn advance(&mut self, turn: Turn) -> Found {
        let tick = self.tick() + 1;
        for (player, _, bytes) in &turn.commands {
            check_stable::<G::Command>(tick, *player, bytes)?;
        }
        let output = step(&self.judge.simulation, &mut self.straight, tick, &turn);
        self.judge.record.push(moment(tick, &self.straight, turn, output));
        self.judge.steps += 1;

        let decoded = (self.judge.step(Rerun::Decoded, tick, &mut self.decoded))
            .and_then(|()| self.decode_latest());
        merge(decoded, self.roll_back()).and_then(|()| self.check_for_nan())
    }

    fn roll_back(&mut self) -> Found {
        let tick = self.tick();
        // Until it goes back, this run has seen only states that were equal to the straight one.
        self.judge.step(Rerun::RolledBack { depth: 1 }, tick, &mut self.rolled_back)?;
        self.snapshots.save(tick, &mut self.rolled_back);
        self.check_snapshot()?;

        let deeper = (self.max_rollback > 1).then(|| 2 + tick.get() % (self.max_rollback - 1));
        for depth in [1].into_iter().chain(deeper) {
            let depth = depth.min(tick.since(self.judge.record.first_tick()));
            self.snapshots.restore(tick - depth, &mut self.rolled_back);
            for again in (0..depth).rev().map(|back| tick - back) {
                self.judge.step(Rerun::RolledBack { depth }, again, &mut self.rolled_back)?;
                self.snapshots.save(again, &mut self.rolled_back);
            }
        }
        self.snapshots.forget_before(tick - self.max_rollback);
        Ok(())
    }

    fn check_snapshot(&mut self) -> Found {
        self.snapshots.read(self.tick(), &mut self.copied);
        self.judge.compare(Rerun::Copied, self.tick(), &self.copied)
    }

    fn decode_latest(&mut self) -> Found {
        let tick = self.tick();
        let encoding = self.judge.record.at(tick).encoding.as_ref().expect("the latest is kept");
        (_, self.decoded) = self.judge.simulation.decode(encoding).map_err(|error| {
            SyncFault::new(tick, Symptom::UndecodableState(error.to_string()), Vec::new())
        })?;
        if state::hash(tick, &self.decoded) == self.judge.record.at(tick).hash {
            return Ok(());
        }
        let fields = state::diff(&self.straight, &self.decoded);
        Err(SyncFault::new(tick, Symptom::Differs(vec![Rerun::Reencoded]), fields))
    }

    fn check_for_nan(&self) -> Found {
        let Some(path) = state::first_nan(&self.straight) else { return Ok(()) };
        Err(SyncFault::new(self.tick(), Symptom::Nan, vec![Difference::new(&path, "NaN", "NaN")]))
    }

    /// Plays the match again from `start`, and returns the earlier of its fault and the one `found`.
    pub fn repeat(&mut self, found: Found) -> Found {
        let first_tick = self.judge.record.first_tick();
        let (last_tick, attempts) = match &found {
            Ok(()) => (self.tick(), 1),
            Err(SyncFault { tick, symptom: Symptom::Differs(_), .. }) => {
                (*tick, FRESH_RUNS_AFTER_A_FAULT)
            }
            Err(_) => return found,
        };
        let fresh = (0..attempts).try_for_each(|_| {
            let mut state = first_state(&self.judge.simulation);
            self.judge.compare(Rerun::Fresh, first_tick, &state)?;
            (1..=last_tick.since(first_tick)).try_for_each(|offset| {
                self.judge.step(Rerun::Fresh, first_tick + offset, &mut state)
            })
        });
        merge(found, fresh)
    }

    /// Plays the match again from `start`. Before each tick, a copy previews that and the next.
    pub fn repeat_with_previews<V: Viewer<G>>(
        &mut self,
        mut viewer_for: impl FnMut(&G::State) -> V,
    ) -> Found {
        let (first_tick, last_tick) = (self.judge.record.first_tick(), self.tick());
        let mut state = first_state(&self.judge.simulation);
        for tick in (1..=last_tick.since(first_tick)).map(|offset| first_tick + offset) {
            let (viewer, Judge { simulation, record, .. }) = (viewer_for(&state), &self.judge);
            self.copied.copy_from(&state);
            for tick in [tick, tick + 1].into_iter().filter(|&tick| tick <= last_tick) {
                let inputs = record.at(tick).turn.inputs::<G>();
                simulation.preview(&viewer, &mut self.copied, tick, &inputs, &mut Vec::new());
            }
            self.judge.step(Rerun::Previewed, tick, &mut state)?;
        }
        Ok(())
    }

    /// Stands in for [`repeat`](Self::repeat) where the match's start is gone: takes the faulty
    /// step from several new states that were decoded alike. Only the outside world can part those.
    pub fn repeat_step(&self, mut fault: SyncFault) -> SyncFault {
        let Judge { simulation, record, .. } = &self.judge;
        let tick = fault.tick;
        if let Symptom::Differs(runs) = &mut fault.symptom
            && tick > record.first_tick()
            && let Some(before) = &record.at(tick - 1).encoding
        {
            let mut hashes = (0..FRESH_RUNS_AFTER_A_FAULT).filter_map(|_| {
                let (_, mut state) = simulation.decode(before).ok()?;
                step(simulation, &mut state, tick, &record.at(tick).turn);
                Some(state::hash(tick, &state))
            });
            if hashes.next().is_some_and(|first| hashes.any(|hash| hash != first)) {
                runs.insert(0, Rerun::Fresh);
            }
        }
        fault
    }

    /// Drops the ticks that no rollback will reach, and with them the means to repeat the match.
    pub fn forget_the_past(&mut self) {
        self.judge.record.forget_before(self.tick() - self.max_rollback);
    }

    pub fn passed(self) -> SyncPassed {
        let Judge { simulation, record, steps } = self.judge;
        SyncPassed {
            last_tick: record.last_tick(),
            steps,
            commands: record.command_count(),
            hash: record.at(record.last_tick()).hash,
            replay: record.to_replay(simulation.header().clone()),
        }
    }
}

/// Steps other runs and compares them with the record of the straight one.
struct Judge<G: Game> {
    simulation: Simulation<G>,
    record: Record<G::Event>,
    steps: u64,
}

impl<G: Game> Judge<G> {
    fn step(&mut self, run: Rerun, tick: Tick, state: &mut G::State) -> Found {
        let Moment { turn, output: expected, .. } = self.record.at(tick);
        let output = step(&self.simulation, state, tick, turn);
        self.steps += 1;
        self.compare(run, tick, state)?;

        // An event that holds a NaN is not even equal to itself, so it tells nothing.
        let is_comparable = expected.events.iter().eq(&expected.events);
        let field = if output.result.outcome != expected.result.outcome {
            let (left, right) = (&expected.result.outcome, &output.result.outcome);
            Difference::new("(outcome)", format_args!("{left:?}"), format_args!("{right:?}"))
        } else if output.result.defeated != expected.result.defeated {
            let (left, right) = (expected.result.defeated, output.result.defeated);
            Difference::new("(defeated)", format_args!("{left:?}"), format_args!("{right:?}"))
        } else if output.events != expected.events && is_comparable {
            let (left, right) = (expected.events.len(), output.events.len());
            Difference::new(
                "(events)",
                format_args!("a list of {left}"),
                format_args!("another of {right}"),
            )
        } else {
            return Ok(());
        };
        Err(SyncFault::new(tick, Symptom::Differs(vec![run]), vec![field]))
    }

    fn compare(&self, run: Rerun, tick: Tick, state: &G::State) -> Found {
        let expected = self.record.at(tick);
        if state::hash(tick, state) == expected.hash {
            return Ok(());
        }
        let fields =
            expected.encoding.as_ref().map(|encoding| match self.simulation.decode(encoding) {
                Ok((_, straight)) if state::hash(tick, &straight) == expected.hash => {
                    state::diff(&straight, state)
                }
                _ => state::diff_values(
                    &Value::Bytes(encoding.clone()),
                    &Value::Bytes(state::encode(tick, state)),
                ),
            });
        Err(SyncFault::new(tick, Symptom::Differs(vec![run]), fields.unwrap_or_default()))
    }
}

fn step<G: Game>(
    simulation: &Simulation<G>,
    state: &mut G::State,
    tick: Tick,
    turn: &Turn,
) -> Output<G::Event> {
    let mut events = Vec::new();
    let result = simulation.step(state, tick, &turn.inputs::<G>(), &mut events);
    Output { events, result }
}

/// A new state at the match's first tick.
pub(crate) fn first_state<G: Game>(simulation: &Simulation<G>) -> G::State {
    let saved = simulation.header().saved.as_ref();
    let decoded = saved.and_then(|saved| simulation.decode(&saved.state).ok());
    decoded.map_or_else(|| simulation.fresh_state(), |(_, state)| state)
}

fn moment<E>(tick: Tick, state: &impl State, turn: Turn, output: Output<E>) -> Moment<E> {
    let encoding = state::encode(tick, state);
    Moment {
        turn,
        output,
        hash: twox_hash::XxHash3_64::oneshot(&encoding),
        encoding: Some(encoding),
    }
}

/// The earlier of two faults. If runs differ on the same tick, it lists all, the most telling first.
fn merge(first: Found, second: Found) -> Found {
    let (Err(first), Err(second)) = (&first, &second) else { return first.and(second) };
    Err(match (&first.symptom, &second.symptom) {
        (Symptom::Differs(some), Symptom::Differs(others)) if first.tick == second.tick => {
            let mut runs = [&some[..], others].concat();
            runs.sort();
            runs.dedup();
            let leader =
                if others[0] < some[0] && !second.fields.is_empty() { second } else { first };
            SyncFault::new(first.tick, Symptom::Differs(runs), leader.fields.clone())
        }
        _ if second.tick < first.tick => second.clone(),
        _ => first.clone(),
    })
}

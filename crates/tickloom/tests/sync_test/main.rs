//! The sync test against a gallery of planted bugs, and the histories that compare two builds.

mod gallery;
mod histories;
mod previews;
mod verdicts;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tickloom::check::{Symptom, SyncFault, SyncTest, SyncTestError};
use tickloom::{Game, GameInfo, PlayerId, Rng, Setup, State, Step, Tick};

/// A game made of two functions.
struct Small<S: State, C: Command = ()> {
    start: fn() -> S,
    step: fn(&mut S, &mut Step<'_, Self>),
}

trait Command: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<C: Serialize + DeserializeOwned + Send + Sync + 'static> Command for C {}

impl<S: State, C: Command> Game for Small<S, C> {
    type State = S;
    type Command = C;
    type Event = u32;

    fn info(&self) -> GameInfo {
        GameInfo::new("small", 1)
    }

    fn start(&self, _: &Setup) -> S {
        (self.start)()
    }

    fn step(&self, state: &mut S, step: &mut Step<'_, Self>) {
        (self.step)(state, step);
    }
}

fn fault_with_bot<S: State, C: Command>(
    game: Small<S, C>,
    bot: impl FnMut(&S, PlayerId, &mut Rng) -> Option<C>,
) -> SyncFault {
    match SyncTest::new(game).with_ticks(200).with_command_rate(30.0).run(bot) {
        Err(SyncTestError::Fault(fault)) => fault,
        other => panic!("expected a fault, got {other:?}"),
    }
}

fn fault_of<S: State + Default>(step: fn(&mut S, &mut Step<'_, Small<S>>)) -> SyncFault {
    fault_with_bot(Small { start: S::default, step }, |_, _, _| None)
}

/// Checks the tick, the first field, and the run that tells most.
#[track_caller]
fn assert_found(fault: &SyncFault, tick: u32, path: &str, run: tickloom::check::Rerun) {
    assert_eq!((fault.tick, fault.fields[0].path()), (Tick::new(tick), path), "{fault}");
    assert!(matches!(&fault.symptom, Symptom::Differs(runs) if runs[0] == run), "{fault}");
}

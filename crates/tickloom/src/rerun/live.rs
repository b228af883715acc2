//! The sync test beside a live match, fed one sealed tick at a time.

use super::record::Turn;
use super::runs::Runs;
use super::{DEFAULT_MAX_ROLLBACK, SyncFault};
use crate::game::{Inputs, Simulation};
use crate::{Game, State, Tick};

/// Holds states of its own, and only the last few ticks. It stops at its first fault.
pub(crate) struct LiveSyncTest<G: Game> {
    runs: Option<Box<Runs<G>>>,
    unreported: Option<SyncFault>,
}

impl<G: Game> LiveSyncTest<G> {
    pub(crate) fn new(simulation: &Simulation<G>, state: &G::State, tick: Tick) -> Self {
        let mut runs = Runs::new(simulation.clone(), tick, |_| state.copy(), DEFAULT_MAX_ROLLBACK);
        let unreported = runs.check_start().err();
        Self { runs: unreported.is_none().then(|| Box::new(runs)), unreported }
    }

    /// Checks the next tick. It returns a fault only once.
    pub(crate) fn step(&mut self, inputs: &Inputs<G::Command>) -> Option<SyncFault> {
        let Some(runs) = &mut self.runs else { return self.unreported.take() };
        runs.forget_the_past();
        let fault = runs.advance(Turn::of::<G>(inputs)).err()?;
        self.runs.take().map(|runs| runs.repeat_step(fault))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU32, Ordering};

    use tickloom_protocol::Header;

    use super::*;
    use crate::rerun::{Rerun, Symptom};
    use crate::{GameInfo, PlayerId, Setup, Step};

    /// Sound, until a command of 0 makes it read a counter outside its state.
    struct Adder(AtomicU32);

    impl Game for Adder {
        type State = [u32; 1];
        type Command = u32;
        type Event = ();

        fn info(&self) -> GameInfo {
            GameInfo::new("adder", 1)
        }

        fn start(&self, _: &Setup) -> [u32; 1] {
            [0]
        }

        fn step(&self, [sum]: &mut [u32; 1], step: &mut Step<'_, Self>) {
            for (_, &amount) in step.commands() {
                *sum += if amount == 0 { self.0.fetch_add(1, Ordering::Relaxed) } else { amount };
            }
        }
    }

    #[test]
    fn a_fault_in_mid_match_is_reported_once_with_its_cause() {
        let game = Arc::new(Adder(AtomicU32::new(0)));
        let header = Header::new(&game.info(), Setup::new(1, 2));
        let (simulation, _) = Simulation::start(game, header).unwrap();
        let mut test = LiveSyncTest::new(&simulation, &[70], Tick::new(100));
        let faults: Vec<_> = (101..200)
            .filter_map(|tick| {
                let mut inputs = Inputs::new();
                inputs.add_command(PlayerId::new(1), tick, tick % 30);
                test.step(&inputs)
            })
            .collect();
        let [SyncFault { tick, symptom: Symptom::Differs(runs), fields }] = &faults[..] else {
            panic!("{faults:?}");
        };
        assert_eq!((tick.get(), runs[0], fields[0].path()), (120, Rerun::Fresh, "[0]"));
    }
}

//! Names the sides of a desync report, and runs the rollbacks that each of them made.

use tickloom::check::{RollbackError, RollbackRun, SyncFault, run_rollbacks};
use tickloom::{Game, Replay};
use tickloom_cli_common::output::counted;
use tickloom_protocol::Side;

use crate::Tools;

/// A report can have any number of sides, and each costs up to three plays of its log.
const MAX_RUNS: usize = 8;

pub(crate) fn name(side: &Side) -> String {
    let seats: Vec<_> = side.players.iter().map(|player| player.to_string()).collect();
    match &seats[..] {
        [] => "the referee".into(),
        [seat] => format!("player {seat}"),
        _ => format!("players {}", seats.join(", ")),
    }
}

/// What this build makes of one side's rollbacks.
pub(crate) struct SideRun<'a> {
    side: &'a Side,
    run: Result<RollbackRun, NotRun>,
}

enum NotRun {
    NoRecord,
    TooManySides,
    Refused(RollbackError),
}

pub(crate) fn run_each<'a, G: Game>(
    tools: &Tools<G>,
    replay: &Replay,
    sides: impl IntoIterator<Item = &'a Side>,
) -> Vec<SideRun<'a>> {
    let mut turns = 0..MAX_RUNS;
    let mut run = |side: &Side| {
        if side.rollbacks.is_empty() {
            return Err(NotRun::NoRecord);
        }
        turns.next().ok_or(NotRun::TooManySides)?;
        run_rollbacks(&tools.game, replay, &side.rollbacks, side.ballot.tick)
            .map_err(NotRun::Refused)
    };
    sides.into_iter().map(|side| SideRun { side, run: run(side) }).collect()
}

/// The earliest fault that any side's rollbacks provoke, with that side.
pub(crate) fn first_fault<'a>(runs: &[SideRun<'a>]) -> Option<(&'a Side, SyncFault)> {
    let faults = runs.iter().filter_map(|it| Some((it.side, it.run.as_ref().ok()?.fault.clone()?)));
    faults.min_by_key(|(_, fault)| fault.tick)
}

impl SideRun<'_> {
    /// Whether all of the side's rollbacks were run, and did no harm.
    pub(crate) fn rules_out_rollbacks(&self) -> bool {
        self.run.as_ref().is_ok_and(|run| run.is_whole && run.fault.is_none())
    }

    /// One sentence on what was run, and what that shows.
    pub(crate) fn summary(&self) -> String {
        let name = name(self.side);
        let run = match &self.run {
            Ok(run) => run,
            Err(NotRun::NoRecord) => {
                return format!("The report does not hold the rollbacks of {name}.");
            }
            Err(NotRun::TooManySides) => {
                return format!(
                    "The rollbacks of {name} were not run: only {MAX_RUNS} sides' are."
                );
            }
            Err(NotRun::Refused(error)) => {
                return format!("The rollbacks of {name} were not run, since {error}.");
            }
        };
        let result = match &run.fault {
            None if run.is_whole && run.rollbacks == 0 => {
                return format!("No rollback led to the state of {name}.");
            }
            None => "changes nothing",
            Some(_) if run.hash == self.side.ballot.hash.0 => "reproduces its state exactly",
            Some(_) => "goes wrong too, though not in the same way",
        };
        let (which, count) =
            (if run.is_whole { "the" } else { "the last" }, counted(run.rollbacks, "rollback"));
        format!("Running {which} {count} that {name} made {result}.")
    }
}

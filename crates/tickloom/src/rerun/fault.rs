//! What a sync test finds, and what that points to.

use std::fmt;

use crate::state::Difference;
use crate::{PlayerId, Replay, StartError, Tick};

/// What a sync test that found nothing has covered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SyncPassed {
    /// The last tick, which is early if the game finished.
    pub last_tick: Tick,
    /// How many steps all runs took together.
    pub steps: u64,
    /// How many commands were given.
    pub commands: usize,
    /// The hash of the last state.
    pub hash: u64,
    /// The match, for another process or platform to play again.
    pub replay: Replay,
}

/// Why a sync test did not pass. Its `Debug` is its `Display`, for `unwrap`.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum SyncTestError {
    /// The match could not begin.
    #[error(transparent)]
    Start(#[from] StartError),
    /// The game is not deterministic.
    #[error(transparent)]
    Fault(#[from] SyncFault),
}

impl fmt::Debug for SyncTestError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// The first sign of nondeterminism in a game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SyncFault {
    /// The tick on which it shows.
    pub tick: Tick,
    /// How it shows.
    pub symptom: Symptom,
    /// The fields, with the straight run on the left ("here") and the other on the right ("there").
    pub fields: Vec<Difference>,
}

/// How nondeterminism shows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Symptom {
    /// These runs differ from the straight one. The fields are those of the first.
    Differs(Vec<Rerun>),
    /// The state holds a NaN.
    Nan,
    /// The state's own encoding does not decode, for this reason.
    UndecodableState(String),
    /// A command of this player decodes differently from one time to the next.
    UnstableCommand(PlayerId),
    /// A command of this player does not survive encoding, for this reason.
    UndecodableCommand(PlayerId, String),
}

/// A way to reach a tick other than by playing straight through.
///
/// They are ordered by how much a difference in each tells: where a fresh run differs, the others
/// differ for the same reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Rerun {
    /// The same commands, from a new `start`, later in the same process.
    Fresh,
    /// The same commands in another process. The `synctest` subcommand adds this one.
    SecondProcess,
    /// A snapshot of the tick, read back with no step.
    Copied,
    /// The state of the tick, encoded and decoded with no step.
    Reencoded,
    /// One step from the decoded state of the tick before, as a late joiner takes.
    Decoded,
    /// The steps since a snapshot, taken again.
    RolledBack {
        /// How many ticks the run went back.
        depth: u32,
    },
    /// The rollbacks that a client really made, with the commands that it had mispredicted. The
    /// `diff` and `synctest` subcommands take them from a desync report.
    RecordedRollbacks,
    /// The same commands from a new `start`, with [previews](crate::Preview) of copies between the steps.
    Previewed,
}

impl SyncFault {
    /// A fault found outside [`SyncTest`](crate::check::SyncTest), to be reported in the same words.
    #[doc(hidden)]
    pub fn new(tick: Tick, symptom: Symptom, fields: Vec<Difference>) -> Self {
        Self { tick, symptom, fields }
    }

    /// The text that this displays as, with another likely cause: for a game that is not in Rust.
    #[doc(hidden)]
    pub fn with_cause(&self, cause: &str) -> String {
        let line = |field: &Difference| match self.symptom {
            Symptom::Nan => format!("  {} is NaN\n", field.path()),
            _ => format!("  {field}\n"),
        };
        let fields: String = self.fields.iter().map(line).collect();
        format!("tick {}: {}\n{fields}likely cause: {cause}", self.tick, self.symptom)
    }
}

impl Symptom {
    /// The kinds of bug that show in this way, and what to do about them.
    pub fn likely_cause(&self) -> &'static str {
        match self {
            Self::Differs(runs) => runs.first().map_or("unknown", |run| run.likely_cause()),
            Self::Nan => {
                "0/0, the root of a negative number, or normalising a zero vector; a NaN's bits \
                 differ between processors"
            }
            Self::UndecodableState(_) => {
                "a hand-written `decode` that does not mirror `encode`, or a misplaced `Static`"
            }
            Self::UnstableCommand(_) => {
                "a `HashMap` or `HashSet` in the command; use `BTreeMap`, `BTreeSet` or `Vec`"
            }
            Self::UndecodableCommand(..) => {
                "serde's `flatten`, `untagged`, `tag` or `skip_serializing_if`, which postcard lacks"
            }
        }
    }
}

impl Rerun {
    fn likely_cause(self) -> &'static str {
        match self {
            Self::Fresh => {
                "the game reads something besides its state and commands: a `static`, a clock, an \
                 unseeded generator, or the order of a `HashMap`"
            }
            Self::SecondProcess => {
                "the game reads something that is fixed for one process: an address, a process \
                 id, the clock, or a `static` that is filled once"
            }
            Self::Previewed => {
                "`preview` changes something that `step` reads: a `static`, a `Mutex` or an atomic in \
                 the game, or data that the copies of a state share"
            }
            Self::Copied => "a hand-written `copy` or `copy_from` leaves the field out",
            Self::Reencoded => "a hand-written `decode` loses what `encode` wrote",
            Self::Decoded => {
                "a step relies on something that is not encoded: a cache or leftovers in a \
                 `Scratch`, a replaced `Static`, or a field that a hand-written impl leaves out"
            }
            Self::RolledBack { .. } | Self::RecordedRollbacks => {
                "a step relies on something that snapshots do not restore: leftovers in a \
                 `Scratch`, a field that a hand-written impl leaves out, or a `static`"
            }
        }
    }
}

impl fmt::Display for Rerun {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fresh => out.write_str("a fresh second run"),
            Self::SecondProcess => out.write_str("a run in a second process"),
            Self::Previewed => out.write_str("a run with previews between its steps"),
            Self::Copied => out.write_str("a snapshot"),
            Self::Reencoded => out.write_str("a state that was encoded and decoded"),
            Self::Decoded => out.write_str("a step from a decoded state"),
            Self::RolledBack { depth: 1 } => out.write_str("a rollback of 1 tick"),
            Self::RolledBack { depth } => write!(out, "a rollback of {depth} ticks"),
            Self::RecordedRollbacks => out.write_str("a run with a client's own rollbacks"),
        }
    }
}

impl fmt::Display for Symptom {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Differs(runs) => runs.iter().enumerate().try_for_each(|(position, run)| {
                if position == 0 {
                    write!(out, "the straight run (here) differs from {run} (there)")
                } else {
                    write!(out, ", and from {run}")
                }
            }),
            Self::Nan => out.write_str("the state holds a NaN"),
            Self::UndecodableState(reason) => out.write_str(reason),
            Self::UnstableCommand(player) => {
                write!(out, "a command of player {player} decodes differently each time")
            }
            Self::UndecodableCommand(player, reason) => {
                write!(out, "a command of player {player} does not survive encoding: {reason}")
            }
        }
    }
}

impl fmt::Display for SyncFault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.with_cause(self.symptom.likely_cause()))
    }
}

impl std::error::Error for SyncFault {}

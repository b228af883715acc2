//! Runs each tick in several ways and compares them: the sync test's engine, offline and live.

mod commands;
mod fault;
mod live;
mod record;
mod runs;

pub use commands::describe_command;
pub(crate) use commands::unreadable;
pub use fault::{Rerun, Symptom, SyncFault, SyncPassed, SyncTestError};
pub(crate) use live::LiveSyncTest;
pub(crate) use record::{Turn, turns_of};
pub(crate) use runs::{Runs, first_state};

pub(crate) const DEFAULT_MAX_ROLLBACK: u32 = 8;

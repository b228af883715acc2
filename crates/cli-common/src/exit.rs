//! Turns a subcommand's ending into an exit code.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use crate::output::{BAD, Console};
use crate::{Error, Finding};

/// Runs a subcommand, prints its error if it has one, and returns its exit code.
pub fn conclude(console: Console, run: impl FnOnce() -> Result<Finding, Error>) -> ExitCode {
    let (error, code) = match catch_unwind(AssertUnwindSafe(run)) {
        Ok(Ok(Finding::AllWell)) => return ExitCode::SUCCESS,
        Ok(Ok(Finding::Fault)) => return ExitCode::from(1),
        Ok(Err(error)) => (error, 2),
        // A game that panics is a fault that the check has found.
        Err(_) => (Error::new("stopped by the panic above"), 1),
    };
    console.note(format_args!("{BAD}error:{BAD:#} {error}"));
    console.json_failure(&error);
    ExitCode::from(code)
}

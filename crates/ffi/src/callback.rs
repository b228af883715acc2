//! Runs the game's callbacks: checks the floating-point mode, and collects their failures.

use std::cell::RefCell;

use crate::error::{Error, Result, TICKLOOM_ERROR_CALLBACK};
use crate::float_mode::check_float_mode;

thread_local! {
    /// How the innermost callback on this thread has fared so far, while one runs.
    static RUNNING: RefCell<Option<Result>> = const { RefCell::new(None) };
}

/// Returns the first error of any call that `callback` makes.
pub(crate) fn watch(callback: impl FnOnce()) -> Result {
    let outer = RUNNING.replace(Some(Ok(())));
    callback();
    RUNNING.replace(outer).unwrap_or(Ok(()))
}

pub(crate) fn note_failure(error: &Error) {
    _ = RUNNING.try_with(|running| {
        if let Some(so_far @ Ok(())) = &mut *running.borrow_mut() {
            *so_far = Err(error.clone());
        }
    });
}

/// Runs a callback that the match depends on. If it fails, this unwinds, so that the engine cannot
/// vote on a state that is half made.
pub(crate) fn run(name: std::fmt::Arguments<'_>, callback: impl FnOnce()) {
    let blame = |code, when: &str, error: Error| {
        Error::new(code, format_args!("{when}{name}: {}", error.message))
    };
    check_float_mode()
        .map_err(|error| blame(error.code, "before ", error))
        .and_then(|()| {
            watch(callback).map_err(|error| blame(TICKLOOM_ERROR_CALLBACK, "in ", error))
        })
        .and_then(|()| check_float_mode().map_err(|error| blame(error.code, "after ", error)))
        .unwrap_or_else(|error| error.unwind());
}

//! Runs the game's callbacks: checks the floating-point mode, and collects their failures.

use std::cell::RefCell;
use std::hint::black_box;

use crate::error::{Error, Result, TICKLOOM_ERROR_CALLBACK, TICKLOOM_ERROR_FLOAT_MODE};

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

/// Looks at what three sums give, which works on any processor.
pub(crate) fn check_float_mode() -> Result {
    let (one, quarter_step, tiny) = black_box((1.0_f32, f32::EPSILON / 4.0, f32::from_bits(1)));
    let problem = if one + quarter_step != 1.0 || one + 3.0 * quarter_step != 1.0 + f32::EPSILON {
        "does not round floats to nearest; find what calls fesetround or _controlfp"
    } else if black_box(tiny + tiny).to_bits() != 2 {
        "flushes tiny floats to zero, as audio engines, physics engines and -ffast-math make it do; \
         turn that off around calls to Tickloom"
    } else {
        return Ok(());
    };
    Err(Error::new(TICKLOOM_ERROR_FLOAT_MODE, format_args!("this thread {problem}")))
}

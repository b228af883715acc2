//! Errors as codes with a message.

use std::any::Any;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tickloom::StartError;
use tickloom::state::Difference;

/// How a call went: `TICKLOOM_OK`, `TICKLOOM_NONE` or one of `TICKLOOM_ERROR_*`.
pub type TickloomCode = u32;

/// The call succeeded.
pub const TICKLOOM_OK: TickloomCode = 0;
/// There is no such item: the list is at its end, or the time has not come. This is no error.
pub const TICKLOOM_NONE: TickloomCode = 1;
/// A pointer is null, a size is wrong, or a value is out of range.
pub const TICKLOOM_ERROR_ARGUMENT: TickloomCode = 2;
/// The description of a state, command or event does not fit its struct.
pub const TICKLOOM_ERROR_DESCRIPTION: TickloomCode = 3;
/// The match cannot begin: its terms are out of bounds, of another game, or refused by `accept`.
pub const TICKLOOM_ERROR_START: TickloomCode = 4;
/// A command, message or pause was not taken. The session goes on.
pub const TICKLOOM_ERROR_SUBMIT: TickloomCode = 5;
/// One of the game's callbacks failed. The handle is good only for destroying.
pub const TICKLOOM_ERROR_CALLBACK: TickloomCode = 6;
/// The thread does not round to nearest, or flushes tiny floats to zero.
pub const TICKLOOM_ERROR_FLOAT_MODE: TickloomCode = 7;
/// The bytes are not a replay that this build can read.
pub const TICKLOOM_ERROR_REPLAY: TickloomCode = 8;
/// States that should be equal are not. `tickloom_error_difference` may tell where.
pub const TICKLOOM_ERROR_MISMATCH: TickloomCode = 9;
/// The handle is in use, by another thread or by the call that runs this callback.
pub const TICKLOOM_ERROR_BUSY: TickloomCode = 10;
/// This build of the library, or this kind of session, cannot do that.
pub const TICKLOOM_ERROR_UNSUPPORTED: TickloomCode = 11;
/// Tickloom has a bug. The handle is good only for destroying.
pub const TICKLOOM_ERROR_INTERNAL: TickloomCode = 12;

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub(crate) struct Error {
    pub(crate) code: TickloomCode,
    pub(crate) message: String,
    pub(crate) differences: Vec<Difference>,
}

impl Error {
    /// Not an error, but it leaves a function by the same way.
    pub(crate) const NONE: Self =
        Self { code: TICKLOOM_NONE, message: String::new(), differences: Vec::new() };

    pub(crate) fn new(code: TickloomCode, message: impl Display) -> Self {
        Self { code, message: message.to_string(), differences: Vec::new() }
    }

    pub(crate) fn argument(message: impl Display) -> Self {
        Self::new(TICKLOOM_ERROR_ARGUMENT, message)
    }

    /// Leaves the engine, which has no other way out of a step, without running the panic hook.
    pub(crate) fn unwind(self) -> ! {
        std::panic::resume_unwind(Box::new(self))
    }

    fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        payload.downcast::<Self>().map_or_else(
            |payload| {
                let text = payload.downcast_ref::<String>().map(String::as_str);
                let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
                Self::new(TICKLOOM_ERROR_INTERNAL, format!("please report this bug: {text}"))
            },
            |error| *error,
        )
    }
}

impl From<StartError> for Error {
    fn from(error: StartError) -> Self {
        Self::new(TICKLOOM_ERROR_START, error)
    }
}

/// Runs `work`, and returns as an error whatever unwinds out of it.
pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(Error::from_panic)
}

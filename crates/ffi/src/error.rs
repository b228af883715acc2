//! Errors as codes with a message, and the guard that keeps panics on this side of the boundary.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tickloom::StartError;
use tickloom::state::Difference;

use crate::boundary::{c_string, give};
use crate::callback;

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

/// The thread's last error, in strings that C can point to.
#[derive(Default)]
struct Last {
    message: CString,
    differences: Vec<[CString; 3]>,
}

thread_local! {
    static LAST: RefCell<Last> = RefCell::default();
}

/// Runs `work`, and returns as an error whatever unwinds out of it.
pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(Error::from_panic)
}

/// The body of an exported function that returns a code.
pub(crate) fn guard(work: impl FnOnce() -> Result) -> TickloomCode {
    catch(work).flatten().map_or_else(record, |()| TICKLOOM_OK)
}

/// The body of an exported function that returns a value, or `fallback` on an error.
pub(crate) fn guard_or<T>(fallback: T, work: impl FnOnce() -> Result<T>) -> T {
    catch(work).flatten().map_err(record).unwrap_or(fallback)
}

fn record(error: Error) -> TickloomCode {
    if error.code != TICKLOOM_NONE {
        let texts = |it: &Difference| [it.path(), it.left(), it.right()].map(c_string);
        let differences = error.differences.iter().map(texts).collect();
        // A destructor may call in while its thread's storage is already gone.
        _ = LAST
            .try_with(|last| last.replace(Last { message: c_string(&error.message), differences }));
        callback::note_failure(&error);
    }
    error.code
}

/// What the last error on this thread was. It is never null, and valid until the next error.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_error_message() -> *const c_char {
    LAST.try_with(|last| last.borrow().message.as_ptr()).unwrap_or(c"".as_ptr())
}

/// One place at which two states differ. Its strings are valid until the thread's next error.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomDifference {
    /// `sizeof(TickloomDifference)`.
    pub struct_size: u32,
    /// Where, like `ships[2].position.x`.
    pub path: *const c_char,
    /// The value in the first state, or in a sync test's straight run.
    pub left: *const c_char,
    /// The value in the other.
    pub right: *const c_char,
}

/// Reads one of the fields that the thread's last error names, or returns `TICKLOOM_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_error_difference(
    index: usize,
    difference: *mut TickloomDifference,
) -> TickloomCode {
    guard(|| {
        let texts = LAST.with_borrow(|last| {
            Some(last.differences.get(index)?.each_ref().map(|text| text.as_ptr()))
        });
        let [path, left, right] = texts.ok_or(Error::NONE)?;
        // SAFETY: the pointer is the caller's, under the crate's contract.
        unsafe { give(difference, TickloomDifference { struct_size: 0, path, left, right }) }
    })
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn a_panic_becomes_a_code_and_a_message() {
        assert_eq!(guard(|| panic!("seat {} is missing", 3)), TICKLOOM_ERROR_INTERNAL);
        // SAFETY: the message is a C string until the next error.
        let message = unsafe { CStr::from_ptr(tickloom_error_message()) };
        assert_eq!(message, c"please report this bug: seat 3 is missing");
    }
}

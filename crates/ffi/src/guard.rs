//! Keeps panics on this side of the boundary, and the last error for the caller to ask about.

use std::cell::RefCell;
use std::ffi::{CString, c_char};

use tickloom::state::Difference;

use crate::boundary::{c_string, text};
use crate::callback;
use crate::error::{Error, Result, TICKLOOM_ERROR_CALLBACK, TICKLOOM_NONE, TICKLOOM_OK};
use crate::error::{TickloomCode, catch};
use crate::float_mode::managed;
use crate::growable::give;

/// The thread's last error, in strings that C can point to.
#[derive(Default)]
struct Last {
    message: CString,
    differences: Vec<[CString; 3]>,
}

thread_local! {
    static LAST: RefCell<Last> = RefCell::default();
}

/// The body of an exported function that returns a code.
pub(crate) fn guard(work: impl FnOnce() -> Result) -> TickloomCode {
    managed(|| catch(work)).flatten().map_or_else(record, |()| TICKLOOM_OK)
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

/// Fails the callback that is running, once it returns. In `accept`, this refuses the setup.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_fail(message: *const c_char) {
    // SAFETY: the pointer is the caller's, under the crate's contract.
    guard(|| Err(Error::new(TICKLOOM_ERROR_CALLBACK, unsafe { text(message, "message") }?)));
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;
    use crate::error::TICKLOOM_ERROR_INTERNAL;

    #[test]
    fn a_panic_becomes_a_code_and_a_message() {
        assert_eq!(guard(|| panic!("seat {} is missing", 3)), TICKLOOM_ERROR_INTERNAL);
        // SAFETY: the message is a C string until the next error.
        let message = unsafe { CStr::from_ptr(tickloom_error_message()) };
        assert_eq!(message, c"please report this bug: seat 3 is missing");
    }
}

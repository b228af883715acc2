//! What a handle wraps its value in, so that misuse is an error and not a broken heap.

use std::sync::{Mutex, MutexGuard};

use crate::boundary::required;
use crate::error::{Error, Result, TICKLOOM_ERROR_BUSY, catch};

/// Lends its value to one call at a time, and to none after a call has unwound out of it.
pub(crate) struct Exclusive<T>(Mutex<Guarded<T>>);

struct Guarded<T> {
    value: T,
    broken_by: Option<Error>,
}

impl<T> Exclusive<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Mutex::new(Guarded { value, broken_by: None }))
    }

    pub(crate) fn with<R>(&self, work: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let Guarded { value, broken_by } = &mut *self.lock()?;
        if let Some(error) = broken_by {
            return Err(error.clone());
        }
        catch(|| work(value)).inspect_err(|error| *broken_by = Some(error.clone()))?
    }

    fn lock(&self) -> Result<MutexGuard<'_, Guarded<T>>> {
        let busy = "the handle is in use by another thread, or by the call that runs this callback";
        self.0.try_lock().map_err(|_| Error::new(TICKLOOM_ERROR_BUSY, busy))
    }
}

/// Sets `*handle` to what `make` gives, or to null if it fails.
pub(crate) fn create<H>(handle: Option<&mut *mut H>, make: impl FnOnce() -> Result<H>) -> Result {
    let handle = required(handle, "the place for the new handle")?;
    *handle = std::ptr::null_mut();
    *handle = Box::into_raw(Box::new(make()?));
    Ok(())
}

/// # Safety
///
/// `handle` is null or came from [`create`], and is not used again if this succeeds.
pub(crate) unsafe fn destroy<H, T>(handle: *mut H, inner: fn(&H) -> &Exclusive<T>) -> Result {
    // SAFETY: it is null or a live box.
    let Some(live) = (unsafe { handle.as_ref() }) else { return Ok(()) };
    drop(inner(live).lock()?);
    // SAFETY: the lock was free, so no call up the stack still uses the box.
    drop(unsafe { Box::from_raw(handle) });
    Ok(())
}

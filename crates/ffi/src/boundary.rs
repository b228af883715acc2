//! Turns the caller's pointers into Rust's values, and refuses those that are plainly wrong.

use std::ffi::{CStr, CString, c_char, c_void};

use crate::error::{Error, Result};

pub(crate) fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Error::argument(format_args!("`{name}` is null")))
}

/// # Safety
///
/// `data` is null, or points to `count` items that do not change for `'a`.
pub(crate) unsafe fn slice<'a, T>(data: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    required((!data.is_null()).then_some(()), name)?;
    if !data.is_aligned() || count > isize::MAX as usize / size_of::<T>() {
        return Err(Error::argument(format_args!("`{name}` cannot be an array of {count} items")));
    }
    // SAFETY: it is neither null, misaligned nor too long, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(data, count) })
}

/// # Safety
///
/// As for [`slice`].
pub(crate) unsafe fn bytes<'a>(data: *const c_void, size: usize, name: &str) -> Result<&'a [u8]> {
    // SAFETY: the same contract.
    unsafe { slice(data.cast(), size, name) }
}

/// # Safety
///
/// `data` is null, or points to `size` bytes that nothing else uses for `'a`.
pub(crate) unsafe fn zeroed<'a>(
    data: *mut c_void,
    size: usize,
    name: &str,
) -> Result<&'a mut [u8]> {
    if size == 0 {
        return Ok(&mut []);
    }
    required((!data.is_null()).then_some(()), name)?;
    // SAFETY: the caller vouches for the bytes, and they are initialised before they are borrowed.
    unsafe {
        data.cast::<u8>().write_bytes(0, size);
        Ok(std::slice::from_raw_parts_mut(data.cast(), size))
    }
}

/// # Safety
///
/// `text` is null, or a C string that does not change for `'a`.
pub(crate) unsafe fn optional_text<'a>(text: *const c_char, name: &str) -> Result<Option<&'a str>> {
    // SAFETY: it is not null, and the caller vouches for the rest.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str());
    text.transpose().map_err(|_| Error::argument(format_args!("`{name}` is not UTF-8")))
}

/// # Safety
///
/// As for [`optional_text`].
pub(crate) unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the same contract.
    required(unsafe { optional_text(text, name) }?, name)
}

/// A NUL inside would cut the text short, so it is spelled out.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

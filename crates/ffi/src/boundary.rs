//! Turns the caller's pointers into Rust's values, and refuses those that are plainly wrong.

use std::ffi::{CStr, CString, c_char, c_void};

use crate::error::{Error, Result};

/// No struct will grow past this, so a larger `struct_size` was never set.
///
/// A struct grows only past its present `sizeof`, since old callers leave its padding unset. Its
/// present size must then still be taken, with zero for the new fields.
const MAX_STRUCT_SIZE: usize = 4096;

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

fn name_of<T>() -> &'static str {
    std::any::type_name::<T>().rsplit("::").next().unwrap_or_default()
}

/// # Safety
///
/// `T` starts with a `u32` that holds its size, and `pointer` is null or points to that much.
unsafe fn struct_size<T>(pointer: *const T) -> Result<usize> {
    if pointer.is_null() {
        return Err(Error::argument(format_args!("a pointer to a {} is null", name_of::<T>())));
    }
    // SAFETY: the caller vouches for the first field.
    let size = unsafe { pointer.cast::<u32>().read_unaligned() } as usize;
    if !(size_of::<T>()..=MAX_STRUCT_SIZE).contains(&size) {
        let (name, expected) = (name_of::<T>(), size_of::<T>());
        return Err(Error::argument(format_args!(
            "the `struct_size` of a {name} is {size}; set it to sizeof({name}), which is {expected}"
        )));
    }
    Ok(size)
}

/// Reads a struct that carries its size. One from a newer header must leave its new fields zero.
///
/// # Safety
///
/// `T` starts with a `u32` that holds its size, and `pointer` is null or points to that much.
pub(crate) unsafe fn take<T: Copy>(pointer: *const T) -> Result<T> {
    // SAFETY: `struct_size` shows that there is a whole `T`, and how many bytes follow it.
    let (value, newer) = unsafe {
        let extra = struct_size(pointer)? - size_of::<T>();
        (pointer.read_unaligned(), bytes(pointer.add(1).cast(), extra, "")?)
    };
    if newer.iter().any(|&byte| byte != 0) {
        let name = name_of::<T>();
        return Err(Error::argument(format_args!(
            "a {name} sets fields that this library lacks; use the library that came with the header"
        )));
    }
    Ok(value)
}

/// Like [`take`], for a pointer that may be null.
///
/// # Safety
///
/// As for [`take`].
pub(crate) unsafe fn take_optional<T: Copy>(pointer: *const T) -> Result<Option<T>> {
    // SAFETY: the same contract.
    (!pointer.is_null()).then(|| unsafe { take(pointer) }).transpose()
}

/// Reads an array of structs, stepping by the size that each carries.
///
/// # Safety
///
/// As for [`take`], for each of them.
pub(crate) unsafe fn take_all<T: Copy>(mut pointer: *const T, count: usize) -> Result<Vec<T>> {
    let next = |_| {
        // SAFETY: the caller vouches for `count` structs, one after another.
        let (value, size) = unsafe { (take(pointer)?, struct_size(pointer)?) };
        pointer = pointer.wrapping_byte_add(size);
        Ok(value)
    };
    (0..count).map(next).collect()
}

/// Fills the caller's struct, and sets its `struct_size` to how much was filled.
///
/// # Safety
///
/// As for [`take`], and the struct can be written.
pub(crate) unsafe fn give<T: Copy>(pointer: *mut T, value: T) -> Result {
    // SAFETY: `struct_size` shows that there is room for a whole `T`.
    unsafe {
        struct_size(pointer)?;
        pointer.write_unaligned(value);
        pointer.cast::<u32>().write_unaligned(size_of::<T>() as u32);
    }
    Ok(())
}

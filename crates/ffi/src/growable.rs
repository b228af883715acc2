//! Reads and fills the structs that carry a `struct_size`, whichever header the caller was built with.
//!
//! A struct grows only past its present `sizeof`, since older callers leave its padding unset. Zero
//! in a new field must mean what the library did before it had that field.

use std::mem::MaybeUninit;

use crate::boundary::bytes;
use crate::error::{Error, Result};

/// No struct will grow past this, so a larger `struct_size` was never set.
const MAX_STRUCT_SIZE: usize = 4096;

/// A struct of the interface to which a later release may add fields.
///
/// # Safety
///
/// It is `repr(C)`, starts with a `u32` that holds its size, and is valid with zero in every field.
pub(crate) unsafe trait Growable: Copy {
    /// Its size in the first header that had it, and so the least that a caller can have.
    const FIRST_SIZE: usize;
}

/// A struct with zero in every field.
pub(crate) fn blank<T: Growable>() -> T {
    // SAFETY: the trait promises that this is valid.
    unsafe { std::mem::zeroed() }
}

fn name_of<T>() -> &'static str {
    std::any::type_name::<T>().rsplit("::").next().unwrap_or_default()
}

/// # Safety
///
/// `pointer` is null, or points to as many bytes as its `struct_size` says.
unsafe fn struct_size<T: Growable>(pointer: *const T) -> Result<usize> {
    if pointer.is_null() {
        return Err(Error::argument(format_args!("a pointer to a {} is null", name_of::<T>())));
    }
    // SAFETY: the caller vouches for the first field.
    let size = unsafe { pointer.cast::<u32>().read_unaligned() } as usize;
    if !(T::FIRST_SIZE..=MAX_STRUCT_SIZE).contains(&size) || !size.is_multiple_of(align_of::<u32>())
    {
        let (name, expected) = (name_of::<T>(), size_of::<T>());
        return Err(Error::argument(format_args!(
            "the `struct_size` of a {name} is {size}; set it to sizeof({name}), which is {expected}"
        )));
    }
    Ok(size)
}

/// Reads the caller's struct. One from an older header gets zero in the fields that it lacks, and
/// one from a newer header must leave its new fields zero.
///
/// # Safety
///
/// `pointer` is null, or points to as many bytes as its `struct_size` says.
pub(crate) unsafe fn take<T: Growable>(pointer: *const T) -> Result<T> {
    let (source, mut value) = (pointer.cast::<u8>(), MaybeUninit::<T>::zeroed());
    // SAFETY: the caller has `size` bytes, `value` has room for `shared`, and zeros are valid in it.
    let (value, newer) = unsafe {
        let size = struct_size(pointer)?;
        let shared = size.min(size_of::<T>());
        source.copy_to_nonoverlapping(value.as_mut_ptr().cast(), shared);
        (value.assume_init(), bytes(source.add(shared).cast(), size - shared, "")?)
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
pub(crate) unsafe fn take_optional<T: Growable>(pointer: *const T) -> Result<Option<T>> {
    // SAFETY: the same contract.
    (!pointer.is_null()).then(|| unsafe { take(pointer) }).transpose()
}

/// Reads an array of structs, stepping by the size that each carries.
///
/// # Safety
///
/// As for [`take`], for each of them.
pub(crate) unsafe fn take_all<T: Growable>(mut pointer: *const T, count: usize) -> Result<Vec<T>> {
    let next = |_| {
        // SAFETY: the caller vouches for `count` structs, one after another.
        let (value, size) = unsafe { (take(pointer)?, struct_size(pointer)?) };
        pointer = pointer.wrapping_byte_add(size);
        Ok(value)
    };
    (0..count).map(next).collect()
}

/// Fills the fields that both the caller and this library know, and sets `struct_size` to how much
/// that is.
///
/// # Safety
///
/// As for [`take`], and the struct can be written.
pub(crate) unsafe fn give<T: Growable>(pointer: *mut T, value: T) -> Result {
    // SAFETY: both structs have at least `shared` bytes, of which the first four are the size.
    unsafe {
        let shared = struct_size(pointer)?.min(size_of::<T>());
        pointer.cast::<u8>().copy_from_nonoverlapping((&raw const value).cast(), shared);
        pointer.cast::<u32>().write_unaligned(shared as u32);
    }
    Ok(())
}

#[cfg(test)]
#[expect(clippy::undocumented_unsafe_blocks, reason = "each array holds the size that it states")]
mod tests {
    use super::*;

    /// A struct that was released with two fields, and has gained a third.
    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Grown {
        struct_size: u32,
        released: u32,
        added: u32,
    }

    unsafe impl Growable for Grown {
        const FIRST_SIZE: usize = 8;
    }

    /// Whatever follows the struct in the caller's memory.
    const NEIGHBOUR: u32 = 0xdead_beef;

    #[test]
    fn an_older_struct_is_read_with_zero_in_the_fields_that_it_lacks() {
        let memory = [8, 7, NEIGHBOUR];
        let taken = unsafe { take::<Grown>(memory.as_ptr().cast()) };
        assert_eq!(taken.ok(), Some(Grown { struct_size: 8, released: 7, added: 0 }));
    }

    #[test]
    fn an_array_of_older_structs_is_read_at_their_own_stride() {
        let memory = [8, 1, 8, 2, NEIGHBOUR];
        let taken = unsafe { take_all::<Grown>(memory.as_ptr().cast(), 2) }.ok().unwrap();
        assert!(taken.iter().map(|it| (it.released, it.added)).eq([(1, 0), (2, 0)]));
    }

    #[test]
    fn a_struct_is_filled_only_as_far_as_both_sides_know_it() {
        for (size, expected) in [
            (8, [8, 1, NEIGHBOUR, NEIGHBOUR]),
            (12, [12, 1, 2, NEIGHBOUR]),
            (16, [12, 1, 2, NEIGHBOUR]),
        ] {
            let mut memory = [size, NEIGHBOUR, NEIGHBOUR, NEIGHBOUR];
            let value = Grown { struct_size: 0, released: 1, added: 2 };
            assert!(unsafe { give(memory.as_mut_ptr().cast(), value) }.is_ok());
            assert_eq!(memory, expected, "for a caller with {size} bytes");
        }
    }

    #[test]
    fn a_struct_smaller_than_any_release_is_refused_and_left_alone() {
        let mut memory = [4, NEIGHBOUR, NEIGHBOUR];
        let value = Grown { struct_size: 0, released: 1, added: 2 };
        assert!(unsafe { take::<Grown>(memory.as_ptr().cast()) }.is_err());
        assert!(unsafe { give(memory.as_mut_ptr().cast(), value) }.is_err());
        assert_eq!(memory, [4, NEIGHBOUR, NEIGHBOUR]);
    }
}

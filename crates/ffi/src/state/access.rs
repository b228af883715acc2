//! The functions through which a caller reads and changes a state.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use tickloom::{Tick, state};

use super::{Part, Rows, TickloomState};
use crate::boundary::required;
use crate::error::{Error, Result, TICKLOOM_ERROR_MISMATCH, TickloomCode};
use crate::guard::{guard, guard_or};

/// A wrong count is refused at this size, where it could otherwise end the process.
const MAX_ARRAY_BYTES: usize = 1 << 30;

impl TickloomState {
    fn index(&self, part: u32) -> Result<usize> {
        let count = self.parts.len();
        let unknown =
            || Error::argument(format_args!("the state has {count} parts, so no part {part}"));
        Some(part as usize).filter(|&index| index < count).ok_or_else(unknown)
    }

    /// The index of a part whose items have `item_size` bytes. Also tells how many there are.
    fn find(&self, part: u32, item_size: usize, count: Option<&mut usize>) -> Result<usize> {
        let index = self.index(part)?;
        let part = &self.parts[index];
        part.item.check_size(item_size, &part.name)?;
        if let Some(count) = count {
            *count = part.count(&self.rows[index]);
        }
        Ok(index)
    }

    fn array(&mut self, part: u32) -> Result<(&Part, &mut Rows)> {
        let index = self.index(part)?;
        let part = &self.parts[index];
        if !part.is_array {
            return Err(Error::argument(format_args!(
                "`{}` is one value, not an array",
                part.name
            )));
        }
        Ok((part, &mut self.rows[index]))
    }
}

fn resize(part: &Part, rows: &mut Rows, count: usize) -> Result {
    let (name, most) = (&part.name, MAX_ARRAY_BYTES / part.item.size());
    if count > most {
        return Err(Error::argument(format_args!(
            "`{name}` holds at most {most} items, not {count}"
        )));
    }
    rows.resize_in_callback(count * part.item.size());
    Ok(())
}

/// Points to a part, by its index in the game's `parts`, and sets `count` unless that is null.
///
/// `item_size` is the `sizeof` that the caller will read by. On an error this returns null and a
/// count of 0. The pointer is valid as long as the state is, and until the part changes its length.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_state_read(
    state: Option<&TickloomState>,
    part: u32,
    item_size: usize,
    mut count: Option<&mut usize>,
) -> *const c_void {
    guard_or(null(), || {
        count.iter_mut().for_each(|count| **count = 0);
        let state = required(state, "state")?;
        Ok(state.rows[state.find(part, item_size, count)?].bytes().as_ptr().cast())
    })
}

/// Like `tickloom_state_read`, for `start` and `step` to write through.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_state_write(
    state: Option<&mut TickloomState>,
    part: u32,
    item_size: usize,
    mut count: Option<&mut usize>,
) -> *mut c_void {
    guard_or(null_mut(), || {
        count.iter_mut().for_each(|count| **count = 0);
        let state = required(state, "state")?;
        let index = state.find(part, item_size, count)?;
        Ok(state.rows[index].as_mut_ptr().cast())
    })
}

/// Sets the length of an array. New items are zeros.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_state_resize(
    state: Option<&mut TickloomState>,
    part: u32,
    count: usize,
) -> TickloomCode {
    guard(|| {
        let (part, rows) = required(state, "state")?.array(part)?;
        resize(part, rows, count)
    })
}

/// Adds an item of zeros to the end of an array, and points to it. On an error this returns null.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_state_push(
    state: Option<&mut TickloomState>,
    part: u32,
    item_size: usize,
) -> *mut c_void {
    guard_or(null_mut(), || {
        let (part, rows) = required(state, "state")?.array(part)?;
        part.item.check_size(item_size, &part.name)?;
        let count = part.count(rows);
        resize(part, rows, count + 1)?;
        Ok(rows.as_mut_ptr().wrapping_add(count * item_size).cast())
    })
}

/// Takes an item out of an array. Those after it move up, and the array stays where it is.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_state_remove(
    state: Option<&mut TickloomState>,
    part: u32,
    index: usize,
) -> TickloomCode {
    guard(|| {
        let (part, rows) = required(state, "state")?.array(part)?;
        let (name, size, count) = (&part.name, part.item.size(), part.count(rows));
        if index >= count {
            return Err(Error::argument(format_args!(
                "`{name}` has {count} items, so no item {index}"
            )));
        }
        rows.bytes_mut().copy_within((index + 1) * size.., index * size);
        resize(part, rows, count - 1)
    })
}

/// The hash that players vote on, for a state at `tick`. On an error this returns 0.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_state_hash(state: Option<&TickloomState>, tick: u32) -> u64 {
    guard_or(0, || Ok(state::hash(Tick::new(tick), required(state, "state")?)))
}

/// Returns `TICKLOOM_ERROR_MISMATCH`, and names the fields, unless two states are equal.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_state_compare(
    left: Option<&TickloomState>,
    right: Option<&TickloomState>,
) -> TickloomCode {
    guard(|| {
        let differences = state::diff(required(left, "left")?, required(right, "right")?);
        if differences.is_empty() {
            return Ok(());
        }
        let lines: Vec<_> = differences.iter().map(ToString::to_string).collect();
        Err(Error { code: TICKLOOM_ERROR_MISMATCH, message: lines.join("\n"), differences })
    })
}

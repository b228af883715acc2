//! One tick, as a caller's `step` sees it.

use std::ffi::c_void;

use tickloom::{Outcome, PlayerId, Step, Tick, limits};

use super::{Command, ForeignGame};
use crate::boundary::{bytes, required, slice, zeroed};
use crate::error::{Error, Result, TickloomCode};
use crate::growable::{give, take};
use crate::guard::guard;
use crate::name::TickloomName;
use crate::outcome::{TickloomPresence, presence_number};
use crate::setup::{TICKLOOM_MAX_SEATS, TICKLOOM_NO_PLAYER, TickloomSetup};

/// One tick's inputs, and the place for what it has to say. It is valid until `step` returns.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomStep {
    /// How much of this struct the library has filled.
    pub struct_size: u32,
    /// The tick that this step produces. The first is 1.
    pub tick: u32,
    /// The tick on which the match runs out of time, or 0. Finishing on it names a winner on points.
    pub last_tick: u32,
    /// The length of this tick in whole milliseconds, which add up without drift: 33, 33, 34.
    pub dt_ms: u32,
    /// The length of a tick in seconds.
    pub dt: f32,
    /// What the match started from.
    pub setup: *const TickloomSetup,
    /// The library's own.
    pub context: *mut c_void,
}

struct Context<'a, 'step> {
    game: &'a ForeignGame,
    step: &'a mut Step<'step, ForeignGame>,
}

impl TickloomStep {
    pub(crate) fn lend(
        game: &ForeignGame,
        step: &mut Step<'_, ForeignGame>,
        borrower: impl FnOnce(&Self),
    ) {
        TickloomSetup::lend(step.setup(), |setup| {
            let (tick, dt, dt_ms) = (step.tick().get(), step.dt(), step.dt_ms());
            let last_tick = step.last_tick().map_or(0, Tick::get);
            let mut context = Context { game, step };
            let (struct_size, context) = (size_of::<Self>() as u32, (&raw mut context).cast());
            borrower(&Self { struct_size, tick, last_tick, dt_ms, dt, setup, context });
        });
    }
}

/// # Safety
///
/// `step` is null, or is on loan from [`TickloomStep::lend`] for `'a`.
unsafe fn context<'a>(step: Option<&TickloomStep>) -> Result<&'a mut Context<'a, 'a>> {
    // SAFETY: `lend` keeps the context alive, and does not touch it meanwhile.
    required(
        unsafe { required(step, "step")?.context.cast::<Context<'_, '_>>().as_mut() },
        "context",
    )
}

/// A cursor over a tick's comings and goings. Set `struct_size` and leave the rest zero.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomPresenceCursor {
    /// `sizeof(TickloomPresenceCursor)`.
    pub struct_size: u32,
    /// How far the cursor has come.
    pub position: u32,
    /// What happened.
    pub presence: TickloomPresence,
    /// To whom.
    pub player: u8,
}

/// Moves to the next coming or going, or returns `TICKLOOM_NONE`. They happen before the commands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_step_next_presence(
    step: Option<&TickloomStep>,
    cursor: *mut TickloomPresenceCursor,
) -> TickloomCode {
    guard(|| {
        // SAFETY: the pointers are the caller's, under the crate's contract.
        let (context, mut next) = unsafe { (context(step)?, take(cursor)?) };
        let (player, presence) =
            context.step.presences().nth(next.position as usize).ok_or(Error::NONE)?;
        next.position += 1;
        (next.player, next.presence) = (player.get(), presence_number(presence));
        // SAFETY: as above.
        unsafe { give(cursor, next) }
    })
}

/// A cursor over a tick's commands. Set `struct_size` and leave the rest zero.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomCommandCursor {
    /// `sizeof(TickloomCommandCursor)`.
    pub struct_size: u32,
    /// How far the cursor has come.
    pub position: u32,
    /// Who gave the command.
    pub player: u8,
    /// The bytes that follow the command's struct.
    pub tail: *const c_void,
    /// How many there are.
    pub tail_size: usize,
    /// The name for what a player's command makes. No other command has it, and it stays the same if
    /// the command comes late.
    pub name: TickloomName,
}

/// Moves to the next command and decodes its struct into `value`, or returns `TICKLOOM_NONE`.
///
/// Commands come by seat, then in the order in which that seat gave them. One whose struct does not
/// decode is skipped, on every machine alike.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_step_next_command(
    step: Option<&TickloomStep>,
    cursor: *mut TickloomCommandCursor,
    value: *mut c_void,
    value_size: usize,
) -> TickloomCode {
    guard(|| {
        // SAFETY: the pointers are the caller's, under the crate's contract.
        unsafe {
            let Context { game, step } = context(step)?;
            let commands = step.named_commands().map(|(by, name, it)| (by.get(), name.into(), it));
            next_command(game, commands, cursor, (value, value_size))
        }
    })
}

/// Like `tickloom_step_next_command`, for the commands that the game's backend has given. No player
/// can forge one. They have no player and no name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_step_next_server_command(
    step: Option<&TickloomStep>,
    cursor: *mut TickloomCommandCursor,
    value: *mut c_void,
    value_size: usize,
) -> TickloomCode {
    guard(|| {
        // SAFETY: the pointers are the caller's, under the crate's contract.
        unsafe {
            let Context { game, step } = context(step)?;
            let nameless = |command| (TICKLOOM_NO_PLAYER, TickloomName::default(), command);
            next_command(game, step.server_commands().map(nameless), cursor, (value, value_size))
        }
    })
}

/// # Safety
///
/// The pointers are the caller's, under the crate's contract.
unsafe fn next_command<'a>(
    game: &ForeignGame,
    commands: impl Iterator<Item = (u8, TickloomName, &'a Command)>,
    cursor: *mut TickloomCommandCursor,
    (value, value_size): (*mut c_void, usize),
) -> Result {
    // SAFETY: the same contract.
    let mut next = unsafe { take(cursor) }?;
    game.command.check_size(value_size, "command")?;
    // SAFETY: as above.
    let value = unsafe { zeroed(value, value_size, "value") }?;
    for (player, name, command) in commands.skip(next.position as usize) {
        next.position += 1;
        if let Some(tail) = game.command.read_postcard(&command.0, value) {
            (next.player, next.name) = (player, name);
            (next.tail, next.tail_size) = (tail.as_ptr().cast(), tail.len());
            // SAFETY: as above.
            return unsafe { give(cursor, next) };
        }
    }
    Err(Error::NONE)
}

/// Declares that `player` can no longer win, and so cannot win by forfeit. It keeps its seat, and the
/// game must still finish the match.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_step_defeat(
    step: Option<&TickloomStep>,
    player: u8,
) -> TickloomCode {
    guard(|| {
        // SAFETY: the pointer is the caller's, under the crate's contract.
        unsafe { context(step) }?.step.defeat(PlayerId::new(player));
        Ok(())
    })
}

/// Tells sounds and effects that something happened. It is delivered once, however often this tick
/// is run again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_step_emit(
    step: Option<&TickloomStep>,
    event: *const c_void,
    event_size: usize,
) -> TickloomCode {
    guard(|| {
        // SAFETY: the pointers are the caller's, under the crate's contract.
        let Context { game, step } = unsafe { context(step) }?;
        // SAFETY: as above.
        step.emit(unsafe { game.take_event(event, event_size) }?);
        Ok(())
    })
}

/// Makes this tick the match's last, with a rank for each seat and up to 256 bytes of the game's own.
///
/// Rank 1 is the best. Seats that are left out share the worst rank, so no ranks make a draw.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_step_finish(
    step: Option<&TickloomStep>,
    ranks: *const u8,
    rank_count: usize,
    data: *const c_void,
    data_size: usize,
) -> TickloomCode {
    guard(|| {
        if rank_count > TICKLOOM_MAX_SEATS || data_size > limits::OUTCOME_BYTES {
            return Err(Error::argument(format_args!(
                "an outcome has at most {TICKLOOM_MAX_SEATS} ranks and {} bytes, not {rank_count} and {data_size}",
                limits::OUTCOME_BYTES
            )));
        }
        // SAFETY: the pointers are the caller's, under the crate's contract.
        let (context, ranks, data) = unsafe {
            (context(step)?, slice(ranks, rank_count, "ranks")?, bytes(data, data_size, "data")?)
        };
        context.step.finish(Outcome::ranked(ranks.iter().copied()).with_data(data));
        Ok(())
    })
}

//! The training mode of an offline session: saved frames, slow motion, rewinding and a dummy.

use tickloom::{Checkpoint, PlayerId, Recording, Training};

use super::{Link, TickloomSession, unsupported, with};
use crate::error::{Error, Result, TickloomCode};
use crate::game::ForeignGame;
use crate::guard::guard;

/// How many frames a session can keep, and how many recordings.
pub const TICKLOOM_TRAINING_SLOTS: usize = 16;

#[derive(Default)]
pub(super) struct Slots {
    frames: [Option<Checkpoint<ForeignGame>>; TICKLOOM_TRAINING_SLOTS],
    recordings: [Option<Recording>; TICKLOOM_TRAINING_SLOTS],
}

fn slot_of<T>(slots: &mut [Option<T>], slot: u32) -> Result<&mut Option<T>> {
    let last = TICKLOOM_TRAINING_SLOTS - 1;
    let no_slot = || Error::argument(format_args!("slots go from 0 to {last}, not to {slot}"));
    slots.get_mut(slot as usize).ok_or_else(no_slot)
}

fn filled<T>(slots: &mut [Option<T>], slot: u32) -> Result<&T> {
    let is_empty = || Error::argument(format_args!("slot {slot} is empty"));
    slot_of(slots, slot)?.as_ref().ok_or_else(is_empty)
}

fn guard_training(
    session: Option<&TickloomSession>,
    work: impl FnOnce(&mut Training<'_, ForeignGame>, &mut Slots) -> Result,
) -> TickloomCode {
    guard(|| {
        with(session, |it| match &mut it.link {
            Link::Offline(offline, _) => {
                work(&mut offline.training(), it.slots.get_or_insert_default())
            }
            _ => unsupported("only an offline session has a training mode"),
        })
    })
}

/// Keeps the frame that is on the screen in a slot, or returns `TICKLOOM_NONE` before the start.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_training_save(
    session: Option<&TickloomSession>,
    slot: u32,
) -> TickloomCode {
    guard_training(session, |training, slots| {
        *slot_of(&mut slots.frames, slot)? = Some(training.save().ok_or(Error::NONE)?);
        Ok(())
    })
}

/// Goes on from the frame in a slot. Like an update, it ends what the session has pointed to.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_training_load(
    session: Option<&TickloomSession>,
    slot: u32,
) -> TickloomCode {
    guard_training(session, |training, slots| Ok(training.load(filled(&mut slots.frames, slot)?)?))
}

/// Goes back by some ticks, of the last 10 s since the first call of any training function. Like an
/// update, it ends what the session has pointed to.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_training_rewind(
    session: Option<&TickloomSession>,
    ticks: u32,
) -> TickloomCode {
    guard_training(session, |training, _| Ok(training.rewind(ticks).map(drop)?))
}

/// Sets the speed, in percent. At 0 the match is frozen.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_training_set_speed(
    session: Option<&TickloomSession>,
    percent: u32,
) -> TickloomCode {
    guard_training(session, |training, _| {
        training.set_speed(percent);
        Ok(())
    })
}

/// Freezes the match, and has the next update run one tick.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_training_step(session: Option<&TickloomSession>) -> TickloomCode {
    guard_training(session, |training, _| {
        training.step();
        Ok(())
    })
}

/// Begins to record the commands of one seat.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_training_start_recording(
    session: Option<&TickloomSession>,
    player: u8,
) -> TickloomCode {
    guard_training(session, |training, _| Ok(training.start_recording(PlayerId::new(player))?))
}

/// Ends the recording and keeps it in a slot, or returns `TICKLOOM_NONE` if none was begun.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_training_stop_recording(
    session: Option<&TickloomSession>,
    slot: u32,
) -> TickloomCode {
    guard_training(session, |training, slots| {
        let slot = slot_of(&mut slots.recordings, slot)?;
        *slot = Some(training.stop_recording().ok_or(Error::NONE)?);
        Ok(())
    })
}

/// Has a seat repeat the recording in a slot, tick for tick, again and again.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_training_play(
    session: Option<&TickloomSession>,
    player: u8,
    slot: u32,
) -> TickloomCode {
    guard_training(session, |training, slots| {
        let recording = filled(&mut slots.recordings, slot)?.clone();
        Ok(training.play(PlayerId::new(player), recording)?)
    })
}

/// Ends what `tickloom_training_play` began.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_training_stop_playing(
    session: Option<&TickloomSession>,
) -> TickloomCode {
    guard_training(session, |training, _| {
        training.stop_playing();
        Ok(())
    })
}

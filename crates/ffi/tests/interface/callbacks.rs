//! What becomes of a callback that fails or misbehaves.

use std::cell::Cell;
use std::ffi::c_void;

use tickloom_ffi::*;

use crate::caller::*;

#[test]
fn a_failed_step_ends_the_session_and_runs_no_further_step() {
    unsafe extern "C" fn step(user: *mut c_void, _: *mut TickloomState, step: *const TickloomStep) {
        unsafe {
            (*user.cast::<Cell<u32>>()).set((*step).tick);
            if (*step).tick == 3 {
                tickloom_fail(c"out of cheese".as_ptr());
            }
        }
    }
    let last_tick = Cell::new(0_u32);
    let user = last_tick.as_ptr().cast();
    let mut session = Session::offline(&TickloomGame { step: Some(step), user, ..bank() });
    for _ in 0..2 {
        session.now_us += 200_000;
        refused(
            session.frames(100),
            TICKLOOM_ERROR_CALLBACK,
            "in the step to tick 3: out of cheese",
        );
    }
    assert_eq!(last_tick.get(), 3);
    assert!(session.state().is_null());
}

#[test]
fn an_error_that_a_step_ignores_fails_it() {
    unsafe extern "C" fn step(_: *mut c_void, state: *mut TickloomState, _: *const TickloomStep) {
        tickloom_state_remove(unsafe { state.as_mut() }, 0, 4);
    }
    let mut session = Session::offline(&TickloomGame { step: Some(step), ..bank() });
    refused(session.frames(100), TICKLOOM_ERROR_CALLBACK, "`deposits` has 0 items, so no item 4");
}

#[test]
fn a_step_cannot_destroy_its_own_session() {
    unsafe extern "C" fn step(user: *mut c_void, _: *mut TickloomState, _: *const TickloomStep) {
        unsafe { tickloom_session_destroy(*user.cast()) };
    }
    let pointer = Cell::new(std::ptr::null_mut::<TickloomSession>());
    let user = pointer.as_ptr().cast();
    let mut session = Session::offline(&TickloomGame { step: Some(step), user, ..bank() });
    pointer.set(session.pointer);
    refused(session.frames(100), TICKLOOM_ERROR_CALLBACK, "the handle is in use");
}

#[test]
fn a_game_refuses_a_setup_in_its_own_words() {
    unsafe extern "C" fn accept(_: *mut c_void, setup: *const TickloomSetup) {
        if unsafe { (*setup).player_count } != 2 {
            unsafe { tickloom_fail(c"it takes two".as_ptr()) };
        }
    }
    let game = TickloomGame { accept: Some(accept), ..bank() };
    let create =
        |players| Session::create(tickloom_session_offline, &game, &join(players, 0)).err();
    assert_eq!(create(2), None);
    refused(create(3).unwrap(), TICKLOOM_ERROR_START, "the game refuses the setup: it takes two");
}

#[cfg(target_arch = "x86_64")]
mod float_mode {
    use super::*;

    const STANDARD: u32 = 0x1f80;

    fn set_mode(flags: u32) {
        unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &(STANDARD | flags)) };
    }

    #[test]
    fn an_update_in_a_wrong_mode_is_refused_and_can_be_tried_again() {
        let mut session = Session::offline(&bank());
        let (rounds, flushes) = ("does not round", "flushes tiny floats");
        for (flags, words) in [
            (0x2000, rounds),
            (0x4000, rounds),
            (0x6000, rounds),
            (0x8000, flushes),
            (0x40, flushes),
        ] {
            set_mode(flags);
            let code = session.frame();
            set_mode(0);
            refused(code, TICKLOOM_ERROR_FLOAT_MODE, words);
        }
        ok(session.frames(20));
        assert!(session.status().tick > 0);
    }

    #[test]
    fn a_step_that_changes_the_mode_is_named() {
        unsafe extern "C" fn step(_: *mut c_void, _: *mut TickloomState, _: *const TickloomStep) {
            set_mode(0x8000);
        }
        let code = Session::offline(&TickloomGame { step: Some(step), ..bank() }).frames(100);
        set_mode(0);
        refused(code, TICKLOOM_ERROR_FLOAT_MODE, "after the step to tick 1: this thread flushes");
    }
}

//! The thread's floating-point mode: checks it, and sets it around a call for those who ask.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, Result, TICKLOOM_ERROR_FLOAT_MODE};

static IS_MANAGED: AtomicBool = AtomicBool::new(false);

/// Has each call that can run the game set the standard floating-point mode, and put the thread's own
/// back before it returns. That is for a thread on which an audio or physics engine has turned on
/// flush-to-zero. It holds for all threads, and is off at first. Returns whether it is now on, which
/// it can be only on x86-64 and 64-bit ARM.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_manage_float_mode(is_managed: bool) -> bool {
    let is_managed = is_managed && cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
    IS_MANAGED.store(is_managed, Ordering::Relaxed);
    is_managed
}

/// Runs `work`, which must not unwind, in the standard mode if the caller has asked for that.
pub(crate) fn managed<T>(work: impl FnOnce() -> T) -> T {
    if !IS_MANAGED.load(Ordering::Relaxed) {
        return work();
    }
    let callers = register::read();
    if callers & register::DEPARTURES == 0 {
        return work();
    }
    register::write(callers & !register::DEPARTURES);
    // The barriers keep the compiler from moving arithmetic out from between the two writes.
    let result = black_box(black_box(work)());
    register::write(callers);
    result
}

/// Looks at what three sums give, which works on any processor.
pub(crate) fn check_float_mode() -> Result {
    let (one, quarter_step, tiny) = black_box((1.0_f32, f32::EPSILON / 4.0, f32::from_bits(1)));
    let problem = if one + quarter_step != 1.0 || one + 3.0 * quarter_step != 1.0 + f32::EPSILON {
        "does not round floats to nearest, as fesetround and _controlfp make it do"
    } else if black_box(tiny + tiny).to_bits() != 2 {
        "flushes tiny floats to zero, as audio engines, physics engines and -ffast-math make it do"
    } else {
        return Ok(());
    };
    Err(Error::new(
        TICKLOOM_ERROR_FLOAT_MODE,
        format_args!(
            "this thread {problem}; unless your own step does that, call \
             tickloom_manage_float_mode(true), which in C# is Numerics.ManageFloatMode(true)"
        ),
    ))
}

/// cbindgen:ignore
#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    /// In MXCSR: flush to zero, the rounding mode, and denormals as zero.
    pub(super) const DEPARTURES: u32 = 0x8000 | 0x6000 | 0x40;

    pub(super) fn read() -> u32 {
        let mut mode = 0_u32;
        // SAFETY: it stores four bytes in `mode`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &mut mode, options(nostack)) };
        mode
    }

    pub(super) fn write(mode: u32) {
        // SAFETY: the value came from the register, so no reserved bit is set.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &mode, options(nostack)) };
    }
}

/// cbindgen:ignore
#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    /// In FPCR: flush to zero, the rounding mode, and flush inputs to zero.
    pub(super) const DEPARTURES: u64 = 1 << 24 | 3 << 22 | 1;

    pub(super) fn read() -> u64 {
        let mode;
        // SAFETY: any program may read this register.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack)) };
        mode
    }

    pub(super) fn write(mode: u64) {
        // SAFETY: the value came from the register, so no reserved bit is set.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack)) };
    }
}

/// cbindgen:ignore
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub(super) const DEPARTURES: u32 = 0;

    pub(super) fn read() -> u32 {
        0
    }

    pub(super) fn write(_: u32) {}
}

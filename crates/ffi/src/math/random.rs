//! The seeded generator, as a struct that a caller keeps in its state.

use tickloom::Rng;

use crate::boundary::required;
use crate::error::{Error, Result};
use crate::guard::guard_or;

/// A seeded generator that gives the same numbers as Rust's `Rng`. This struct will never grow.
///
/// A draw with a null generator or an empty range is an error, and returns 0.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct TickloomRng {
    /// How far it has come.
    pub position: u64,
    /// Which sequence it follows.
    pub stream: u64,
}

const _: () = assert!(size_of::<Rng>() == size_of::<TickloomRng>());

impl TickloomRng {
    pub(crate) fn from_mut(rng: &mut Rng) -> &mut Self {
        // SAFETY: both are `repr(C)` with the same two fields, and any bits are valid in them.
        unsafe { &mut *std::ptr::from_mut(rng).cast() }
    }
}

fn draw<T: Default>(rng: Option<&mut TickloomRng>, draw: impl FnOnce(&mut Rng) -> Result<T>) -> T {
    guard_or(T::default(), || {
        // SAFETY: as in `from_mut`.
        draw(unsafe { &mut *std::ptr::from_mut(required(rng, "rng")?).cast() })
    })
}

/// A generator that starts from `seed`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_rng_new(seed: u64) -> TickloomRng {
    *TickloomRng::from_mut(&mut Rng::new(seed))
}

/// A new generator with a sequence of its own, seeded from this one.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_rng_fork(rng: Option<&mut TickloomRng>) -> TickloomRng {
    draw(rng, |rng| Ok(*TickloomRng::from_mut(&mut rng.fork())))
}

/// 32 random bits.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_rng_next_u32(rng: Option<&mut TickloomRng>) -> u32 {
    draw(rng, |rng| Ok(rng.next_u32()))
}

/// A number from 0 up to, but not including, `bound`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_rng_below(rng: Option<&mut TickloomRng>, bound: u32) -> u32 {
    draw(rng, |rng| match bound {
        0 => Err(Error::argument("there is no number below 0 to draw")),
        _ => Ok(rng.below(bound)),
    })
}

/// A number from `low` up to, but not including, `high`.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_rng_range(rng: Option<&mut TickloomRng>, low: i32, high: i32) -> i32 {
    draw(rng, |rng| match low < high {
        true => Ok(rng.range(low..high)),
        false => {
            Err(Error::argument(format_args!("cannot draw from the empty range {low}..{high}")))
        }
    })
}

/// A `float` from 0 up to, but not including, 1.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_rng_f32(rng: Option<&mut TickloomRng>) -> f32 {
    draw(rng, |rng| Ok(rng.f32()))
}

/// A `double` from 0 up to, but not including, 1.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_rng_f64(rng: Option<&mut TickloomRng>) -> f64 {
    draw(rng, |rng| Ok(rng.f64()))
}

//! Numbers that give the same bits on every processor, and the same as in a Rust game.

mod fixed;
mod float;
mod random;

pub use fixed::*;
pub use float::*;
pub use random::*;

/// A hash of how this library computes on this thread, equal on all machines that can stay in sync.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_fingerprint() -> u64 {
    tickloom::math::fingerprint()
}

//! Plays recorded matches again: as a viewer does, or with a client's own rollbacks.

mod keyframes;
mod playback;
mod rollbacks;
mod script;

pub use playback::{Mismatch, Playback};
pub use rollbacks::{RollbackError, RollbackRun, run_rollbacks};

//! Ways to find out whether a game is deterministic and plays well over a bad network.

mod link;
mod replay;
mod run;

pub use link::{Direction, LinkProfile, Trace, TraceError, Wire};
pub use replay::{Mismatch, Playback};
pub use run::Run;

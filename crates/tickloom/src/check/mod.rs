//! Ways to find out whether a game is deterministic and plays well over a bad network.

mod hand_written;
mod link;
mod replay;
mod run;

pub use hand_written::{StateImplFault, state_impl, state_impl_with};
pub use link::{Direction, LinkProfile, Trace, TraceError, Wire};
pub use replay::{Mismatch, Playback};
pub use run::Run;

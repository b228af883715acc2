//! A simulated network: what a link is like, and the packets on their way over one.

mod profile;
mod trace;
mod wire;

pub use profile::{Direction, LinkProfile};
pub use trace::{Trace, TraceError};
pub use wire::Wire;

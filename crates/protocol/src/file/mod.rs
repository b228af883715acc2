//! What is stored: replays and desync reports.

mod blocks;
mod replay;
mod report;

pub use blocks::FileError;
pub use replay::{Replay, ReplayEncoder, ReplayLog};
pub use report::{DesyncReport, Side};

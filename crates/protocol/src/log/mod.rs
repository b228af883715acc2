//! A match is its log: the entries, the relay's copy of them, the one reader, and their totals.

mod entry;
mod reader;
mod store;
mod summary;

pub use entry::{Basis, Entry, StateHash, Verdict};
pub use reader::{LogError, Reader};
pub(crate) use store::Log;
pub use summary::{AgreedHash, SeatSummary, Summary};

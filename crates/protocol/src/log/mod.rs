//! A match is its log: the entries, the relay's copy of them, and the one reader.

mod entry;
mod reader;
mod store;

pub use entry::{Basis, Entry, StateHash, Verdict};
pub use reader::{LogError, Reader};
pub(crate) use store::Log;

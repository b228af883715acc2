//! All that touches the disk, none of it on a thread that carries packets.

mod archive;
mod backlog;
mod folder;
mod journal;
mod pool;
mod writer;

pub(crate) use archive::{Archive, Finished, Job};
pub(crate) use folder::{Folder, MatchId, RestoredMatch};
pub(crate) use journal::Journal;
pub(crate) use writer::JournalWriter;

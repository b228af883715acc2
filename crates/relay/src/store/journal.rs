//! The files of one running match, and what is still to be written to them.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use tickloom_fs::replace;
use tickloom_protocol::{Header, ReplayEncoder, Room};

use super::{Folder, MatchId};

/// What the buffer shrinks to after a large write. Every room has one.
const KEPT_BYTES: usize = 512;

/// A shard fills it, and then lends it to a thread that may block. Only [`write`](Self::write),
/// [`forbid_resuming`](Self::forbid_resuming) and dropping it touch the disk.
pub(crate) struct Journal {
    folder: Arc<Folder>,
    id: MatchId,
    room: String,
    encoder: ReplayEncoder,
    /// It is opened by the first write.
    log: Option<File>,
    /// Each takes the next so many of `bytes`.
    steps: Vec<(Step, usize)>,
    bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Append,
    Replace,
    Seating,
}

impl Journal {
    /// Begins a room's files, or goes on with those that `encoder` has written.
    pub(crate) fn new(
        folder: Arc<Folder>,
        id: MatchId,
        room: &Room,
        encoder: Option<ReplayEncoder>,
    ) -> Box<Self> {
        let mut bytes = Vec::new();
        let encoder = encoder.unwrap_or_else(|| ReplayEncoder::begin(room.header(), &mut bytes));
        let (room, steps) = (room.name().into(), vec![(Step::Append, bytes.len())]);
        Box::new(Self { folder, id, room, encoder, log: None, steps, bytes })
    }

    /// Replaces a log that has no entry yet with one that begins with `header`.
    pub(crate) fn begin_again(&mut self, header: &Header) {
        let start = self.bytes.len();
        self.encoder = ReplayEncoder::begin(header, &mut self.bytes);
        self.steps.push((Step::Replace, self.bytes.len() - start));
    }

    pub(crate) fn record(&mut self, entries: &[u8]) {
        let start = self.bytes.len();
        self.encoder.append(entries, &mut self.bytes);
        match self.steps.last_mut() {
            Some((Step::Append, size)) => *size += self.bytes.len() - start,
            _ => self.steps.push((Step::Append, self.bytes.len() - start)),
        }
    }

    pub(crate) fn seat(&mut self, seating: &[u8]) {
        self.bytes.extend_from_slice(seating);
        self.steps.push((Step::Seating, seating.len()));
    }

    pub(crate) fn is_written(&self) -> bool {
        self.steps.is_empty()
    }

    pub(super) fn has_open_file(&self) -> bool {
        self.log.is_some()
    }

    /// Writes all that has gathered, in order. After an error the files are of no more use.
    pub(super) fn write(&mut self) -> io::Result<()> {
        let log = match &mut self.log {
            Some(log) => log,
            None => self.log.insert(open_log(&self.folder.live(&self.id))?),
        };
        let mut rest = self.bytes.as_slice();
        for (step, size) in self.steps.drain(..) {
            let bytes;
            (bytes, rest) = rest.split_at(size);
            match step {
                Step::Append => log.write_all(bytes)?,
                Step::Replace => {
                    let path = self.folder.live(&self.id);
                    *log = replace(&path, bytes).and_then(|()| open_log(&path))?;
                }
                Step::Seating => self.folder.store_seats(&self.id, &self.room, bytes)?,
            }
        }
        self.bytes.clear();
        self.bytes.shrink_to(KEPT_BYTES);
        Ok(())
    }

    pub(super) fn forbid_resuming(&self) {
        self.folder.forbid_resuming(&self.id);
    }

    /// The open file, since closing one can block too.
    pub(super) fn into_file(self) -> Option<File> {
        self.log
    }
}

fn open_log(path: &Path) -> io::Result<File> {
    File::options().append(true).create(true).open(path)
}

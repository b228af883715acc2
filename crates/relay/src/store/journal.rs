//! Writes running matches down before their clients hear of anything, but never waits long for it.
//!
//! A shard gathers one turn's writes and hands them to a thread of their own. It sends its packets
//! when they are done, or when it has waited a second. A match whose write failed or was not waited
//! for plays on, and is never resumed.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

use tickloom_fs::replace;
use tickloom_protocol::{Header, ReplayEncoder, Room};

use super::{Folder, MatchId};
use crate::slots::RoomSlot;

/// A shard's packets wait for the disk for this many steps. When the whole process is held up,
/// that uses only one of them.
const WAIT_STEPS: usize = 10;
const WAIT_STEP: Duration = Duration::from_millis(100);
/// What a batch's buffer shrinks to after a large write.
const KEPT_BYTES: usize = 64 * 1024;

/// Where a room's file has got to. A room without one is not being recorded.
pub(crate) struct Journal {
    slot: RoomSlot,
    encoder: ReplayEncoder,
}

enum Step {
    Open { id: MatchId, room: String },
    Append(Range<usize>),
    Replace(Range<usize>),
    Seating(Range<usize>),
    Close,
    Discard(MatchId),
}

#[derive(Default)]
struct Batch {
    steps: Vec<(RoomSlot, Step)>,
    bytes: Vec<u8>,
    failed: Vec<(RoomSlot, io::Error)>,
}

/// A shard's end of the thread that writes.
pub(crate) struct JournalWriter {
    batch: Batch,
    /// The buffers of the last batch, unless the thread still has them.
    spare: Option<Batch>,
    work: SyncSender<Batch>,
    done: Receiver<Batch>,
}

impl JournalWriter {
    pub(crate) fn start(folder: Arc<Folder>) -> io::Result<Self> {
        let ((work, batches), (results, done)) = (mpsc::sync_channel(1), mpsc::sync_channel(1));
        let mut files = OpenFiles { folder, by_room: HashMap::new() };
        std::thread::Builder::new().name("relay-journal".into()).spawn(move || {
            for mut batch in batches {
                files.write(&mut batch);
                _ = results.send(batch);
            }
        })?;
        Ok(Self { batch: Batch::default(), spare: Some(Batch::default()), work, done })
    }

    /// Begins a room's files, or goes on with those that `encoder` has written.
    pub(crate) fn open(
        &mut self,
        slot: RoomSlot,
        id: &MatchId,
        room: &Room,
        encoder: Option<ReplayEncoder>,
    ) -> Journal {
        self.batch.steps.push((slot, Step::Open { id: id.clone(), room: room.name().into() }));
        let encoder = encoder.unwrap_or_else(|| {
            let start = self.batch.bytes.len();
            let encoder = ReplayEncoder::begin(room.header(), &mut self.batch.bytes);
            self.batch.steps.push((slot, Step::Append(start..self.batch.bytes.len())));
            encoder
        });
        Journal { slot, encoder }
    }

    /// Replaces a log that has no entry yet with one that begins with `header`.
    pub(crate) fn begin_again(&mut self, journal: &mut Journal, header: &Header) {
        let start = self.batch.bytes.len();
        journal.encoder = ReplayEncoder::begin(header, &mut self.batch.bytes);
        self.batch.steps.push((journal.slot, Step::Replace(start..self.batch.bytes.len())));
    }

    pub(crate) fn record(&mut self, journal: &mut Journal, entries: &[u8]) {
        let start = self.batch.bytes.len();
        journal.encoder.append(entries, &mut self.batch.bytes);
        self.batch.steps.push((journal.slot, Step::Append(start..self.batch.bytes.len())));
    }

    pub(crate) fn seat(&mut self, journal: &Journal, seating: &[u8]) {
        let start = self.batch.bytes.len();
        self.batch.bytes.extend_from_slice(seating);
        self.batch.steps.push((journal.slot, Step::Seating(start..self.batch.bytes.len())));
    }

    pub(crate) fn close(&mut self, journal: Journal) {
        self.batch.steps.push((journal.slot, Step::Close));
    }

    /// Gives up on a room's files, behind any write to them that is stuck.
    pub(crate) fn discard(&mut self, journal: Journal, id: &MatchId) {
        self.batch.steps.push((journal.slot, Step::Discard(id.clone())));
    }

    /// Writes what has gathered, and returns the rooms for which that did not happen, some more
    /// than once. The caller must [`discard`](Self::discard) their journals.
    pub(crate) fn commit(&mut self) -> Vec<(RoomSlot, io::Error)> {
        if self.batch.steps.is_empty() {
            return Vec::new();
        }
        let too_slow =
            |slot| (slot, io::Error::new(io::ErrorKind::TimedOut, "the disk is too slow"));
        let rooms = self.batch.steps.iter().filter(|(_, step)| !step.is_ending());
        let rooms: Vec<RoomSlot> = rooms.map(|&(slot, _)| slot).collect();

        // The failures in a batch that comes back late are of rooms that were given up already.
        let late = || self.done.try_recv().ok().map(|_| Batch::default());
        let Some(spare) = self.spare.take().or_else(late) else {
            // Of the rooms that have had a slot since, only the first has any files.
            self.batch.steps.retain(|(_, step)| step.is_ending());
            self.batch.steps.sort_by_key(|&(slot, _)| slot);
            self.batch.steps.dedup_by_key(|&mut (slot, _)| slot);
            self.batch.bytes.clear();
            return rooms.into_iter().map(too_slow).collect();
        };
        _ = self.work.send(std::mem::replace(&mut self.batch, spare));
        match (0..WAIT_STEPS).find_map(|_| self.done.recv_timeout(WAIT_STEP).ok()) {
            Some(batch) => std::mem::take(&mut self.spare.insert(batch).failed),
            None => rooms.into_iter().map(too_slow).collect(),
        }
    }
}

impl Step {
    fn is_ending(&self) -> bool {
        matches!(self, Self::Close | Self::Discard(_))
    }
}

/// The writing thread's open files.
struct OpenFiles {
    folder: Arc<Folder>,
    by_room: HashMap<RoomSlot, OpenMatch>,
}

struct OpenMatch {
    id: MatchId,
    room: String,
    log: File,
}

impl OpenFiles {
    fn write(&mut self, batch: &mut Batch) {
        for (slot, step) in batch.steps.drain(..) {
            if let Err((id, error)) = self.perform(slot, step, &batch.bytes) {
                self.by_room.remove(&slot);
                self.folder.forbid_resuming(&id);
                batch.failed.push((slot, error));
            }
        }
        batch.bytes.clear();
        batch.bytes.shrink_to(KEPT_BYTES);
    }

    fn perform(
        &mut self,
        slot: RoomSlot,
        step: Step,
        bytes: &[u8],
    ) -> Result<(), (MatchId, io::Error)> {
        match (step, self.by_room.get_mut(&slot)) {
            (Step::Open { id, room }, _) => {
                let log = open_log(&self.folder.live(&id)).map_err(|error| (id.clone(), error))?;
                self.by_room.insert(slot, OpenMatch { id, room, log });
            }
            (Step::Append(range), Some(OpenMatch { id, log, .. })) => {
                log.write_all(&bytes[range]).map_err(|error| (id.clone(), error))?;
            }
            (Step::Replace(range), Some(OpenMatch { id, log, .. })) => {
                let path = self.folder.live(id);
                let replaced = replace(&path, &bytes[range]).and_then(|()| open_log(&path));
                *log = replaced.map_err(|error| (id.clone(), error))?;
            }
            (Step::Seating(range), Some(OpenMatch { id, room, .. })) => {
                let stored = self.folder.store_seats(id, room, &bytes[range]);
                stored.map_err(|error| (id.clone(), error))?;
            }
            (Step::Append(_) | Step::Replace(_) | Step::Seating(_), None) => {}
            (Step::Close, _) => _ = self.by_room.remove(&slot),
            (Step::Discard(id), _) => {
                self.by_room.remove(&slot);
                self.folder.forbid_resuming(&id);
            }
        }
        Ok(())
    }
}

fn open_log(path: &Path) -> io::Result<File> {
    File::options().append(true).create(true).open(path)
}

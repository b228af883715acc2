//! The relay's copy of a log, with an index by tick.

use super::Entry;
use crate::Tick;
use crate::codec::Framed;

/// An append-only log, as the very bytes that go to clients and into the replay.
#[derive(Debug, Default)]
pub(crate) struct Log {
    bytes: Vec<u8>,
    /// Each entry that is about a later tick than all before it, with its offset.
    marks: Vec<(Tick, u32)>,
    /// The offset of the entry that ends the match.
    end_offset: Option<usize>,
}

impl Log {
    /// Appends an entry and returns its size.
    pub(crate) fn append(&mut self, entry: &Entry<'_>) -> usize {
        let offset = self.bytes.len();
        self.mark(entry);
        entry.put_frame(&mut self.bytes);
        self.bytes.len() - offset
    }

    /// Appends bytes that were logged before, and that end in `entry`.
    pub(crate) fn append_stored(&mut self, entry: &Entry<'_>, bytes: &[u8]) {
        self.mark(entry);
        self.bytes.extend_from_slice(bytes);
    }

    fn mark(&mut self, entry: &Entry<'_>) {
        let (tick, offset) = (entry.tick(), self.bytes.len());
        if self.marks.last().is_none_or(|&(latest, _)| tick > latest) {
            self.marks.push((tick, offset.try_into().unwrap_or(u32::MAX)));
        }
        if matches!(entry, Entry::End { .. }) {
            self.end_offset = Some(offset);
        }
    }

    pub(crate) fn end_offset(&self) -> Option<usize> {
        self.end_offset
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// The offset before which no entry is about a tick after `tick`. A reader who holds the state
    /// at `tick` starts here, and one who may see no later tick stops here.
    pub(crate) fn offset_after(&self, tick: Tick) -> usize {
        let first_later = self.marks.partition_point(|&(marked, _)| marked <= tick);
        self.marks.get(first_later).map_or(self.bytes.len(), |&(_, offset)| offset as usize)
    }
}

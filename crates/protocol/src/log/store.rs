//! The relay's copy of a log, with an index by tick.

use std::sync::Arc;

use super::Entry;
use crate::Tick;
use crate::codec::Framed;

/// An append-only log, as the very bytes that go to clients and into the replay.
#[derive(Debug, Default)]
pub(crate) struct Log {
    /// It is shared only once the match is over, when hardly anything is appended.
    bytes: Arc<Vec<u8>>,
    /// Each entry that is about a later tick than all before it, with its offset.
    marks: Vec<(Tick, u32)>,
    /// The tick and the offset of the entry that ends the match.
    end: Option<(Tick, usize)>,
}

impl Log {
    /// Appends an entry and returns its size.
    pub(crate) fn append(&mut self, entry: &Entry<'_>) -> usize {
        let offset = self.bytes.len();
        self.mark(entry);
        entry.put_frame(Arc::make_mut(&mut self.bytes));
        self.bytes.len() - offset
    }

    /// Appends bytes that were logged before, and that end in `entry`.
    pub(crate) fn append_stored(&mut self, entry: &Entry<'_>, bytes: &[u8]) {
        self.mark(entry);
        Arc::make_mut(&mut self.bytes).extend_from_slice(bytes);
    }

    fn mark(&mut self, entry: &Entry<'_>) {
        let (tick, offset) = (entry.tick(), self.bytes.len());
        if self.marks.last().is_none_or(|&(latest, _)| tick > latest) {
            self.marks.push((tick, offset.try_into().unwrap_or(u32::MAX)));
        }
        if matches!(entry, Entry::End { .. }) {
            self.end = Some((tick, offset));
        }
    }

    /// Where the holder of the state at `tick` starts to read. With the final state it reads only the
    /// end: a state does not show that its game has finished, so later ticks would be run on it.
    pub(crate) fn resume_offset(&self, tick: Tick) -> usize {
        match self.end {
            Some((last, end)) if tick >= last => end,
            _ => self.offset_after(tick),
        }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn shared(&self) -> Arc<Vec<u8>> {
        self.bytes.clone()
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// The offset before which no entry is about a tick after `tick`. A reader who may see no
    /// later tick stops here.
    pub(crate) fn offset_after(&self, tick: Tick) -> usize {
        let first_later = self.marks.partition_point(|&(marked, _)| marked <= tick);
        self.marks.get(first_later).map_or(self.bytes.len(), |&(_, offset)| offset as usize)
    }
}

//! The values of one component in one table, each with a stamp that tells whether a copy is stale.

use std::any::Any;
use std::sync::atomic::{AtomicU64, Ordering};

use tickloom::state::{DecodeError, Decoder, Encoder, Snapshot, Value};
use tickloom::{Column, State};

/// Tells one write from every other in this process, so a rollback never brings the same stamp for
/// another value. Stamps are saved and restored, but never encoded or hashed.
type Stamp = u64;

/// The stamp of rows that have always been empty. No row has it.
const BLANK: Stamp = 0;

fn new_stamp() -> Stamp {
    static NEXT: AtomicU64 = AtomicU64::new(BLANK + 1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

#[derive(State, Default)]
pub(crate) struct Stamps {
    /// Changes whenever a row does, or their number.
    whole: Stamp,
    length: u32,
    /// Empty if the last write was of all rows, which then have the stamp `whole`.
    rows: Column<Stamp>,
    /// What `whole` was before the last write, and the rows of that write, unless it was of all. A copy
    /// that is one write behind need not look at the other rows.
    last_write: Option<(Stamp, Vec<u32>)>,
}

#[derive(State)]
pub(crate) struct Rows<D> {
    values: Column<D>,
    stamps: Stamps,
}

impl<D: State> Rows<D> {
    pub fn empty() -> Box<dyn AnyRows> {
        Box::new(Self { values: Column::new(), stamps: Stamps::default() })
    }

    /// Takes the `changed` rows of `source`, which rise and include all new ones, and its length.
    /// `seen` is the source's record of these rows.
    pub fn record<C>(
        &mut self,
        source: &[C],
        changed: &[usize],
        seen: &mut Seen,
        store: impl Fn(&C) -> D,
        store_into: impl Fn(&C, &mut D),
    ) {
        if changed.is_empty() && source.len() == self.values.len() {
            return;
        }
        self.values.truncate(source.len());
        let kept = self.values.len();
        if changed.len() == source.len() {
            source
                .iter()
                .zip(self.values.as_mut_slice())
                .for_each(|(new, old)| store_into(new, old));
        } else {
            for &row in changed.iter().take_while(|&&row| row < kept) {
                store_into(&source[row], &mut self.values[row]);
            }
        }
        self.values.extend(source[kept..].iter().map(store));
        self.stamps.renew(source.len(), changed, seen);
    }
}

impl Stamps {
    fn renew(&mut self, length: usize, changed: &[usize], seen: &mut Seen) {
        let stamp = new_stamp();
        if changed.len() == length {
            self.rows.clear();
            seen.rows.clear();
            self.last_write = None;
        } else {
            let (_, mut written) = self.last_write.take().unwrap_or_default();
            written.clear();
            written.extend(changed.iter().map(|&row| row as u32));
            self.last_write = Some((self.whole, written));
            self.rows.resize(length, self.whole);
            seen.spell_out(length);
            changed.iter().for_each(|&row| (self.rows[row], seen.rows[row]) = (stamp, stamp));
        }
        (self.whole, self.length) = (stamp, length as u32);
        (seen.whole, seen.length) = (stamp, length);
    }
}

/// The stamps of the values that a world holds a copy of, in the form of [`Stamps`].
#[derive(Clone, Default)]
pub(crate) struct Seen {
    whole: Stamp,
    length: usize,
    rows: Vec<Stamp>,
}

impl Seen {
    /// Sets `stale` to the rows that are new or different, and from now on counts them as seen.
    /// Returns whether anything has changed, if only the number of rows.
    pub fn catch_up(&mut self, rows: &dyn AnyRows, stale: &mut Vec<usize>) -> bool {
        let (stamps, length) = (rows.stamps(), rows.len());
        stale.clear();
        if (self.whole, self.length) == (stamps.whole, length) {
            return false;
        }
        match &stamps.last_write {
            None => {
                stale.extend(0..length);
                self.rows.clear();
            }
            Some((before, written)) if *before == self.whole && *before != BLANK => {
                self.spell_out(length);
                stale.extend(written.iter().map(|&row| row as usize));
                stale.iter().for_each(|&row| self.rows[row] = stamps.whole);
            }
            Some(_) => {
                self.spell_out(length);
                copy_differences(&stamps.rows, &mut self.rows, stale);
            }
        }
        (self.whole, self.length) = (stamps.whole, length);
        true
    }

    /// Has the next [`catch_up`](Self::catch_up) count `rows` as stale.
    pub fn forget(&mut self, rows: &[usize]) {
        for &row in rows {
            self.spell_out(self.length);
            self.whole = BLANK;
            if let Some(stamp) = self.rows.get_mut(row) {
                *stamp = BLANK;
            }
        }
    }

    /// Gives each of `length` rows a stamp of its own. New ones have not been seen.
    fn spell_out(&mut self, length: usize) {
        self.rows.resize(self.length, self.whole);
        self.rows.resize(length, BLANK);
    }
}

fn copy_differences(new: &[Stamp], old: &mut [Stamp], rows: &mut Vec<usize>) {
    const CHUNK: usize = 16;
    let chunks = old.chunks_mut(CHUNK).zip(new.chunks(CHUNK));
    for (start, (old, new)) in (0..).step_by(CHUNK).zip(chunks) {
        if old != new {
            rows.extend((0..new.len()).filter(|&at| old[at] != new[at]).map(|at| start + at));
            old.copy_from_slice(new);
        }
    }
}

/// [`Rows`] of any type. Where a method takes other rows or a snapshot, that is of the same type.
pub(crate) trait AnyRows: Any + Send + Sync {
    fn stamps(&self) -> &Stamps;
    fn clear(&mut self);
    fn copy_rows_from(&mut self, source: &dyn AnyRows);
    fn save(&mut self, snapshot: &mut Option<Box<dyn AnySnapshot>>);
    fn restore(&mut self, snapshot: &dyn AnySnapshot);
    fn encode_values(&self, out: &mut Encoder<'_>);
    fn decode_values(&mut self, input: &mut Decoder<'_>) -> Result<(), DecodeError>;
    fn describe_row(&self, row: usize) -> Value;
}

const SAME_TYPE: &str = "a column keeps its type";

impl dyn AnyRows {
    pub fn len(&self) -> usize {
        self.stamps().length as usize
    }

    pub fn try_values<D: State>(&self) -> Option<&[D]> {
        (self as &dyn Any).downcast_ref::<Rows<D>>().map(|rows| rows.values.as_slice())
    }

    pub fn values<D: State>(&self) -> &[D] {
        self.try_values().expect(SAME_TYPE)
    }

    pub fn typed_mut<D: State>(&mut self) -> &mut Rows<D> {
        (self as &mut dyn Any).downcast_mut().expect(SAME_TYPE)
    }
}

impl<D: State> AnyRows for Rows<D> {
    fn stamps(&self) -> &Stamps {
        &self.stamps
    }

    fn clear(&mut self) {
        self.values.clear();
        self.stamps.rows.clear();
        (self.stamps.whole, self.stamps.length, self.stamps.last_write) = (BLANK, 0, None);
    }

    fn copy_rows_from(&mut self, source: &dyn AnyRows) {
        if self.stamps.whole != source.stamps().whole {
            self.copy_from((source as &dyn Any).downcast_ref().expect(SAME_TYPE));
        }
    }

    fn save(&mut self, snapshot: &mut Option<Box<dyn AnySnapshot>>) {
        let snapshot: &mut dyn Any =
            &mut **snapshot.get_or_insert_with(|| Box::new(Snapshot::<Self>::new()));
        snapshot.downcast_mut::<Snapshot<Self>>().expect(SAME_TYPE).save(self);
    }

    fn restore(&mut self, snapshot: &dyn AnySnapshot) {
        (snapshot as &dyn Any).downcast_ref::<Snapshot<Self>>().expect(SAME_TYPE).restore(self);
    }

    fn encode_values(&self, out: &mut Encoder<'_>) {
        self.values.encode(out);
    }

    fn decode_values(&mut self, input: &mut Decoder<'_>) -> Result<(), DecodeError> {
        self.values = Column::decode(input)?;
        let length = self.values.len() as u32;
        self.stamps = Stamps { whole: new_stamp(), length, ..Stamps::default() };
        Ok(())
    }

    fn describe_row(&self, row: usize) -> Value {
        self.values[row].describe()
    }
}

/// The snapshot of [`Rows`] of any type.
pub(crate) trait AnySnapshot: Any + Send + Sync {
    fn release(&mut self);
    fn heap_size(&self) -> usize;
}

impl<S: State> AnySnapshot for Snapshot<S> {
    fn release(&mut self) {
        Self::release(self);
    }

    fn heap_size(&self) -> usize {
        Self::heap_size(self)
    }
}

//! States that take their own snapshots.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tickloom::check::{Rerun, Symptom, SyncTestError, sync_test};
use tickloom::state::{
    DecodeError, Decoder, Encoder, OwnSnapshots, Serde, Snapshot, SnapshotMethod,
};
use tickloom::{Column, Game, GameInfo, Setup, State, Step};

use crate::bytes_of;

/// Its snapshot is a text. Where `FAITHFUL` is false, that loses the last digit.
#[derive(Default)]
struct Sum<const FAITHFUL: bool> {
    total: u32,
    saves: u32,
    releases_seen: u32,
}

impl<const FAITHFUL: bool> OwnSnapshots for Sum<FAITHFUL> {
    type Snapshot = (String, u32);

    fn save(&mut self, (text, releases): &mut (String, u32)) {
        *text = (if FAITHFUL { self.total } else { self.total / 10 * 10 }).to_string();
        (self.saves, self.releases_seen) = (self.saves + 1, *releases);
    }

    fn restore(&mut self, (text, _): &(String, u32)) {
        self.total = text.parse().unwrap();
    }

    fn heap_size_of(_: &(String, u32)) -> usize {
        1_000_000
    }

    fn release((_, releases): &mut (String, u32)) {
        *releases += 1;
    }
}

impl<const FAITHFUL: bool> State for Sum<FAITHFUL> {
    const SNAPSHOTS: SnapshotMethod<Self> = SnapshotMethod::OWN;

    fn copy(&self) -> Self {
        Self { total: self.total, ..Self::default() }
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        self.total.encode(out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Ok(Self { total: u32::decode(input)?, ..Self::default() })
    }
}

#[derive(State, Default)]
struct Books<T> {
    entries: Column<u32>,
    nested: (u8, Page<T>),
    listed: Vec<T>,
}

#[derive(State, Default)]
struct Page<T>(T);

struct Accounts<const FAITHFUL: bool>;

impl<const FAITHFUL: bool> Game for Accounts<FAITHFUL> {
    type State = Books<Sum<FAITHFUL>>;
    type Command = u32;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("accounts", 1)
    }

    fn start(&self, _: &Setup) -> Self::State {
        Books::default()
    }

    fn step(&self, books: &mut Self::State, step: &mut Step<'_, Self>) {
        for (_, &amount) in step.commands() {
            books.entries.push(amount);
            books.nested.1.0.total += amount;
            books.listed.push(Sum { total: amount, ..Sum::default() });
            books.listed.retain(|sum| sum.total != amount + 1);
        }
    }
}

#[test]
fn a_field_of_a_struct_takes_its_own_snapshots_and_an_item_of_a_container_is_copied() {
    let mut books = Books::<Sum<true>> { listed: vec![Sum::default()], ..Books::default() };
    let mut snapshot = Snapshot::new();
    snapshot.save(&mut books);
    (books.nested.0, books.nested.1.0.total, books.listed[0].total) = (1, 2, 3);
    books.entries.push(4);
    let saved = bytes_of(&books);
    snapshot.release();
    snapshot.save(&mut books);
    let own = &books.nested.1.0;
    assert_eq!((own.saves, own.releases_seen, books.listed[0].saves), (2, 1, 0));
    assert!((1_000_000..1_001_000).contains(&snapshot.heap_size()));

    (books.nested.1.0.total, books.entries[0]) = (5, 6);
    for mut target in [books, Books::default()] {
        snapshot.restore(&mut target);
        assert_eq!(bytes_of(&target), saved);
    }
}

#[test]
fn the_sync_test_passes_faithful_snapshots_and_finds_those_that_lose_something() {
    sync_test(Accounts::<true>, |_, _, rng| rng.below(9) + 1).unwrap();
    let error = sync_test(Accounts::<false>, |_, _, rng| rng.below(9) + 1).unwrap_err();
    let SyncTestError::Fault(fault) = error else { panic!("{error}") };
    assert_eq!(fault.symptom, Symptom::Differs(vec![Rerun::Copied]));
    assert!(fault.fields[0].path().starts_with("nested.1"), "{fault}");
}

#[test]
#[should_panic = "must be saved before it is restored"]
fn a_released_snapshot_cannot_be_restored() {
    let (mut rows, mut snapshot) = (Column::from(vec![1_u8]), Snapshot::new());
    snapshot.save(&mut rows);
    snapshot.release();
    snapshot.restore(&mut rows);
}

#[test]
fn a_serde_type_is_only_written_to_save_it_and_only_read_to_restore_it() {
    static WRITES: AtomicU32 = AtomicU32::new(0);
    static READS: AtomicU32 = AtomicU32::new(0);

    struct Counted(u32);

    impl Serialize for Counted {
        fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
            WRITES.fetch_add(1, Relaxed);
            self.0.serialize(out)
        }
    }

    impl<'de> Deserialize<'de> for Counted {
        fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            READS.fetch_add(1, Relaxed);
            u32::deserialize(input).map(Self)
        }
    }

    let trips = || (WRITES.load(Relaxed), READS.load(Relaxed));
    let (mut page, mut snapshot) = (Page(Serde(Counted(7))), Snapshot::new());
    snapshot.save(&mut page);
    page.0.0.0 = 8;
    snapshot.save(&mut page);
    assert!(snapshot.heap_size() >= 4);
    assert_eq!(trips(), (2, 0));
    page.0.0.0 = 9;
    snapshot.restore(&mut page);
    assert_eq!((page.0.0.0, trips()), (8, (2, 1)));
}

//! Snapshots against plain copies, under everything that a game can do to its columns.

use std::collections::BTreeMap;
use std::mem;

use super::Snapshots;
use crate::state::{diff, encode};
use crate::{Arena, Column, Rng, Scratch, State, Tick};

#[derive(State, Default)]
struct World {
    plain: Column<u32>,
    twin: Column<u32>,
    owning: Column<Vec<u32>>,
    nested: Column<Column<u32>>,
    listed: Vec<Column<u32>>,
    keyed: BTreeMap<u8, Column<u32>>,
    optional: Option<Box<Column<u32>>>,
    phase: Phase,
    arena: Arena<u32>,
    /// A game could park a column here and bring it back after a rollback.
    parked: Scratch<Column<u32>>,
}

#[derive(State, Default)]
enum Phase {
    #[default]
    Lobby,
    Playing(Column<u32>),
    Over {
        rows: Column<u32>,
    },
}

fn index(rng: &mut Rng, length: usize) -> usize {
    rng.below(length as u32) as usize
}

/// Does one random thing to `column`, and checks it against the same thing done to a `Vec`.
fn edit<T: Clone + PartialEq + std::fmt::Debug>(
    column: &mut Column<T>,
    rng: &mut Rng,
    make: fn(u32) -> T,
) {
    let mut model = column.to_vec();
    macro_rules! both {
        ($rows:ident => $edit:expr) => {{
            let $rows = &mut model;
            $edit;
            let $rows = &mut *column;
            $edit;
        }};
    }
    let row = make(rng.next_u32());
    let length = column.len();
    if length < 4 {
        let count = index(rng, 300);
        return column.extend((0..count).map(|_| make(rng.next_u32())));
    }
    let (anywhere, near_end) = (index(rng, length), length - 1 - index(rng, 4));
    match rng.below(60) {
        0 => both!(rows => rows.iter_mut().step_by(3).for_each(|each| *each = row.clone())),
        1 => both!(rows => rows.reverse()),
        2 => both!(rows => rows.sort_by_key(|each| format!("{each:?}"))),
        3 => both!(rows => rows.truncate(anywhere)),
        4 => both!(rows => rows.insert(anywhere, row.clone())),
        5 => both!(rows => rows.retain_mut(|each| mem::replace(each, row.clone()) != row)),
        6 => both!(rows => *rows = rows.iter().skip(1).cloned().collect()),
        7 => both!(rows => rows.resize(index(&mut rng.clone(), 200), row.clone())),
        8..10 => both!(rows => rows.drain(near_end..).count()),
        10..12 => both!(rows => rows.remove(near_end)),
        12..14 => {
            let unwanted = model[near_end].clone();
            both!(rows => rows.retain(|each| *each != unwanted));
        }
        14..17 => both!(rows => rows.pop()),
        17..22 => both!(rows => rows.swap_remove(anywhere)),
        22..25 => both!(rows => rows.swap(anywhere, near_end)),
        25..27 => both!(rows => rows[anywhere.min(near_end)..=near_end].rotate_left(1)),
        27..29 => both!(rows => *rows.last_mut().unwrap() = row.clone()),
        29..40 => both!(rows => rows.push(row.clone())),
        _ => both!(rows => rows[anywhere] = row.clone()),
    }
    assert_eq!(column[..], model);
}

fn step(world: &mut World, rng: &mut Rng) {
    let numbers = |column: &mut Column<u32>, rng: &mut Rng| edit(column, rng, |number| number);
    for _ in 0..rng.below(4) {
        numbers(&mut world.plain, rng);
        numbers(&mut world.twin, rng);
        edit(&mut world.owning, rng, |number| vec![number; number as usize % 3]);
        world.listed.iter_mut().for_each(|column| numbers(column, rng));
        world.keyed.values_mut().for_each(|column| numbers(column, rng));
        world.optional.iter_mut().for_each(|column| numbers(column, rng));
        if let Phase::Playing(rows) | Phase::Over { rows } = &mut world.phase {
            numbers(rows, rng);
        }
        if let Some(inner) = world.nested.get_mut(index(rng, 4)) {
            numbers(inner, rng);
        }
        let victim = world.arena.ids().nth(index(rng, 60));
        match victim {
            Some(id) if rng.chance(0.5) => world.arena[id] = rng.next_u32(),
            Some(id) => _ = world.arena.remove(id),
            None => _ = world.arena.insert(rng.next_u32()),
        }
    }
    let twin = &mut world.twin;
    match rng.below(60) {
        0 => mem::swap(twin, &mut world.plain),
        1 => mem::swap(twin, &mut world.parked),
        2 if world.listed.len() < 3 => world.listed.insert(0, mem::take(twin)),
        3 => *twin = world.listed.pop().unwrap_or_default(),
        4 => world.optional = Some(Box::new(mem::take(twin))),
        5 => *twin = *world.optional.take().unwrap_or_default(),
        6 => world.phase = Phase::Playing(mem::take(twin)),
        7 => {
            if let Phase::Playing(rows) = mem::take(&mut world.phase) {
                world.phase = Phase::Over { rows };
            }
        }
        8 if world.nested.len() < 4 => world.nested.push(mem::take(twin)),
        9 => *twin = world.nested.pop().unwrap_or_default(),
        10 => *twin = world.keyed.insert(rng.below(2) as u8, mem::take(twin)).unwrap_or_default(),
        11 => _ = world.keyed.pop_first(),
        12 => twin.copy_from(&world.plain),
        _ => {}
    }
}

#[test]
fn snapshots_equal_plain_copies_whatever_the_game_does() {
    for seed in 0..60 {
        let rng = &mut Rng::new(seed);
        let (mut live, mut other) = (World::default(), World::default());
        let mut snapshots = Snapshots::new();
        // Encodings are the independent truth: making one involves no history.
        let mut truth = BTreeMap::new();
        let mut tick = Tick::ZERO;
        snapshots.save(tick, &mut live);
        truth.insert(tick, encode(tick, &live));
        for _ in 0..500 {
            let earlier = tick - rng.below(12).pow(2) / 8;
            match rng.below(40) {
                0..3 => {
                    if let Some(restored) = snapshots.restore(earlier, &mut live) {
                        tick = restored;
                        truth.retain(|&saved, _| saved <= tick);
                        assert!(
                            encode(tick, &live) == truth[&tick],
                            "seed {seed}: restore to {tick}"
                        );
                    }
                }
                3 => snapshots.forget_before(earlier - 10),
                4 => snapshots.thin(index(rng, 200_000), |tick| tick.get() % 7 == 0),
                5 => {
                    other.copy_from(&live);
                    assert_eq!(diff(&other, &live), [], "seed {seed}");
                    step(&mut other, rng);
                }
                6 if rng.chance(0.2) => mem::swap(&mut live, &mut other),
                7..10 => {
                    for saved in snapshots.saved.iter().map(|snapshot| snapshot.tick) {
                        assert!(snapshots.read(saved, &mut other));
                        assert!(
                            encode(saved, &other) == truth[&saved],
                            "seed {seed}: read of {saved}"
                        );
                    }
                }
                choice => {
                    step(&mut live, rng);
                    tick = tick + 1;
                    if choice >= 14 {
                        snapshots.save(tick, &mut live);
                        truth.insert(tick, encode(tick, &live));
                    }
                }
            }
        }
    }
}

fn ticks<S>(snapshots: &Snapshots<S>) -> Vec<u32> {
    snapshots.saved.iter().map(|snapshot| snapshot.tick.get()).collect()
}

#[test]
fn restoring_and_forgetting_keep_the_snapshot_at_or_before_the_tick() {
    let mut snapshots = Snapshots::new();
    (1..6).for_each(|number| snapshots.save(Tick::new(10 * number), &mut { number }));
    let mut state = 0;
    assert_eq!(snapshots.restore(Tick::new(9), &mut state), None);
    assert!(!snapshots.read(Tick::new(25), &mut state));
    assert_eq!((snapshots.restore(Tick::new(45), &mut state), state), (Some(Tick::new(40)), 4));
    snapshots.forget_before(Tick::new(29));
    assert_eq!(ticks(&snapshots), [20, 30, 40]);
    snapshots.clear();
    assert_eq!(snapshots.restore(Tick::new(45), &mut state), None);
}

#[derive(State)]
struct Army {
    hot: Column<[f32; 10]>,
    cold: Column<[u32; 90]>,
    flat: Vec<u32>,
    names: Vec<String>,
}

const ROWS: usize = 2_000;

impl Army {
    fn new() -> Self {
        Self {
            hot: vec![[0.0; 10]; ROWS].into(),
            cold: vec![[0; 90]; ROWS].into(),
            flat: vec![0; 100],
            names: vec!["north".into(), "south".into()],
        }
    }

    fn step(&mut self, rng: &mut Rng) {
        self.hot.iter_mut().for_each(|row| row[0] += 1.0);
        (0..ROWS / 100).for_each(|_| self.cold[index(rng, ROWS)][0] += 1);
        self.flat[0] += 1;
    }
}

#[test]
fn saving_restoring_and_hashing_do_not_allocate_once_warm() {
    let (mut army, mut snapshots, mut rng) = (Army::new(), Snapshots::new(), Rng::new(1));
    let mut play = |rounds: std::ops::Range<u32>| {
        for round in rounds {
            let start = Tick::new(4 * round);
            for tick in (0..8).map(|ahead| start + ahead) {
                army.step(&mut rng);
                snapshots.save(tick, &mut army);
                snapshots.thin(usize::MAX, |_| false);
            }
            snapshots.restore(start + 3, &mut army);
            snapshots.forget_before(start - 5);
            crate::state::hash(start, &army);
        }
    };
    play(0..20);
    assert_eq!(allocation_counter::measure(|| play(20..60)).count_total, 0);
}

#[test]
fn a_snapshot_holds_only_the_rows_that_were_written() {
    let (mut army, mut snapshots, mut rng) = (Army::new(), Snapshots::new(), Rng::new(1));
    army.hot.clear();
    let mut arena: Arena<[u32; 90]> = army.cold.iter().copied().collect();
    let ids: Vec<_> = arena.ids().collect();
    let mut state = (army, mem::take(&mut arena));
    snapshots.save(Tick::ZERO, &mut state);
    let memory = allocation_counter::measure(|| {
        for tick in 1..=50 {
            state.0.step(&mut rng);
            (0..ROWS / 100).for_each(|_| state.1[ids[index(&mut rng, ROWS)]][0] += 1);
            snapshots.save(Tick::new(tick), &mut state);
        }
    });
    let whole_copies = 50 * 2 * ROWS * size_of::<[u32; 90]>();
    assert!((memory.bytes_max as usize) < whole_copies / 40, "{memory:?}");
}

#[test]
fn thinning_bounds_memory_and_keeps_what_it_must() {
    const BUDGET: usize = 4 << 20;
    let (mut army, mut snapshots, mut rng) = (Army::new(), Snapshots::new(), Rng::new(1));
    let memory = allocation_counter::measure(|| {
        for tick in 0..=600 {
            army.step(&mut rng);
            snapshots.save(Tick::new(tick), &mut army);
            snapshots.thin(BUDGET, |tick| tick.get() == 123);
        }
    });
    // On top of the budget come the newest snapshot, and the merging of one: up to twice its size
    // while a vector grows. Unthinned, the snapshots would take 50 MB.
    assert!((memory.bytes_max as usize) < BUDGET + 3 * army.heap_size(), "{memory:?}");
    let left = ticks(&snapshots);
    assert!([0, 123, 599, 600].iter().all(|tick| left.contains(tick)), "{left:?}");
    snapshots.restore(Tick::new(123), &mut army);
    assert_eq!(army.hot[7][0], 124.0);
    assert_eq!(army.cold.iter().map(|row| row[0] as usize).sum::<usize>(), 124 * (ROWS / 100));
}

#[test]
fn a_copy_that_is_never_saved_tracks_nothing() {
    let (mut army, mut snapshots, mut rng) = (Army::new(), Snapshots::new(), Rng::new(1));
    snapshots.save(Tick::ZERO, &mut army);
    let mut duplicate = army.copy();
    let memory = allocation_counter::measure(|| {
        duplicate.copy_from(&army);
        (0..100).for_each(|_| duplicate.step(&mut rng));
    });
    assert_eq!(memory.count_total, 0);
}

#[test]
fn scratch_is_not_restored() {
    let (mut state, mut snapshots) = ((1_u8, Scratch::new(1_u8)), Snapshots::new());
    snapshots.save(Tick::ZERO, &mut state);
    (state.0, *state.1) = (2, 2);
    snapshots.restore(Tick::ZERO, &mut state);
    assert_eq!((state.0, *state.1), (1, 2));
}

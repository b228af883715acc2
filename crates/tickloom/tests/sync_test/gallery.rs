//! Bugs that desync real games, each planted in a small one.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use tickloom::check::{Rerun, Symptom};
use tickloom::state::{DecodeError, Decoder, Encoder, Value};
use tickloom::{PlayerId, Rng, Scratch, State, Tick};

use crate::{Small, assert_found, fault_of, fault_with_bot};

#[derive(State, Default)]
struct Field {
    time: u32,
    units: [Unit; 3],
}

#[derive(State, Default)]
struct Unit {
    id: u32,
    health: u64,
    heading: f32,
}

#[test]
fn a_capture_timer_left_out_of_a_hand_written_copy() {
    #[derive(Default)]
    struct Tower {
        owner: u8,
        capture_timer: u16,
    }
    impl State for Tower {
        fn copy(&self) -> Self {
            Self { owner: self.owner, ..Self::default() }
        }
        fn encode(&self, out: &mut Encoder<'_>) {
            (self.owner, self.capture_timer).encode(out);
        }
        fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
            State::decode(input).map(|(owner, capture_timer)| Self { owner, capture_timer })
        }
        fn describe(&self) -> Value {
            (Value::record("Tower").field("owner", self.owner.describe()))
                .field("capture_timer", self.capture_timer.describe())
        }
    }
    #[derive(State, Default)]
    struct Map {
        towers: [Tower; 4],
    }

    let fault = fault_of(|map: &mut Map, step| {
        let besieged = &mut map.towers[2];
        besieged.capture_timer += u16::from(step.tick().get() >= 40);
        besieged.owner = u8::from(besieged.capture_timer >= 90);
    });
    assert_found(&fault, 40, "towers[2].capture_timer", Rerun::Copied);
}

#[test]
fn a_stale_cache() {
    #[derive(State, Default)]
    struct Economy {
        mines: u32,
        gold: u32,
        income: Scratch<Option<u32>>,
    }
    let fault = fault_of(|economy: &mut Economy, step| {
        if step.tick().get() == 75 {
            economy.mines += 1; // and the income is not worked out again
        }
        economy.gold += *economy.income.get_or_insert(1 + 5 * economy.mines);
    });
    assert_found(&fault, 75, "gold", Rerun::Decoded);
}

#[test]
fn a_static_counter() {
    static NEXT_ID: AtomicU32 = AtomicU32::new(1);
    let fault = fault_of(|field: &mut Field, step| {
        if step.tick().get() == 12 {
            field.units[1].id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        }
    });
    assert_found(&fault, 12, "units[1].id", Rerun::Fresh);
}

#[test]
fn the_system_clock() {
    let fault = fault_of(|field: &mut Field, step| {
        if step.tick().get() == 30 {
            // Some clocks are coarse, and a real step takes time.
            std::thread::sleep(Duration::from_millis(20));
            field.time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u32;
        }
    });
    assert_found(&fault, 30, "time", Rerun::Fresh);
}

#[test]
fn hash_map_order_in_a_step() {
    let fault = fault_of(|field: &mut Field, step| {
        if step.tick().get() == 55 {
            let threats: HashMap<u32, u32> = (0..1_000).map(|id| (id, 1)).collect();
            let strongest = threats.iter().max_by_key(|&(_, threat)| threat);
            field.units[0].id = *strongest.unwrap().0;
        }
    });
    assert_found(&fault, 55, "units[0].id", Rerun::Fresh);
}

#[test]
fn hash_map_order_in_a_command() {
    #[derive(Serialize, Deserialize)]
    enum Order {
        Assign { targets: HashMap<u32, u32> },
    }
    let game = Small::<Field, Order> {
        start: Field::default,
        step: |field, step| {
            field.time += 1;
            for (_, Order::Assign { targets }) in step.commands() {
                field.units[0].id = *targets.keys().next().unwrap();
            }
        },
    };
    let fault = fault_with_bot(game, |field, me, _| {
        let targets = (0..20).map(|unit| (unit, 7)).collect();
        (field.time == 20 && me.get() == 1).then_some(Order::Assign { targets })
    });
    assert_eq!((fault.tick, fault.fields[0].path()), (Tick::new(21), "command.targets"), "{fault}");
    assert_eq!(fault.symptom, Symptom::UnstableCommand(PlayerId::new(1)));
}

#[test]
fn an_unseeded_generator() {
    let fault = fault_of(|field: &mut Field, step| {
        if step.tick().get() % 64 == 0 {
            let mut rng = Rng::new(RandomState::new().hash_one(0));
            field.units[2].health = rng.next_u64();
        }
    });
    assert_found(&fault, 64, "units[2].health", Rerun::Fresh);
}

#[test]
fn a_nan() {
    let fault = fault_of(|field: &mut Field, step| {
        let distance = 90.0 - step.tick().get() as f32;
        field.units[1].heading = distance / distance.abs();
    });
    assert_eq!((fault.tick, &fault.symptom), (Tick::new(90), &Symptom::Nan));
    assert_eq!(fault.fields[0].path(), "units[1].heading");
}

#[test]
fn an_unsaved_field_that_matters_on_one_tick_is_named_by_the_field_that_it_spoils() {
    #[derive(State, Default)]
    struct Duel {
        damage: u32,
        is_charged: Scratch<bool>,
    }
    let fault = fault_of(|duel: &mut Duel, step| {
        // The next tick overwrites the damage, so a check of later states would see nothing.
        duel.damage = if step.tick().get() == 101 && *duel.is_charged { 50 } else { 10 };
        *duel.is_charged = step.tick().get() == 100;
    });
    assert_eq!(
        fault.to_string().lines().take(2).collect::<Vec<_>>(),
        [
            "tick 101: the straight run (here) differs from a step from a decoded state (there), \
             and from a rollback of 1 tick",
            "  damage is 50 here and 10 there"
        ]
    );
}

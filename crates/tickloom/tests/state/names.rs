//! Names, the map that holds them, and their compact form in commands.

use std::collections::BTreeSet;

use tickloom::check::SyncTest;
use tickloom::{Game, GameInfo, Name, NameMap, NameSet, Rng, Setup, Step, limits};

use crate::{bytes_of, differences, from_bytes};

/// Numbers on both sides of each change in how a lineage is packed.
const EDGES: [u32; 7] = [0, 1, 15, 16, 255, 0x1000_0000, u32::MAX];

#[test]
fn every_lineage_has_a_name_of_its_own() {
    let mut generation: Vec<_> = EDGES.map(Name::root).into();
    let (mut seen, mut shown, mut count) = (BTreeSet::new(), BTreeSet::new(), 0);
    for _ in 0..5 {
        count += generation.len();
        seen.extend(generation.iter().copied());
        shown.extend(generation.iter().map(Name::to_string));
        generation = generation.iter().flat_map(|maker| EDGES.map(|it| maker.child(it))).collect();
    }
    assert_eq!((seen.len(), shown.len()), (count, count));

    let line = std::iter::successors(Some(Name::root(0)), |maker| Some(maker.child(0)));
    assert_eq!(line.take(100_000).collect::<BTreeSet<_>>().len(), 100_000);
}

#[test]
fn a_name_shows_its_lineage_and_any_numbers_can_be_shown() {
    assert_eq!(Name::root(300).child(0).child(70_000).to_string(), "root.300.0.70000");
    let mut rng = Rng::new(1);
    for shift in (0..=64).cycle().take(10_000) {
        let name = Name::from((rng.next_u64().unbounded_shr(shift), 7));
        assert!(name.to_string().ends_with('7'), "{name}");
    }
}

#[test]
fn a_map_acts_as_a_list_that_is_searched_from_end_to_end() {
    for seed in 0..20 {
        let (mut rng, mut map, mut list) = (Rng::new(seed), NameMap::new(), Vec::new());
        let most = rng.range(1..200);
        for value in 0..2_000_u32 {
            let name = Name::root(rng.below(3)).child(rng.below(most));
            let position = list.iter().position(|&(listed, _)| listed == name);
            assert_eq!(map.position(name), position, "seed {seed}");
            let earlier = position.map(|position| list[position].1);
            if rng.chance(0.45) {
                assert_eq!(map.remove(name), earlier, "seed {seed}");
                position.map(|position| list.swap_remove(position));
            } else {
                assert_eq!(map.insert(name, value), earlier, "seed {seed}");
                match position {
                    Some(position) => list[position].1 = value,
                    None => list.push((name, value)),
                }
            }
            if rng.chance(0.01) {
                map = from_bytes(&bytes_of(&map), NameMap::new()).unwrap();
            }
            assert!(map.iter().map(|(name, &value)| (name, value)).eq(list.iter().copied()));
        }
        map.retain(|_, value| value % 2 == 0);
        assert!(list.iter().all(|&(name, value)| map.contains(name) == (value % 2 == 0)));
    }
}

/// Each command adds or removes a few of 300 names.
struct Churn;

impl Game for Churn {
    type State = NameMap<u32>;
    type Command = NameSet;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("churn", 1)
    }

    fn start(&self, _: &Setup) -> NameMap<u32> {
        NameMap::new()
    }

    fn step(&self, map: &mut NameMap<u32>, step: &mut Step<'_, Self>) {
        for name in step.commands().flat_map(|(_, names)| names.iter()) {
            if map.remove(name).is_none() {
                map.insert(name, step.tick().get());
            }
        }
    }
}

#[test]
fn a_map_survives_rollbacks_past_the_growth_of_its_table() {
    let bot = |_: &_, _, rng: &mut Rng| -> NameSet {
        (0..4).map(|_| Name::root(rng.below(300))).collect()
    };
    SyncTest::new(Churn).with_ticks(300).with_max_rollback(32).run(bot).unwrap();
}

#[test]
fn an_inconsistent_map_is_refused() {
    let map_of = |names: &[u32], values: &[u8]| {
        let names: Vec<_> = names.iter().map(|&number| Name::root(number)).collect();
        from_bytes(&bytes_of(&(names, values.to_vec())), NameMap::<u8>::new())
    };
    assert_eq!(map_of(&[4, 2], &[7, 8]).unwrap()[Name::root(2)], 8);
    assert!(map_of(&[4, 4], &[7, 8]).unwrap_err().to_string().contains("twice"));
    assert!(map_of(&[4, 2], &[7]).unwrap_err().to_string().contains("one value for each"));
}

#[test]
fn a_diff_names_the_value_and_notices_the_order() {
    let map_of = |entries: [(u32, u8); 2]| -> NameMap<u8> {
        entries.into_iter().map(|(number, value)| (Name::root(number), value)).collect()
    };
    let map = map_of([(1, 5), (2, 6)]);
    let [changed] = &differences(&map, &map_of([(1, 5), (2, 9)]))[..] else { panic!() };
    assert!(changed.contains("root.2"), "{changed}");
    let [swapped] = &differences(&map, &map_of([(2, 6), (1, 5)]))[..] else { panic!() };
    assert!(swapped.contains("order"), "{swapped}");
}

#[test]
fn an_order_for_200_units_fits_in_a_datagram_however_many_made_them() {
    let mut rng = Rng::new(1);
    for (makers, most_bytes) in [(1, 260), (20, 400), (200, limits::DATAGRAM_BYTES - 200)] {
        let makers: Vec<_> = (0..makers).map(|_| Name::root(2).child(rng.below(20_000))).collect();
        let units = makers.iter().cycle().take(200).map(|maker| maker.child(rng.below(1_000)));
        let units: NameSet = units.collect();
        let bytes = postcard::to_allocvec(&units).unwrap();
        assert!(bytes.len() <= most_bytes, "{} makers: {} bytes", makers.len(), bytes.len());
        assert_eq!(postcard::from_bytes(&bytes), Ok(units));
    }
}

#[test]
fn any_set_of_names_survives_its_encoding() {
    let families = [0, 1, 1 << 63, u64::MAX];
    let names = families.into_iter().flat_map(|family| EDGES.map(|it| Name::from((family, it))));
    let mut rng = Rng::new(1);
    for _ in 0..1_000 {
        let set: NameSet = names.clone().filter(|_| rng.chance(0.3)).collect();
        assert_eq!(postcard::from_bytes(&postcard::to_allocvec(&set).unwrap()), Ok(set));
    }
}

#[test]
fn a_set_that_repeats_a_name_or_overflows_is_refused() {
    let decode = |steps: &[u64]| {
        postcard::from_bytes::<NameSet>(&postcard::to_allocvec(steps).unwrap()).map(|it| it.len())
    };
    assert_eq!(decode(&[3, 2, 4]), Ok(2));
    let last_serial = u64::from(u32::MAX) << 1;
    for steps in
        [&[3, 2, 0][..], &[3], &[3, 2, 1, 0], &[1 << 33], &[2, last_serial], &[1, u64::MAX, 1, 1]]
    {
        assert!(decode(steps).is_err(), "{steps:?}");
    }
}

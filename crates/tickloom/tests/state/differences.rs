//! What diffs and dumps say.

use std::collections::{BTreeMap, BTreeSet};

use tickloom::state::{DecodeError, Decoder, Encoder, diff, first_nan};
use tickloom::{Arena, Column, PlayerId, State};

use crate::differences;

#[derive(State, Clone, Default)]
struct World {
    buildings: Column<Building>,
    units: Arena<Building>,
    stock: BTreeMap<String, u32>,
    seen: BTreeSet<u8>,
}

#[derive(State, Clone, Default)]
struct Building {
    owner: Owner,
    rally: Option<(f32, f32)>,
}

#[derive(State, Clone, Default)]
enum Owner {
    #[default]
    Neutral,
    Player(PlayerId),
    Contested {
        progress: f32,
    },
}

fn world() -> World {
    World {
        buildings: vec![Building::default(); 40].into(),
        units: vec![Building::default(); 3].into_iter().collect(),
        stock: BTreeMap::from([("ore".into(), 5)]),
        seen: BTreeSet::from([1]),
    }
}

fn after(left: impl FnOnce(&mut World), right: impl FnOnce(&mut World)) -> Vec<String> {
    let mut worlds = (world(), world());
    left(&mut worlds.0);
    right(&mut worlds.1);
    differences(&worlds.0, &worlds.1)
}

#[test]
fn a_difference_has_a_path_and_both_values() {
    let mut captured = world();
    captured.buildings[17].owner = Owner::Player(PlayerId::new(2));
    let [found] = &diff(&captured, &world())[..] else { panic!("one field differs") };
    assert_eq!(
        [found.path(), found.left(), found.right()],
        ["buildings[17].owner", "Player(2)", "Neutral"]
    );
    assert_eq!(found.to_string(), "buildings[17].owner is Player(2) here and Neutral there");
}

#[test]
fn floats_are_shown_with_their_bits_and_all_nans_are_equal() {
    let contest = |progress| {
        move |world: &mut World| world.buildings[0].owner = Owner::Contested { progress }
    };
    assert_eq!(
        after(contest(0.0), contest(-0.0)),
        ["buildings[0].owner.progress is 0.0 (0x00000000) here and -0.0 (0x80000000) there"]
    );
    assert!(after(contest(f32::NAN), contest(-f32::NAN)).is_empty());
}

#[test]
fn keyed_containers_are_compared_by_key() {
    let left = |world: &mut World| {
        world.units.retain(|id, _| id.index() != 1);
        world.stock.insert("gold\n".into(), 1);
    };
    assert_eq!(
        after(left, |world| _ = world.seen.insert(0)),
        [
            "units[free] is [1v1] here and absent there",
            "units[1v0] is absent here and Building { owner: Neutral, rally: None } there",
            r#"stock["gold\n"] is 1 here and absent there"#,
            "seen[0] is absent here and present there",
        ]
    );
}

#[test]
fn long_differences_are_summed_up() {
    let found = differences(&vec![0_u8; 5_000], &vec![1; 4_999]);
    assert_eq!(found.len(), 10);
    assert_eq!(found[0], "len() is 5000 here and 4999 there");
    assert_eq!(found[9], "the state differs in 4992 more places");

    let cube = |value: u8| vec![vec![vec![value; 20]; 20]; 20];
    assert!(diff(&cube(0), &cube(1)).len() <= 101);
    assert!(diff(&Some(cube(0)), &None)[0].left().chars().count() < 200);

    let text = |end| "x".repeat(500) + end;
    assert_eq!(differences(&text("a"), &text("b")), [r#"[500..] is "a" here and "b" there"#]);
}

#[test]
fn a_state_that_does_not_describe_itself_is_compared_by_its_bytes() {
    struct Opaque(u16);
    impl State for Opaque {
        fn copy(&self) -> Self {
            Self(self.0)
        }
        fn encode(&self, out: &mut Encoder<'_>) {
            self.0.encode(out);
        }
        fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
            u16::decode(input).map(Self)
        }
    }
    assert_eq!(
        differences(&Opaque(0x0100), &Opaque(0x0200)),
        ["[byte 1..] is <01> here and <02> there"]
    );
}

#[test]
fn the_first_nan_is_found_by_path() {
    let mut world = world();
    assert_eq!(first_nan(&world), None);
    world.buildings[30].owner = Owner::Contested { progress: f32::NAN };
    world.buildings[4].rally = Some((1.0, f32::NAN));
    assert_eq!(first_nan(&world).as_deref(), Some("buildings[4].rally.1"));
}

#[test]
fn a_state_dumps_as_json() {
    let mut world = world();
    world.units.retain(|id, _| id.index() == 0);
    world.buildings.clear();
    world
        .buildings
        .push(Building { owner: Owner::Player(PlayerId::new(2)), rally: Some((0.5, f32::NAN)) });
    let expected = serde_json::json!({
        "buildings": [{"owner": {"Player": 2}, "rally": [0.5, "NaN"]}],
        "units": {"0v0": {"owner": "Neutral", "rally": null}, "free": ["2v1", "1v1"]},
        "stock": {"ore": 5},
        "seen": [1],
    });
    assert_eq!(serde_json::to_value(world.describe()).unwrap(), expected);
}

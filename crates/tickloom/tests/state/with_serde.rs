//! Serde types as states.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickloom::State;
use tickloom::state::{Serde, first_nan};

use crate::{assert_survives, bytes_of, differences, from_bytes};

#[derive(State, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
struct World {
    bodies: Vec<Body>,
    names: BTreeMap<i8, String>,
    extras: (char, bool, (), [u128; 2]),
}

#[derive(State, Serialize, Deserialize, Clone, Debug, PartialEq)]
enum Body {
    Fixed,
    Ball(f32),
    Rod(f64, u16),
    Group { first: Option<Box<Body>> },
}

fn world(radius: f32) -> World {
    let group = Body::Group { first: Some(Box::new(Body::Fixed)) };
    World {
        bodies: vec![Body::Rod(0.5, 3), Body::Ball(radius), group],
        names: BTreeMap::from([(-1, "left".into()), (1, "right".into())]),
        extras: ('é', true, (), [1, u128::MAX]),
    }
}

#[test]
fn a_serde_type_acts_as_the_derived_one_does() {
    assert_survives(Serde(world(1.0)), Serde(World::default()));
    let odd_nan = world(f32::from_bits(0xffc0_0001));
    assert_eq!(bytes_of(&Serde(odd_nan.clone())), bytes_of(&odd_nan));
    assert_eq!(first_nan(&Serde(odd_nan)).as_deref(), Some("bodies[1]"));
    assert_eq!(
        differences(&Serde(world(1.0)), &Serde(world(2.0))),
        ["bodies[1] is Ball(1.0 (0x3f800000)) here and Ball(2.0 (0x40000000)) there"]
    );
}

#[test]
fn hostile_bytes_are_refused() {
    let endless = [3, 0, 0, 0, 1, 0, 0, 0].repeat(100_000);
    assert!(from_bytes(&endless, Serde(Body::Fixed)).unwrap_err().to_string().contains("nests"));
    assert!(from_bytes(&[0xff; 4], Serde(Vec::<()>::new())).is_err());
    let error = from_bytes(&[1, 0, 0, 0, 9, 0, 0, 0], Serde(World::default())).unwrap_err();
    assert_eq!(error.path(), "bodies[0]");
}

#[test]
#[should_panic = "need a self-describing format"]
fn a_type_that_cannot_be_read_back_says_so_at_the_first_copy() {
    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Loose {
        Number(u8),
    }
    Serde(Loose::Number(1)).copy();
}

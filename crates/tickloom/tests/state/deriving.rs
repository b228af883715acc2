//! The shapes of type that the derive and the built-in impls cover.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::marker::PhantomData;
use std::num::{NonZero, Saturating, Wrapping};
use std::time::Duration;

use tickloom::{Arena, Column, Id, PlayerId, PlayerSet, Scratch, State, Static, Tick};

use crate::{assert_survives, bytes_of};

#[derive(State, Debug, PartialEq)]
struct Unit;

#[derive(State, Debug, PartialEq)]
struct Pair(u8, String);

#[derive(State, Debug, PartialEq)]
enum Never {}

#[derive(State, Debug, PartialEq)]
enum Tree<T> {
    Empty,
    Leaf(T),
    Fork { left: Box<Self>, others: Vec<Tree<T>> },
}

trait Rules: 'static {
    type Number;
}

#[derive(Debug, PartialEq)]
struct NotAState;

impl Rules for NotAState {
    type Number = i16;
}

#[derive(State)]
struct Generic<R: Rules, K, const N: usize = 2>
where
    K: Ord,
{
    r#type: [R::Number; N],
    by_key: BTreeMap<K, Id<R>>,
    rules: Static<R>,
    marker: PhantomData<R>,
    work: Scratch<Vec<R>>,
}

#[derive(State, Debug, PartialEq)]
#[state(bound = "T: State")]
struct Room<T>(T, Vec<Door<T>>);

#[derive(State, Debug, PartialEq)]
#[state(bound = "T: State")]
struct Door<T>(Option<Room<T>>);

#[derive(State, Debug, PartialEq)]
struct Soldier {
    target: Option<Id<Soldier>>,
}

#[test]
fn structs_and_enums_of_every_shape_survive() {
    assert_survives(Unit, Unit);
    assert_survives(Pair(1, "one".into()), Pair(2, "two".into()));
    assert_survives(None::<Never>, None);
    let fork = |leaf| Tree::Fork { left: Box::new(Tree::Leaf(leaf)), others: vec![Tree::Empty] };
    assert_survives(fork(1_u8), fork(2));
    assert_survives(fork(1_u8), Tree::Empty);
    assert_survives(Room(1_u8, vec![Door(Some(Room(2, vec![])))]), Room(3, vec![]));
    let mut army = Arena::new();
    army.insert_with(|own| Soldier { target: Some(own) });
    assert_survives(army, Arena::new());
}

#[test]
fn a_parameter_need_not_be_a_state_unless_a_field_needs_it() {
    let generic: Generic<NotAState, u8> = Generic {
        r#type: [1, -1],
        by_key: BTreeMap::new(),
        rules: Static::new(NotAState),
        marker: PhantomData,
        work: Scratch::new(vec![NotAState]),
    };
    assert_eq!(bytes_of(&generic), [1, 0, 255, 255, 0, 0, 0, 0]);
    assert_eq!(generic.describe().to_string(), "Generic { type: [1, -1], by_key: {} }");
    assert!(generic.copy().work.is_empty());
    assert!(std::ptr::eq(&*generic.copy().rules, &*generic.rules));
}

#[test]
fn the_standard_types_survive() {
    let set: PlayerSet = [0, 63].map(PlayerId::new).into_iter().collect();
    assert_survives((Tick::new(9), PlayerId::new(3), set), Default::default());
    assert_survives((u128::MAX, i128::MIN, 'é', true, -1.5_f64), Default::default());
    assert_survives(Duration::new(7, 999_999_999), Duration::ZERO);
    assert_survives(NonZero::<i16>::MIN, NonZero::<i16>::MAX);
    assert_survives((Wrapping(3_u8), Saturating(4_u8), Reverse(5_u8), 1..9_u8), Default::default());
    assert_survives([Ordering::Less, Ordering::Greater], [Ordering::Equal; 2]);
    assert_survives(Ok::<u8, String>(1), Err("no".into()));
    assert_survives(Box::<[String]>::from(["a".into()]), Box::default());
    assert_survives(Box::<str>::from("a"), Box::default());
    assert_survives(Column::from(vec![vec![1_u8], vec![]]), vec![vec![2, 3]].into());
    assert_survives(BTreeSet::from([1_u8, 2]), BTreeSet::from([1, 3]));
    assert_survives(BTreeMap::from([(1_u8, 2_u8)]), BTreeMap::from([(1, 3)]));
    assert_survives(BTreeMap::from([("a".to_owned(), 2_u8)]), BTreeMap::from([("b".into(), 2)]));
    let mut exhausted = 4..=4_u8;
    exhausted.next();
    assert_survives(exhausted, 4..=4);
}

#[test]
fn a_deque_is_the_same_wherever_its_ring_wraps() {
    let mut wrapped = VecDeque::from([2_u8, 3]);
    wrapped.push_front(1);
    assert!(!wrapped.as_slices().1.is_empty());
    assert_eq!(bytes_of(&wrapped), bytes_of(&VecDeque::from([1_u8, 2, 3])));
    let mut target = VecDeque::from([9]);
    target.copy_from(&wrapped);
    assert_eq!(target, [1, 2, 3]);
}

#[test]
fn a_key_that_is_ordered_by_only_some_of_its_fields_is_copied_in_full() {
    #[derive(State, Eq)]
    struct Timer {
        due: u32,
        payload: u8,
    }
    impl Ord for Timer {
        fn cmp(&self, other: &Self) -> Ordering {
            self.due.cmp(&other.due)
        }
    }
    impl PartialOrd for Timer {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some(self.cmp(other))
        }
    }
    impl PartialEq for Timer {
        fn eq(&self, other: &Self) -> bool {
            self.due == other.due
        }
    }
    let mut timers = BTreeSet::from([Timer { due: 1, payload: 1 }]);
    timers.copy_from(&BTreeSet::from([Timer { due: 1, payload: 2 }]));
    assert_eq!(timers.first().unwrap().payload, 2);
}

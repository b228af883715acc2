use std::collections::BTreeMap;
use std::ffi::CString;
use std::net::Ipv4Addr;

use allocation_counter::measure;
use serde::Deserialize;

use super::*;
use crate::{Client, Game, GameInfo, Join, Rng, Secret, Setup, Step};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Plan {
    Rest,
    Then(Box<Plan>),
    All(Vec<Plan>),
    Numbers(u8, i16, u32, i64, u128, bool),
    Say { initial: char, text: String, raw: CString, to: Option<Ipv4Addr> },
    Table(BTreeMap<u8, ((), [u16; 2])>),
}

fn encoded(command: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(command).unwrap()
}

fn sample() -> Plan {
    let raw = c"raw".into();
    Plan::All(vec![
        Plan::Then(Box::new(Plan::Rest)),
        Plan::Numbers(200, -300, u32::MAX, i64::MIN, u128::MAX, true),
        Plan::Say { initial: '🂡', text: "héllo".into(), raw, to: Some(Ipv4Addr::LOCALHOST) },
        Plan::Table([(1, ((), [2, 60_000])), (9, ((), [0, 1]))].into()),
    ])
}

#[test]
fn what_postcard_writes_is_read_back() {
    assert_eq!(decode(&encoded(&sample())), Some(sample()));
    assert_eq!(decode(&encoded(&(0.5_f32, -1e300_f64))), Some((0.5_f32, -1e300_f64)));
}

#[test]
fn damaged_bytes_mean_what_they_mean_to_postcard() {
    let (good, rng, mut read_by_both) = (encoded(&sample()), &mut Rng::new(1), 0);
    for _ in 0..20_000 {
        let mut bytes = good.clone();
        bytes[rng.below(good.len() as u32) as usize] = rng.next_u32() as u8;
        if let (Some(ours), Ok(theirs)) = (decode::<Plan>(&bytes), postcard::from_bytes(&bytes)) {
            assert_eq!(ours, theirs);
            read_by_both += 1;
        }
    }
    assert!(read_by_both > 1_000);
}

#[test]
fn nesting_is_read_up_to_the_limit_and_no_further() {
    let chain = |depth| [vec![1; depth], vec![0]].concat();
    assert_eq!(check::<Plan>(&chain(limits::NESTING)), Ok(()));
    for depth in [limits::NESTING + 1, limits::COMMAND_BYTES] {
        assert_eq!(check::<Plan>(&chain(depth)), Err("it nests more than 128 deep".into()));
    }
}

#[test]
fn empty_items_are_counted_over_the_whole_command() {
    assert!(check::<Vec<()>>(&encoded(&vec![(); limits::EMPTY_ITEMS])).is_ok());
    assert!(check::<Vec<()>>(&encoded(&u32::MAX)).is_err());
    assert!(check::<BTreeMap<(), ()>>(&encoded(&u32::MAX)).is_err());
    assert!(check::<Vec<Vec<()>>>(&encoded(&vec![100_u8; 60_000])).is_err());
    assert!(check::<Vec<Vec<u8>>>(&encoded(&vec![vec![7_u8]; 30_000])).is_ok());
}

#[test]
fn false_lengths_reserve_no_more_than_true_ones_could() {
    let mut bytes = [vec![2], encoded(&60_000_u32)].concat().repeat(60);
    bytes.resize(limits::COMMAND_BYTES, 0);
    let memory = measure(|| assert_eq!(decode::<Plan>(&bytes), None));
    assert!(memory.bytes_max <= (bytes.len() * size_of::<Plan>()) as u64);
}

#[test]
fn length_that_only_64_bit_machines_could_read_is_refused_by_all() {
    let one_in_six_bytes = [0x81, 0x80, 0x80, 0x80, 0x80, 0x00, b'x'];
    assert_eq!(decode::<Vec<u8>>(&one_in_six_bytes), None);
    assert_eq!(decode::<String>(&one_in_six_bytes), None);
    assert_eq!(decode::<char>(&one_in_six_bytes), None);
}

#[test]
fn command_allocates_only_what_it_holds() {
    let plain = encoded(&Plan::Numbers(1, 2, 3, 4, 5, true));
    assert_eq!(measure(|| assert!(decode::<Plan>(&plain).is_some())).count_total, 0);
    let units = encoded(&vec![70_000_u32; 2_000]);
    assert_eq!(measure(|| assert!(decode::<Vec<u32>>(&units).is_some())).count_total, 1);
}

#[test]
fn client_refuses_a_command_that_nobody_could_decode() {
    struct Planning;
    impl Game for Planning {
        type State = ();
        type Command = Plan;
        type Event = ();

        fn info(&self) -> GameInfo {
            GameInfo::new("planning", 1)
        }

        fn start(&self, _: &Setup) {}

        fn step(&self, (): &mut (), _: &mut Step<'_, Self>) {}
    }

    let mut client = Client::new(Planning, Join::player(), Secret::from_bytes([0; 16])).unwrap();
    let deep = (0..=limits::NESTING).fold(Plan::Rest, |plan, _| Plan::Then(Box::new(plan)));
    let message = client.submit(deep).unwrap_err().to_string();
    assert!(message.ends_with("nobody could decode it: it nests more than 128 deep"), "{message}");
    assert_eq!(client.submit(sample()), Ok(()));
}

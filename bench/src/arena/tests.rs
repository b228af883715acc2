//! The arena treats the engines alike, and notices a wrong result.

use std::sync::atomic::{AtomicU64, Ordering};

use tickloom::{GameInfo, State};

use super::ours::Pacing;
use super::*;
use crate::traffic::Traffic;
use crate::worlds::{Orders, PlainArmy, World};

/// On Tickloom, and on `ggrs` saving every tick.
fn play_both<W: World<Input = Orders> + State>(start: W) -> [Result<Record>; 2] {
    let script = Script::strategy(&Traffic::strategy(None).unwrap(), Duration::from_secs(10), 1);
    let info = GameInfo::new("bench", 1);
    [
        ours::play(info, start.copy(), &script, Conditions::USUAL, Pacing::AtOnce)
            .map(|it| it.record),
        Peer::<_, Ggrs<_>>::play(&start, &script, Conditions::USUAL, Saving::EveryTick),
    ]
}

#[test]
fn both_engines_have_as_much_to_correct() {
    let [ours, ggrs] = play_both(PlainArmy::new(100)).map(|it| it.unwrap().steps_per_tick().median);
    assert!(ggrs > 1.5 && (ours / ggrs - 1.0).abs() < 0.1, "{ours} and {ggrs} steps a tick");
}

#[derive(State)]
struct Leaky(u64);

impl World for Leaky {
    type Input = Orders;

    fn obey(&mut self, _: usize, _: &Orders) {}

    fn advance(&mut self) {
        static STEPS: AtomicU64 = AtomicU64::new(0);
        self.0 = STEPS.fetch_add(1, Ordering::Relaxed);
    }

    fn checksum(&self) -> u64 {
        self.0
    }
}

#[test]
fn a_match_that_ends_in_a_wrong_state_gives_no_figures() {
    assert!(play_both(Leaky(0)).iter().all(Result::is_err));
}

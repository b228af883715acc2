//! Hostile records of rollbacks, which must never make a sound game differ.
//!
//! The first chunk is the record, and the others are a header and a log.

use std::sync::Arc;

use tickloom::check::run_rollbacks;
use tickloom::{PlayerId, Replay, Tick};
use tickloom_protocol::wire::{PredictedInput, Rollback, RollbackRecord};

use crate::Reach;
use crate::choices::{Choices, FIRST_EXTREME, chunks};
use crate::files::{PLAYED_TICKS, replay_file};
use crate::game::TestGame;

pub(crate) fn run(input: &[u8]) -> Reach {
    let mut chunks = chunks(input);
    let choices = &mut Choices(chunks.next().unwrap_or(&[]));
    let file = replay_file(chunks);
    let Ok(replay) = Replay::from_bytes(&file) else {
        return Reach { bytes: file.len(), is_deep: false };
    };
    let tick = replay.last_tick().min(replay.first_tick() + PLAYED_TICKS);
    let record = match choices.byte() {
        FIRST_EXTREME.. => choices.rest().to_vec(),
        _ => record(choices, replay.first_tick(), tick).to_bytes(),
    };
    let is_deep = run_rollbacks(&Arc::new(TestGame), &replay, &record, tick).is_ok_and(|run| {
        assert_eq!(run.fault, None, "a record made a sound game differ");
        run.rollbacks > 0
    });
    Reach { bytes: file.len() + record.len(), is_deep }
}

fn record(choices: &mut Choices<'_>, since: Tick, last: Tick) -> RollbackRecord {
    let (is_whole, count) = (choices.flag(), choices.byte() % 4);
    let rollback = |_| {
        let (from, to) = (choices.tick(last, 8), choices.tick(since, 2));
        let (tick, number) = (choices.tick(to + 1, 4), choices.near_u32(0, 2));
        let command =
            PredictedInput::Command { tick, player: PlayerId::new(choices.byte() % 4), number };
        let presences = PredictedInput::Presences { tick, count: number };
        Rollback {
            from,
            to,
            is_heal: choices.byte() % 4 == 3,
            inputs: vec![command, presences, command],
        }
    };
    RollbackRecord { since, is_whole, rollbacks: (0..count).map(rollback).collect() }
}

//! Remembers the latest rollbacks and what each step was given, for a desync report.
//!
//! The ticks alone would not do: a cache is usually poisoned by a command that a mispredicted run
//! had or lacked, and not by the going back.

use std::collections::VecDeque;

use tickloom_protocol::log::StateHash;
use tickloom_protocol::wire::{PredictedInput, Rollback, RollbackRecord};

use crate::Tick;
use crate::game::Inputs;

#[derive(Clone, Copy)]
enum Item {
    /// The timeline took up a state that it had not made: the first, or another client's.
    Restart(Tick),
    Input(PredictedInput),
    Rollback {
        from: Tick,
        to: Tick,
        is_heal: bool,
    },
    /// A heal runs a tick again after it was voted on, so a state is known by its hash. Half of that
    /// is enough to tell two runs apart, and keeps an item at 12 bytes.
    Vote {
        tick: Tick,
        short_hash: u32,
    },
}

/// A ring that is allocated once. A step with no inputs takes no room in it.
pub(crate) struct RollbackLog {
    items: VecDeque<Item>,
    /// The tick of the working state, which stops counting where the match ends.
    reached: Tick,
}

impl RollbackLog {
    pub(super) fn new(first_tick: Tick) -> Self {
        let mut items = VecDeque::with_capacity(RollbackRecord::MAX_ITEMS);
        items.push_back(Item::Restart(first_tick));
        Self { items, reached: first_tick }
    }

    #[inline]
    fn push(&mut self, item: Item) {
        if self.items.len() == RollbackRecord::MAX_ITEMS {
            self.items.pop_front();
        }
        self.items.push_back(item);
    }

    pub(crate) fn note_restart(&mut self, tick: Tick) {
        self.reached = tick;
        self.push(Item::Restart(tick));
    }

    #[inline]
    pub(super) fn note_step<C>(&mut self, tick: Tick, inputs: &Inputs<C>) {
        self.reached = tick;
        if let count @ 1.. = (inputs.presences().len() + inputs.server_commands().len()) as u32 {
            self.push(Item::Input(PredictedInput::Presences { tick, count }));
        }
        for (player, number) in inputs.command_numbers() {
            self.push(Item::Input(PredictedInput::Command { tick, player, number }));
        }
    }

    pub(super) fn note_rollback(&mut self, to: Tick) {
        let from = std::mem::replace(&mut self.reached, to);
        self.push(Item::Rollback { from, to, is_heal: false });
    }

    pub(super) fn note_heal(&mut self, to: Tick) {
        let from = std::mem::replace(&mut self.reached, to);
        self.push(Item::Rollback { from, to, is_heal: true });
    }

    pub(crate) fn note_vote(&mut self, tick: Tick, hash: StateHash) {
        self.push(Item::Vote { tick, short_hash: hash.0 as u32 });
    }

    /// The rollbacks that first led to the voted state with this hash, unless all are forgotten.
    pub(crate) fn leading_to(&self, hash: StateHash) -> Option<RollbackRecord> {
        let mut record = self.empty_record()?;
        let mut inputs = Vec::new();
        for &item in &self.items {
            match item {
                Item::Restart(since) => {
                    record = RollbackRecord { since, is_whole: true, rollbacks: Vec::new() };
                    inputs.clear();
                }
                Item::Input(input) => inputs.push(input),
                Item::Rollback { from, to, is_heal } => {
                    let inputs = std::mem::take(&mut inputs);
                    record.rollbacks.push(Rollback { from, to, is_heal, inputs });
                }
                Item::Vote { tick, short_hash } if short_hash == hash.0 as u32 => {
                    // The last rollbacks may have come after the state was made, and left it alone.
                    while record.rollbacks.pop_if(|last| last.to >= tick).is_some() {}
                    return Some(record);
                }
                Item::Vote { .. } => {}
            }
        }
        None
    }

    /// A record that begins where the ring does. Its oldest tick may have lost some of its inputs.
    fn empty_record(&self) -> Option<RollbackRecord> {
        let since = self.items.iter().find_map(|item| match *item {
            Item::Restart(tick) | Item::Rollback { from: tick, .. } => Some(tick),
            Item::Input(input) => Some(input.tick()),
            Item::Vote { .. } => None,
        })?;
        Some(RollbackRecord { since, is_whole: false, rollbacks: Vec::new() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PlayerId;

    const SEAT: PlayerId = PlayerId::new(63);

    /// Runs `tick` with one command, and takes it back.
    fn mispredict(log: &mut RollbackLog, tick: u32) {
        let mut inputs = Inputs::new();
        inputs.add_command(SEAT, tick, ());
        log.note_step(Tick::new(tick), &inputs);
        log.note_rollback(Tick::new(tick - 1));
    }

    fn mispredicted(number: u32) -> Rollback {
        let tick = Tick::new(number);
        let inputs = vec![PredictedInput::Command { tick, player: SEAT, number }];
        Rollback { from: tick, to: tick - 1, is_heal: false, inputs }
    }

    #[test]
    fn each_run_of_a_healed_span_has_the_rollbacks_that_came_before_it() {
        let (mut log, vote) = (RollbackLog::new(Tick::ZERO), Tick::new(30));
        for (tick, hash) in [(7, 1), (20, 2), (25, 1)] {
            mispredict(&mut log, tick);
            mispredict(&mut log, 31);
            log.note_vote(vote, StateHash(hash));
            log.note_heal(Tick::ZERO);
        }
        log.note_restart(vote);
        log.note_vote(vote + 30, StateHash(3));

        let whole = |since, rollbacks| Some(RollbackRecord { since, is_whole: true, rollbacks });
        let heal = Rollback { from: vote, to: Tick::ZERO, is_heal: true, inputs: Vec::new() };
        let second = vec![mispredicted(7), mispredicted(31), heal, mispredicted(20)];
        assert_eq!(log.leading_to(StateHash(1)), whole(Tick::ZERO, vec![mispredicted(7)]));
        assert_eq!(log.leading_to(StateHash(2)), whole(Tick::ZERO, second));
        assert_eq!(log.leading_to(StateHash(3)), whole(vote, Vec::new()));
        assert_eq!(log.leading_to(StateHash(4)), None);
    }

    #[test]
    fn a_full_ring_keeps_the_newest_rollbacks() {
        let (mut log, last) = (RollbackLog::new(Tick::ZERO), u32::MAX - 1);
        (last - 10_000..=last).for_each(|tick| mispredict(&mut log, tick));
        log.note_vote(Tick::new(last), StateHash(1));

        let record = log.leading_to(StateHash(1)).unwrap();
        assert_eq!((record.is_whole, record.since.get()), (false, last - 4095));
        assert!(record.rollbacks[1..].iter().cloned().eq((last - 4094..=last).map(mispredicted)));
        assert_eq!(RollbackRecord::from_bytes(&record.to_bytes()), Ok(record));
    }
}

//! Copies of the state at even intervals, which bound the cost of a seek.

use crate::{State, Tick};

/// The interval, in ticks, while memory lasts.
const FIRST_INTERVAL: u32 = 32;

pub(super) struct Keyframes<S> {
    first_tick: Tick,
    interval: u32,
    /// The state at `first_tick + index * interval`, with its size. The first is always there.
    frames: Vec<(S, usize)>,
    bytes: usize,
    budget: usize,
}

impl<S: State> Keyframes<S> {
    pub(super) fn new(first_tick: Tick, state: &S, budget: usize) -> Self {
        let mut keyframes =
            Self { first_tick, interval: FIRST_INTERVAL, frames: Vec::new(), bytes: 0, budget };
        keyframes.offer(first_tick, state);
        keyframes
    }

    pub(super) fn set_budget(&mut self, bytes: usize) {
        self.budget = bytes;
        self.thin();
    }

    /// Keeps a copy of `state` if it is the next one that is missing.
    pub(super) fn offer(&mut self, tick: Tick, state: &S) {
        if u64::from(tick.since(self.first_tick))
            == self.frames.len() as u64 * u64::from(self.interval)
        {
            let copy = state.copy();
            let size = size_of::<(S, usize)>() + copy.heap_size();
            self.frames.push((copy, size));
            self.bytes += size;
            self.thin();
        }
    }

    /// The latest keyframe at or before `tick`.
    pub(super) fn at_or_before(&self, tick: Tick) -> (Tick, &S) {
        let index = (tick.since(self.first_tick) / self.interval).min(self.frames.len() as u32 - 1);
        (self.first_tick + index * self.interval, &self.frames[index as usize].0)
    }

    /// Drops every other frame, so that all parts of the match stay equally cheap to reach.
    fn thin(&mut self) {
        while self.bytes > self.budget && self.frames.len() > 1 {
            self.frames = std::mem::take(&mut self.frames).into_iter().step_by(2).collect();
            self.bytes = self.frames.iter().map(|(_, size)| size).sum();
            self.interval = self.interval.saturating_mul(2);
        }
    }
}
